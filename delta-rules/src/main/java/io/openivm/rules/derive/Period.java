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

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Cast;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.FunctionCall;
import io.trino.sql.tree.StringLiteral;

import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

import static io.openivm.rules.tree.Plans.append;
import static io.openivm.rules.tree.Sql.and;
import static io.openivm.rules.tree.Sql.argumentsOf;
import static io.openivm.rules.tree.Sql.atMost;
import static io.openivm.rules.tree.Sql.call;
import static io.openivm.rules.tree.Sql.cast;
import static io.openivm.rules.tree.Sql.coalesce;
import static io.openivm.rules.tree.Sql.isNotNull;
import static io.openivm.rules.tree.Sql.isNull;
import static io.openivm.rules.tree.Sql.less;
import static io.openivm.rules.tree.Sql.minus;
import static io.openivm.rules.tree.Sql.number;
import static io.openivm.rules.tree.Sql.or;
import static io.openivm.rules.tree.Sql.string;
import static java.util.Comparator.comparingLong;
import static java.util.Locale.ENGLISH;

/**
 * A key that names the day, week, month or year of a stored time. Files know nothing of the key, but its values give a range of times.
 *
 * @param days the most that one period has
 * @param isYearNumber whether the key is a number, and not the start of its period
 */
public record Period(ComputedKey key, int days, boolean isYearNumber)
{
    private static final SqlType DATE = new SqlType("date");
    private static final SqlType TIMESTAMP = new SqlType("timestamp");
    private static final Map<String, Integer> DAYS = ImmutableMap.of("minute", 1, "hour", 1, "day", 1, "week", 7, "month", 31, "quarter", 92, "year", 366);
    private static final Map<String, Integer> PER_DAY = ImmutableMap.of("minute", 24 * 60, "hour", 24);
    private static final Range<Long> NEAR_DAYS = Range.closed(LocalDate.of(1, 1, 1).toEpochDay(), LocalDate.of(9999, 12, 31).toEpochDay());
    private static final Expression FIRST_DAY = date(NEAR_DAYS.lowerEndpoint());
    private static final Expression LAST_DAY = date(NEAR_DAYS.upperEndpoint());
    // Each row of a file that is read is compared with them all
    private static final int MAX_RANGES = 20;
    // How far the same instant's date differs between two time zones
    private static final int DAYS_BETWEEN_ZONES = 2;

    public static Optional<Period> of(ComputedKey key)
    {
        if (!key.source().type().isOneOf("date", "timestamp")) {
            return Optional.empty();
        }
        Expression time = key.source().ref();
        if (key.value().equals(call("year", time))) {
            return Optional.of(new Period(key, DAYS.get("year"), true));
        }
        return days(key.value(), time).map(days -> new Period(key, days, false));
    }

    private static Optional<Integer> days(Expression value, Expression time)
    {
        if (value instanceof Cast cast && cast.getType().toString().equalsIgnoreCase(DATE.text())) {
            return daysOfDate(cast.getExpression(), time);
        }
        if (!(value instanceof FunctionCall call)) {
            return Optional.empty();
        }
        List<Expression> arguments = argumentsOf(call);
        return switch (call.getName().toString()) {
            case "date" -> daysOfDate(arguments.getFirst(), time);
            case "date_trunc" -> arguments.getFirst() instanceof StringLiteral unit && arguments.getLast().equals(time)
                    ? Optional.ofNullable(DAYS.get(unit.getValue().toLowerCase(ENGLISH)))
                    : Optional.empty();
            default -> Optional.empty();
        };
    }

    /**
     * Into how many periods the value cuts a day.
     */
    public static int perDay(Expression value)
    {
        return value instanceof FunctionCall call && argumentsOf(call).getFirst() instanceof StringLiteral unit
                ? PER_DAY.getOrDefault(unit.getValue().toLowerCase(ENGLISH), 1)
                : 1;
    }

    private static Optional<Integer> daysOfDate(Expression operand, Expression time)
    {
        return operand.equals(time) ? Optional.of(1) : days(operand, time);
    }

