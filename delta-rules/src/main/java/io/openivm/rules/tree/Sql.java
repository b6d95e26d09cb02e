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
import io.openivm.rules.spi.SqlType;
import io.trino.sql.tree.ArithmeticBinaryExpression;
import io.trino.sql.tree.ArithmeticUnaryExpression;
import io.trino.sql.tree.Array;
import io.trino.sql.tree.BooleanLiteral;
import io.trino.sql.tree.CallArgument;
import io.trino.sql.tree.Cast;
import io.trino.sql.tree.CoalesceExpression;
import io.trino.sql.tree.ComparisonPredicate;
import io.trino.sql.tree.DistinctFromPredicate;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.FunctionCall;
import io.trino.sql.tree.GenericLiteral;
import io.trino.sql.tree.Identifier;
import io.trino.sql.tree.IfExpression;
import io.trino.sql.tree.InListExpression;
import io.trino.sql.tree.InPredicate;
import io.trino.sql.tree.IsNullPredicate;
import io.trino.sql.tree.LogicalExpression;
import io.trino.sql.tree.LongLiteral;
import io.trino.sql.tree.NodeLocation;
import io.trino.sql.tree.NotExpression;
import io.trino.sql.tree.NullLiteral;
import io.trino.sql.tree.OrderBy;
import io.trino.sql.tree.Predicated;
import io.trino.sql.tree.QualifiedName;
import io.trino.sql.tree.Row;
import io.trino.sql.tree.SortItem;
import io.trino.sql.tree.StringLiteral;
import io.trino.sql.tree.Window;
import io.trino.sql.tree.WindowFrame;
import io.trino.sql.tree.WindowSpecification;

import java.util.Collections;
import java.util.List;
import java.util.Optional;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.trino.sql.tree.ComparisonPredicate.Operator.EQUAL;

/**
 * Builders of scalar expressions.
 */
public final class Sql
{
    public static final NodeLocation NOWHERE = new NodeLocation(1, 1);
    public static final Expression TRUE = new BooleanLiteral(NOWHERE, "true");
    public static final Expression FALSE = new BooleanLiteral(NOWHERE, "false");
    public static final Expression NULL = new NullLiteral(NOWHERE);

    private static final int MAX_INLINE_FIELDS = 64;

    private Sql() {}

    /**
     * An integer, or a bigint where the value needs it.
     */
    public static Expression number(long value)
    {
        return new LongLiteral(NOWHERE, Long.toString(value));
    }

    public static Expression bigint(long value)
    {
        return new GenericLiteral(NOWHERE, "BIGINT", Long.toString(value));
    }

    public static Expression string(String value)
    {
        return new StringLiteral(NOWHERE, value);
    }

    public static Expression cast(Expression value, SqlType type)
    {
        return type.equals(SqlType.UNKNOWN) ? value : new Cast(NOWHERE, value, type.syntax());
    }

    public static Expression nullOf(SqlType type)
    {
        return cast(NULL, type);
    }

    public static FunctionCall call(String function, Expression... arguments)
    {
        return call(function, ImmutableList.copyOf(arguments));
    }

    public static FunctionCall call(String function, List<Expression> arguments)
    {
        return new FunctionCall(NOWHERE, QualifiedName.of(ImmutableList.of(new Identifier(function, function.startsWith("$")))), arguments);
    }

    public static List<Expression> argumentsOf(FunctionCall call)
    {
        return call.getArguments().stream().map(CallArgument::getValue).collect(toImmutableList());
    }

    public static WindowSpecification windowOf(FunctionCall call)
    {
        return (WindowSpecification) call.getWindow().orElseThrow();
    }

    public static List<SortItem> sortItems(Optional<OrderBy> orderBy)
    {
        return orderBy.map(OrderBy::getSortItems).orElse(ImmutableList.of());
    }

