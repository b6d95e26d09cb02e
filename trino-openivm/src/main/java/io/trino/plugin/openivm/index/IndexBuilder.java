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
package io.trino.plugin.openivm.index;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import com.google.inject.Inject;
import io.openivm.state.diff.LiveFile;
import io.openivm.state.diff.SnapshotFiles;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.plugin.openivm.base.Cancellation;
import io.trino.plugin.openivm.engine.FileColumn;
import io.trino.plugin.openivm.engine.FileRange;
import io.trino.plugin.openivm.engine.FileWriters;
import io.trino.plugin.openivm.engine.ParquetFile;
import io.trino.plugin.openivm.engine.Sorter;
import io.trino.plugin.openivm.handle.StorageColumn;
import io.trino.plugin.openivm.handle.StoredRow;
import io.trino.plugin.openivm.index.Index.CopiedFile;
import io.trino.plugin.openivm.keyfilter.ScanFilter;
import io.trino.plugin.openivm.scan.IndexSplit;
import io.trino.plugin.openivm.scan.LocalScans;
import io.trino.plugin.openivm.scan.LocalScans.LocalScan;
import io.trino.plugin.openivm.scan.Positions;
import io.trino.plugin.openivm.scan.StorageSplit;
import io.trino.plugin.openivm.type.OrcTimestamps;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeManager;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;
import org.roaringbitmap.RoaringBitmap;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;

import static com.google.common.base.Preconditions.checkState;
import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.trino.spi.type.BigintType.BIGINT;
import static java.util.Objects.requireNonNull;

/**
 * Finds out whether an index would pay, and writes it. It copies rows as they are stored: a scan that reads
 * the copy is still one of the table, to which the engine applies its row filters and masks.
 */
public class IndexBuilder
{
    private static final int ORIGIN_BYTES = 3;
    // Even in an ordered table, each key reaches a few pages
    private static final double MIN_REACHED_SHARE = 0.25;

    private final LocalScans scans;
    private final FileWriters writers;
    private final SnapshotFiles snapshotFiles;
    private final TypeManager typeManager;

    @Inject
    public IndexBuilder(LocalScans scans, FileWriters writers, SnapshotFiles snapshotFiles, TypeManager typeManager)
    {
        this.scans = requireNonNull(scans, "scans is null");
        this.writers = requireNonNull(writers, "writers is null");
        this.snapshotFiles = requireNonNull(snapshotFiles, "snapshotFiles is null");
        this.typeManager = requireNonNull(typeManager, "typeManager is null");
    }

    Build prepare(ConnectorSession session, BaseTable table, Lookup lookup, Cancellation cancellation)
    {
        return new Build(session, table, lookup, cancellation);
    }

    final class Build
    {
        private final ConnectorSession session;
        private final BaseTable table;
        private final Lookup lookup;
        private final Cancellation cancellation;
        private final LocalScan scan;
        private final StorageColumn key;

        private Build(ConnectorSession session, BaseTable table, Lookup lookup, Cancellation cancellation)
        {
            this.session = session;
            this.table = table;
            this.lookup = lookup;
            this.cancellation = cancellation;
            this.scan = scans.open(session, lookup.source(), table);
            this.key = StorageColumn.plain(lookup.key());
        }

        /**
         * Runs the lookup again. Only that tells whether the rows within a file are in the order of the key, and how many a value has.
         */
        boolean wouldPay()
        {
            long reached = replay(lookup.predicate(), lookup.filters(), _ -> {});
            if (reached < MIN_REACHED_SHARE * lookup.tableRows()) {
                return false;
            }
            AtomicLong found = new AtomicLong();
            replay(TupleDomain.all(), TupleDomain.withColumnDomains(ImmutableMap.of(key, lookup.values())), page -> found.addAndGet(page.getPositionCount()));
            return (lookup.leastRowsInIndex() + found.get()) * Lookup.MIN_GAIN <= reached;
        }

        /**
         * Whether an index has all but a few of the table's rows.
         */
        boolean isCurrent(StoredIndex stored)
        {
            Set<String> copied = stored.index().files().stream().map(CopiedFile::path).collect(toImmutableSet());
            List<FileRange> lacking = scan.files(TupleDomain.all()).stream()
                    .map(splits -> splits.getFirst().file())
                    .filter(file -> !copied.contains(file.path()))
                    .collect(toImmutableList());
            return !lookup.isWasteful(Demand.rowsOf(lacking));
        }

        long estimatedBytes(Set<Integer> columnIds)
        {
            Set<Integer> fields = TypeUtil.getProjectedIds(TypeUtil.select(table.schema(), columnIds));
            return snapshotFiles.all(table, table.currentSnapshot().snapshotId()).stream()
                    .map(LiveFile::data)
                    .mapToLong(file -> ORIGIN_BYTES * file.recordCount() + bytesOf(file, fields))
                    .sum();
        }

