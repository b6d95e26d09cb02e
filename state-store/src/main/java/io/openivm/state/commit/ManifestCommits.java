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
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.RewriteManifests;
import org.apache.iceberg.Snapshot;

import static org.apache.iceberg.SnapshotRef.MAIN_BRANCH;

/**
 * Rewrites the manifests that still list a removed file, with its partition and the bounds of its values. No row changes.
 */
public final class ManifestCommits
{
    private ManifestCommits() {}

    /**
     * Adds a snapshot to the branch even if no manifest needs it.
     *
     * @throws LostRaceException if the branch has moved from the given snapshot
     */
    public static Snapshot dropRemovedFiles(BaseTable table, String branch, long snapshotId)
    {
        return GuardedCommit.commit(table, branch, pending -> {
            Snapshot head = pending.table().snapshot(branch);
            if (head == null || head.snapshotId() != snapshotId) {
                throw new LostRaceException("Table %s was written to while its manifests were rewritten".formatted(table.name()));
            }
            // Iceberg rewrites the manifests of the main branch only
            PendingOperations onMain = new PendingOperations(table, pending.current());
            onMain.update(metadata -> metadata.setBranchSnapshot(snapshotId, MAIN_BRANCH));
            RewriteManifests rewrite = onMain.table().rewriteManifests()
                    .rewriteIf(ManifestFile::hasDeletedFiles)
                    .clusterBy(DataFile::specId)
                    .set(Compactions.KEEPS_VALUES, "true");
            head.deleteManifests(table.io()).stream()
                    .filter(manifest -> !manifest.hasAddedFiles() && !manifest.hasExistingFiles())
                    .forEach(rewrite::deleteManifest);
            rewrite.commit();
            onMain.storeFiles();
            pending.update(metadata -> metadata.setBranchSnapshot(onMain.current().currentSnapshot(), branch));
        });
    }
}
