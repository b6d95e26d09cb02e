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

import com.google.common.collect.Comparators;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.Stream;

import static java.util.Comparator.naturalOrder;

/**
 * When a view is next looked at.
 *
 * @param freshAt the last time at which the stored rows are known to have been current
 * @param refreshTime what the last refresh took, with the views under it
 * @param failures how many attempts in a row have failed
 */
record Timetable(Optional<Instant> freshAt, Duration refreshTime, int failures, Instant notBefore)
{
    static final Timetable UNKNOWN = new Timetable(Optional.empty(), Duration.ZERO, 0, Instant.EPOCH);

    private static final Duration FIRST_BACKOFF = Duration.ofSeconds(2);
    private static final Duration LONGEST_BACKOFF = Duration.ofMinutes(10);

    /**
     * The earlier of the times that the target lag and the schedule ask for. Several missed times of a schedule count as one.
     */
    Instant due(Demand demand)
    {
        Optional<Instant> scheduled = freshAt.flatMap(demand::scheduledAfter).map(time -> Comparators.max(time, notBefore));
        return Stream.concat(demand.targetLag().map(this::due).stream(), scheduled.stream()).min(naturalOrder()).orElse(notBefore);
    }

    /**
     * A change made just after {@code freshAt} must be in the view one target lag later. This leaves a fifth of the lag
     * for waiting, and room for a refresh twice as slow as the last. Until one has been timed, it leaves half of the lag.
     */
    Instant due(Duration targetLag)
    {
        Duration reserve = refreshTime.isZero() ? targetLag.dividedBy(2) : targetLag.dividedBy(5).plus(refreshTime.multipliedBy(2));
        Duration interval = Comparators.max(targetLag.minus(reserve), targetLag.dividedBy(10));
        return freshAt.map(time -> Comparators.max(time.plus(interval), notBefore)).orElse(notBefore);
    }

    Timetable foundFreshAt(Instant time)
    {
        return new Timetable(Optional.of(time), refreshTime, 0, Instant.EPOCH);
    }

    Timetable refreshed(Instant start, Instant end)
    {
        return new Timetable(Optional.of(start), Duration.between(start, end), 0, Instant.EPOCH);
    }

    Timetable failedAt(Instant time)
    {
        Duration backoff = Comparators.min(FIRST_BACKOFF.multipliedBy(1L << Math.min(failures, 20)), LONGEST_BACKOFF);
        return new Timetable(freshAt, refreshTime, failures + 1, time.plus(backoff));
    }
}
