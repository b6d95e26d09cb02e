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
import io.openivm.rules.analysis.Nullability;
import io.openivm.rules.planner.Choices.Candidate;
import io.openivm.rules.planner.Choices.Estimate;
import io.openivm.rules.spi.StateOption;
import io.openivm.rules.stage.Operators;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;

import java.util.List;
import java.util.Set;

import static io.openivm.rules.tree.Plans.namesOf;
import static io.openivm.rules.tree.Plans.select;
import static io.openivm.rules.tree.Plans.withoutSelection;
import static io.openivm.rules.tree.Sql.isNull;
import static java.lang.Math.max;
import static java.lang.Math.min;
import static java.util.Objects.requireNonNull;

/**
 * A test for existence needs each right row only once, so it can look up a stage that counts them: {@code L ⋉ R = L ⋉ distinct(R)}.
 * So can a left join of which only the rows without a match are kept.
 */
final class CountKeys
{
    // With fewer, the table is likely to be the detail of the left one, and in its order
    private static final double MIN_ROWS_PER_KEY = 8;

    private final Sizes sizes;
    private final Choices choices;

    CountKeys(Sizes sizes, Choices choices)
    {
        this.sizes = requireNonNull(sizes, "sizes is null");
        this.choices = requireNonNull(choices, "choices is null");
    }

    Plan rewrite(Plan plan)
    {
        return switch (plan) {
            case Plan.MarkJoin join -> withCounts(join);
            case Plan.Filter filter when withoutSelection(filter.input()) instanceof Plan.OuterJoin join && keepsOnlyUnmatched(filter, join) -> {
                yield filter.withInput(select(withCounts(join), filter.input().outputs()));
            }
            default -> plan;
        };
    }

    private static boolean keepsOnlyUnmatched(Plan.Filter filter, Plan.OuterJoin join)
    {
        Set<String> neverNull = Nullability.rejectedBy(join.conjuncts());
        List<Expression> conjuncts = Expressions.conjuncts(filter.predicate());
        return join.preserved() == Plan.OuterJoin.Side.LEFT
                && join.right().outputs().stream().anyMatch(column -> neverNull.contains(column.name()) && conjuncts.contains(isNull(column.ref())));
    }

    private Plan withCounts(Plan join)
    {
        Plan right = join.children().getLast();
        List<Column> keys = right.outputs();
        if (keys.isEmpty() || !RewriteByCost.canBeStoredApart(right) || !keys.stream().allMatch(key -> key.type().groupsExactly())) {
            return join;
        }
        Plan counted = new Plan.Aggregate(right, keys, ImmutableList.of());
        Candidate candidate = new Candidate(
                counted,
                join.withChildren(ImmutableList.of(join.children().getFirst(), counted)),
                "the matches in " + Sizes.tablesOf(right),
                estimate(sizes, counted, MIN_ROWS_PER_KEY, Sizes.STATEMENT_WORK));
        return choices.rewrite(StateOption.KEY_COUNTS, join, ImmutableList.of(candidate));
    }

    /**
     * For looking up the groups of an aggregation in place of its input.
     */
    static Estimate estimate(Sizes sizes, Plan aggregate, double minRowsPerGroup, double minSavedWork)
    {
        Plan input = aggregate.children().getFirst();
        double scanned = Sizes.scannedSources(input).stream().mapToDouble(sizes::rows).max().orElse(0);
        double groups = sizes.rows(aggregate);
        // A filter that is only guessed at may leave all the keys
        double mostGroups = max(groups, Sizes.scannedSources(input).stream()
                .filter(scan -> scan.outputs().containsAll(Operators.keysOf(aggregate)))
                .mapToDouble(scan -> sizes.groups(scan, namesOf(Operators.keysOf(aggregate))))
                .max()
                .orElse(0));
        return new Estimate(
                min(scanned / max(mostGroups, 1) / minRowsPerGroup, (sizes.lookupWork(input) - sizes.lookupWork(aggregate)) / minSavedWork),
                "a lookup would read about %s keys in place of %s rows".formatted(Sizes.text(groups), Sizes.text(scanned)));
    }
}
