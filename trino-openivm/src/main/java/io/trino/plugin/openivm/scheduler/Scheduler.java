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
import com.google.common.collect.ImmutableList;
import com.google.inject.Inject;
import io.airlift.log.Logger;
import io.trino.plugin.openivm.base.BackgroundConfig;
import io.trino.plugin.openivm.base.Cancellation;
import io.trino.plugin.openivm.source.FreshnessChecker;
import io.trino.plugin.openivm.view.MaterializedView;
import io.trino.plugin.openivm.view.ViewCatalogFactory;
import io.trino.plugin.openivm.view.ViewDirectory;
import io.trino.spi.classloader.ThreadContextClassLoader;
import io.trino.spi.connector.SchemaTableName;
import jakarta.annotation.PostConstruct;
import jakarta.annotation.PreDestroy;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Consumer;
import java.util.function.Predicate;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.airlift.concurrent.Threads.daemonThreadsNamed;
import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.Executors.newSingleThreadScheduledExecutor;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

/**
 * Starts background refreshes in time for each view's target lag and schedule. A view that is due is first looked at, and
 * waits for a refresh thread only if it has work, so that views without any hold up none that have.
 * It stores nothing and takes no lock: after a restart it looks at every view at once, and the commit of a refresh settles
 * a race with another coordinator.
 */
public class Scheduler
{
    private static final Logger log = Logger.get(Scheduler.class);
    private static final int TICK_MILLIS = 100;
    private static final int CONCURRENT_LOOKS = 4;
    // A schedule names whole minutes
    private static final Duration SCHEDULE_SLACK = Duration.ofMinutes(1);

    private static final Comparator<Scheduled> LONGEST_DUE_FIRST = Comparator.comparing(Scheduled::due);
    private static final Comparator<Scheduled> MOST_URGENT_FIRST = Comparator.<Scheduled, Boolean>comparing(entry -> !entry.hadWork())
            .thenComparing(entry -> entry.demand().targetLag().orElse(SCHEDULE_SLACK))
            .thenComparing(LONGEST_DUE_FIRST);

    private final ViewDirectory directory;
    private final BackgroundRefresher refresher;
    private final Lookout lookout;
    private final Clock clock;
    private final ScheduledExecutorService ticker = newSingleThreadScheduledExecutor(daemonThreadsNamed("openivm-scheduler-%s"));
    private final PriorityWorkers<Scheduled> looks;
    private final PriorityWorkers<Scheduled> refreshes;
    private final Cancellation shutdown = new Cancellation();

    private final Map<SchemaTableName, Scheduled> scheduled = new HashMap<>();
    private final Map<SchemaTableName, Watch> watches = new HashMap<>();
    private final Set<SchemaTableName> active = new HashSet<>();
    private boolean paused;

    /**
     * @param since when the scheduler learned of the demand
     * @param hadWork whether the last look led to a refresh
     */
    private record Scheduled(SchemaTableName view, Demand demand, Instant since, Timetable timetable, Instant due, boolean hadWork)
    {
        Scheduled next(Timetable timetable, boolean hadWork)
        {
            return new Scheduled(view, demand, since, timetable, timetable.due(demand), hadWork);
        }

        // Without a target lag, the first look only finds out whether a scheduled time was missed
        boolean isUnplaced()
        {
            return demand.targetLag().isEmpty() && timetable.freshAt().isEmpty();
        }
    }

    @Inject
    public Scheduler(
            ViewDirectory directory,
            ViewCatalogFactory catalogs,
            BackgroundRefresher refresher,
            FreshnessChecker freshness,
            Clock clock,
            BackgroundConfig config)
    {
        this.directory = requireNonNull(directory, "directory is null");
        this.refresher = requireNonNull(refresher, "refresher is null");
        this.lookout = new Lookout(catalogs, refresher, freshness, clock);
        this.clock = requireNonNull(clock, "clock is null");
        this.paused = config.isSchedulerPaused();
        this.looks = new PriorityWorkers<>("openivm-look-%s", CONCURRENT_LOOKS, MOST_URGENT_FIRST, entry -> step(entry, this::look));
        this.refreshes = new PriorityWorkers<>(
                "openivm-background-refresh-%s",
                config.getMaxSchedulerConcurrency(),
                LONGEST_DUE_FIRST,
                entry -> step(entry, this::refresh));
    }

    @PostConstruct
    public void start()
    {
        directory.addListener(this::viewChanged);
        directory.addObserver(this::viewOpened);
        Future<?> _ = ticker.scheduleWithFixedDelay(this::startDueViews, TICK_MILLIS, TICK_MILLIS, MILLISECONDS);
    }

