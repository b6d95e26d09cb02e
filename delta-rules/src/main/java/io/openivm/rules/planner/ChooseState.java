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
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import com.google.common.collect.Streams;
import io.openivm.rules.aggregate.RunningAggregates;
import io.openivm.rules.analysis.Clock;
import io.openivm.rules.analysis.Fallibility;
import io.openivm.rules.analysis.Inlining;
import io.openivm.rules.analysis.JoinGraph;
import io.openivm.rules.derive.Lookups;
import io.openivm.rules.print.Names;
import io.openivm.rules.spi.ClockUse;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.MaintenancePlan;
import io.openivm.rules.spi.StateOption;
import io.openivm.rules.spi.Version;
import io.openivm.rules.stage.PlanSize;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.BoundQuery;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.stage.Operators.isExternal;
import static io.openivm.rules.stage.Operators.isStateful;
import static io.openivm.rules.stage.Operators.keysOf;
import static io.openivm.rules.tree.Plans.append;
import static io.openivm.rules.tree.Plans.identities;
import static io.openivm.rules.tree.Plans.inputsOf;
import static io.openivm.rules.tree.Plans.mapChildren;
import static io.openivm.rules.tree.Plans.namesOf;
import static io.openivm.rules.tree.Plans.rewriteBottomUp;
import static io.openivm.rules.tree.Plans.select;
import static java.util.Objects.requireNonNull;

/**
 * Decides what to store: each operator that needs state, each external table, and whatever would make a delta too large.
 */
final class ChooseState
{
    // Leaves room for the stage's own rule
    static final long MAX_DELTA_SCANS = PlanSize.MAX_STATEMENT_SCANS - 8;

    private static final int MAX_JOINED_INPUTS = 8;

    private final Choices choices;
    private final List<StoredOperator> stored = new ArrayList<>();
    private final Map<Plan.Shared, Plan> shared = new IdentityHashMap<>();

    private ChooseState(Choices choices)
    {
        this.choices = requireNonNull(choices, "choices is null");
    }

    static StatePlan apply(BoundQuery query, Choices choices)
    {
        ChooseState pass = new ChooseState(choices);
        List<Assignment> visible = identities(query.plan().outputs());
        Plan operator = query.plan();
        // A projection over a stored operator needs no stage of its own, unless it is to be recomputed alone when the day turns
        while (operator instanceof Plan.Project project && isStateful(withoutProjections(project)) && Clock.useOf(project.expressions()) == ClockUse.NONE) {
            Optional<List<Assignment>> inlined = Inlining.ofAssignments(visible, project.assignments());
            if (inlined.isEmpty()) {
                break;
            }
            visible = inlined.orElseThrow();
            operator = project.input();
        }
        StoredOperator view = new StoredOperator(MaintenancePlan.VIEW_STAGE, pass.prepare(operator), visible, query.names());
        return new StatePlan(append(pass.stored, view));
    }

    // The same rows, from a stateless plan over sources and stages
    private Plan cut(Plan plan)
    {
        if (isExternal(plan)) {
            return store(plan, plan.outputs());
        }
        if (plan instanceof Plan.Shared node) {
            if (!shared.containsKey(node)) {
                Plan input = cut(node.input());
                shared.put(node, node.keys().isEmpty() && PlanSize.of(input).deltaScans() <= 1 ? input : store(input, input.outputs(), node.keys()));
            }
            return shared.get(node);
        }
        if (plan instanceof Plan.Project project && isStateful(project.input())) {
            // An aggregation stores its keys in any case, and two readers can share it if both are shown them
            Set<String> keys = project.input() instanceof Plan.Aggregate aggregate ? namesOf(aggregate.keys()) : ImmutableSet.of();
            Set<String> read = Sets.union(Expressions.references(project.expressions()), keys);
            List<Column> columns = project.input().outputs().stream().filter(column -> read.contains(column.name())).collect(toImmutableList());
            return project.withInput(store(prepare(project.input()), columns));
        }
        if (isStateful(plan)) {
            return store(prepare(plan), plan.outputs());
        }
        return fit(mapChildren(plan, child -> plan instanceof Plan.Join ? forLookups(cut(child)) : cut(child)));
    }

    // The operator of a stage, over inputs that have been cut
    private Plan prepare(Plan plan)
    {
        if (!(plan instanceof Plan.Unary operator) || !isStateful(plan)) {
            return cut(plan);
        }
        Plan input = cut(operator.input());
        Optional<RunningAggregates> running = plan instanceof Plan.Aggregate aggregate ? ChooseRules.runningState(aggregate, choices) : Optional.empty();
        if (running.filter(RunningAggregates::isLinear).isPresent()) {
            return operator.withInput(input);
        }
        input = forLookups(input);
        PlanSize size = PlanSize.of(input);
        boolean tooLarge = (running.isPresent() ? 1 : 3) * size.deltaScans() + 3 * size.scans() > MAX_DELTA_SCANS - 4;
        if (tooLarge || (running.isEmpty() && hasOnlyComputedKeys(input, keysOf(operator)))) {
            input = store(input, input.outputs(), Lookups.pruningKeys(keysOf(operator)));
        }
        return operator.withInput(input);
    }

