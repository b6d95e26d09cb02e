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

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Lists;
import com.google.inject.Inject;
import io.openivm.state.commit.RewriteCommits;
import io.openivm.state.commit.RowWrite;
import io.openivm.state.commit.SharedFiles;
import io.openivm.state.diff.LiveFile;
import io.openivm.state.diff.SnapshotFiles;
import io.openivm.state.record.StatePosition;
import io.openivm.state.record.StoredView;
import io.openivm.state.upkeep.Compaction;
import io.openivm.state.upkeep.DistinctCounts;
import io.openivm.state.upkeep.Expiry;
import io.openivm.state.upkeep.Retention;
import io.trino.plugin.openivm.base.Cancellation;
import io.trino.plugin.openivm.engine.TableFileSystems;
import io.trino.plugin.openivm.handle.TableVersion;
import io.trino.plugin.openivm.storage.StageTables;
import io.trino.plugin.openivm.view.MaterializedView;
import io.trino.plugin.openivm.view.ViewCatalog;
import io.trino.plugin.openivm.write.StageWrite;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Table;

import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;

import static java.util.Objects.requireNonNull;
import static org.apache.iceberg.SnapshotRef.MAIN_BRANCH;

/**
 * Tidies the tables of a view. Every step is safe beside refreshes, and leaves the rows and the frontier as they are.
 */
public class TableUpkeep
{
    private final SnapshotFiles files;
    private final TableFileSystems fileSystems;
    private final UpkeepStatements statements;

    @Inject
    public TableUpkeep(SnapshotFiles files, TableFileSystems fileSystems, UpkeepStatements statements)
    {
        this.files = requireNonNull(files, "files is null");
        this.fileSystems = requireNonNull(fileSystems, "fileSystems is null");
        this.statements = requireNonNull(statements, "statements is null");
    }

    /**
     * Rewrites the files that stand in the way of the goal. From metadata alone when there are none.
     *
     * @param catalog the one that loaded the view, here and below
     * @throws LostRaceException if the view was refreshed meanwhile
     */
    void compact(ViewCatalog catalog, MaterializedView view, Compaction.Goal goal, Cancellation cancellation)
    {
        StoredView stored = view.stored();
        if (stored.frontier().isEmpty()) {
            return;
        }
        stored.intactSnapshot().ifPresent(id -> compact(view, stored.table(), MAIN_BRANCH, new TableVersion.Fragments(id, goal), cancellation));
        states(catalog, view).forEach((position, state) ->
                position.resolve(state).ifPresent(id -> compact(view, state, position.branch(), new TableVersion.Fragments(id, goal), cancellation)));
    }

    /**
     * Expires snapshots, with their files, and the branches of dead refreshes.
     */
    void expire(ViewCatalog catalog, MaterializedView view, Retention retention)
    {
        Expiry.expireView(view.stored(), retention);
        states(catalog, view).values().forEach(state -> Expiry.expireState(view.stored(), state, retention));
    }

    /**
     * Removes what failed refreshes and earlier plans left behind. This lists the schema and the tables' directories.
     *
     * @param cutoff earlier than the start of any refresh that may still commit
     * @return the reasons why some of it had to stay
     */
    Set<String> removeLeftovers(ViewCatalog catalog, MaterializedView view, Instant cutoff)
    {
        ConnectorSession session = catalog.session();
        List<Table> tables = Lists.newArrayList(view.stored().table());
        for (SchemaTableName stateName : StageTables.stateTables(session, catalog.iceberg(), view.name().getSchemaName(), view.stored().uuid())) {
            BaseTable state = catalog.iceberg().loadTable(session, stateName);
            // A drop deletes the table's directory whatever gc.enabled says, except on Nessie
            if (Expiry.isAbandoned(view.stored(), stateName.getTableName(), state, cutoff) && !SharedFiles.isGcDisabled(state)) {
                catalog.iceberg().dropTable(session, stateName);
            }
            else {
                tables.add(state);
            }
        }
        ImmutableSet.Builder<String> reasons = ImmutableSet.builder();
        tables.forEach(table -> OrphanFiles.remove(fileSystems.of(session, table), table, cutoff).ifPresent(reasons::add));
        return reasons.build();
    }

    /**
     * Counts the distinct values of the view's columns, if there are no counts or the last are due for the view's files.
     */
    Optional<DistinctCounts> recount(MaterializedView view, BiPredicate<DistinctCounts, List<LiveFile>> isDue, Cancellation cancellation)
    {
        BaseTable table = view.stored().table();
        return view.stored().intactSnapshot().stream().boxed()
                .filter(id -> view.frontier().isPresent() && DistinctCounts.of(table).map(last -> isDue.test(last, files.all(table, id))).orElse(true))
                .map(id -> statements.countDistinct(view, id, cancellation))
                .findFirst();
    }

    /**
     * The state tables that the view's record names, less those that are gone.
     */
    static Map<StatePosition, BaseTable> states(ViewCatalog catalog, MaterializedView view)
    {
        Map<StatePosition, BaseTable> states = new LinkedHashMap<>();
        view.stored().states().forEach(position -> catalog.stateTable(view.name(), position).ifPresent(state -> states.put(position, state)));
        return states;
    }

    private void compact(MaterializedView view, BaseTable table, String branch, TableVersion.Fragments version, Cancellation cancellation)
    {
        List<LiveFile> fragments = version.goal().select(table, files.all(table, version.id()));
        if (!fragments.isEmpty()) {
            StageWrite write = StageWrite.compaction(table, version.id(), fragments);
            statements.copy(view, version, write, cancellation);
            RewriteCommits.commit(table, branch, new RowWrite.Update(version.id(), write.result().files()));
        }
    }
}
