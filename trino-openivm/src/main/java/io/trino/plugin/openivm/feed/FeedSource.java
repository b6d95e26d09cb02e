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
package io.trino.plugin.openivm.feed;

import com.google.common.collect.ImmutableSet;
import io.openivm.state.diff.Snapshots;
import io.openivm.state.record.RecordedSnapshot;
import io.trino.plugin.openivm.plan.OwnedRows;
import io.trino.plugin.openivm.view.MaterializedView;
import io.trino.plugin.openivm.view.ViewCatalog;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.security.AccessDeniedException;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Snapshot;

import java.util.Optional;

import static io.trino.plugin.openivm.base.OpenIvmErrorCode.OPENIVM_SNAPSHOT_EXPIRED;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.StandardErrorCode.TABLE_NOT_FOUND;

/**
 * A materialized view or an Iceberg table whose changes a caller may read.
 */
record FeedSource(SchemaTableName name, BaseTable table, Optional<MaterializedView> view)
{
    static FeedSource open(ViewCatalog catalog, ConnectorAccessControl accessControl, SchemaTableName name)
    {
        accessControl.checkCanSelectFromColumns(null, name, Optional.empty(), ImmutableSet.of());
        BaseTable table = catalog.table(name).orElseThrow(() -> catalog.ordinaryView(name).isPresent()
                ? new TrinoException(NOT_SUPPORTED, "'%s' is an ordinary view, which has no snapshots. Create a materialized view over it".formatted(name))
                : new TrinoException(TABLE_NOT_FOUND, "Materialized view or table '%s' does not exist in catalog %s".formatted(name, catalog.name())));
        return new FeedSource(name, table, catalog.find(name));
    }

    /**
     * The snapshot or, once it has expired, a compaction of it.
     */
    long resolve(long snapshotId)
    {
        return Snapshots.withRowsOf(table, snapshotId).orElseThrow(() -> new TrinoException(
                OPENIVM_SNAPSHOT_EXPIRED,
                "Snapshot %s of %s has expired, or never existed. To start again from all rows, forget the consumer and give no from_snapshot"
                        .formatted(snapshotId, name)));
    }

    /**
     * Resolves a snapshot that the caller has named. The earlier rows of a view may have been computed with other rights than its owner's.
     */
    long resolveNamed(long snapshotId)
    {
        Snapshot snapshot = table.snapshot(resolve(snapshotId));
        boolean isHidden = view.filter(found -> !OwnedRows.include(found, table, snapshot.snapshotId())).isPresent();
        if (isHidden && snapshot.snapshotId() != table.currentSnapshot().snapshotId() && RecordedSnapshot.of(snapshot).rows() > 0) {
            throw new AccessDeniedException("Snapshot %s of %s has rows that were computed for an earlier owner or query".formatted(snapshotId, name));
        }
        return snapshot.snapshotId();
    }
}
