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
package io.trino.plugin.openivm.engine;

import com.google.inject.Inject;
import io.airlift.json.JsonCodec;
import io.trino.plugin.iceberg.CommitTaskData;
import io.trino.plugin.iceberg.IcebergFileWriterFactory;
import io.trino.plugin.iceberg.IcebergPartitioningHandle;
import io.trino.plugin.iceberg.IcebergUtil;
import io.trino.plugin.iceberg.delete.DeletionVector;
import io.trino.plugin.iceberg.delete.PositionDeleteWriter;
import io.trino.spi.connector.ConnectorPartitioningHandle;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.type.TypeManager;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.roaringbitmap.RoaringBitmap;

import java.util.Optional;

import static java.util.Objects.requireNonNull;

/**
 * The coordinator's use of Trino's own writers.
 */
public class FileWriters
{
    private final IcebergFileWriterFactory writers;
    private final TableFileSystems fileSystems;
    private final JsonCodec<CommitTaskData> taskCodec;
    private final TypeManager typeManager;

    @Inject
    public FileWriters(IcebergFileWriterFactory writers, TableFileSystems fileSystems, JsonCodec<CommitTaskData> taskCodec, TypeManager typeManager)
    {
        this.writers = requireNonNull(writers, "writers is null");
        this.fileSystems = requireNonNull(fileSystems, "fileSystems is null");
        this.taskCodec = requireNonNull(taskCodec, "taskCodec is null");
        this.typeManager = requireNonNull(typeManager, "typeManager is null");
    }

    /**
     * Has the engine send the rows of a partition to few writers.
     */
    public ConnectorPartitioningHandle partitioning(PartitionSpec spec)
    {
        return IcebergPartitioningHandle.create(spec, typeManager);
    }

    /**
     * All but the partition of a file that the sink of a {@link WriteTarget} has reported.
     */
    public DataFiles.Builder dataFile(TableMetadata table, String description)
    {
        CommitTaskData task = taskCodec.fromJson(description);
        DataFiles.Builder file = DataFiles.builder(table.spec())
                .withPath(task.path())
                .withFormat(task.fileFormat().toIceberg())
                .withFileSizeInBytes(task.fileSizeInBytes())
                .withMetrics(task.metrics().metrics())
                .withSortOrder(table.sortOrdersById().get(task.sortOrderId()));
        task.fileSplitOffsets().ifPresent(file::withSplitOffsets);
        return file;
    }

    public DeleteFile writePositionDeletes(ConnectorSession session, Table table, DataFile data, RoaringBitmap rows)
    {
        PartitionSpec spec = table.specs().get(data.specId());
        DeletionVector.Builder positions = DeletionVector.builder();
        rows.stream().forEach(positions::add);
        PositionDeleteWriter writer = new PositionDeleteWriter(
                data.location(),
                PartitionSpec.unpartitioned(),
                Optional.empty(),
                table.locationProvider(),
                writers,
                fileSystems.of(session, table),
                session,
                IcebergUtil.getFileFormat(table),
                table.properties());
        CommitTaskData written = writer.write(positions.build().orElseThrow());
        FileMetadata.Builder file = FileMetadata.deleteFileBuilder(spec)
                .ofPositionDeletes()
                .withPath(written.path())
                .withFormat(written.fileFormat().toIceberg())
                .withFileSizeInBytes(written.fileSizeInBytes())
                .withMetrics(written.metrics().metrics())
                .withReferencedDataFile(data.location());
        if (spec.isPartitioned()) {
            file.withPartition(data.partition());
        }
        return file.build();
    }
}
