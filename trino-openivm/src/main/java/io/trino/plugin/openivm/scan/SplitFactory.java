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
package io.trino.plugin.openivm.scan;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import io.openivm.state.diff.SchemaHistory;
import io.openivm.state.diff.WeightedRows;
import io.openivm.state.record.StoredColumn;
import io.trino.filesystem.cache.SplitAffinityProvider;
import io.trino.plugin.openivm.engine.DeleteFileHandle;
import io.trino.plugin.openivm.engine.FileColumn;
import io.trino.plugin.openivm.engine.FileRange;
import io.trino.plugin.openivm.handle.PartitionValue;
import io.trino.plugin.openivm.keyfilter.FileBounds;
import io.trino.spi.SplitWeight;
import io.trino.spi.TrinoException;
import io.trino.spi.predicate.TupleDomain;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types.NestedField;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static java.util.Objects.requireNonNull;

/**
 * Cuts files into splits. Small row groups, which are good for pruning, share a split.
 */
final class SplitFactory
{
    private final Table table;
    private final long targetSize;
    private final double minimumWeight;
    private final Map<String, Integer> ordinals;
    private final Optional<Set<FileColumn>> awaitedColumns;
    private final SplitAffinityProvider affinity;
    private final boolean isStage;
    private final Map<Long, Optional<String>> pastSchemas = new HashMap<>();

    /**
     * @param awaitedColumns present if workers are to wait for a dynamic filter
     */
    SplitFactory(
            Table table,
            long targetSize,
            double minimumWeight,
            Map<String, Integer> ordinals,
            Optional<Set<FileColumn>> awaitedColumns,
            SplitAffinityProvider affinity)
    {
        this.table = requireNonNull(table, "table is null");
        this.targetSize = targetSize;
        this.minimumWeight = minimumWeight;
        this.ordinals = requireNonNull(ordinals, "ordinals is null");
        this.awaitedColumns = requireNonNull(awaitedColumns, "awaitedColumns is null");
        this.affinity = requireNonNull(affinity, "affinity is null");
        this.isStage = !StoredColumn.of(table.properties()).isEmpty();
    }

    Stream<StorageSplit> split(WeightedRows rows)
    {
        DataFile file = rows.file().data();
        if (file.recordCount() > Integer.MAX_VALUE) {
            throw new TrinoException(NOT_SUPPORTED, "Data file has more than %s rows: %s".formatted(Integer.MAX_VALUE, file.location()));
        }
        FileRange whole = FileRange.of(table, file);
        Map<Integer, PartitionValue> constants = constants(file);
        Optional<String> schemaJson = pastSchemas.computeIfAbsent(rows.snapshotId(), id -> SchemaHistory.withDefaultsOf(table, id).map(SchemaParser::toJson));
        List<DeleteFileHandle> deletes = handles(rows.file().deletes());
        List<DeleteFileHandle> selectors = handles(rows.selectors());
        Optional<TupleDomain<FileColumn>> awaitedBounds = awaitedColumns.map(columns -> FileBounds.of(file, table.schema(), columns));
        // What a worker has found out about a file's deleted rows is worth going back to
        boolean prefersWorker = !selectors.isEmpty() || deletes.stream().anyMatch(delete -> delete.content() == FileContent.EQUALITY_DELETES);

        List<Long> bounds = bounds(file);
        return IntStream.range(1, bounds.size()).mapToObj(i -> {
            long start = bounds.get(i - 1);
            long length = bounds.get(i) - start;
            return new StorageSplit(
                    whole.slice(start, length),
                    constants,
                    schemaJson,
                    deletes,
                    selectors,
                    rows.weight(),
                    ordinals.getOrDefault(file.location(), -1),
                    Optional.empty(),
                    awaitedBounds,
                    SplitWeight.fromProportion(Math.clamp((double) length / targetSize, minimumWeight, 1)),
                    affinity.getKey(file.location(), start, length).or(() -> Optional.of(file.location() + ":" + start).filter(_ -> prefersWorker)));
        });
    }

    /**
     * The values that a file's partition gives to columns that the table still has. A migrated file has them nowhere else.
     */
    private Map<Integer, PartitionValue> constants(DataFile file)
    {
        // The files of a stage have every column, and the first release gave some of them the partition 0.0 for another number
        if (isStage) {
            return ImmutableMap.of();
        }
        List<PartitionField> fields = table.specs().get(file.specId()).fields();
        Map<Integer, PartitionValue> constants = new HashMap<>();
        for (int position = 0; position < fields.size(); position++) {
            NestedField column = table.schema().asStruct().field(fields.get(position).sourceId());
            if (column != null && column.type().isPrimitiveType() && fields.get(position).transform().isIdentity()) {
                Object value = file.partition().get(position, Object.class);
                // Otherwise the table was replaced with another type for the column, which no refresh then reads from this file
                if (value == null || column.type().typeId().javaClass().isInstance(value)) {
                    constants.put(column.fieldId(), PartitionValue.of(column.type(), value));
                }
            }
        }
        return constants;
    }

    private List<Long> bounds(DataFile file)
    {
        // Trino's Avro reader counts positions from the start of its split, and deletes need them from the start of the file
        if (file.format() == FileFormat.AVRO) {
            return ImmutableList.of(0L, file.fileSizeInBytes());
        }
        List<Long> offsets = file.splitOffsets();
        if (offsets == null || offsets.isEmpty()) {
            offsets = Stream.iterate(0L, offset -> offset < file.fileSizeInBytes(), offset -> offset + targetSize).collect(toImmutableList());
        }
        List<Long> bounds = Lists.newArrayList(0L);
        for (long offset : offsets) {
            if (offset - bounds.getLast() >= targetSize && offset < file.fileSizeInBytes()) {
                bounds.add(offset);
            }
        }
        bounds.add(file.fileSizeInBytes());
        return bounds;
    }

    private List<DeleteFileHandle> handles(List<DeleteFile> files)
    {
        return files.stream().map(file -> DeleteFileHandle.of(table, file)).collect(toImmutableList());
    }
}