    // Stored, such keys prune; computed, every refresh would evaluate them for the whole input
    private boolean hasOnlyComputedKeys(Plan input, List<Column> keys)
    {
        return !Lookups.pruningKeys(keys).isEmpty()
                && inputsOf(input).stream().anyMatch(Input.Source.class::isInstance)
                && Lookups.pruningKeys(Lookups.storedKeys(input, keys)).isEmpty()
                && !(keys.stream().anyMatch(key -> Lookups.prunesAsComputed(input, key.ref()))
                && choices.takes(StateOption.COMPUTED_KEYS, "groups by a period or a field", "their source can be pruned, and needs no stored copy"));
    }

    // No filter passes a full join, so looking rows up in one would evaluate all of it
    private Plan forLookups(Plan plan)
    {
        return rewriteBottomUp(plan, node -> {
            boolean isFullJoin = node instanceof Plan.OuterJoin join && join.preserved() == Plan.OuterJoin.Side.BOTH;
            return isFullJoin ? store(node, node.outputs()) : node;
        });
    }

    private Plan fit(Plan plan)
    {
        if (PlanSize.of(plan).deltaScans() <= MAX_DELTA_SCANS) {
            return plan;
        }
        List<Plan> children = new ArrayList<>(plan.children());
        Plan largest = Collections.max(children, Comparator.comparingLong(child -> PlanSize.of(child).deltaScans()));
        if (plan instanceof Plan.InnerJoin join && children.size() > MAX_JOINED_INPUTS) {
            return fitWide(join);
        }
        if (plan instanceof Plan.UnionAll union && children.size() > MAX_JOINED_INPUTS) {
            List<Plan> halves = Lists.partition(children, (children.size() + 1) / 2).stream()
                    .map(half -> store(fit(new Plan.UnionAll(half, union.outputs())), union.outputs()))
                    .collect(toImmutableList());
            return new Plan.UnionAll(halves, union.outputs());
        }
        children.set(Iterables.indexOf(children, child -> child == largest), store(largest, largest.outputs()));
        return fit(plan.withChildren(children));
    }

    // Stores the join of as many connected inputs as one statement can maintain
    private Plan fitWide(Plan.InnerJoin join)
    {
        JoinGraph graph = new JoinGraph(join);
        List<Integer> group = IntStream.range(0, join.children().size())
                .mapToObj(first -> graph.component(first, MAX_JOINED_INPUTS))
                .max(Comparator.comparingInt(List::size))
                .filter(component -> component.size() > 1)
                .orElse(ImmutableList.of(0, 1));
        List<Expression> inside = join.conjuncts().stream()
                .filter(conjunct -> group.containsAll(graph.inputsOf(conjunct)) && (graph.isKey(conjunct) || !Fallibility.mayFail(conjunct)))
                .collect(toImmutableList());
        Plan part = fit(new Plan.InnerJoin(Lists.transform(group, join.children()::get), inside));

        List<Plan> rest = Lists.newArrayList(store(part, part.outputs()));
        IntStream.range(0, join.children().size()).filter(input -> !group.contains(input)).forEach(input -> rest.add(join.children().get(input)));
        List<Expression> outside = join.conjuncts().stream().filter(conjunct -> !inside.contains(conjunct)).collect(toImmutableList());
        return select(fit(new Plan.InnerJoin(rest, outside)), join.outputs());
    }

    private Plan store(Plan operator, List<Column> columns)
    {
        return store(operator, columns, ImmutableList.of());
    }

    private Plan store(Plan operator, List<Column> columns, List<Column> readerKeys)
    {
        Names unique = new Names(ImmutableList.of());
        List<String> names = columns.stream()
                .map(column -> unique.unique(Column.hintOf(column.name()).replaceFirst("^(?![a-z])", "c")))
                .collect(toImmutableList());
        String id = "stored_" + (stored.size() + 1);
        stored.add(new StoredOperator(id, operator, identities(columns), names, Lists.transform(readerKeys, key -> names.get(columns.indexOf(key)))));

        Map<Column, String> fields = new LinkedHashMap<>();
        Streams.forEachPair(columns.stream(), names.stream(), fields::put);
        boolean hasRowForEachKey = operator instanceof Plan.Aggregate
                || (operator instanceof Plan.TopN topN && topN.ranking() == Plan.TopN.Ranking.ROW_NUMBER && topN.count() == 1);
        return new Plan.Scan(new Input.State(id), Version.CURRENT, fields, Optional.of(keysOf(operator)).filter(_ -> hasRowForEachKey));
    }

    private static Plan withoutProjections(Plan plan)
    {
        return plan instanceof Plan.Project project ? withoutProjections(project.input()) : plan;
    }
}
