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
package io.openivm.rules.normalize;

import com.google.common.collect.ImmutableList;
import io.openivm.rules.analysis.Clock;
import io.openivm.rules.analysis.FailingConstants;
import io.openivm.rules.analysis.Fallibility;
import io.openivm.rules.analysis.Inlining;
import io.openivm.rules.analysis.JoinGraph;
import io.openivm.rules.analysis.Nullability;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.Plan;
import io.openivm.rules.tree.Sql;
import io.trino.sql.tree.Expression;

import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.analysis.Fallibility.mayFail;
import static io.openivm.rules.analysis.Fallibility.needsNoGuard;
import static io.openivm.rules.tree.Expressions.conjuncts;
import static io.openivm.rules.tree.Expressions.references;
import static io.openivm.rules.tree.Expressions.substitute;
import static io.openivm.rules.tree.Plan.OuterJoin.Side.BOTH;
import static io.openivm.rules.tree.Plan.OuterJoin.Side.LEFT;
import static io.openivm.rules.tree.Plans.assign;
import static io.openivm.rules.tree.Plans.concat;
import static io.openivm.rules.tree.Plans.filter;
import static io.openivm.rules.tree.Plans.mapChildren;
import static io.openivm.rules.tree.Plans.namesOf;
import static io.openivm.rules.tree.Plans.refs;
import static io.openivm.rules.tree.Plans.select;
import static io.openivm.rules.tree.Plans.withExpressions;
import static io.openivm.rules.tree.Sql.and;
import static io.openivm.rules.tree.Sql.onlyIf;
import static io.openivm.rules.tree.Sql.or;
import static java.util.Objects.requireNonNull;

/**
 * Moves each conjunct as far down as it can go, so that diffs are filtered early and stages store less.
 * A conjunct that may fail never passes an operator that drops rows, or a conjunct that guards it.
 * One that reads the clock never enters a join condition.
 */
final class PushFilters
{
    private static final int MAX_INLINED_NODES = 500;

    private final Map<Plan.Shared, Plan> shared = new IdentityHashMap<>();
    private final FailingConstants constants;

    private PushFilters(FailingConstants constants)
    {
        this.constants = requireNonNull(constants, "constants is null");
    }

    static Plan apply(Plan plan, FailingConstants constants)
    {
        return new PushFilters(constants).push(plan, ImmutableList.of());
    }

    private Plan push(Plan plan, List<Expression> conjuncts)
    {
        return switch (plan) {
            case Plan.Scan _, Plan.Values _ -> filter(plan, conjuncts);
            case Plan.Filter filter -> push(filter.input(), concat(factored(conjuncts(filter.predicate())), conjuncts));
            case Plan.Project project -> project(project, conjuncts);
            case Plan.InnerJoin join -> innerJoin(join, concat(factored(join.conjuncts()), conjuncts));
            case Plan.OuterJoin join -> outerJoin(join, conjuncts);
            case Plan.MarkJoin _ -> oneSided(plan, conjuncts);
            case Plan.Unnest unnest -> through(unnest, conjuncts, conjunct -> !mayFail(conjunct) && reads(conjunct, unnest.input().outputs()));
            case Plan.UnionAll union -> mapChildren(union, child -> push(child, substitute(conjuncts, assign(union.outputs(), refs(child.outputs())))));
            case Plan.Aggregate aggregate -> through(aggregate, conjuncts, conjunct -> selectsGroups(conjunct, aggregate.keys()));
            case Plan.Window window -> RankFilters.asTopN(window, conjuncts)
                    .map(topN -> push(topN, conjuncts))
                    .orElseGet(() -> through(window, conjuncts, conjunct -> selectsGroups(conjunct, window.partition())));
            case Plan.TopN topN -> through(topN, RankFilters.withoutImplied(topN, conjuncts), conjunct -> selectsGroups(conjunct, topN.partition()));
            case Plan.MatchRecognize match -> through(match, conjuncts, _ -> false);
            case Plan.Shared node -> {
                if (!shared.containsKey(node)) {
                    shared.put(node, through(node, ImmutableList.of(), _ -> false));
                }
                yield filter(shared.get(node), conjuncts);
            }
        };
    }

    private Plan through(Plan.Unary plan, List<Expression> conjuncts, Predicate<Expression> passes)
    {
        List<Expression> above = new ArrayList<>(conjuncts);
        return filter(plan.withInput(push(plan.input(), take(above, passes))), above);
    }

    private Plan project(Plan.Project project, List<Expression> conjuncts)
    {
        Optional<List<Expression>> inlined = Inlining.of(conjuncts, project.assignments())
                .filter(result -> Inlining.size(result) <= Inlining.size(conjuncts) + MAX_INLINED_NODES);
        if (inlined.isEmpty()) {
            return through(project, conjuncts, _ -> false);
        }
        return project.withInput(push(project.input(), conjuncts(and(constants.mark(inlined.orElseThrow())))));
    }

