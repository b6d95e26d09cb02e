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
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Maps;
import io.airlift.log.Logger;
import io.openivm.rules.spi.ClockUse;
import io.openivm.state.record.Frontier;
import io.trino.plugin.openivm.pipeline.Lineage;
import io.trino.plugin.openivm.plan.Dependencies;
import io.trino.plugin.openivm.source.FreshnessChecker;
import io.trino.plugin.openivm.source.Inspector;
import io.trino.plugin.openivm.source.SourceSnapshots;
import io.trino.plugin.openivm.view.MaterializedView;
import io.trino.plugin.openivm.view.ViewCatalog;
import io.trino.plugin.openivm.view.ViewCatalogFactory;
import io.trino.spi.connector.SchemaTableName;

import java.time.Clock;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Comparator.naturalOrder;
import static java.util.Objects.requireNonNull;

/**
 * Finds out from metadata whether a view, or one under it, has something to catch up with.
 */
final class Lookout
{
    private static final Logger log = Logger.get(Lookout.class);

    private final ViewCatalogFactory catalogs;
    private final BackgroundRefresher refresher;
    private final FreshnessChecker freshness;
    private final SourceVersions versions;
    private final Clock clock;

    /**
     * @param time when the views were found to have nothing to do
     * @param watch empty where only another inspection can tell whether that still holds
     */
    record Idle(Instant time, Optional<Watch> watch) {}

    Lookout(ViewCatalogFactory catalogs, BackgroundRefresher refresher, FreshnessChecker freshness, Clock clock)
    {
        this.catalogs = requireNonNull(catalogs, "catalogs is null");
        this.refresher = requireNonNull(refresher, "refresher is null");
        this.freshness = requireNonNull(freshness, "freshness is null");
        this.clock = requireNonNull(clock, "clock is null");
        this.versions = new SourceVersions(catalogs, clock);
    }

    /**
     * Empty if the watch no longer holds.
     *
     * @param isRecent whether a reading of a source from that time will do
     */
    Optional<Idle> confirm(Watch watch, String owner, Predicate<Instant> isRecent)
    {
        Instant freshAt = clock.instant();
        if (!freshAt.isBefore(watch.until())) {
            return Optional.empty();
        }
        for (Map.Entry<SchemaTableName, String> source : watch.sources().entrySet()) {
            SourceVersions.Reading reading = versions.read(owner, source.getKey(), isRecent);
            if (!reading.version().equals(source.getValue())) {
                return Optional.empty();
            }
            freshAt = Comparators.min(freshAt, reading.time());
        }
        return Optional.of(new Idle(freshAt, Optional.of(watch)));
    }

    /**
     * Opens the view and all that is under it. Empty if there is work.
     */
    Optional<Idle> inspect(SchemaTableName name, String owner)
    {
        Instant now = clock.instant();
        ViewCatalog catalog = catalogs.openAs(owner);
        Optional<MaterializedView> top = catalog.find(name).filter(view -> Demand.isMadeBy(view.options()));
        if (top.isEmpty()) {
            return Optional.empty();
        }
        Lineage lineage = new Lineage(catalog);
        Set<SchemaTableName> names = lineage.withUpstream(ImmutableSet.of(name));
        // Before the inspection, which opens ordinary views anew
        Map<SchemaTableName, String> sources = Maps.toMap(
                names.stream().flatMap(view -> lineage.reads(view).stream()).collect(toImmutableSet()),
                source -> SourceVersions.versionOf(catalog, source));
        sources.forEach((source, version) -> versions.record(owner, source, new SourceVersions.Reading(version, now)));
        if (names.stream().anyMatch(view -> refresher.isDue(catalog, view, new SourceSnapshots()))) {
            return Optional.empty();
        }

        List<MaterializedView> views = names.stream().map(catalog::get).filter(view -> !view.options().paused()).collect(toImmutableList());
        if (!views.stream().allMatch(view -> isWatchable(catalog, view, sources.keySet()))) {
            return Optional.of(new Idle(now, Optional.empty()));
        }
        Instant until = views.stream().filter(Lookout::readsDate).map(view -> midnightAfter(now, view.timeZone())).min(naturalOrder()).orElse(Instant.MAX);
        return Optional.of(new Idle(now, Optional.of(new Watch(SourceVersions.versionOf(top.orElseThrow().stored().table()), sources, until))));
    }

    /**
     * Empty if the view is fresh, has no rows, or cannot be inspected.
     */
    Optional<Instant> staleSince(SchemaTableName name, String owner)
    {
        try {
            ViewCatalog catalog = catalogs.openAs(owner);
            return catalog.find(name).flatMap(view -> freshness.check(catalog, view).getLastKnownFreshTime());
        }
        catch (RuntimeException e) {
            log.debug(e, "Cannot tell whether materialized view %s has missed its schedule", name);
            return Optional.empty();
        }
    }

    // A function of a catalog has no version. And the lineage lacks the inputs of a view that it failed to read.
    private static boolean isWatchable(ViewCatalog catalog, MaterializedView view, Set<SchemaTableName> watched)
    {
        Frontier frontier = view.frontier().orElseThrow();
        return Dependencies.of(frontier).functions().isEmpty() && frontier.sources().stream()
                .allMatch(source -> catalog.localName(Inspector.sourceOf(source).name()).filter(watched::contains).isPresent());
    }

    private static boolean readsDate(MaterializedView view)
    {
        return Dependencies.of(view.frontier().orElseThrow()).clockUse() != ClockUse.NONE || view.options().frozenWhere().isPresent();
    }

    private static Instant midnightAfter(Instant time, ZoneId zone)
    {
        return LocalDate.ofInstant(time, zone).plusDays(1).atStartOfDay(zone).toInstant();
    }
}
