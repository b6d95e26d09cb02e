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
package io.trino.plugin.openivm.history;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ListMultimap;
import com.google.common.util.concurrent.MoreExecutors;
import com.google.inject.Inject;
import io.airlift.log.Logger;
import io.trino.cache.NonEvictableLoadingCache;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.plugin.openivm.base.BackgroundConfig;
import io.trino.plugin.openivm.base.BackgroundWrites;
import io.trino.plugin.openivm.engine.TableFileSystems;
import io.trino.plugin.openivm.refresh.RefreshListener;
import io.trino.plugin.openivm.refresh.RefreshRequest;
import io.trino.plugin.openivm.view.MaterializedView;
import io.trino.plugin.openivm.view.ViewCatalog;
import io.trino.plugin.openivm.view.ViewCatalogFactory;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import jakarta.annotation.PreDestroy;
import org.apache.iceberg.BaseTable;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Observer;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.airlift.concurrent.MoreFutures.getFutureValue;
import static io.airlift.concurrent.Threads.daemonThreadsNamed;
import static io.trino.cache.SafeCaches.buildNonEvictableCache;
import static io.trino.plugin.openivm.base.OpenIvmErrorCode.OPENIVM_STORAGE_ERROR;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.Executors.newSingleThreadExecutor;

/**
 * Remembers the refreshes of each view, in files under its table's location that are written after the refresh has returned.
 */
