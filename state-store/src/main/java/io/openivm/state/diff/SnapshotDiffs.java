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
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.SnapshotUtil;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.Objects.requireNonNull;

/**
 * Finds what changed between any two snapshots of a table.
 */
public final class SnapshotDiffs
{
    /**
     * In the summary of a snapshot, promises that every row deleted in its parent is still deleted.
     */
    public static final String KEEPS_DELETES = "openivm.keeps-deletes";

    private final SnapshotFiles files;
    private final MetadataCache<List<Long>, SnapshotDiff> cache = new MetadataCache<>(diff -> diff.parts().stream()
            .mapToLong(part -> MetadataCache.bytesOf(part.file()))
            .sum());

    public SnapshotDiffs(SnapshotFiles files)
    {
        this.files = requireNonNull(files, "files is null");
    }

    /**
     * An empty id stands for the table before its first snapshot.
     *
     * @throws SnapshotExpiredException if the table lacks either snapshot; see {@link Snapshots#withRowsOf}
     */
    public SnapshotDiff diff(BaseTable table, OptionalLong from, OptionalLong to)
    {
        if (from.equals(to)) {
            return SnapshotDiff.NONE;
        }
        if (from.isEmpty()) {
            long id = to.orElseThrow();
            return FileSetComparison.compare(id, ImmutableList.of(), id, files.all(table, id), false);
        }
        if (to.isEmpty()) {
            long id = from.orElseThrow();
            return FileSetComparison.compare(id, files.all(table, id), id, ImmutableList.of(), false);
        }

        List<SnapshotDiff> ranges = new ArrayList<>();
        Snapshot start = Snapshots.require(table, from.orElseThrow());
        Snapshot end = Snapshots.require(table, to.orElseThrow());
        // A compaction has the rows of its parent, so skipping it is right on any history. Stopping at the start's time only saves work.
        Snapshot snapshot = end;
        while (snapshot.snapshotId() != start.snapshotId() && snapshot.timestampMillis() >= start.timestampMillis() && parent(table, snapshot).isPresent()) {
            Snapshot parent = parent(table, snapshot).orElseThrow();
            if (Compactions.keepsRows(table, snapshot)) {
                ranges.add(compare(table, snapshot, end));
                end = parent;
            }
            snapshot = parent;
        }
        ranges.add(compare(table, start, end));
        ranges.removeIf(SnapshotDiff::isEmpty);
        return new SnapshotDiff(
                ranges.stream().flatMap(range -> range.parts().stream()).collect(toImmutableList()),
                ranges.stream().mapToLong(SnapshotDiff::estimatedRows).sum(),
                ranges.size() > 1);
    }

    private SnapshotDiff compare(BaseTable table, Snapshot from, Snapshot to)
    {
        if (from.snapshotId() == to.snapshotId()) {
            return SnapshotDiff.NONE;
        }
        return cache.get(table, ImmutableList.of(from.snapshotId(), to.snapshotId()), () -> {
            SnapshotFiles.Differing differing = files.differing(table, from, to);
            return FileSetComparison.compare(from.snapshotId(), differing.before(), to.snapshotId(), differing.after(), keepsDeletes(table, from, to));
        });
    }

    private static boolean keepsDeletes(Table table, Snapshot from, Snapshot to)
    {
        for (Snapshot snapshot : SnapshotUtil.ancestorsOf(to.snapshotId(), table::snapshot)) {
            if (snapshot.summary() == null || !snapshot.summary().containsKey(KEEPS_DELETES)) {
                return false;
            }
            if (Objects.equals(snapshot.parentId(), from.snapshotId())) {
                return true;
            }
        }
        return false;
    }

    private static Optional<Snapshot> parent(Table table, Snapshot snapshot)
    {
        return Optional.ofNullable(snapshot.parentId()).map(table::snapshot);
    }
}
