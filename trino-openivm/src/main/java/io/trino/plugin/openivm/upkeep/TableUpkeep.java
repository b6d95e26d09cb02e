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

import com.google.inject.Inject;
import io.openivm.state.commit.RewriteCommits;
import io.openivm.state.commit.RowWrite;
import io.openivm.state.commit.SharedFiles;
import io.openivm.state.diff.LiveFile;
import io.openivm.state.diff.SnapshotFiles;
import io.openivm.state.record.StatePosition;
import io.openivm.state.record.StoredView;
import io.openivm.state.upkeep.Compaction;
import io.openivm.state.upkeep.Expiry;
import io.trino.plugin.openivm.engine.Metastore;
import io.trino.plugin.openivm.engine.TableFileSystems;
import io.trino.plugin.openivm.handle.TableVersion;
import io.trino.plugin.openivm.storage.StageTables;
import io.trino.plugin.openivm.write.StageWrite;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Table;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;

import static java.util.Objects.requireNonNull;
import static org.apache.iceberg.SnapshotRef.MAIN_BRANCH;

/**
 * Tidies the tables of a view. Every step is safe beside refreshes and readers, and leaves the rows and the frontier as they are.
 */
public class TableUpkeep
{
    private final SnapshotFiles files;
    private final TableFileSystems fileSystems;

    @Inject
    public TableUpkeep(SnapshotFiles files, TableFileSystems fileSystems)
    {
        this.files = requireNonNull(files, "files is null");
        this.fileSystems = requireNonNull(fileSystems, "fileSystems is null");
    }

    /**
     * Has the engine insert every column of a version of the write's table, helpers included, into the write.
     */
    interface Compactor
    {
        void copy(TableVersion version, StageWrite write);
    }

    /**
     * Rewrites small files, and those with many deleted rows. From metadata alone when there are none.
     *
     * @param catalog one that has not loaded the view's tables yet, here and below
     * @throws LostRaceException if the view was refreshed meanwhile
     */
    void compact(ConnectorSession session, Metastore catalog, SchemaTableName name, Compactor compactor)
    {
        Optional<StoredView> loaded = loadView(session, catalog, name);
        if (loaded.isEmpty() || loaded.orElseThrow().frontier().isEmpty()) {
            return;
        }
        StoredView view = loaded.orElseThrow();
        compact(view.table(), MAIN_BRANCH, view.intactSnapshot(), compactor);
        for (StatePosition position : view.states()) {
            SchemaTableName stateName = new SchemaTableName(name.getSchemaName(), position.table());
            StageTables.load(session, catalog, stateName).ifPresent(state -> compact(state, position.branch(), position.resolve(state), compactor));
        }
    }

    /**
     * Expires the snapshots that were replaced before the cutoff, with their files, and the branches of dead refreshes.
     *
     * @param consumed the view's snapshots that downstream views have consumed
     */
    void expire(ConnectorSession session, Metastore catalog, SchemaTableName name, Instant cutoff, Set<Long> consumed)
    {
        Optional<StoredView> loaded = loadView(session, catalog, name);
        if (loaded.isEmpty()) {
            return;
        }
        StoredView view = loaded.orElseThrow();
        Expiry.expireView(view, cutoff, consumed);
        for (StatePosition position : view.states()) {
            SchemaTableName stateName = new SchemaTableName(name.getSchemaName(), position.table());
            StageTables.load(session, catalog, stateName).ifPresent(state -> Expiry.expireState(view, state, cutoff));
        }
    }

    /**
     * Removes what failed refreshes and earlier plans left behind. This lists the schema and the tables' directories.
     *
     * @param cutoff earlier than the start of any refresh that may still be running
     */
    void removeLeftovers(ConnectorSession session, Metastore catalog, SchemaTableName name, Instant cutoff)
    {
        Optional<StoredView> loaded = loadView(session, catalog, name);
        if (loaded.isEmpty()) {
            return;
        }
        StoredView view = loaded.orElseThrow();
        removeOrphans(session, view.table(), cutoff);
        for (SchemaTableName stateName : StageTables.stateTables(session, catalog, name.getSchemaName(), view.uuid())) {
            BaseTable state = catalog.loadTable(session, stateName);
            // A drop deletes the table's directory whatever gc.enabled says, except on Nessie
            if (Expiry.isAbandoned(view, stateName.getTableName(), state, cutoff) && !SharedFiles.isGcDisabled(state)) {
                catalog.dropTable(session, stateName);
            }
            else {
                removeOrphans(session, state, cutoff);
            }
        }
    }

    private void compact(BaseTable table, String branch, OptionalLong snapshot, Compactor compactor)
    {
        if (snapshot.isEmpty()) {
            return;
        }
        long snapshotId = snapshot.orElseThrow();
        List<LiveFile> fragments = Compaction.select(table, files.all(table, snapshotId));
        if (!fragments.isEmpty()) {
            StageWrite write = StageWrite.compaction(table, snapshotId, fragments);
            compactor.copy(new TableVersion.Fragments(snapshotId, Compaction.Goal.SPEED), write);
            RewriteCommits.commit(table, branch, new RowWrite.Update(snapshotId, write.result().files()));
        }
    }

    private void removeOrphans(ConnectorSession session, Table table, Instant cutoff)
    {
        OrphanFiles.remove(fileSystems.of(session, table), table, cutoff);
    }

    private static Optional<StoredView> loadView(ConnectorSession session, Metastore catalog, SchemaTableName name)
    {
        return StageTables.load(session, catalog, name).flatMap(StoredView::of);
    }
}
