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
package io.openivm.state.commit;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import io.openivm.state.diff.SnapshotDiffs;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.SnapshotUpdate;

import java.util.List;
import java.util.Map;
import java.util.Optional;

import static com.google.common.util.concurrent.MoreExecutors.newDirectExecutorService;

/**
 * The files that one write adds to a table and takes from it.
 */
public record FileChanges(List<DataFile> addedData, List<DeleteFile> addedDeletes, List<DataFile> removedData, List<DeleteFile> removedDeletes)
{
    public static final FileChanges NONE = adding(ImmutableList.of());

    public FileChanges
    {
        addedData = ImmutableList.copyOf(addedData);
        addedDeletes = ImmutableList.copyOf(addedDeletes);
        removedData = ImmutableList.copyOf(removedData);
        removedDeletes = ImmutableList.copyOf(removedDeletes);
    }

    public static FileChanges adding(List<DataFile> files)
    {
        return new FileChanges(files, ImmutableList.of(), ImmutableList.of(), ImmutableList.of());
    }

    public boolean removesRows()
    {
        return !addedDeletes.isEmpty() || !removedData.isEmpty();
    }

    public boolean isEmpty()
    {
        return addedData.isEmpty() && !removesRows();
    }

    /**
     * Adds a snapshot to a branch whose head has the files that these changes were worked out from.
     */
    void commit(BaseTable table, String branch)
    {
        commit(table, branch, ImmutableMap.of());
    }

    void commit(BaseTable table, String branch, Map<String, String> summary)
    {
        // Iceberg polls for work in other threads every 10 ms, several times in a commit, and these tables have few manifests
        SnapshotUpdate<?> update = isEmpty() ? table.newAppend().toBranch(branch) : asRowDelta(table, branch);
        update.scanManifestsWith(newDirectExecutorService());
        update.set(SnapshotDiffs.KEEPS_DELETES, "true");
        summary.forEach(update::set);
        update.commit();
    }

    private RowDelta asRowDelta(BaseTable table, String branch)
    {
        RowDelta delta = new InlineRowDelta(table).toBranch(branch);
        Optional.ofNullable(table.snapshot(branch)).ifPresent(head -> delta.validateFromSnapshot(head.snapshotId()));
        addedData.forEach(delta::addRows);
        addedDeletes.forEach(delta::addDeletes);
        removedData.forEach(delta::removeRows);
        removedDeletes.forEach(delta::removeDeletes);
        return delta;
    }
}
