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
import io.trino.spi.block.RowBlock;
import io.trino.spi.block.RowBlockBuilder;
import io.trino.spi.block.SqlRow;
import io.trino.spi.type.RowType;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;

import java.util.List;
import java.util.stream.IntStream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.Locale.ENGLISH;

record RowCodec(List<String> names, List<TypeCodec> fields)
        implements TypeCodec
{
    static RowCodec of(RowType type)
    {
        List<String> names = type.getFields().stream()
                .flatMap(field -> field.getName().stream())
                .map(name -> name.toLowerCase(ENGLISH))
                .filter(name -> name.matches("[a-z_][a-z0-9_]*"))
                .distinct()
                .collect(toImmutableList());
        if (names.size() < type.getFields().size()) {
            names = IntStream.rangeClosed(1, type.getFields().size()).mapToObj(i -> "field" + i).collect(toImmutableList());
        }
        return new RowCodec(names, type.getFields().stream().map(field -> TypeCodecs.of(field.getType())).collect(toImmutableList()));
    }

    static SqlRow row(Block block, int position)
    {
        return ((RowBlock) block.getUnderlyingValueBlock()).getRow(block.getUnderlyingValuePosition(position));
    }

    @Override
    public org.apache.iceberg.types.Type storageType(TypeUtil.NextID ids)
    {
        List<Types.NestedField> stored = IntStream.range(0, fields.size())
                .mapToObj(index -> Types.NestedField.optional(ids.get(), names.get(index), fields.get(index).storageType(ids)))
                .collect(toImmutableList());
        return Types.StructType.of(stored);
    }

    @Override
    public boolean isIdentity()
    {
        return fields.stream().allMatch(TypeCodec::isIdentity);
    }

    @Override
    public void encodeValue(Block block, int position, BlockBuilder stored)
    {
        SqlRow row = row(block, position);
        ((RowBlockBuilder) stored).buildEntry(builders -> {
            for (int i = 0; i < fields.size(); i++) {
                fields.get(i).encode(row.getRawFieldBlock(i), row.getRawIndex(), builders.get(i));
            }
        });
    }

    @Override
    public void decodeValue(Block stored, int position, BlockBuilder builder)
    {
        SqlRow row = row(stored, position);
        ((RowBlockBuilder) builder).buildEntry(builders -> {
            for (int i = 0; i < fields.size(); i++) {
                fields.get(i).decode(row.getRawFieldBlock(i), row.getRawIndex(), builders.get(i));
            }
        });
    }
}
