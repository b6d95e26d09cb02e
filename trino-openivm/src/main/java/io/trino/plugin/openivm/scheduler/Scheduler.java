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

import com.google.common.annotations.VisibleForTesting;
import com.google.common.collect.Comparators;
import com.google.inject.Inject;
import io.airlift.log.Logger;
import io.trino.plugin.openivm.base.BackgroundConfig;
import io.trino.plugin.openivm.base.Cancellation;
import io.trino.plugin.openivm.view.ViewDirectory;
import io.trino.spi.connector.SchemaTableName;
import jakarta.annotation.PostConstruct;
import jakarta.annotation.PreDestroy;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.airlift.concurrent.Threads.daemonThreadsNamed;
import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.Executors.newCachedThreadPool;
import static java.util.concurrent.Executors.newSingleThreadScheduledExecutor;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

/**
 * Starts background refreshes in time to keep each view's target lag. It stores nothing and takes no lock:
 * after a restart it looks at every view at once, and the commit of a refresh settles a race with another coordinator.
 */
public class Scheduler
{
    private static final Logger log = Logger.get(Scheduler.class);
    private static final int TICK_MILLIS = 100;

    private final ViewDirectory directory;
    private final BackgroundRefresher refresher;
    private final Clock clock;
    private final int concurrency;
    private final ScheduledExecutorService ticker = newSingleThreadScheduledExecutor(daemonThreadsNamed("openivm-scheduler-%s"));
    private final ExecutorService executor = newCachedThreadPool(daemonThreadsNamed("openivm-background-refresh-%s"));

    private final Map<SchemaTableName, Scheduled> scheduled = new HashMap<>();
    private final Map<SchemaTableName, Cancellation> running = new HashMap<>();
    private boolean paused;

    private record Scheduled(String owner, Duration targetLag, Timetable timetable)
    {
        Instant due()
        {
            return timetable.due(targetLag);
        }
    }

    @Inject
    public Scheduler(ViewDirectory directory, BackgroundRefresher refresher, Clock clock, BackgroundConfig config)
    {
        this.directory = requireNonNull(directory, "directory is null");
        this.refresher = requireNonNull(refresher, "refresher is null");
        this.clock = requireNonNull(clock, "clock is null");
        this.concurrency = config.getMaxSchedulerConcurrency();
        this.paused = config.isSchedulerPaused();
    }

    @PostConstruct
    public void start()
    {
        directory.addListener(this::viewChanged);
        Future<?> _ = ticker.scheduleWithFixedDelay(this::startDueViews, TICK_MILLIS, TICK_MILLIS, MILLISECONDS);
    }

    @PreDestroy
    public synchronized void stop()
    {
        paused = true;
        running.values().forEach(Cancellation::cancel);
        ticker.shutdownNow();
        executor.shutdown();
    }

    /**
     * Refreshes that have started go on to their end.
     */
    public synchronized void setPaused(boolean paused)
    {
        this.paused = paused;
    }

    public synchronized boolean isPaused()
    {
        return paused;
    }

    /**
     * When the view is next looked at, and refreshed if anything has changed.
     */
    public synchronized Optional<Instant> nextRefresh(SchemaTableName view)
    {
        return Optional.ofNullable(scheduled.get(view))
                .filter(_ -> !paused)
                .map(entry -> Comparators.max(entry.due(), clock.instant()));
    }

    /**
     * Returns once no view is due or being looked at.
     */
    @VisibleForTesting
    public synchronized void awaitIdle()
            throws InterruptedException
    {
        startDueViews();
        while (!running.isEmpty()) {
            wait();
        }
    }

    private synchronized void viewChanged(SchemaTableName view)
    {
        scheduled.remove(view);
        directory.find(view)
                .filter(entry -> !entry.options().paused())
                .ifPresent(entry -> entry.options().targetLag().ifPresent(lag -> scheduled.put(view, new Scheduled(entry.owner(), lag, Timetable.UNKNOWN))));
    }

    private synchronized void startDueViews()
    {
        if (paused) {
            return;
        }
        Instant now = clock.instant();
        List<SchemaTableName> due = scheduled.keySet().stream()
                .filter(view -> !running.containsKey(view) && !scheduled.get(view).due().isAfter(now))
                .sorted(comparing(view -> scheduled.get(view).due()))
                .limit(concurrency - running.size())
                .collect(toImmutableList());
        for (SchemaTableName view : due) {
            Scheduled entry = scheduled.get(view);
            Cancellation cancellation = new Cancellation();
            running.put(view, cancellation);
            executor.execute(() -> run(view, entry, cancellation));
        }
    }

    private void run(SchemaTableName view, Scheduled entry, Cancellation cancellation)
    {
        Instant start = clock.instant();
        Optional<Timetable> next = Optional.empty();
        try {
            boolean refreshed = refresher.bringUpToDate(view, entry.owner(), cancellation);
            next = Optional.of(refreshed ? entry.timetable().refreshed(start, clock.instant()) : entry.timetable().foundFreshAt(start));
        }
        catch (RuntimeException e) {
            log.warn("The background refresh of %s failed: %s", view, e.getMessage());
        }
        finally {
            ended(view, entry, next.orElseGet(() -> entry.timetable().failedAt(clock.instant())));
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private synchronized void ended(SchemaTableName view, Scheduled entry, Timetable next)
    {
        // A view that was replaced or altered meanwhile starts afresh
        if (scheduled.get(view) == entry) {
            scheduled.put(view, new Scheduled(entry.owner(), entry.targetLag(), next));
        }
        running.remove(view);
        startDueViews();
        notifyAll();
    }
}
