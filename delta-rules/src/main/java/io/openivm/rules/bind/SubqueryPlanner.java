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
package io.openivm.rules.bind;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Streams;
import io.openivm.rules.decorrelate.Subqueries;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.Plan;
import io.openivm.rules.tree.Sql;
import io.trino.sql.tree.ComparisonPredicate;
import io.trino.sql.tree.ExistsPredicate;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.InPredicate;
import io.trino.sql.tree.LogicalExpression;
import io.trino.sql.tree.MatchPredicate;
import io.trino.sql.tree.NotExpression;
import io.trino.sql.tree.Predicated;
import io.trino.sql.tree.QuantifiedComparisonPredicate;
import io.trino.sql.tree.SearchedCaseExpression;
import io.trino.sql.tree.SimpleCaseExpression;
import io.trino.sql.tree.SubqueryExpression;
import io.trino.sql.tree.UniquePredicate;
import io.trino.sql.tree.WhenClause;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.tree.Plans.append;
import static io.openivm.rules.tree.Plans.columnsOf;
import static io.openivm.rules.tree.Plans.concat;
import static io.openivm.rules.tree.Plans.filter;
import static io.openivm.rules.tree.Plans.identities;
import static io.openivm.rules.tree.Plans.refs;
import static io.openivm.rules.tree.Sql.FALSE;
import static io.openivm.rules.tree.Sql.NOWHERE;
import static io.openivm.rules.tree.Sql.NULL;
import static io.openivm.rules.tree.Sql.TRUE;
import static io.openivm.rules.tree.Sql.and;
import static io.openivm.rules.tree.Sql.call;
import static io.openivm.rules.tree.Sql.coalesce;
import static io.openivm.rules.tree.Sql.compare;
import static io.openivm.rules.tree.Sql.equal;
import static io.openivm.rules.tree.Sql.greater;
import static io.openivm.rules.tree.Sql.ifElse;
import static io.openivm.rules.tree.Sql.isNull;
import static io.openivm.rules.tree.Sql.not;
import static io.openivm.rules.tree.Sql.nullOf;
import static io.openivm.rules.tree.Sql.number;
import static io.openivm.rules.tree.Sql.or;
import static io.openivm.rules.tree.Sql.row;
import static io.trino.sql.tree.ComparisonPredicate.Operator.EQUAL;
import static io.trino.sql.tree.ComparisonPredicate.Operator.LESS_THAN;
import static io.trino.sql.tree.ComparisonPredicate.Operator.LESS_THAN_OR_EQUAL;
import static io.trino.sql.tree.ComparisonPredicate.Operator.NOT_EQUAL;
import static java.util.Objects.requireNonNull;

/**
 * Replaces the subqueries of an expression by columns, which it joins to the plan of a {@link PlanBuilder}.
 */
final class SubqueryPlanner
{
    private static final Expression UNKNOWN = nullOf(SqlType.BOOLEAN);

    private final PlanBuilder builder;
    private final Subqueries subqueries;
    private final Map<Expression, Optional<Expression>> planned = new HashMap<>();

    SubqueryPlanner(PlanBuilder builder)
    {
        this.builder = requireNonNull(builder, "builder is null");
        this.subqueries = builder.binder().subqueries();
    }

    Expression value(Expression expression)
    {
        if (!Syntax.hasSubquery(expression)) {
            return expression;
        }
        return Expressions.replace(expression, node -> {
            Optional<Expression> result = planned.get(node);
            if (result == null) {
                result = plan(node);
                planned.put(node, result);
            }
            return result;
        });
    }

    /**
     * Like {@link #value}, but the result may be FALSE where the predicate is NULL.
     */
    Expression condition(Expression predicate)
    {
        if (predicate instanceof LogicalExpression logical) {
            return new LogicalExpression(NOWHERE, logical.getOperator(), logical.getTerms().stream().map(this::condition).collect(toImmutableList()));
        }
        Optional<Membership> membership = Membership.of(predicate);
        if (membership.isEmpty()) {
            return value(predicate);
        }
        Expression operand = value(membership.get().operand());
        Expression found = found(operand, membership.get().subquery());
        return membership.get().negated() ? and(not(found), not(undecided(operand, membership.get().subquery()))) : found;
    }

    private Optional<Expression> plan(Expression node)
    {
        Optional<Membership> membership = Membership.of(node);
        if (membership.isPresent()) {
            return membership.map(this::in);
        }
        return Optional.ofNullable(switch (node) {
            case SubqueryExpression _ -> scalar(node);
            case ExistsPredicate exists -> mark(bind(exists.getSubquery()), ImmutableList.of());
            case UniquePredicate unique -> unique(bind(unique.getSubquery()));
            case Predicated test when test.getPredicate() instanceof QuantifiedComparisonPredicate comparison -> quantified(value(test.getValue()), comparison);
            case Predicated test when test.getPredicate() instanceof MatchPredicate match -> match(value(test.getValue()), match);
            case SimpleCaseExpression simple when simple.getWhenClauses().stream().anyMatch(SubqueryPlanner::testsSubquery) -> value(searched(simple));
            default -> null;
        });
    }

