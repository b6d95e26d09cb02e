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
package io.openivm.rules.decorrelate;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.NotIncrementalException;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.FunctionCall;
import io.trino.sql.tree.WindowSpecification;

import java.util.ArrayList;
import java.util.List;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.tree.Plans.append;
import static io.openivm.rules.tree.Plans.assign;
import static io.openivm.rules.tree.Plans.columnsOf;
import static io.openivm.rules.tree.Plans.concat;
import static io.openivm.rules.tree.Plans.copiesOf;
import static io.openivm.rules.tree.Plans.expressionsOf;
import static io.openivm.rules.tree.Plans.extend;
import static io.openivm.rules.tree.Plans.filter;
import static io.openivm.rules.tree.Plans.identities;
import static io.openivm.rules.tree.Plans.refs;
import static io.openivm.rules.tree.Plans.select;
import static io.openivm.rules.tree.Plans.withExpressions;
import static io.openivm.rules.tree.Plans.zip;
import static io.openivm.rules.tree.Sql.and;
import static io.openivm.rules.tree.Sql.coalesce;
import static io.openivm.rules.tree.Sql.over;
import static io.openivm.rules.tree.Sql.sameGroup;
import static io.openivm.rules.tree.Sql.sortItems;
import static io.openivm.rules.tree.Sql.windowOf;
import static java.util.Objects.requireNonNull;

/**
 * Removes the outer row from a subquery, one operator at a time. Conditions on the outer row move up to become join conditions.
 * An operator that they cannot pass, or that itself reads the outer row, is evaluated over the {@link Domain} instead.
 */
final class Decorrelator
{
    private final Correlation correlation;

    Decorrelator(Correlation correlation)
    {
        this.correlation = requireNonNull(correlation, "correlation is null");
    }

    Uncorrelated decorrelate(Plan plan)
    {
        if (!correlation.isIn(plan)) {
            return Uncorrelated.of(plan);
        }
        return switch (plan) {
            case Plan.Filter filter -> restrict(decorrelate(filter.input()), filter.predicate());
            case Plan.Project project -> project(project);
            case Plan.InnerJoin join -> innerJoin(join);
            case Plan.OuterJoin join when join.preserved() == Plan.OuterJoin.Side.BOTH -> fullJoin(join);
            case Plan.OuterJoin _, Plan.MarkJoin _ -> leftJoin(plan);
            case Plan.Unnest unnest -> unnest(unnest);
            case Plan.UnionAll union -> union(union);
            case Plan.Aggregate aggregate -> aggregate.keys().isEmpty() ? globalAggregate(aggregate) : nonEmptyGroups(aggregate);
            case Plan.Window window -> window(window);
            case Plan.TopN top -> topN(top);
            case Plan.Shared shared -> decorrelate(shared.input());
            case Plan.MatchRecognize _ -> throw new NotIncrementalException(
                    "A row pattern reads a column of an enclosing query; partition by that column and join to the result instead");
            case Plan.Scan _, Plan.Values _ -> throw new IllegalArgumentException("A leaf reads the outer row");
        };
    }

    /**
     * The aggregation, which may lack the row for an outer row that has no input even if it has no keys.
     */
    Uncorrelated nonEmptyGroups(Plan.Aggregate aggregate)
    {
        Uncorrelated input = correlation.partitioned(inputOf(aggregate));
        return input.withPlan(new Plan.Aggregate(input.plan(), distinct(aggregate.keys(), input.links()), substitute(aggregate.aggregates(), input)));
    }

    private Uncorrelated globalAggregate(Plan.Aggregate aggregate)
    {
        Uncorrelated input = correlation.withDomain(decorrelate(aggregate.input()));
        Plan.Aggregate grouped = new Plan.Aggregate(input.plan(), input.domain(), substitute(aggregate.aggregates(), input));
        return input.withPlan(EmptyGroups.including(grouped, correlation.domain().newCopy()));
    }

    private Uncorrelated restrict(Uncorrelated input, Expression predicate)
    {
        List<Expression> pulled = new ArrayList<>(input.conjuncts());
        List<Expression> kept = new ArrayList<>();
        for (Expression conjunct : Conjuncts.factored(predicate)) {
            (correlation.isIn(conjunct) ? pulled : kept).add(conjunct);
        }
        return new Uncorrelated(filter(input.plan(), kept), pulled, input.domain());
    }

    private Uncorrelated project(Plan.Project project)
    {
        Uncorrelated input = inputOf(project);
        List<Column> links = input.links().stream().filter(column -> !project.outputs().contains(column)).collect(toImmutableList());
        return input.withPlan(new Plan.Project(input.plan(), concat(substitute(project.assignments(), input), identities(links))));
    }

