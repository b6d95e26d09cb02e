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
package io.openivm.rules.planner;

import com.google.common.collect.ImmutableList;
import io.openivm.rules.analysis.Fallibility;
import io.openivm.rules.normalize.PruneColumns;
import io.openivm.rules.spi.Statistics;
import io.openivm.rules.tree.BoundQuery;
import io.openivm.rules.tree.Plan;

import java.util.function.UnaryOperator;

import static com.google.common.base.Verify.verify;
import static io.openivm.rules.tree.Plans.rewriteBottomUp;

/**
 * Gives a query the operators whose state is worth keeping. Each rewrite sees the sizes that those before it have left.
 */
final class RewriteByCost
{
    private RewriteByCost() {}

    static BoundQuery apply(BoundQuery query, Statistics statistics, Choices choices)
    {
        Sizes sizes = new Sizes(statistics);
        Plan plan = query.plan();
        for (UnaryOperator<Plan> rewrite : ImmutableList.<UnaryOperator<Plan>>of(
                new AggregateEarly(sizes, choices)::rewrite,
                new RestrictGroups(sizes, choices)::rewrite,
                new StoreJoins(sizes, choices)::rewrite,
                new CountKeys(sizes, choices)::rewrite,
                new StoreKeys(sizes, choices)::rewrite,
                new CountValues(sizes, choices)::rewrite,
                new CountDistinctValues(sizes, choices)::rewrite)) {
            plan = rewriteBottomUp(plan, rewrite);
        }
        plan = PruneColumns.apply(plan);
        verify(plan.outputs().equals(query.plan().outputs()), "a rewrite changed the outputs of the plan");
        return new BoundQuery(plan, query.names());
    }

    /**
     * Whether a stage of these rows could spare a scan of a source, and cannot fail on a row that the rest of the query would have dropped.
     */
    static boolean canBeStoredApart(Plan rows)
    {
        return !Sizes.scannedSources(rows).isEmpty() && !mayFail(rows);
    }

    private static boolean mayFail(Plan rows)
    {
        return !Sizes.isStored(rows) && (Fallibility.mayFail(rows.expressions()) || rows.children().stream().anyMatch(RewriteByCost::mayFail));
    }
}
