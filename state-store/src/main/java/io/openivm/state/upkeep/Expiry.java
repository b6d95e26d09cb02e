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
package io.openivm.state.upkeep;

import io.openivm.state.commit.SharedFiles;
import io.openivm.state.commit.StateCommits;
import io.openivm.state.record.Inheritance;
import io.openivm.state.record.RecordedSnapshot;
import io.openivm.state.record.StoredView;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ExpireSnapshots;
import org.apache.iceberg.ExpireSnapshots.CleanupLevel;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.ManageSnapshots;
import org.apache.iceberg.MetadataTableType;
import org.apache.iceberg.ReachableFileUtil;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.CloseableIterable;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static org.apache.iceberg.MetadataTableUtils.createMetadataTableInstance;

/**
 * Removes the snapshots, branches and files of a view's table or a state table that nothing needs any more.
 */
public final class Expiry
{
    private Expiry() {}

    /**
     * @return the number of snapshots expired
     */
    public static int expireView(StoredView view, Retention retention)
    {
        RecordedSnapshot oldestNeeded = view.record().inherited().flatMap(Inheritance::snapshot).orElse(view.record().snapshot());
        return expire(view.table(), retention, oldestNeeded.sequenceNumber());
    }

    public static int expireState(StoredView view, Table state, Retention retention)
    {
        Set<String> dead = StateCommits.deadBranches(view, state);
        if (!dead.isEmpty()) {
            SharedFiles.keepMetadataFiles(state);
            ManageSnapshots update = state.manageSnapshots();
            dead.forEach(update::removeBranch);
            update.commit();
            // On Glue the table would not show the commit otherwise
            state.refresh();
        }
        long recorded = view.states().stream()
                .filter(position -> position.tableUuid().equals(state.uuid().toString()))
                .mapToLong(position -> position.snapshot().sequenceNumber())
                .min()
                .orElse(Long.MAX_VALUE);
        return expire(state, retention, recorded);
    }

    /**
     * Whether a state table belongs to an earlier plan of the view, and has not been written to since the cutoff.
     */
    public static boolean isAbandoned(StoredView view, String name, BaseTable state, Instant cutoff)
    {
        return state.operations().current().lastUpdatedMillis() < cutoff.toEpochMilli() && view.states().stream()
                .noneMatch(position -> position.table().equals(name));
    }

    /**
     * Every file that the table refers to. Any other under its location is an orphan, or is being written.
     */
    public static Set<String> reachableFiles(Table table)
    {
        Set<String> files = new HashSet<>(ReachableFileUtil.metadataFileLocations(table, false));
        files.addAll(ReachableFileUtil.manifestListLocations(table));
        files.addAll(ReachableFileUtil.statisticsFilesLocations(table));
        files.addAll(paths(table, MetadataTableType.ALL_MANIFESTS, "path"));
        files.addAll(paths(table, MetadataTableType.ALL_FILES, DataFile.FILE_PATH.name()));
        return files;
    }

    private static Set<String> paths(Table table, MetadataTableType type, String column)
    {
        Set<String> paths = new HashSet<>();
        try (CloseableIterable<FileScanTask> tasks = createMetadataTableInstance(table, type).newScan().select(column).planFiles();
                CloseableIterable<StructLike> rows = CloseableIterable.concat(CloseableIterable.transform(tasks, task -> task.asDataTask().rows()))) {
            rows.forEach(row -> paths.add(row.get(0, CharSequence.class).toString()));
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return paths;
    }

    private static int expire(Table table, Retention retention, long recordedSequenceNumber)
    {
        // Iceberg forbids it, even if no file is deleted
        if (SharedFiles.isGcDisabled(table)) {
            return 0;
        }
        List<Snapshot> expired = retention.unwanted(table).stream()
                .filter(snapshot -> snapshot.sequenceNumber() < recordedSequenceNumber)
                .collect(toImmutableList());
        if (!expired.isEmpty()) {
            SharedFiles.keepMetadataFiles(table);
            ExpireSnapshots update = table.expireSnapshots()
                    .expireOlderThan(0)
                    .cleanupLevel(SharedFiles.areShared(table) ? CleanupLevel.NONE : CleanupLevel.ALL);
            expired.forEach(snapshot -> update.expireSnapshotId(snapshot.snapshotId()));
            update.commit();
        }
        return expired.size();
    }
}
