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

import com.google.common.collect.Lists;
import io.openivm.state.diff.FileTotals;
import io.openivm.state.diff.SnapshotDiffs;
import io.openivm.state.diff.SnapshotFiles;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.IntStream;

import static io.openivm.state.TestingTables.name;
import static io.openivm.state.diff.Snapshots.current;
import static org.apache.iceberg.TableProperties.MANIFEST_MIN_MERGE_COUNT;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Tables with too many files to list. File {@code n} holds the keys from {@code 10 n}. {@code -Dopenivm.files} sets their number.
 */
final class TestManyFiles
{
    private static final int FILES = Integer.getInteger("openivm.files", 12_000);
    private static final int MANIFESTS = 6;

    private final SnapshotFiles files = new SnapshotFiles();

    @Test
    void testSmallChangeReadsOnlyTheManifestsThatItConcerns()
    {
        BaseTable table = table(false);
        long first = current(table).orElseThrow();
        assertThat(lookUp(table, 25)).containsExactly("f2");
        List<ManifestFile> manifests = table.currentSnapshot().dataManifests(table.io());
        int last = FILES - 1;
        table.newRowDelta().addRows(file(table, FILES)).addDeletes(positions(table, "d", last)).addDeletes(keys(table, "e", last - 1)).commit();

        // The newest comes first
        manifests.stream().skip(1).forEach(manifest -> table.io().deleteFile(manifest.path()));
        assertThat(diff(table, first)).containsExactlyInAnyOrder("+f" + FILES, "-f" + last + "[d]", "-f" + (last - 1) + "[e]");
        assertThat(lookUp(table, 10L * last)).containsExactly("f" + last);
        assertThat(lookUp(table, 35)).containsExactly("f3");
        assertThat(lookUp(table, -1)).isEmpty();
    }

    @Test
    void testChangesAcrossMergedManifests()
    {
        for (boolean isPartitioned : List.of(false, true)) {
            BaseTable table = table(isPartitioned);
            table.newRowDelta().addDeletes(positions(table, "old", 7)).commit();
            long first = current(table).orElseThrow();
            table.newRowDelta().addDeletes(positions(table, "d", 4500)).addDeletes(keys(table, "e", 9000)).commit();
            assertThat(diff(table, first)).containsExactlyInAnyOrder("-f4500[d]", "-f9000[e]");

            table.updateProperties().set(MANIFEST_MIN_MERGE_COUNT, "2").commit();
            table.newAppend().appendFile(file(table, FILES)).appendFile(file(table, 8)).commit();
            table.newDelete().deleteFile(file(table, 3000)).commit();
            assertThat(diff(table, first)).containsExactlyInAnyOrder("-f4500[d]", "-f9000[e]", "+f" + FILES, "+f8", "-f3000");
            assertThat(lookUp(table, 85)).containsExactly("f8", "f8");

            long last = current(table).orElseThrow();
            table.manageSnapshots().rollbackTo(first).commit();
            assertThat(diff(table, last)).containsExactlyInAnyOrder("+f4500[d]", "+f9000[e]", "-f" + FILES, "-f8", "+f3000");
            assertThat(files.totals(table, first, Expressions.alwaysTrue())).isEqualTo(new FileTotals(FILES, 100L * FILES));
        }
    }

    @Test
    void testFileWithoutBoundsIsAlwaysFound()
    {
        BaseTable table = table(false);
        table.newFastAppend().appendFile(file(table, FILES)).appendFile(TestingTables.data("unknown", 1)).commit();
        assertThat(lookUp(table, 25)).containsExactly("f2", "unknown");
    }

    private List<String> lookUp(BaseTable table, long key)
    {
        return Lists.transform(files.matching(table, current(table).orElseThrow(), Expressions.equal("k", key)), file -> name(file.data()));
    }

    private List<String> diff(BaseTable table, long from)
    {
        return TestingTables.describe(new SnapshotDiffs(files).diff(table, OptionalLong.of(from), current(table)));
    }

    private static BaseTable table(boolean isPartitioned)
    {
        BaseTable table = new TestingTables().create("t", 2);
        if (isPartitioned) {
            table.updateSchema().addColumn("p", Types.LongType.get()).commit();
            table.updateSpec().addField("p").commit();
        }
        for (List<Integer> numbers : Lists.partition(IntStream.range(0, FILES).boxed().toList(), FILES / MANIFESTS)) {
            AppendFiles append = table.newFastAppend();
            numbers.forEach(number -> append.appendFile(file(table, number)));
            append.commit();
        }
        return table;
    }

    private static DataFile file(BaseTable table, int number)
    {
        DataFiles.Builder file = DataFiles.builder(table.spec()).withPath("f" + number + ".parquet").withFileSizeInBytes(100).withMetrics(metrics(number));
        return (table.spec().isPartitioned() ? file.withPartitionPath("p=" + number / 100) : file).build();
    }

    private static DeleteFile positions(BaseTable table, String name, int number)
    {
        return deletes(table, name, number).ofPositionDeletes().withReferencedDataFile(file(table, number).location()).withRecordCount(1).build();
    }

    private static DeleteFile keys(BaseTable table, String name, int number)
    {
        return deletes(table, name, number).ofEqualityDeletes(1).withMetrics(metrics(number)).build();
    }

    private static FileMetadata.Builder deletes(BaseTable table, String name, int number)
    {
        return FileMetadata.deleteFileBuilder(table.spec()).withPath(name + ".parquet").withFileSizeInBytes(1).withPartition(file(table, number).partition());
    }

    private static Metrics metrics(int number)
    {
        return new Metrics(10L, null, Map.of(1, 10L), Map.of(1, 0L), null, bound(10L * number), bound(10L * number + 9));
    }

    private static Map<Integer, ByteBuffer> bound(long key)
    {
        return Map.of(1, Conversions.toByteBuffer(Types.LongType.get(), key));
    }
}
