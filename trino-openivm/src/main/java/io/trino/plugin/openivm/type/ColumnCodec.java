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

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Streams;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.Range;
import io.trino.spi.predicate.ValueSet;
import io.trino.spi.type.BigintType;
import io.trino.spi.type.BooleanType;
import io.trino.spi.type.DateType;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.IntegerType;
import io.trino.spi.type.SmallintType;
import io.trino.spi.type.TimeType;
import io.trino.spi.type.TimestampType;
import io.trino.spi.type.TimestampWithTimeZoneType;
import io.trino.spi.type.TinyintType;
import io.trino.spi.type.Type;
import io.trino.spi.type.UuidType;
import io.trino.spi.type.VarbinaryType;
import io.trino.spi.type.VarcharType;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;

import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.util.Objects.requireNonNull;

/**
 * Stores a column in one Iceberg column of its name. What Iceberg would drop of a time or timestamp goes in
 * a second one, so that the first can be read by other engines, partitioned by and pruned on.
 */
public final class ColumnCodec
{
    private static final String REST_SUFFIX = "$rest";

    private final Type type;
    private final TypeCodec codec;

    public ColumnCodec(Type type)
    {
        this.type = requireNonNull(type, "type is null");
        this.codec = TypeCodecs.of(type);
    }

    public List<String> storageNames(String name)
    {
        return codec instanceof TemporalCodec ? ImmutableList.of(name, name + REST_SUFFIX) : ImmutableList.of(name);
    }

    public List<Types.NestedField> storageFields(String name, TypeUtil.NextID ids)
    {
        org.apache.iceberg.types.Type storageType = codec.storageType(ids);
        if (codec instanceof TemporalCodec) {
            Stream<Types.NestedField> parts = storageType.asStructType().fields().stream();
            return Streams.zip(storageNames(name).stream(), parts, (part, field) -> Types.NestedField.optional(field.fieldId(), part, field.type()))
                    .collect(toImmutableList());
        }
        return ImmutableList.of(Types.NestedField.optional(ids.get(), name, storageType));
    }

    /**
     * @param storageType the type that Trino reads the first storage field as
     * @return a block for each storage field
     */
    public List<Block> encode(Block block, Type storageType)
    {
        if (codec instanceof TemporalCodec temporal) {
            BlockBuilder values = storageType.createBlockBuilder(null, block.getPositionCount());
            BlockBuilder rests = VARCHAR.createBlockBuilder(null, block.getPositionCount());
            for (int position = 0; position < block.getPositionCount(); position++) {
                temporal.encodeParts(block, position, values, rests);
            }
            return ImmutableList.of(values.build(), rests.build());
        }
        Conversion encode = codec::encode;
        return ImmutableList.of(codec.isIdentity() ? block : encode.convert(block, storageType));
    }

    public Block decode(List<Block> stored)
    {
        Conversion decode = codec instanceof TemporalCodec temporal
                ? (values, position, builder) -> temporal.decodeParts(values, stored.get(1), position, builder)
                : codec::decode;
        return codec.isIdentity() ? stored.getFirst() : decode.convert(stored.getFirst(), type);
    }

    /**
     * A domain of the first storage field that has the stored form of every value in the given one.
     */
    public Domain toStorage(Domain domain, Type storageType)
    {
        if (domain.getValues().isNone() || domain.getValues().isAll()) {
            return Domain.create(domain.getValues().isNone() ? ValueSet.none(storageType) : ValueSet.all(storageType), domain.isNullAllowed());
        }
        // The order of the other types is not that of their stored form, or involves NaN and signed zeros
        return switch (type) {
            case BooleanType _, BigintType _, IntegerType _, DecimalType _, DateType _, VarbinaryType _, UuidType _ -> domain;
            case TinyintType _, SmallintType _, VarcharType _, TimeType _, TimestampType _, TimestampWithTimeZoneType _ -> {
                List<Range> ranges = domain.getValues().getRanges().getOrderedRanges().stream()
                        .map(range -> toStorage(range, storageType))
                        .collect(toImmutableList());
                yield Domain.create(ValueSet.ofRanges(ranges), domain.isNullAllowed());
            }
            default -> Domain.all(storageType);
        };
    }

    private Range toStorage(Range range, Type storageType)
    {
        UnaryOperator<Object> stored = codec instanceof TemporalCodec temporal ? temporal::storedValue : UnaryOperator.identity();
        Range low = range.getLowValue().map(value -> Range.greaterThanOrEqual(storageType, stored.apply(value))).orElseGet(() -> Range.all(storageType));
        Range high = range.getHighValue().map(value -> Range.lessThanOrEqual(storageType, stored.apply(value))).orElseGet(() -> Range.all(storageType));
        return low.intersect(high).orElseThrow();
    }
}
