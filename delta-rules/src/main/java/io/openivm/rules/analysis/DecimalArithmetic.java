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
package io.openivm.rules.analysis;

import com.google.common.collect.Maps;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Expressions;
import io.trino.sql.tree.ArithmeticBinaryExpression;
import io.trino.sql.tree.DecimalLiteral;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.LongLiteral;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import static java.lang.Math.max;

/**
 * Sums and products of decimals get a type with room for every result, unless that would take more than 38 digits.
 */
public final class DecimalArithmetic
{
    private static final int MAX_PRECISION = 38;
    private static final Pattern DECIMAL = Pattern.compile("decimal\\((\\d+), ?(\\d+)\\)");
    private static final Digits INTEGER = new Digits(10, 0, false);
    private static final Digits BIGINT = new Digits(19, 0, false);

    private final Map<String, Column> columns;

    private record Digits(int whole, int fraction, boolean isDecimal) {}

    public DecimalArithmetic(List<Column> columns)
    {
        this.columns = Maps.uniqueIndex(columns, Column::name);
    }

    /**
     * As {@link Fallibility#mayFailEvenIfTried}, but knowing the arithmetic that cannot overflow. Anything around it might cast its result.
     */
    public boolean mayFail(Expression expression)
    {
        return digitsOf(expression).isEmpty() && Fallibility.mayFailEvenIfTried(expression);
    }

    private Optional<Digits> digitsOf(Expression expression)
    {
        return switch (expression) {
            case LongLiteral literal -> Optional.of(literal.getParsedValue() == (int) literal.getParsedValue() ? INTEGER : BIGINT);
            // Neither part has more digits than its text
            case DecimalLiteral literal -> Optional.of(new Digits(literal.getValue().length(), literal.getValue().length(), true));
            case ArithmeticBinaryExpression arithmetic -> digitsOf(arithmetic.getLeft()).flatMap(left -> digitsOf(arithmetic.getRight())
                    .filter(right -> left.isDecimal() || right.isDecimal())
                    .flatMap(right -> digitsOf(arithmetic.getOperator(), left, right))
                    .filter(result -> result.whole() + result.fraction() <= MAX_PRECISION));
            default -> Expressions.asColumn(expression).map(columns::get).flatMap(column -> digitsOf(column.type()));
        };
    }

    private static Optional<Digits> digitsOf(ArithmeticBinaryExpression.Operator operator, Digits left, Digits right)
    {
        return switch (operator) {
            case ADD, SUBTRACT -> Optional.of(new Digits(max(left.whole(), right.whole()) + 1, max(left.fraction(), right.fraction()), true));
            case MULTIPLY -> Optional.of(new Digits(left.whole() + right.whole() + 1, left.fraction() + right.fraction(), true));
            default -> Optional.empty();
        };
    }

    private static Optional<Digits> digitsOf(SqlType type)
    {
        Matcher decimal = DECIMAL.matcher(type.text());
        if (decimal.matches()) {
            int scale = Integer.parseInt(decimal.group(2));
            return Optional.of(new Digits(Integer.parseInt(decimal.group(1)) - scale, scale, true));
        }
        return type.isOneOf("integer") ? Optional.of(INTEGER) : Optional.of(BIGINT).filter(_ -> type.isOneOf("bigint"));
    }
}
