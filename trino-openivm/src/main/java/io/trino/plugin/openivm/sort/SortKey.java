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
package io.trino.plugin.openivm.sort;

import io.airlift.slice.Slice;
import io.trino.spi.block.ValueBlock;
import io.trino.spi.type.BigintType;
import io.trino.spi.type.DateType;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.IntegerType;
import io.trino.spi.type.LongTimestampWithTimeZone;
import io.trino.spi.type.TimestampType;
import io.trino.spi.type.TimestampWithTimeZoneType;
import io.trino.spi.type.Type;
import io.trino.spi.type.UuidType;
import io.trino.spi.type.VarbinaryType;
import io.trino.spi.type.VarcharType;

import java.util.Optional;
import java.util.function.Function;

import static java.lang.Math.min;

/**
 * A column's values as series of digits, which are ordered as the values are.
 */
interface SortKey
{
    /**
     * Only for a value that is not NULL.
     */
    long digit(int row, int depth);

    /**
     * Whether values that agree in all digits up to this one are equal.
     */
    boolean isLast(long digit, int depth);

    static Optional<Function<ValueBlock, SortKey>> forType(Type type)
    {
        Function<ValueBlock, SortKey> key = switch (type) {
            case BigintType _, IntegerType _, DateType _ -> values -> new Number(type, values);
            case DecimalType decimal when decimal.isShort() -> values -> new Number(type, values);
            case TimestampType timestamp when timestamp.isShort() -> values -> new Number(type, values);
            case TimestampWithTimeZoneType zoned when !zoned.isShort() -> values -> new Instant(type, values);
            case VarcharType _, VarbinaryType _, UuidType _ -> values -> new Bytes(type, values);
            default -> null;
        };
        return Optional.ofNullable(key);
    }

    record Number(Type type, ValueBlock values)
            implements SortKey
    {
        @Override
        public long digit(int row, int depth)
        {
            return type.getLong(values, row);
        }

        @Override
        public boolean isLast(long digit, int depth)
        {
            return true;
        }
    }

    record Instant(Type type, ValueBlock values)
            implements SortKey
    {
        @Override
        public long digit(int row, int depth)
        {
            LongTimestampWithTimeZone instant = (LongTimestampWithTimeZone) type.getObject(values, row);
            return depth == 0 ? instant.getEpochMillis() : instant.getPicosOfMilli();
        }

        @Override
        public boolean isLast(long digit, int depth)
        {
            return depth > 0;
        }
    }

    /**
     * A digit has some bytes, and then how many of those the value has, or one more if it goes on.
     */
    record Bytes(Type type, ValueBlock values)
            implements SortKey
    {
        private static final int BYTES_PER_DIGIT = 6;

        @Override
        public long digit(int row, int depth)
        {
            Slice value = type.getSlice(values, row);
            int offset = depth * BYTES_PER_DIGIT;
            long digit = 0;
            for (int i = offset; i < offset + BYTES_PER_DIGIT; i++) {
                digit = (digit << Byte.SIZE) | (i < value.length() ? value.getUnsignedByte(i) : 0);
            }
            return (digit << Byte.SIZE) | min(value.length() - offset, BYTES_PER_DIGIT + 1);
        }

        @Override
        public boolean isLast(long digit, int depth)
        {
            return (byte) digit <= BYTES_PER_DIGIT;
        }
    }
}
