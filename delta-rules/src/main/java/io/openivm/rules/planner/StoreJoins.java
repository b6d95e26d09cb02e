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
import io.openivm.rules.analysis.Fallibility;
import io.openivm.rules.analysis.JoinGraph;
import io.openivm.rules.planner.Choices.Candidate;
import io.openivm.rules.planner.Choices.Estimate;
import io.openivm.rules.spi.StateOption;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;

import java.util.Collections;
import java.util.List;
import java.util.Optional;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.tree.Plans.concat;
import static io.openivm.rules.tree.Plans.mapChildren;
import static io.openivm.rules.tree.Plans.select;
import static io.openivm.rules.tree.Plans.withoutSelection;
import static java.lang.Math.max;
import static java.lang.Math.min;
import static java.util.Comparator.comparingDouble;
import static java.util.Objects.requireNonNull;

/**
 * Stores a join that keeps few rows of a large table, where another join would look rows up in it.
 */
final class StoreJoins
{
    private static final double MAX_KEPT_SHARE = 0.025;

    private final Sizes sizes;
    private final Choices choices;

    StoreJoins(Sizes sizes, Choices choices)
    {
        this.sizes = requireNonNull(sizes, "sizes is null");
        this.choices = requireNonNull(choices, "choices is null");
    }

    Plan rewrite(Plan plan)
    {
        if (!(plan instanceof Plan.Join)) {
            return plan;
        }
        Plan join = mapChildren(plan, input -> choices.rewrite(StateOption.STORED_JOINS, input, whole(input).stream().toList()));
        return join instanceof Plan.InnerJoin inner && inner.children().size() > 2 ? choices.rewrite(StateOption.STORED_JOINS, inner, pairs(inner)) : join;
    }

    // An input that is itself a join
    private Optional<Candidate> whole(Plan input)
    {
        Plan join = withoutSelection(input);
        Optional<Plan> large = switch (join) {
            case Plan.InnerJoin inner -> Optional.of(Collections.max(inner.children(), comparingDouble(sizes::lookupWork)));
            case Plan.Filter filter when withoutSelection(filter.input()) instanceof Plan.MarkJoin semi
                    && Expressions.conjuncts(filter.predicate()).contains(semi.mark().ref()) -> Optional.of(semi.left());
            default -> Optional.empty();
        };
        return large.filter(_ -> RewriteByCost.canBeStoredApart(join)).map(table -> candidate(input, table, new Plan.Shared("joined", input)));
    }

    // Two of the inputs
    private List<Candidate> pairs(Plan.InnerJoin join)
    {
        JoinGraph graph = new JoinGraph(join);
        ImmutableList.Builder<Candidate> candidates = ImmutableList.builder();
        for (int first = 0; first < join.children().size(); first++) {
            for (int second = 0; second < first; second++) {
                List<Plan> pair = ImmutableList.of(join.children().get(second), join.children().get(first));
                List<Expression> inside = graph.conjunctsAdding(first, ImmutableSet.of(second)).stream()
                        .filter(conjunct -> !Fallibility.mayFail(conjunct))
                        .collect(toImmutableList());
                if (inside.stream().anyMatch(graph::isKey) && RewriteByCost.canBeStoredApart(new Plan.InnerJoin(pair, inside))) {
                    candidates.add(pair(join, new Plan.InnerJoin(pair, inside)));
                }
            }
        }
        return candidates.build();
    }

    private Candidate pair(Plan.InnerJoin join, Plan.InnerJoin pair)
    {
        List<Plan> others = join.children().stream().filter(child -> pair.children().stream().noneMatch(part -> part == child)).collect(toImmutableList());
        List<Expression> outside = join.conjuncts().stream().filter(conjunct -> !pair.conjuncts().contains(conjunct)).collect(toImmutableList());
        Plan rest = new Plan.InnerJoin(concat(ImmutableList.of(new Plan.Shared("joined", pair)), others), outside);
        return candidate(pair, Collections.max(pair.children(), comparingDouble(sizes::lookupWork)), select(rest, join.outputs()));
    }

    private Candidate candidate(Plan stored, Plan large, Plan replacement)
    {
        double kept = sizes.rows(stored);
        double gain = min(sizes.lookupWork(large) / Sizes.STATEMENT_WORK, MAX_KEPT_SHARE * sizes.rows(large) / max(kept, 1));
        String reason = "it keeps about %s of %s rows".formatted(Sizes.text(kept), Sizes.text(sizes.rows(large)));
        return new Candidate(stored, replacement, "the join of " + Sizes.tablesOf(stored), new Estimate(gain, reason));
    }
}
