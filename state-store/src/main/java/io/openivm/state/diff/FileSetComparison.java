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

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.util.ContentFileUtil;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Compares the files of two snapshots.
 */
final class FileSetComparison
{
    private final long fromId;
    private final long toId;
    private final boolean keepsDeletes;
    private final List<WeightedRows> parts = new ArrayList<>();
    private final Map<String, Long> sharedDeletes = new HashMap<>();
    private long estimatedRows;

    private FileSetComparison(long fromId, long toId, boolean keepsDeletes)
    {
        this.fromId = fromId;
        this.toId = toId;
        this.keepsDeletes = keepsDeletes;
    }

    /**
     * @param keepsDeletes whether it is known that no deleted row came back
     */
    static SnapshotDiff compare(long fromId, List<LiveFile> from, long toId, List<LiveFile> to, boolean keepsDeletes)
    {
        return new FileSetComparison(fromId, toId, keepsDeletes).compare(from, to);
    }

    private SnapshotDiff compare(List<LiveFile> from, List<LiveFile> to)
    {
        // Nothing stops a writer from adding one file twice
        ListMultimap<String, LiveFile> unmatched = ArrayListMultimap.create();
        from.forEach(file -> unmatched.put(file.data().location(), file));
        for (LiveFile after : to) {
            List<LiveFile> candidates = unmatched.get(after.data().location());
            int match = Iterables.indexOf(candidates, before -> isSameEntry(before.data(), after.data()));
            if (match < 0) {
                addWhole(after, toId, 1);
            }
            else {
                addChanged(candidates.remove(match), after);
            }
        }
        unmatched.values().forEach(before -> addWhole(before, fromId, -1));
        return new SnapshotDiff(parts, estimatedRows + sharedDeletes.values().stream().mapToLong(Long::longValue).sum(), false);
    }

    private static boolean isSameEntry(DataFile before, DataFile after)
    {
        return before.specId() == after.specId() && Objects.equals(before.dataSequenceNumber(), after.dataSequenceNumber());
    }

    private void addWhole(LiveFile file, long snapshotId, int weight)
    {
        if (file.maxRows() > 0) {
            parts.add(WeightedRows.allOf(file, snapshotId, weight));
            estimatedRows += file.estimatedRows() - file.knownDeletedRows();
        }
    }

    private void addChanged(LiveFile before, LiveFile after)
    {
        List<DeleteFile> gained = after.deletesNotIn(before);
        List<DeleteFile> lost = before.deletesNotIn(after);
        if (!gained.isEmpty()) {
            parts.add(new WeightedRows(before, fromId, gained, -1));
        }
        if (!lost.isEmpty() && !keepsDeletes) {
            parts.add(new WeightedRows(after, toId, lost, 1));
        }
        estimatedRows += Math.abs(after.knownDeletedRows() - before.knownDeletedRows());
        for (DeleteFile delete : Iterables.concat(gained, lost)) {
            if (!ContentFileUtil.isFileScoped(delete)) {
                sharedDeletes.put(LiveFile.identity(delete), delete.recordCount());
            }
        }
    }
}
