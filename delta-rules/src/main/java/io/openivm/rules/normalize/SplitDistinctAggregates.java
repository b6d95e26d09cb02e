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
package io.openivm.rules.normalize;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Streams;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.Plan;
import io.openivm.rules.tree.Sql;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.FunctionCall;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.tree.Plans.append;
import static io.openivm.rules.tree.Plans.extend;
import static io.openivm.rules.tree.Plans.unionAll;
import static io.openivm.rules.tree.Sql.TRUE;
import static io.openivm.rules.tree.Sql.equal;
import static io.openivm.rules.tree.Sql.filtered;
import static io.openivm.rules.tree.Sql.nullOf;
import static io.openivm.rules.tree.Sql.number;

/**
 * Transforms {@code f(DISTINCT x) GROUP BY k} into {@code f(x)} over {@code SELECT DISTINCT k, x}, whose stage counts each value.
 * Several argument lists, and aggregates without {@code DISTINCT}, become tagged branches of a union.
 */
public final class SplitDistinctAggregates
{
    private SplitDistinctAggregates() {}

    /**
     * @param hasRunningState whether an aggregation would have it, without which there is nothing to gain
     */
    public static Plan.Aggregate rewrite(Plan.Aggregate aggregate, Predicate<Plan.Aggregate> hasRunningState)
    {
        if (aggregate.aggregates().stream().noneMatch(SplitDistinctAggregates::isDistinct)) {
            return aggregate;
        }
        List<Assignment> plain = aggregate.aggregates().stream().map(SplitDistinctAggregates::withoutDistinct).collect(toImmutableList());
        if (!hasRunningState.test(new Plan.Aggregate(aggregate.input(), aggregate.keys(), plain))) {
            return aggregate;
        }

        // For each aggregate, the columns whose distinct values it reads, or empty if it reads every row
        List<Optional<Set<String>>> reads = aggregate.aggregates().stream()
                .map(call -> Optional.of(Expressions.references(call.expression())).filter(_ -> isDistinct(call)))
                .collect(toImmutableList());
        List<Optional<Set<String>>> kinds = reads.stream().distinct().collect(toImmutableList());
        if (kinds.size() == 1) {
            return new Plan.Aggregate(rowsFor(aggregate, kinds.getFirst()), aggregate.keys(), plain);
        }

        Column tag = Column.create("branch", SqlType.INTEGER);
        List<Column> columns = aggregate.input().outputs();
        List<Plan> branches = new ArrayList<>();
        for (Optional<Set<String>> kind : kinds) {
            Plan rows = rowsFor(aggregate, kind);
            List<Assignment> padded = columns.stream()
                    .map(column -> new Assignment(column, rows.outputs().contains(column) ? column.ref() : nullOf(column.type())))
                    .collect(toImmutableList());
            branches.add(new Plan.Project(rows, append(padded, new Assignment(tag, number(branches.size())))));
        }
        List<Assignment> tagged = new ArrayList<>();
        Streams.forEachPair(plain.stream(), reads.stream(), (function, kind) -> {
            Expression inBranch = equal(tag.ref(), number(kinds.indexOf(kind)));
            tagged.add(new Assignment(function.column(), filtered((FunctionCall) function.expression(), inBranch)));
        });
        return new Plan.Aggregate(unionAll(branches), aggregate.keys(), tagged);
    }

    private static Plan rowsFor(Plan.Aggregate aggregate, Optional<Set<String>> distinctColumns)
    {
        if (distinctColumns.isEmpty()) {
            return aggregate.input();
        }
        List<Column> keys = aggregate.input().outputs().stream()
                .filter(column -> aggregate.keys().contains(column) || distinctColumns.orElseThrow().contains(column.name()))
                .collect(toImmutableList());
        if (keys.isEmpty()) {
            // Without a key there would be a row even for an empty input
            Assignment unit = Assignment.of("unit", SqlType.BOOLEAN, TRUE);
            return new Plan.Aggregate(extend(aggregate.input(), unit), ImmutableList.of(unit.column()), ImmutableList.of());
        }
        return new Plan.Aggregate(aggregate.input(), keys, ImmutableList.of());
    }

    private static boolean isDistinct(Assignment aggregate)
    {
        return ((FunctionCall) aggregate.expression()).isDistinct();
    }

    private static Assignment withoutDistinct(Assignment aggregate)
    {
        return new Assignment(aggregate.column(), Sql.withoutDistinct((FunctionCall) aggregate.expression()));
    }
}
