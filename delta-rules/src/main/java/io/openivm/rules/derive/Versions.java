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
import com.google.common.collect.Sets;
import io.openivm.rules.analysis.Clock;
import io.openivm.rules.analysis.Equality;
import io.openivm.rules.analysis.Fallibility;
import io.openivm.rules.analysis.JoinGraph;
import io.openivm.rules.spi.Inputs;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.spi.Version;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.tree.Plan.OuterJoin.Side.LEFT;
import static io.openivm.rules.tree.Plan.OuterJoin.Side.RIGHT;
import static io.openivm.rules.tree.Plans.assign;
import static io.openivm.rules.tree.Plans.extend;
import static io.openivm.rules.tree.Plans.filter;
import static io.openivm.rules.tree.Plans.mapChildren;
import static io.openivm.rules.tree.Plans.namesOf;
import static io.openivm.rules.tree.Plans.refs;
import static io.openivm.rules.tree.Plans.repeat;
import static io.openivm.rules.tree.Plans.rewriteBottomUp;
import static io.openivm.rules.tree.Plans.select;
import static io.openivm.rules.tree.Plans.sourcesOf;
import static io.openivm.rules.tree.Sql.TRUE;
import static io.openivm.rules.tree.Sql.call;
import static io.openivm.rules.tree.Sql.isNotNull;
import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

/**
 * A plan over the previous or the current version of its inputs.
 */
public final class Versions
{
    private final Inputs inputs;
    private final Leaves leaves;
    private final Estimates estimates;

    Versions(Inputs inputs, Leaves leaves, Estimates estimates)
    {
        this.inputs = requireNonNull(inputs, "inputs is null");
        this.leaves = requireNonNull(leaves, "leaves is null");
        this.estimates = requireNonNull(estimates, "estimates is null");
    }

    /**
     * All rows, with joins left for Trino to order.
     */
    public Plan whole(Plan plan, Version version)
    {
        return rewriteBottomUp(plan, node -> switch (node) {
            case Plan.Scan scan -> leaves.rows(scan, version);
            case Plan.Filter filter -> new Plan.Filter(filter.input(), at(filter.predicate(), version));
            case Plan.InnerJoin join when join.children().size() > 2 -> withKeysInJoins(join);
            default -> node;
        });
    }

    // Trino moves no key that may fail from WHERE into a join, and would run a cross join. Such keys come as late as they can.
    private static Plan withKeysInJoins(Plan.InnerJoin join)
    {
        JoinGraph graph = new JoinGraph(join);
        if (join.conjuncts().stream().filter(graph::isKey).noneMatch(Fallibility::mayFail)) {
            return join;
        }
        JoinStep onTheRight = (result, child, conjuncts) -> new Plan.InnerJoin(ImmutableList.of(result, child), conjuncts);
        return inOrder(join, JoinOrder.withFallibleKeysLast(join), join.children().getFirst(), onTheRight);
    }

    Expression at(Expression expression, Version version)
    {
        return Clock.at(expression, () -> inputs.clock(version));
    }

    /**
     * The rows, arranged for a semi-join reduction: a join above will pass dynamic filters to the bound columns, and has no use
     * for rows where they are NULL. Joins start at the table of a bound column and build on what they have so far, so that
     * the filters pass sideways from table to table.
     */
    Plan reducible(Plan plan, Version version, Set<String> bound)
    {
        return switch (plan) {
            case Plan.Scan scan -> leaves.rows(scan, version);
            case Plan.Filter filter -> new Plan.Filter(reducible(filter.input(), version, bound), at(filter.predicate(), version));
            case Plan.Project project -> project.withInput(reducible(project.input(), version, sourcesOf(project.assignments(), bound)));
            case Plan.Unnest unnest -> unnest.withInput(reducible(unnest.input(), version, among(bound, unnest.input())));
            case Plan.UnionAll union -> {
                yield mapChildren(union, child -> reducible(child, version, sourcesOf(assign(union.outputs(), refs(child.outputs())), bound)));
            }
            case Plan.InnerJoin join -> innerJoin(join, version, bound);
            case Plan.OuterJoin join when join.preserved() == LEFT && !among(bound, join.left()).isEmpty() -> {
                Plan preserved = reducible(join.left(), version, among(bound, join.left()));
                yield select(matchesOf(preserved, join.right(), join.conjuncts(), version), join.outputs());
            }
            case Plan.OuterJoin join when join.preserved() == LEFT && !bound.isEmpty() -> {
                yield innerJoin(new Plan.InnerJoin(join.children(), join.conjuncts()), version, bound);
            }
            case Plan.MarkJoin join when !among(bound, join.left()).isEmpty() -> markJoin(join, version, among(bound, join.left()));
            case Plan.Values _, Plan.OuterJoin _, Plan.MarkJoin _, Plan.Aggregate _, Plan.Window _, Plan.TopN _, Plan.MatchRecognize _, Plan.Shared _ -> {
                yield mapChildren(plan, child -> reducible(child, version, ImmutableSet.of()));
            }
        };
    }

