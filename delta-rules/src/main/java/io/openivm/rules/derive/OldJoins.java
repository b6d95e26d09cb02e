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

import com.google.common.collect.Lists;
import io.openivm.rules.analysis.Equality;
import io.openivm.rules.analysis.Fallibility;
import io.openivm.rules.analysis.JoinGraph;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;

import java.util.List;
import java.util.Optional;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.tree.Plans.concat;
import static io.openivm.rules.tree.Plans.namesOf;
import static io.openivm.rules.tree.Plans.withoutSelection;
import static io.openivm.rules.tree.Sql.equal;

/**
 * A join stays nested in another as a fence, which keeps the rows that it drops from a key that may fail. Among old rows the key has
 * already succeeded on all that matter, so under {@code TRY} it needs no fence, and the inputs can be joined in any order.
 */
final class OldJoins
{
    private OldJoins() {}

    /**
     * The join of those inputs, with one that is itself a join opened up. The changed input comes first.
     * Empty if there is none to open.
     */
    static Optional<Plan.InnerJoin> open(Plan.InnerJoin join, List<Integer> inputs, int changed)
    {
        JoinGraph graph = new JoinGraph(join);
        List<Expression> conjuncts = join.conjuncts().stream().filter(conjunct -> inputs.containsAll(graph.inputsOf(conjunct))).collect(toImmutableList());
        for (int input : inputs) {
            if (input == changed || !(withoutSelection(join.children().get(input)) instanceof Plan.InnerJoin nested) || !hasOnlyKeysThatMayFail(nested)) {
                continue;
            }
            List<Plan> children = Lists.newArrayList(join.children().get(changed));
            inputs.stream().filter(other -> other != changed && other != input).map(join.children()::get).forEach(children::add);
            children.addAll(nested.children());
            List<Expression> unfenced = conjuncts.stream()
                    .map(conjunct -> graph.isKey(conjunct)
                            ? unfenced(Equality.of(conjunct).orElseThrow(), nested)
                            : Optional.of(Fallibility.mayHold(conjunct)))
                    .flatMap(Optional::stream)
                    .collect(toImmutableList());
            Plan.InnerJoin flat = new Plan.InnerJoin(children, concat(nested.conjuncts(), unfenced));
            if (unfenced.size() == conjuncts.size() && namesOf(flat.outputs()).size() == flat.outputs().size()) {
                return Optional.of(flat);
            }
        }
        return Optional.empty();
    }

    // The rule tests any other condition exactly only once all terms are summed, where the nested join's columns are gone
    private static boolean hasOnlyKeysThatMayFail(Plan.InnerJoin nested)
    {
        JoinGraph graph = new JoinGraph(nested);
        return nested.conjuncts().stream()
                .filter(conjunct -> !graph.isKey(conjunct))
                .noneMatch(conjunct -> Fallibility.mayFail(conjunct) || graph.inputsOf(conjunct).isEmpty());
    }

    // Empty unless it is still a key afterwards
    private static Optional<Expression> unfenced(Equality key, Plan.InnerJoin nested)
    {
        return unfenced(key.left(), nested).flatMap(left -> unfenced(key.right(), nested).map(right -> equal(left, right)));
    }

    private static Optional<Expression> unfenced(Expression operand, Plan.InnerJoin nested)
    {
        if (!namesOf(nested.outputs()).containsAll(Expressions.references(operand))) {
            return Optional.of(operand);
        }
        return new JoinGraph(nested).inputsOf(operand).size() == 1 ? Fallibility.orNull(operand) : Optional.empty();
    }
}
