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
import com.google.common.graph.GraphBuilder;
import com.google.common.graph.Graphs;
import com.google.common.graph.MutableGraph;
import io.openivm.rules.analysis.Equality;
import io.openivm.rules.analysis.Fallibility;
import io.openivm.rules.normalize.FlattenJoins;
import io.openivm.rules.planner.Choices.Candidate;
import io.openivm.rules.planner.Choices.Estimate;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.StateOption;
import io.openivm.rules.stage.Operators;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.openivm.rules.tree.Plans.mapChildren;
import static io.openivm.rules.tree.Plans.rename;
import static io.openivm.rules.tree.Plans.select;
import static io.openivm.rules.tree.Plans.sourcesOf;
import static io.openivm.rules.tree.Plans.withoutSelection;
import static io.openivm.rules.tree.Sql.equal;
import static java.lang.Math.max;
import static java.lang.Math.min;
import static java.util.Objects.requireNonNull;

/**
 * Where a join uses only those groups of an operator {@code f} whose key is in a table {@code D}, no others are stored:
 * <pre>
 * D ⋈ f(R) = D ⋈ f(R ⋈ distinct(key of D))
 * </pre>
 */
final class RestrictGroups
{
    private static final double MIN_STORED_ROWS = 10_000;
    private static final double MAX_KEPT_SHARE = 0.15;

    /**
     * A column of some rows.
     */
    private record Key(Plan rows, Column column) {}

    private final Sizes sizes;
    private final Choices choices;

    RestrictGroups(Sizes sizes, Choices choices)
    {
        this.sizes = requireNonNull(sizes, "sizes is null");
        this.choices = requireNonNull(choices, "choices is null");
    }

    Plan rewrite(Plan plan)
    {
        return switch (plan) {
            case Plan.InnerJoin join -> mapChildren(join, child -> restrict(child, join, join.children().stream().filter(other -> other != child).toList()));
            case Plan.OuterJoin join when join.preserved() == Plan.OuterJoin.Side.LEFT -> restrictRight(join);
            case Plan.MarkJoin join -> restrictRight(join);
            default -> plan;
        };
    }

    private Plan restrictRight(Plan join)
    {
        Plan left = join.children().getFirst();
        return join.withChildren(ImmutableList.of(left, restrict(join.children().getLast(), join, ImmutableList.of(left))));
    }

    private Plan restrict(Plan input, Plan join, List<Plan> others)
    {
        return restrict(input, column -> sourcesOfValues(equalColumns(column, join), others));
    }

    /**
     * @param sources for an output, plans that each have every value of it that the join can use
     */
    private Plan restrict(Plan plan, Function<Column, List<Key>> sources)
    {
        return switch (plan) {
            case Plan.Filter filter -> filter.withInput(restrict(filter.input(), sources));
            case Plan.Project project -> project.withInput(restrict(project.input(), column -> project.assignments().stream()
                    .filter(assignment -> assignment.expression().equals(column.ref()))
                    .flatMap(copy -> sources.apply(copy.column()).stream())
                    .collect(toImmutableList())));
            case Plan.Aggregate _, Plan.Window _, Plan.TopN _ -> choices.rewrite(StateOption.RESTRICTED_GROUPS, plan, Operators.keysOf(plan).stream()
                    .filter(key -> key.type().groupsExactly())
                    .flatMap(key -> sources.apply(key).stream().map(source -> candidate((Plan.Unary) plan, key, source)))
                    .collect(toImmutableList()));
            default -> plan;
        };
    }

