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
package io.trino.plugin.openivm.source;

import com.google.common.collect.Comparators;
import com.google.common.collect.ImmutableMap;
import io.openivm.rules.spi.ClockUse;
import io.openivm.rules.spi.Input;
import io.openivm.state.record.Frontier;
import io.trino.plugin.openivm.plan.Dependencies;
import io.trino.plugin.openivm.view.AppliedFreeze;
import io.trino.plugin.openivm.view.MaterializedView;

import java.time.Instant;
import java.time.LocalDate;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;

import static java.util.Objects.requireNonNull;

/**
 * What has happened to the things that a view reads since its last refresh.
 *
 * @param obstacle the first reason why the delta plan cannot carry on from all that is stored
 * @param sources those of the last frontier whose changes are known
 * @param clock the instant that a refresh would use
 */
public record Inspection(MaterializedView view, Optional<Obstacle> obstacle, Map<Input.Source, TableChange> sources, Instant clock)
{
    public Inspection
    {
        requireNonNull(view, "view is null");
        requireNonNull(obstacle, "obstacle is null");
        sources = ImmutableMap.copyOf(sources);
        requireNonNull(clock, "clock is null");
    }

    public record Obstacle(ReasonCode code, String reason) {}

    /**
     * Whether stored stages still mean what their signatures say. Those that read no source depend on this too.
     */
    public boolean trustsSignatures()
    {
        return view.lastFrontier().isPresent() && (obstacle.isEmpty() || !sources.isEmpty());
    }

    /**
     * Whether a refresh is known to have something to do.
     */
    public boolean isStale()
    {
        return obstacle.isPresent() ||
                AppliedFreeze.isOutdated(view) ||
                sources.values().stream().anyMatch(source -> !source.diff().isEmpty()) ||
                (clockUse() == ClockUse.DATE && !day(clock).equals(day(frontier().clock())));
    }

    /**
     * Whether only running the plan can tell if the rows are still right.
     */
    public boolean isUnknowable()
    {
        return dependencies().alwaysRuns() || clockUse() == ClockUse.INSTANT;
    }

    public boolean mayHaveChanged()
    {
        return isStale() || isUnknowable();
    }

    /**
     * A time at which the stored rows were still right: the last such time, where commits tell it.
     */
    public Instant staleSince()
    {
        Instant refreshedAt = view.frontier().map(Frontier::refreshedAt).orElse(Instant.EPOCH);
        if (obstacle.isPresent() || AppliedFreeze.isOutdated(view) || isUnknowable()) {
            return refreshedAt;
        }
        Stream<Instant> changes = sources.values().stream()
                .filter(source -> !source.diff().isEmpty())
                .map(source -> source.firstChange().orElse(refreshedAt));
        Stream<Instant> midnight = clockUse() == ClockUse.DATE
                ? Stream.of(day(frontier().clock()).plusDays(1).atStartOfDay(view.timeZone()).toInstant())
                : Stream.empty();
        return Stream.concat(changes, midnight).min(Comparator.naturalOrder()).orElse(clock);
    }

    public OptionalLong consumed(Input.Source source)
    {
        return view.lastFrontier().stream()
                .flatMap(frontier -> frontier.sources().stream())
                .filter(position -> isSameTable(Inspector.sourceOf(position), source))
                .flatMapToLong(position -> position.snapshotId().stream())
                .findFirst();
    }

    /**
     * The changes of a source, which the last query may have named through another catalog.
     */
    public Optional<TableChange> changeOf(Input.Source source)
    {
        return sources.entrySet().stream()
                .filter(known -> isSameTable(known.getKey(), source))
                .map(Map.Entry::getValue)
                .findFirst();
    }

    private static boolean isSameTable(Input.Source one, Input.Source other)
    {
        return one.name().schema().equals(other.name().schema()) && one.name().table().equals(other.name().table()) && one.ref().equals(other.ref());
    }

    private ClockUse clockUse()
    {
        return Comparators.max(dependencies().clockUse(), AppliedFreeze.clockUseOf(frontier()));
    }

    private LocalDate day(Instant instant)
    {
        return LocalDate.ofInstant(instant, view.timeZone());
    }

    Frontier frontier()
    {
        return view.frontier().orElseThrow();
    }

    Dependencies dependencies()
    {
        return Dependencies.of(frontier());
    }
}
