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
package io.trino.plugin.openivm.storage;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import com.google.inject.Inject;
import io.openivm.rules.spi.Inputs;
import io.openivm.state.commit.TableLayout;
import io.openivm.state.record.StoredColumn;
import io.trino.plugin.openivm.engine.IcebergProperties;
import io.trino.plugin.openivm.handle.StorageColumn;
import io.trino.plugin.openivm.type.ColumnCodec;
import io.trino.spi.TrinoException;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeId;
import io.trino.spi.type.TypeManager;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.trino.plugin.openivm.engine.IcebergProperties.FILE_FORMAT_PROPERTY;
import static io.trino.plugin.openivm.engine.IcebergProperties.FORMAT_VERSION_PROPERTY;
import static io.trino.plugin.openivm.engine.IcebergProperties.getPartitioning;
import static io.trino.plugin.openivm.engine.IcebergProperties.getSortOrder;
import static io.trino.plugin.openivm.engine.IcebergProperties.parsePartitionFields;
import static io.trino.plugin.openivm.engine.IcebergProperties.parseSortFields;
import static io.trino.spi.StandardErrorCode.DUPLICATE_COLUMN_NAME;
import static io.trino.spi.StandardErrorCode.INVALID_MATERIALIZED_VIEW_PROPERTY;
import static java.lang.Math.max;
import static java.util.Locale.ENGLISH;
import static java.util.Objects.requireNonNull;
import static org.apache.iceberg.TableProperties.MANIFEST_MIN_MERGE_COUNT;
import static org.apache.iceberg.TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED;
import static org.apache.iceberg.TableProperties.METADATA_PREVIOUS_VERSIONS_MAX;
import static org.apache.iceberg.TableProperties.PARQUET_COMPRESSION;
import static org.apache.iceberg.TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES;

/**
 * Decides how the rows of a stage are stored.
 */
public class StageLayouts
{
    private static final int MIN_FORMAT_VERSION = 2;
    private static final int MAX_SORT_FIELDS = 3;
    // Row groups are what an update prunes by, and every manifest is read to plan one
    private static final Map<String, String> DEFAULT_PROPERTIES = ImmutableMap.of(
            PARQUET_ROW_GROUP_SIZE_BYTES, String.valueOf(4 * 1024 * 1024),
            MANIFEST_MIN_MERGE_COUNT, "8",
            METADATA_DELETE_AFTER_COMMIT_ENABLED, "true",
            METADATA_PREVIOUS_VERSIONS_MAX, "20");

    private final TypeManager typeManager;
    private final IcebergProperties iceberg;

    @Inject
    public StageLayouts(TypeManager typeManager, IcebergProperties iceberg)
    {
        this.typeManager = requireNonNull(typeManager, "typeManager is null");
        this.iceberg = requireNonNull(iceberg, "iceberg is null");
    }

    /**
     * @param columns with types as ids or as SQL
     * @param lookupFields what files are sorted by, unless the properties say otherwise
     * @param tableProperties those of an Iceberg table, as the engine gives them; any may be missing
     */
    public TableLayout layout(List<StoredColumn> columns, List<String> lookupFields, Map<String, Object> tableProperties)
    {
        Map<String, Object> properties = new HashMap<>(Maps.filterValues(tableProperties, Objects::nonNull));
        properties.putIfAbsent(FILE_FORMAT_PROPERTY, IcebergProperties.formatProperty(iceberg.defaultFormat()));
        properties.putIfAbsent(FORMAT_VERSION_PROPERTY, max(MIN_FORMAT_VERSION, iceberg.defaultFormatVersion()));
        int formatVersion = IcebergProperties.getFormatVersion(properties);
        if (formatVersion < MIN_FORMAT_VERSION) {
            throw new TrinoException(INVALID_MATERIALIZED_VIEW_PROPERTY, "A materialized view needs format_version 2 or later, to delete rows");
        }

        List<StoredColumn> canonical = canonical(columns);
        Schema schema = schema(canonical);
        if (IcebergProperties.getFileFormat(properties) == FileFormat.AVRO && TypeUtil.find(schema, org.apache.iceberg.types.Type::isMapType) != null) {
            throw new TrinoException(
                    INVALID_MATERIALIZED_VIEW_PROPERTY,
                    "Format AVRO does not keep the order of a map's entries. Give the materialized view format PARQUET or ORC");
        }
        Map<String, String> stored = new HashMap<>(DEFAULT_PROPERTIES);
        stored.putAll(iceberg.toStored(schema, properties));
        stored.remove(PARQUET_COMPRESSION, "");
        stored.keySet().removeIf(name -> name.startsWith("openivm."));
        stored.putAll(StoredColumn.toProperties(canonical));

        List<String> sortedBy = getSortOrder(properties);
        return new TableLayout(
                schema,
                parsePartitionFields(schema, getPartitioning(properties)),
                sortedBy.isEmpty() ? lookupOrder(schema, lookupFields) : sortOrder(schema, sortedBy),
                stored);
    }

    List<StoredColumn> canonical(List<StoredColumn> columns)
    {
        return columns.stream()
                .map(column -> new StoredColumn(column.name().toLowerCase(ENGLISH), type(column).getTypeId().getId(), column.helper()))
                .collect(toImmutableList());
    }

    private Schema schema(List<StoredColumn> columns)
    {
        AtomicInteger ids = new AtomicInteger();
        List<Types.NestedField> named = new ArrayList<>();
        List<Types.NestedField> rests = new ArrayList<>();
        for (StoredColumn column : columns) {
            List<Types.NestedField> fields = new ColumnCodec(type(column)).storageFields(column.name(), ids::incrementAndGet);
            named.add(fields.getFirst());
            rests.addAll(fields.subList(1, fields.size()));
        }
        List<Types.NestedField> fields = ImmutableList.copyOf(Iterables.concat(named, rests));
        Set<String> names = Sets.newHashSet(StorageColumn.WEIGHT.name(), StorageColumn.COPIES.name(), StorageColumn.STORED_ROW.name(), Inputs.FLAGS);
        for (Types.NestedField field : fields) {
            if (!names.add(field.name())) {
                throw new TrinoException(
                        DUPLICATE_COLUMN_NAME,
                        "Column name \"%s\" is needed to store the materialized view. Give the column another name".formatted(field.name()));
            }
        }
        return new Schema(fields);
    }

    private Type type(StoredColumn column)
    {
        return typeManager.getType(TypeId.of(column.type()));
    }

    private static SortOrder sortOrder(Schema schema, List<String> sortedBy)
    {
        try {
            return parseSortFields(schema, sortedBy);
        }
        catch (ValidationException e) {
            throw new TrinoException(INVALID_MATERIALIZED_VIEW_PROPERTY, "Invalid sorted_by: " + e.getMessage(), e);
        }
    }

    private static SortOrder lookupOrder(Schema schema, List<String> lookupFields)
    {
        SortOrder.Builder order = SortOrder.builderFor(schema);
        lookupFields.stream()
                .map(name -> schema.asStruct().caseInsensitiveField(name))
                .filter(field -> field.type().isPrimitiveType())
                .distinct()
                .limit(MAX_SORT_FIELDS)
                .forEach(field -> order.asc(field.name()));
        return order.build();
    }
}
