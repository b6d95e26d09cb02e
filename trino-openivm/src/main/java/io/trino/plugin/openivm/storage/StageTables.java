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

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.inject.Inject;
import io.openivm.state.commit.TableLayout;
import io.openivm.state.commit.ViewCommits;
import io.openivm.state.record.StorageNames;
import io.openivm.state.record.StoredColumn;
import io.openivm.state.record.StoredView;
import io.openivm.state.record.ViewDefinition;
import io.trino.filesystem.Location;
import io.trino.plugin.openivm.engine.IcebergProperties;
import io.trino.plugin.openivm.engine.Metastore;
import io.trino.plugin.openivm.engine.TableFileSystems;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.TableNotFoundException;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.types.Types;

import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.trino.plugin.openivm.engine.IcebergErrors.ICEBERG_FILESYSTEM_ERROR;
import static io.trino.plugin.openivm.engine.IcebergProperties.FILE_FORMAT_PROPERTY;
import static io.trino.plugin.openivm.engine.IcebergProperties.FORMAT_VERSION_PROPERTY;
import static java.util.Objects.requireNonNull;

/**
 * Creates, renames and drops the tables of a view together. A companion outlives its view on both ends, so that a listing never misses one.
 */
public class StageTables
{
    private static final TableLayout COMPANION_LAYOUT = new TableLayout(
            new Schema(Types.NestedField.optional(1, "unused", Types.BooleanType.get())),
            PartitionSpec.unpartitioned(),
            SortOrder.unsorted(),
            ImmutableMap.of());

    private final StageLayouts layouts;
    private final TableFileSystems fileSystems;

    @Inject
    public StageTables(StageLayouts layouts, TableFileSystems fileSystems)
    {
        this.layouts = requireNonNull(layouts, "layouts is null");
        this.fileSystems = requireNonNull(fileSystems, "fileSystems is null");
    }

    /**
     * The names in a listing that have a companion. After a crash one may be an ordinary table's, which loading it shows.
     */
    public static List<SchemaTableName> listViews(Collection<SchemaTableName> listing)
    {
        Set<SchemaTableName> names = ImmutableSet.copyOf(listing);
        return names.stream()
                .filter(name -> names.contains(companion(name)))
                .collect(toImmutableList());
    }

    public static Optional<BaseTable> load(ConnectorSession session, Metastore catalog, SchemaTableName name)
    {
        try {
            return Optional.of(catalog.loadTable(session, name));
        }
        catch (TableNotFoundException _) {
            return Optional.empty();
        }
    }

    public void createView(
            ConnectorSession session,
            Metastore catalog,
            SchemaTableName name,
            ViewDefinition definition,
            TableLayout layout,
            Optional<String> location)
    {
        Optional<String> chosen = location.or(() -> defaultLocation(session, catalog, name));
        if (chosen.isEmpty()) {
            createViewAtAssignedLocation(session, catalog, name, definition, layout);
            return;
        }
        Transaction creation = newTable(session, catalog, name, layout, chosen);
        checkEmptyLocation(session, creation.table());
        loadOrCreate(session, catalog, companion(name), COMPANION_LAYOUT);
        ViewCommits.create(creation, definition);
    }

    /**
     * Where a REST namespace has no location, the metastore assigns one and creates the table at once, before it is a view.
     */
    private static void createViewAtAssignedLocation(
            ConnectorSession session,
            Metastore catalog,
            SchemaTableName name,
            ViewDefinition definition,
            TableLayout layout)
    {
        loadOrCreate(session, catalog, companion(name), COMPANION_LAYOUT);
        Transaction creation = newTable(session, catalog, name, layout, Optional.empty());
        try {
            ViewCommits.create(creation, definition);
        }
        catch (RuntimeException e) {
            // An empty table would keep the name from the next attempt
            try {
                catalog.dropTable(session, name);
            }
            catch (RuntimeException dropFailure) {
                e.addSuppressed(dropFailure);
            }
            throw e;
        }
    }

    /**
     * Makes the companion of a view again, if another engine has dropped it.
     */
    public static void ensureCompanion(ConnectorSession session, Metastore catalog, SchemaTableName view)
    {
        loadOrCreate(session, catalog, companion(view), COMPANION_LAYOUT);
    }

