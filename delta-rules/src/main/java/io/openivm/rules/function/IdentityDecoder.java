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

import com.google.common.collect.ImmutableList;
import io.airlift.slice.Slice;
import io.airlift.slice.SliceInput;
import io.trino.spi.PageBuilder;
import io.trino.spi.TrinoException;
import io.trino.spi.block.ArrayBlockBuilder;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.ByteArrayBlockBuilder;
import io.trino.spi.block.Fixed12BlockBuilder;
import io.trino.spi.block.Int128ArrayBlockBuilder;
import io.trino.spi.block.MapBlockBuilder;
import io.trino.spi.block.RowBlockBuilder;
import io.trino.spi.block.VariableWidthBlockBuilder;
import io.trino.spi.block.VariantBlockBuilder;
import io.trino.spi.type.ArrayType;
import io.trino.spi.type.MapType;
import io.trino.spi.type.RealType;
import io.trino.spi.type.RowType;
import io.trino.spi.type.Type;
import io.trino.spi.variant.Metadata;
import io.trino.spi.variant.Variant;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;

import static com.google.common.base.Preconditions.checkArgument;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

/**
 * The inverse of {@link ValueEncoder#IDENTITY}. It lets a row of any types cross Trino's client protocol exactly, as one varbinary.
 */
public final class IdentityDecoder
{
    private IdentityDecoder() {}

    /**
     * Appends the fields of a row that is not NULL to the first channels of a page.
     */
    public static void decodeRow(Slice identity, List<Type> types, PageBuilder page)
    {
        SliceInput input = identity.getInput();
        checkArgument(input.readBoolean(), "The row is null");
        readFields(types, input, page::getBlockBuilder);
        checkArgument(!input.isReadable(), "The row has other types than %s", types);
    }

    private static void readFields(List<Type> types, SliceInput input, IntFunction<BlockBuilder> builders)
    {
        for (int field = 0; field < types.size(); field++) {
            read(types.get(field), input, builders.apply(field));
        }
    }

    private static void read(Type type, SliceInput input, BlockBuilder builder)
    {
        if (!input.readBoolean()) {
            builder.appendNull();
        }
        else if (type instanceof RealType) {
            type.writeLong(builder, Float.floatToIntBits((float) Double.longBitsToDouble(readOrdered(input))));
        }
        else if (type.getJavaType() == long.class) {
            type.writeLong(builder, readOrdered(input));
        }
        else if (type.getJavaType() == double.class) {
            type.writeDouble(builder, Double.longBitsToDouble(readOrdered(input)));
        }
        else {
            readOther(type, input, builder);
        }
    }

    private static void readOther(Type type, SliceInput input, BlockBuilder builder)
    {
        switch (builder) {
            case VariableWidthBlockBuilder values -> values.writeEntry(readBytes(input));
            case ByteArrayBlockBuilder values -> values.writeByte(input.readByte());
            case Int128ArrayBlockBuilder values -> values.writeInt128(readOrdered(input), Long.reverseBytes(input.readLong()));
            case Fixed12BlockBuilder values -> values.writeFixed12(readOrdered(input), Integer.reverseBytes(input.readInt()));
            case RowBlockBuilder rows -> rows.buildEntry(fields -> readFields(((RowType) type).getFieldTypes(), input, fields::get));
            case ArrayBlockBuilder arrays -> arrays.buildEntry(elements -> readEntries(partsOf(type), input, ImmutableList.of(elements)));
            case MapBlockBuilder maps -> maps.buildEntry((keys, values) -> readEntries(partsOf(type), input, ImmutableList.of(keys, values)));
            case VariantBlockBuilder variants -> type.writeObject(variants, readVariant(input));
            default -> throw new TrinoException(NOT_SUPPORTED, "Cannot read values of type " + type.getDisplayName());
        }
    }

    private static List<Type> partsOf(Type collection)
    {
        if (collection instanceof MapType map) {
            return ImmutableList.of(map.getKeyType(), map.getValueType());
        }
        return ImmutableList.of(((ArrayType) collection).getElementType());
    }

    private static void readEntries(List<Type> types, SliceInput input, List<BlockBuilder> parts)
    {
        for (int left = input.readInt(); left > 0; left--) {
            readFields(types, input, parts::get);
        }
    }

    private static Variant readVariant(SliceInput input)
    {
        return switch (input.readByte()) {
            case '{' -> {
                Map<Slice, Variant> fields = new LinkedHashMap<>();
                for (int left = input.readInt(); left > 0; left--) {
                    checkArgument(input.readByte() == 'k', "A field has no name");
                    fields.put(readBytes(input), readVariant(input));
                }
                yield Variant.ofObject(fields);
            }
            case '[' -> {
                List<Variant> elements = new ArrayList<>();
                for (int left = input.readInt(); left > 0; left--) {
                    elements.add(readVariant(input));
                }
                yield Variant.ofArray(elements);
            }
            case 's' -> Variant.ofString(readBytes(input));
            default -> Variant.from(Metadata.EMPTY_METADATA, readBytes(input));
        };
    }

    private static Slice readBytes(SliceInput input)
    {
        return input.readSlice(input.readInt());
    }

    private static long readOrdered(SliceInput input)
    {
        return Long.reverseBytes(input.readLong()) ^ Long.MIN_VALUE;
    }
}
