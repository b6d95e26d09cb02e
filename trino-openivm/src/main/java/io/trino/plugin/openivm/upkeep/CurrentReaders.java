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
package io.trino.plugin.openivm.upkeep;

import com.google.common.collect.Lists;
import com.google.inject.Inject;
import io.airlift.log.Logger;
import io.openivm.state.commit.ViewCommits;
import io.openivm.state.diff.SnapshotDiffs;
import io.openivm.state.diff.Snapshots;
import io.openivm.state.record.Frontier;
import io.openivm.state.record.SourcePosition;
import io.openivm.state.record.StoredView;
import io.openivm.state.upkeep.ConsumerOffset;
import io.trino.plugin.openivm.base.Cancellation;
import io.trino.plugin.openivm.refresh.ViewLocks;
import io.trino.plugin.openivm.view.MaterializedView;
import io.trino.plugin.openivm.view.SourceRetention;
import io.trino.plugin.openivm.view.ViewCatalogFactory;
import io.trino.spi.connector.SchemaTableName;
import org.apache.iceberg.BaseTable;

import java.util.OptionalLong;
import java.util.Set;

import static java.util.Objects.requireNonNull;

/**
 * Moves the consumers and views that have all of a view's present rows to its latest snapshot, so that the one they name can go.
 */
public class CurrentReaders
{
    private static final Logger log = Logger.get(CurrentReaders.class);

    private final ViewCatalogFactory catalogs;
    private final SnapshotDiffs diffs;
    private final SourceRetention retention;
    private final ViewLocks locks;

    @Inject
    public CurrentReaders(ViewCatalogFactory catalogs, SnapshotDiffs diffs, SourceRetention retention, ViewLocks locks)
    {
        this.catalogs = requireNonNull(catalogs, "catalogs is null");
        this.diffs = requireNonNull(diffs, "diffs is null");
        this.retention = requireNonNull(retention, "retention is null");
        this.locks = requireNonNull(locks, "locks is null");
    }

    void moveToHead(MaterializedView view, Set<SchemaTableName> viewsAbove, Cancellation cancellation)
    {
        // A view above would refresh this one while it holds its own lock
        if (view.frontier().isEmpty()) {
            return;
        }
        BaseTable table = view.stored().table();
        long head = view.stored().record().snapshot().id();
        for (SchemaTableName reader : viewsAbove) {
            locks.runLocked(reader, cancellation, () -> moveView(reader, view, head));
        }
        for (ConsumerOffset known : ConsumerOffset.all(table)) {
            ConsumerOffset.update(table, known.consumer(), found -> found.map(offset ->
                    hasRowsOf(table, offset.snapshotId(), head) ? offset.at(head) : offset));
        }
    }

    private void moveView(SchemaTableName name, MaterializedView source, long head)
    {
        try {
            String owner = catalogs.openAs(source.owner()).get(name).owner();
            MaterializedView reader = catalogs.openAs(owner).get(name);
            if (reader.frontier().isEmpty() || reader.stored().intactSnapshot().isEmpty()) {
                return;
            }
            Frontier before = reader.frontier().orElseThrow();
            Frontier after = before.withSources(Lists.transform(before.sources(), position -> moved(position, source.stored(), head)));
            if (!after.equals(before)) {
                ViewCommits.advance(reader.stored(), after);
                reader.options().retainSources().ifPresent(duration -> retention.retain(reader, after, duration));
            }
        }
        catch (RuntimeException e) {
            // It then keeps its snapshot, and is named for that
            log.warn(e, "Cannot move materialized view %s to the latest snapshot of %s", name, source.name());
        }
    }

    private SourcePosition moved(SourcePosition position, StoredView source, long head)
    {
        boolean isCurrent = position.tableUuid().equals(source.uuid())
                && position.ref().isEmpty()
                && position.snapshotId().stream().anyMatch(id -> hasRowsOf(source.table(), id, head));
        OptionalLong snapshot = isCurrent ? OptionalLong.of(head) : position.snapshotId();
        return new SourcePosition(position.catalog(), position.schema(), position.table(), position.ref(), position.tableUuid(), snapshot, position.columns());
    }

    private boolean hasRowsOf(BaseTable table, long snapshotId, long head)
    {
        OptionalLong snapshot = Snapshots.withRowsOf(table, snapshotId);
        return snapshot.isPresent() && diffs.diff(table, snapshot, OptionalLong.of(head)).isEmpty();
    }
}