    private Expression scalar(Expression subquery)
    {
        Plan rows = asOneColumn(bind(subquery));
        setPlan(subqueries.scalar(builder.plan(), rows));
        return rows.outputs().getFirst().ref();
    }

    private Expression in(Membership membership)
    {
        Expression operand = value(membership.operand());
        Expression result = or(found(operand, membership.subquery()), and(undecided(operand, membership.subquery()), UNKNOWN));
        return membership.negated() ? not(result) : result;
    }

    /**
     * Whether the operand equals some row of the subquery.
     */
    private Expression found(Expression operand, Expression subquery)
    {
        Plan rows = bind(subquery);
        if (rows.outputs().size() > 1) {
            List<Expression> fields = Syntax.fieldsOf(operand, builder.typeOf(operand));
            return mark(rows, Streams.zip(fields.stream(), refs(rows.outputs()).stream(), Sql::equal).collect(toImmutableList()));
        }
        return mark(rows, ImmutableList.of(equal(operand, valueOf(rows))));
    }

    /**
     * Whether comparing the operand with some row of the subquery gives NULL.
     */
    private Expression undecided(Expression operand, Expression subquery)
    {
        Plan rows = bind(subquery);
        if (rows.outputs().size() > 1 || rows.outputs().getFirst().type().isNested() || Subqueries.isCorrelated(rows, builder.plan())) {
            return mark(rows, ImmutableList.of(isNull(equal(operand, valueOf(rows)))));
        }
        // Only two facts leave the aggregation, so that a change of the counts does not touch every outer row
        Assignment all = Assignment.of("rows", SqlType.BIGINT, call("count"));
        Assignment values = Assignment.of("values", SqlType.BIGINT, call("count", valueOf(rows)));
        Assignment hasRows = Assignment.of("has_rows", SqlType.BOOLEAN, greater(all.column().ref(), number(0)));
        Assignment hasNull = Assignment.of("has_null", SqlType.BOOLEAN, greater(all.column().ref(), values.column().ref()));
        join(new Plan.Project(new Plan.Aggregate(rows, ImmutableList.of(), ImmutableList.of(all, values)), ImmutableList.of(hasRows, hasNull)));
        return or(hasNull.column().ref(), and(isNull(operand), hasRows.column().ref()));
    }

    /**
     * Compares with the extremes of the subquery, as Trino does.
     */
    private Expression quantified(Expression operand, QuantifiedComparisonPredicate comparison)
    {
        Plan rows = asOneColumn(bind(comparison.getSubquery()));
        SqlType type = builder.binder().types().typeOf(coalesce(operand, valueOf(rows)), concat(builder.plan().outputs(), rows.outputs()));
        rows = new Plan.Project(rows, ImmutableList.of(BoundRelation.coerce(rows.outputs().getFirst(), type)));

        boolean all = comparison.getQuantifier() == QuantifiedComparisonPredicate.Quantifier.ALL;
        ComparisonPredicate.Operator operator = comparison.getOperator();
        List<String> extremes = operator == EQUAL || operator == NOT_EQUAL
                ? ImmutableList.of("min", "max")
                : ImmutableList.of((operator == LESS_THAN || operator == LESS_THAN_OR_EQUAL) == all ? "min" : "max");
        Expression value = valueOf(rows);
        List<Assignment> bounds = extremes.stream().map(extreme -> Assignment.of(extreme, type, call(extreme, value))).collect(toImmutableList());
        Assignment count = Assignment.of("rows", SqlType.BIGINT, call("count"));
        Assignment values = Assignment.of("values", SqlType.BIGINT, call("count", value));
        Assignment isEmpty = Assignment.of("is_empty", SqlType.BOOLEAN, equal(count.column().ref(), number(0)));
        Assignment hasNull = Assignment.of("has_null", SqlType.BOOLEAN, greater(count.column().ref(), values.column().ref()));
        join(new Plan.Project(
                new Plan.Aggregate(rows, ImmutableList.of(), concat(bounds, ImmutableList.of(count, values))),
                concat(identities(columnsOf(bounds)), ImmutableList.of(isEmpty, hasNull))));

        Expression neutral = all ? TRUE : FALSE;
        List<Expression> terms = append(
                bounds.stream().map(bound -> compare(operand, operator, bound.column().ref())).collect(toImmutableList()),
                ifElse(hasNull.column().ref(), UNKNOWN, neutral));
        return ifElse(isEmpty.column().ref(), neutral, all ? and(terms) : or(terms));
    }

