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
package io.trino.plugin.openivm.write;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.inject.Inject;
import io.airlift.json.JsonCodec;
import io.airlift.slice.Slice;
import io.openivm.state.commit.FileChanges;
import io.trino.plugin.iceberg.CommitTaskData;
import io.trino.plugin.iceberg.IcebergPartitioningHandle;
import io.trino.plugin.iceberg.IcebergWritableTableHandle;
import io.trino.plugin.iceberg.TrinoSortField;
import io.trino.plugin.openivm.handle.StorageColumn;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableLayout;
import io.trino.spi.type.TypeManager;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.PartitionSpecParser;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.TableMetadata;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;

import static com.google.common.base.Verify.verify;
import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.trino.plugin.iceberg.IcebergUtil.getFileFormat;
import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

/**
 * The coordinator's part in a {@link StageWrite}.
 */
public class StageWriter
{
    private final DeleteWriter deleteWriter;
    private final JsonCodec<CommitTaskData> taskCodec;
    private final TypeManager typeManager;

    @Inject
    public StageWriter(DeleteWriter deleteWriter, JsonCodec<CommitTaskData> taskCodec, TypeManager typeManager)
    {
        this.deleteWriter = requireNonNull(deleteWriter, "deleteWriter is null");
        this.taskCodec = requireNonNull(taskCodec, "taskCodec is null");
        this.typeManager = requireNonNull(typeManager, "typeManager is null");
    }

    public List<StorageColumn> columns(StageWrite write)
    {
        return ImmutableList.<StorageColumn>builder()
                .addAll(StorageColumn.of(write.target().schema(), write.target().properties(), true, typeManager))
                .add(StorageColumn.COPIES.visible(), StorageColumn.STORED_ROW.visible())
                .build();
    }

    /**
     * Sends the rows of a partition to few writers, where the engine can tell the partition from the column's real type.
     */
    public Optional<ConnectorTableLayout> layout(StageWrite write)
    {
        PartitionSpec spec = write.target().spec();
        List<StorageColumn> columns = columns(write).stream()
                .filter(column -> !column.fields().isEmpty() && sourceIds(spec).contains(column.fields().getFirst().getId()))
                .sorted(comparing(column -> column.fields().getFirst().getId()))
                .collect(toImmutableList());
        if (columns.isEmpty() || columns.size() != sourceIds(spec).size()) {
            return Optional.empty();
        }
        List<String> names = columns.stream().map(StorageColumn::name).collect(toImmutableList());
        if (spec.fields().stream().allMatch(field -> field.transform().isIdentity())) {
            return Optional.of(new ConnectorTableLayout(names));
        }
        if (columns.stream().allMatch(column -> column.kind() == StorageColumn.Kind.PLAIN)) {
            return Optional.of(new ConnectorTableLayout(IcebergPartitioningHandle.create(spec, typeManager), names, true));
        }
        return Optional.empty();
    }

    public InsertHandle begin(WriteHandle handle, StageWrite write)
    {
        TableMetadata target = write.target();
        // The sink writes the fields of the columns in order, whatever another engine has added to the schema or moved in it
        List<StorageColumn> columns = columns(write);
        Schema schema = new Schema(columns.stream()
                .flatMap(column -> column.fields().stream())
                .map(field -> target.schema().findField(field.getId()))
                .collect(toImmutableList()));
        List<TrinoSortField> sortFields = target.sortOrder().fields().stream()
                .filter(field -> field.transform().isIdentity() && schema.asStruct().field(field.sourceId()) != null)
                .map(TrinoSortField::fromIceberg)
                .collect(toImmutableList());
        return new InsertHandle(handle.name(), handle.id(), columns, PartitionSpecParser.toJson(target.spec()), new IcebergWritableTableHandle(
                handle.name(),
                SchemaParser.toJson(schema),
                ImmutableMap.of(0, PartitionSpecParser.toJson(PartitionSpec.unpartitioned())),
                0,
                sortFields,
                sortFields.size() == target.sortOrder().fields().size() ? target.defaultSortOrderId() : SortOrder.unsorted().orderId(),
                ImmutableList.of(),
                target.location(),
                getFileFormat(target.properties()),
                Maps.filterKeys(target.properties(), name -> !name.startsWith("openivm."))));
    }

    public void finish(ConnectorSession session, StageWrite write, Collection<Slice> fragments)
    {
        Removals removals = new Removals();
        List<DataFile> added = new ArrayList<>();
        for (Slice fragment : fragments) {
            if (Removals.isRemovals(fragment)) {
                removals.addFragment(fragment);
            }
            else {
                added.add(toDataFile(write.target(), WrittenFile.fromFragment(fragment)));
            }
        }
        if (removals.count() == 0) {
            write.finish(FileChanges.adding(added), 0);
            return;
        }
        verify(write.removableSnapshot().isPresent(), "Only an update can remove stored rows");
        write.finish(deleteWriter.write(session, write.table(), write.removableSnapshot().orElseThrow(), removals, added), removals.count());
    }

    private DataFile toDataFile(TableMetadata target, WrittenFile written)
    {
        CommitTaskData task = taskCodec.fromJson(written.description());
        DataFiles.Builder file = DataFiles.builder(target.spec())
                .withPath(task.path())
                .withFormat(task.fileFormat().toIceberg())
                .withFileSizeInBytes(task.fileSizeInBytes())
                .withMetrics(task.metrics().metrics())
                .withSortOrder(target.sortOrdersById().get(task.sortOrderId()));
        task.fileSplitOffsets().ifPresent(file::withSplitOffsets);
        if (!written.partition().isEmpty()) {
            PartitionData partition = new PartitionData(target.spec().partitionType());
            for (int field = 0; field < partition.size(); field++) {
                partition.set(field, written.partition().get(field).decode(partition.getType(field)));
            }
            file.withPartition(partition);
        }
        return file.build();
    }

    private static Set<Integer> sourceIds(PartitionSpec spec)
    {
        return spec.fields().stream().map(PartitionField::sourceId).collect(toImmutableSet());
    }
}