    /**
     * Narrows a lookup to the times around the periods of the small side.
     *
     * @param value the small side's key. Where it is NULL, only NULL and far times are looked for
     * @param hasSameType whether that has the type of this key. It might otherwise be the same instant in any time zone
     */
    Probe narrow(Expression value, boolean hasSameType, Function<Plan, Probe> lookup)
    {
        Range<Integer> reach = reach(hasSameType);
        KeyRange range = new KeyRange(
                key.source(),
                asTime(coalesce(plusDays(firstDay(value), reach.lowerEndpoint()), LAST_DAY)),
                asTime(coalesce(plusDays(firstDay(value), reach.upperEndpoint()), FIRST_DAY)));
        return range.withInlineBounds(range.narrow(key.rows(), lookup));
    }

    /**
     * The first day of each period that some rows name, counted from 1970.
     *
     * @param value over those rows, with the type of this key
     */
    Plan survey(Expression value, Plan rows)
    {
        Assignment day = Assignment.of("day", SqlType.BIGINT, call("date_diff", string("day"), date(0), firstDay(value)));
        Plan known = new Plan.Filter(new Plan.Project(rows, ImmutableList.of(day)), isNotNull(day.column().ref()));
        return new Plan.Aggregate(known, known.outputs(), ImmutableList.of());
    }

    /**
     * The rows of the periods that a {@link #survey} found, those without a time, and perhaps more.
     */
    Plan rowsIn(List<Long> firstDays)
    {
        Range<Integer> reach = reach(true);
        RangeSet<Long> ranges = TreeRangeSet.create();
        firstDays.forEach(day -> ranges.add(Range.closedOpen(day + reach.lowerEndpoint(), day + reach.upperEndpoint())));
        if (!ranges.isEmpty()) {
            ranges.complement().subRangeSet(ranges.span()).asRanges().stream()
                    .sorted(comparingLong(gap -> gap.lowerEndpoint() - gap.upperEndpoint()))
                    .skip(MAX_RANGES - 1)
                    .toList()
                    .forEach(ranges::add);
        }
        return new Plan.Filter(key.rows(), or(append(ranges.asRanges().stream().map(this::isIn).toList(), isNull(key.source().ref()))));
    }

    // The first and the last day stand for all that lie beyond them too
    private Expression isIn(Range<Long> days)
    {
        List<Expression> bounds = new ArrayList<>();
        if (days.lowerEndpoint() > NEAR_DAYS.lowerEndpoint()) {
            bounds.add(atMost(asTime(date(days.lowerEndpoint())), key.source().ref()));
        }
        if (NEAR_DAYS.contains(days.upperEndpoint())) {
            bounds.add(less(key.source().ref(), asTime(date(days.upperEndpoint()))));
        }
        return and(bounds);
    }

    private Expression firstDay(Expression value)
    {
        return isYearNumber
                ? call("date_add", string("year"), minus(cast(within(value, number(1), number(9999)), SqlType.BIGINT), number(1)), FIRST_DAY)
                : within(cast(value, DATE), FIRST_DAY, LAST_DAY);
    }

    // The days that have the times of a period, counted from its first
    private Range<Integer> reach(boolean hasSameType)
    {
        int before = (key.source().type().isZoned() ? 1 : 0) + (hasSameType ? 0 : DAYS_BETWEEN_ZONES);
        return Range.closedOpen(-before, days + (before == 0 ? 0 : before + DAYS_BETWEEN_ZONES));
    }

    private static Expression date(long day)
    {
        return cast(string(LocalDate.ofEpochDay(day).toString()), DATE);
    }

    private Expression asTime(Expression day)
    {
        SqlType type = key.source().type();
        return cast(type.isZoned() ? call("with_timezone", cast(day, TIMESTAMP), string("UTC")) : day, type);
    }

    private static Expression plusDays(Expression day, int days)
    {
        return call("date_add", string("day"), number(days), day);
    }

    private static Expression within(Expression value, Expression least, Expression greatest)
    {
        return call("least", call("greatest", value, least), greatest);
    }
}
