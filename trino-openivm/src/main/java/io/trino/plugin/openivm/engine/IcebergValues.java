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
package io.trino.plugin.openivm.engine;

import com.google.common.collect.ImmutableSet;
import io.trino.plugin.iceberg.IcebergPageSink;
import io.trino.plugin.iceberg.IcebergTypes;
import io.trino.plugin.iceberg.TableStatisticsReader;
import io.trino.plugin.iceberg.TypeConverter;
import io.trino.spi.block.Block;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeManager;
import org.apache.iceberg.Table;

import java.util.OptionalLong;

/**
 * Iceberg's types, values and statistics as the embedded connector sees them.
 */
public final class IcebergValues
{
    private IcebergValues() {}

    public static Type toTrinoType(org.apache.iceberg.types.Type type, TypeManager typeManager)
    {
        return TypeConverter.toTrinoType(type, typeManager);
    }

    public static Object convertIcebergValueToTrino(org.apache.iceberg.types.Type type, Object value)
    {
        return IcebergTypes.convertIcebergValueToTrino(type, value);
    }

    public static Object getIcebergValue(Block block, int position, Type type)
    {
        return IcebergPageSink.getIcebergValue(block, position, type);
    }

    public static OptionalLong distinctValues(Table table, long snapshotId, int fieldId)
    {
        Long values = TableStatisticsReader.readNdvs(table, snapshotId, ImmutableSet.of(fieldId)).get(fieldId);
        return values == null ? OptionalLong.empty() : OptionalLong.of(values);
    }
}
