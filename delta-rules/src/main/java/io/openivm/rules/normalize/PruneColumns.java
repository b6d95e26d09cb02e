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
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import com.google.common.collect.Sets;
import io.openivm.rules.analysis.Inlining;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Identifier;
import io.trino.sql.tree.Node;
import io.trino.sql.util.AstUtils;

import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.collect.ImmutableMultiset.toImmutableMultiset;
import static io.openivm.rules.tree.Expressions.references;
import static io.openivm.rules.tree.Plans.columnsOf;
import static io.openivm.rules.tree.Plans.expressionsOf;
import static io.openivm.rules.tree.Plans.identities;
import static io.openivm.rules.tree.Plans.mapChildren;
import static io.openivm.rules.tree.Plans.namesOf;

/**
 * Drops every column as soon as nothing above reads it. Narrow rows are what lets an update of an unread column cancel out.
 */
public final class PruneColumns
{
    private final Map<Plan.Shared, Plan> shared = new IdentityHashMap<>();

    private PruneColumns() {}

    public static Plan apply(Plan plan)
    {
        return new PruneColumns().prune(plan, namesOf(plan.outputs()));
    }

    // The result has exactly the required outputs of the plan, in the plan's order
    private Plan prune(Plan plan, Set<String> required)
    {
        Plan pruned = switch (plan) {
            case Plan.Scan scan -> new Plan.Scan(scan.input(), scan.version(), Maps.filterKeys(scan.fields(), column -> required.contains(column.name())));
            case Plan.Values values -> new Plan.Values(
                    kept(values.outputs(), required),
                    values.rows().stream().map(row -> keptByPosition(row, values.outputs(), required)).collect(toImmutableList()));
            case Plan.Project project -> {
                List<Assignment> assignments = keptByPosition(project.assignments(), project.outputs(), required);
                yield merged(prune(project.input(), references(expressionsOf(assignments))), assignments);
            }
            case Plan.MarkJoin join when !required.contains(join.mark().name()) -> prune(join.left(), required);
            case Plan.MarkJoin join -> join.withChildren(ImmutableList.of(
                    prune(join.left(), Sets.union(required, references(join.conjuncts()))),
                    prune(join.right(), references(join.conjuncts()))));
            case Plan.Filter _, Plan.InnerJoin _, Plan.OuterJoin _, Plan.Unnest _ -> pruneChildren(plan, required);
            case Plan.UnionAll union -> new Plan.UnionAll(
                    union.children().stream()
                            .map(child -> prune(child, namesOf(keptByPosition(child.outputs(), union.outputs(), required))))
                            .collect(toImmutableList()),
                    kept(union.outputs(), required));
            case Plan.Aggregate aggregate -> {
                List<Assignment> functions = keptAssignments(aggregate.aggregates(), required);
                yield pruneChildren(new Plan.Aggregate(aggregate.input(), aggregate.keys(), functions), namesOf(aggregate.keys()));
            }
            case Plan.Window window -> {
                List<Assignment> functions = keptAssignments(window.functions(), required);
                if (functions.isEmpty()) {
                    yield prune(window.input(), required);
                }
                yield pruneChildren(new Plan.Window(window.input(), window.partition(), functions), required);
            }
            case Plan.TopN topN -> pruneChildren(topN, Sets.union(required, namesOf(topN.partition())));
            case Plan.MatchRecognize match -> pruneChildren(match, namesOf(match.input().outputs()));
            case Plan.Shared node when !node.keys().isEmpty() -> pruneChildren(node, Sets.union(required, namesOf(node.keys())));
            case Plan.Shared node -> {
                if (!shared.containsKey(node)) {
                    shared.put(node, pruneChildren(node, namesOf(node.outputs())));
                }
                yield shared.get(node);
            }
        };
        return merged(pruned, identities(kept(plan.outputs(), required)));
    }

    private Plan pruneChildren(Plan plan, Set<String> required)
    {
        Set<String> read = Sets.union(required, references(plan.expressions())).immutableCopy();
        return mapChildren(plan, child -> prune(child, read));
    }

    private static Plan merged(Plan input, List<Assignment> assignments)
    {
        if (assignments.equals(identities(input.outputs()))) {
            return input;
        }
        if (input instanceof Plan.Project inner && evaluatesOnce(inner, assignments)) {
            Optional<List<Assignment>> inlined = Inlining.ofAssignments(assignments, inner.assignments());
            if (inlined.isPresent()) {
                return merged(inner.input(), inlined.orElseThrow());
            }
        }
        return new Plan.Project(input, assignments);
    }

    private static boolean evaluatesOnce(Plan.Project inner, List<Assignment> outer)
    {
        Multiset<Node> uses = outer.stream()
                .flatMap(user -> AstUtils.preOrder(user.expression()))
                .filter(Identifier.class::isInstance)
                .collect(toImmutableMultiset());
        return inner.assignments().stream()
                .filter(assignment -> Expressions.asColumn(assignment.expression()).isEmpty())
                .allMatch(assignment -> uses.count(assignment.column().ref()) <= 1);
    }

    private static List<Column> kept(List<Column> columns, Set<String> required)
    {
        return keptByPosition(columns, columns, required);
    }

    private static List<Assignment> keptAssignments(List<Assignment> assignments, Set<String> required)
    {
        return keptByPosition(assignments, columnsOf(assignments), required);
    }

    private static <T> List<T> keptByPosition(List<T> elements, List<Column> columns, Set<String> required)
    {
        return IntStream.range(0, columns.size())
                .filter(i -> required.contains(columns.get(i).name()))
                .mapToObj(elements::get)
                .collect(toImmutableList());
    }
}
