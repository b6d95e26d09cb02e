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
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Plan;
import io.openivm.rules.tree.Sql;
import io.trino.sql.tree.ComparisonPredicate.Operator;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.InPredicate;
import io.trino.sql.tree.NotExpression;
import io.trino.sql.tree.Predicated;
import io.trino.sql.tree.QuantifiedComparisonPredicate;
import io.trino.sql.tree.Row;
import io.trino.sql.tree.SubqueryExpression;

import java.util.List;
import java.util.Optional;

import static com.google.common.base.Preconditions.checkState;
import static io.openivm.rules.tree.Plans.refs;
import static io.openivm.rules.tree.Plans.zip;
import static io.openivm.rules.tree.Sql.FALSE;
import static io.openivm.rules.tree.Sql.and;
import static io.openivm.rules.tree.Sql.call;
import static io.openivm.rules.tree.Sql.cast;
import static io.openivm.rules.tree.Sql.greater;
import static io.openivm.rules.tree.Sql.isNotNull;
import static io.openivm.rules.tree.Sql.isNull;
import static io.openivm.rules.tree.Sql.not;
import static io.openivm.rules.tree.Sql.nullOf;
import static io.openivm.rules.tree.Sql.number;
import static io.openivm.rules.tree.Sql.or;
import static io.openivm.rules.tree.Sql.sameGroup;

/**
 * {@code [NOT] IN} over a subquery, however it is spelled.
 * <p>
 * A view must equal its query as Trino runs it, and Trino departs from the standard in two ways. The result is NULL only for
 * a value that is NULL as a whole, not for a NULL within a row. And where it uses a semi join, which is for an uncorrelated
 * subquery that is not a conjunct of a filter, NaN matches NaN and a NULL within a row matches a NULL.
 */
record InSubquery(Expression operand, Expression subquery, boolean negated)
{
    static Optional<InSubquery> of(Expression expression)
    {
        if (expression instanceof NotExpression negation) {
            return of(negation.getValue()).map(inner -> new InSubquery(inner.operand(), inner.subquery(), !inner.negated()));
        }
        if (!(expression instanceof Predicated test)) {
            return Optional.empty();
        }
        if (test.getPredicate() instanceof InPredicate in && in.getValueList() instanceof SubqueryExpression) {
            return Optional.of(new InSubquery(test.getValue(), in.getValueList(), in.isNegated()));
        }
        if (test.getPredicate() instanceof QuantifiedComparisonPredicate comparison) {
            boolean all = comparison.getQuantifier() == QuantifiedComparisonPredicate.Quantifier.ALL;
            if (comparison.getOperator() == (all ? Operator.NOT_EQUAL : Operator.EQUAL)) {
                return Optional.of(new InSubquery(test.getValue(), comparison.getSubquery(), all));
            }
        }
        return Optional.empty();
    }

    InSubquery withOperand(Expression operand)
    {
        return new InSubquery(operand, subquery, negated);
    }

    Expression value(PlanBuilder builder)
    {
        Expression result = or(found(builder), and(meetsNull(builder), nullOf(SqlType.BOOLEAN)));
        return negated ? not(result) : result;
    }

    Expression isTrue(PlanBuilder builder)
    {
        return negated ? and(not(found(builder)), not(meetsNull(builder))) : found(builder);
    }

    Expression asConjunct(PlanBuilder builder)
    {
        checkState(!negated, "NOT IN is never a plain join");
        return foundEqual(builder, new SubqueryRows(builder, subquery));
    }

    private Expression found(PlanBuilder builder)
    {
        SubqueryRows rows = new SubqueryRows(builder, subquery);
        List<SqlType> types = rows.commonTypes(operand);
        boolean mayHoldNanOrNull = types.stream().anyMatch(type -> type.isNested() || type.isOneOf("double", "real", "number"));
        boolean equalityAgrees = !rows.typeOf(operand).isOneOf("row") && !mayHoldNanOrNull;
        if (equalityAgrees || rows.isCorrelated()) {
            return foundEqual(builder, rows);
        }
        Expression same = sameGroup(coerce(rows.fieldsOf(operand), types, rows), coerce(refs(rows.plan().outputs()), types, rows));
        return and(builder.joinMark(rows.plan(), ImmutableList.of(same)), isNotNull(operand));
    }

    private Expression foundEqual(PlanBuilder builder, SubqueryRows rows)
    {
        return builder.joinMark(rows.plan(), zip(rows.fieldsOf(operand), refs(rows.plan().outputs()), Sql::equal));
    }

    /**
     * Whether the subquery has a row of which either its value or the operand is NULL.
     */
    private Expression meetsNull(PlanBuilder builder)
    {
        SubqueryRows rows = new SubqueryRows(builder, subquery);
        List<Column> columns = rows.plan().outputs();
        boolean comparesRows = columns.size() > 1 || !rows.fieldsOf(operand).equals(ImmutableList.of(operand));
        if (comparesRows) {
            return operand instanceof Row ? FALSE : and(isNull(operand), builder.joinMark(rows.plan(), ImmutableList.of()));
        }
        if (rows.isCorrelated()) {
            return builder.joinMark(rows.plan(), ImmutableList.of(or(isNull(operand), isNull(rows.value()))));
        }
        // Only two facts leave the aggregation, so that a change of the counts does not touch every outer row
        Assignment all = Assignment.of("rows", SqlType.BIGINT, call("count"));
        Assignment values = Assignment.of("values", SqlType.BIGINT, call("count", rows.value()));
        Assignment hasRows = Assignment.of("has_rows", SqlType.BOOLEAN, greater(all.column().ref(), number(0)));
        Assignment hasNull = Assignment.of("has_null", SqlType.BOOLEAN, greater(all.column().ref(), values.column().ref()));
        Plan counts = new Plan.Aggregate(rows.plan(), ImmutableList.of(), ImmutableList.of(all, values));
        builder.joinSingleRow(new Plan.Project(counts, ImmutableList.of(hasRows, hasNull)));
        return or(hasNull.column().ref(), and(isNull(operand), hasRows.column().ref()));
    }

    private static List<Expression> coerce(List<Expression> values, List<SqlType> types, SubqueryRows rows)
    {
        return zip(values, types, (value, type) -> rows.typeOf(value).equals(type) ? value : cast(value, type));
    }
}
