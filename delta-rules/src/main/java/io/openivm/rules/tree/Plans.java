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
package io.openivm.rules.tree;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import com.google.common.collect.Streams;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.tree.Plan.Filter;
import io.openivm.rules.tree.Plan.Project;
import io.openivm.rules.tree.Plan.UnionAll;
import io.trino.sql.tree.Expression;

import java.util.ArrayList;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.UnaryOperator;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.collect.ImmutableSet.toImmutableSet;

/**
 * Builders of plan nodes.
 */
public final class Plans
{
    private Plans() {}

    public static <T> List<T> concat(List<? extends T> first, List<? extends T> second)
    {
        return ImmutableList.<T>builder().addAll(first).addAll(second).build();
    }

    public static <T> List<T> append(List<? extends T> list, T element)
    {
        return concat(list, ImmutableList.of(element));
    }

    public static <A, B, R> List<R> zip(List<A> first, List<B> second, BiFunction<? super A, ? super B, ? extends R> combine)
    {
        return Streams.<A, B, R>zip(first.stream(), second.stream(), combine::apply).collect(toImmutableList());
    }

    /**
     * The same columns, each with the value that the function gives it.
     */
    public static List<Assignment> assignEach(List<Column> columns, Function<Column, Expression> value)
    {
        return columns.stream().map(column -> new Assignment(column, value.apply(column))).collect(toImmutableList());
    }

    public static List<Column> columnsOf(List<Assignment> assignments)
    {
        return assignments.stream().map(Assignment::column).collect(toImmutableList());
    }

    public static List<Expression> expressionsOf(List<Assignment> assignments)
    {
        return assignments.stream().map(Assignment::expression).collect(toImmutableList());
    }

    public static List<Assignment> identities(List<Column> columns)
    {
        return columns.stream().map(Assignment::identity).collect(toImmutableList());
    }

    public static List<Assignment> nulls(List<Column> columns)
    {
        return assign(columns, Lists.transform(columns, column -> Sql.nullOf(column.type())));
    }

    public static List<Expression> refs(List<Column> columns)
    {
        return columns.stream().map(Column::ref).collect(toImmutableList());
    }

    public static Set<String> namesOf(Collection<Column> columns)
    {
        return columns.stream().map(Column::name).collect(toImmutableSet());
    }

    /**
     * The columns that the named ones are plain copies of.
     */
    public static Set<String> sourcesOf(List<Assignment> assignments, Set<String> names)
    {
        return assignments.stream()
                .filter(assignment -> names.contains(assignment.column().name()))
                .flatMap(assignment -> Expressions.asColumn(assignment.expression()).stream())
                .collect(toImmutableSet());
    }

    public static List<Column> copiesOf(List<Column> columns)
    {
        return columns.stream().map(Column::copy).collect(toImmutableList());
    }

    public static List<Assignment> assign(List<Column> columns, List<Expression> expressions)
    {
        checkArgument(columns.size() == expressions.size(), "columns and expressions differ in number");
        return Streams.zip(columns.stream(), expressions.stream(), Assignment::new).collect(toImmutableList());
    }

    public static Plan select(Plan input, List<Column> columns)
    {
        return input.outputs().equals(columns) ? input : new Project(input, identities(columns));
    }

    /**
     * The plan under any projections that only drop columns.
     */
    public static Plan withoutSelection(Plan plan)
    {
        if (plan instanceof Plan.Project project && project.assignments().equals(identities(project.outputs()))) {
            return withoutSelection(project.input());
        }
        return plan;
    }

    public static Plan extend(Plan input, List<Assignment> assignments)
    {
        return assignments.isEmpty() ? input : new Project(input, concat(identities(input.outputs()), assignments));
    }

    public static Plan extend(Plan input, Assignment... assignments)
    {
        return extend(input, ImmutableList.copyOf(assignments));
    }

    /**
     * The same rows under other columns, by position.
     */
    public static Plan rename(Plan input, List<Column> columns)
    {
        return input.outputs().equals(columns) ? input : new Project(input, assign(columns, refs(input.outputs())));
    }

    public static Plan filter(Plan input, List<Expression> conjuncts)
    {
        return conjuncts.isEmpty() ? input : new Filter(input, Sql.and(conjuncts));
    }

    /**
     * The union, under the columns of the first branch.
     */
    public static Plan unionAll(List<Plan> branches)
    {
        return branches.size() == 1 ? branches.getFirst() : new UnionAll(branches, branches.getFirst().outputs());
    }

    /**
     * A bigint 1 that reads a column, so that Trino does not fold it into a constant and drop it as a key.
     * Grouped by it, rows that are all in one task stay there; with no key, Trino would gather them in another.
     */
    public static Expression opaqueOne(Plan input)
    {
        if (input.outputs().isEmpty()) {
            return Sql.bigint(1);
        }
        return Sql.call("sign", Sql.call("length", Sql.identityOf(ImmutableList.of(Sql.isNull(input.outputs().getLast().ref())))));
    }

