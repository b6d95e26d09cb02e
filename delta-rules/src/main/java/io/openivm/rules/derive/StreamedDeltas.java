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
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Lists;
import io.openivm.rules.analysis.Clock;
import io.openivm.rules.analysis.Fallibility;
import io.openivm.rules.spi.Version;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Plan;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;

import static com.google.common.collect.Iterables.getOnlyElement;
import static io.openivm.rules.spi.Version.CURRENT;
import static io.openivm.rules.spi.Version.PREVIOUS;
import static io.openivm.rules.tree.Plans.extend;
import static io.openivm.rules.tree.Plans.nodesOf;
import static io.openivm.rules.tree.Plans.rewriteBottomUp;
import static io.openivm.rules.tree.Plans.select;
import static io.openivm.rules.tree.Sql.bigint;
import static java.util.Comparator.comparingLong;

/**
 * Deltas for a change that reaches much of a large table. As in the query itself, the largest input of each join streams through
 * hash tables of the others. No result of a join is held, and none has phantoms, so none has to be consolidated.
 * <pre>
 * Δ(L ⋈ R) = ΔL ⋈ R                      if R is unchanged, for any join that treats each row of L alone
 * Δ(L ⟕ R) = (L ⋉ ΔR) ⟕ R' - (L ⋉ ΔR) ⟕ R   if L is unchanged
 * Δf = f' - f                             otherwise
 * </pre>
 */
public final class StreamedDeltas
{
    private final Derivation derivation;
    private final Estimates estimates;

    public StreamedDeltas(Derivation derivation)
    {
        this.derivation = derivation;
        this.estimates = derivation.estimates();
    }

    public Optional<Delta> delta(Plan plan)
    {
        if (!hasJoin(plan)) {
            return derivation.delta(plan);
        }
        return switch (plan) {
            case Plan.Project project -> delta(project.input()).map(input -> LinearRules.project(project, input));
            case Plan.Unnest unnest -> delta(unnest.input()).map(input -> LinearRules.unnest(unnest, input));
            case Plan.Filter filter when Clock.isReadBy(filter.predicate()) -> derivation.delta(filter).map(_ -> difference(filter));
            case Plan.Filter filter -> delta(filter.input()).map(input -> LinearRules.filter(filter.predicate(), input));
            case Plan.UnionAll union -> Optional.of(union.children().stream().flatMap(child -> delta(child).stream()).toList())
                    .filter(terms -> !terms.isEmpty())
                    .map(terms -> Delta.sum(terms, union.outputs()));
            case Plan.InnerJoin _, Plan.OuterJoin _, Plan.MarkJoin _ -> join(plan);
            case Plan.Aggregate distinct when distinct.aggregates().isEmpty() -> derivation.delta(distinct).map(_ -> difference(distinct));
            case Plan.Scan _, Plan.Values _, Plan.Aggregate _, Plan.Window _, Plan.TopN _, Plan.MatchRecognize _, Plan.Shared _ -> {
                throw new IllegalArgumentException("not cut into a stage: " + plan.getClass().getSimpleName());
            }
        };
    }

    /**
     * All rows of the plan, with its joins in the same order.
     */
    public Plan rows(Plan plan, Version version)
    {
        return rewriteBottomUp(derivation.versions().whole(plan, version), this::largestFirst);
    }

    private Optional<Delta> join(Plan join)
    {
        Map<Integer, Delta> changes = new TreeMap<>();
        for (int input = 0; input < join.children().size(); input++) {
            int position = input;
            Plan child = join.children().get(position);
            delta(child).ifPresent(delta -> changes.put(position, hasJoin(child) ? delta : delta.cancelled()));
        }
        if (changes.isEmpty()) {
            return Optional.empty();
        }
        boolean isFull = join instanceof Plan.OuterJoin outer && outer.preserved() == Plan.OuterJoin.Side.BOTH;
        if (changes.size() > 1 || isFull || join.expressions().stream().anyMatch(Fallibility::mayFailEvenIfTried)) {
            return Optional.of(difference(join));
        }

        int changed = getOnlyElement(changes.keySet());
        Delta delta = changes.get(changed);
        if (join instanceof Plan.InnerJoin || changed == 0) {
            List<Plan> children = Lists.newArrayList(Lists.transform(join.children(), child -> rows(child, CURRENT)));
            children.set(changed, delta.plan());
            return Optional.of(delta.map(largestFirst(join.withChildren(children)), join.outputs()));
        }

        Plan left = rows(join.children().getFirst(), PREVIOUS);
        Plan touched = ChangedKeys.of(left, delta, join.expressions())
                .map(keys -> select(new Probe(left, keys.conjuncts()).join(keys.rows()), left.outputs()))
                .orElse(left);
        return Optional.of(difference(version -> largestFirst(join.withChildren(ImmutableList.of(touched, rows(join.children().getLast(), version))))));
    }

    private Delta difference(Plan plan)
    {
        return difference(version -> rows(plan, version));
    }

    private static Delta difference(Function<Version, Plan> rows)
    {
        Plan current = rows.apply(CURRENT);
        return Delta.sum(ImmutableList.of(weighted(current, 1), weighted(rows.apply(PREVIOUS), -1)), current.outputs());
    }

    private static Delta weighted(Plan rows, long weight)
    {
        return new Delta(extend(rows, new Assignment(Delta.newWeight(), bigint(weight))), weight > 0, Delta.Form.PHANTOM_FREE);
    }

    private Plan largestFirst(Plan plan)
    {
        return switch (plan) {
            case Plan.InnerJoin join -> {
                List<Integer> inputs = JoinOrder.allInputs(join);
                int largest = Collections.max(inputs, comparingLong(input -> estimates.rows(join.children().get(input))));
                List<Integer> order = JoinOrder.from(largest, inputs, ImmutableSet.of(), join, estimates);
                yield select(join.withChildren(Lists.transform(order, join.children()::get)), join.outputs());
            }
            case Plan.OuterJoin join when join.preserved() == Plan.OuterJoin.Side.LEFT && estimates.rows(join.right()) > estimates.rows(join.left()) -> {
                Plan builtOnLeft = new Probe(join.right(), join.conjuncts()).outerJoin(join.left());
                yield select(builtOnLeft, join.outputs());
            }
            default -> plan;
        };
    }

    private static boolean hasJoin(Plan plan)
    {
        return nodesOf(plan).stream().anyMatch(Plan.Join.class::isInstance);
    }
}
