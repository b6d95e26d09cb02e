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
import org.apache.iceberg.types.TypeUtil;

/**
 * Stores the values of a Trino type in an Iceberg type, exactly.
 */
sealed interface TypeCodec
        permits ArrayCodec,
                BytesCodec,
                MapCodec,
                NarrowIntegerCodec,
                RowCodec,
                SameBlockCodec,
                TemporalCodec,
                VariantCodec
{
    org.apache.iceberg.types.Type storageType(TypeUtil.NextID ids);

    /**
     * Whether blocks need no conversion.
     */
    default boolean isIdentity()
    {
        return false;
    }

    void encodeValue(Block block, int position, BlockBuilder stored);

    void decodeValue(Block stored, int position, BlockBuilder builder);

    default void encode(Block block, int position, BlockBuilder stored)
    {
        if (block.isNull(position)) {
            stored.appendNull();
        }
        else {
            encodeValue(block, position, stored);
        }
    }

    default void decode(Block stored, int position, BlockBuilder builder)
    {
        if (stored.isNull(position)) {
            builder.appendNull();
        }
        else {
            decodeValue(stored, position, builder);
        }
    }
}