    private Plan innerJoin(Plan.InnerJoin join, Version version, Set<String> bound)
    {
        List<Plan> children = join.children();
        List<Integer> all = JoinOrder.allInputs(join);
        int first = Collections.min(all, Comparator.<Integer, Boolean>comparing(input -> among(bound, children.get(input)).isEmpty())
                .thenComparingLong(input -> estimates.rows(children.get(input))));
        List<Integer> order = JoinOrder.from(first, all, ImmutableSet.of(), join, estimates);
        return inOrder(join, order, reducible(children.get(first), version, among(bound, children.get(first))), (result, child, conjuncts) -> {
            Set<String> keys = Sets.union(Equality.keysOf(child, conjuncts, result), among(bound, child));
            return new Plan.InnerJoin(ImmutableList.of(reducible(child, version, keys), result), conjuncts);
        });
    }

    private interface JoinStep
    {
        Plan add(Plan result, Plan child, List<Expression> conjuncts);
    }

    private static Plan inOrder(Plan.InnerJoin join, List<Integer> order, Plan first, JoinStep joinStep)
    {
        JoinGraph graph = new JoinGraph(join);
        List<Expression> last = join.conjuncts().stream()
                .filter(conjunct -> graph.inputsOf(conjunct).size() < 2 || (Fallibility.mayFail(conjunct) && !graph.isKey(conjunct)))
                .collect(toImmutableList());
        Plan result = first;
        for (int step = 1; step < order.size(); step++) {
            List<Expression> conjuncts = new ArrayList<>(graph.conjunctsAdding(order.get(step), order.subList(0, step)));
            conjuncts.removeAll(last);
            result = joinStep.add(result, join.children().get(order.get(step)), conjuncts);
        }
        return select(filter(result, last), join.outputs());
    }

    // EXISTS would build on the whole right side, so the few left rows are made distinct and built on instead
    private Plan markJoin(Plan.MarkJoin join, Version version, Set<String> bound)
    {
        List<Column> columns = join.left().outputs();
        Assignment copies = Assignment.of("copies", SqlType.BIGINT, call("count"));
        Assignment found = Assignment.of("found", SqlType.BOOLEAN, TRUE);
        Plan left = RowIdentity.group(reducible(join.left(), version, bound), columns, ImmutableList.of(copies));
        Set<String> rightKeys = Equality.keysOf(join.right(), join.conjuncts(), left);
        Plan right = RowIdentity.group(reducible(join.right(), version, rightKeys), join.right().outputs(), ImmutableList.of());
        Plan marked = RowIdentity.group(
                new Plan.OuterJoin(RIGHT, extend(right, found), left, join.conjuncts()),
                left.outputs(),
                ImmutableList.of(new Assignment(join.mark(), call("bool_or", isNotNull(found.column().ref())))));
        return repeat(marked, copies.column().ref(), join.outputs());
    }

    private Plan matchesOf(Plan preserved, Plan other, List<Expression> conjuncts, Version version)
    {
        return new Plan.OuterJoin(RIGHT, reducible(other, version, Equality.keysOf(other, conjuncts, preserved)), preserved, conjuncts);
    }

    private static Set<String> among(Set<String> bound, Plan plan)
    {
        return Sets.intersection(bound, namesOf(plan.outputs())).immutableCopy();
    }
}