    /**
     * Whether no row without NULLs occurs twice.
     */
    private Expression unique(Plan rows)
    {
        Assignment count = Assignment.of("count", SqlType.BIGINT, call("count"));
        Plan complete = filter(rows, refs(rows.outputs()).stream().map(Sql::isNotNull).collect(toImmutableList()));
        Plan groups = new Plan.Aggregate(complete, rows.outputs(), ImmutableList.of(count));
        return not(mark(new Plan.Filter(groups, greater(count.column().ref(), number(1))), ImmutableList.of()));
    }

    private Expression match(Expression operand, MatchPredicate match)
    {
        Plan rows = bind(match.getSubquery());
        SqlType type = builder.typeOf(operand);
        List<Expression> fields = type.isOneOf("row") ? Syntax.fieldsOf(operand, type) : ImmutableList.of(operand);
        List<Expression> nulls = fields.stream().map(Sql::isNull).collect(toImmutableList());
        List<Expression> conjuncts = Streams.zip(
                        fields.stream(),
                        refs(rows.outputs()).stream(),
                        (field, column) -> match.getType() == MatchPredicate.Type.PARTIAL ? or(isNull(field), equal(field, column)) : equal(field, column))
                .collect(toImmutableList());
        Expression exempt = match.getType() == MatchPredicate.Type.SIMPLE ? or(nulls) : and(nulls);
        if (!match.isUnique()) {
            return or(exempt, mark(rows, conjuncts));
        }
        Assignment count = Assignment.of("count", SqlType.BIGINT, call("count"));
        join(new Plan.Aggregate(filter(rows, conjuncts), ImmutableList.of(), ImmutableList.of(count)));
        return or(exempt, equal(count.column().ref(), number(1)));
    }

    private static boolean testsSubquery(WhenClause clause)
    {
        return clause.getMatch() instanceof WhenClause.Partial partial && Syntax.hasSubquery(new Predicated(NOWHERE, NULL, partial.predicate()));
    }

    private static Expression searched(SimpleCaseExpression simple)
    {
        List<WhenClause> clauses = simple.getWhenClauses().stream()
                .map(clause -> new WhenClause(
                        NOWHERE,
                        switch (clause.getMatch()) {
                            case WhenClause.Operand operand -> equal(simple.getOperand(), operand.expression());
                            case WhenClause.Partial partial -> new Predicated(NOWHERE, simple.getOperand(), partial.predicate());
                        },
                        clause.getResult()))
                .collect(toImmutableList());
        return new SearchedCaseExpression(NOWHERE, clauses, simple.getDefaultValue());
    }

    private Plan bind(Expression subquery)
    {
        return builder.binder().bindQuery(((SubqueryExpression) subquery).getQuery(), builder.scope()).visible();
    }

    private static Expression valueOf(Plan rows)
    {
        return rows.outputs().size() == 1 ? rows.outputs().getFirst().ref() : row(refs(rows.outputs()));
    }

    private Plan asOneColumn(Plan rows)
    {
        if (rows.outputs().size() == 1) {
            return rows;
        }
        return new Plan.Project(rows, ImmutableList.of(Assignment.of("row", builder.binder().types().typeOf(valueOf(rows), rows.outputs()), valueOf(rows))));
    }

    private Expression mark(Plan rows, List<Expression> conjuncts)
    {
        Column mark = Column.create("mark", SqlType.BOOLEAN);
        setPlan(subqueries.mark(builder.plan(), rows, conjuncts, mark));
        return mark.ref();
    }

    private void join(Plan singleRow)
    {
        setPlan(subqueries.innerJoin(builder.plan(), singleRow));
    }

    private void setPlan(Plan plan)
    {
        SizeLimits.checkOperators(plan);
        builder.setPlan(plan);
    }

    /**
     * {@code [NOT] IN} over a subquery, however it is spelled.
     */
    private record Membership(Expression operand, Expression subquery, boolean negated)
    {
        static Optional<Membership> of(Expression expression)
        {
            if (expression instanceof NotExpression negation) {
                return of(negation.getValue()).map(inner -> new Membership(inner.operand(), inner.subquery(), !inner.negated()));
            }
            if (!(expression instanceof Predicated test)) {
                return Optional.empty();
            }
            if (test.getPredicate() instanceof InPredicate in && in.getValueList() instanceof SubqueryExpression) {
                return Optional.of(new Membership(test.getValue(), in.getValueList(), in.isNegated()));
            }
            if (test.getPredicate() instanceof QuantifiedComparisonPredicate comparison) {
                boolean all = comparison.getQuantifier() == QuantifiedComparisonPredicate.Quantifier.ALL;
                if (comparison.getOperator() == (all ? NOT_EQUAL : EQUAL)) {
                    return Optional.of(new Membership(test.getValue(), comparison.getSubquery(), all));
                }
            }
            return Optional.empty();
        }
    }
}