    @PreDestroy
    public void stop()
    {
        setPaused(true);
        shutdown.cancel();
        ticker.shutdownNow();
        looks.stop();
        refreshes.stop();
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
                .map(entry -> entry.isUnplaced() ? entry.demand().scheduledAfter(entry.since()).orElseThrow() : entry.due())
                .map(due -> Comparators.max(due, clock.instant()));
    }

    /**
     * Returns once no view is due or being looked at.
     */
    @VisibleForTesting
    public synchronized void awaitIdle()
            throws InterruptedException
    {
        startDueViews();
        while (!active.isEmpty()) {
            wait();
            startDueViews();
        }
    }

    private synchronized void viewChanged(SchemaTableName view)
    {
        scheduled.remove(view);
        watches.remove(view);
        directory.find(view)
                .flatMap(entry -> Demand.of(entry.definition()))
                .ifPresent(demand -> scheduled.put(view, new Scheduled(view, demand, clock.instant(), Timetable.UNKNOWN, Instant.EPOCH, false)));
    }

    // No round opens an idle view's own table. Discovery does, and so shows that another engine has written to it.
    private synchronized void viewOpened(MaterializedView view)
    {
        watches.computeIfPresent(view.name(), (_, watch) -> watch.viewVersion().equals(SourceVersions.versionOf(view.stored().table())) ? watch : null);
    }

    private synchronized void startDueViews()
    {
        if (paused) {
            return;
        }
        Instant now = clock.instant();
        List<Scheduled> due = scheduled.values().stream()
                .filter(entry -> !entry.due().isAfter(now) && !active.contains(entry.view()))
                .collect(toImmutableList());
        due.forEach(entry -> active.add(entry.view()));
        looks.addAll(due);
    }

    private void step(Scheduled entry, Consumer<Scheduled> step)
    {
        try (ThreadContextClassLoader _ = new ThreadContextClassLoader(getClass().getClassLoader())) {
            if (isPaused() || !isCurrent(entry)) {
                ended(entry, entry, watchOf(entry));
                return;
            }
            step.accept(entry);
        }
        catch (RuntimeException | Error e) {
            log.warn("The background refresh of %s failed: %s", entry.view(), e.getMessage());
            ended(entry, entry.next(entry.timetable().failedAt(clock.instant()), false), Optional.empty());
        }
    }

    private void look(Scheduled entry)
    {
        if (entry.isUnplaced()) {
            Instant freshAt = lookout.staleSince(entry.view(), entry.demand().owner()).filter(entry.since()::isAfter).orElse(entry.since());
            ended(entry, entry.next(entry.timetable().foundFreshAt(freshAt), false), Optional.empty());
            return;
        }
        findIdle(entry, watchOf(entry)).ifPresentOrElse(
                idle -> ended(entry, entry.next(entry.timetable().foundFreshAt(idle.time()), false), idle.watch()),
                () -> refreshes.addAll(ImmutableList.of(entry)));
    }

    private Optional<Lookout.Idle> findIdle(Scheduled entry, Optional<Watch> watch)
    {
        String owner = entry.demand().owner();
        Predicate<Instant> isRecent = time -> entry.timetable().foundFreshAt(time).due(entry.demand()).isAfter(clock.instant());
        try {
            return watch.flatMap(known -> lookout.confirm(known, owner, isRecent)).or(() -> lookout.inspect(entry.view(), owner));
        }
        catch (RuntimeException e) {
            // The refresh runs into the same, and records it
            log.debug(e, "Cannot look at materialized view %s", entry.view());
            return Optional.empty();
        }
    }

    private void refresh(Scheduled entry)
    {
        Instant start = clock.instant();
        boolean refreshed = refresher.bringUpToDate(entry.view(), entry.demand().owner(), shutdown);
        Timetable next = refreshed ? entry.timetable().refreshed(start, clock.instant()) : entry.timetable().foundFreshAt(start);
        // A view that has work in every round would gain nothing from a watch
        Optional<Watch> watch = entry.hadWork() ? Optional.empty() : findIdle(entry, Optional.empty()).flatMap(Lookout.Idle::watch);
        ended(entry, entry.next(next, refreshed), watch);
    }

    private synchronized Optional<Watch> watchOf(Scheduled entry)
    {
        return Optional.ofNullable(watches.get(entry.view()));
    }

    // A view that was replaced or altered meanwhile starts afresh
    @SuppressWarnings("ReferenceEquality")
    private synchronized boolean isCurrent(Scheduled entry)
    {
        return scheduled.get(entry.view()) == entry;
    }

    private synchronized void ended(Scheduled entry, Scheduled next, Optional<Watch> watch)
    {
        if (isCurrent(entry)) {
            scheduled.put(entry.view(), next);
            watches.compute(entry.view(), (_, _) -> watch.orElse(null));
        }
        active.remove(entry.view());
        notifyAll();
    }
}
