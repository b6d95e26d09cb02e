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
package io.openivm.state;

import com.google.common.collect.ImmutableMap;
import io.openivm.state.commit.FileChanges;
import io.openivm.state.commit.LostRaceException;
import io.openivm.state.commit.RowWrite;
import io.openivm.state.commit.StateCommits;
import io.openivm.state.commit.ViewCommits;
import io.openivm.state.diff.Snapshots;
import io.openivm.state.record.Frontier;
import io.openivm.state.record.StatePosition;
import io.openivm.state.record.StoredView;
import io.openivm.state.record.UnreadableRecordException;
import io.openivm.state.record.ViewRecord;
import io.openivm.state.upkeep.Expiry;
import io.openivm.state.upkeep.Retention;
import io.openivm.state.upkeep.SourceTags;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;

import static io.openivm.state.TestingTables.DEFINITION;
import static io.openivm.state.TestingTables.append;
import static io.openivm.state.TestingTables.compact;
import static io.openivm.state.TestingTables.data;
import static io.openivm.state.TestingTables.expireAll;
import static io.openivm.state.TestingTables.files;
import static io.openivm.state.TestingTables.frontier;
import static io.openivm.state.TestingTables.positions;
import static io.openivm.state.TestingTables.rebuild;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

final class TestCommits
{
    private static final DataFile A = data("a", 100);
    private static final DataFile B = data("b", 10);
    private static final Frontier FIRST = frontier("first", ImmutableMap.of());
    private static final Frontier SECOND = frontier("second", ImmutableMap.of());

    @Test
    void testRowsAndFrontierMoveTogether()
    {
        TestingTables tables = refreshedView();
        assertThat(tables.view().definition()).isEqualTo(DEFINITION);
        assertThat(tables.view().frontier()).contains(FIRST);

        ViewCommits.refresh(tables.view(), append(tables.view().intactSnapshot(), B), SECOND, Instant.EPOCH);
        assertView(tables, SECOND, "a", "b");
        ViewCommits.refresh(tables.view(), rebuild(data("c", 1)), FIRST, Instant.EPOCH);
        assertView(tables, FIRST, "c");
    }

    @Test
    void testLoserIsNotApplied()
    {
        TestingTables tables = refreshedView();
        StoredView loser = tables.view();
        ViewCommits.refresh(tables.view(), append(tables.view().intactSnapshot(), B), SECOND, Instant.EPOCH);
        assertThatThrownBy(() -> ViewCommits.refresh(loser, append(loser.intactSnapshot(), data("again", 10)), SECOND, Instant.EPOCH)).isInstanceOf(LostRaceException.class);
        assertThatThrownBy(() -> ViewCommits.refresh(loser, rebuild(A), FIRST, Instant.EPOCH)).isInstanceOf(LostRaceException.class);
        assertThatThrownBy(() -> ViewCommits.advance(loser, FIRST)).isInstanceOf(LostRaceException.class);
        assertView(tables, SECOND, "a", "b");
    }

    @Test
    void testUnknownOutcome()
    {
        for (boolean applied : List.of(true, false)) {
            TestingTables tables = refreshedView();
            StoredView view = StoredView.of(new BaseTable(new UnsureOperations(tables.load("view").operations(), applied), "view")).orElseThrow();
            ViewRecord record = ViewCommits.refresh(view, append(view.intactSnapshot(), B), SECOND, Instant.EPOCH);
            assertView(tables, SECOND, "a", "b");
            assertThat(tables.view().record()).isEqualTo(record);
        }
    }

    @Test
    void testConcurrentCompaction()
    {
        TestingTables tables = refreshedView();
        StoredView deleting = tables.view();
        StoredView appending = tables.view();
        compact(tables.load("view"), A, data("a2", 100));

        FileChanges deletes = new FileChanges(List.of(), List.of(positions("d", A, 1)), List.of(), List.of());
        assertThatThrownBy(() -> ViewCommits.refresh(deleting, new RowWrite.Update(deleting.intactSnapshot().orElseThrow(), deletes), SECOND, Instant.EPOCH))
                .isInstanceOf(LostRaceException.class)
                .hasMessageContaining("compacted");
        ViewCommits.refresh(appending, append(appending.intactSnapshot(), B), SECOND, Instant.EPOCH);
        assertView(tables, SECOND, "a2", "b");
    }

    @Test
    void testForeignMaintenanceIsHarmless()
    {
        TestingTables tables = refreshedView();
        Table table = tables.load("view");
        compact(table, A, data("a2", 100));
        table.rewriteManifests().clusterBy(_ -> 1).commit();
        assertView(tables, FIRST, "a2");
        expireAll(table);
        assertView(tables, FIRST, "a2");
    }

    @Test
    void testForeignWriteHiddenByMaintenance()
    {
        TestingTables tables = refreshedView();
        Table table = tables.load("view");
        table.newOverwrite().deleteFile(A).addFile(data("foreign", 100)).commit();
        assertThat(tables.view().intactSnapshot()).isEmpty();
        compact(table, data("foreign", 100), data("a2", 100));
        expireAll(table);
        assertThat(tables.view().intactSnapshot()).isEmpty();

        ViewCommits.alter(tables.view(), DEFINITION.withOwner(Optional.of("bob")));
        assertThat(tables.view().frontier()).isEmpty();
    }

