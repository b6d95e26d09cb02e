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
package io.openivm.rules.testing;

import com.google.common.base.Splitter;
import com.google.common.io.Resources;
import io.trino.sql.parser.SqlParser;
import io.trino.sql.tree.DereferenceExpression;
import io.trino.sql.tree.Identifier;
import io.trino.sql.tree.NodeLocation;
import io.trino.sql.tree.Query;
import io.trino.sql.tree.QuerySpecification;
import io.trino.sql.tree.Select;
import io.trino.sql.tree.SelectItem;
import io.trino.sql.tree.SingleColumn;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.io.Resources.getResource;
import static io.trino.sql.SqlFormatter.formatSql;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Locale.ENGLISH;

/**
 * A query of TPC-H or TPC-DS from Trino's jars, with a name given to each output column that has none of its own.
 *
 * @param catalog the catalog that generates its tables
 * @param setup the statements that create the views it reads
 */
public record TpcQuery(String catalog, int number, List<String> setup, String sql)
{
    private static final SqlParser PARSER = new SqlParser();

    public static List<TpcQuery> tpch()
    {
        return IntStream.rangeClosed(1, 22).mapToObj(number -> load("tpch", number, "io/trino/tpch/queries/q%d.sql")).collect(toImmutableList());
    }

    public static List<TpcQuery> tpcds()
    {
        return IntStream.rangeClosed(1, 99).mapToObj(number -> load("tpcds", number, "sql/presto/tpcds/q%02d.sql")).collect(toImmutableList());
    }

    @Override
    public String toString()
    {
        return catalog + number;
    }

    private static TpcQuery load(String catalog, int number, String resource)
    {
        try {
            String text = Resources.toString(getResource(resource.formatted(number)), UTF_8)
                    .replaceAll("--.*", "")
                    .replace("${database}.${schema}.", "");
            List<String> statements = Splitter.on(';').trimResults().omitEmptyStrings().splitToList(text);
            return new TpcQuery(catalog, number, statements.subList(0, statements.size() - 1), nameColumns(statements.getLast()));
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String nameColumns(String sql)
    {
        Query query = (Query) PARSER.createStatement(sql);
        if (!(query.getQueryBody() instanceof QuerySpecification body)) {
            return sql;
        }
        NodeLocation location = body.getLocation().orElseThrow();
        Set<String> names = new HashSet<>();
        List<SelectItem> items = new ArrayList<>();
        for (SelectItem item : body.getSelect().getSelectItems()) {
            if (item instanceof SingleColumn column && !name(column).map(names::add).orElse(false)) {
                items.add(new SingleColumn(location, column.getExpression(), Optional.of(new Identifier("column" + (items.size() + 1)))));
            }
            else {
                items.add(item);
            }
        }
        if (items.equals(body.getSelect().getSelectItems())) {
            return sql;
        }
        QuerySpecification named = new QuerySpecification(
                location,
                new Select(location, body.getSelect().isDistinct(), items),
                body.getFrom(),
                body.getWhere(),
                body.getGroupBy(),
                body.getHaving(),
                body.getWindows(),
                body.getOrderBy(),
                body.getOffset(),
                body.getLimit());
        return formatSql(new Query(location, query.getSessionProperties(), query.getFunctions(), query.getWith(), named, query.getOrderBy(), query.getOffset(), query.getLimit())).strip();
    }

    private static Optional<String> name(SingleColumn column)
    {
        return column.getAlias()
                .or(() -> switch (column.getExpression()) {
                    case Identifier identifier -> Optional.of(identifier);
                    case DereferenceExpression dereference -> dereference.getField();
                    default -> Optional.empty();
                })
                .map(name -> name.getValue().toLowerCase(ENGLISH));
    }
}
