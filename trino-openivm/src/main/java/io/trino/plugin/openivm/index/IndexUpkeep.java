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
package io.trino.plugin.openivm.index;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import com.google.inject.Inject;
import io.airlift.log.Logger;
import io.openivm.state.diff.SnapshotFiles;
import io.openivm.state.diff.Snapshots;
import io.trino.filesystem.Location;
import io.trino.plugin.openivm.base.Cancellation;
import io.trino.plugin.openivm.index.Index.Use;
import io.trino.plugin.openivm.index.IndexBuilder.Build;
import io.trino.plugin.openivm.index.IndexFiles.Entry;
import io.trino.plugin.openivm.view.MaterializedView;
import io.trino.plugin.openivm.view.ViewCatalog;
import io.trino.plugin.openivm.view.ViewCatalogFactory;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.SchemaTableName;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.types.Types.NestedField;

import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Predicate;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.util.concurrent.Uninterruptibles.tryLockUninterruptibly;
import static io.trino.plugin.openivm.base.OpenIvmErrorCode.OPENIVM_STORAGE_ERROR;
import static java.util.Objects.requireNonNull;

/**
 * Builds the indexes that a view's refreshes have asked for, and removes those that no longer serve. One thing is done at a time.
 */
public class IndexUpkeep
{
    private static final Logger log = Logger.get(IndexUpkeep.class);
    // Lookups that have gone through the table this many times are likely to go on, and have cost a good part of a build
    private static final int SCANS_PER_BUILD = 8;
    private static final Duration MAX_IDLE_TIME = Duration.ofDays(7);
    // Also how long a failed build is not tried again
    private static final Duration LONGEST_BUILD = Duration.ofHours(6);

    private final Indexes indexes;
    private final IndexFiles files;
    private final IndexBuilder builder;
    private final ViewCatalogFactory catalogs;
    private final Clock clock;
    private final long maxBytes;
    private final Lock lock = new ReentrantLock();
    private final Map<String, Instant> failures = new HashMap<>();
    private boolean hasDiscovered;

    private interface Work
    {
        void run(ViewCatalog catalog)
                throws IOException;
    }

    @Inject
    public IndexUpkeep(Indexes indexes, IndexFiles files, IndexBuilder builder, ViewCatalogFactory catalogs, Clock clock, IndexConfig config)
    {
        this.indexes = requireNonNull(indexes, "indexes is null");
        this.files = requireNonNull(files, "files is null");
        this.builder = requireNonNull(builder, "builder is null");
        this.catalogs = requireNonNull(catalogs, "catalogs is null");
        this.clock = requireNonNull(clock, "clock is null");
        this.maxBytes = config.getMaxSize().toBytes();
    }

    /**
     * Builds an index once the lookups that lacked it have added up. It touches storage only if there were any.
     */
    public void routine(MaterializedView view, Cancellation cancellation)
    {
        if (!indexes.demandsOf(view.name()).isEmpty()) {
            exclusively(view, cancellation, catalog -> meetDemands(catalog, view, SCANS_PER_BUILD, cancellation));
        }
    }

    public void everything(MaterializedView view, Cancellation cancellation)
    {
        exclusively(view, cancellation, catalog -> {
            tidy(catalog, view);
            meetDemands(catalog, view, 0, cancellation);
        });
    }

    /**
     * Removes every index of the view and of its sources, whichever view has built it.
     */
    public void purge(MaterializedView view, Cancellation cancellation)
    {
        Set<String> tables = Sets.newHashSet(view.stored().uuid());
        view.lastFrontier().ifPresent(frontier -> frontier.sources().forEach(source -> tables.add(source.tableUuid())));
        exclusively(view, cancellation, catalog -> {
            indexes.demandsOf(view.name()).forEach(indexes::forget);
            Stream<Entry> ofOthers = discover(catalog).stream().filter(entry -> tables.contains(entry.sourceUuid()));
            for (Entry entry : Stream.concat(load(catalog, view).stream(), ofOthers).toList()) {
                delete(catalog, view, entry.directory());
            }
        });
    }

    private void tidy(ViewCatalog catalog, MaterializedView view)
            throws IOException
    {
        for (Entry entry : load(catalog, view)) {
            if (entry.intact().isPresent()) {
                tidy(catalog, view, entry.intact().orElseThrow());
            }
            else if (entry.lastModified().plus(LONGEST_BUILD).isBefore(clock.instant())) {
                delete(catalog, view, entry.directory());
            }
        }
    }

    private void tidy(ViewCatalog catalog, MaterializedView view, StoredIndex stored)
            throws IOException
    {
        discoverOnce(catalog);
        Index index = stored.index();
        long idleSince = clock.instant().minus(MAX_IDLE_TIME).toEpochMilli();
        List<Use> uses = indexes.usesOf(stored).stream().filter(use -> use.epochMillis() >= idleSince).collect(toImmutableList());
        boolean hasSource = catalog.table(index.source()).filter(table -> table.uuid().toString().equals(index.sourceUuid())).isPresent();
        if (uses.isEmpty() || !hasSource || indexes.isUnreadable(stored) || bytesOf(indexes.all()) > maxBytes) {
            delete(catalog, view, stored.directory());
        }
        else if (!ImmutableSet.copyOf(uses).equals(ImmutableSet.copyOf(index.usedBy()))) {
            save(catalog, view, new StoredIndex(stored.directory(), index.withUses(uses)));
        }
    }

