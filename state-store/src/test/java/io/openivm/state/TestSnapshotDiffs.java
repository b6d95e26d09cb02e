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
import io.openivm.state.diff.FileTotals;
import io.openivm.state.diff.SnapshotDiff;
import io.openivm.state.diff.SnapshotDiffs;
import io.openivm.state.diff.SnapshotExpiredException;
import io.openivm.state.diff.SnapshotFiles;
import io.openivm.state.diff.Snapshots;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ExpireSnapshots;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types.LongType;
import org.apache.iceberg.types.Types.NestedField;
import org.junit.jupiter.api.Test;

import java.nio.ByteBuffer;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.LongFunction;
import java.util.stream.IntStream;

import static io.openivm.state.TestingTables.compact;
import static io.openivm.state.TestingTables.data;
import static io.openivm.state.TestingTables.describe;
import static io.openivm.state.TestingTables.expireAll;
import static io.openivm.state.TestingTables.name;
import static io.openivm.state.TestingTables.positions;
import static io.openivm.state.diff.Snapshots.current;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

final class TestSnapshotDiffs
{
    private static final DataFile A = data("a", 100);
    private static final DataFile B = data("b", 10);

    @Test
    void testAppendsAndRemovedFiles()
    {
        for (int formatVersion = 1; formatVersion <= 3; formatVersion++) {
            BaseTable table = new TestingTables().create("t", formatVersion);
            table.newAppend().appendFile(A).commit();
            OptionalLong first = current(table);
            assertThat(describe(diff(table, OptionalLong.empty()))).containsExactly("+a");

            table.newAppend().appendFile(B).commit();
            assertThat(describe(diff(table, first))).containsExactly("+b");
            assertThat(diff(table, first).maxRemovedRows()).isZero();

            table.newDelete().deleteFile(A).commit();
            SnapshotDiff diff = diff(table, first);
            assertThat(describe(diff)).containsExactlyInAnyOrder("+b", "-a");
            assertThat(diff.maxAddedRows()).isEqualTo(10);
            assertThat(diff.maxRemovedRows()).isEqualTo(100);
            assertThat(diff.changedFiles()).isEqualTo(new FileTotals(2, 1100));
        }
    }

    @Test
    void testDisjointChange()
    {
        NestedField key = TestingTables.SCHEMA.findField("k");
        DataFile old = withKeys("old", 1, 10);
        BaseTable table = tableWith(old);
        OptionalLong first = current(table);
        table.newDelete().deleteFile(old).commit();
        assertThat(diff(table, first).isDisjointIn(key)).isTrue();
        table.newAppend().appendFile(withKeys("later", 11, 20)).commit();
        assertThat(diff(table, first).isDisjointIn(key)).isTrue();

        DataFile overlapping = withKeys("overlapping", 10, 12);
        table.newAppend().appendFile(overlapping).commit();
        assertThat(diff(table, first).isDisjointIn(key)).isFalse();
        table.newOverwrite().deleteFile(overlapping).addFile(data("without_bounds", 1)).commit();
        assertThat(diff(table, first).isDisjointIn(key)).isFalse();
    }

    private static DataFile withKeys(String name, long lowest, long highest)
    {
        LongFunction<Map<Integer, ByteBuffer>> bound = value -> ImmutableMap.of(1, Conversions.toByteBuffer(LongType.get(), value));
        return DataFiles.builder(PartitionSpec.unpartitioned())
                .copy(data(name, 2))
                .withMetrics(new Metrics(2L, null, null, null, null, bound.apply(lowest), bound.apply(highest)))
                .build();
    }

    @Test
    void testFileAddedTwice()
    {
        BaseTable table = tableWith(A);
        OptionalLong first = current(table);
        table.newAppend().appendFile(A).commit();
        assertThat(describe(diff(table, first))).containsExactly("+a");
    }

    @Test
    void testPositionDeletesAndRollback()
    {
        BaseTable table = tableWith(A);
        table.newAppend().appendFile(B).commit();
        OptionalLong first = current(table);
        table.newRowDelta().addDeletes(positions("d", A, 3)).commit();
        OptionalLong second = current(table);
        SnapshotDiff diff = diff(table, first);
        assertThat(describe(diff)).containsExactly("-a[d]");
        assertThat(diff.maxAddedRows()).isZero();
        assertThat(diff.maxRemovedRows()).isEqualTo(3);

        table.manageSnapshots().rollbackTo(first.orElseThrow()).commit();
        assertThat(describe(diff(table, second))).containsExactly("+a[d]");
    }