    /**
     * The aggregate over only those of its rows that satisfy the condition.
     */
    public static FunctionCall filtered(FunctionCall call, Expression condition)
    {
        Expression filter = call.getFilter().map(existing -> and(existing, condition)).orElse(condition);
        return with(call, call.getWindow(), Optional.of(filter), call.isDistinct());
    }

    public static FunctionCall withoutDistinct(FunctionCall call)
    {
        return with(call, call.getWindow(), call.getFilter(), false);
    }

    private static FunctionCall with(FunctionCall call, Optional<Window> window, Optional<Expression> filter, boolean distinct)
    {
        return new FunctionCall(
                NOWHERE,
                call.getName(),
                window,
                filter,
                call.getOrderBy(),
                distinct,
                call.getNullTreatment(),
                call.getProcessingMode(),
                call.getArguments());
    }

    public static FunctionCall over(FunctionCall call, List<Expression> partition, List<SortItem> order, Optional<WindowFrame> frame)
    {
        Optional<OrderBy> orderBy = order.isEmpty() ? Optional.empty() : Optional.of(new OrderBy(NOWHERE, order));
        WindowSpecification window = new WindowSpecification(NOWHERE, Optional.empty(), partition, orderBy, frame);
        return with(call, Optional.of(window), call.getFilter(), call.isDistinct());
    }

    public static FunctionCall over(FunctionCall call, List<Expression> partition)
    {
        return over(call, partition, ImmutableList.of(), Optional.empty());
    }

    public static SortItem ascending(Expression key)
    {
        return new SortItem(NOWHERE, key, SortItem.Ordering.ASCENDING, SortItem.NullOrdering.LAST);
    }

    public static Expression compare(Expression left, ComparisonPredicate.Operator operator, Expression right)
    {
        return new Predicated(NOWHERE, left, new ComparisonPredicate(NOWHERE, operator, right));
    }

    public static Expression equal(Expression left, Expression right)
    {
        return compare(left, EQUAL, right);
    }

    public static Expression notEqual(Expression left, Expression right)
    {
        return compare(left, ComparisonPredicate.Operator.NOT_EQUAL, right);
    }

    public static Expression less(Expression left, Expression right)
    {
        return compare(left, ComparisonPredicate.Operator.LESS_THAN, right);
    }

    public static Expression atMost(Expression left, Expression right)
    {
        return compare(left, ComparisonPredicate.Operator.LESS_THAN_OR_EQUAL, right);
    }

    public static Expression greater(Expression left, Expression right)
    {
        return compare(left, ComparisonPredicate.Operator.GREATER_THAN, right);
    }

    public static Expression in(Expression value, List<Expression> list)
    {
        return new Predicated(NOWHERE, value, new InPredicate(NOWHERE, false, new InListExpression(NOWHERE, list)));
    }

    public static Expression isNull(Expression value)
    {
        return new Predicated(NOWHERE, value, new IsNullPredicate(NOWHERE, false));
    }

    public static Expression isNotNull(Expression value)
    {
        return new Predicated(NOWHERE, value, new IsNullPredicate(NOWHERE, true));
    }

    /**
     * Never for a join condition: see {@link #sameGroup}.
     */
    public static Expression notDistinct(Expression left, Expression right)
    {
        return new Predicated(NOWHERE, left, new DistinctFromPredicate(NOWHERE, true, right));
    }

    public static Expression not(Expression value)
    {
        return new NotExpression(NOWHERE, value);
    }

    public static Expression and(Expression... terms)
    {
        return and(ImmutableList.copyOf(terms));
    }

    public static Expression and(List<Expression> terms)
    {
        return logical(LogicalExpression.Operator.AND, terms, TRUE);
    }

    public static Expression or(Expression... terms)
    {
        return or(ImmutableList.copyOf(terms));
    }

    public static Expression or(List<Expression> terms)
    {
        return logical(LogicalExpression.Operator.OR, terms, FALSE);
    }

