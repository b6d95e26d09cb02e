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
package io.trino.plugin.openivm.base;

import com.cronutils.model.CronType;
import com.cronutils.model.definition.CronDefinitionBuilder;
import com.cronutils.model.time.ExecutionTime;
import com.cronutils.parser.CronParser;
import io.trino.spi.TrinoException;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import static io.trino.spi.StandardErrorCode.INVALID_MATERIALIZED_VIEW_PROPERTY;
import static java.time.ZoneOffset.UTC;
import static java.time.temporal.ChronoUnit.MINUTES;
import static java.util.Objects.requireNonNull;

/**
 * The times that five cron fields name. The library only matches the readings of a wall clock; what happens when that clock is
 * set is decided here, as in Vixie cron. A time that is skipped comes at the end of the gap, and one that is repeated comes only
 * the first time. A schedule for every hour goes on as the clock does.
 */
public final class CronSchedule
{
    private static final CronParser PARSER = new CronParser(CronDefinitionBuilder.instanceDefinitionFor(CronType.UNIX));
    private static final Pattern FIVE_FIELDS = Pattern.compile("\\s*(?:[\\w*,/-]+\\s+)(?<hours>[\\w*,/-]+)(?:\\s+[\\w*,/-]+){3}\\s*");

    private final ExecutionTime times;
    private final boolean everyHour;

    private CronSchedule(ExecutionTime times, boolean everyHour)
    {
        this.times = requireNonNull(times, "times is null");
        this.everyHour = everyHour;
    }

    public static CronSchedule parse(String text)
    {
        Matcher fields = FIVE_FIELDS.matcher(text);
        if (!fields.matches()) {
            throw invalid(text, "write the five fields minute, hour, day of month, month and day of week, such as '30 2 * * MON-FRI'", null);
        }
        ExecutionTime times;
        try {
            times = ExecutionTime.forCron(PARSER.parse(text));
        }
        catch (RuntimeException e) {
            throw invalid(text, e.getMessage(), e);
        }
        if (times.nextExecution(Instant.EPOCH.atZone(UTC)).isEmpty()) {
            throw invalid(text, "no date matches it", null);
        }
        return new CronSchedule(times, fields.group("hours").equals("*"));
    }

    /**
     * The first time that is later than the given one.
     */
    public Instant next(Instant after, ZoneId zone)
    {
        ZoneRules rules = zone.getRules();
        Instant from = after;
        LocalDateTime passed = LocalDateTime.ofInstant(after, zone);
        while (true) {
            ZoneOffset offset = rules.getOffset(from);
            LocalDateTime reading = nextReading(passed);
            ZoneOffsetTransition change = rules.nextTransition(from);
            if (change == null || reading.isBefore(change.getDateTimeBefore())) {
                if (everyHour || rules.getValidOffsets(reading).getFirst().equals(offset)) {
                    return reading.toInstant(offset);
                }
                passed = reading;
            }
            else if (!everyHour && reading.isBefore(change.getDateTimeAfter())) {
                return change.getInstant();
            }
            else {
                from = change.getInstant();
                passed = change.getDateTimeAfter().minusMinutes(1);
            }
        }
    }

    private LocalDateTime nextReading(LocalDateTime after)
    {
        return times.nextExecution(after.truncatedTo(MINUTES).atZone(UTC)).orElseThrow().toLocalDateTime();
    }

    private static TrinoException invalid(String text, String reason, Throwable cause)
    {
        return new TrinoException(INVALID_MATERIALIZED_VIEW_PROPERTY, "'%s' is not a cron schedule: %s".formatted(text, reason), cause);
    }
}
