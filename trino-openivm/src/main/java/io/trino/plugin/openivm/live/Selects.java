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
package io.trino.plugin.openivm.live;

import com.google.common.collect.ImmutableList;
import io.openivm.rules.spi.Inputs;
import io.openivm.rules.tree.Sql;
import io.openivm.rules.tree.WithNames;
import io.trino.sql.QueryUtil;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.GroupBy;
import io.trino.sql.tree.Join;
import io.trino.sql.tree.Node;
import io.trino.sql.tree.Query;
import io.trino.sql.tree.Relation;
import io.trino.sql.tree.SelectItem;
import io.trino.sql.tree.SimpleGroupBy;
import io.trino.sql.tree.SingleColumn;
import io.trino.sql.tree.Table;
import io.trino.sql.tree.Union;
import io.trino.sql.tree.Unnest;
import io.trino.sql.tree.With;
import io.trino.sql.tree.WithQuery;

import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.tree.Sql.NOWHERE;
import static io.trino.sql.QueryUtil.quotedIdentifier;

/**
 * The few shapes of query that are wrapped around those of a plan.
 */
public final class Selects
{
    private Selects() {}

    public static List<Expression> references(List<String> columns)
    {
        return columns.stream().<Expression>map(QueryUtil::quotedIdentifier).collect(toImmutableList());
    }

    public static SelectItem as(Expression expression, String name)
    {
        return new SingleColumn(NOWHERE, expression, Optional.of(quotedIdentifier(name)));
    }

    /**
     * {@code SELECT columns, weight AS "$weight" FROM rows}.
     */
    static Query weighted(Relation rows, List<String> columns, Expression weight)
    {
        return QueryUtil.simpleQuery(QueryUtil.selectAll(withWeight(columns, QueryUtil::quotedIdentifier, weight)), rows);
    }

    public static Relation unionAll(Query first, Query second)
    {
        List<Relation> branches = ImmutableList.of(QueryUtil.subquery(first), QueryUtil.subquery(second));
        return QueryUtil.subquery(QueryUtil.query(new Union(NOWHERE, branches, false, Optional.empty())));
    }

    /**
     * Rows of any weight as that many rows of weight +1 or -1.
     */
    static Query unitWeights(Query rows, List<String> columns)
    {
        Expression weight = quotedIdentifier(Inputs.WEIGHT);
        Relation copies = new Unnest(NOWHERE, ImmutableList.of(Sql.repetitions(Sql.call("abs", weight))), false);
        return weighted(new Join(NOWHERE, Join.Type.CROSS, QueryUtil.subquery(rows), copies, Optional.empty()), columns, Sql.call("sign", weight));
    }

    /**
     * One bag minus another: each row whose number of copies differs, with that difference as its weight.
     */
    static Query difference(Relation rows, Relation subtracted, List<String> columns)
    {
        Expression weight = Sql.call("sum", quotedIdentifier(Inputs.WEIGHT));
        return QueryUtil.simpleQuery(
                QueryUtil.selectAll(withWeight(columns, column -> Sql.call("any_value", quotedIdentifier(column)), weight)),
                unionAll(weighted(rows, columns, Sql.bigint(1)), weighted(subtracted, columns, Sql.bigint(-1))),
                Optional.empty(),
                Optional.of(new GroupBy(NOWHERE, false, ImmutableList.of(new SimpleGroupBy(NOWHERE, ImmutableList.of(Sql.identityOf(references(columns))))))),
                Optional.of(Sql.not(Sql.equal(weight, Sql.bigint(0)))),
                Optional.empty(),
                Optional.empty(),
                Optional.empty());
    }

    /**
     * How often Trino evaluates the matching parts of a query, given that it inlines a {@code WITH} query at each use.
     */
    static long evaluations(Query query, Predicate<Node> counted)
    {
        return evaluations(query, counted, WithNames.in(query), new IdentityHashMap<>());
    }

    private static long evaluations(Node node, Predicate<Node> counted, WithNames names, Map<WithQuery, Long> known)
    {
        if (node instanceof Table table && names.queryOf(table).orElse(null) instanceof WithQuery named) {
            // A recursive query meets its own name while it is being counted
            if (known.putIfAbsent(named, 0L) == null) {
                known.put(named, evaluations(named.getQuery(), counted, names, known));
            }
            return known.get(named);
        }
        long count = counted.test(node) ? 1 : 0;
        for (Node child : node.getChildren()) {
            if (!(child instanceof With)) {
                count += evaluations(child, counted, names, known);
            }
        }
        return count;
    }

    private static List<SelectItem> withWeight(List<String> columns, Function<String, Expression> value, Expression weight)
    {
        return Stream.concat(columns.stream().map(column -> as(value.apply(column), column)), Stream.of(as(weight, Inputs.WEIGHT))).collect(toImmutableList());
    }
}
