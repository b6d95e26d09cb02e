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
import com.google.common.collect.ImmutableSet;
import io.openivm.rules.analysis.Clock;
import io.openivm.rules.bind.RowPredicate;
import io.openivm.rules.spi.ClockUse;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.tree.Sql;
import io.trino.sql.SqlFormatter;
import io.trino.sql.tree.ArithmeticBinaryExpression;
import io.trino.sql.tree.Cast;
import io.trino.sql.tree.ComparisonPredicate;
import io.trino.sql.tree.CurrentDate;
import io.trino.sql.tree.CurrentTimestamp;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.FunctionCall;
import io.trino.sql.tree.IntervalField;
import io.trino.sql.tree.IntervalLiteral;
import io.trino.sql.tree.LocalTimestamp;
import io.trino.sql.tree.LogicalExpression;
import io.trino.sql.tree.LongLiteral;
import io.trino.sql.tree.Predicated;
import io.trino.sql.tree.SimpleIntervalQualifier;
import io.trino.sql.tree.StringLiteral;

import java.time.ZoneId;
import java.util.List;
import java.util.Set;

/**
 * Tells the predicates that, once true of a row, stay true as time passes, such as {@code day < current_date - INTERVAL '90' DAY}.
 */
public final class Thawing
{
    private static final Set<String> FIXED_UNITS = ImmutableSet.of("millisecond", "second", "minute", "hour");
    private static final Set<String> LOCAL_UNITS = ImmutableSet.of("day", "week");

    // Elsewhere the local time goes back an hour each year
    private final boolean localTimeRises;

    private Thawing(ZoneId zone)
    {
        localTimeRises = zone.getRules().isFixedOffset();
    }

    /**
     * How finely the clock has to be watched for rows that cease to match.
     */
    public static ClockUse clockUse(RowPredicate predicate, ZoneId zone)
    {
        return new Thawing(zone).staysTrue(predicate.expression()) ? ClockUse.NONE : Clock.useOf(ImmutableList.of(predicate.expression()));
    }

    private boolean staysTrue(Expression predicate)
    {
        return !Clock.isReadBy(predicate) || switch (predicate) {
            case LogicalExpression logical -> logical.getTerms().stream().allMatch(this::staysTrue);
            case Predicated test when test.getPredicate() instanceof ComparisonPredicate comparison -> switch (comparison.getOperator()) {
                case LESS_THAN, LESS_THAN_OR_EQUAL -> !Clock.isReadBy(test.getValue()) && neverFalls(comparison.getRight());
                case GREATER_THAN, GREATER_THAN_OR_EQUAL -> !Clock.isReadBy(comparison.getRight()) && neverFalls(test.getValue());
                default -> false;
            };
            default -> false;
        };
    }

    // A month before the last days of March is the same day, so among those only midnights keep their order
    private boolean neverFalls(Expression value)
    {
        boolean isMidnight = Clock.useOf(ImmutableList.of(value)) == ClockUse.DATE;
        return switch (value) {
            case CurrentDate _, CurrentTimestamp _ -> true;
            case LocalTimestamp _ -> localTimeRises;
            case ArithmeticBinaryExpression sum -> isSum(sum) && neverFalls(sum.getLeft()) && !Clock.isReadBy(sum.getRight())
                    && (isMidnight || sum.getRight() instanceof LongLiteral || isFixedInterval(sum.getRight()));
            case Cast cast -> {
                SqlType type = new SqlType(SqlFormatter.formatSql(cast.getType()));
                yield neverFalls(cast.getExpression()) && (type.isOneOf("date") || (type.isOneOf("timestamp") && (isMidnight || localTimeRises)));
            }
            case FunctionCall call when !call.getArguments().isEmpty() -> {
                List<Expression> arguments = Sql.argumentsOf(call);
                boolean keepsOrder = switch (call.getName().toString()) {
                    case "date", "year", "to_unixtime", "date_trunc" -> true;
                    case "date_add", "date_diff" -> isMidnight || isFixedUnit(arguments.getFirst());
                    default -> false;
                };
                yield keepsOrder && neverFalls(arguments.getLast()) && arguments.stream().limit(arguments.size() - 1).noneMatch(Clock::isReadBy);
            }
            default -> false;
        };
    }

    private static boolean isSum(ArithmeticBinaryExpression arithmetic)
    {
        return arithmetic.getOperator() == ArithmeticBinaryExpression.Operator.ADD || arithmetic.getOperator() == ArithmeticBinaryExpression.Operator.SUBTRACT;
    }

    private static boolean isFixedInterval(Expression value)
    {
        return value instanceof IntervalLiteral interval
                && interval.qualifier() instanceof SimpleIntervalQualifier qualifier
                && !(qualifier.getField() instanceof IntervalField.Year || qualifier.getField() instanceof IntervalField.Month);
    }

    private boolean isFixedUnit(Expression unit)
    {
        return unit instanceof StringLiteral name && (FIXED_UNITS.contains(name.getValue()) || (localTimeRises && LOCAL_UNITS.contains(name.getValue())));
    }
}
