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

import com.google.common.collect.Streams;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;

import java.util.Objects;
import java.util.OptionalLong;

import static java.lang.Math.max;
import static java.util.Objects.requireNonNullElse;
import static org.apache.iceberg.SnapshotSummary.TOTAL_DATA_FILES_PROP;
import static org.apache.iceberg.SnapshotSummary.TOTAL_FILE_SIZE_PROP;
import static org.apache.iceberg.SnapshotSummary.TOTAL_POS_DELETES_PROP;
import static org.apache.iceberg.SnapshotSummary.TOTAL_RECORDS_PROP;

public final class Snapshots
{
    private Snapshots() {}

    public static OptionalLong current(Table table)
    {
        Snapshot snapshot = table.currentSnapshot();
        return snapshot == null ? OptionalLong.empty() : OptionalLong.of(snapshot.snapshotId());
    }

    /**
     * A snapshot with the rows of the given one: itself or, once it has expired, a compaction of it. Empty if there is none.
     */
    public static OptionalLong withRowsOf(Table table, long snapshotId)
    {
        if (table.snapshot(snapshotId) != null) {
            return OptionalLong.of(snapshotId);
        }
        return Streams.stream(table.snapshots())
                .filter(snapshot -> Objects.equals(snapshot.parentId(), snapshotId) && Compactions.keepsRows(table, snapshot))
                .mapToLong(Snapshot::snapshotId)
                .findFirst();
    }

    public static long estimateRows(Table table, long snapshotId)
    {
        Snapshot snapshot = require(table, snapshotId);
        long rows = total(snapshot, TOTAL_RECORDS_PROP).orElseGet(() -> snapshot.dataManifests(table.io()).stream()
                .mapToLong(manifest -> requireNonNullElse(manifest.addedRowsCount(), 0L) + requireNonNullElse(manifest.existingRowsCount(), 0L))
                .sum());
        if (rows <= 0 && total(snapshot, TOTAL_DATA_FILES_PROP).orElse(0) > 0) {
            // Files of an unknown number of rows count as -1 each
            return max(1, total(snapshot, TOTAL_FILE_SIZE_PROP).orElse(0) / LiveFile.ASSUMED_ROW_BYTES);
        }
        // Deletes can outlive their data files
        return max(rows == 0 ? 0 : 1, rows - total(snapshot, TOTAL_POS_DELETES_PROP).orElse(0));
    }

    /**
     * Empty if the snapshot's writer did not count them.
     */
    public static OptionalLong dataFiles(Table table, long snapshotId)
    {
        return total(require(table, snapshotId), TOTAL_DATA_FILES_PROP);
    }

    static Snapshot require(Table table, long snapshotId)
    {
        Snapshot snapshot = table.snapshot(snapshotId);
        if (snapshot == null) {
            throw new SnapshotExpiredException(table.name(), snapshotId);
        }
        return snapshot;
    }

    static OptionalLong total(Snapshot snapshot, String name)
    {
        String value = snapshot.summary() == null ? null : snapshot.summary().get(name);
        return value == null ? OptionalLong.empty() : OptionalLong.of(Long.parseLong(value));
    }
}
