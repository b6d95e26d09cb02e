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
package io.openivm.rules.stage;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import com.google.common.collect.Streams;
import io.openivm.rules.aggregate.RunningAggregates;
import io.openivm.rules.analysis.Fallibility;
import io.openivm.rules.analysis.Inlining;
import io.openivm.rules.analysis.JoinGraph;
import io.openivm.rules.derive.Lookups;
import io.openivm.rules.print.Names;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.MaintenancePlan;
import io.openivm.rules.spi.Version;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.BoundQuery;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.NotIncrementalException;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.FunctionCall;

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
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.tree.Plans.append;
import static io.openivm.rules.tree.Plans.expressionsOf;
import static io.openivm.rules.tree.Plans.identities;
import static io.openivm.rules.tree.Plans.inputsOf;
import static io.openivm.rules.tree.Plans.mapChildren;
import static io.openivm.rules.tree.Plans.namesOf;
import static io.openivm.rules.tree.Plans.nodesOf;
import static io.openivm.rules.tree.Plans.rewriteBottomUp;
import static io.openivm.rules.tree.Plans.select;

/**
 * Cuts a normalized plan into stages: at each operator that needs state, at each external table, and wherever a delta would grow too large.
 * Equal subplans become one stage.
 */
public final class StagePlanner
{
    public static final int MAX_STAGES = 100;

    // Leaves room for the stage's own rule
    private static final long MAX_DELTA_SCANS = PlanSize.MAX_STATEMENT_SCANS - 8;
    private static final int MAX_JOINED_INPUTS = 8;

    private final Map<String, CompiledStage> stagesByMeaning = new LinkedHashMap<>();
    private final Map<Plan.Shared, Plan> shared = new IdentityHashMap<>();

    private StagePlanner() {}

    /**
     * The stages, each after those that it reads. The last is the view.
     */
    public static List<CompiledStage> plan(BoundQuery query)
    {
        StagePlanner planner = new StagePlanner();
        List<Assignment> visible = identities(query.plan().outputs());
        Plan operator = query.plan();
        // A projection over a stored operator needs no stage of its own
        while (operator instanceof Plan.Project project && isStateful(withoutProjections(project))) {
            Optional<List<Assignment>> inlined = Inlining.ofAssignments(visible, project.assignments());
            if (inlined.isEmpty()) {
                break;
            }
            visible = inlined.orElseThrow();
            operator = project.input();
        }
        CompiledStage view = planner.stage(MaintenancePlan.VIEW_STAGE, planner.prepare(operator), visible, query.names());
        return append(ImmutableList.copyOf(planner.stagesByMeaning.values()), view);
    }

