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

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimaps;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Streams;
import com.google.inject.Inject;
import io.openivm.state.commit.LostRaceException;
import io.openivm.state.commit.ManifestCommits;
import io.openivm.state.commit.ViewCommits;
import io.openivm.state.diff.SnapshotFiles;
import io.openivm.state.record.Frontier;
import io.openivm.state.record.RecordedSnapshot;
import io.openivm.state.record.StatePosition;
import io.openivm.state.record.StoredView;
import io.openivm.state.record.ViewRecord;
import io.openivm.state.upkeep.Compaction;
import io.openivm.state.upkeep.ConsumerOffset;
import io.openivm.state.upkeep.Retention;
import io.trino.filesystem.Location;
import io.trino.plugin.openivm.base.Cancellation;
import io.trino.plugin.openivm.engine.TableFileSystems;
import io.trino.plugin.openivm.history.RefreshHistory;
import io.trino.plugin.openivm.index.IndexUpkeep;
import io.trino.plugin.openivm.refresh.ViewLocks;
import io.trino.plugin.openivm.view.MaterializedView;
import io.trino.plugin.openivm.view.ViewCatalog;
import io.trino.plugin.openivm.view.ViewCatalogFactory;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.SchemaTableName;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.util.ContentFileUtil;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Supplier;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.trino.plugin.openivm.base.OpenIvmErrorCode.OPENIVM_PURGE_INCOMPLETE;
import static java.util.Objects.requireNonNull;
import static org.apache.iceberg.SnapshotRef.MAIN_BRANCH;

/**
 * Removes from storage every row that a view and its state no longer hold. It writes the present rows into snapshots that
 * mention no others, moves the record and the readers to those, and deletes everything older.
 */
public class Purge
{
    private final ViewCatalogFactory catalogs;
    private final TableUpkeep upkeep;
    private final ConsumedSnapshots consumedSnapshots;
    private final CurrentReaders readers;
    private final SnapshotFiles files;
    private final TableFileSystems fileSystems;
    private final RefreshHistory history;
    private final IndexUpkeep indexes;
    private final ViewLocks locks;

    @Inject
    public Purge(
            ViewCatalogFactory catalogs,
            TableUpkeep upkeep,
            ConsumedSnapshots consumedSnapshots,
            CurrentReaders readers,
            SnapshotFiles files,
            TableFileSystems fileSystems,
            RefreshHistory history,
            IndexUpkeep indexes,
            ViewLocks locks)
    {
        this.catalogs = requireNonNull(catalogs, "catalogs is null");
        this.upkeep = requireNonNull(upkeep, "upkeep is null");
        this.consumedSnapshots = requireNonNull(consumedSnapshots, "consumedSnapshots is null");
        this.readers = requireNonNull(readers, "readers is null");
        this.files = requireNonNull(files, "files is null");
        this.fileSystems = requireNonNull(fileSystems, "fileSystems is null");
        this.history = requireNonNull(history, "history is null");
        this.indexes = requireNonNull(indexes, "indexes is null");
        this.locks = requireNonNull(locks, "locks is null");
    }

    /**
     * Does all that it can, and then fails if something holds old rows back.
     */
    public void run(MaterializedView view, Cancellation cancellation)
    {
        indexes.purge(view, cancellation);
        locks.runLocked(view.name(), cancellation, () -> {
            // Each step sees the commits of the one before
            Supplier<ViewCatalog> next = () -> {
                cancellation.throwIfCancelled();
                return catalogs.openAs(view.owner());
            };
            SchemaTableName name = view.name();
            rewriteRows(next.get(), name, cancellation);
            Instant fence = recordCleanSnapshots(next.get(), name);
            MaterializedView rewritten = next.get().get(name);
            readers.moveToHead(rewritten, consumedSnapshots.byReader(rewritten, Instant.now()).keySet(), cancellation);

            Set<String> holds = new LinkedHashSet<>(expire(next.get(), name));
            holds.addAll(deleteUnreferenced(next.get(), name, fence));
            if (!holds.isEmpty()) {
                throw new TrinoException(OPENIVM_PURGE_INCOMPLETE, "Deleted rows may still be stored, because " + String.join("; ", holds));
            }
        });
    }

    private void rewriteRows(ViewCatalog catalog, SchemaTableName name, Cancellation cancellation)
    {
        MaterializedView view = catalog.get(name);
        StoredView stored = view.stored();
        if (stored.record().inherited().isPresent()) {
            throw new TrinoException(OPENIVM_PURGE_INCOMPLETE, "It keeps the rows of the query that it had before, until its next refresh. Refresh it first");
        }
        checkRewritable(stored.table(), stored.intactSnapshot());
        TableUpkeep.states(catalog, view).forEach((position, state) -> checkRewritable(state, position.resolve(state)));
        upkeep.compact(catalog, view, Compaction.Goal.ERASURE, cancellation);
    }

    private void checkRewritable(BaseTable table, OptionalLong snapshot)
    {
        // A delete file for several data files hides how many rows each has, which a rewrite is checked by
        boolean isRewritable = snapshot.isPresent() && files.all(table, snapshot.orElseThrow()).stream()
                .flatMap(file -> file.deletes().stream())
                .allMatch(ContentFileUtil::isFileScoped);
        if (!isRewritable) {
            throw new TrinoException(
                    OPENIVM_PURGE_INCOMPLETE,
                    "Another engine has changed table %s. Refresh the view with mode => 'full' first".formatted(table.name()));
        }
    }

