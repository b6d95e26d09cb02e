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
package io.trino.plugin.openivm.type;

import io.trino.spi.block.Block;
import io.trino.spi.block.ColumnarMap;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.Range;
import io.trino.spi.predicate.ValueSet;
import io.trino.spi.type.ArrayType;
import io.trino.spi.type.LongTimestamp;
import io.trino.spi.type.LongTimestampWithTimeZone;
import io.trino.spi.type.MapType;
import io.trino.spi.type.RowType;
import io.trino.spi.type.TimestampType;
import io.trino.spi.type.TimestampWithTimeZoneType;
import io.trino.spi.type.Type;

import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;

import static io.trino.spi.block.ColumnarArray.toColumnarArray;
import static io.trino.spi.block.ColumnarMap.toColumnarMap;
import static io.trino.spi.block.RowBlock.getRowFieldsFromBlock;
import static io.trino.spi.type.TimeZoneKey.UTC_KEY;
import static io.trino.spi.type.Timestamps.MICROSECONDS_PER_SECOND;
import static io.trino.spi.type.Timestamps.NANOSECONDS_PER_MILLISECOND;
import static io.trino.spi.type.Timestamps.PICOSECONDS_PER_NANOSECOND;
import static io.trino.spi.type.TypeUtils.readNativeValue;
import static java.time.Instant.EPOCH;
import static java.time.temporal.ChronoUnit.MICROS;

/**
 * ORC gives back a time in the last second before 1970 as one in the first second after, and may give back an earlier one
 * in the first millisecond of its second as a second earlier. The file's statistics have the original.
 */
public final class OrcTimestamps
{
    private OrcTimestamps() {}

    public static boolean occurIn(Type type)
    {
        return switch (type) {
            case TimestampType _, TimestampWithTimeZoneType _ -> true;
            case ArrayType array -> occurIn(array.getElementType());
            case MapType map -> occurIn(map.getKeyType()) || occurIn(map.getValueType());
            case RowType row -> row.getFields().stream().anyMatch(field -> occurIn(field.getType()));
            default -> false;
        };
    }

    /**
     * Whether ORC could change a value of the block.
     */
    public static boolean mayChange(Type type, Block block)
    {
        return switch (type) {
            case ArrayType array -> mayChange(array.getElementType(), toColumnarArray(block).getElementsBlock());
            case MapType map -> {
                ColumnarMap entries = toColumnarMap(block);
                yield mayChange(map.getKeyType(), entries.getKeysBlock()) || mayChange(map.getValueType(), entries.getValuesBlock());
            }
            case RowType row -> {
                List<Block> fields = getRowFieldsFromBlock(block);
                yield IntStream.range(0, fields.size()).anyMatch(field -> mayChange(row.getFields().get(field).getType(), fields.get(field)));
            }
            case TimestampType _, TimestampWithTimeZoneType _ -> IntStream.range(0, block.getPositionCount())
                    .anyMatch(position -> !block.isNull(position) && mayMove(readNativeValue(type, block, position)));
            default -> false;
        };
    }

    /**
     * A domain to prune files by, which admits the original of each value that the given one admits.
     *
     * @param domain of a type that Iceberg has
     */
    public static Domain widen(Domain domain)
    {
        Type type = domain.getType();
        if (!(type instanceof TimestampType || type instanceof TimestampWithTimeZoneType)) {
            return domain;
        }
        ValueSet before1970 = ValueSet.ofRanges(Range.lessThan(type, valueAt(type, 0)));
        if (domain.getValues().overlaps(before1970)) {
            return domain.union(Domain.create(before1970, false));
        }
        return domain.getValues().overlaps(second(type, 0)) ? domain.union(Domain.create(second(type, -1), false)) : domain;
    }

    private static ValueSet second(Type type, long epochSecond)
    {
        return ValueSet.ofRanges(Range.range(type, valueAt(type, epochSecond), true, valueAt(type, epochSecond + 1), false));
    }

    private static Object valueAt(Type type, long epochSecond)
    {
        return switch (type) {
            case TimestampType timestamp when timestamp.isShort() -> epochSecond * MICROSECONDS_PER_SECOND;
            case TimestampType _ -> new LongTimestamp(epochSecond * MICROSECONDS_PER_SECOND, 0);
            default -> LongTimestampWithTimeZone.fromEpochSecondsAndFraction(epochSecond, 0, UTC_KEY);
        };
    }

    private static boolean mayMove(Object value)
    {
        Instant time = switch (value) {
            case LongTimestampWithTimeZone zoned -> Instant.ofEpochMilli(zoned.getEpochMillis()).plusNanos(zoned.getPicosOfMilli() / PICOSECONDS_PER_NANOSECOND);
            case LongTimestamp plain -> EPOCH.plus(plain.getEpochMicros(), MICROS).plusNanos(plain.getPicosOfMicro() / PICOSECONDS_PER_NANOSECOND);
            default -> EPOCH.plus((long) value, MICROS);
        };
        return time.getEpochSecond() == -1 || (time.isBefore(EPOCH) && time.getNano() > 0 && time.getNano() < NANOSECONDS_PER_MILLISECOND);
    }
}
