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
package io.openivm.rules.derive;

import io.openivm.rules.analysis.Equality;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.ArithmeticBinaryExpression;
import io.trino.sql.tree.Cast;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.FunctionCall;
import io.trino.sql.tree.IntervalField;
import io.trino.sql.tree.IntervalLiteral;
import io.trino.sql.tree.LongLiteral;
import io.trino.sql.tree.SimpleIntervalQualifier;
import io.trino.sql.tree.StringLiteral;
import io.trino.sql.tree.TryExpression;

import java.util.List;
import java.util.Optional;

import static io.openivm.rules.tree.Plans.append;
import static io.openivm.rules.tree.Sql.NOWHERE;
import static io.openivm.rules.tree.Sql.argumentsOf;
import static io.openivm.rules.tree.Sql.call;
import static io.openivm.rules.tree.Sql.cast;
import static io.openivm.rules.tree.Sql.equal;
import static io.openivm.rules.tree.Sql.isNotNull;
import static io.openivm.rules.tree.Sql.minus;
import static io.openivm.rules.tree.Sql.number;
import static io.openivm.rules.tree.Sql.onlyIf;
import static io.openivm.rules.tree.Sql.plus;
import static io.openivm.rules.tree.Sql.string;
import static io.trino.sql.tree.ArithmeticBinaryExpression.Operator.ADD;
import static io.trino.sql.tree.ArithmeticBinaryExpression.Operator.SUBTRACT;

/**
 * Solves a computed key for its stored column, where only one value of that column can give the key's value.
 */
final class Inverses
{
    private static final SqlType VARCHAR = new SqlType("varchar");

    private Inverses() {}

    /**
     * The lookup with one more conjunct, which is on a stored column and which the others imply. The rows gain that column if they lack it.
     */
    static Optional<Probe> solve(Plan large, List<Expression> conjuncts, Plan small)
    {
        for (Equality equality : Equality.between(conjuncts, large, small)) {
            // Only of a column is it known that the comparison will not round or pad the key
            Optional<Probe> solved = small.outputs().stream()
                    .filter(column -> column.ref().equals(equality.right()))
                    .findFirst()
                    .flatMap(value -> ComputedKey.of(large, equality.left()).flatMap(key -> solve(key.value(), key.source(), value.ref(), value.type())
                            .map(source -> new Probe(key.rows(), append(conjuncts, equal(key.source().ref(), new TryExpression(NOWHERE, source)))))));
            if (solved.isPresent()) {
                return solved;
            }
        }
        return Optional.empty();
    }

    /**
     * The conjuncts of {@link #solve}, if the rows need no more columns for them.
     */
    static List<Expression> withImplied(Plan large, List<Expression> conjuncts, Plan small)
    {
        return solve(large, conjuncts, small).filter(solved -> solved.rows().outputs().equals(large.outputs())).map(Probe::conjuncts).orElse(conjuncts);
    }

    // What the source must be for the key to equal the value. Where none can, any result will do
    private static Optional<Expression> solve(Expression key, Column source, Expression value, SqlType type)
    {
        if (key.equals(source.ref())) {
            return Optional.of(value).filter(_ -> isInteger(type) ? isInteger(source.type()) : source.type().isOneOf(type.baseName()));
        }
        return switch (key) {
            case Cast cast when type.isOneOf("varchar") && isTextOf(cast, source) -> Optional.of(cast(value, source.type()));
            case ArithmeticBinaryExpression sum when isShift(sum, type) -> {
                Expression shifted = isInteger(type) ? cast(value, SqlType.BIGINT) : value;
                Expression back = sum.getOperator() == ADD ? minus(shifted, sum.getRight()) : plus(shifted, sum.getRight());
                yield solve(sum.getLeft(), source, isInteger(type) ? back : ifIsDate(back, type), type);
            }
            case FunctionCall call when type.isOneOf("varchar") && call.getName().toString().equals("concat") && call.getArguments().size() == 2 -> {
                yield solveAffix(argumentsOf(call).getFirst(), argumentsOf(call).getLast(), source, value);
            }
            default -> Optional.empty();
        };
    }

    private static Optional<Expression> solveAffix(Expression first, Expression second, Column source, Expression value)
    {
        if (first instanceof StringLiteral) {
            return solve(second, source, call("substr", value, plus(call("length", first), number(1))), VARCHAR);
        }
        if (second instanceof StringLiteral) {
            return solve(first, source, call("substr", value, number(1), minus(call("length", value), call("length", second))), VARCHAR);
        }
        return Optional.empty();
    }

    // Trino notices that a date has overflowed only when it writes it, outside TRY
    private static Expression ifIsDate(Expression day, SqlType type)
    {
        Expression days = call("date_diff", string("day"), cast(string("1970-01-01"), type), day);
        return onlyIf(isNotNull(new TryExpression(NOWHERE, cast(days, SqlType.INTEGER))), day);
    }

    private static boolean isTextOf(Cast cast, Column source)
    {
        return cast.getExpression().equals(source.ref())
                && cast.getType().toString().equalsIgnoreCase(VARCHAR.text())
                && (isInteger(source.type()) || source.type().isOneOf("uuid"));
    }

    private static boolean isShift(ArithmeticBinaryExpression sum, SqlType type)
    {
        boolean isDays = sum.getRight() instanceof IntervalLiteral interval
                && interval.qualifier() instanceof SimpleIntervalQualifier unit
                && unit.getField() instanceof IntervalField.Day;
        return (sum.getOperator() == ADD || sum.getOperator() == SUBTRACT)
                && (isInteger(type) ? sum.getRight() instanceof LongLiteral : type.isOneOf("date") && isDays);
    }

    private static boolean isInteger(SqlType type)
    {
        return type.isOneOf("bigint", "integer");
    }
}
