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
package io.openivm.rules.function;

import io.airlift.slice.DynamicSliceOutput;
import io.airlift.slice.Slice;
import io.airlift.slice.SliceOutput;
import io.airlift.slice.Slices;
import io.trino.spi.TrinoException;
import io.trino.spi.block.ArrayBlock;
import io.trino.spi.block.Block;
import io.trino.spi.block.ByteArrayBlock;
import io.trino.spi.block.Fixed12Block;
import io.trino.spi.block.Int128ArrayBlock;
import io.trino.spi.block.MapBlock;
import io.trino.spi.block.RowBlock;
import io.trino.spi.block.SqlMap;
import io.trino.spi.block.SqlRow;
import io.trino.spi.block.ValueBlock;
import io.trino.spi.block.VariableWidthBlock;
import io.trino.spi.block.VariantBlock;
import io.trino.spi.type.ArrayType;
import io.trino.spi.type.Int128;
import io.trino.spi.type.MapType;
import io.trino.spi.type.RealType;
import io.trino.spi.type.RowType;
import io.trino.spi.type.TimeWithTimeZoneType;
import io.trino.spi.type.TimestampWithTimeZoneType;
import io.trino.spi.type.Type;

import java.util.Arrays;
import java.util.List;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.type.DateTimeEncoding.unpackMillisUtc;
import static io.trino.spi.type.DateTimeEncoding.unpackOffsetMinutes;
import static io.trino.spi.type.DateTimeEncoding.unpackTimeNanos;
import static io.trino.spi.type.Timestamps.NANOSECONDS_PER_DAY;
import static io.trino.spi.type.Timestamps.NANOSECONDS_PER_MINUTE;
import static io.trino.spi.type.Timestamps.PICOSECONDS_PER_DAY;
import static io.trino.spi.type.Timestamps.PICOSECONDS_PER_MINUTE;
import static io.trino.spi.type.TypeUtils.writeNativeValue;
import static java.lang.Math.floorMod;

/**
 * Turns a value of any type into bytes that are equal exactly when the values are, in one of two senses.
 * <p>
 * A value is the byte 0 if it is NULL, or else the byte 1 and its content. Nested content is self-delimiting.
 * Integers are big-endian with the sign flipped, so that the bytes of the commonest keys sort as the keys do.
 */
enum ValueEncoder
{
    /**
     * Nothing can tell the values apart.
     */
    IDENTITY,
    /**
     * {@code GROUP BY} puts the values together.
     */
    GROUP_KEY;

    private static final byte ABSENT = 0;
    private static final byte PRESENT = 1;
    private static final Slice NULL = Slices.wrappedBuffer(ABSENT);

    Slice encodeLong(Type type, long value, boolean isNull)
    {
        return isNull ? NULL : word(canonical(type, value));
    }

    Slice encodeDouble(double value, boolean isNull)
    {
        return isNull ? NULL : word(canonical(value));
    }

    Slice encodeBoolean(boolean value, boolean isNull)
    {
        return isNull ? NULL : Slices.wrappedBuffer(PRESENT, (byte) (value ? 1 : 0));
    }

    Slice encodeObject(Type type, Object value)
    {
        if (value == null) {
            return NULL;
        }
        if (value instanceof Slice bytes) {
            Slice result = Slices.allocate(1 + bytes.length());
            result.setByte(0, PRESENT);
            result.setBytes(1, bytes);
            return result;
        }
        SliceOutput output = new DynamicSliceOutput(48);
        output.writeByte(PRESENT);
        switch (value) {
            case SqlRow row -> writeRow((RowType) type, row, output);
            case SqlMap map -> writeMap((MapType) type, map, output);
            case Block elements -> writeArray((ArrayType) type, elements, output);
            case Int128 decimal -> writeInt128(decimal.getHigh(), decimal.getLow(), output);
            default -> writeContent(type, writeNativeValue(type, value).getUnderlyingValueBlock(), 0, output);
        }
        return output.slice();
    }

    private void write(Type type, Block block, int position, SliceOutput output)
    {
        if (block.isNull(position)) {
            output.writeByte(ABSENT);
            return;
        }
        output.writeByte(PRESENT);
        writeContent(type, block.getUnderlyingValueBlock(), block.getUnderlyingValuePosition(position), output);
    }