    private Candidate candidate(Plan.Unary operator, Column key, Key source)
    {
        Column used = source.column().copy();
        Plan usedKeys = rename(new Plan.Aggregate(source.rows(), ImmutableList.of(source.column()), ImmutableList.of()), ImmutableList.of(used));
        Plan input = operator.input();
        Plan restricted = FlattenJoins.rewrite(new Plan.InnerJoin(ImmutableList.of(input, usedKeys), ImmutableList.of(equal(key.ref(), used.ref()))));

        double stored = sizes.rows(operator);
        double share = sizes.matchedShare(input, key.name(), source.rows(), source.column().name());
        // A new key is looked up in the input, so the keys should come from a table that changes less
        boolean isSmaller = 2 * sizes.tableRows(source.rows()) <= sizes.tableRows(input);
        return new Candidate(
                restricted,
                operator.withInput(select(restricted, input.outputs())),
                "the %s of %s, by the keys of %s".formatted(Operators.name(operator), Sizes.tablesOf(input), Sizes.tablesOf(source.rows())),
                new Estimate(
                        isSmaller ? min(stored / MIN_STORED_ROWS, MAX_KEPT_SHARE / max(share, Double.MIN_NORMAL)) : 0,
                        "the query uses about %s of its %s rows".formatted(Sizes.text(stored * share), Sizes.text(stored))));
    }

    private static List<Key> sourcesOfValues(Set<Column> columns, List<Plan> plans)
    {
        return plans.stream()
                .flatMap(plan -> plan.outputs().stream().filter(columns::contains).flatMap(column -> sourcesOfValues(plan, column).stream()))
                .collect(toImmutableList());
    }

    // Filtered tables that each have all the values of the column but NULL
    private static List<Key> sourcesOfValues(Plan plan, Column column)
    {
        if (isFilteredTable(plan)) {
            return ImmutableList.of(new Key(plan, column));
        }
        return switch (plan) {
            case Plan.Project project -> {
                Set<String> copied = sourcesOf(project.assignments(), ImmutableSet.of(column.name()));
                yield sourcesOfValues(copied.stream().map(name -> new Column(name, column.type())).collect(toImmutableSet()), project.children());
            }
            case Plan.Filter filter when withoutSelection(filter.input()) instanceof Plan.MarkJoin join
                    && Expressions.conjuncts(filter.predicate()).contains(join.mark().ref()) -> sourcesOfValues(equalColumns(column, join), join.children());
            case Plan.Filter filter -> sourcesOfValues(filter.input(), column);
            case Plan.InnerJoin join -> sourcesOfValues(equalColumns(column, join), join.children());
            case Plan.OuterJoin join when join.preserved() == Plan.OuterJoin.Side.LEFT -> {
                yield sourcesOfValues(ImmutableSet.of(column), ImmutableList.of(join.left()));
            }
            case Plan.MarkJoin join -> sourcesOfValues(ImmutableSet.of(column), ImmutableList.of(join.left()));
            default -> ImmutableList.of();
        };
    }

    // It is evaluated apart from the rest of the query, so nothing in it may need a guard
    private static boolean isFilteredTable(Plan plan)
    {
        return switch (plan) {
            case Plan.Scan scan -> scan.input() instanceof Input.Source;
            case Plan.Project _, Plan.Filter _ -> plan.expressions().stream().allMatch(Fallibility::needsNoGuard)
                    && isFilteredTable(plan.children().getFirst());
            default -> false;
        };
    }

    // The column, and those of its type that the join's condition makes equal to it
    private static Set<Column> equalColumns(Column column, Plan join)
    {
        Map<Expression, Column> sameType = join.children().stream()
                .flatMap(child -> child.outputs().stream())
                .filter(other -> other.type().equals(column.type()))
                .collect(toImmutableMap(Column::ref, other -> other));
        MutableGraph<Column> equalities = GraphBuilder.undirected().allowsSelfLoops(true).build();
        equalities.addNode(column);
        join.expressions().stream()
                .flatMap(conjunct -> Equality.of(conjunct).stream())
                .filter(equality -> sameType.containsKey(equality.left()) && sameType.containsKey(equality.right()))
                .forEach(equality -> equalities.putEdge(sameType.get(equality.left()), sameType.get(equality.right())));
        return Graphs.reachableNodes(equalities, column);
    }
}
