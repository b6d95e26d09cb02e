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
package io.openivm.state.diff;

import com.google.common.collect.Streams;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotChanges;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;

import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Tells the compactions that left every value as it was. One that wrote a value to a file or partition that cannot hold it
 * has changed the table's rows, whatever its snapshot says.
 */
public final class Compactions
{
    /**
     * In the summary of a compaction, promises that its writer changed no value.
     */
    public static final String KEEPS_VALUES = "openivm.keeps-values";

    private static final long MICROS_PER_SECOND = 1_000_000;

    private Compactions() {}

    /**
     * Whether the snapshot has exactly the rows of its parent.
     */
    public static boolean keepsRows(Table table, Snapshot snapshot)
    {
        if (!DataOperations.REPLACE.equals(snapshot.operation())) {
            return false;
        }
        Collection<NestedField> fields = TypeUtil.indexById(table.schema().asStruct()).values();
        if (snapshot.summary().containsKey(KEEPS_VALUES) || fields.stream().noneMatch(field -> mayChange(table, field))) {
            return true;
        }
        Iterable<DataFile> written = SnapshotChanges.builderFor(table).snapshot(snapshot).build().addedDataFiles();
        return Streams.stream(written).allMatch(file -> keepsPartition(file.partition()) && fields.stream().allMatch(field -> keepsValues(file, field)));
    }

    static boolean isFloatingZero(Object value)
    {
        return (value instanceof Double || value instanceof Float) && ((Number) value).doubleValue() == 0;
    }

    private static boolean mayChange(Table table, NestedField field)
    {
        return switch (field.type().typeId()) {
            case MAP, TIMESTAMP, TIMESTAMP_NANO -> true;
            case FLOAT, DOUBLE -> table.specs().values().stream().anyMatch(spec -> spec.identitySourceIds().contains(field.fieldId()));
            default -> false;
        };
    }

    // Trino puts -0.0 and the infinities in the partition of 0.0, and readers take the value from there
    private static boolean keepsPartition(StructLike partition)
    {
        return IntStream.range(0, partition.size()).noneMatch(field -> isFloatingZero(partition.get(field, Object.class)));
    }

    private static boolean keepsValues(DataFile file, NestedField field)
    {
        return switch (field.type().typeId()) {
            // Trino's Avro writer reorders the entries, which map_keys and UNNEST show
            case MAP -> file.format() != FileFormat.AVRO;
            // ORC moves some times before 1970 by a second
            case TIMESTAMP -> !mayHavePassedOrc(file) || isWellAfterEpoch(file, field, MICROS_PER_SECOND);
            case TIMESTAMP_NANO -> !mayHavePassedOrc(file) || isWellAfterEpoch(file, field, MICROS_PER_SECOND * 1000);
            default -> true;
        };
    }

    // Trino sorts through temporary ORC files
    private static boolean mayHavePassedOrc(DataFile file)
    {
        return file.format() == FileFormat.ORC || (file.sortOrderId() != null && file.sortOrderId() != SortOrder.unsorted().orderId());
    }

    private static boolean isWellAfterEpoch(DataFile file, NestedField field, long second)
    {
        return FileMetrics.hasOnlyNulls(file, field.fieldId())
                || bound(file.lowerBounds(), field).filter(lower -> lower > second).isPresent();
    }

    private static Optional<Long> bound(Map<Integer, ByteBuffer> bounds, NestedField field)
    {
        return FileMetrics.of(bounds, field.fieldId())
                .filter(bytes -> bytes.remaining() == Long.BYTES)
                .map(bytes -> Conversions.fromByteBuffer(field.type(), bytes));
    }
}