    @Test
    void testEqualityDeletesSpareLaterFiles()
    {
        BaseTable table = tableWith(A);
        OptionalLong first = current(table);
        DeleteFile keys = FileMetadata.deleteFileBuilder(table.spec()).ofEqualityDeletes(1).withPath("e.parquet").withRecordCount(2).withFileSizeInBytes(1).build();
        table.newRowDelta().addDeletes(keys).addRows(B).commit();
        SnapshotDiff diff = diff(table, first);
        assertThat(describe(diff)).containsExactlyInAnyOrder("-a[e]", "+b");
        assertThat(diff.maxRemovedRows()).isEqualTo(100);
        assertThat(diff.estimatedRows()).isEqualTo(12);
    }

    @Test
    void testRewrittenFilesAreNotRead()
    {
        BaseTable table = tableWith(A);
        OptionalLong first = current(table);
        compact(table, A, data("a2", 100));
        assertThat(diff(table, first).isEmpty()).isTrue();

        table.newAppend().appendFile(B).commit();
        assertThat(diff(table, first).hasTransients()).isFalse();
        compact(table, B, data("b2", 10));
        table.newRowDelta().addDeletes(positions("d", data("b2", 10), 1)).commit();
        assertThat(describe(diff(table, first))).containsExactlyInAnyOrder("+b", "-b2[d]");
        assertThat(diff(table, first).hasTransients()).isTrue();
    }

    @Test
    void testExpiry()
    {
        BaseTable table = tableWith(A);
        OptionalLong first = current(table);
        table.newAppend().appendFile(B).commit();
        OptionalLong second = current(table);
        compact(table, B, data("b2", 10));
        table.expireSnapshots().expireSnapshotId(second.orElseThrow()).cleanupLevel(ExpireSnapshots.CleanupLevel.NONE).commit();
        assertThat(describe(diff(table, first))).containsExactly("+b2");

        expireAll(table);
        assertThatThrownBy(() -> diff(table, first)).isInstanceOf(SnapshotExpiredException.class);
        assertThat(Snapshots.withRowsOf(table, first.orElseThrow())).isEmpty();
        assertThat(Snapshots.withRowsOf(table, second.orElseThrow())).isEqualTo(current(table));
    }

    @Test
    void testManifestIsReadOnce()
    {
        BaseTable table = tableWith(A);
        SnapshotFiles files = new SnapshotFiles();
        OptionalLong first = current(table);
        files.all(table, first.orElseThrow());
        ManifestFile manifest = table.currentSnapshot().dataManifests(table.io()).getFirst();
        table.newRowDelta().addDeletes(positions("d", A, 3)).addRows(B).commit();

        table.io().deleteFile(manifest.path());
        assertThat(describe(new SnapshotDiffs(files).diff(table, first, current(table)))).containsExactlyInAnyOrder("-a[d]", "+b");
    }

    @Test
    void testSnapshotOfManyFiles()
    {
        BaseTable table = tableWith(A);
        AppendFiles append = table.newAppend();
        IntStream.range(0, 10_000).forEach(file -> append.appendFile(data("f" + file, 1)));
        append.commit();
        table.newRowDelta().addDeletes(positions("d", A, 3)).commit();
        long snapshot = current(table).orElseThrow();
        table.newDelete().deleteFile(A).commit();

        assertThat(SnapshotFiles.isListedWhole(table, snapshot)).isFalse();
        assertThat(new SnapshotFiles().matching(table, snapshot, Expressions.alwaysTrue()))
                .hasSize(10_001)
                .filteredOn(file -> file.knownDeletedRows() == 3)
                .extracting(file -> name(file.data()))
                .containsExactly("a");
    }

    private static BaseTable tableWith(DataFile file)
    {
        BaseTable table = new TestingTables().create("t", 2);
        table.newAppend().appendFile(file).commit();
        return table;
    }

    private static SnapshotDiff diff(BaseTable table, OptionalLong from)
    {
        return new SnapshotDiffs(new SnapshotFiles()).diff(table, from, current(table));
    }
}
