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

interface Conversion
{
    void append(Block from, int position, BlockBuilder to);

    default Block convert(Block from, Type toType)
    {
        BlockBuilder builder = toType.createBlockBuilder(null, from.getPositionCount());
        for (int position = 0; position < from.getPositionCount(); position++) {
            append(from, position, builder);
        }
        return builder.build();
    }
}