    private Uncorrelated innerJoin(Plan.InnerJoin join)
    {
        List<Plan> children = new ArrayList<>();
        List<Expression> pulled = new ArrayList<>();
        List<Expression> sameDomain = new ArrayList<>();
        List<Column> domain = ImmutableList.of();
        for (Plan child : join.children()) {
            Uncorrelated input = decorrelate(child);
            children.add(input.plan());
            pulled.addAll(input.conjuncts());
            if (domain.isEmpty()) {
                domain = input.domain();
            }
            else if (!input.domain().isEmpty()) {
                sameDomain.add(sameGroup(refs(domain), refs(input.domain())));
            }
        }
        return restrict(new Uncorrelated(new Plan.InnerJoin(children, sameDomain), pulled, domain), and(join.conjuncts()));
    }

    // A join that keeps every left row
    private Uncorrelated leftJoin(Plan join)
    {
        Plan leftChild = join.children().getFirst();
        Plan rightChild = join.children().getLast();
        List<Expression> condition = join.expressions();
        Uncorrelated left = decorrelate(leftChild);
        if (!correlation.isIn(rightChild) && !correlation.isIn(condition)) {
            return left.withPlan(join.withChildren(ImmutableList.of(left.plan(), rightChild)));
        }
        left = correlation.withDomain(left);
        Uncorrelated right = correlation.withoutClockInConjuncts(decorrelate(rightChild));
        List<Expression> conjuncts = correlation.domain().substitute(concat(condition, right.conjuncts()), left.domain());
        if (!right.domain().isEmpty()) {
            conjuncts = append(conjuncts, sameGroup(refs(left.domain()), refs(right.domain())));
        }
        return left.withPlan(withExpressions(join.withChildren(ImmutableList.of(left.plan(), right.plan())), conjuncts));
    }

    private Uncorrelated fullJoin(Plan.OuterJoin join)
    {
        Uncorrelated left = correlation.withDomain(decorrelate(join.left()));
        Uncorrelated right = correlation.withDomain(decorrelate(join.right()));
        Expression sameDomain = sameGroup(refs(left.domain()), refs(right.domain()));
        List<Expression> conjuncts = append(correlation.domain().substitute(join.conjuncts(), left.domain()), sameDomain);
        List<Assignment> domain = zip(left.domain(), right.domain(), (first, second) -> new Assignment(first.copy(), coalesce(first.ref(), second.ref())));
        Plan joined = new Plan.OuterJoin(join.preserved(), left.plan(), right.plan(), conjuncts);
        return new Uncorrelated(extend(joined, domain), ImmutableList.of(), columnsOf(domain));
    }

    private Uncorrelated unnest(Plan.Unnest unnest)
    {
        Uncorrelated input = inputOf(unnest);
        List<Expression> expressions = input.domain().isEmpty() ? unnest.expressions() : correlation.domain().substitute(unnest.expressions(), input.domain());
        return input.withPlan(new Plan.Unnest(input.plan(), expressions, unnest.elements(), unnest.generator(), unnest.outer()));
    }

    private Uncorrelated union(Plan.UnionAll union)
    {
        List<Plan> branches = new ArrayList<>();
        for (Plan child : union.children()) {
            Uncorrelated branch = correlation.withDomain(decorrelate(child));
            branches.add(select(branch.plan(), concat(child.outputs(), branch.domain())));
        }
        List<Column> first = branches.getFirst().outputs();
        List<Column> domain = copiesOf(first.subList(union.outputs().size(), first.size()));
        return new Uncorrelated(new Plan.UnionAll(branches, concat(union.outputs(), domain)), ImmutableList.of(), domain);
    }

    private Uncorrelated window(Plan.Window window)
    {
        Uncorrelated input = correlation.partitioned(inputOf(window));
        List<Column> partition = distinct(window.partition(), input.links());
        List<Assignment> functions = substitute(window.functions(), input).stream()
                .map(function -> new Assignment(function.column(), repartition(function.expression(), partition)))
                .collect(toImmutableList());
        return input.withPlan(new Plan.Window(input.plan(), partition, functions));
    }

    private static Expression repartition(Expression expression, List<Column> partition)
    {
        FunctionCall function = (FunctionCall) expression;
        WindowSpecification window = windowOf(function);
        return over(function, refs(partition), sortItems(window.getOrderBy()), window.getFrame());
    }

    private Uncorrelated topN(Plan.TopN top)
    {
        Uncorrelated input = correlation.partitioned(decorrelate(top.input()));
        return input.withPlan(new Plan.TopN(input.plan(), distinct(top.partition(), input.links()), top.order(), top.ranking(), top.count(), top.rank()));
    }

    /**
     * The node's input, with a domain if the node itself reads the outer row.
     */
    private Uncorrelated inputOf(Plan.Unary node)
    {
        Uncorrelated input = decorrelate(node.input());
        return correlation.isIn(node.expressions()) ? correlation.withDomain(input) : input;
    }

    private List<Assignment> substitute(List<Assignment> assignments, Uncorrelated input)
    {
        if (input.domain().isEmpty()) {
            return assignments;
        }
        return assign(columnsOf(assignments), correlation.domain().substitute(expressionsOf(assignments), input.domain()));
    }

    private static List<Column> distinct(List<Column> first, List<Column> second)
    {
        return ImmutableSet.copyOf(concat(first, second)).asList();
    }
}
