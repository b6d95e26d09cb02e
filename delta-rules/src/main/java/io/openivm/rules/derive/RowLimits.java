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
package io.openivm.rules.derive;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;

import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

import static io.openivm.rules.tree.Plans.concat;
import static io.openivm.rules.tree.Plans.extend;
import static io.openivm.rules.tree.Plans.mapChildren;
import static io.openivm.rules.tree.Plans.nodesOf;
import static io.openivm.rules.tree.Plans.select;
import static io.openivm.rules.tree.Sql.TRUE;
import static io.openivm.rules.tree.Sql.call;
import static io.openivm.rules.tree.Sql.ifElse;
import static io.openivm.rules.tree.Sql.number;

/**
 * Stops a statement whose change turns out to reach far more rows than it has, before they fill the memory.
 * Statistics cannot tell: one row of a dimension may join half of the facts. {@link StreamedDeltas} then takes over.
 */
public final class RowLimits
{
    // Rows in proportion to the change are never too many. A subplan may be evaluated, and so counted, several times
    private static final long ROWS_PER_CHANGED_FACT = 8;
    private static final long ROWS_PER_CHANGED_DIMENSION_ROW = 500;
    private static final long LIMITS_PER_DOUBLING = 8;

    private final Estimates estimates;
    private final long allowance;
    private final long changedRows;
    private final long limit;
    private final Map<Plan.Shared, Plan> shared = new IdentityHashMap<>();
    private int places;

    /**
     * @param allowance how many rows may be held at one place, however small the change
     */
    public RowLimits(Plan operator, long allowance, Estimates estimates)
    {
        this.estimates = estimates;
        this.allowance = allowance;
        this.changedRows = estimates.changedRows(operator);
        long largest = estimates.rows(operator);
        this.limit = rounded(allowance + nodesOf(operator).stream()
                .filter(Plan.Scan.class::isInstance)
                .mapToLong(scan -> estimates.changedRows(scan) * (estimates.rows(scan) == largest ? ROWS_PER_CHANGED_FACT : ROWS_PER_CHANGED_DIMENSION_ROW))
                .sum());
    }

    /**
     * The delta, with a limit on each join of a large table whose result goes into a hash table or a window.
     *
     * @param isHeld whether the delta's own rows do
     */
    public Delta limit(Delta delta, boolean isHeld)
    {
        return new Delta(limitJoins(delta.plan(), isHeld), delta.appendOnly(), delta.form());
    }

    /**
     * The rows, with a limit on those that only repeat an earlier one.
     */
    public Plan limitRepeats(Plan rows, Expression isRepeat)
    {
        return changedRows > allowance ? counted(rows, ifElse(isRepeat, countRow(rounded(allowance)), TRUE)) : rows;
    }

    private Plan limitJoins(Plan plan, boolean isHeld)
    {
        return switch (plan) {
            case Plan.InnerJoin _, Plan.OuterJoin _ -> {
                // The first input streams through the hash tables of the others
                Plan streamed = plan.children().getFirst();
                List<Plan> hashed = plan.children().subList(1, plan.children().size());
                Plan join = plan.withChildren(concat(ImmutableList.of(limitJoins(streamed, false)), Lists.transform(hashed, child -> limitJoins(child, true))));
                yield isHeld && estimates.rows(streamed) > limit ? counted(join, countRow(limit)) : join;
            }
            case Plan.Shared node -> {
                if (!shared.containsKey(node)) {
                    shared.put(node, node.withInput(limitJoins(node.input(), true)));
                }
                yield shared.get(node);
            }
            case Plan.Aggregate _, Plan.Window _, Plan.TopN _, Plan.MatchRecognize _ -> mapChildren(plan, child -> limitJoins(child, true));
            case Plan.Scan _, Plan.Values _, Plan.Project _, Plan.Filter _, Plan.Unnest _, Plan.UnionAll _, Plan.MarkJoin _ -> {
                yield mapChildren(plan, child -> limitJoins(child, isHeld));
            }
        };
    }

    // Trino compiles a condition anew unless it has seen it with the very same numbers
    private static long rounded(long rows)
    {
        long step = Math.max(Long.highestOneBit(rows) / LIMITS_PER_DOUBLING, 1);
        return Math.ceilDiv(rows, step) * step;
    }

    private Expression countRow(long most)
    {
        places++;
        return call("$ivm_count_row", number(places), number(most));
    }

    // As a predicate it would move into the join, and count the pairs that other conditions drop
    private static Plan counted(Plan rows, Expression count)
    {
        Assignment counted = Assignment.of("counted", SqlType.BOOLEAN, count);
        return select(new Plan.Filter(extend(rows, counted), counted.column().ref()), rows.outputs());
    }
}
