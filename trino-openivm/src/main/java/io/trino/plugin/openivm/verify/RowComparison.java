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
package io.trino.plugin.openivm.verify;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import io.openivm.rules.spi.Field;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.tree.InlineFunctions;
import io.openivm.rules.tree.Sql;
import io.trino.plugin.openivm.live.Selects;
import io.trino.sql.QueryUtil;
import io.trino.sql.parser.SqlParser;
import io.trino.sql.tree.AllColumns;
import io.trino.sql.tree.DoubleLiteral;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.Query;
import io.trino.sql.tree.Relation;
import io.trino.sql.tree.SelectItem;
import io.trino.sql.tree.TableSubquery;
import io.trino.sql.tree.With;
import io.trino.sql.tree.WithQuery;

import java.util.List;
import java.util.Optional;

import static io.openivm.rules.tree.Sql.NOWHERE;
import static io.trino.plugin.openivm.live.Selects.as;

/**
 * Queries for the rows in which a view differs from what is expected of it.
 * They give up to ten rows of: a stored row, an expected row, and the number of all differences.
 */
final class RowComparison
{
    private static final SqlParser PARSER = new SqlParser();
    private static final Expression DOUBLE_TOLERANCE = new DoubleLiteral(NOWHERE, "1E-9");
    private static final Expression REAL_TOLERANCE = new DoubleLiteral(NOWHERE, "1E-4");

    // Rows that agree in their exact part are paired in the order of their floating values, so each is used once
    private static final String PAIRS =
            """
            SELECT
                any_value(sample) FILTER (WHERE is_stored) AS stored,
                any_value(sample) FILTER (WHERE NOT is_stored) AS expected,
                any_value(floats) FILTER (WHERE is_stored) AS stored_floats,
                any_value(floats) FILTER (WHERE NOT is_stored) AS expected_floats,
                any_value(tolerances) AS tolerances
            FROM (SELECT *, row_number() OVER (PARTITION BY exact, is_stored ORDER BY CAST(floats AS array(real)), floats) AS position FROM "$rows")
            GROUP BY exact, position
            """;
    private static final String UNEQUAL =
            """
            SELECT stored, expected, count(*) OVER ()
            FROM "$pairs"
            WHERE stored_floats IS NULL OR expected_floats IS NULL OR any_match(
                zip(stored_floats, expected_floats, tolerances),
                pair -> pair[1] IS DISTINCT FROM pair[2] AND NOT (
                    is_finite(pair[1]) AND is_finite(pair[2]) AND abs(pair[1] - pair[2]) <= pair[3] * greatest(abs(pair[1]), abs(pair[2]), 1E-3)))
            LIMIT 10
            """;
    private static final String UNEXPECTED = "SELECT stored, expected, count(*) OVER () FROM \"$pairs\" WHERE expected_floats IS NULL LIMIT 10";

    private RowComparison() {}

    /**
     * Compares two bags in the given columns, allowing for the rounding of floating values.
     */
    static Query unequal(Relation stored, Query expected, List<Field> shown, List<Field> compared)
    {
        List<Field> floats = compared.stream().filter(RowComparison::isFloating).toList();
        List<Expression> keys = Lists.transform(compared, field -> isFloating(field) ? Sql.isNull(reference(field)) : reference(field));
        return InlineFunctions.around(expected, rows -> compare(UNEQUAL, stored, rows, shown, keys, floats));
    }

    /**
     * Finds the stored rows that a larger bag does not have. Floating values are rounded, since there is no order to pair them in.
     */
    static Query unexpected(Relation stored, Query candidates, List<Field> columns)
    {
        List<Expression> exact = Lists.transform(
                columns,
                field -> isFloating(field) ? Sql.plus(Sql.cast(reference(field), new SqlType("real")), Sql.number(0)) : reference(field));
        return InlineFunctions.around(candidates, rows -> compare(UNEXPECTED, stored, rows, columns, exact, ImmutableList.of()));
    }

    private static Query compare(String verdict, Relation stored, Query expected, List<Field> shown, List<Expression> exact, List<Field> floats)
    {
        SqlType doubles = SqlType.arrayOf(SqlType.DOUBLE);
        List<Expression> tolerances = Lists.transform(floats, field -> field.type().isOneOf("real") ? REAL_TOLERANCE : DOUBLE_TOLERANCE);
        List<SelectItem> items = ImmutableList.of(
                as(Sql.row(Lists.transform(shown, RowComparison::reference)), "sample"),
                as(Sql.identityOf(exact), "exact"),
                as(Sql.cast(Sql.array(Lists.transform(floats, field -> Sql.coalesce(reference(field), Sql.number(0)))), doubles), "floats"),
                as(Sql.cast(Sql.array(tolerances), doubles), "tolerances"));
        Relation rows = Selects.unionAll(side(stored, items, Sql.TRUE), side(QueryUtil.subquery(expected), items, Sql.FALSE));
        WithQuery allRows = named("$rows", QueryUtil.simpleQuery(QueryUtil.selectList(new AllColumns(NOWHERE)), rows));
        With with = new With(NOWHERE, false, ImmutableList.of(allRows, named("$pairs", parse(PAIRS))));
        TableSubquery body = new TableSubquery(NOWHERE, parse(verdict));
        return new Query(NOWHERE, ImmutableList.of(), ImmutableList.of(), Optional.of(with), body, Optional.empty(), Optional.empty(), Optional.empty());
    }

    private static Query side(Relation rows, List<SelectItem> items, Expression isStored)
    {
        return QueryUtil.simpleQuery(QueryUtil.selectAll(ImmutableList.<SelectItem>builder().addAll(items).add(as(isStored, "is_stored")).build()), rows);
    }

    private static WithQuery named(String name, Query query)
    {
        return new WithQuery(NOWHERE, QueryUtil.quotedIdentifier(name), query, Optional.empty());
    }

    private static Query parse(String sql)
    {
        return (Query) PARSER.createStatement(sql);
    }

    private static Expression reference(Field field)
    {
        return QueryUtil.quotedIdentifier(field.name());
    }

    private static boolean isFloating(Field field)
    {
        return field.type().isOneOf("double", "real");
    }
}