    private Plan innerJoin(Plan.InnerJoin join, List<Expression> conjuncts)
    {
        List<Expression> remaining = new ArrayList<>(conjuncts);
        List<Plan> children = new ArrayList<>();
        for (Plan child : join.children()) {
            children.add(push(child, take(remaining, conjunct -> !mayFail(conjunct) && reads(conjunct, child.outputs()))));
        }
        JoinGraph graph = new JoinGraph(join);
        List<Expression> condition = new ArrayList<>();
        List<Expression> above = new ArrayList<>();
        for (Expression conjunct : remaining) {
            boolean isGuarded = !above.isEmpty() && mayFail(conjunct) && !graph.isKey(conjunct);
            (Clock.isReadBy(conjunct) || isGuarded ? above : condition).add(conjunct);
        }
        return filter(new Plan.InnerJoin(children, condition), above);
    }

    private Plan outerJoin(Plan.OuterJoin join, List<Expression> conjuncts)
    {
        Set<String> notNull = Nullability.rejectedBy(conjuncts);
        boolean needsLeft = !Collections.disjoint(notNull, namesOf(join.left().outputs()));
        boolean needsRight = !Collections.disjoint(notNull, namesOf(join.right().outputs()));
        if (join.preserved() == BOTH && needsLeft) {
            return push(new Plan.OuterJoin(LEFT, join.left(), join.right(), join.conjuncts()), conjuncts);
        }
        if (join.preserved() == BOTH && needsRight) {
            return select(push(new Plan.OuterJoin(LEFT, join.right(), join.left(), join.conjuncts()), conjuncts), join.outputs());
        }
        if (join.preserved() == BOTH) {
            return filter(mapChildren(join, child -> push(child, ImmutableList.of())), conjuncts);
        }
        if (needsRight) {
            return push(new Plan.InnerJoin(join.children(), join.conjuncts()), conjuncts);
        }
        return oneSided(join, conjuncts);
    }

    // A join that keeps every left row
    private Plan oneSided(Plan join, List<Expression> conjuncts)
    {
        Plan left = join.children().getFirst();
        Plan right = join.children().getLast();
        List<Expression> below = new ArrayList<>();
        List<Expression> above = new ArrayList<>();
        List<Expression> guards = new ArrayList<>();
        for (Expression conjunct : conjuncts) {
            if (!reads(conjunct, left.outputs())) {
                above.add(conjunct);
                if (Fallibility.canGuard(conjunct)) {
                    guards.add(conjunct);
                }
            }
            else if (guards.isEmpty() || !mayFail(conjunct) || JoinGraph.isKeyWithin(left, conjunct)) {
                below.add(conjunct);
            }
            else {
                // As a conjunct of its own, Trino would move it below the join
                above.add(onlyIf(and(guards), conjunct));
            }
        }
        List<Expression> condition = new ArrayList<>(factored(join.expressions()));
        List<Plan> children = ImmutableList.of(
                push(left, below),
                push(right, take(condition, conjunct -> !mayFail(conjunct) && reads(conjunct, right.outputs()))));
        return filter(withExpressions(join.withChildren(children), ImmutableList.copyOf(condition)), above);
    }

    // Whether the conjunct keeps or drops whole groups. A clock filter is cheaper on the stored groups than on their input.
    private static boolean selectsGroups(Expression conjunct, List<Column> keys)
    {
        List<Column> exactKeys = keys.stream().filter(key -> !key.type().hasLooseEquality()).collect(toImmutableList());
        return !keys.isEmpty() && needsNoGuard(conjunct) && reads(conjunct, exactKeys);
    }

    /**
     * {@code (a AND b) OR (a AND c)} becomes {@code a} and {@code b OR c}, which uncovers join keys.
     */
    private static List<Expression> factored(List<Expression> conjuncts)
    {
        ImmutableList.Builder<Expression> result = ImmutableList.builder();
        for (Expression conjunct : conjuncts) {
            List<List<Expression>> branches = Expressions.disjuncts(conjunct).stream()
                    .<List<Expression>>map(branch -> new ArrayList<>(conjuncts(branch)))
                    .collect(toImmutableList());
            List<Expression> common = branches.getFirst().stream()
                    .filter(term -> branches.size() > 1 && !mayFail(term) && branches.stream().allMatch(branch -> branch.contains(term)))
                    .collect(toImmutableList());
            branches.forEach(branch -> branch.removeAll(common));
            result.addAll(common);
            if (branches.stream().noneMatch(List::isEmpty)) {
                result.addAll(conjuncts(or(branches.stream().map(Sql::and).collect(toImmutableList()))));
            }
        }
        return result.build();
    }

    private static List<Expression> take(List<Expression> conjuncts, Predicate<Expression> condition)
    {
        List<Expression> taken = conjuncts.stream().filter(condition).collect(toImmutableList());
        conjuncts.removeAll(taken);
        return taken;
    }

    private static boolean reads(Expression conjunct, List<Column> columns)
    {
        return namesOf(columns).containsAll(references(conjunct));
    }
}