    // Upkeep and DROP delete whatever they find there
    private void checkEmptyLocation(ConnectorSession session, Table table)
    {
        try {
            if (fileSystems.of(session, table).listFiles(Location.of(table.location())).hasNext()) {
                throw new TrinoException(ICEBERG_FILESYSTEM_ERROR, "Cannot create a materialized view on a non-empty location: " + table.location());
            }
        }
        catch (IOException e) {
            throw new TrinoException(ICEBERG_FILESYSTEM_ERROR, "Failed to check the location of the materialized view: " + table.location(), e);
        }
    }

    public BaseTable loadOrCreateState(
            ConnectorSession session,
            Metastore catalog,
            SchemaTableName viewName,
            StoredView view,
            String tableName,
            List<StoredColumn> columns,
            List<String> lookupFields)
    {
        SchemaTableName name = new SchemaTableName(viewName.getSchemaName(), tableName);
        // The catalog is known to accept the view's format version
        Map<String, Object> properties = ImmutableMap.of(
                FORMAT_VERSION_PROPERTY, view.table().operations().current().formatVersion(),
                FILE_FORMAT_PROPERTY, IcebergProperties.formatProperty(FileFormat.PARQUET));
        TableLayout layout = layouts.layout(columns, lookupFields, properties);
        BaseTable table = loadOrCreate(session, catalog, name, layout);
        // Only another engine gives a state table a second schema
        if (table.schemas().size() > 1) {
            catalog.dropTable(session, name);
            table = loadOrCreate(session, catalog, name, layout);
        }
        return table;
    }

    public void rename(ConnectorSession session, Metastore catalog, StoredView view, SchemaTableName from, SchemaTableName to)
    {
        loadOrCreate(session, catalog, companion(to), COMPANION_LAYOUT);
        catalog.renameTable(session, from, to);
        if (!from.getSchemaName().equals(to.getSchemaName())) {
            for (SchemaTableName state : stateTables(session, catalog, from.getSchemaName(), view.uuid())) {
                SchemaTableName target = new SchemaTableName(to.getSchemaName(), state.getTableName());
                catalog.renameTable(session, state, target);
            }
        }
        dropIfExists(session, catalog, companion(from));
    }

    /**
     * The state goes first: a view without it can be rebuilt or dropped again, but nothing would find the state of a dropped view.
     */
    public void drop(ConnectorSession session, Metastore catalog, SchemaTableName name)
    {
        String uuid = catalog.loadTable(session, name).uuid().toString();
        stateTables(session, catalog, name.getSchemaName(), uuid).forEach(state -> dropIfExists(session, catalog, state));
        catalog.dropTable(session, name);
        dropIfExists(session, catalog, companion(name));
    }

    /**
     * The state tables of every plan that the view has had.
     */
    public static List<SchemaTableName> stateTables(ConnectorSession session, Metastore catalog, String schema, String viewUuid)
    {
        return catalog.listTables(session, Optional.of(schema)).stream()
                .filter(name -> StorageNames.isStateTableOf(viewUuid, name.getTableName()))
                .collect(toImmutableList());
    }

    static void dropIfExists(ConnectorSession session, Metastore catalog, SchemaTableName name)
    {
        if (load(session, catalog, name).isPresent()) {
            catalog.dropTable(session, name);
        }
    }

    private static BaseTable loadOrCreate(ConnectorSession session, Metastore catalog, SchemaTableName name, TableLayout layout)
    {
        return load(session, catalog, name).orElseGet(() -> {
            try {
                newTable(session, catalog, name, layout, defaultLocation(session, catalog, name)).commitTransaction();
            }
            catch (RuntimeException e) {
                // Each catalog has its own way to say that someone else was first
                return load(session, catalog, name).orElseThrow(() -> e);
            }
            return catalog.loadTable(session, name);
        });
    }

    private static Transaction newTable(ConnectorSession session, Metastore catalog, SchemaTableName name, TableLayout layout, Optional<String> location)
    {
        return catalog.newCreateTableTransaction(session, name, layout.schema(), layout.spec(), layout.sortOrder(), location, layout.properties());
    }

    private static Optional<String> defaultLocation(ConnectorSession session, Metastore catalog, SchemaTableName name)
    {
        return Optional.ofNullable(catalog.defaultTableLocation(session, name));
    }

    private static SchemaTableName companion(SchemaTableName view)
    {
        return new SchemaTableName(view.getSchemaName(), StorageNames.companion(view.getTableName()));
    }
}
