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
import org.apache.iceberg.util.Tasks;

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
    private static final long MIN_WAIT_MILLIS = 20;
    private static final long MAX_WAIT_MILLIS = 1000;

    private final BaseTable table;
    private final String branch;
    private final Consumer<PendingOperations> change;
    private final List<Snapshot> attempted = new ArrayList<>();
    private Snapshot committed;
    private boolean overtaken;

    private GuardedCommit(BaseTable table, String branch, Consumer<PendingOperations> change)
    {
        this.table = table;
        this.branch = branch;
        this.change = change;
    }

    /**
     * Leaves the table showing the commit.
     *
     * @param change throws {@link LostRaceException} if the table no longer allows it
     * @return the snapshot that was added to the branch
     */
    static Snapshot commit(BaseTable table, String branch, Consumer<PendingOperations> change)
    {
        return new GuardedCommit(table, branch, change).run();
    }

    private Snapshot run()
    {
        // On Glue only this makes the commit conditional: Trino sends no VersionId for a table that was merely loaded
        reload();
        try {
            Tasks.foreach(table.operations())
                    .retry(MAX_ATTEMPTS - 1)
                    .exponentialBackoff(MIN_WAIT_MILLIS, MAX_WAIT_MILLIS, Long.MAX_VALUE, 2)
                    .onlyRetryOn(RetryableFailure.class)
                    .run(this::attempt);
            return committed;
        }
        catch (RetryableFailure e) {
            throw overtaken ? new LostRaceException("Table %s keeps changing".formatted(table.name()), e.failure) : e.failure;
        }
    }

    private void attempt(TableOperations operations)
    {
        TableMetadata base = operations.current();
        PendingOperations pending = new PendingOperations(table, base);
        change.accept(pending);
        SharedFiles.keepMetadataFiles(pending.table());
        pending.storeFiles();
        attempted.add(pending.table().snapshot(branch));
        try {
            operations.commit(base, pending.current());
        }
        catch (RuntimeException failure) {
            committed = appliedDespite(failure, base);
            return;
        }
        committed = attempted.getLast();
        try {
            // On Glue, current() would answer from a cache that the commit has not cleared
            operations.refresh();
        }
        catch (RuntimeException _) {
            // The commit stands. Whoever reads the table next meets the failure, or misses the snapshot and fails
        }
    }

    /**
     * Whatever a failure claims, only the table knows. An attempt that is still under way loses to the next, or beats it.
     */
    private Snapshot appliedDespite(RuntimeException failure, TableMetadata base)
    {
        TableMetadata current;
        try {
            current = reload();
        }
        catch (LostRaceException e) {
            e.addSuppressed(failure);
            throw e;
        }
        catch (RuntimeException e) {
            failure.addSuppressed(e);
            throw failure;
        }
        overtaken = !Objects.equals(current.metadataFileLocation(), base.metadataFileLocation());
        boolean retryable = overtaken || failure instanceof CommitFailedException || failure instanceof CommitStateUnknownException;
        return attempted.stream()
                .filter(snapshot -> current.snapshot(snapshot.snapshotId()) != null)
                .findFirst()
                .orElseThrow(() -> retryable ? new RetryableFailure(failure) : failure);
    }

    private TableMetadata reload()
    {
        TableMetadata current = table.operations().refresh();
        if (current == null) {
            throw new LostRaceException("The table was dropped");
        }
        return current;
    }

    private static final class RetryableFailure
            extends RuntimeException
    {
        private final RuntimeException failure;

        RetryableFailure(RuntimeException failure)
        {
            super(failure);
            this.failure = failure;
        }
    }
}