public class RefreshHistory
        implements RefreshListener
{
    private static final Logger log = Logger.get(RefreshHistory.class);
    private static final int SHUTDOWN_SECONDS = 10;
    private static final int MAX_APPENDS = 10;
    private static final int MAX_VIEWS = 10_000;

    private final ViewCatalogFactory catalogs;
    private final TableFileSystems fileSystems;
    private final BackgroundWrites backgroundWrites;
    private final Clock clock;
    private final int limit;
    private final ExecutorService writer = newSingleThreadExecutor(daemonThreadsNamed("openivm-history-%s"));

    // By the view's uuid
    private final NonEvictableLoadingCache<String, AtomicLong> writes = buildNonEvictableCache(
            CacheBuilder.newBuilder().maximumSize(MAX_VIEWS),
            CacheLoader.from(() -> new AtomicLong()));
    private final ListMultimap<SchemaTableName, RunningRefresh> running = ArrayListMultimap.create();
    private final ListMultimap<SchemaTableName, RefreshRecord> unwritten = ArrayListMultimap.create();

    @Inject
    public RefreshHistory(ViewCatalogFactory catalogs, TableFileSystems fileSystems, BackgroundWrites backgroundWrites, Clock clock, BackgroundConfig config)
    {
        this.catalogs = requireNonNull(catalogs, "catalogs is null");
        this.fileSystems = requireNonNull(fileSystems, "fileSystems is null");
        this.backgroundWrites = requireNonNull(backgroundWrites, "backgroundWrites is null");
        this.clock = requireNonNull(clock, "clock is null");
        this.limit = config.getMaxHistory();
    }

    @PreDestroy
    public void stop()
    {
        MoreExecutors.shutdownAndAwaitTermination(writer, Duration.ofSeconds(SHUTDOWN_SECONDS));
    }

    @Override
    public synchronized Observer started(RefreshRequest request)
    {
        RunningRefresh refresh = new RunningRefresh(request.trigger(), clock, (record, loaded) -> ended(request, record, loaded));
        running.put(request.view(), refresh);
        return refresh;
    }

    /**
     * Newest first. Of the running refreshes, it has those of this coordinator.
     */
    public List<RefreshRecord> of(ViewCatalog catalog, MaterializedView view)
    {
        try {
            // Memory first, since a record leaves it only once it is in a file
            List<RefreshRecord> recent = inMemory(view.name());
            return files(catalog, view).readWith(recent);
        }
        catch (IOException | UncheckedIOException e) {
            throw new TrinoException(OPENIVM_STORAGE_ERROR, "Cannot read the history of materialized view %s: %s".formatted(view.name(), e.getMessage()), e);
        }
    }

    /**
     * The failures since the last refresh that finished, newest first.
     */
    public List<RefreshRecord.Failure> latestFailures(ViewCatalog catalog, MaterializedView view)
    {
        return of(catalog, view).stream()
                .takeWhile(refresh -> refresh.status() != RefreshRecord.Status.FINISHED)
                .flatMap(refresh -> refresh.failure().stream())
                .collect(toImmutableList());
    }

    /**
     * Writes what is still in memory, so that it follows the view when that is renamed.
     */
    public void flush(ConnectorSession session, SchemaTableName name)
    {
        flush(name, () -> {
            ViewCatalog catalog = catalogs.open(session);
            return catalog.find(name).map(view -> new RunningRefresh.Loaded(catalog, view));
        });
    }

    private void flush(SchemaTableName name, Supplier<Optional<RunningRefresh.Loaded>> loader)
    {
        List<RefreshRecord> records = unwritten(name);
        if (records.isEmpty()) {
            return;
        }
        try {
            Optional<RunningRefresh.Loaded> loaded = loader.get();
            if (loaded.isPresent()) {
                write(loaded.orElseThrow().catalog(), loaded.orElseThrow().view(), records);
            }
            written(name, records);
        }
        catch (IOException | RuntimeException e) {
            log.warn(e, "Cannot write the history of materialized view %s. The next refresh tries again", name);
        }
    }

    /**
     * Removes from a view's history every message that may quote data.
     */
    public void redact(ViewCatalog catalog, MaterializedView view)
    {
        // After the writes that are under way, which would bring the messages back
        getFutureValue(writer.submit(() -> {
            List<RefreshRecord> records = unwritten(view.name());
            try {
                files(catalog, view).rewrite(records, RefreshRecord::redacted);
            }
            catch (IOException | UncheckedIOException e) {
                String message = "Cannot write the history of materialized view %s: %s".formatted(view.name(), e.getMessage());
                throw new TrinoException(OPENIVM_STORAGE_ERROR, message, e);
            }
            written(view.name(), records);
        }));
    }

    /**
     * Drops a view together with its history, which a metastore that deletes only a table's own files would leave behind.
     */
    public void drop(ViewCatalog catalog, MaterializedView view, Runnable dropView)
    {
        HistoryFiles files = files(catalog, view);
        dropView.run();
        written(view.name(), unwritten(view.name()));
        try {
            files.deleteAll();
        }
        catch (IOException | RuntimeException e) {
            log.warn(e, "Cannot delete the history of materialized view %s", view.name());
        }
    }

    /**
     * A rewrite parses the whole history and takes several requests, so up to a tenth of the limit is appended between two of them.
     */
    private void write(ViewCatalog catalog, MaterializedView view, List<RefreshRecord> records)
            throws IOException
    {
        AtomicLong count = writes.getUnchecked(view.stored().uuid());
        if (count.get() % (1 + Math.min(MAX_APPENDS, limit / 10)) == 0) {
            files(catalog, view).rewrite(records, UnaryOperator.identity());
        }
        else {
            files(catalog, view).append(records);
        }
        count.incrementAndGet();
    }

    private synchronized void ended(RefreshRequest request, RefreshRecord record, Optional<RunningRefresh.Loaded> loaded)
    {
        SchemaTableName view = request.view();
        running.get(view).removeIf(refresh -> refresh.id().equals(record.id()));
        unwritten.put(view, record);
        if (unwritten.get(view).size() > limit) {
            unwritten.get(view).removeFirst();
        }
        try {
            writer.execute(() -> backgroundWrites.run(view, _ -> {
                // A drop or a rename takes the record away, and the name may be another view's by now
                if (loaded.isPresent() && unwritten(view).contains(record)) {
                    flush(view, () -> loaded);
                }
                else {
                    flush(request.session(), view);
                }
            }));
        }
        catch (RejectedExecutionException e) {
            log.debug(e, "The catalog was shut down during a refresh of %s", view);
        }
    }

    private synchronized List<RefreshRecord> inMemory(SchemaTableName view)
    {
        return Stream.concat(unwritten.get(view).stream(), running.get(view).stream().map(RunningRefresh::soFar)).collect(toImmutableList());
    }

    private synchronized List<RefreshRecord> unwritten(SchemaTableName view)
    {
        return ImmutableList.copyOf(unwritten.get(view));
    }

    private synchronized void written(SchemaTableName view, List<RefreshRecord> records)
    {
        unwritten.get(view).removeAll(records);
    }

    private HistoryFiles files(ViewCatalog catalog, MaterializedView view)
    {
        BaseTable table = view.stored().table();
        TrinoFileSystem fileSystem = fileSystems.of(catalog.session(), table);
        return new HistoryFiles(fileSystem, Location.of(table.location()), view.stored().uuid(), limit);
    }
}
