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

import io.openivm.state.diff.Compactions;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.Snapshot;

/**
 * Commits a compaction of a view's table or of a state table. The frontier stays as it is, and downstream views see no change.
 */
public final class RewriteCommits
{
    private RewriteCommits() {}

    /**
     * @param branch the main branch of a view's table, or the branch that the frontier names for a state table
     * @throws LostRaceException if the branch has moved since the files were read
     */
    public static void commit(BaseTable table, String branch, RowWrite.Update rewrite)
    {
        FileChanges files = rewrite.files();
        GuardedCommit.commit(table, branch, pending -> {
            Snapshot head = pending.table().snapshot(branch);
            if (head == null || head.snapshotId() != rewrite.baseSnapshotId()) {
                throw new LostRaceException("Table %s was written to during its compaction".formatted(table.name()));
            }
            RewriteFiles update = pending.table().newRewrite()
                    .toBranch(branch)
                    .validateFromSnapshot(head.snapshotId())
                    .dataSequenceNumber(head.sequenceNumber());
            files.removedData().forEach(update::deleteFile);
            files.removedDeletes().forEach(update::deleteFile);
            files.addedData().forEach(update::addFile);
            update.set(Compactions.KEEPS_VALUES, "true");
            update.commit();
        });
    }
}
