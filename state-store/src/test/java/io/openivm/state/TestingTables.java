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
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import io.openivm.state.commit.FileChanges;
import io.openivm.state.commit.RowWrite;
import io.openivm.state.commit.TableLayout;
import io.openivm.state.commit.ViewCommits;
import io.openivm.state.diff.SnapshotDiff;
import io.openivm.state.diff.SnapshotFiles;
import io.openivm.state.diff.WeightedRows;
import io.openivm.state.record.ColumnBinding;
import io.openivm.state.record.Frontier;
import io.openivm.state.record.SourcePosition;
import io.openivm.state.record.StatePosition;
import io.openivm.state.record.StoredView;
import io.openivm.state.record.ViewDefinition;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ExpireSnapshots;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.inmemory.InMemoryCatalog;
import org.apache.iceberg.types.Types;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

import static com.google.common.collect.ImmutableList.toImmutableList;

/**
 * Tables in memory, whose data files exist only in metadata.
 */
final class TestingTables
{
    static final Schema SCHEMA = new Schema(Types.NestedField.optional(1, "k", Types.LongType.get()));
    static final TableLayout LAYOUT = new TableLayout(SCHEMA, PartitionSpec.unpartitioned(), SortOrder.unsorted(), ImmutableMap.of());
    static final ViewDefinition DEFINITION = new ViewDefinition(
            "SELECT k FROM t",
            Optional.of("lake"),
            Optional.empty(),
            ImmutableList.of(new ViewDefinition.PathElement("lake", "functions")),
            ImmutableList.of(new ViewDefinition.Column("k", "bigint", Optional.of("the key"))),
            Optional.of("alice"),
            Optional.empty(),
            Optional.of(Duration.ofMinutes(5)),
            "INLINE",
            "Europe/Warsaw",
            ImmutableMap.of("paused", "true"),
            ImmutableMap.of("lake.sales.t", ImmutableList.of("k")));

    private final InMemoryCatalog catalog = new InMemoryCatalog();

    TestingTables()
    {
        catalog.initialize("test", ImmutableMap.of());
        catalog.createNamespace(Namespace.of("sales"));
    }

    BaseTable create(String name, int formatVersion)
    {
        return (BaseTable) catalog.buildTable(TableIdentifier.of("sales", name), SCHEMA).withProperty("format-version", String.valueOf(formatVersion)).create();
    }

    BaseTable load(String name)
    {
        return (BaseTable) catalog.loadTable(TableIdentifier.of("sales", name));
    }

    void createView()
    {
        ViewCommits.create(catalog.newCreateTableTransaction(TableIdentifier.of("sales", "view"), SCHEMA), DEFINITION);
    }

    StoredView view()
    {
        return StoredView.of(load("view")).orElseThrow();
    }

    static Frontier frontier(String signature, Map<String, StatePosition> states)
    {
        SourcePosition source = new SourcePosition("lake", "sales", "t", Optional.empty(), "uuid", OptionalLong.of(-7), ImmutableMap.of("k", new ColumnBinding(1, "long")));
        return new Frontier(ImmutableList.of(source), states, signature, "1", "483", Instant.ofEpochSecond(1, 2), Instant.EPOCH, ImmutableMap.of("a", "b"));
    }

    static DataFile data(String name, long rows)
    {
        return DataFiles.builder(PartitionSpec.unpartitioned()).withPath(name + ".parquet").withRecordCount(rows).withFileSizeInBytes(rows * 10).build();
    }

    static DeleteFile positions(String name, DataFile file, long rows)
    {
        return FileMetadata.deleteFileBuilder(PartitionSpec.unpartitioned())
                .ofPositionDeletes()
                .withPath(name + ".parquet")
                .withReferencedDataFile(file.location())
                .withRecordCount(rows)
                .withFileSizeInBytes(rows)
                .build();
    }

    static RowWrite rebuild(DataFile... files)
    {
        return new RowWrite.Rebuild(LAYOUT, SCHEMA, FileChanges.adding(ImmutableList.copyOf(files)));
    }

    static RowWrite append(OptionalLong base, DataFile file)
    {
        return new RowWrite.Update(base.orElseThrow(), FileChanges.adding(ImmutableList.of(file)));
    }

    static void compact(Table table, DataFile from, DataFile to)
    {
        Snapshot head = table.currentSnapshot();
        table.newRewrite().validateFromSnapshot(head.snapshotId()).dataSequenceNumber(head.sequenceNumber()).deleteFile(from).addFile(to).commit();
    }

    static void expireAll(Table table)
    {
        table.expireSnapshots().expireOlderThan(Long.MAX_VALUE).cleanupLevel(ExpireSnapshots.CleanupLevel.NONE).commit();
    }

    static List<String> files(BaseTable table, OptionalLong snapshotId)
    {
        return new SnapshotFiles().all(table, snapshotId.orElseThrow()).stream().map(file -> name(file.data())).collect(toImmutableList());
    }

    static List<String> describe(SnapshotDiff diff)
    {
        return diff.parts().stream()
                .map(part -> (part.weight() > 0 ? "+" : "-") + name(part.file().data()) + selectors(part))
                .collect(toImmutableList());
    }

    private static String selectors(WeightedRows part)
    {
        return part.selectors().isEmpty() ? "" : Lists.transform(part.selectors(), TestingTables::name).toString();
    }

    static String name(ContentFile<?> file)
    {
        return file.location().replace(".parquet", "");
    }
}
