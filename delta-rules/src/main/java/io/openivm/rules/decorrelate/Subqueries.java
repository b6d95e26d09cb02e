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
import com.google.common.collect.Iterables;
import io.openivm.rules.analysis.Clock;
import io.openivm.rules.analysis.Inlining;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;

import java.util.List;
import java.util.Optional;
import java.util.Set;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.tree.Plans.append;
import static io.openivm.rules.tree.Plans.assign;
import static io.openivm.rules.tree.Plans.concat;
import static io.openivm.rules.tree.Plans.copiesOf;
import static io.openivm.rules.tree.Plans.extend;
import static io.openivm.rules.tree.Plans.filter;
import static io.openivm.rules.tree.Plans.nodesOf;
import static io.openivm.rules.tree.Plans.refs;
import static io.openivm.rules.tree.Sql.TRUE;
import static io.openivm.rules.tree.Sql.bigint;
import static io.openivm.rules.tree.Sql.call;
import static io.openivm.rules.tree.Sql.cast;
import static io.openivm.rules.tree.Sql.coalesce;
import static io.openivm.rules.tree.Sql.equal;
import static io.openivm.rules.tree.Sql.greater;
import static io.openivm.rules.tree.Sql.ifElse;
import static io.openivm.rules.tree.Sql.number;
import static io.openivm.rules.tree.Sql.onlyIf;
import static io.openivm.rules.tree.Sql.string;
import static java.util.Objects.requireNonNull;

/**
 * Joins a plan to a subquery that may read the plan's outputs. No node of the result reads them from outside its inputs.
 * The result has the outputs of the outer plan, those that each method names, and perhaps more.
 */
public final class Subqueries
{
    private final ExpressionTypes types;

    public Subqueries(ExpressionTypes types)
    {
        this.types = requireNonNull(types, "types is null");
    }

    /**
     * The outputs of the outer plan that the subquery reads.
     */
    public static List<Column> columnsRead(Plan subquery, Plan outer)
    {
        Set<String> read = Expressions.references(nodesOf(subquery).stream()
                .flatMap(node -> node.expressions().stream())
                .collect(toImmutableList()));
        return outer.outputs().stream().filter(column -> read.contains(column.name())).collect(toImmutableList());
    }

    public static boolean isCorrelated(Plan subquery, Plan outer)
    {
        return !columnsRead(subquery, outer).isEmpty();
    }

    /**
     * Marks the outer rows for which some row of the subquery satisfies the conjuncts.
     */
    public Plan mark(Plan outer, Plan subquery, List<Expression> conjuncts, Column mark)
    {
        if (subquery instanceof Plan.Project project && (conjuncts.isEmpty() || isCorrelated(project, outer))) {
            Optional<List<Expression>> inlined = Inlining.of(conjuncts, project.assignments());
            if (inlined.isPresent()) {
                return mark(outer, project.input(), inlined.orElseThrow(), mark);
            }
        }
        if (conjuncts.stream().anyMatch(Clock::isReadBy)) {
            return mark(outer, filter(subquery, conjuncts), ImmutableList.of(), mark);
        }
        Correlation correlation = new Correlation(outer, subquery, types);
        Uncorrelated right = correlation.withoutClockInConjuncts(new Decorrelator(correlation).decorrelate(subquery));
        return new Plan.MarkJoin(correlation.domain().outer(), right.plan(), concat(correlation.joinConjuncts(right), conjuncts), mark);
    }

    /**
     * Each outer row with each of the subquery's rows for it.
     */
    public Plan innerJoin(Plan outer, Plan subquery)
    {
        if (subquery instanceof Plan.Values values && values.outputs().isEmpty() && values.rows().size() == 1) {
            return outer;
        }
        Correlation correlation = new Correlation(outer, subquery, types);
        if (!correlation.isIn(subquery)) {
            return new Plan.InnerJoin(ImmutableList.of(outer, subquery), ImmutableList.of());
        }
        return switch (subquery) {
            case Plan.Project project -> {
                Plan joined = innerJoin(outer, project.input());
                List<Column> present = joined.outputs();
                yield extend(joined, project.assignments().stream().filter(assignment -> !present.contains(assignment.column())).collect(toImmutableList()));
            }
            case Plan.Filter filter -> filter.withInput(innerJoin(outer, filter.input()));
            case Plan.Unnest unnest -> unnest.withInput(innerJoin(outer, unnest.input()));
            case Plan.Aggregate aggregate when aggregate.keys().isEmpty() && aggregate.aggregates().stream().allMatch(EmptyGroups::isKnown) -> {
                yield globalAggregate(aggregate, correlation);
            }
            default -> {
                Uncorrelated right = new Decorrelator(correlation).decorrelate(subquery);
                yield new Plan.InnerJoin(ImmutableList.of(correlation.domain().outer(), right.plan()), correlation.joinConjuncts(right));
            }
        };
    }

