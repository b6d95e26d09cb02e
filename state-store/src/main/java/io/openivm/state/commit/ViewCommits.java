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

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Streams;
import io.openivm.state.record.Frontier;
import io.openivm.state.record.Inheritance;
import io.openivm.state.record.RecordedSnapshot;
import io.openivm.state.record.StoredView;
import io.openivm.state.record.ViewDefinition;
import io.openivm.state.record.ViewRecord;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.UpdateProperties;
import org.apache.iceberg.util.PropertyUtil;

import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

import static org.apache.iceberg.SnapshotRef.MAIN_BRANCH;

/**
 * The commits that change the record of a view. Each adds a snapshot, and throws {@link LostRaceException}
 * unless the record is still the one that it began from.
 */
public final class ViewCommits
{
    // So that after another engine's compactions and expiry, their parents still show that no row changed
    private static final int SNAPSHOTS_TO_KEEP = 4;
    private static final String STALE_SINCE = "openivm.stale-since";

    private ViewCommits() {}

    /**
     * Commits a transaction that creates a table, making that table a view with no rows.
     */
    public static void create(Transaction creation, ViewDefinition definition)
    {
        creation.newFastAppend().commit();
        ViewRecord record = new ViewRecord(1, RecordedSnapshot.of(creation.table().currentSnapshot()), definition, Optional.empty(), Optional.empty());
        UpdateProperties update = creation.updateProperties();
        record.toProperties().forEach(update::set);
        update.commit();
        creation.commitTransaction();
    }

    /**
     * Changes the definition in a way that leaves the rows valid, such as a comment or a property.
     */
    public static ViewRecord alter(StoredView view, ViewDefinition definition)
    {
        return alter(view, definition, view.frontier(), Optional.empty());
    }

    /**
     * @param frontier the view's, with whatever it says of the definition brought up to date
     * @param layout the partitioning and sort order for the files to come
     */
    public static ViewRecord alter(StoredView view, ViewDefinition definition, Optional<Frontier> frontier, Optional<TableLayout> layout)
    {
        Optional<Inheritance> inherited = view.record().inherited().filter(_ -> definition.owner().equals(view.definition().owner()));
        return commit(view, definition, inherited, pending -> {
            // Rows that someone else changed must not pass for the frontier's under the new snapshot
            boolean intact = isIntact(view, pending.table());
            layout.ifPresent(present -> pending.apply(present::evolve));
            FileChanges.NONE.commit(pending.table(), MAIN_BRANCH);
            return frontier.filter(_ -> intact);
        });
    }

    /**
     * Commits a {@link StoredView#propose proposal} as it is: the view has another query, and no rows.
     */
    public static ViewRecord replace(StoredView proposed)
    {
        return commit(proposed, proposed.definition(), proposed.record().inherited(), pending -> {
            FileChanges.NONE.commit(pending.table(), MAIN_BRANCH);
            return Optional.empty();
        });
    }

    /**
     * Moves the frontier of a view whose rows stay as they are.
     */
    public static ViewRecord advance(StoredView view, Frontier frontier)
    {
        return refresh(view, new RowWrite.Update(view.record().snapshot().id(), FileChanges.NONE), frontier, frontier.refreshedAt());
    }

    /**
     * The one commit that is a refresh: rows and frontier together.
     *
     * @param staleSince when the rows that it replaces ceased to be right, which the views above this one count their lag from
     */
    public static ViewRecord refresh(StoredView view, RowWrite write, Frontier frontier, Instant staleSince)
    {
        return commit(view, view.definition(), Optional.empty(), pending -> {
            BaseTable table = pending.table();
            switch (write) {
                case RowWrite.Update update -> {
                    check(isIntact(view, table), "The rows of the view were changed by another writer");
                    boolean isAsRead = table.currentSnapshot().snapshotId() == update.baseSnapshotId();
                    check(!update.files().removesRows() || isAsRead, "The view was compacted during the refresh");
                }
                case RowWrite.Rebuild rebuild -> {
                    pending.apply(rebuild.layout()::replace);
                    check(table.schema().sameSchema(rebuild.schema()), "The schema of the view's table was changed during the refresh");
                }
            }
            write.files().commit(table, MAIN_BRANCH, ImmutableMap.of(STALE_SINCE, String.valueOf(staleSince.toEpochMilli())));
            return Optional.of(frontier);
        });
    }

    /**
     * When the rows of a snapshot of a view ceased to be right, by the refreshes up to a later one. Empty if any of those has expired.
     */
    public static Optional<Instant> staleSince(Table view, long snapshotId, long laterSnapshotId)
    {
        long first = view.snapshot(snapshotId).sequenceNumber();
        long last = view.snapshot(laterSnapshotId).sequenceNumber();
        List<Snapshot> since = Streams.stream(view.snapshots())
                .filter(snapshot -> snapshot.sequenceNumber() > first && snapshot.sequenceNumber() <= last)
                .toList();
        return since.stream()
                .map(snapshot -> PropertyUtil.propertyAsLong(snapshot.summary(), STALE_SINCE, snapshot.timestampMillis()))
                .min(Comparator.naturalOrder())
                .filter(_ -> since.size() == last - first)
                .map(Instant::ofEpochMilli);
    }

    private static ViewRecord commit(
            StoredView changed,
            ViewDefinition definition,
            Optional<Inheritance> inherited,
            Function<PendingOperations, Optional<Frontier>> change)
    {
        StoredView view = changed.proposal().map(StoredView.Proposal::committed).orElse(changed);
        Map<Long, ViewRecord> attempts = new HashMap<>();
        Snapshot committed = GuardedCommit.commit(view.table(), MAIN_BRANCH, pending -> {
            check(pending.current().uuid().equals(view.uuid()), "The view was dropped and created again");
            check(ViewRecord.of(pending.current().properties()).equals(Optional.of(view.record())), "The view was refreshed or altered concurrently");
            changed.proposal().ifPresent(proposal -> pending.apply(proposal.replacement()));
            Optional<Frontier> frontier = change.apply(pending);
            RecordedSnapshot snapshot = RecordedSnapshot.of(pending.current().currentSnapshot());
            ViewRecord record = new ViewRecord(view.record().generation() + 1, snapshot, definition, frontier, inherited);
            SnapshotRef head = pending.current().ref(MAIN_BRANCH);
            pending.update(metadata -> metadata
                    .setProperties(record.toProperties())
                    .setRef(MAIN_BRANCH, SnapshotRef.builderFrom(head).minSnapshotsToKeep(SNAPSHOTS_TO_KEEP).build()));
            attempts.put(record.snapshot().id(), record);
        });
        return attempts.get(committed.snapshotId());
    }

    private static boolean isIntact(StoredView view, Table table)
    {
        return table.currentSnapshot() != null && view.record().snapshot().hasSameRows(table, table.currentSnapshot());
    }

    private static void check(boolean condition, String message)
    {
        if (!condition) {
            throw new LostRaceException(message);
        }
    }
}
