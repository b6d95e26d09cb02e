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
package io.openivm.rules.constraint;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Maps;
import io.openivm.rules.analysis.Fallibility;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.Sql;
import io.trino.sql.SqlFormatter;
import io.trino.sql.tree.BetweenPredicate;
import io.trino.sql.tree.Cast;
import io.trino.sql.tree.CoalesceExpression;
import io.trino.sql.tree.ComparisonPredicate;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.FunctionCall;
import io.trino.sql.tree.LogicalExpression;
import io.trino.sql.tree.NotExpression;
import io.trino.sql.tree.Predicated;
import io.trino.sql.tree.StringLiteral;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.tree.Sql.and;
import static io.openivm.rules.tree.Sql.call;
import static io.openivm.rules.tree.Sql.cast;
import static io.openivm.rules.tree.Sql.isNull;
import static io.openivm.rules.tree.Sql.not;
import static io.openivm.rules.tree.Sql.or;

/**
 * Puts conditions on the columns of one table in a form that prunes its files.
 */
final class Conditions
{
    private static final SqlType DATE = new SqlType("date");
    private static final SqlType TIMESTAMP = new SqlType("timestamp(6)");
    private static final SqlType INSTANT = new SqlType("timestamp(6) with time zone");

    private final Map<String, Column> columns;

    Conditions(Collection<Column> columns)
    {
        this.columns = Maps.uniqueIndex(columns, Column::name);
    }

    /**
     * The condition, for rows that the query might drop before it evaluates this much of them. Those on which it fails do not match.
     */
    Optional<Expression> unfailing(Expression condition)
    {
        Expression withoutTruncation = Expressions.replace(condition, node -> truncatedColumn(node).map(Column::ref));
        return Fallibility.mayFail(withoutTruncation) ? Fallibility.orNull(condition) : Optional.of(condition);
    }

    /**
     * True exactly where the condition is false or NULL.
     */
    Expression notTrue(Expression condition)
    {
        return switch (condition) {
            case LogicalExpression logical -> {
                List<Expression> terms = logical.getTerms().stream().map(this::notTrue).collect(toImmutableList());
                yield logical.getOperator() == LogicalExpression.Operator.AND ? or(terms) : and(terms);
            }
            case NotExpression negation when negation.getValue() instanceof CoalesceExpression first
                    && first.getOperands().size() == 2 && first.getOperands().getLast().equals(Sql.FALSE) -> first.getOperands().getFirst();
            default -> outsideRange(condition).orElseGet(() -> not(Sql.coalesce(condition, Sql.FALSE)));
        };
    }

    /**
     * The operands of a comparison or of {@code BETWEEN}, which is not true if one of them is NULL.
     */
    static List<Expression> comparedBy(Expression condition)
    {
        if (!(condition instanceof Predicated test)) {
            return ImmutableList.of();
        }
        return switch (test.getPredicate()) {
            case ComparisonPredicate comparison -> ImmutableList.of(test.getValue(), comparison.getRight());
            case BetweenPredicate between when !between.isNegated() -> ImmutableList.of(test.getValue(), between.getMin(), between.getMax());
            default -> ImmutableList.of();
        };
    }

    private Optional<Expression> outsideRange(Expression condition)
    {
        List<Expression> operands = comparedBy(condition);
        List<Expression> variables = operands.stream().filter(operand -> !Expressions.references(operand).isEmpty()).collect(toImmutableList());
        if (variables.size() != 1) {
            return Optional.empty();
        }
        Expression variable = variables.getFirst();
        Optional<Column> read = Expressions.asColumn(variable).map(columns::get)
                .or(() -> truncatedColumn(isCall(variable, "year") ? onlyArgument(variable) : variable));
        return read.filter(column -> !column.type().isNested() && !column.type().isOneOf("double", "real")).map(column -> {
            Expression unknown = or(operands.stream().map(operand -> isNull(operand.equals(variable) ? column.ref() : operand)).collect(toImmutableList()));
            boolean hidesInstant = column.type().isZoned() && !variable.equals(column.ref()) && !isCall(variable, "year");
            Expression earliest = upperBound(condition, variable)
                    .filter(_ -> hidesInstant)
                    .map(bound -> Sql.atMost(earliestOnDayOf(bound), column.ref()))
                    .orElse(Sql.TRUE);
            return and(or(not(condition), unknown), earliest.equals(Sql.TRUE) ? Sql.TRUE : or(earliest, unknown));
        });
    }

    private static Optional<Expression> upperBound(Expression condition, Expression variable)
    {
        Predicated test = (Predicated) condition;
        if (!(test.getPredicate() instanceof ComparisonPredicate comparison)) {
            return Optional.empty();
        }
        return switch (comparison.getOperator()) {
            case LESS_THAN, LESS_THAN_OR_EQUAL -> Optional.of(comparison.getRight()).filter(_ -> test.getValue().equals(variable));
            case GREATER_THAN, GREATER_THAN_OR_EQUAL -> Optional.of(test.getValue()).filter(_ -> comparison.getRight().equals(variable));
            default -> Optional.empty();
        };
    }

    // The date of an instant depends on its zone, so Trino finds no range of instants for a range of dates
    private static Expression earliestOnDayOf(Expression bound)
    {
        Expression day = cast(call("at_timezone", cast(bound, INSTANT), call("current_timezone")), DATE);
        return call("with_timezone", cast(day, TIMESTAMP), Sql.string("+14:00"));
    }

    // The date or timestamp that the value is, or is the start of a period around
    private Optional<Column> truncatedColumn(Expression value)
    {
        return switch (value) {
            case Cast cast when new SqlType(SqlFormatter.formatSql(cast.getType())).isOneOf("date") -> truncatedColumn(cast.getExpression());
            case FunctionCall call when isCall(call, "date") -> truncatedColumn(onlyArgument(call));
            case FunctionCall call when call.getName().toString().equals("date_trunc") && Sql.argumentsOf(call).getFirst() instanceof StringLiteral -> {
                yield truncatedColumn(Sql.argumentsOf(call).getLast());
            }
            default -> Expressions.asColumn(value).map(columns::get).filter(column -> column.type().isOneOf("date", "timestamp"));
        };
    }

    private static boolean isCall(Expression value, String function)
    {
        return value instanceof FunctionCall call && call.getName().toString().equals(function) && call.getArguments().size() == 1;
    }

    private static Expression onlyArgument(Expression call)
    {
        return Sql.argumentsOf((FunctionCall) call).getFirst();
    }
}
