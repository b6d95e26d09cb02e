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
import com.google.common.collect.Lists;
import com.google.inject.Inject;
import io.openivm.state.commit.FileChanges;
import io.openivm.state.diff.LiveFile;
import io.openivm.state.diff.SnapshotFiles;
import io.trino.plugin.openivm.base.Concurrently;
import io.trino.plugin.openivm.engine.DeleteFileHandle;
import io.trino.plugin.openivm.engine.DeleteReader;
import io.trino.plugin.openivm.engine.FileReaders;
import io.trino.plugin.openivm.engine.FileWriters;
import io.trino.plugin.openivm.engine.TableFileSystems;
import io.trino.plugin.openivm.scan.FileFacts;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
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
import java.util.function.Function;

import static com.google.common.base.Verify.verify;
import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.trino.memory.context.AggregatedMemoryContext.newSimpleAggregatedMemoryContext;
import static io.trino.plugin.openivm.engine.IcebergErrors.ICEBERG_WRITER_CLOSE_ERROR;
import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNull;

/**
 * Turns removed rows into delete files. A data file has few, and is dropped with its last row, so that the table stays quick to read.
 */
public class DeleteWriter
{
    private static final int MAX_OPEN_WRITERS = 8;
    private static final int DELETION_VECTOR_FORMAT_VERSION = 3;
    // Writing this many positions again takes as long as a few more files would
    private static final long MIN_KEPT_POSITIONS = 2_000;

    private final SnapshotFiles snapshotFiles;
    private final FileReaders readers;
    private final FileWriters writers;
    private final FileFacts facts;

    @Inject
    public DeleteWriter(SnapshotFiles snapshotFiles, FileReaders readers, FileWriters writers, FileFacts facts)
    {
        this.snapshotFiles = requireNonNull(snapshotFiles, "snapshotFiles is null");
        this.readers = requireNonNull(readers, "readers is null");
        this.writers = requireNonNull(writers, "writers is null");
        this.facts = requireNonNull(facts, "facts is null");
    }

    FileChanges write(ConnectorSession session, BaseTable table, long snapshotId, Removals removals, List<DataFile> addedData)
    {
        DeleteReader reader = readers.create().deleteReader(session, TableFileSystems.credentialsOf(table), newSimpleAggregatedMemoryContext());
        List<LiveFile> files = snapshotFiles.all(table, snapshotId);

        boolean takesVectors = table.operations().current().formatVersion() >= DELETION_VECTOR_FORMAT_VERSION;
        List<DeletedRows> deletedRows = new ArrayList<>();
        List<DataFile> emptied = new ArrayList<>();
        List<DeleteFile> superseded = new ArrayList<>();
        removals.byFile().forEach((ordinal, removed) -> {
            LiveFile file = files.get(ordinal);
            Function<List<DeleteFile>, RoaringBitmap> positionsOf = deletes ->
                    facts.deletedByPosition(file.data().location(), Lists.transform(deletes, delete -> DeleteFileHandle.of(table, delete)), reader);
            RoaringBitmap positions = positionsOf.apply(file.deletes());
            verify(!RoaringBitmap.intersects(positions, removed) && removed.last() < file.data().recordCount(), "A row to remove is not stored");
            positions.or(removed);
            boolean isEmptied = positions.getLongCardinality() == file.data().recordCount();
            List<DeleteFile> kept = takesVectors || isEmptied ? ImmutableList.of() : worthKeeping(file.deletes(), positions.getLongCardinality());
            positions.andNot(positionsOf.apply(kept));
            file.deletes().stream().filter(delete -> ContentFileUtil.isFileScoped(delete) && !kept.contains(delete)).forEach(superseded::add);
            if (isEmptied) {
                emptied.add(file.data());
            }
            else {
                deletedRows.add(new DeletedRows(file.data(), table.specs().get(file.data().specId()), positions));
            }
        });

        return new FileChanges(addedData, takesVectors ? writeVectors(table, deletedRows) : writeFiles(session, table, deletedRows), emptied, superseded);
    }

    private List<DeleteFile> writeFiles(ConnectorSession session, Table table, List<DeletedRows> deletedRows)
    {
        return Lists.partition(deletedRows, MAX_OPEN_WRITERS).stream()
                .flatMap(some -> Concurrently.map(some, rows -> writeFile(session, table, rows)).stream())
                .collect(toImmutableList());
    }

    private DeleteFile writeFile(ConnectorSession session, Table table, DeletedRows rows)
    {
        DeleteFile written = writers.writePositionDeletes(session, table, rows.file(), rows.positions());
        facts.rememberDeletes(rows.file().location(), written.location(), rows.positions());
        return written;
    }

    // Each that stays has two thirds of the positions that the larger ones leave. So their number is logarithmic, and a small change writes little
    private static List<DeleteFile> worthKeeping(List<DeleteFile> deletes, long positions)
    {
        List<DeleteFile> kept = new ArrayList<>();
        long left = positions;
        for (DeleteFile delete : ImmutableList.sortedCopyOf(comparingLong(DeleteFile::recordCount).reversed(), deletes)) {
            if (ContentFileUtil.isFileScoped(delete) && delete.recordCount() >= MIN_KEPT_POSITIONS && 3 * delete.recordCount() >= 2 * left) {
                kept.add(delete);
                left -= delete.recordCount();
            }
        }
        return kept;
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

    private record DeletedRows(DataFile file, PartitionSpec spec, RoaringBitmap positions) {}
}
