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
import io.openivm.rules.analysis.Fallibility;
import io.openivm.rules.analysis.JoinGraph;
import io.openivm.rules.spi.Version;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.spi.Version.CURRENT;
import static io.openivm.rules.spi.Version.PREVIOUS;
import static io.openivm.rules.tree.Plans.concat;
import static io.openivm.rules.tree.Sql.and;
import static java.lang.Math.max;

/**
 * A join is linear in each input. With {@code P} the join of the inputs so far, and primes for current versions:
 * <pre>
 * Δ(P ⋈ R) = ΔP ⋈ R' + P ⋈ ΔR
 * </pre>
 * Applied input by input, with the changed inputs first, this has one term for each changed input, and reads most unchanged inputs once.
 * Two terms pair old rows with new ones, so a condition that may fail runs only after such pairs have cancelled.
 */
final class InnerJoinRule
{
    private final Plan.InnerJoin join;
    private final JoinGraph graph;
    private final Derivation derivation;

    private InnerJoinRule(Plan.InnerJoin join, Derivation derivation)
    {
        this.join = join;
        this.graph = new JoinGraph(join);
        this.derivation = derivation;
    }

    static Optional<Delta> apply(Plan.InnerJoin join, Derivation derivation)
    {
        return new InnerJoinRule(join, derivation).derive();
    }

    private Optional<Delta> derive()
    {
        Map<Integer, Delta> changes = new TreeMap<>();
        for (int input : JoinOrder.allInputs(join)) {
            Plan child = join.children().get(input);
            derivation.delta(child).ifPresent(delta -> changes.put(input, derivation.estimates().mayCancel(child) ? delta.cancelled() : delta.withoutPhantoms()));
        }
        if (changes.isEmpty()) {
            return Optional.empty();
        }

        int first = JoinOrder.start(changes.keySet(), join, derivation.estimates());
        List<Integer> order = JoinOrder.from(first, JoinOrder.allInputs(join), changes.keySet(), join, derivation.estimates());
        Delta result = start(first, changes.get(first));
        for (int step = 1; step < order.size(); step++) {
            int input = order.get(step);
            result = add(result, order.subList(0, step), input, CURRENT);
            if (changes.containsKey(input)) {
                Delta term = term(input, changes.get(input), order.subList(0, step + 1));
                Delta sum = Delta.sum(ImmutableList.of(result, term.narrow(result.columns())), result.columns());
                // If P only gained rows, each of its old rows is in both versions, and so has met every row of ΔR
                result = result.appendOnly() ? sum : sum.withForm(Delta.Form.MAY_HAVE_PHANTOMS);
            }
        }

        List<Expression> deferred = join.conjuncts().stream()
                .filter(conjunct -> !early(conjunct).equals(conjunct) || graph.inputsOf(conjunct).isEmpty())
                .collect(toImmutableList());
        return Optional.of(LinearRules.filter(and(deferred), result.narrow(join.outputs())));
    }

    private Delta term(int changed, Delta delta, List<Integer> inputs)
    {
        Optional<Plan.InnerJoin> opened = OldJoins.open(join, inputs, changed);
        if (opened.isPresent()) {
            return new InnerJoinRule(opened.orElseThrow(), derivation).term(0, delta, JoinOrder.allInputs(opened.orElseThrow()));
        }
        List<Integer> order = JoinOrder.from(changed, inputs, ImmutableSet.of(), join, derivation.estimates());
        Delta term = start(changed, delta);
        for (int step = 1; step < order.size(); step++) {
            term = add(term, order.subList(0, step), order.get(step), PREVIOUS);
        }
        return term;
    }

    private Delta start(int input, Delta delta)
    {
        return LinearRules.filter(and(conjunctsAdding(input, ImmutableList.of())), delta);
    }

    private Delta add(Delta delta, List<Integer> joined, int input, Version version)
    {
        Plan child = join.children().get(input);
        List<Expression> conjuncts = conjunctsAdding(input, joined);
        // An input that is no larger than the change is read meanwhile, instead of waiting for the changed keys
        Plan rows = derivation.estimates().rows(child) <= max(Lookups.SMALL_ROWS, derivation.estimates().changedRows(join))
                ? new Plan.InnerJoin(ImmutableList.of(delta.plan(), derivation.versions().reducible(child, version, ImmutableSet.of())), conjuncts)
                : derivation.lookups().matchingWithSources(child, version, conjuncts, delta.plan()).join(delta.plan());
        return delta.map(rows, concat(delta.columns(), child.outputs()));
    }

    private List<Expression> conjunctsAdding(int input, List<Integer> joined)
    {
        return Expressions.conjuncts(and(Lists.transform(graph.conjunctsAdding(input, joined), this::early)));
    }

    // A key reads one input at a time, so it never sees a phantom
    private Expression early(Expression conjunct)
    {
        return graph.isKey(conjunct) ? conjunct : Fallibility.mayHold(conjunct);
    }
}
