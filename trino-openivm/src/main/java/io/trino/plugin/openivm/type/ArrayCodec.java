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

import io.trino.spi.block.ArrayBlock;
import io.trino.spi.block.ArrayBlockBuilder;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;

record ArrayCodec(TypeCodec element)
        implements TypeCodec
{
    @Override
    public org.apache.iceberg.types.Type storageType(TypeUtil.NextID ids)
    {
        return Types.ListType.ofOptional(ids.get(), element.storageType(ids));
    }

    @Override
    public boolean isIdentity()
    {
        return element.isIdentity();
    }

    @Override
    public void encodeValue(Block block, int position, BlockBuilder stored)
    {
        convert(block, position, stored, element::encode);
    }

    @Override
    public void decodeValue(Block stored, int position, BlockBuilder builder)
    {
        convert(stored, position, builder, element::decode);
    }

    private static void convert(Block block, int position, BlockBuilder builder, Conversion conversion)
    {
        Block elements = ((ArrayBlock) block.getUnderlyingValueBlock()).getArray(block.getUnderlyingValuePosition(position));
        ((ArrayBlockBuilder) builder).buildEntry(elementBuilder -> {
            for (int i = 0; i < elements.getPositionCount(); i++) {
                conversion.append(elements, i, elementBuilder);
            }
        });
    }
}