    /**
     * Moves every branch and the record, so that no refresh or compaction that began earlier can commit, on any coordinator.
     *
     * @return a time before that commit, by the clock of the storage
     */
    private Instant recordCleanSnapshots(ViewCatalog catalog, SchemaTableName name)
    {
        MaterializedView view = catalog.get(name);
        StoredView stored = view.stored();
        Map<StatePosition, StatePosition> moved = new HashMap<>();
        TableUpkeep.states(catalog, view).forEach((position, state) -> moved.put(position, new StatePosition(
                position.table(),
                position.tableUuid(),
                position.branch(),
                dropRemovedFiles(state, position.branch(), position.resolve(state)))));
        dropRemovedFiles(stored.table(), MAIN_BRANCH, stored.intactSnapshot());

        Optional<Frontier> frontier = stored.frontier().map(last -> new Frontier(
                last.sources(),
                Maps.transformValues(last.states(), position -> moved.getOrDefault(position, position)),
                last.planSignature(),
                last.compilerVersion(),
                last.trinoVersion(),
                last.clock(),
                last.refreshedAt(),
                last.annotations()));
        ViewRecord record = ViewCommits.alter(stored, stored.definition(), frontier, Optional.empty());
        Location manifestList = Location.of(stored.table().snapshot(record.snapshot().id()).manifestListLocation());
        try {
            return fileSystems.of(catalog.session(), stored.table()).newInputFile(manifestList).lastModified();
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static RecordedSnapshot dropRemovedFiles(BaseTable table, String branch, OptionalLong snapshot)
    {
        long id = snapshot.orElseThrow(() -> new LostRaceException("Table %s was written to during the purge".formatted(table.name())));
        return RecordedSnapshot.of(ManifestCommits.dropRemovedFiles(table, branch, id));
    }

    /**
     * @return what keeps snapshots with other rows
     */
    private List<String> expire(ViewCatalog catalog, SchemaTableName name)
    {
        MaterializedView view = catalog.get(name);
        BaseTable table = view.stored().table();
        RecordedSnapshot recorded = view.stored().record().snapshot();
        SetMultimap<SchemaTableName, Long> consumed = consumedSnapshots.byReader(view, Instant.now());

        List<String> holds = new ArrayList<>(heldByRefs(table, recorded));
        Multimaps.filterValues(consumed, id -> mayHaveOtherRows(table, id, recorded)).keySet()
                .forEach(reader -> holds.add("materialized view %s reads an earlier snapshot: refresh it".formatted(reader)));
        // A consumer that is behind may have read any later snapshot, and those after it show that it then has the present rows
        long oldestHeld = table.refs().values().stream()
                .filter(ref -> mayHaveOtherRows(table, ref.snapshotId(), recorded))
                .mapToLong(ref -> table.snapshot(ref.snapshotId()).sequenceNumber())
                .min()
                .orElse(Long.MAX_VALUE);
        Set<Long> since = Streams.stream(table.snapshots())
                .filter(snapshot -> snapshot.sequenceNumber() > oldestHeld)
                .map(Snapshot::snapshotId)
                .collect(toImmutableSet());
        upkeep.expire(catalog, view, Retention.only(since).with(consumed.values()));
        TableUpkeep.states(catalog, view).forEach((position, state) -> holds.addAll(heldByRefs(state, position.snapshot())));
        return holds;
    }

    private List<String> heldByRefs(BaseTable table, RecordedSnapshot recorded)
    {
        return Maps.filterValues(table.refs(), ref -> mayHaveOtherRows(table, ref.snapshotId(), recorded)).keySet().stream()
                .sorted()
                .map(ref -> ConsumerOffset.consumerOfTag(ref)
                        .map(consumer -> "consumer '%s' is behind: have it read and acknowledge snapshot %s, or forget it".formatted(consumer, recorded.id()))
                        .orElseGet(() -> "branch or tag '%s' of %s keeps an earlier snapshot".formatted(ref, table.name())))
                .collect(toImmutableList());
    }

    private boolean mayHaveOtherRows(BaseTable table, long snapshotId, RecordedSnapshot recorded)
    {
        Snapshot snapshot = table.snapshot(snapshotId);
        if (snapshot == null || snapshot.sequenceNumber() >= recorded.sequenceNumber()) {
            return false;
        }
        Set<String> present = files.all(table, recorded.id()).stream().map(file -> file.data().location()).collect(toImmutableSet());
        return snapshot.allManifests(table.io()).stream().anyMatch(ManifestFile::hasDeletedFiles)
                || files.all(table, snapshotId).stream().anyMatch(file -> !present.contains(file.data().location()));
    }

    /**
     * @return why files had to stay
     */
    private Set<String> deleteUnreferenced(ViewCatalog catalog, SchemaTableName name, Instant fence)
    {
        MaterializedView view = catalog.get(name);
        history.redact(catalog, view);
        Set<String> holds = upkeep.removeLeftovers(catalog, view, fence);
        if (holds.isEmpty()) {
            deleteEarlierMetadata(catalog, view.stored().table());
            TableUpkeep.states(catalog, view).values().forEach(state -> deleteEarlierMetadata(catalog, state));
        }
        return holds;
    }

    // The summaries of snapshots can name partitions
    private void deleteEarlierMetadata(ViewCatalog catalog, BaseTable table)
    {
        List<Location> earlier = Lists.transform(table.operations().current().previousFiles(), entry -> Location.of(entry.file()));
        try {
            fileSystems.of(catalog.session(), table).deleteFiles(earlier);
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
