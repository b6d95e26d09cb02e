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
package io.trino.plugin.openivm.upkeep;

import com.google.inject.Inject;
import io.openivm.state.diff.LiveFile;
import io.openivm.state.upkeep.Compaction;
import io.openivm.state.upkeep.DistinctCounts;
import io.openivm.state.upkeep.Retention;
import io.trino.plugin.openivm.base.BackgroundConfig;
import io.trino.plugin.openivm.base.Cancellation;
import io.trino.plugin.openivm.index.IndexUpkeep;
import io.trino.plugin.openivm.refresh.Replanner;
import io.trino.plugin.openivm.refresh.ViewLocks;
import io.trino.plugin.openivm.view.MaterializedView;
import io.trino.plugin.openivm.view.ViewCatalog;
import io.trino.plugin.openivm.view.ViewCatalogFactory;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.BiPredicate;

import static java.util.Objects.requireNonNull;

/**
 * The steps that tidy the tables of one view, as its owner. None changes its rows.
 */
public class ViewUpkeep
{
    private static final int MIN_EXPIRED_SNAPSHOTS = UpkeepQueue.REFRESHES_PER_BATCH / 2;

    private final ViewCatalogFactory catalogs;
    private final TableUpkeep upkeep;
    private final ConsumedSnapshots consumedSnapshots;
    private final SnapshotLeases leases;
    private final Replanner replanner;
    private final IndexUpkeep indexes;
    private final ViewLocks locks;
    private final Clock clock;
    private final Duration snapshotRetention;
    private final int recentSnapshots;
    private final Duration leftoverRetention;

    @Inject
    public ViewUpkeep(
            ViewCatalogFactory catalogs,
            TableUpkeep upkeep,
            ConsumedSnapshots consumedSnapshots,
            SnapshotLeases leases,
            Replanner replanner,
            IndexUpkeep indexes,
            ViewLocks locks,
            Clock clock,
            BackgroundConfig config)
    {
        this.catalogs = requireNonNull(catalogs, "catalogs is null");
        this.upkeep = requireNonNull(upkeep, "upkeep is null");
        this.consumedSnapshots = requireNonNull(consumedSnapshots, "consumedSnapshots is null");
        this.leases = requireNonNull(leases, "leases is null");
        this.replanner = requireNonNull(replanner, "replanner is null");
        this.indexes = requireNonNull(indexes, "indexes is null");
        this.locks = requireNonNull(locks, "locks is null");
        this.clock = requireNonNull(clock, "clock is null");
        this.snapshotRetention = config.getSnapshotRetention().toJavaTime();
        this.recentSnapshots = config.getRecentSnapshots();
        this.leftoverRetention = config.getLeftoverRetention().toJavaTime();
    }

    public void everything(MaterializedView view, Cancellation cancellation)
    {
        compact(view, cancellation);
        expire(view, cancellation);
        step(view, cancellation, (catalog, current) -> upkeep.removeLeftovers(catalog, current, clock.instant().minus(leftoverRetention)));
        replan(view, cancellation);
        count(view, DistinctCounts::isOutdated, cancellation);
        indexes.everything(view, cancellation);
    }

    /**
     * What is worth doing after a few refreshes. Expiry lists the catalog, so it waits until it has a batch to remove.
     * It comes first, since the next refresh may interrupt the rest.
     */
    void routine(MaterializedView view, Cancellation cancellation)
    {
        if (retention().unwanted(view.stored().table()).size() >= MIN_EXPIRED_SNAPSHOTS) {
            expire(view, cancellation);
        }
        compact(view, cancellation);
        replan(view, cancellation);
        count(view, DistinctCounts::isOutgrown, cancellation);
        indexes.routine(view, cancellation);
    }

    private void replan(MaterializedView view, Cancellation cancellation)
    {
        step(view, cancellation, (catalog, current) -> replanner.reconsider(catalog, current, cancellation));
    }

    // A refresh that raced with a compaction would have to start again
    private void compact(MaterializedView view, Cancellation cancellation)
    {
        lockedStep(view, cancellation, (catalog, current) -> upkeep.compact(catalog, current, Compaction.Goal.SPEED, cancellation));
    }

    private void expire(MaterializedView view, Cancellation cancellation)
    {
        // Leases first: a refresh downstream moves on from its lease only after its frontier has
        Retention leased = retention();
        Collection<Long> consumed = consumedSnapshots.byReader(view, leased.cutoff()).values();
        lockedStep(view, cancellation, (catalog, current) -> upkeep.expire(catalog, current, retention().with(leased.inUse()).with(consumed)));
    }

    private void count(MaterializedView view, BiPredicate<DistinctCounts, List<LiveFile>> isDue, Cancellation cancellation)
    {
        step(view, cancellation, (_, current) -> upkeep.recount(current, isDue, cancellation)
                .ifPresent(counts -> locks.runLocked(view.name(), cancellation, () -> counts.commit(current.stored().table()))));
    }

    private Retention retention()
    {
        Instant cutoff = clock.instant().minus(snapshotRetention);
        return new Retention(cutoff, recentSnapshots, leases.takenSince(cutoff));
    }

    private void lockedStep(MaterializedView view, Cancellation cancellation, BiConsumer<ViewCatalog, MaterializedView> work)
    {
        locks.runLocked(view.name(), cancellation, () -> step(view, cancellation, work));
    }

    /**
     * Works on the view as it is now, if it still exists.
     */
    private void step(MaterializedView view, Cancellation cancellation, BiConsumer<ViewCatalog, MaterializedView> work)
    {
        cancellation.throwIfCancelled();
        ViewCatalog catalog = catalogs.openAs(view.owner());
        catalog.find(view.name()).ifPresent(current -> work.accept(catalog, current));
    }
}
