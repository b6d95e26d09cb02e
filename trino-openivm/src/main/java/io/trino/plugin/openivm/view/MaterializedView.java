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
package io.trino.plugin.openivm.view;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import io.openivm.state.record.Frontier;
import io.openivm.state.record.StoredColumn;
import io.openivm.state.record.StoredView;
import io.openivm.state.record.ViewDefinition;
import io.trino.spi.connector.CatalogSchemaName;
import io.trino.spi.connector.CatalogSchemaTableName;
import io.trino.spi.connector.ConnectorMaterializedViewDefinition;
import io.trino.spi.connector.ConnectorMaterializedViewDefinition.WhenStaleBehavior;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.type.TypeId;

import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.trino.plugin.openivm.engine.IcebergProperties.LOCATION_PROPERTY;
import static io.trino.plugin.openivm.engine.IcebergProperties.SORTED_BY_PROPERTY;
import static io.trino.plugin.openivm.engine.IcebergProperties.getIcebergTableProperties;
import static java.util.Objects.requireNonNull;

/**
 * A materialized view as it was when it was loaded.
 */
public record MaterializedView(SchemaTableName name, StoredView stored)
{
    private static final String TABLE_PROPERTY_PREFIX = "iceberg.";

    public MaterializedView
    {
        requireNonNull(name, "name is null");
        requireNonNull(stored, "stored is null");
    }

    public ViewDefinition definition()
    {
        return stored.definition();
    }

    public Optional<Frontier> frontier()
    {
        return stored.frontier();
    }

    /**
     * The frontier that the next refresh starts from, which may be that of the query before this one.
     */
    public Optional<Frontier> lastFrontier()
    {
        return stored.record().lastFrontier();
    }

    public String owner()
    {
        return definition().owner().orElseThrow();
    }

    public ZoneId timeZone()
    {
        return ZoneId.of(definition().timeZone());
    }

    public ViewOptions options()
    {
        return new ViewOptions(definition().properties());
    }

    /**
     * The columns that readers see, with the types of the last rebuild.
     */
    public List<StoredColumn> columns()
    {
        return StoredColumn.of(stored.table().properties()).stream()
                .filter(column -> !column.helper())
                .collect(toImmutableList());
    }

    public List<String> columnNames()
    {
        return columns().stream().map(StoredColumn::name).collect(toImmutableList());
    }

    /**
     * The properties of the view's Iceberg table, without the sort order that it has for the sake of refreshes.
     */
    public Map<String, Object> tableProperties()
    {
        boolean sortedByUser = definition().properties().containsKey(TABLE_PROPERTY_PREFIX + SORTED_BY_PROPERTY);
        return ImmutableMap.copyOf(Maps.filterKeys(getIcebergTableProperties(stored.table()), name -> sortedByUser || !name.equals(SORTED_BY_PROPERTY)));
    }

    /**
     * What a definition records of the properties in a statement.
     */
    public static Map<String, String> toStoredProperties(Map<String, Object> properties)
    {
        Map<String, String> stored = new TreeMap<>(ViewOptions.DEFAULT.with(Maps.transformValues(properties, Optional::of)).values());
        properties.forEach((name, value) -> {
            if (!ViewOptions.NAMES.contains(name) && !name.equals(LOCATION_PROPERTY) && !value.equals(ImmutableList.of())) {
                stored.put(TABLE_PROPERTY_PREFIX + name, value.toString());
            }
        });
        return stored;
    }

    /**
     * The recorded properties with some set and some reset.
     */
    public Map<String, String> storedPropertiesWith(Map<String, Optional<Object>> changes)
    {
        Map<String, String> stored = new TreeMap<>(options().with(changes).values());
        changes.keySet().forEach(name -> stored.remove(TABLE_PROPERTY_PREFIX + name));
        stored.putAll(toStoredProperties(Maps.transformValues(Maps.filterValues(changes, Optional::isPresent), Optional::orElseThrow)));
        return stored;
    }

    /**
     * The view is its own storage table, so no second name exposes its rows.
     */
    public ConnectorMaterializedViewDefinition toConnectorDefinition(String catalogName)
    {
        return toConnectorDefinition(catalogName, definition().sql());
    }

    /**
     * @param sql what a read runs when it cannot use the stored rows
     */
    public ConnectorMaterializedViewDefinition toConnectorDefinition(String catalogName, String sql)
    {
        ViewDefinition definition = definition();
        return new ConnectorMaterializedViewDefinition(
                sql,
                Optional.of(new CatalogSchemaTableName(catalogName, name)),
                definition.catalog(),
                definition.schema(),
                Streams.zip(definition.columns().stream(), columns().stream(), (declared, column) ->
                                new ConnectorMaterializedViewDefinition.Column(declared.name(), TypeId.of(column.type()), declared.comment()))
                        .collect(toImmutableList()),
                definition.gracePeriod(),
                Optional.of(WhenStaleBehavior.valueOf(definition.whenStale())),
                definition.comment(),
                definition.owner(),
                path(definition));
    }

    public static List<CatalogSchemaName> path(ViewDefinition definition)
    {
        return definition.path().stream()
                .map(element -> new CatalogSchemaName(element.catalog(), element.schema()))
                .collect(toImmutableList());
    }
}
