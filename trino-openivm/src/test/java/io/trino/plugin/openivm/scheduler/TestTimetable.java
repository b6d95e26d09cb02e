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
package io.trino.plugin.openivm.scheduler;

import org.junit.jupiter.api.Test;

import java.time.Duration;
import java.time.Instant;

import static org.assertj.core.api.Assertions.assertThat;

final class TestTimetable
{
    private static final Instant START = Instant.parse("2025-01-01T00:00:00Z");
    private static final Duration LAG = Duration.ofSeconds(100);

    @Test
    void testLeavesTimeForTheRefresh()
    {
        assertThat(Timetable.UNKNOWN.due(LAG)).isBefore(START);
        assertThat(Timetable.UNKNOWN.foundFreshAt(START).due(LAG)).isEqualTo(START.plusSeconds(50));
        assertThat(Timetable.UNKNOWN.refreshed(START, START.plusSeconds(5)).due(LAG)).isEqualTo(START.plusSeconds(70));
        assertThat(Timetable.UNKNOWN.refreshed(START, START.plusSeconds(500)).due(LAG)).isEqualTo(START.plusSeconds(10));
    }

    @Test
    void testBacksOff()
    {
        Timetable timetable = Timetable.UNKNOWN.failedAt(START);
        assertThat(timetable.due(LAG)).isEqualTo(START.plusSeconds(2));
        assertThat(timetable.failedAt(START).failedAt(START).due(LAG)).isEqualTo(START.plusSeconds(8));
        for (int i = 0; i < 100; i++) {
            timetable = timetable.failedAt(START);
        }
        assertThat(timetable.due(LAG)).isEqualTo(START.plusSeconds(600));
        assertThat(timetable.foundFreshAt(START).failures()).isZero();
    }
}
