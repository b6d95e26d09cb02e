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

import io.airlift.slice.Slice;
import io.trino.spi.TrinoException;
import io.trino.spi.block.IntArrayBlock;
import io.trino.spi.block.LongArrayBlock;
import io.trino.spi.block.ValueBlock;
import io.trino.spi.block.VariableWidthBlock;
import io.trino.spi.type.ArrayType;
import io.trino.spi.type.BooleanType;
import io.trino.spi.type.CharType;
import io.trino.spi.type.DateType;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.DoubleType;
import io.trino.spi.type.MapType;
import io.trino.spi.type.RealType;
import io.trino.spi.type.RowType;
import io.trino.spi.type.SmallintType;
import io.trino.spi.type.StandardTypes;
import io.trino.spi.type.TimeType;
import io.trino.spi.type.TimeWithTimeZoneType;
import io.trino.spi.type.TimestampType;
import io.trino.spi.type.TimestampWithTimeZoneType;
import io.trino.spi.type.TinyintType;
import io.trino.spi.type.Type;
import io.trino.spi.type.UuidType;
import io.trino.spi.type.VarcharType;
import io.trino.spi.type.VariantType;
import org.apache.iceberg.types.Types;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

final class TypeCodecs
{
    private static final int MICROS_PRECISION = 6;

    private TypeCodecs() {}

    static TypeCodec of(Type type)
    {
        return switch (type) {
            case ArrayType array -> new ArrayCodec(of(array.getElementType()));
            case MapType map -> new MapCodec(of(map.getKeyType()), of(map.getValueType()));
            case RowType row -> RowCodec.of(row);
            case BooleanType _ -> new SameBlockCodec(Types.BooleanType.get());
            case TinyintType _, SmallintType _ -> new NarrowIntegerCodec(type);
            case RealType _ -> new SameBlockCodec(Types.FloatType.get());
            case DoubleType _ -> new SameBlockCodec(Types.DoubleType.get());
            case DecimalType decimal -> new SameBlockCodec(Types.DecimalType.of(decimal.getPrecision(), decimal.getScale()));
            case VarcharType _, CharType _ -> new SameBlockCodec(Types.StringType.get());
            case DateType _ -> new SameBlockCodec(Types.DateType.get());
            case UuidType _ -> new SameBlockCodec(Types.UUIDType.get());
            case TimeType time when time.getPrecision() <= MICROS_PRECISION -> new SameBlockCodec(Types.TimeType.get());
            case TimestampType timestamp when timestamp.getPrecision() <= MICROS_PRECISION -> new SameBlockCodec(Types.TimestampType.withoutZone());
            case TimeType _, TimeWithTimeZoneType _, TimestampType _, TimestampWithTimeZoneType _ -> new TemporalCodec(type);
            case VariantType _ -> new VariantCodec();
            default -> ofRepresentation(type);
        };
    }

    // Any other type, a plugin's too, is stored as the engine holds it
    private static TypeCodec ofRepresentation(Type type)
    {
        Class<? extends ValueBlock> block = type.getValueBlockType();
        if (type.getBaseName().equals("unknown")) {
            return new SameBlockCodec(Types.BooleanType.get());
        }
        if (type.getBaseName().equals(StandardTypes.JSON)) {
            return new SameBlockCodec(Types.StringType.get());
        }
        if (block == IntArrayBlock.class) {
            return new SameBlockCodec(Types.IntegerType.get());
        }
        if (block == LongArrayBlock.class) {
            return new SameBlockCodec(Types.LongType.get());
        }
        if (block == VariableWidthBlock.class) {
            return new SameBlockCodec(Types.BinaryType.get());
        }
        if (type.getJavaType() == Slice.class) {
            return new BytesCodec(type);
        }
        throw new TrinoException(NOT_SUPPORTED, "A materialized view cannot store values of type " + type.getDisplayName());
    }
}
