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

import com.google.common.base.Splitter;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneId;

import static io.trino.spi.StandardErrorCode.INVALID_MATERIALIZED_VIEW_PROPERTY;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static org.assertj.core.api.Assertions.assertThat;

final class TestCronSchedule
{
    private static final ZoneId OSLO = ZoneId.of("Europe/Oslo");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                                            0 3 * * *         | 2026-01-10T03:00+01:00       | 2026-01-11T03:00+01:00 2026-01-12T03:00+01:00
                                            * * * * *         | 2026-01-10T02:59:59.9+01:00  | 2026-01-10T03:00+01:00 2026-01-10T03:01+01:00
                                            0 9 * * mon-FRI   | 2026-01-09T09:00+01:00       | 2026-01-12T09:00+01:00 2026-01-13T09:00+01:00
                                            0 0 * * 0         | 2026-01-09T09:00+01:00       | 2026-01-11T00:00+01:00 2026-01-18T00:00+01:00
                                            0 0 * * 6-7       | 2026-01-09T09:00+01:00       | 2026-01-10T00:00+01:00 2026-01-11T00:00+01:00 2026-01-17T00:00+01:00
                                            0 0 * * 0-1       | 2026-01-09T09:00+01:00       | 2026-01-11T00:00+01:00 2026-01-12T00:00+01:00 2026-01-18T00:00+01:00
                                            0 0 13 * 5        | 2026-01-09T09:00+01:00       | 2026-01-13T00:00+01:00 2026-01-16T00:00+01:00
                                            0 0 31 * *        | 2026-01-31T09:00+01:00       | 2026-03-31T00:00+02:00 2026-05-31T00:00+02:00
                                            0 0 29 FEB *      | 2026-01-09T09:00+01:00       | 2028-02-29T00:00+01:00 2032-02-29T00:00+01:00
                                            5,10 8-12/4 * * * | 2026-01-09T08:05+01:00       | 2026-01-09T08:10+01:00 2026-01-09T12:05+01:00
                                            30 2 * * *        | 2026-03-28T02:30+01:00       | 2026-03-29T03:00+02:00 2026-03-30T02:30+02:00
                                            0 2,3 * * *       | 2026-03-29T00:00+01:00       | 2026-03-29T03:00+02:00 2026-03-30T02:00+02:00
                                            30 * * * *        | 2026-03-29T01:00+01:00       | 2026-03-29T01:30+01:00 2026-03-29T03:30+02:00
                                            30 2 * * *        | 2026-10-24T02:30+02:00       | 2026-10-25T02:30+02:00 2026-10-26T02:30+01:00
                                            30 2 * * *        | 2026-10-25T02:10+01:00       | 2026-10-26T02:30+01:00
                                            0 3 * * *         | 2026-10-24T03:00+02:00       | 2026-10-25T03:00+01:00 2026-10-26T03:00+01:00
                                            */30 * * * *      | 2026-10-25T02:00+02:00       | 2026-10-25T02:30+02:00 2026-10-25T02:00+01:00 2026-10-25T02:30+01:00 2026-10-25T03:00+01:00
                                            """)
    void testNextTimes(String text, OffsetDateTime start, String expected)
    {
        CronSchedule schedule = CronSchedule.parse(text);
        Instant time = start.toInstant();
        for (String next : Splitter.on(' ').split(expected)) {
            time = schedule.next(time, OSLO);
            assertThat(time.atZone(OSLO).toOffsetDateTime()).hasToString(next);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {
            "", "@daily", "* * * *", "0 0 3 * * *", "60 * * * *", "0 24 * * *", "*/0 * * * *", "0 0 0 * *", "0 0 * 13 *", "0 0 * * 8",
            "0 0 30 2 *", "0 0 L * *", "a b c d e", "5- * * * *", ", * * * *", "0 1|2 * * *", "99999999999 * * * *",
    })
    void testMistakes(String text)
    {
        assertTrinoExceptionThrownBy(() -> CronSchedule.parse(text))
                .hasErrorCode(INVALID_MATERIALIZED_VIEW_PROPERTY)
                .hasMessageStartingWith("'%s' is not a cron schedule: ".formatted(text));
    }
}
