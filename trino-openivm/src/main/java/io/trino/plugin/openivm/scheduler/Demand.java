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

import io.openivm.state.record.ViewDefinition;
import io.trino.plugin.openivm.base.CronSchedule;
import io.trino.plugin.openivm.view.ViewOptions;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Optional;

import static java.util.Objects.requireNonNull;

/**
 * What a view's properties ask of the scheduler.
 */
record Demand(String owner, Optional<Duration> targetLag, Optional<CronSchedule> schedule, ZoneId timeZone)
{
    Demand
    {
        requireNonNull(owner, "owner is null");
        requireNonNull(targetLag, "targetLag is null");
        requireNonNull(schedule, "schedule is null");
        requireNonNull(timeZone, "timeZone is null");
    }

    /**
     * Empty for a view that is not to be refreshed in the background.
     */
    static Optional<Demand> of(ViewDefinition definition)
    {
        ViewOptions options = new ViewOptions(definition.properties());
        if (!isMadeBy(options)) {
            return Optional.empty();
        }
        Optional<CronSchedule> schedule = options.refreshSchedule().map(CronSchedule::parse);
        return Optional.of(new Demand(definition.owner().orElseThrow(), options.targetLag(), schedule, ZoneId.of(definition.timeZone())));
    }

    static boolean isMadeBy(ViewOptions options)
    {
        return !options.paused() && (options.targetLag().isPresent() || options.refreshSchedule().isPresent());
    }

    Optional<Instant> scheduledAfter(Instant time)
    {
        return schedule.map(times -> times.next(time, timeZone));
    }
}
