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

import com.google.common.collect.ImmutableMap;
import com.google.common.reflect.Reflection;
import com.google.inject.Inject;
import io.airlift.json.JsonCodec;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.plugin.iceberg.CommitTaskData;
import io.trino.plugin.iceberg.IcebergFileFormat;
import io.trino.plugin.iceberg.IcebergFileWriterFactory;
import io.trino.plugin.iceberg.IcebergPartitioningHandle;
import io.trino.plugin.iceberg.IcebergUtil;
import io.trino.plugin.iceberg.delete.DeletionVector;
import io.trino.plugin.iceberg.delete.PositionDeleteWriter;
import io.trino.spi.Page;
import io.trino.spi.PageSorter;
import io.trino.spi.connector.ConnectorPartitioningHandle;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeManager;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.roaringbitmap.RoaringBitmap;

import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

import static java.util.Objects.requireNonNull;

/**
 * The coordinator's use of Trino's own writers.
 */
public class FileWriters
{
    private static final String ROW_GROUP_ROWS = "parquet_writer_row_group_max_row_count";

    private final IcebergFileWriterFactory writers;
    private final TableFileSystems fileSystems;
    private final JsonCodec<CommitTaskData> taskCodec;
    private final TypeManager typeManager;
    private final PageSorter pageSorter;

    @Inject
    public FileWriters(
            IcebergFileWriterFactory writers,
            TableFileSystems fileSystems,
            JsonCodec<CommitTaskData> taskCodec,
            TypeManager typeManager,
            PageSorter pageSorter)
    {
        this.pageSorter = requireNonNull(pageSorter, "pageSorter is null");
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

    /**
     * Sorts by the last column.
     */
    public Sorter sorter(TrinoFileSystem fileSystem, Location temporaryPrefix, List<Type> types, Consumer<Page> sorted)
    {
        return new Sorter(fileSystem, temporaryPrefix, types, sorted, pageSorter, typeManager.getTypeOperators());
    }

    public ParquetFile createParquet(ConnectorSession session, TrinoFileSystem fileSystem, Location location, Schema schema, int rowGroupRows)
    {
        // The writer takes this from the session alone
        ConnectorSession adjusted = Reflection.newProxy(ConnectorSession.class, (_, method, arguments) ->
                method.getName().equals("getProperty") && arguments[0].equals(ROW_GROUP_ROWS) ? rowGroupRows : method.invoke(session, arguments));
        MetricsConfig metrics = MetricsConfig.getDefault();
        return new ParquetFile(writers.createDataFileWriter(fileSystem, location, schema, adjusted, IcebergFileFormat.PARQUET, metrics, ImmutableMap.of()));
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
