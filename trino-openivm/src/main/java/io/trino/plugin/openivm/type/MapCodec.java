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
import io.trino.spi.block.MapBlock;
import io.trino.spi.block.MapBlockBuilder;
import io.trino.spi.block.SqlMap;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;

/**
 * Never the identity, since a map's block carries the hash tables of its own key type.
 */
record MapCodec(TypeCodec key, TypeCodec value)
        implements TypeCodec
{
    @Override
    public org.apache.iceberg.types.Type storageType(TypeUtil.NextID ids)
    {
        return Types.MapType.ofOptional(ids.get(), ids.get(), key.storageType(ids), value.storageType(ids));
    }

    @Override
    public void encodeValue(Block block, int position, BlockBuilder stored)
    {
        convert(block, position, stored, key::encode, value::encode);
    }

    @Override
    public void decodeValue(Block stored, int position, BlockBuilder builder)
    {
        convert(stored, position, builder, key::decode, value::decode);
    }

    private static void convert(Block block, int position, BlockBuilder builder, Conversion keys, Conversion values)
    {
        SqlMap map = ((MapBlock) block.getUnderlyingValueBlock()).getMap(block.getUnderlyingValuePosition(position));
        ((MapBlockBuilder) builder).buildEntry((keyBuilder, valueBuilder) -> {
            for (int i = 0; i < map.getSize(); i++) {
                keys.append(map.getRawKeyBlock(), map.getRawOffset() + i, keyBuilder);
                values.append(map.getRawValueBlock(), map.getRawOffset() + i, valueBuilder);
            }
        });
    }
}