    private void meetDemands(ViewCatalog catalog, MaterializedView view, int minScans, Cancellation cancellation)
    {
        for (Demand demand : indexes.demandsOf(view.name())) {
            discoverOnce(catalog);
            Lookup lookup = demand.latest();
            String key = lookup.sourceUuid() + " " + lookup.key().id();
            failures.values().removeIf(time -> time.plus(LONGEST_BUILD).isBefore(clock.instant()));
            if (demand.rows() < minScans * lookup.tableRows() || failures.containsKey(key)) {
                continue;
            }
            try {
                meet(catalog, view, demand, cancellation);
            }
            catch (IOException | RuntimeException e) {
                cancellation.throwIfCancelled();
                failures.put(key, clock.instant());
                log.warn(e, "Cannot index %s by %s", lookup.source(), lookup.key().name());
            }
            indexes.forget(demand);
        }
    }

    private void meet(ViewCatalog catalog, MaterializedView view, Demand demand, Cancellation cancellation)
            throws IOException
    {
        Lookup lookup = demand.latest();
        Optional<BaseTable> source = catalog.table(lookup.source())
                .filter(table -> table.uuid().toString().equals(lookup.sourceUuid()) && table.schema().schemaId() == lookup.schemaId())
                .filter(table -> Snapshots.current(table).stream().anyMatch(id -> SnapshotFiles.isListedWhole(table, id)))
                .filter(table -> IndexFiles.canHost(view, table));
        if (source.isEmpty()) {
            return;
        }
        Build build = builder.prepare(catalog.session(), source.orElseThrow(), lookup, cancellation);
        if (!build.wouldPay()) {
            return;
        }

        discover(catalog);
        Optional<StoredIndex> existing = indexes.serving(lookup, source.orElseThrow(), demand.columnIds()).stream().filter(build::isCurrent).findAny();
        if (existing.isPresent()) {
            demand.views().forEach(reader -> indexes.used(existing.orElseThrow(), reader));
            return;
        }
        List<StoredIndex> replaced = indexes.all().stream().filter(stored -> lookup.isByKeyOf(stored.index())).collect(toImmutableList());
        Set<Integer> columnIds = new HashSet<>(demand.columnIds());
        replaced.forEach(stored -> columnIds.addAll(Lists.transform(stored.index().columns(), NestedField::fieldId)));
        long allowedBytes = maxBytes - bytesOf(indexes.all()) + bytesOf(replaced);
        if (build.estimatedBytes(columnIds) > allowedBytes) {
            return;
        }

        List<Use> uses = new ArrayList<>();
        replaced.forEach(stored -> uses.addAll(indexes.usesOf(stored)));
        demand.views().forEach(reader -> uses.add(new Use(reader, clock.millis())));
        Location directory = IndexFiles.newDirectory(view, lookup.sourceUuid());
        try {
            Index index = build.write(files.fileSystem(catalog.session(), view), directory, columnIds, allowedBytes);
            save(catalog, view, new StoredIndex(directory, index.withUses(uses)));
        }
        catch (IOException | RuntimeException e) {
            delete(catalog, view, directory);
            throw e;
        }
        for (StoredIndex stored : replaced) {
            delete(catalog, view, stored.directory());
        }
    }

    private void discoverOnce(ViewCatalog catalog)
    {
        if (!hasDiscovered) {
            discover(catalog);
        }
    }

    /**
     * Opens every view, and forgets the indexes that none has.
     */
    private List<Entry> discover(ViewCatalog catalog)
    {
        List<Entry> entries = new ArrayList<>();
        for (SchemaTableName name : catalog.list(Optional.empty())) {
            try {
                Optional<MaterializedView> host = catalog.find(name);
                entries.addAll(host.isEmpty() ? ImmutableList.of() : files.list(catalog.session(), host.orElseThrow()));
            }
            catch (IOException | RuntimeException e) {
                log.warn(e, "Cannot list the indexes of materialized view %s", name);
            }
        }
        remember(entries, _ -> true);
        hasDiscovered = true;
        return entries;
    }

    private List<Entry> load(ViewCatalog catalog, MaterializedView host)
            throws IOException
    {
        List<Entry> entries = files.list(catalog.session(), host);
        remember(entries, index -> IndexFiles.isHostedBy(index, host));
        return entries;
    }

    private void remember(List<Entry> entries, Predicate<StoredIndex> wasListed)
    {
        Map<String, StoredIndex> found = Maps.uniqueIndex(entries.stream().flatMap(entry -> entry.intact().stream()).toList(), StoredIndex::id);
        indexes.all().stream().filter(index -> wasListed.test(index) && !found.containsKey(index.id())).forEach(indexes::remove);
        found.values().forEach(indexes::add);
    }

    private void save(ViewCatalog catalog, MaterializedView view, StoredIndex index)
            throws IOException
    {
        IndexFiles.describe(files.fileSystem(catalog.session(), view), index);
        indexes.add(index);
    }

    private void delete(ViewCatalog catalog, MaterializedView view, Location directory)
            throws IOException
    {
        indexes.all().stream().filter(index -> index.id().equals(directory.fileName())).forEach(indexes::remove);
        files.fileSystem(catalog.session(), view).deleteDirectory(directory);
    }

    private void exclusively(MaterializedView view, Cancellation cancellation, Work work)
    {
        do {
            cancellation.throwIfCancelled();
        }
        while (!tryLockUninterruptibly(lock, Duration.ofMillis(100)));
        try {
            work.run(catalogs.openAs(view.owner()));
        }
        catch (IOException e) {
            throw new TrinoException(OPENIVM_STORAGE_ERROR, "Failed to tidy the indexes of " + view.name(), e);
        }
        finally {
            lock.unlock();
        }
    }

    private static long bytesOf(List<StoredIndex> indexes)
    {
        return indexes.stream().mapToLong(stored -> stored.index().bytes()).sum();
    }
}