    /**
     * Each row as many times as the count says.
     */
    public static Plan repeat(Plan input, Expression count, List<Column> columns)
    {
        List<Column> copy = ImmutableList.of(Column.create("copy", SqlType.BOOLEAN));
        return select(new Plan.Unnest(input, ImmutableList.of(Sql.repetitions(count)), copy, Generator.ELEMENTS, false), columns);
    }

    /**
     * A stateless operator with others in place of its {@link Plan#expressions}.
     */
    public static Plan withExpressions(Plan plan, List<Expression> expressions)
    {
        return switch (plan) {
            case Plan.Project project -> new Plan.Project(project.input(), assign(project.outputs(), expressions));
            case Plan.Filter filter -> new Plan.Filter(filter.input(), expressions.getFirst());
            case Plan.InnerJoin join -> new Plan.InnerJoin(join.children(), expressions);
            case Plan.OuterJoin join -> new Plan.OuterJoin(join.preserved(), join.left(), join.right(), expressions);
            case Plan.MarkJoin join -> new Plan.MarkJoin(join.left(), join.right(), expressions, join.mark());
            case Plan.Unnest unnest -> new Plan.Unnest(unnest.input(), expressions, unnest.elements(), unnest.generator(), unnest.outer());
            case Plan.Leaf _, Plan.UnionAll _, Plan.Aggregate _, Plan.Window _, Plan.TopN _, Plan.MatchRecognize _, Plan.Shared _ -> {
                throw new IllegalArgumentException("no scalar expressions to replace in " + plan.getClass().getSimpleName());
            }
        };
    }

    /**
     * The whole plan with each of its {@link Plan#expressions} rewritten. Columns are to stay as they are.
     */
    public static Plan mapExpressions(Plan plan, UnaryOperator<Expression> mapper)
    {
        UnaryOperator<List<Expression>> mapAll = expressions -> expressions.stream().map(mapper).collect(toImmutableList());
        UnaryOperator<List<Assignment>> mapFunctions = functions -> assign(columnsOf(functions), mapAll.apply(expressionsOf(functions)));
        return rewriteBottomUp(plan, node -> switch (node) {
            case Plan.Values values -> new Plan.Values(values.outputs(), values.rows().stream().map(mapAll).collect(toImmutableList()));
            case Plan.Aggregate group -> new Plan.Aggregate(group.input(), group.keys(), mapFunctions.apply(group.aggregates()));
            case Plan.Window window -> new Plan.Window(window.input(), window.partition(), mapFunctions.apply(window.functions()));
            case Plan.Project _, Plan.Filter _, Plan.InnerJoin _, Plan.OuterJoin _, Plan.MarkJoin _, Plan.Unnest _ -> {
                yield withExpressions(node, mapAll.apply(node.expressions()));
            }
            case Plan.Scan _, Plan.UnionAll _, Plan.TopN _, Plan.MatchRecognize _, Plan.Shared _ -> node;
        });
    }

    public static Plan mapChildren(Plan plan, UnaryOperator<Plan> mapper)
    {
        return plan.withChildren(plan.children().stream().map(mapper).collect(toImmutableList()));
    }

    /**
     * Rewrites children before their parents, and a node with several parents once.
     */
    public static Plan rewriteBottomUp(Plan plan, UnaryOperator<Plan> rewrite)
    {
        return rewriteBottomUp(plan, rewrite, new IdentityHashMap<>());
    }

    private static Plan rewriteBottomUp(Plan plan, UnaryOperator<Plan> rewrite, Map<Plan, Plan> done)
    {
        if (!done.containsKey(plan)) {
            done.put(plan, rewrite.apply(mapChildren(plan, child -> rewriteBottomUp(child, rewrite, done))));
        }
        return done.get(plan);
    }

    public static Set<Input> inputsOf(Plan plan)
    {
        return nodesOf(plan).stream()
                .filter(Plan.Scan.class::isInstance)
                .map(scan -> ((Plan.Scan) scan).input())
                .collect(toImmutableSet());
    }

    /**
     * Every node once, parents first.
     */
    public static List<Plan> nodesOf(Plan plan)
    {
        List<Plan> nodes = new ArrayList<>();
        collect(plan, Sets.newIdentityHashSet(), nodes);
        return nodes;
    }

    private static void collect(Plan plan, Set<Plan> seen, List<Plan> nodes)
    {
        if (seen.add(plan)) {
            nodes.add(plan);
            plan.children().forEach(child -> collect(child, seen, nodes));
        }
    }
}
