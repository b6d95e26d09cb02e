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
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import com.google.common.primitives.Doubles;
import io.openivm.rules.cost.TimeKey;
import io.openivm.rules.normalize.SplitDistinctAggregates;
import io.openivm.rules.planner.Choices.Candidate;
import io.openivm.rules.planner.Choices.Estimate;
import io.openivm.rules.spi.StateOption;
import io.openivm.rules.spi.Statistics;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.FunctionCall;

import java.util.Optional;
import java.util.Set;

import static io.openivm.rules.tree.Plans.inputsOf;
import static io.openivm.rules.tree.Plans.namesOf;
import static java.lang.Math.max;
import static java.lang.Math.min;
import static java.util.Objects.requireNonNull;

/**
 * Aggregates with {@code DISTINCT} get a stage that counts each value, unless it would be nearly as large as their input
 * while the groups are periods of time. Changes tend to fall into a few of those, which are then read again.
 */
final class CountDistinctValues
{
    private static final double MIN_COUNTED_ROWS = 1_000_000;
    private static final double MIN_COUNTED_SHARE = 0.5;
    private static final double MIN_PERIODS = 30;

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
        Candidate candidate = new Candidate(plan, recomputed, "the distinct values in " + Sizes.tablesOf(plan), estimate(aggregate));
        return choices.rewrite(StateOption.RECOMPUTED_GROUPS, plan, ImmutableList.of(candidate)) == recomputed ? plan : split;
    }

    private Estimate estimate(Plan.Aggregate aggregate)
    {
        Plan input = aggregate.input();
        // A change to a joined table would reach every period
        Optional<TimeKey> time = TimeKey.among(aggregate.keys(), input).filter(_ -> inputsOf(input).size() == 1);
        Optional<Statistics.TimeSpan> span = time.flatMap(sizes::spanOf);
        if (span.isEmpty()) {
            return new Estimate(0, "its groups are not known to be periods of one table's time");
        }
        TimeKey key = time.orElseThrow();
        Set<String> otherKeys = Sets.difference(namesOf(aggregate.keys()), ImmutableSet.of(key.key().name()));
        double perPeriod = aggregate.expressions().stream()
                .filter(function -> ((FunctionCall) function).isDistinct())
                .mapToDouble(function -> sizes.groups(input, Sets.union(otherKeys, Expressions.references(function))))
                .sum();
        double rows = max(1, sizes.rows(input));
        double counted = min(rows, perPeriod * key.periodsIn(span.orElseThrow()));
        double periods = span.orElseThrow().days() / max(key.days(), span.orElseThrow().daysPerFile());
        return new Estimate(
                Doubles.min(counted / MIN_COUNTED_ROWS, counted / rows / MIN_COUNTED_SHARE, periods / MIN_PERIODS),
                "counts would take about %s rows for %s, and the files fall into %s periods"
                        .formatted(Sizes.text(counted), Sizes.text(rows), Sizes.text(periods)));
    }
}
