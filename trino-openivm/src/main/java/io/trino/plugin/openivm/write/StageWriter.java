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
import com.google.inject.Inject;
import io.airlift.slice.Slice;
import io.openivm.state.commit.FileChanges;
import io.trino.plugin.openivm.engine.FileWriters;
import io.trino.plugin.openivm.engine.WriteTarget;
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
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.Type.TypeID;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;

import static com.google.common.base.Verify.verify;
import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

/**
 * The coordinator's part in a {@link StageWrite}.
 */
public class StageWriter
{
    private final DeleteWriter deleteWriter;
    private final FileWriters writers;
    private final TypeManager typeManager;

    @Inject
    public StageWriter(DeleteWriter deleteWriter, FileWriters writers, TypeManager typeManager)
    {
        this.deleteWriter = requireNonNull(deleteWriter, "deleteWriter is null");
        this.writers = requireNonNull(writers, "writers is null");
        this.typeManager = requireNonNull(typeManager, "typeManager is null");
    }

    public List<StorageColumn> columns(StageWrite write)
    {
        return ImmutableList.<StorageColumn>builder()
                .addAll(StorageColumn.of(write.target().schema(), write.target().properties(), true, typeManager))
                .add(StorageColumn.COPIES.visible(), StorageColumn.STORED_ROW.visible())
                .addAll(write.countsFlags() ? ImmutableList.of(FlagCounts.COLUMN) : ImmutableList.of())
                .build();
    }

    /**
     * Sends the rows of a partition to few writers, where the engine can tell the partition from the column's real type.
     */
    public Optional<ConnectorTableLayout> layout(StageWrite write)
    {
        PartitionSpec spec = write.target().spec();
        List<StorageColumn> columns = columns(write).stream()
                .filter(column -> !column.fields().isEmpty() && sourceIds(spec).contains(column.fields().getFirst().id()))
                .sorted(comparing(column -> column.fields().getFirst().id()))
                .collect(toImmutableList());
        if (columns.isEmpty() || columns.size() != sourceIds(spec).size()) {
            return Optional.empty();
        }
        List<String> names = columns.stream().map(StorageColumn::name).collect(toImmutableList());
        if (spec.fields().stream().allMatch(field -> field.transform().isIdentity())) {
            return Optional.of(new ConnectorTableLayout(names));
        }
        // The engine's own truncation fails on the least integers
        boolean truncatesIntegers = spec.fields().stream().anyMatch(field -> field.transform().toString().startsWith("truncate")
                && spec.schema().findType(field.sourceId()).typeId() == TypeID.INTEGER);
        if (!truncatesIntegers && columns.stream().allMatch(column -> column.kind() == StorageColumn.Kind.PLAIN)) {
            return Optional.of(new ConnectorTableLayout(writers.partitioning(spec), names, true));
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
                .map(field -> target.schema().findField(field.id()))
                .collect(toImmutableList()));
        return new InsertHandle(handle.name(), handle.id(), columns, PartitionSpecParser.toJson(target.spec()), WriteTarget.of(handle.name(), target, schema));
    }

    public void finish(ConnectorSession session, StageWrite write, Collection<Slice> fragments)
    {
        Removals removals = new Removals();
        FlagCounts flags = new FlagCounts();
        List<DataFile> added = new ArrayList<>();
        for (Slice fragment : fragments) {
            if (Removals.isRemovals(fragment)) {
                removals.addFragment(fragment);
            }
            else if (FlagCounts.isFlagCounts(fragment)) {
                flags.addFragment(fragment);
            }
            else {
                added.add(toDataFile(write.target(), WrittenFile.fromFragment(fragment)));
            }
        }
        if (removals.count() == 0) {
            write.finish(FileChanges.adding(added), 0, flags);
            return;
        }
        verify(write.removableSnapshot().isPresent(), "Only an update can remove stored rows");
        write.finish(deleteWriter.write(session, write.table(), write.removableSnapshot().orElseThrow(), removals, added), removals.count(), flags);
    }

    private DataFile toDataFile(TableMetadata target, WrittenFile written)
    {
        DataFiles.Builder file = writers.dataFile(target, written.description());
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
