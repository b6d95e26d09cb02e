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
package io.openivm.rules.spi;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import io.trino.sql.SqlFormatter;
import io.trino.sql.tree.Identifier;
import io.trino.sql.tree.Insert;
import io.trino.sql.tree.NodeLocation;
import io.trino.sql.tree.Query;
import io.trino.sql.tree.Table;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.Objects.requireNonNull;

/**
 * The rows to write to a stage.
 *
 * @param columns what the query's columns are written to: the stage's fields, then perhaps {@link Inputs#COPIES}, {@link Inputs#STORED_ROW} and {@link Inputs#FLAGS}
 * @param sessionProperties the system session properties that the query's join order was chosen for
 */
public record StageStatement(Query query, List<String> columns, Map<String, String> sessionProperties, Optional<Narrowing> narrowing)
{
    /**
     * A way to the same writes that reads less, at the price of one more query.
     *
     * @param survey has one bigint column, and takes the statement's session properties
     * @param statement from the values of that column
     */
    public record Narrowing(Query survey, Function<List<Long>, StageStatement> statement) {}

    public StageStatement
    {
        requireNonNull(query, "query is null");
        columns = ImmutableList.copyOf(columns);
        sessionProperties = ImmutableMap.copyOf(sessionProperties);
        requireNonNull(narrowing, "narrowing is null");
    }

    public StageStatement(Query query, List<String> columns, Map<String, String> sessionProperties)
    {
        this(query, columns, sessionProperties, Optional.empty());
    }

    public boolean hasFlags()
    {
        return columns.contains(Inputs.FLAGS);
    }

    public StageStatement withNarrowing(Optional<Narrowing> narrowing)
    {
        return new StageStatement(query, columns, sessionProperties, narrowing);
    }

    public StageStatement withProperties(Map<String, String> more)
    {
        return new StageStatement(query, columns, ImmutableMap.<String, String>builder().putAll(sessionProperties).putAll(more).buildKeepingLast(), narrowing);
    }

    /**
     * @param surveyor runs a query with session properties, and gives the values of its column
     */
    public StageStatement narrowed(BiFunction<Query, Map<String, String>, List<Long>> surveyor)
    {
        return narrowing.map(way -> way.statement().apply(surveyor.apply(way.survey(), sessionProperties))).orElse(this);
    }

    public String insertInto(TableName target)
    {
        List<Identifier> names = columns.stream()
                .map(column -> new Identifier(column, true))
                .collect(toImmutableList());
        return SqlFormatter.formatSql(new Insert(new NodeLocation(1, 1), new Table(target.toQualifiedName()), Optional.of(names), query));
    }
}
