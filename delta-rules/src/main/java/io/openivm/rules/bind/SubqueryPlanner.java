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
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.Plan;
import io.openivm.rules.tree.Sql;
import io.trino.sql.tree.ComparisonPredicate;
import io.trino.sql.tree.ExistsPredicate;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.LogicalExpression;
import io.trino.sql.tree.MatchPredicate;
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
    private final PlanBuilder builder;
    private final Map<Expression, Expression> planned = new HashMap<>();

    SubqueryPlanner(PlanBuilder builder)
    {
        this.builder = requireNonNull(builder, "builder is null");
    }

    Expression value(Expression expression)
    {
        if (!Syntax.hasSubquery(expression)) {
            return expression;
        }
        return Expressions.replace(expression, node -> {
            Optional<Expression> result = Optional.ofNullable(planned.get(node)).or(() -> plan(node));
            result.ifPresent(value -> planned.put(node, value));
            return result;
        });
    }

    /**
     * Like {@link #value} for a conjunct of a filter, but the result may be FALSE where the conjunct is NULL.
     */
    Expression condition(Expression conjunct)
    {
        return InSubquery.of(conjunct).filter(in -> !in.negated())
                .map(in -> in.withOperand(value(in.operand())).asConjunct(builder))
                .orElseGet(() -> term(conjunct));
    }

    private Expression term(Expression predicate)
    {
        if (predicate instanceof LogicalExpression logical) {
            return new LogicalExpression(NOWHERE, logical.getOperator(), logical.getTerms().stream().map(this::term).collect(toImmutableList()));
        }
        return InSubquery.of(predicate)
                .map(in -> in.withOperand(value(in.operand())).isTrue(builder))
                .orElseGet(() -> value(predicate));
    }

    private Optional<Expression> plan(Expression node)
    {
        Optional<InSubquery> membership = InSubquery.of(node);
        if (membership.isPresent()) {
            return membership.map(in -> in.withOperand(value(in.operand())).value(builder));
        }
        return Optional.ofNullable(switch (node) {
            case SubqueryExpression _ -> builder.joinScalar(new SubqueryRows(builder, node).asOneColumn());
            case ExistsPredicate exists -> builder.joinMark(new SubqueryRows(builder, exists.getSubquery()).plan(), ImmutableList.of());
            case UniquePredicate unique -> unique(new SubqueryRows(builder, unique.getSubquery()).plan());
            case Predicated test when test.getPredicate() instanceof QuantifiedComparisonPredicate comparison -> quantified(value(test.getValue()), comparison);
            case Predicated test when test.getPredicate() instanceof MatchPredicate match -> match(value(test.getValue()), match);
            case SimpleCaseExpression simple when simple.getWhenClauses().stream().anyMatch(SubqueryPlanner::testsSubquery) -> value(searched(simple));
            default -> null;
        });
    }

    /**
     * Compares with the extremes of the subquery, as Trino does.
     */
    private Expression quantified(Expression operand, QuantifiedComparisonPredicate comparison)
    {
        Plan rows = new SubqueryRows(builder, comparison.getSubquery()).asOneColumn();
        SqlType type = builder.binder().types().typeOf(coalesce(operand, rows.outputs().getFirst().ref()), concat(builder.plan().outputs(), rows.outputs()));
        rows = new Plan.Project(rows, ImmutableList.of(BoundRelation.coerce(rows.outputs().getFirst(), type)));

        boolean all = comparison.getQuantifier() == QuantifiedComparisonPredicate.Quantifier.ALL;
        ComparisonPredicate.Operator operator = comparison.getOperator();
        List<String> extremes = operator == EQUAL || operator == NOT_EQUAL
                ? ImmutableList.of("min", "max")
                : ImmutableList.of((operator == LESS_THAN || operator == LESS_THAN_OR_EQUAL) == all ? "min" : "max");
        Expression value = rows.outputs().getFirst().ref();
        List<Assignment> bounds = extremes.stream().map(extreme -> Assignment.of(extreme, type, call(extreme, value))).collect(toImmutableList());
        Assignment count = Assignment.of("rows", SqlType.BIGINT, call("count"));
        Assignment values = Assignment.of("values", SqlType.BIGINT, call("count", value));
        Assignment isEmpty = Assignment.of("is_empty", SqlType.BOOLEAN, equal(count.column().ref(), number(0)));
        Assignment hasNull = Assignment.of("has_null", SqlType.BOOLEAN, greater(count.column().ref(), values.column().ref()));
        builder.joinSingleRow(new Plan.Project(
                new Plan.Aggregate(rows, ImmutableList.of(), concat(bounds, ImmutableList.of(count, values))),
                concat(identities(columnsOf(bounds)), ImmutableList.of(isEmpty, hasNull))));

        Expression neutral = all ? TRUE : FALSE;
        Expression last = bounds.getLast().column().ref();
        List<Expression> terms = append(
                bounds.size() == 1
                        ? ImmutableList.of(compare(operand, operator, last))
                        : ImmutableList.of(compare(bounds.getFirst().column().ref(), operator, last), compare(operand, operator, last)),
                ifElse(hasNull.column().ref(), nullOf(SqlType.BOOLEAN), neutral));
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
        return not(builder.joinMark(new Plan.Filter(groups, greater(count.column().ref(), number(1))), ImmutableList.of()));
    }

    private Expression match(Expression operand, MatchPredicate match)
    {
        SubqueryRows subquery = new SubqueryRows(builder, match.getSubquery());
        Plan rows = subquery.plan();
        List<Expression> fields = subquery.fieldsOf(operand);
        List<Expression> nulls = fields.stream().map(Sql::isNull).collect(toImmutableList());
        List<Expression> conjuncts = Streams.zip(
                        fields.stream(),
                        refs(rows.outputs()).stream(),
                        (field, column) -> match.getType() == MatchPredicate.Type.PARTIAL ? or(isNull(field), equal(field, column)) : equal(field, column))
                .collect(toImmutableList());
        Expression exempt = match.getType() == MatchPredicate.Type.SIMPLE ? or(nulls) : and(nulls);
        if (!match.isUnique()) {
            return or(exempt, builder.joinMark(rows, conjuncts));
        }
        Assignment count = Assignment.of("count", SqlType.BIGINT, call("count"));
        builder.joinSingleRow(new Plan.Aggregate(filter(rows, conjuncts), ImmutableList.of(), ImmutableList.of(count)));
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
}
