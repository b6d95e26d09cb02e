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
import io.openivm.rules.aggregate.RunningAggregates;
import io.openivm.rules.analysis.Ambiguity;
import io.openivm.rules.normalize.SplitDistinctAggregates;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Plan;

import java.util.List;
import java.util.Optional;
import java.util.Set;

import static io.openivm.rules.tree.Plans.columnsOf;
import static io.openivm.rules.tree.Plans.concat;
import static io.openivm.rules.tree.Plans.nodesOf;

/**
 * The ways to keep a stored operator current.
 */
public enum RuleKind
{
    APPLY_DELTA,
    MIRROR,
    RUNNING_STATE,
    MERGED_SKETCHES,
    LOOKED_UP_VALUES,
    TOP_N,
    BOUNDED_WINDOW,
    RUNNING_WINDOW,
    RECOMPUTE_KEYS;

    /**
     * The kinds that can keep an operator, the best first.
     */
    public static List<RuleKind> applicableTo(Plan operator)
    {
        return switch (operator) {
            case Plan.Aggregate aggregate when RunningAggregates.of(aggregate).isPresent() -> ImmutableList.of(RUNNING_STATE, RECOMPUTE_KEYS);
            case Plan.Aggregate aggregate when RunningAggregates.withSketches(aggregate).isPresent() -> ImmutableList.of(MERGED_SKETCHES, RECOMPUTE_KEYS);
            case Plan.Aggregate aggregate when overDistinctRows(aggregate).isPresent() -> ImmutableList.of(LOOKED_UP_VALUES, RECOMPUTE_KEYS);
            case Plan.Window window when Reach.of(window).isPresent() -> ImmutableList.of(BOUNDED_WINDOW, RECOMPUTE_KEYS);
            case Plan.Window window when RunningWindowRule.appliesTo(window) -> ImmutableList.of(RUNNING_WINDOW, RECOMPUTE_KEYS);
            case Plan.TopN _ -> ImmutableList.of(TOP_N, RECOMPUTE_KEYS);
            case Plan.Aggregate _, Plan.Window _, Plan.MatchRecognize _ -> ImmutableList.of(RECOMPUTE_KEYS);
            default -> ImmutableList.of(Operators.isExternal(operator) ? MIRROR : APPLY_DELTA);
        };
    }

    /**
     * The same aggregation with running state, over a {@code DISTINCT} that needs none.
     */
    private static Optional<Plan.Aggregate> overDistinctRows(Plan.Aggregate aggregate)
    {
        Plan.Aggregate split = SplitDistinctAggregates.rewrite(aggregate, plain -> RunningAggregates.of(plain).filter(RunningAggregates::isLinear).isPresent());
        List<Plan> distinct = nodesOf(split.input()).stream().filter(Operators::isStateful).toList();
        boolean groupsExactly = distinct.stream().flatMap(node -> node.outputs().stream()).allMatch(column -> column.type().groupsExactly());
        return Optional.of(split).filter(_ -> distinct.size() == 1 && groupsExactly && RunningAggregates.of(split).isPresent());
    }

    public Optional<RunningAggregates> runningState(Plan.Aggregate aggregate)
    {
        return switch (this) {
            case RUNNING_STATE -> RunningAggregates.of(aggregate);
            case MERGED_SKETCHES -> RunningAggregates.withSketches(aggregate);
            default -> Optional.empty();
        };
    }

    /**
     * @param read the outputs of the operator that the stage's readers need
     */
    StageRule ruleFor(Plan operator, Set<String> read)
    {
        List<Column> keys = Operators.keysOf(operator);
        return switch (operator) {
            case Plan.Aggregate aggregate when this == LOOKED_UP_VALUES -> RUNNING_STATE.ruleFor(overDistinctRows(aggregate).orElseThrow(), read);
            case Plan.Aggregate aggregate when this != RECOMPUTE_KEYS -> new RunningAggregateRule(aggregate, runningState(aggregate).orElseThrow());
            case Plan.Window window when this == BOUNDED_WINDOW -> new BoundedWindowRule(window, Reach.of(window).orElseThrow());
            case Plan.Window window when this == RUNNING_WINDOW -> new RunningWindowRule(window);
            case Plan.TopN topN when this == TOP_N -> new TopNRule(topN, read.contains(topN.rank().name()));
            case Plan.MatchRecognize match -> new RecomputeRule(match, keys, match.outputs().subList(0, keys.size()));
            case Plan.Unary unary when this == RECOMPUTE_KEYS -> new RecomputeRule(unary, keys, keys);
            default -> this == MIRROR ? new MirrorRule(operator) : new BagRule(operator);
        };
    }

    /**
     * Whether the same input always gives the very same rows: there are no ties, and no rounding that depends on their order.
     */
    boolean isRepeatable(Plan operator)
    {
        if (this == MIRROR || Ambiguity.isPossibleIn(operator)) {
            return false;
        }
        List<Column> combined = switch (operator) {
            case Plan.Aggregate aggregate when this == RUNNING_STATE -> concat(aggregate.keys(), columnsOf(runningState(aggregate).orElseThrow().state()));
            case Plan.Aggregate aggregate -> aggregate.outputs();
            case Plan.Window window -> columnsOf(window.functions());
            default -> ImmutableList.of();
        };
        return combined.stream().noneMatch(column -> column.type().hasLooseEquality());
    }
}
