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

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Maps;
import com.google.inject.Inject;
import io.trino.plugin.openivm.base.BackgroundConfig;
import io.trino.plugin.openivm.base.BackgroundWrites;
import io.trino.plugin.openivm.base.Cancellation;
import io.trino.plugin.openivm.pipeline.Lineage;
import io.trino.plugin.openivm.pipeline.Pipelines;
import io.trino.plugin.openivm.refresh.RefreshRequest;
import io.trino.plugin.openivm.refresh.Refresher;
import io.trino.plugin.openivm.refresh.Trigger;
import io.trino.plugin.openivm.source.Inspection;
import io.trino.plugin.openivm.source.Inspector;
import io.trino.plugin.openivm.source.SourceSnapshots;
import io.trino.plugin.openivm.view.MaterializedView;
import io.trino.plugin.openivm.view.UserSessions;
import io.trino.plugin.openivm.view.ViewCatalog;
import io.trino.plugin.openivm.view.ViewCatalogFactory;
import io.trino.plugin.openivm.view.ViewDirectory;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;

import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

import static io.trino.spi.StandardErrorCode.INVALID_VIEW;
import static java.util.Objects.requireNonNull;

/**
 * Refreshes those of a view and the views under it that have something to catch up with.
 */
public class BackgroundRefresher
{
    private final UserSessions sessions;
    private final ViewCatalogFactory catalogs;
    private final ViewDirectory directory;
    private final Inspector inspector;
    private final Pipelines pipelines;
    private final Refresher refresher;
    private final BackgroundWrites backgroundWrites;
    private final Semaphore slots;
    private final Map<Cancellation, SchemaTableName> running = new ConcurrentHashMap<>();

    @Inject
    public BackgroundRefresher(
            UserSessions sessions,
            ViewCatalogFactory catalogs,
            ViewDirectory directory,
            Inspector inspector,
            Pipelines pipelines,
            Refresher refresher,
            BackgroundWrites backgroundWrites,
            BackgroundConfig config)
    {
        this.sessions = requireNonNull(sessions, "sessions is null");
        this.catalogs = requireNonNull(catalogs, "catalogs is null");
        this.directory = requireNonNull(directory, "directory is null");
        this.inspector = requireNonNull(inspector, "inspector is null");
        this.pipelines = requireNonNull(pipelines, "pipelines is null");
        this.refresher = requireNonNull(refresher, "refresher is null");
        this.backgroundWrites = requireNonNull(backgroundWrites, "backgroundWrites is null");
        this.slots = new Semaphore(config.getMaxSchedulerConcurrency(), true);
    }

    /**
     * @return whether a background refresh of the view was running on this coordinator
     */
    public boolean cancel(SchemaTableName view)
    {
        Set<Cancellation> refreshes = ImmutableSet.copyOf(Maps.filterValues(running, view::equals).keySet());
        refreshes.forEach(Cancellation::cancel);
        return !refreshes.isEmpty();
    }

    /**
     * @return whether anything was refreshed
     */
    boolean bringUpToDate(SchemaTableName name, String owner, Cancellation cancellation)
    {
        ViewCatalog catalog = catalogs.openAs(owner);
        if (catalog.find(name).map(MaterializedView::options).filter(Demand::isMadeBy).isEmpty()) {
            // Another coordinator has dropped or altered it
            directory.reload(catalogs.openAs(owner), name);
            return false;
        }

        Lineage lineage = new Lineage(catalog);
        SourceSnapshots snapshots = new SourceSnapshots();
        AtomicBoolean refreshed = new AtomicBoolean();
        pipelines.run(lineage, lineage.withUpstream(ImmutableSet.of(name)), view -> {
            if (isDue(catalogs.openAs(owner), view, snapshots)) {
                refreshed.set(true);
                ConnectorSession session = sessions.forUser(catalog.get(view).owner());
                slots.acquireUninterruptibly();
                try {
                    backgroundWrites.run(view, own -> refresh(request(session, view, snapshots, own), cancellation));
                }
                finally {
                    slots.release();
                }
            }
        });
        return refreshed.get();
    }

    private static RefreshRequest request(ConnectorSession session, SchemaTableName view, SourceSnapshots snapshots, Cancellation cancellation)
    {
        // The views underneath have had their turn, so one that still has no rows was passed over
        Consumer<SchemaTableName> refuse = upstream -> {
            throw new TrinoException(INVALID_VIEW, "It reads %s, which has no rows and is paused. Refresh or resume that view".formatted(upstream));
        };
        return new RefreshRequest(session, view, Optional.empty(), Trigger.SCHEDULE, snapshots, refuse, cancellation);
    }

    boolean isDue(ViewCatalog catalog, SchemaTableName name, SourceSnapshots snapshots)
    {
        Optional<MaterializedView> view = catalog.find(name).filter(found -> !found.options().paused());
        try {
            return view.isPresent() && hasWork(inspector.inspect(catalog, view.get(), snapshots, new Cancellation()));
        }
        catch (RuntimeException _) {
            // The refresh runs into the same, and records it
            return true;
        }
    }

    // The frontier has to follow a compaction too, or expiry would take its snapshot
    private static boolean hasWork(Inspection inspection)
    {
        return inspection.mayHaveChanged() || inspection.sources().values().stream().anyMatch(source -> !source.previous().equals(source.current()));
    }

    private void refresh(RefreshRequest request, Cancellation shutdown)
    {
        running.put(request.cancellation(), request.view());
        try (Cancellation.Registration _ = shutdown.onCancel(request.cancellation()::cancel)) {
            refresher.refresh(request);
        }
        finally {
            running.remove(request.cancellation());
        }
    }
}