    @Test
    void testRollback()
    {
        TestingTables tables = refreshedView();
        OptionalLong first = tables.view().intactSnapshot();
        ViewCommits.refresh(tables.view(), append(first, B), SECOND, Instant.EPOCH);
        tables.load("view").manageSnapshots().rollbackTo(first.orElseThrow()).commit();
        assertThat(tables.view().intactSnapshot()).isEmpty();
        assertThatThrownBy(() -> ViewCommits.advance(tables.view(), FIRST)).isInstanceOf(LostRaceException.class);
    }

    @Test
    void testNewerFormat()
    {
        TestingTables tables = refreshedView();
        StoredView view = tables.view();
        tables.load("view").updateProperties().set("openivm.format-version", "3").commit();
        assertThatThrownBy(tables::view).isInstanceOf(UnreadableRecordException.class).hasMessageContaining("format version 3");
        assertThatThrownBy(() -> ViewCommits.advance(view, SECOND)).isInstanceOf(UnreadableRecordException.class);
        assertThat(Snapshots.current(tables.load("view"))).isEqualTo(view.intactSnapshot());
    }

    @Test
    void testDeadAttemptLeavesOnlyGarbage()
    {
        TestingTables tables = refreshedView();
        StatePosition first = StateCommits.commit(tables.view(), "state", tables.create("state", 2), rebuild(A));
        ViewCommits.advance(tables.view(), frontier("first", Map.of("stage", first)));

        OptionalLong base = first.resolve(tables.load("state"));
        StatePosition dead = StateCommits.commit(tables.view(), "state", tables.load("state"), append(base, data("dead", 1)));
        StatePosition second = StateCommits.commit(tables.view(), "state", tables.load("state"), append(base, B));
        assertThat(first.resolve(tables.load("state"))).isEqualTo(base);
        ViewCommits.advance(tables.view(), frontier("second", Map.of("stage", second)));
        assertThat(StateCommits.deadBranches(tables.view(), tables.load("state"))).containsExactlyInAnyOrder(first.branch(), dead.branch());

        StatePosition running = StateCommits.commit(tables.view(), "state", tables.load("state"), rebuild(data("c", 1)));
        assertThat(Expiry.expireState(tables.view(), tables.load("state"), Retention.only(Set.of()))).isEqualTo(2);
        BaseTable state = tables.load("state");
        assertThat(files(state, second.resolve(state))).containsExactly("a", "b");
        assertThat(files(state, running.resolve(state))).containsExactly("c");
        assertThat(Expiry.reachableFiles(state)).contains("a.parquet").doesNotContain("dead.parquet");
    }

    @Test
    void testExpirySparesReadersAndDownstreamViews()
    {
        TestingTables tables = refreshedView();
        long consumed = tables.view().intactSnapshot().orElseThrow();
        ViewCommits.advance(tables.view(), SECOND);
        long last = ViewCommits.advance(tables.view(), FIRST).snapshot().id();
        assertThat(Expiry.expireView(tables.view(), new Retention(Instant.EPOCH, 32, Set.of()))).isZero();
        assertThat(Expiry.expireView(tables.view(), new Retention(Instant.now().plusSeconds(1), 32, Set.of(consumed)))).isEqualTo(2);
        assertThat(tables.load("view").snapshots()).map(Snapshot::snapshotId).containsExactly(consumed, last);
    }

    @Test
    void testSourceTag()
    {
        BaseTable source = new TestingTables().create("t", 2);
        source.newAppend().appendFile(A).commit();
        long consumed = source.currentSnapshot().snapshotId();
        source.newAppend().appendFile(B).commit();
        SourceTags.retain(source, "view", Optional.empty(), consumed, Duration.ofDays(1), Instant.now());
        expireAll(source);
        assertThat(source.snapshot(consumed)).isNotNull();
        SourceTags.release(source, "view");
        expireAll(source);
        assertThat(source.snapshot(consumed)).isNull();
    }

    private static TestingTables refreshedView()
    {
        TestingTables tables = new TestingTables();
        tables.createView();
        ViewCommits.refresh(tables.view(), rebuild(A), FIRST, Instant.EPOCH);
        return tables;
    }

    private static void assertView(TestingTables tables, Frontier frontier, String... files)
    {
        StoredView view = tables.view();
        assertThat(view.frontier()).contains(frontier);
        assertThat(files(view.table(), view.intactSnapshot())).containsExactly(files);
    }

    /**
     * Loses the answer to its first commit.
     */
    private static final class UnsureOperations
            implements TableOperations
    {
        private final TableOperations delegate;
        private final boolean applied;
        private boolean failed;

        UnsureOperations(TableOperations delegate, boolean applied)
        {
            this.delegate = delegate;
            this.applied = applied;
        }

        @Override
        public void commit(TableMetadata base, TableMetadata metadata)
        {
            if (failed || applied) {
                delegate.commit(base, metadata);
            }
            if (!failed) {
                failed = true;
                throw new CommitStateUnknownException(new IOException("Connection reset"));
            }
        }

        @Override
        public TableMetadata current()
        {
            return delegate.current();
        }

        @Override
        public TableMetadata refresh()
        {
            return delegate.refresh();
        }

        @Override
        public FileIO io()
        {
            return delegate.io();
        }

        @Override
        public String metadataFileLocation(String fileName)
        {
            return delegate.metadataFileLocation(fileName);
        }

        @Override
        public LocationProvider locationProvider()
        {
            return delegate.locationProvider();
        }
    }
}
