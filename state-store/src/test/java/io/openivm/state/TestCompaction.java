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

import com.google.common.collect.ImmutableList;
import io.openivm.state.commit.FileChanges;
import io.openivm.state.commit.LostRaceException;
import io.openivm.state.commit.RewriteCommits;
import io.openivm.state.commit.RowWrite;
import io.openivm.state.commit.ViewCommits;
import io.openivm.state.diff.LiveFile;
import io.openivm.state.diff.SnapshotDiffs;
import io.openivm.state.diff.SnapshotFiles;
import io.openivm.state.record.StoredView;
import io.openivm.state.record.ViewRecord;
import io.openivm.state.upkeep.Compaction;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.junit.jupiter.api.Test;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.IntStream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.state.TestingTables.data;
import static io.openivm.state.TestingTables.positions;
import static io.openivm.state.TestingTables.rebuild;
import static io.openivm.state.diff.Snapshots.current;
import static org.apache.iceberg.SnapshotRef.MAIN_BRANCH;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

final class TestCompaction
{
    private static final DataFile LARGE = data("large", 1_000_000);

    @Test
    void testSelection()
    {
        BaseTable table = new TestingTables().create("t", 2);
        List<LiveFile> small = IntStream.range(0, 8).mapToObj(i -> new LiveFile(data("small" + i, 10), List.of())).collect(toImmutableList());
        LiveFile large = new LiveFile(LARGE, List.of(positions("d", LARGE, 10_000)));
        LiveFile wasteful = new LiveFile(LARGE, List.of(positions("d", LARGE, 200_000)));

        assertThat(Compaction.select(table, with(small.subList(1, 8), large))).isEmpty();
        assertThat(Compaction.select(table, with(small, large))).isEqualTo(small);
        assertThat(Compaction.select(table, with(small.subList(1, 8), wasteful))).containsExactly(wasteful);
    }

    @Test
    void testFilesOfOneWriteCountTogether()
    {
        BaseTable table = new TestingTables().create("t", 2);
        AppendFiles build = table.newAppend();
        IntStream.range(0, 9).forEach(i -> build.appendFile(data("built" + i, 200_000)));
        build.commit();
        assertThat(selected(table)).isEmpty();

        IntStream.range(0, 8).forEach(i -> table.newAppend().appendFile(data("added" + i, 10)).commit());
        assertThat(selected(table)).hasSize(8).allMatch(name -> name.startsWith("added"));

        IntStream.range(0, 8).forEach(i -> table.newAppend().appendFile(data("larger" + i, 200_000)).commit());
        assertThat(selected(table)).hasSize(25);
    }

    @Test
    void testCommit()
    {
        TestingTables tables = new TestingTables();
        tables.createView();
        ViewRecord record = ViewCommits.refresh(tables.view(), rebuild(LARGE), TestingTables.frontier("first", Map.of()), Instant.EPOCH);
        RowWrite.Update rewrite = new RowWrite.Update(record.snapshot().id(), new FileChanges(List.of(data("new", 1_000_000)), List.of(), List.of(LARGE), List.of()));
        BaseTable stale = tables.load("view");
        RewriteCommits.commit(tables.load("view"), MAIN_BRANCH, rewrite);
        assertThatThrownBy(() -> RewriteCommits.commit(stale, MAIN_BRANCH, rewrite)).isInstanceOf(LostRaceException.class);

        StoredView view = tables.view();
        assertThat(view.record()).isEqualTo(record);
        assertThat(TestingTables.files(view.table(), view.intactSnapshot())).containsExactly("new");
        assertThat(new SnapshotDiffs(new SnapshotFiles()).diff(view.table(), OptionalLong.of(record.snapshot().id()), current(view.table())).isEmpty()).isTrue();
    }

    private static List<String> selected(BaseTable table)
    {
        return Compaction.select(table, new SnapshotFiles().all(table, table.currentSnapshot().snapshotId())).stream()
                .map(file -> TestingTables.name(file.data()))
                .toList();
    }

    private static List<LiveFile> with(List<LiveFile> files, LiveFile file)
    {
        return ImmutableList.<LiveFile>builder().addAll(files).add(file).build();
    }
}
