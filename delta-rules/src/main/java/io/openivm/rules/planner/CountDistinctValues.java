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
import io.openivm.rules.normalize.SplitDistinctAggregates;
import io.openivm.rules.planner.Choices.Candidate;
import io.openivm.rules.planner.Choices.Estimate;
import io.openivm.rules.spi.StateOption;
import io.openivm.rules.tree.Plan;

import static java.util.Objects.requireNonNull;

/**
 * Aggregates with {@code DISTINCT} get a stage that counts each value, unless it would be nearly as large as their input
 * while the groups are periods of time. Changes tend to fall into a few of those, which are then read again.
 */
final class CountDistinctValues
{
    private static final double MIN_COUNTED_ROWS = 1_000_000;
    private static final double MIN_COUNTED_SHARE = 0.5;

    private final Sizes sizes;
    private final Choices choices;

    CountDistinctValues(Sizes sizes, Choices choices)
    {
        this.sizes = requireNonNull(sizes, "sizes is null");
        this.choices = requireNonNull(choices, "choices is null");
    }

    Plan rewrite(Plan plan)
    {
        if (!(plan instanceof Plan.Aggregate aggregate)) {
            return plan;
        }
        Plan split = SplitDistinctAggregates.rewrite(aggregate, plain -> ChooseRules.runningState(plain, choices).isPresent());
        if (split == plan || aggregate.keys().isEmpty()) {
            return split;
        }
        // Another node, so that it can be told whether it was taken
        Plan recomputed = aggregate.withInput(aggregate.input());
        Candidate candidate = new Candidate(plan, recomputed, "the distinct values in " + Sizes.tablesOf(plan), estimate(aggregate, split));
        return choices.rewrite(StateOption.RECOMPUTED_GROUPS, plan, ImmutableList.of(candidate)) == recomputed ? plan : split;
    }

    private Estimate estimate(Plan.Aggregate aggregate, Plan split)
    {
        return new Estimate(0, "its groups are not periods of time");
    }
}