    /**
     * The first operator that is recomputed over its whole input, for want of a key.
     */
    public static Optional<String> keylessOperator(Plan plan)
    {
        return nodesOf(plan).stream()
                .flatMap(node -> switch (node) {
                    case Plan.Window window when window.partition().isEmpty() -> Stream.of("A window function without PARTITION BY, or an OFFSET without LIMIT,");
                    case Plan.MatchRecognize match when match.partition().isEmpty() -> Stream.of("A row pattern without PARTITION BY");
                    case Plan.Aggregate aggregate when aggregate.keys().isEmpty() && RunningAggregates.of(aggregate).isEmpty() -> aggregate.aggregates().stream()
                            .filter(function -> RunningAggregates.of(new Plan.Aggregate(aggregate.input(), aggregate.keys(), ImmutableList.of(function))).isEmpty())
                            .map(function -> "The aggregate %s without GROUP BY".formatted(((FunctionCall) function.expression()).getName()));
                    default -> Stream.<String>empty();
                })
                .findFirst();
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
                shared.put(node, PlanSize.of(input).deltaScans() <= 1 ? input : store(input, input.outputs()));
            }
            return shared.get(node);
        }
        if (plan instanceof Plan.Project project && isStateful(project.input())) {
            // An aggregation stores its keys in any case, and two readers can share it if both are shown them
            Set<String> read = Sets.union(Expressions.references(project.expressions()), project.input() instanceof Plan.Aggregate aggregate ? namesOf(aggregate.keys()) : ImmutableSet.of());
            return project.withInput(store(prepare(project.input()), project.input().outputs().stream().filter(column -> read.contains(column.name())).collect(toImmutableList())));
        }
        if (isStateful(plan)) {
            return store(prepare(plan), plan.outputs());
        }
        boolean isJoin = plan.children().size() > 1 && !(plan instanceof Plan.UnionAll);
        return fit(mapChildren(plan, child -> isJoin ? forLookups(cut(child)) : cut(child)));
    }

    // The operator of a stage, over inputs that have been cut
    private Plan prepare(Plan plan)
    {
        if (!(plan instanceof Plan.Unary operator) || !isStateful(plan)) {
            return cut(plan);
        }
        Plan input = cut(operator.input());
        Optional<RunningAggregates> running = plan instanceof Plan.Aggregate aggregate ? RunningAggregates.of(aggregate) : Optional.empty();
        if (running.filter(RunningAggregates::isLinear).isPresent()) {
            return operator.withInput(input);
        }
        input = forLookups(input);
        PlanSize size = PlanSize.of(input);
        boolean tooLarge = (running.isPresent() ? 1 : 3) * size.deltaScans() + 3 * size.scans() > MAX_DELTA_SCANS - 4;
        if (tooLarge || (running.isEmpty() && hasOnlyComputedKeys(input, keysOf(operator)))) {
            input = store(input, input.outputs());
        }
        return operator.withInput(input);
    }

    // Stored, such keys prune; computed, every refresh would evaluate them for the whole input
    private static boolean hasOnlyComputedKeys(Plan input, List<Column> keys)
    {
        return !Lookups.pruningKeys(keys).isEmpty()
                && inputsOf(input).stream().anyMatch(Input.Source.class::isInstance)
                && Lookups.pruningKeys(Lookups.storedKeys(input, keys)).isEmpty();
    }

    // No filter passes a full join, so looking rows up in one would evaluate all of it
    private Plan forLookups(Plan plan)
    {
        return rewriteBottomUp(plan, node -> node instanceof Plan.OuterJoin join && join.preserved() == Plan.OuterJoin.Side.BOTH ? store(join, join.outputs()) : node);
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
        Names unique = new Names(ImmutableList.of());
        List<String> names = columns.stream()
                .map(column -> unique.unique(Column.hintOf(column.name()).replaceFirst("^(?![a-z])", "c")))
                .collect(toImmutableList());
        String kind = isStateful(operator) ? Operators.name(operator).replace(' ', '_') : isExternal(operator) ? "mirror" : "rows";
        CompiledStage candidate = stage(kind + "_" + (stagesByMeaning.size() + 1), operator, identities(columns), names);
        CompiledStage stage = stagesByMeaning.computeIfAbsent(candidate.meaning(), _ -> candidate);
        if (stagesByMeaning.size() >= MAX_STAGES) {
            throw new NotIncrementalException("The query needs more than %s stages. Split it into several materialized views".formatted(MAX_STAGES));
        }
        Map<Column, String> fields = new LinkedHashMap<>();
        Streams.forEachPair(columns.stream(), names.stream(), fields::put);
        return new Plan.Scan(new Input.State(stage.name()), Version.CURRENT, fields);
    }

    private CompiledStage stage(String name, Plan operator, List<Assignment> visible, List<String> names)
    {
        StageRule rule = switch (operator) {
            case Plan.Aggregate aggregate -> RunningAggregates.of(aggregate)
                    .<StageRule>map(running -> new RunningAggregateRule(aggregate, running))
                    .orElseGet(() -> new RecomputeRule(aggregate, aggregate.keys(), aggregate.keys()));
            case Plan.Window window -> Reach.of(window)
                    .<StageRule>map(reach -> new BoundedWindowRule(window, reach))
                    .orElseGet(() -> new RecomputeRule(window, window.partition(), window.partition()));
            case Plan.TopN topN -> new TopNRule(topN, Expressions.references(expressionsOf(visible)).contains(topN.rank().name()));
            case Plan.MatchRecognize match -> new RecomputeRule(match, match.partition(), match.outputs().subList(0, match.partition().size()));
            default -> isExternal(operator) ? new MirrorRule(operator) : new BagRule(operator);
        };
        return new CompiledStage(rule, Layout.create(name, visible, names, rule.retained(), rule.definition().outputs()), operator);
    }

    private static List<Column> keysOf(Plan operator)
    {
        return switch (operator) {
            case Plan.Aggregate aggregate -> aggregate.keys();
            case Plan.Window window -> window.partition();
            case Plan.TopN topN -> topN.partition();
            case Plan.MatchRecognize match -> match.partition();
            default -> ImmutableList.of();
        };
    }

    private static boolean isStateful(Plan plan)
    {
        return plan instanceof Plan.Aggregate || plan instanceof Plan.Window || plan instanceof Plan.TopN || plan instanceof Plan.MatchRecognize;
    }

    private static boolean isExternal(Plan plan)
    {
        return switch (plan) {
            case Plan.Scan scan -> scan.input() instanceof Input.External;
            case Plan.Project _, Plan.Filter _ -> isExternal(plan.children().getFirst());
            default -> false;
        };
    }

    private static Plan withoutProjections(Plan plan)
    {
        return plan instanceof Plan.Project project ? withoutProjections(project.input()) : plan;
    }
}
