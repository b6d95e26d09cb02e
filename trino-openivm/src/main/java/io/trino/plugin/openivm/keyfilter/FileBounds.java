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
package io.trino.plugin.openivm.keyfilter;

import com.google.common.collect.Maps;
import io.openivm.state.diff.FileMetrics;
import io.trino.plugin.openivm.engine.FileColumn;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.Range;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.predicate.ValueSet;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;

import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

import static io.trino.plugin.openivm.engine.IcebergValues.convertIcebergValueToTrino;

/**
 * Prunes a file by a domain of any number of values, where Iceberg gives up on a long list: the changed keys often lie at both ends of a table.
 */
public final class FileBounds
{
    private FileBounds() {}

    public static boolean mayMatch(DataFile file, Schema schema, TupleDomain<FileColumn> predicate)
    {
        return predicate.getDomains().orElseThrow().entrySet().stream()
                .allMatch(entry -> entry.getValue().overlaps(values(file, schema, entry.getKey())));
    }

    /**
     * The values that the file may have in some columns.
     */
    public static TupleDomain<FileColumn> of(DataFile file, Schema schema, Set<FileColumn> columns)
    {
        return TupleDomain.withColumnDomains(Maps.toMap(columns, column -> values(file, schema, column)));
    }

    private static Domain values(DataFile file, Schema schema, FileColumn column)
    {
        ValueSet values = FileMetrics.of(file.lowerBounds(), column.id())
                .flatMap(lower -> FileMetrics.of(file.upperBounds(), column.id())
                        .flatMap(upper -> bounds(file, schema.findType(column.id()), column, lower, upper)))
                .map(range -> ValueSet.ofRanges(range))
                .orElseGet(() -> ValueSet.all(column.type()));
        return Domain.create(values, !FileMetrics.hasNoNulls(file, column.id()));
    }

    private static Optional<Range> bounds(DataFile file, Type type, FileColumn column, ByteBuffer lower, ByteBuffer upper)
    {
        return switch (type.typeId()) {
            case INTEGER, LONG, DATE, DECIMAL, STRING, TIMESTAMP -> between(type, column, lower, upper);
            // Parquet orders these as Trino does, but Iceberg merges the bounds of row groups as two signed longs
            case UUID -> isOneRowGroup(file) ? between(type, column, withSecondHalf(lower, 0), withSecondHalf(upper, -1)) : Optional.empty();
            default -> Optional.empty();
        };
    }

    private static Optional<Range> between(Type type, FileColumn column, ByteBuffer lower, ByteBuffer upper)
    {
        return Range.greaterThanOrEqual(column.type(), convertIcebergValueToTrino(type, Conversions.fromByteBuffer(type, lower)))
                .intersect(Range.lessThanOrEqual(column.type(), convertIcebergValueToTrino(type, Conversions.fromByteBuffer(type, upper))));
    }

    private static boolean isOneRowGroup(DataFile file)
    {
        return file.format() == FileFormat.PARQUET && file.splitOffsets() != null && file.splitOffsets().size() == 1;
    }

    private static ByteBuffer withSecondHalf(ByteBuffer uuid, long half)
    {
        return ByteBuffer.allocate(2 * Long.BYTES).put(uuid.slice(uuid.position(), Long.BYTES)).putLong(half).flip();
    }
}