    private void writeContent(Type type, ValueBlock block, int position, SliceOutput output)
    {
        Class<?> javaType = type.getJavaType();
        if (javaType == long.class) {
            output.writeLong(ordered(canonical(type, type.getLong(block, position))));
            return;
        }
        if (javaType == double.class) {
            output.writeLong(ordered(canonical(type.getDouble(block, position))));
            return;
        }
        switch (block) {
            case VariableWidthBlock values -> {
                int length = values.getSliceLength(position);
                output.writeInt(length);
                output.writeBytes(values.getRawSlice(), values.getRawSliceOffset(position), length);
            }
            case ByteArrayBlock values -> output.writeBoolean(values.getByte(position) != 0);
            case Int128ArrayBlock values -> writeInt128(values.getInt128High(position), values.getInt128Low(position), output);
            case Fixed12Block values -> writeTime(type, values.getFixed12First(position), values.getFixed12Second(position), output);
            case RowBlock rows -> writeRow((RowType) type, rows.getRow(position), output);
            case ArrayBlock arrays -> writeArray((ArrayType) type, arrays.getArray(position), output);
            case MapBlock maps -> writeMap((MapType) type, maps.getMap(position), output);
            case VariantBlock variants -> VariantWriter.write(variants.getVariant(position), this == GROUP_KEY, output);
            default -> throw new TrinoException(NOT_SUPPORTED, "Cannot compare values of type " + type.getDisplayName());
        }
    }

    private void writeTime(Type type, long first, int second, SliceOutput output)
    {
        if (this == GROUP_KEY && type instanceof TimeWithTimeZoneType) {
            output.writeLong(ordered(floorMod(first - second * PICOSECONDS_PER_MINUTE, PICOSECONDS_PER_DAY)));
            return;
        }
        output.writeLong(ordered(canonical(type, first)));
        output.writeInt(Integer.reverseBytes(second));
    }

    private void writeRow(RowType type, SqlRow row, SliceOutput output)
    {
        List<RowType.Field> fields = type.getFields();
        for (int field = 0; field < fields.size(); field++) {
            write(fields.get(field).getType(), row.getRawFieldBlock(field), row.getRawIndex(), output);
        }
    }

    private void writeArray(ArrayType type, Block elements, SliceOutput output)
    {
        output.writeInt(elements.getPositionCount());
        for (int position = 0; position < elements.getPositionCount(); position++) {
            write(type.getElementType(), elements, position, output);
        }
    }

    private void writeMap(MapType type, SqlMap map, SliceOutput output)
    {
        Slice[] entries = new Slice[map.getSize()];
        for (int index = 0; index < entries.length; index++) {
            SliceOutput entry = new DynamicSliceOutput(32);
            write(type.getKeyType(), map.getRawKeyBlock(), map.getRawOffset() + index, entry);
            write(type.getValueType(), map.getRawValueBlock(), map.getRawOffset() + index, entry);
            entries[index] = entry.slice();
        }
        if (this == GROUP_KEY) {
            Arrays.sort(entries);
        }
        output.writeInt(entries.length);
        for (Slice entry : entries) {
            output.writeBytes(entry);
        }
    }

    private long canonical(Type type, long value)
    {
        if (type instanceof RealType) {
            return canonical(Float.intBitsToFloat((int) value));
        }
        if (this == GROUP_KEY && type instanceof TimestampWithTimeZoneType) {
            return unpackMillisUtc(value);
        }
        if (this == GROUP_KEY && type instanceof TimeWithTimeZoneType) {
            return floorMod(unpackTimeNanos(value) - unpackOffsetMinutes(value) * NANOSECONDS_PER_MINUTE, NANOSECONDS_PER_DAY);
        }
        return value;
    }

    private long canonical(double value)
    {
        // doubleToLongBits gives every NaN the same bits
        return Double.doubleToLongBits(this == GROUP_KEY && value == 0 ? 0 : value);
    }

    private static void writeInt128(long high, long low, SliceOutput output)
    {
        output.writeLong(ordered(high));
        output.writeLong(Long.reverseBytes(low));
    }

    private static Slice word(long value)
    {
        Slice result = Slices.allocate(1 + Long.BYTES);
        result.setByte(0, PRESENT);
        result.setLong(1, ordered(value));
        return result;
    }

    private static long ordered(long value)
    {
        return Long.reverseBytes(value ^ Long.MIN_VALUE);
    }
}
