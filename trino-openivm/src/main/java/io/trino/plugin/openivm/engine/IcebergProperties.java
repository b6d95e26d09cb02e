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

import com.google.inject.Inject;
import io.trino.plugin.iceberg.IcebergConfig;
import io.trino.plugin.iceberg.IcebergFileFormat;
import io.trino.plugin.iceberg.IcebergTableProperties;
import io.trino.plugin.iceberg.IcebergUtil;
import io.trino.plugin.iceberg.PartitionFields;
import io.trino.plugin.iceberg.SortFieldUtils;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorTableMetadata;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.type.TypeManager;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;

import java.util.List;
import java.util.Map;
import java.util.Optional;

import static java.util.Objects.requireNonNull;

/**
 * The properties of an Iceberg table in SQL, and what the embedded connector makes of them.
 */
public class IcebergProperties
{
    public static final String DATA_LOCATION_PROPERTY = IcebergTableProperties.DATA_LOCATION_PROPERTY;
    public static final String EXTRA_PROPERTIES_PROPERTY = IcebergTableProperties.EXTRA_PROPERTIES_PROPERTY;
    public static final String FILE_FORMAT_PROPERTY = IcebergTableProperties.FILE_FORMAT_PROPERTY;
    public static final String FORMAT_VERSION_PROPERTY = IcebergTableProperties.FORMAT_VERSION_PROPERTY;
    public static final String LOCATION_PROPERTY = IcebergTableProperties.LOCATION_PROPERTY;
    public static final String PARTITIONING_PROPERTY = IcebergTableProperties.PARTITIONING_PROPERTY;
    public static final String SORTED_BY_PROPERTY = IcebergTableProperties.SORTED_BY_PROPERTY;

    private final IcebergConfig config;
    private final TypeManager typeManager;

    @Inject
    public IcebergProperties(IcebergConfig config, TypeManager typeManager)
    {
        this.config = requireNonNull(config, "config is null");
        this.typeManager = requireNonNull(typeManager, "typeManager is null");
    }

    public FileFormat defaultFormat()
    {
        return config.getFileFormat().toIceberg();
    }

    public int defaultFormatVersion()
    {
        return config.getFormatVersion();
    }

    /**
     * The properties that Iceberg stores for a table that is created with these.
     */
    public Map<String, String> toStored(Schema schema, Map<String, Object> properties)
    {
        List<ColumnMetadata> columns = IcebergUtil.getColumnMetadatas(schema, typeManager, getFormatVersion(properties));
        List<String> allowed = config.getAllowedExtraProperties();
        ConnectorTableMetadata table = new ConnectorTableMetadata(new SchemaTableName("schema", "table"), columns, properties);
        return IcebergUtil.createTableProperties(table, name -> allowed.contains(name) || allowed.contains("*"));
    }

    /**
     * As the value of {@link #FILE_FORMAT_PROPERTY}.
     */
    public static Object formatProperty(FileFormat format)
    {
        return IcebergFileFormat.fromIceberg(format);
    }

    public static FileFormat getFileFormat(Map<String, Object> properties)
    {
        return IcebergTableProperties.getFileFormat(properties).toIceberg();
    }

    public static int getFormatVersion(Map<String, Object> properties)
    {
        return IcebergTableProperties.getFormatVersion(properties);
    }

    public static List<String> getPartitioning(Map<String, Object> properties)
    {
        return IcebergTableProperties.getPartitioning(properties);
    }

    public static List<String> getSortOrder(Map<String, Object> properties)
    {
        return IcebergTableProperties.getSortOrder(properties);
    }

    public static Optional<String> getTableLocation(Map<String, Object> properties)
    {
        return IcebergTableProperties.getTableLocation(properties);
    }

    public static Map<String, Object> getIcebergTableProperties(BaseTable table)
    {
        return IcebergUtil.getIcebergTableProperties(table);
    }

    public static PartitionSpec parsePartitionFields(Schema schema, List<String> fields)
    {
        return PartitionFields.parsePartitionFields(schema, fields);
    }

    public static SortOrder parseSortFields(Schema schema, List<String> fields)
    {
        return SortFieldUtils.parseSortFields(schema, fields);
    }
}