    /**
     * Whether any of the conditions is true, however many there are. Trino compiles an {@code OR} into one method, but a long row into several.
     */
    public static Expression anyOf(List<Expression> conditions)
    {
        if (conditions.size() <= MAX_INLINE_FIELDS) {
            return conditions.isEmpty() ? FALSE : coalesce(or(conditions), FALSE);
        }
        List<Expression> values = conditions.stream().map(condition -> coalesce(condition, FALSE)).collect(toImmutableList());
        return notEqual(identityOf(values), identityOf(Collections.nCopies(values.size(), FALSE)));
    }

    private static Expression logical(LogicalExpression.Operator operator, List<Expression> terms, Expression neutral)
    {
        List<Expression> kept = terms.stream().filter(term -> !term.equals(neutral)).collect(toImmutableList());
        return switch (kept.size()) {
            case 0 -> neutral;
            case 1 -> kept.getFirst();
            default -> new LogicalExpression(NOWHERE, operator, kept);
        };
    }

    public static Expression ifElse(Expression condition, Expression whenTrue, Expression otherwise)
    {
        return new IfExpression(NOWHERE, condition, whenTrue, otherwise);
    }

    public static Expression onlyIf(Expression condition, Expression value)
    {
        return condition.equals(TRUE) ? value : new IfExpression(NOWHERE, condition, value, null);
    }

    public static Expression coalesce(Expression... values)
    {
        return new CoalesceExpression(NOWHERE, ImmutableList.copyOf(values));
    }

    public static Expression plus(Expression left, Expression right)
    {
        return new ArithmeticBinaryExpression(NOWHERE, ArithmeticBinaryExpression.Operator.ADD, left, right);
    }

    public static Expression minus(Expression left, Expression right)
    {
        return new ArithmeticBinaryExpression(NOWHERE, ArithmeticBinaryExpression.Operator.SUBTRACT, left, right);
    }

    public static Expression times(Expression left, Expression right)
    {
        return new ArithmeticBinaryExpression(NOWHERE, ArithmeticBinaryExpression.Operator.MULTIPLY, left, right);
    }

    public static Expression divide(Expression left, Expression right)
    {
        return new ArithmeticBinaryExpression(NOWHERE, ArithmeticBinaryExpression.Operator.DIVIDE, left, right);
    }

    public static Expression negate(Expression value)
    {
        return new ArithmeticUnaryExpression(NOWHERE, ArithmeticUnaryExpression.Sign.MINUS, value);
    }

    public static Expression array(List<Expression> elements)
    {
        return new Array(NOWHERE, elements);
    }

    public static Expression row(List<Expression> fields)
    {
        return new Row(NOWHERE, fields.stream().map(field -> new Row.Field(NOWHERE, Optional.empty(), field)).collect(toImmutableList()));
    }

    /**
     * A non-null varbinary that is equal for two rows exactly when nothing can tell them apart.
     */
    public static Expression identityOf(List<Expression> values)
    {
        return call("$ivm_identity", packed(values));
    }

    /**
     * A non-null varbinary that is equal for two rows exactly when {@code GROUP BY} puts them together.
     */
    public static Expression groupKeyOf(List<Expression> values)
    {
        return call("$ivm_group_key", packed(values));
    }

    /**
     * {@code IS NOT DISTINCT FROM} as a join condition. Trino 483 loses rows with the operator itself when all
     * build values are NULL, and {@code =} loses NULL and NaN. Both sides must have the same types.
     */
    public static Expression sameGroup(List<Expression> left, List<Expression> right)
    {
        return equal(groupKeyOf(left), groupKeyOf(right));
    }

    /**
     * An array to unnest in order to repeat a row that many times. It is empty below one, and has no limit on its length.
     */
    public static Expression repetitions(Expression count)
    {
        return call("$ivm_copies", count);
    }

    private static Expression packed(List<Expression> values)
    {
        return switch (values.size()) {
            case 0 -> TRUE;
            case 1 -> values.getFirst();
            default -> row(values);
        };
    }
}
