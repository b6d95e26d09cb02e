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
package io.trino.plugin.openivm.write;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.primitives.ImmutableIntArray;
import io.trino.plugin.openivm.handle.PartitionValue;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeManager;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.trino.plugin.openivm.engine.IcebergValues.getIcebergValue;
import static io.trino.plugin.openivm.engine.IcebergValues.toTrinoType;
import static io.trino.spi.block.RowBlock.getRowFieldsFromBlock;

/**
 * Finds the partition of each row by Iceberg's own transforms. Unlike Trino's writer, it keeps -0.0 apart from 0.0.
 */
final class Partitioner
{
    private final List<Field> fields;

    /**
     * @param path the channel of a column, then the places of the fields within it
     */
    private record Field(List<Integer> path, Type sourceType, Function<Object, Object> transform, org.apache.iceberg.types.Type resultType) {}

    Partitioner(PartitionSpec spec, TypeManager typeManager)
    {
        fields = spec.fields().stream().map(field -> field(spec.schema(), field, typeManager)).collect(toImmutableList());
    }

    Map<List<PartitionValue>, Page> split(Page page)
    {
        if (fields.isEmpty()) {
            return ImmutableMap.of(ImmutableList.of(), page);
        }
        List<Block> sources = fields.stream().map(field -> source(page, field.path())).collect(toImmutableList());
        Map<List<Object>, ImmutableIntArray.Builder> positions = new HashMap<>();
        for (int position = 0; position < page.getPositionCount(); position++) {
            Object[] values = new Object[fields.size()];
            for (int index = 0; index < values.length; index++) {
                Field field = fields.get(index);
                values[index] = field.transform().apply(getIcebergValue(sources.get(index), position, field.sourceType()));
            }
            positions.computeIfAbsent(Arrays.asList(values), _ -> ImmutableIntArray.builder()).add(position);
        }

        ImmutableMap.Builder<List<PartitionValue>, Page> partitions = ImmutableMap.builder();
        positions.forEach((values, builder) -> {
            int[] rows = builder.build().toArray();
            partitions.put(encode(values), page.copyPositions(rows, 0, rows.length));
        });
        return partitions.buildOrThrow();
    }

    private List<PartitionValue> encode(List<Object> values)
    {
        return IntStream.range(0, fields.size())
                .mapToObj(index -> PartitionValue.of(fields.get(index).resultType(), values.get(index)))
                .collect(toImmutableList());
    }

    private static Block source(Page page, List<Integer> path)
    {
        Block block = page.getBlock(path.getFirst());
        for (int field : path.subList(1, path.size())) {
            block = getRowFieldsFromBlock(block).get(field);
        }
        return block;
    }

    @SuppressWarnings("unchecked")
    private static Field field(Schema schema, PartitionField field, TypeManager typeManager)
    {
        org.apache.iceberg.types.Type type = schema.findType(field.sourceId());
        Transform<Object, Object> transform = (Transform<Object, Object>) field.transform();
        return new Field(path(schema, field.sourceId()), toTrinoType(type, typeManager), transform.bind(type), transform.getResultType(type));
    }

    private static List<Integer> path(Schema schema, int fieldId)
    {
        Integer parent = TypeUtil.indexParents(schema.asStruct()).get(fieldId);
        Types.StructType struct = parent == null ? schema.asStruct() : schema.findType(parent).asStructType();
        return ImmutableList.<Integer>builder()
                .addAll(parent == null ? ImmutableList.of() : path(schema, parent))
                .add(struct.fields().indexOf(struct.field(fieldId)))
                .build();
    }
}