    /**
     * Each outer row with those of the subquery's rows for it that satisfy the conjuncts, or else with NULLs.
     */
    public Plan leftJoin(Plan outer, Plan subquery, List<Expression> conjuncts)
    {
        if (conjuncts.isEmpty() && Cardinality.isOne(subquery)) {
            return innerJoin(outer, subquery);
        }
        if (conjuncts.stream().anyMatch(Clock::isReadBy)) {
            return leftJoin(outer, filter(subquery, conjuncts), ImmutableList.of());
        }
        Correlation correlation = new Correlation(outer, subquery, types);
        Uncorrelated right = correlation.withoutClockInConjuncts(new Decorrelator(correlation).decorrelate(subquery));
        return new Plan.OuterJoin(Plan.OuterJoin.Side.LEFT, correlation.domain().outer(), right.plan(), concat(correlation.joinConjuncts(right), conjuncts));
    }

    /**
     * Each outer row with the subquery's only output: NULL if it has no row, and a failure if it has several.
     */
    public Plan scalar(Plan outer, Plan subquery)
    {
        if (Cardinality.isOne(subquery)) {
            return innerJoin(outer, subquery);
        }
        if (Cardinality.isAtMostOne(subquery) && !isCorrelated(subquery, outer)) {
            return leftJoin(outer, subquery, ImmutableList.of());
        }

        // The select list is evaluated after the join, where it can read the outer row and sees no row that nothing asks for
        Column result = Iterables.getOnlyElement(subquery.outputs());
        Expression value = result.ref();
        Plan rows = subquery;
        while (rows instanceof Plan.Project project) {
            value = Expressions.substitute(value, project.assignments());
            rows = project.input();
            if (Expressions.asColumn(value).isEmpty()) {
                break;
            }
        }
        Set<String> read = Expressions.references(value);
        List<Column> arguments = rows.outputs().stream().filter(column -> read.contains(column.name())).collect(toImmutableList());
        List<Column> copies = copiesOf(arguments);
        value = Expressions.substitute(value, assign(arguments, refs(copies)));

        if (Cardinality.isAtMostOne(rows)) {
            Assignment found = Assignment.of("found", SqlType.BOOLEAN, TRUE);
            Plan row = new Plan.Project(rows, append(assign(copies, refs(arguments)), found));
            Plan joined;
            if (rows instanceof Plan.Filter having && Cardinality.isOne(having.input()) && !Clock.isReadBy(having.predicate())) {
                Assignment holds = new Assignment(found.column(), having.predicate());
                joined = extend(innerJoin(outer, having.input()), append(assign(copies, refs(arguments)), holds));
            }
            else {
                joined = leftJoin(outer, row, ImmutableList.of());
            }
            return extend(joined, new Assignment(result, onlyIf(found.column().ref(), value)));
        }

        Assignment count = Assignment.of("count", SqlType.BIGINT, call("count"));
        List<Expression> picks = arguments.stream().map(Subqueries::onlyValue).collect(toImmutableList());
        Plan joined = innerJoin(outer, new Plan.Aggregate(rows, ImmutableList.of(), append(assign(copies, picks), count)));
        Expression failure = cast(call("fail", string("Scalar sub-query has returned multiple rows")), result.type());
        Expression checked = ifElse(greater(count.column().ref(), number(1)), failure, onlyIf(equal(count.column().ref(), number(1)), value));
        return extend(joined, new Assignment(result, checked));
    }

    /**
     * Where the type is ordered, an aggregate that is known to have one right answer.
     */
    private static Expression onlyValue(Column column)
    {
        boolean ordered = column.type().isOneOf(
                "boolean", "tinyint", "smallint", "integer", "bigint", "decimal", "real", "double", "char", "varchar", "date", "timestamp");
        return call(ordered ? "max" : "any_value", column.ref());
    }

    /**
     * An outer row that finds no group gets NULLs from the outer join, which only counts have to correct.
     */
    private static Plan globalAggregate(Plan.Aggregate aggregate, Correlation correlation)
    {
        ImmutableList.Builder<Assignment> aggregates = ImmutableList.builder();
        ImmutableList.Builder<Assignment> counts = ImmutableList.builder();
        for (Assignment assignment : aggregate.aggregates()) {
            Column column = assignment.column();
            if (EmptyGroups.isZero(assignment)) {
                column = column.copy();
                counts.add(new Assignment(assignment.column(), coalesce(column.ref(), bigint(0))));
            }
            aggregates.add(new Assignment(column, assignment.expression()));
        }
        Plan.Aggregate renamed = new Plan.Aggregate(aggregate.input(), ImmutableList.of(), aggregates.build());
        Uncorrelated groups = correlation.withoutClockInConjuncts(new Decorrelator(correlation).nonEmptyGroups(renamed));
        Plan joined = new Plan.OuterJoin(Plan.OuterJoin.Side.LEFT, correlation.domain().outer(), groups.plan(), correlation.joinConjuncts(groups));
        return extend(joined, counts.build());
    }
}
