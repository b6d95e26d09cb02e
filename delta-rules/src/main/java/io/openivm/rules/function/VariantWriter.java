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

import io.airlift.slice.Slice;
import io.airlift.slice.SliceOutput;
import io.airlift.slice.Slices;
import io.trino.spi.variant.Header;
import io.trino.spi.variant.Variant;

import java.math.BigDecimal;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Writes a variant by its structure, since its own bytes depend on its dictionary of field names.
 */
final class VariantWriter
{
    private VariantWriter() {}

    static void write(Variant value, boolean mergeEqualValues, SliceOutput output)
    {
        switch (value.basicType()) {
            case OBJECT -> {
                SortedMap<Slice, Variant> fields = new TreeMap<>();
                value.objectFields().forEach(field -> fields.put(value.metadata().get(field.fieldId()), field.value()));
                output.appendByte('{').appendInt(fields.size());
                fields.forEach((name, field) -> {
                    writeBytes('k', name, output);
                    write(field, mergeEqualValues, output);
                });
            }
            case ARRAY -> {
                output.appendByte('[').appendInt(value.getArrayLength());
                value.arrayElements().forEach(element -> write(element, mergeEqualValues, output));
            }
            case SHORT_STRING -> writeBytes('s', value.getString(), output);
            case PRIMITIVE -> writePrimitive(value, mergeEqualValues, output);
        }
    }

    private static void writePrimitive(Variant value, boolean mergeEqualValues, SliceOutput output)
    {
        if (value.primitiveType() == Header.PrimitiveType.STRING) {
            writeBytes('s', value.getString(), output);
            return;
        }
        if (!mergeEqualValues) {
            writeBytes('p', value.data(), output);
            return;
        }
        switch (value.primitiveType()) {
            case INT8 -> writeNumber('n', BigDecimal.valueOf(value.getByte()), output);
            case INT16 -> writeNumber('n', BigDecimal.valueOf(value.getShort()), output);
            case INT32 -> writeNumber('n', BigDecimal.valueOf(value.getInt()), output);
            case INT64 -> writeNumber('n', BigDecimal.valueOf(value.getLong()), output);
            case DECIMAL4, DECIMAL8, DECIMAL16 -> writeNumber('n', value.getDecimal(), output);
            case FLOAT -> writeFloating(value.getFloat(), output);
            case DOUBLE -> writeFloating(value.getDouble(), output);
            case TIMESTAMP_UTC_MICROS -> writeNumber('z', BigDecimal.valueOf(value.getTimestampMicros(), 6), output);
            case TIMESTAMP_UTC_NANOS -> writeNumber('z', BigDecimal.valueOf(value.getTimestampNanos(), 9), output);
            case TIMESTAMP_NTZ_MICROS -> writeNumber('t', BigDecimal.valueOf(value.getTimestampMicros(), 6), output);
            case TIMESTAMP_NTZ_NANOS -> writeNumber('t', BigDecimal.valueOf(value.getTimestampNanos(), 9), output);
            default -> writeBytes('p', value.data(), output);
        }
    }

    private static void writeFloating(double value, SliceOutput output)
    {
        if (Double.isFinite(value)) {
            writeNumber('n', new BigDecimal(value), output);
            return;
        }
        output.appendByte('f').appendLong(Double.doubleToLongBits(value));
    }

    private static void writeNumber(char tag, BigDecimal value, SliceOutput output)
    {
        writeBytes(tag, Slices.utf8Slice(value.stripTrailingZeros().toString()), output);
    }

    private static void writeBytes(char tag, Slice bytes, SliceOutput output)
    {
        output.appendByte(tag).appendInt(bytes.length()).appendBytes(bytes);
    }
}
