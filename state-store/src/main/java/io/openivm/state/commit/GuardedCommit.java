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

import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;

/**
 * Commits a change that adds a snapshot. Each attempt checks the change anew against the very metadata that it then replaces.
 * Since a ref moves, a REST catalog also refuses a stale attempt. No file is ever deleted here: the outcome may be unknown.
 */
final class GuardedCommit
{
    private static final int MAX_ATTEMPTS = 5;

    private GuardedCommit() {}

    /**
     * @param change throws {@link LostRaceException} if the table no longer allows it
     * @return the snapshot that was added to the branch
     */
    static Snapshot commit(BaseTable table, String branch, Consumer<PendingOperations> change)
    {
        TableOperations operations = table.operations();
        TableMetadata base = operations.current();
        List<Snapshot> attempted = new ArrayList<>();
        while (true) {
            PendingOperations pending = new PendingOperations(table, base);
            change.accept(pending);
            Snapshot added = pending.table().snapshot(branch);
            attempted.add(added);
            try {
                operations.commit(base, pending.current());
                return added;
            }
            catch (RuntimeException failure) {
                // Whatever the failure claims, only the table knows. An attempt that is still under way loses to the next, or beats it.
                TableMetadata current = reload(operations, failure);
                for (Snapshot snapshot : attempted) {
                    if (current.snapshot(snapshot.snapshotId()) != null) {
                        return snapshot;
                    }
                }
                boolean changed = !Objects.equals(current.metadataFileLocation(), base.metadataFileLocation());
                if (!changed && (!isRetryable(failure) || attempted.size() == MAX_ATTEMPTS)) {
                    throw failure;
                }
                if (attempted.size() == MAX_ATTEMPTS) {
                    throw new LostRaceException("Table %s keeps changing".formatted(table.name()), failure);
                }
                base = current;
            }
        }
    }

    private static boolean isRetryable(RuntimeException failure)
    {
        return failure instanceof CommitFailedException || failure instanceof CommitStateUnknownException;
    }

    private static TableMetadata reload(TableOperations operations, RuntimeException failure)
    {
        TableMetadata current;
        try {
            current = operations.refresh();
        }
        catch (RuntimeException e) {
            failure.addSuppressed(e);
            throw failure;
        }
        if (current == null) {
            throw new LostRaceException("The table was dropped", failure);
        }
        return current;
    }
}
