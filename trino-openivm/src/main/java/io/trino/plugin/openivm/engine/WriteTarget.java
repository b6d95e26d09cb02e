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

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import io.trino.plugin.iceberg.IcebergFileFormat;
import io.trino.plugin.iceberg.IcebergUtil;
import io.trino.plugin.iceberg.IcebergWritableTableHandle;
import io.trino.plugin.iceberg.TrinoSortField;
import io.trino.spi.connector.ConnectorInsertTableHandle;
import io.trino.spi.connector.SchemaTableName;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.PartitionSpecParser;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.TableMetadata;

import java.util.List;

import static com.google.common.collect.ImmutableList.toImmutableList;

/**
 * Where and how Trino's writer is to write the rows of one partition.
 */
public record WriteTarget(IcebergWritableTableHandle handle)
{
    /**
     * @param schema the columns of the table that are written, in order
     */
    public static WriteTarget of(SchemaTableName name, TableMetadata table, Schema schema)
    {
        List<TrinoSortField> sortFields = table.sortOrder().fields().stream()
                .filter(field -> field.transform().isIdentity() && schema.asStruct().field(field.sourceId()) != null)
                .map(TrinoSortField::fromIceberg)
                .collect(toImmutableList());
        PartitionSpec spec = PartitionSpec.unpartitioned();
        return new WriteTarget(new IcebergWritableTableHandle(
                name,
                SchemaParser.toJson(schema),
                ImmutableMap.of(spec.specId(), PartitionSpecParser.toJson(spec)),
                spec.specId(),
                sortFields,
                sortFields.size() == table.sortOrder().fields().size() ? table.defaultSortOrderId() : SortOrder.unsorted().orderId(),
                ImmutableList.of(),
                table.location(),
                IcebergUtil.getFileFormat(table.properties()),
                Maps.filterKeys(table.properties(), property -> !property.startsWith("openivm."))));
    }

    public Schema schema()
    {
        return SchemaParser.fromJson(handle.schemaAsJson());
    }

    /**
     * For the sink of the embedded connector.
     */
    public ConnectorInsertTableHandle insertHandle()
    {
        return handle;
    }

    /**
     * Whether rows may pass through an ORC file, which a sort also uses when they outgrow its buffer.
     */
    public boolean usesOrc()
    {
        return handle.fileFormat() == IcebergFileFormat.ORC || sorts();
    }

    public boolean sorts()
    {
        return !handle.sortFields().isEmpty();
    }

    /**
     * The files of one table may differ in format and in order.
     */
    public WriteTarget withoutOrc()
    {
        return new WriteTarget(new IcebergWritableTableHandle(
                handle.name(),
                handle.schemaAsJson(),
                handle.partitionsSpecsAsJson(),
                handle.partitionSpecId(),
                ImmutableList.of(),
                SortOrder.unsorted().orderId(),
                handle.partitionColumns(),
                handle.outputPath(),
                IcebergFileFormat.PARQUET,
                handle.storageProperties()));
    }
}
