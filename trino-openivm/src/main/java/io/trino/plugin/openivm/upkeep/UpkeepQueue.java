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

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.inject.Inject;
import io.airlift.log.Logger;
import io.openivm.state.commit.LostRaceException;
import io.trino.plugin.openivm.base.BackgroundConfig;
import io.trino.plugin.openivm.base.BackgroundWrites;
import io.trino.plugin.openivm.base.Cancellation;
import io.trino.plugin.openivm.refresh.RefreshListener;
import io.trino.plugin.openivm.refresh.RefreshRequest;
import io.trino.plugin.openivm.refresh.RefreshResult;
import io.trino.plugin.openivm.view.MaterializedView;
import io.trino.plugin.openivm.view.ViewCatalogFactory;
import io.trino.plugin.openivm.view.ViewDirectory;
import io.trino.spi.connector.SchemaTableName;
import jakarta.annotation.PostConstruct;
import jakarta.annotation.PreDestroy;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.BiConsumer;

import static io.airlift.concurrent.Threads.daemonThreadsNamed;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.Executors.newSingleThreadScheduledExecutor;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

/**
 * Tidies one view at a time in the background: once its refreshes have come to a pause or have added up, and every view now and then.
 * It gives way to a refresh of that view.
 */
public class UpkeepQueue
        implements RefreshListener
{
    static final int REFRESHES_PER_BATCH = 16;
    // A view that is refreshed without a pause must be tidied too
    private static final int MAX_INTERRUPTIONS = 2;

    private static final Logger log = Logger.get(UpkeepQueue.class);

    private final ViewUpkeep upkeep;
    private final ViewDirectory directory;
    private final ViewCatalogFactory catalogs;
    private final BackgroundWrites backgroundWrites;
    private final boolean enabled;
    private final Duration delay;
    private final Duration interval;
    private final ScheduledExecutorService executor = newSingleThreadScheduledExecutor(daemonThreadsNamed("openivm-upkeep-%s"));
    private final Cancellation shutdown = new Cancellation();
    private final Map<SchemaTableName, Waiting> waiting = new HashMap<>();
    private final Multiset<SchemaTableName> interruptions = HashMultiset.create();
    private final Map<SchemaTableName, Cancellation> running = new HashMap<>();

    private record Waiting(int refreshes, Future<?> task) {}

    @Inject
    public UpkeepQueue(ViewUpkeep upkeep, ViewDirectory directory, ViewCatalogFactory catalogs, BackgroundWrites backgroundWrites, BackgroundConfig config)
    {
        this.upkeep = requireNonNull(upkeep, "upkeep is null");
        this.directory = requireNonNull(directory, "directory is null");
        this.catalogs = requireNonNull(catalogs, "catalogs is null");
        this.backgroundWrites = requireNonNull(backgroundWrites, "backgroundWrites is null");
        this.enabled = config.isUpkeepEnabled();
        this.delay = config.getUpkeepDelay().toJavaTime();
        this.interval = config.getUpkeepInterval().toJavaTime();
    }

    @PostConstruct
    public void start()
    {
        if (enabled) {
            Future<?> _ = executor.scheduleWithFixedDelay(
                    () -> directory.names().forEach(view -> run(view, upkeep::everything)),
                    interval.toMillis(),
                    interval.toMillis(),
                    MILLISECONDS);
        }
    }

    @PreDestroy
    public synchronized void stop()
    {
        shutdown.cancel();
        executor.shutdownNow();
    }

    @Override
    public Observer started(RefreshRequest request)
    {
        giveWay(request.view());
        return new Observer()
        {
            @Override
            public void stepFinished(RefreshResult.Step step)
            {
                if (enabled && step.name().equals(RefreshResult.COMMIT_STEP)) {
                    committed(request.view());
                }
            }
        };
    }

    private synchronized void committed(SchemaTableName view)
    {
        Optional<Waiting> earlier = Optional.ofNullable(waiting.get(view));
        int refreshes = earlier.map(Waiting::refreshes).orElse(0) + 1;
        if (shutdown.isCancelled() || refreshes > REFRESHES_PER_BATCH) {
            return;
        }
        earlier.ifPresent(entry -> entry.task().cancel(false));
        long wait = refreshes == REFRESHES_PER_BATCH ? 0 : delay.toMillis();
        waiting.put(view, new Waiting(refreshes, executor.schedule(() -> afterRefreshes(view), wait, MILLISECONDS)));
    }

    private void afterRefreshes(SchemaTableName view)
    {
        synchronized (this) {
            waiting.remove(view);
        }
        run(view, upkeep::routine);
    }

    private void run(SchemaTableName name, BiConsumer<MaterializedView, Cancellation> steps)
    {
        backgroundWrites.run(name, cancellation -> {
            began(name, cancellation);
            try (Cancellation.Registration _ = shutdown.onCancel(cancellation::cancel)) {
                cancellation.throwIfCancelled();
                directory.find(name)
                        .flatMap(entry -> catalogs.openAs(entry.owner()).find(name))
                        .ifPresent(view -> steps.accept(view, cancellation));
            }
            catch (RuntimeException e) {
                if (!cancellation.isCancelled() && !(e instanceof LostRaceException)) {
                    log.warn(e, "Cannot tidy materialized view %s", name);
                }
            }
            finally {
                ended(name);
            }
        });
    }

    private synchronized void giveWay(SchemaTableName view)
    {
        if (running.containsKey(view) && interruptions.count(view) < MAX_INTERRUPTIONS) {
            interruptions.add(view);
            running.remove(view).cancel();
            committed(view);
        }
    }

    private synchronized void began(SchemaTableName view, Cancellation cancellation)
    {
        running.put(view, cancellation);
    }

    private synchronized void ended(SchemaTableName view)
    {
        if (running.remove(view) != null) {
            interruptions.setCount(view, 0);
        }
    }
}
