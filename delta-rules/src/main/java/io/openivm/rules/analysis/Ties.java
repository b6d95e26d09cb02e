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
package io.openivm.rules.analysis;

import com.google.common.collect.ImmutableList;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.FunctionCall;

import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

import static io.openivm.rules.tree.Expressions.references;
import static io.openivm.rules.tree.Plan.TopN.Ranking.RANK;
import static io.openivm.rules.tree.Plan.TopN.Ranking.ROW_NUMBER;
import static io.openivm.rules.tree.Plans.concat;
import static io.openivm.rules.tree.Plans.namesOf;
import static io.openivm.rules.tree.Plans.nodesOf;
import static io.openivm.rules.tree.Plans.refs;
import static io.openivm.rules.tree.Plans.rewriteBottomUp;
import static java.util.Collections.disjoint;

/**
 * How far the right answers of an ambiguous plan can differ from each other.
 */
public final class Ties
{
    private final Map<Plan, Optional<Set<String>>> known = new IdentityHashMap<>();

    private Ties() {}

    /**
     * The names of the outputs without which all right answers are the same bag. Empty if the answers may differ in more than that.
     */
    public static Optional<Set<String>> freeColumns(Plan plan)
    {
        return new Ties().free(plan);
    }

    /**
     * A plan that keeps every tied row, and so contains each right answer. Empty if more rows in could mean fewer rows out.
     */
    public static Optional<Plan> candidates(Plan plan)
    {
        List<Plan> nodes = nodesOf(plan);
        if (!nodes.stream().allMatch(node -> !Ambiguity.isPossibleIn(node) || growsWithTies(node))) {
            return Optional.empty();
        }
        // Tied rows share a rank, where they would have had different numbers
        for (Plan node : nodes) {
            if (node instanceof Plan.TopN topN && topN.ranking() == ROW_NUMBER && topN.count() > 1 && isUsed(topN.rank(), plan)) {
                return Optional.empty();
            }
        }
        return Optional.of(rewriteBottomUp(plan, node -> node instanceof Plan.TopN topN && topN.ranking() == ROW_NUMBER
                ? new Plan.TopN(topN.input(), topN.partition(), topN.order(), RANK, topN.count(), topN.rank())
                : node));
    }

    private static boolean growsWithTies(Plan node)
    {
        return switch (node) {
            case Plan.Leaf _, Plan.Project _, Plan.Filter _, Plan.InnerJoin _, Plan.Unnest _, Plan.UnionAll _, Plan.Shared _ -> true;
            case Plan.OuterJoin join -> join.preserved() == Plan.OuterJoin.Side.LEFT && !Ambiguity.isPossibleIn(join.right());
            case Plan.MarkJoin join -> !Ambiguity.isPossibleIn(join.right());
            case Plan.TopN topN -> !Ambiguity.isPossibleIn(topN.input());
            case Plan.Aggregate _, Plan.Window _, Plan.MatchRecognize _ -> false;
        };
    }

    private static boolean isUsed(Column column, Plan plan)
    {
        return plan.outputs().contains(column) || nodesOf(plan).stream().anyMatch(node -> references(node.expressions()).contains(column.name())
                || (node instanceof Plan.UnionAll union && union.children().stream().anyMatch(child -> child.outputs().contains(column))));
    }

    private Optional<Set<String>> free(Plan plan)
    {
        if (!known.containsKey(plan)) {
            known.put(plan, derive(plan));
        }
        return known.get(plan);
    }

    private Optional<Set<String>> derive(Plan plan)
    {
        if (plan instanceof Plan.MatchRecognize || plan.children().stream().anyMatch(child -> free(child).isEmpty())) {
            return Optional.empty();
        }
        Set<String> inputs = new HashSet<>();
        plan.children().forEach(child -> inputs.addAll(free(child).orElseThrow()));
        if (!disjoint(inputs, references(choosesRowsBy(plan)))) {
            return Optional.empty();
        }

        Set<String> free = new HashSet<>(inputs);
        switch (plan) {
            case Plan.Project project -> addFree(free, project.assignments(), inputs, _ -> true);
            case Plan.Aggregate aggregate -> addFree(free, aggregate.aggregates(), inputs, function -> Ambiguity.isOrderFree((FunctionCall) function));
            case Plan.Window window -> addFree(free, window.functions(), inputs, Ambiguity::treatsPeersAlike);
            case Plan.TopN topN -> {
                if (topN.ranking() == ROW_NUMBER) {
                    Set<String> keys = references(choosesRowsBy(topN));
                    namesOf(topN.input().outputs()).stream().filter(name -> !keys.contains(name)).forEach(free::add);
                }
            }
            case Plan.UnionAll union -> {
                for (Plan branch : union.children()) {
                    for (int i = 0; i < union.outputs().size(); i++) {
                        if (free(branch).orElseThrow().contains(branch.outputs().get(i).name())) {
                            free.add(union.outputs().get(i).name());
                        }
                    }
                }
            }
            case Plan.Leaf _, Plan.Filter _, Plan.InnerJoin _, Plan.OuterJoin _, Plan.MarkJoin _, Plan.Unnest _, Plan.MatchRecognize _, Plan.Shared _ -> {}
        }
        free.retainAll(namesOf(plan.outputs()));
        return Optional.of(free);
    }

    private static List<Expression> choosesRowsBy(Plan plan)
    {
        return switch (plan) {
            case Plan.Leaf _, Plan.Project _, Plan.Window _, Plan.UnionAll _, Plan.Shared _, Plan.MatchRecognize _ -> ImmutableList.of();
            case Plan.Filter _, Plan.InnerJoin _, Plan.OuterJoin _, Plan.MarkJoin _, Plan.Unnest _ -> plan.expressions();
            case Plan.Aggregate aggregate -> refs(aggregate.keys());
            case Plan.TopN topN -> concat(refs(topN.partition()), topN.expressions());
        };
    }

    private static void addFree(Set<String> free, List<Assignment> assignments, Set<String> freeInputs, Predicate<Expression> hasOneValue)
    {
        for (Assignment assignment : assignments) {
            if (!hasOneValue.test(assignment.expression()) || !disjoint(freeInputs, references(assignment.expression()))) {
                free.add(assignment.column().name());
            }
        }
    }
}
