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

import com.google.inject.Inject;
import io.openivm.state.commit.FileChanges;
import io.openivm.state.diff.LiveFile;
import io.openivm.state.diff.SnapshotFiles;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.plugin.iceberg.CommitTaskData;
import io.trino.plugin.iceberg.IcebergFileSystemFactory;
import io.trino.plugin.iceberg.IcebergFileWriterFactory;
import io.trino.plugin.iceberg.IcebergPageSourceProviderFactory;
import io.trino.plugin.iceberg.IcebergTableCredentials;
import io.trino.plugin.iceberg.delete.DeletionVector;
import io.trino.plugin.iceberg.delete.PositionDeleteWriter;
import io.trino.plugin.openivm.scan.DeleteReader;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.type.TypeManager;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.deletes.DVFileWriter;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.util.ContentFileUtil;
import org.roaringbitmap.RoaringBitmap;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

import static com.google.common.base.Verify.verify;
import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.trino.memory.context.AggregatedMemoryContext.newSimpleAggregatedMemoryContext;
import static io.trino.plugin.iceberg.IcebergErrorCode.ICEBERG_WRITER_CLOSE_ERROR;
import static io.trino.plugin.iceberg.IcebergUtil.getFileFormat;
import static io.trino.plugin.iceberg.delete.DeleteFile.fromIceberg;
import static java.util.Objects.requireNonNull;

/**
 * Turns removed rows into delete files. A data file has at most one, and is dropped with its last row, so that the table stays quick to read.
 */
public class DeleteWriter
{
    private static final int DELETION_VECTOR_FORMAT_VERSION = 3;

    private final SnapshotFiles snapshotFiles;
    private final IcebergPageSourceProviderFactory pageSources;
    private final IcebergFileWriterFactory writers;
    private final IcebergFileSystemFactory fileSystems;
    private final TypeManager typeManager;

    @Inject
    public DeleteWriter(SnapshotFiles snapshotFiles, IcebergPageSourceProviderFactory pageSources, IcebergFileWriterFactory writers, IcebergFileSystemFactory fileSystems, TypeManager typeManager)
    {
        this.snapshotFiles = requireNonNull(snapshotFiles, "snapshotFiles is null");
        this.pageSources = requireNonNull(pageSources, "pageSources is null");
        this.writers = requireNonNull(writers, "writers is null");
        this.fileSystems = requireNonNull(fileSystems, "fileSystems is null");
        this.typeManager = requireNonNull(typeManager, "typeManager is null");
    }

    FileChanges write(ConnectorSession session, BaseTable table, long snapshotId, Removals removals, List<DataFile> addedData)
    {
        TrinoFileSystem fileSystem = fileSystems.create(session.getIdentity(), IcebergTableCredentials.forFileIO(table.io()));
        DeleteReader reader = new DeleteReader(pageSources.createPageSourceProvider(), session, fileSystem, typeManager, newSimpleAggregatedMemoryContext());
        List<LiveFile> files = snapshotFiles.all(table, snapshotId);

        List<DeletedRows> deletedRows = new ArrayList<>();
        List<DataFile> emptied = new ArrayList<>();
        List<DeleteFile> superseded = new ArrayList<>();
        removals.byFile().forEach((ordinal, removed) -> {
            LiveFile file = files.get(ordinal);
            RoaringBitmap positions = new RoaringBitmap();
            file.deletes().forEach(delete -> positions.or(reader.positions(file.data().location(), fromIceberg(delete))));
            verify(!RoaringBitmap.intersects(positions, removed) && removed.last() < file.data().recordCount(), "A row to remove is not stored");
            positions.or(removed);
            file.deletes().stream().filter(ContentFileUtil::isFileScoped).forEach(superseded::add);
            if (positions.getLongCardinality() == file.data().recordCount()) {
                emptied.add(file.data());
            }
            else {
                deletedRows.add(new DeletedRows(file.data(), table.specs().get(file.data().specId()), positions));
            }
        });

        List<DeleteFile> deletes = table.operations().current().formatVersion() >= DELETION_VECTOR_FORMAT_VERSION
                ? writeVectors(table, deletedRows)
                : deletedRows.stream().map(rows -> writePositions(session, fileSystem, table, rows)).collect(toImmutableList());
        return new FileChanges(addedData, deletes, emptied, superseded);
    }

    private static List<DeleteFile> writeVectors(Table table, List<DeletedRows> deletedRows)
    {
        DVFileWriter writer = new BaseDVFileWriter(OutputFileFactory.builderFor(table, 0, 0).format(FileFormat.PUFFIN).build(), _ -> null);
        try (writer) {
            for (DeletedRows rows : deletedRows) {
                rows.positions().stream().forEach(position -> writer.delete(rows.file().location(), position, rows.spec(), rows.file().partition()));
            }
        }
        catch (IOException e) {
            throw new TrinoException(ICEBERG_WRITER_CLOSE_ERROR, "Failed to write deletion vectors", e);
        }
        return writer.result().deleteFiles();
    }

    private DeleteFile writePositions(ConnectorSession session, TrinoFileSystem fileSystem, Table table, DeletedRows rows)
    {
        DeletionVector.Builder positions = DeletionVector.builder();
        rows.positions().stream().forEach(positions::add);
        PositionDeleteWriter writer = new PositionDeleteWriter(
                rows.file().location(),
                PartitionSpec.unpartitioned(),
                Optional.empty(),
                table.locationProvider(),
                writers,
                fileSystem,
                session,
                getFileFormat(table),
                table.properties());
        CommitTaskData written = writer.write(positions.build().orElseThrow());
        FileMetadata.Builder file = FileMetadata.deleteFileBuilder(rows.spec())
                .ofPositionDeletes()
                .withPath(written.path())
                .withFormat(written.fileFormat().toIceberg())
                .withFileSizeInBytes(written.fileSizeInBytes())
                .withMetrics(written.metrics().metrics())
                .withReferencedDataFile(rows.file().location());
        if (rows.spec().isPartitioned()) {
            file.withPartition(rows.file().partition());
        }
        return file.build();
    }

    private record DeletedRows(DataFile file, PartitionSpec spec, RoaringBitmap positions) {}
}
