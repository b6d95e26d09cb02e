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
package io.openivm.state.diff;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Streams;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.OpenIvmDeleteIndex;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.io.CloseableIterable;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.Comparator.comparing;
import static org.apache.iceberg.SnapshotSummary.TOTAL_DATA_FILES_PROP;

/**
 * Lists the files of snapshots, and remembers them: the snapshot that one refresh ends at is where the next begins.
 */
public final class SnapshotFiles
{
    private static final long MAX_UNFILTERED_FILES = 10_000;

    private final Manifests<DataFile> dataManifests = Manifests.ofData();
    private final Manifests<DeleteFile> deleteManifests = Manifests.ofDeletes();
    private final MetadataCache<Long, List<LiveFile>> cache = new MetadataCache<>(files -> files.stream().mapToLong(MetadataCache::bytesOf).sum());

    /**
     * All files, in an order that is the same on every call.
     */
    public List<LiveFile> all(BaseTable table, long snapshotId)
    {
        return cache.get(table, snapshotId, () -> {
            Snapshot snapshot = Snapshots.require(table, snapshotId);
            return list(table, snapshot, snapshot.dataManifests(table.io()));
        });
    }

    /**
     * The files that may have rows matching the filter.
     */
    public List<LiveFile> matching(BaseTable table, long snapshotId, Expression filter)
    {
        FileFilter matches = new FileFilter(table, filter);
        List<LiveFile> candidates = isListedWhole(table, snapshotId)
                ? all(table, snapshotId)
                : scan(table, Snapshots.require(table, snapshotId), matches.safeFilter());
        return candidates.stream()
                .filter(file -> matches.test(file.data()))
                .collect(toImmutableList());
    }

    /**
     * Whether the snapshot has few enough files to remember, so that matching them reads no manifest twice.
     */
    public static boolean isListedWhole(BaseTable table, long snapshotId)
    {
        return Snapshots.total(Snapshots.require(table, snapshotId), TOTAL_DATA_FILES_PROP).orElse(Long.MAX_VALUE) <= MAX_UNFILTERED_FILES;
    }

    public FileTotals totals(BaseTable table, long snapshotId, Expression filter)
    {
        return FileTotals.of(matching(table, snapshotId, filter).stream().map(LiveFile::data));
    }

    /**
     * The files in some of the data manifests of a snapshot.
     */
    List<LiveFile> list(BaseTable table, Snapshot snapshot, List<ManifestFile> manifests)
    {
        if (manifests.isEmpty()) {
            return ImmutableList.of();
        }
        List<ManifestFile> ofDeletes = snapshot.deleteManifests(table.io()).stream().distinct().toList();
        OpenIvmDeleteIndex deletes = new OpenIvmDeleteIndex(table, deleteManifests.liveFiles(table, ofDeletes));
        return dataManifests.liveFiles(table, manifests).stream()
                .map(file -> new LiveFile(file, deletes.deletesOf(file)))
                .sorted(comparing(file -> file.data().location()))
                .collect(toImmutableList());
    }

    private static List<LiveFile> scan(BaseTable table, Snapshot snapshot, Expression filter)
    {
        // Scans under the table's current schema, which a scan of a snapshot by its id does not
        BaseTable atSnapshot = new BaseTable(table.operations(), table.name(), _ -> {})
        {
            @Override
            public Snapshot currentSnapshot()
            {
                return snapshot;
            }
        };
        try (CloseableIterable<FileScanTask> tasks = atSnapshot.newScan().filter(filter).includeColumnStats().ignoreResiduals().planFiles()) {
            return Streams.stream(tasks)
                    .map(task -> new LiveFile(task.file(), task.deletes()))
                    .collect(toImmutableList());
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
