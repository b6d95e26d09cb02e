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
package io.openivm.state.record;

import com.google.common.collect.Streams;
import io.openivm.state.diff.Compactions;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.util.PropertyUtil;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.Objects.requireNonNullElse;
import static org.apache.iceberg.SnapshotSummary.TOTAL_POS_DELETES_PROP;
import static org.apache.iceberg.SnapshotSummary.TOTAL_RECORDS_PROP;

/**
 * A snapshot that a refresh wrote, with enough about it to recognize its compactions after it has expired.
 */
public record RecordedSnapshot(long id, long sequenceNumber, int schemaId, long rows)
{
    public static RecordedSnapshot of(Snapshot snapshot)
    {
        return new RecordedSnapshot(snapshot.snapshotId(), snapshot.sequenceNumber(), requireNonNullElse(snapshot.schemaId(), -1), rows(snapshot));
    }

    /**
     * Whether a snapshot is this one, or comes from it by compactions alone, and the table still has its columns.
     */
    public boolean hasSameRows(Table table, Snapshot head)
    {
        if (!hasColumns(table)) {
            return false;
        }
        Snapshot snapshot = head;
        while (snapshot.snapshotId() != id) {
            if (snapshot.parentId() == null || snapshot.sequenceNumber() <= sequenceNumber || !Compactions.keepsRows(table, snapshot)) {
                return false;
            }
            if (snapshot.parentId() == id) {
                return true;
            }
            Snapshot parent = table.snapshot(snapshot.parentId());
            if (parent == null) {
                return isRewrittenFromThis(table, snapshot);
            }
            snapshot = parent;
        }
        return true;
    }

    private boolean hasColumns(Table table)
    {
        Schema written = table.schemas().get(schemaId);
        return written != null && written.columns().stream().allMatch(field -> ColumnBinding.isUnchanged(field, table.schema()));
    }

    // The history is gone, but a compaction gives its files the sequence number of the snapshot that it read
    private boolean isRewrittenFromThis(Table table, Snapshot snapshot)
    {
        if (rows(snapshot) != rows) {
            return false;
        }
        try (CloseableIterable<FileScanTask> tasks = table.newScan().useSnapshot(snapshot.snapshotId()).planFiles()) {
            List<ContentFile<?>> later = Streams.stream(tasks)
                    .<ContentFile<?>>flatMap(task -> Stream.concat(Stream.of(task.file()), task.deletes().stream()))
                    .filter(file -> file.fileSequenceNumber() == null || file.fileSequenceNumber() > sequenceNumber)
                    .collect(toImmutableList());
            return !later.isEmpty() && later.stream().allMatch(file -> Objects.equals(file.dataSequenceNumber(), sequenceNumber));
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static long rows(Snapshot snapshot)
    {
        long deleted = PropertyUtil.propertyAsLong(snapshot.summary(), TOTAL_POS_DELETES_PROP, 0);
        return PropertyUtil.propertyAsLong(snapshot.summary(), TOTAL_RECORDS_PROP, 0) - deleted;
    }
}
