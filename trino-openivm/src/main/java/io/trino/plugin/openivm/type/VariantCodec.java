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
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.RowBlockBuilder;
import io.trino.spi.block.SqlRow;
import io.trino.spi.variant.Metadata;
import io.trino.spi.variant.Variant;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;

import static io.trino.spi.type.VarbinaryType.VARBINARY;
import static io.trino.spi.type.VariantType.VARIANT;

/**
 * Stores the two parts of a variant's standard encoding, since Iceberg has the type only from format version 3.
 */
record VariantCodec()
        implements TypeCodec
{
    @Override
    public org.apache.iceberg.types.Type storageType(TypeUtil.NextID ids)
    {
        return Types.StructType.of(
                Types.NestedField.optional(ids.get(), "metadata", Types.BinaryType.get()),
                Types.NestedField.optional(ids.get(), "value", Types.BinaryType.get()));
    }

    @Override
    public void encodeValue(Block block, int position, BlockBuilder stored)
    {
        Variant variant = VARIANT.getObject(block, position);
        ((RowBlockBuilder) stored).buildEntry(fields -> {
            VARBINARY.writeSlice(fields.get(0), variant.metadata().toSlice());
            VARBINARY.writeSlice(fields.get(1), variant.data());
        });
    }

    @Override
    public void decodeValue(Block stored, int position, BlockBuilder builder)
    {
        SqlRow row = RowCodec.row(stored, position);
        VARIANT.writeObject(builder, Variant.from(
                Metadata.from(VARBINARY.getSlice(row.getRawFieldBlock(0), row.getRawIndex())),
                VARBINARY.getSlice(row.getRawFieldBlock(1), row.getRawIndex())));
    }
}
