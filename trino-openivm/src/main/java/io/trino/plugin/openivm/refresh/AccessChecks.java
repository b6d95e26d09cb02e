/*
 * Licensed under the Apache License, Version 2.0 (the "License");
 * you may not use this file except in compliance with the License.
 * You may obtain a copy of the License at
 *
 *     http://www.apache.org/licenses/LICENSE-2.0
 *
 * Unless required by applicable law or agreed to in writing, software
 * distributed under the License is distributed on an "AS IS" BASIS,
 * WITHOUT WARRANTIES OR CONDITIONS OF ANY KIND, either express or implied.
 * See the License for the specific language governing permissions and
 * limitations under the License.
 */
package io.trino.plugin.openivm.refresh;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import com.google.common.collect.Streams;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.Stage;
import io.openivm.rules.spi.StageStatement;
import io.openivm.rules.spi.TableName;
import io.openivm.rules.tree.InlineFunctions;
import io.openivm.rules.tree.Sql;
import io.trino.plugin.openivm.plan.CompiledView;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.Identifier;
import io.trino.sql.tree.Query;
import io.trino.sql.tree.SelectItem;
import io.trino.sql.tree.SingleColumn;
import io.trino.sql.tree.Table;
import io.trino.sql.tree.TableSubquery;
import io.trino.sql.tree.With;
import io.trino.sql.tree.WithQuery;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

import static com.google.common.collect.Iterables.concat;
import static io.openivm.rules.tree.Sql.NOWHERE;
import static io.trino.sql.QueryUtil.selectAll;
import static io.trino.sql.QueryUtil.simpleQuery;

/**
 * A plan reads a source catalog's tables under this catalog's name, and inlines ordinary views. The names that the
 * user wrote are added as unused {@code WITH} queries, which the engine authorizes and does not run.
 */
public final class AccessChecks
{
    private AccessChecks() {}

    static StageStatement addTo(StageStatement statement, Stage stage, CompiledView compiled, String catalogName)
    {
        return new StageStatement(addTo(statement.query(), stage.inputs(), compiled, catalogName), statement.columns(), statement.sessionProperties());
    }

    /**
     * For a query that stands for the whole view.
     */
    public static Query addTo(Query query, CompiledView compiled, String catalogName)
    {
        return addTo(query, Sets.<Input>union(compiled.sources().keySet(), compiled.plan().externals()), compiled, catalogName);
    }

    private static Query addTo(Query query, Set<Input> inputs, CompiledView compiled, String catalogName)
    {
        List<Query> checks = Stream.concat(
                        compiled.sources().entrySet().stream()
                                .filter(source -> inputs.contains(source.getKey()) && !source.getKey().name().catalog().equals(catalogName))
                                .map(source -> select(source.getKey().name(), source.getValue())),
                        compiled.dependencies().views().stream()
                                .filter(_ -> inputs.stream().anyMatch(input -> !(input instanceof Input.State)))
                                .map(view -> select(view.name(), ImmutableSet.of())))
                .toList();
        if (checks.isEmpty()) {
            return query;
        }

        List<WithQuery> named = Stream.concat(
                        Streams.mapWithIndex(checks.stream(), (check, index) -> named("$access_" + index, check)),
                        query.getWith().stream().flatMap(with -> with.getQueries().stream()))
                .toList();
        With with = new With(NOWHERE, query.getWith().map(With::isRecursive).orElse(false), named);
        // The engine wants column names on every query of a recursive WITH, so such a query goes inside
        return with.isRecursive()
                ? InlineFunctions.around(query, inner -> under(new With(NOWHERE, false, named.subList(0, checks.size())), inner))
                : replacing(with, query);
    }

    private static WithQuery named(String name, Query query)
    {
        return new WithQuery(NOWHERE, new Identifier(name, true), query, Optional.empty());
    }

    private static Query replacing(With with, Query query)
    {
        return new Query(
                NOWHERE,
                query.getSessionProperties(),
                query.getFunctions(),
                Optional.of(with),
                query.getQueryBody(),
                query.getOrderBy(),
                query.getOffset(),
                query.getLimit());
    }

    private static Query under(With with, Query query)
    {
        TableSubquery body = new TableSubquery(NOWHERE, query);
        return new Query(NOWHERE, ImmutableList.of(), ImmutableList.of(), Optional.of(with), body, Optional.empty(), Optional.empty(), Optional.empty());
    }

    private static Query select(TableName name, Set<String> columns)
    {
        List<SelectItem> items = Stream.<Expression>concat(Stream.of(Sql.TRUE), columns.stream().map(column -> new Identifier(column, true)))
                .<SelectItem>map(expression -> new SingleColumn(NOWHERE, expression, Optional.empty()))
                .toList();
        return simpleQuery(selectAll(items), new Table(NOWHERE, name.toQualifiedName()));
    }
}
