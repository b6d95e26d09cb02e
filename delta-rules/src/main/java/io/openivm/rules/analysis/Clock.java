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

import com.google.common.collect.ImmutableList;
import io.openivm.rules.spi.ClockUse;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.CurrentDate;
import io.trino.sql.tree.CurrentTimestamp;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.GenericLiteral;
import io.trino.sql.tree.LocalTimestamp;
import io.trino.sql.util.AstUtils;

import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;

import static io.openivm.rules.tree.Plans.mapExpressions;
import static io.openivm.rules.tree.Plans.nodesOf;
import static io.openivm.rules.tree.Sql.NOWHERE;
import static io.openivm.rules.tree.Sql.call;
import static io.openivm.rules.tree.Sql.cast;
import static io.openivm.rules.tree.Sql.string;
import static java.time.temporal.ChronoField.NANO_OF_SECOND;

/**
 * The expressions that read the clock.
 */
public final class Clock
{
    private static final int DEFAULT_PRECISION = 3;
    private static final DateTimeFormatter TIMESTAMP = new DateTimeFormatterBuilder()
            .appendPattern("uuuu-MM-dd HH:mm:ss")
            .appendFraction(NANO_OF_SECOND, 9, 9, true)
            .toFormatter(Locale.ROOT);

    private Clock() {}

    public static ClockUse useOf(Collection<Expression> expressions)
    {
        return expressions.stream()
                .flatMap(AstUtils::preOrder)
                .map(node -> switch (node) {
                    case CurrentDate _ -> ClockUse.DATE;
                    case CurrentTimestamp _, LocalTimestamp _ -> ClockUse.INSTANT;
                    default -> ClockUse.NONE;
                })
                .max(Comparator.naturalOrder())
                .orElse(ClockUse.NONE);
    }

    public static boolean isReadBy(Expression expression)
    {
        return useOf(ImmutableList.of(expression)) != ClockUse.NONE;
    }

    /**
     * The expression as it was, or is, at that time. The time is not asked for unless the expression reads it.
     */
    public static Expression at(Expression expression, Supplier<ZonedDateTime> time)
    {
        return Expressions.replace(expression, node -> switch (node) {
            case CurrentDate _ -> Optional.of(new GenericLiteral(NOWHERE, "DATE", time.get().toLocalDate().toString()));
            case CurrentTimestamp now -> Optional.of(cast(zoned(time.get()), type("timestamp(%s) with time zone", now.getPrecision())));
            case LocalTimestamp now -> Optional.of(cast(timestamp(TIMESTAMP.format(time.get())), type("timestamp(%s)", now.getPrecision())));
            default -> Optional.empty();
        });
    }

    /**
     * How finely the plan follows the clock outside its filters. There any row may change with it, so no delta follows it.
     */
    public static ClockUse useOutsideFilters(Plan plan)
    {
        return useOf(nodesOf(plan).stream().filter(node -> !(node instanceof Plan.Filter)).flatMap(node -> node.expressions().stream()).toList());
    }

    /**
     * The plan with that time wherever it still reads the clock.
     */
    public static Plan at(Plan plan, Supplier<ZonedDateTime> time)
    {
        boolean readsClock = nodesOf(plan).stream().anyMatch(node -> useOf(node.expressions()) != ClockUse.NONE);
        return readsClock ? mapExpressions(plan, expression -> at(expression, time)) : plan;
    }

    private static SqlType type(String format, Optional<Integer> precision)
    {
        return new SqlType(format.formatted(precision.orElse(DEFAULT_PRECISION)));
    }

    // By way of UTC, because a local time is ambiguous in the hour that repeats
    private static Expression zoned(ZonedDateTime time)
    {
        String zone = time.getZone().equals(ZoneOffset.UTC) ? "UTC" : time.getZone().getId();
        return call("at_timezone", timestamp(TIMESTAMP.format(time.withZoneSameInstant(ZoneOffset.UTC)) + " UTC"), string(zone));
    }

    private static Expression timestamp(String text)
    {
        return new GenericLiteral(NOWHERE, "TIMESTAMP", text);
    }
}