        /**
         * Leaves files in the directory if it fails.
         */
        Index write(TrinoFileSystem fileSystem, Location directory, Set<Integer> columnIds, long allowedBytes)
        {
            List<NestedField> fields = table.schema().columns().stream()
                    .filter(field -> columnIds.contains(field.fieldId()))
                    .map(NestedField::asOptional)
                    .collect(toImmutableList());
            Schema schema = new Schema(ImmutableList.<NestedField>builder().addAll(fields).add(IndexSplit.ORIGIN).build());
            List<StorageColumn> columns = ImmutableList.<StorageColumn>builder()
                    .addAll(Lists.transform(fields, field -> StorageColumn.plain(FileColumn.of(field, typeManager))))
                    .add(StorageColumn.STORED_ROW, key)
                    .build();

            Function<Location, ParquetFile> creator = location -> writers.createParquet(session, fileSystem, location, schema, Index.ROW_GROUP_ROWS);
            PieceWriter pieces = new PieceWriter(fileSystem, directory, creator, lookup.keys(), allowedBytes);
            Sorter sorter = writers.sorter(fileSystem, directory.appendPath("unsorted"), Lists.transform(columns, StorageColumn::type), page -> {
                cancellation.throwIfCancelled();
                pieces.append(page);
            });
            try {
                List<CopiedFile> files = scan.files(TupleDomain.all()).stream().map(splits -> copy(splits, columns, sorter)).collect(toImmutableList());
                sorter.finish();
                return new Index(
                        lookup.source(),
                        lookup.sourceUuid(),
                        lookup.key().id(),
                        SchemaParser.toJson(schema),
                        Index.nameMappingOf(table),
                        files,
                        pieces.finish(),
                        ImmutableList.of());
            }
            finally {
                pieces.abort();
            }
        }

        private CopiedFile copy(List<StorageSplit> splits, List<StorageColumn> columns, Sorter sorter)
        {
            StorageSplit first = splits.getFirst();
            checkState(first.file().decryption().isEmpty(), "The table is encrypted");
            checkState(first.schemaJson().isEmpty(), "A default value of the table has changed since its last write");
            RoaringBitmap omitted = first.deletes().isEmpty() ? new RoaringBitmap() : RoaringBitmap.bitmapOfRange(0, first.file().maxRows());
            for (StorageSplit split : splits) {
                scan.read(split, columns, ScanFilter.NONE, page -> {
                    cancellation.throwIfCancelled();
                    Block origins = page.getBlock(columns.size() - 2);
                    for (int row = 0; row < page.getPositionCount() && !omitted.isEmpty(); row++) {
                        omitted.remove(StoredRow.position(BIGINT.getLong(origins, row)));
                    }
                    checkSortable(page, columns);
                    withKeys(page).ifPresent(sorter::add);
                });
            }
            Optional<Positions> positions = omitted.isEmpty() ? Optional.empty() : Optional.of(Positions.of(omitted));
            return new CopiedFile(first.file().path(), first.file().fileSize(), first.constants(), positions);
        }

        private long replay(TupleDomain<StorageColumn> predicate, TupleDomain<StorageColumn> filters, Consumer<Page> pages)
        {
            ScanFilter filter = ScanFilter.of(predicate, filters);
            long reached = 0;
            for (StorageSplit split : scan.files(predicate.intersect(filters)).stream().flatMap(List::stream).toList()) {
                cancellation.throwIfCancelled();
                reached += scan.read(split, ImmutableList.of(), filter, pages);
            }
            return reached;
        }
    }

    private static long bytesOf(DataFile file, Set<Integer> fields)
    {
        return file.columnSizes() == null ? 0 : fields.stream().mapToLong(field -> file.columnSizes().getOrDefault(field, 0L)).sum();
    }

    private static void checkSortable(Page page, List<StorageColumn> columns)
    {
        for (int channel = 0; channel < columns.size(); channel++) {
            Type type = columns.get(channel).type();
            boolean mayChange = OrcTimestamps.occurIn(type) && OrcTimestamps.mayChange(type, page.getBlock(channel));
            checkState(!mayChange, "Sorting would change a time in the last second before 1970");
        }
    }

    private static Optional<Page> withKeys(Page page)
    {
        Block keys = page.getBlock(page.getChannelCount() - 1);
        int[] rows = IntStream.range(0, page.getPositionCount()).filter(row -> !keys.isNull(row)).toArray();
        if (rows.length == 0) {
            return Optional.empty();
        }
        return Optional.of(rows.length == page.getPositionCount() ? page : page.copyPositions(rows, 0, rows.length));
    }
}
