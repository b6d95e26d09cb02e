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
import io.trino.spi.type.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;

import static io.trino.spi.type.IntegerType.INTEGER;

record NarrowIntegerCodec(Type type)
        implements TypeCodec
{
    @Override
    public org.apache.iceberg.types.Type storageType(TypeUtil.NextID ids)
    {
        return Types.IntegerType.get();
    }

    @Override
    public void encodeValue(Block block, int position, BlockBuilder stored)
    {
        INTEGER.writeLong(stored, type.getLong(block, position));
    }

    @Override
    public void decodeValue(Block stored, int position, BlockBuilder builder)
    {
        type.writeLong(builder, INTEGER.getLong(stored, position));
    }
}
