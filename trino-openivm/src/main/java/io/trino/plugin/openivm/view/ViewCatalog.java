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

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Lists;
import io.openivm.rules.spi.Field;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.spi.TableName;
import io.openivm.state.record.StatePosition;
import io.openivm.state.record.StorageNames;
import io.openivm.state.record.StoredView;
import io.openivm.state.record.UnreadableRecordException;
import io.openivm.state.record.ViewRecord;
import io.trino.plugin.openivm.base.Failures;
import io.trino.plugin.openivm.engine.Metastore;
import io.trino.plugin.openivm.storage.StageTables;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorViewDefinition;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.TableNotFoundException;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeId;
import io.trino.spi.type.TypeManager;
import org.apache.iceberg.BaseTable;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.trino.plugin.openivm.engine.IcebergErrors.ICEBERG_INVALID_METADATA;
import static io.trino.plugin.openivm.engine.IcebergErrors.ICEBERG_MISSING_METADATA;
import static io.trino.plugin.openivm.engine.IcebergNames.isDataTable;
import static io.trino.plugin.openivm.engine.IcebergNames.isIcebergTableName;
import static io.trino.plugin.openivm.engine.IcebergValues.toTrinoType;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.StandardErrorCode.TABLE_NOT_FOUND;
import static java.util.Locale.ENGLISH;
import static java.util.Objects.requireNonNull;

/**
 * The metastore as one user sees it. A table is loaded once and then stays as it was: open another to see later commits.
 */
public final class ViewCatalog
{
    private final String catalogName;
    private final Set<String> sourceCatalogs;
    private final Metastore iceberg;
    private final ConnectorSession session;
    private final TypeManager typeManager;
    private final boolean ignoresUnreadable;
    private final Map<SchemaTableName, Optional<BaseTable>> tables = new ConcurrentHashMap<>();

    ViewCatalog(String catalogName, Set<String> sourceCatalogs, Metastore iceberg, ConnectorSession session, TypeManager typeManager, boolean ignoresUnreadable)
    {
        this.typeManager = requireNonNull(typeManager, "typeManager is null");
        this.ignoresUnreadable = ignoresUnreadable;
        this.catalogName = requireNonNull(catalogName, "catalogName is null");
        this.sourceCatalogs = ImmutableSet.copyOf(sourceCatalogs);
        this.iceberg = requireNonNull(iceberg, "iceberg is null");
        this.session = requireNonNull(session, "session is null");
    }

    public String name()
    {
        return catalogName;
    }

    public Metastore iceberg()
    {
        return iceberg;
    }

    public ConnectorSession session()
    {
        return session;
    }

    /**
     * The name in this catalog of a relation that was named through it or through a source catalog.
     */
    public Optional<SchemaTableName> localName(TableName name)
    {
        if (name.catalog().equals(catalogName) || sourceCatalogs.contains(name.catalog())) {
            return Optional.of(new SchemaTableName(name.schema(), name.table()));
        }
        return Optional.empty();
    }

    /**
     * Whether users may give this name to a table or view of their own.
     */
    public static boolean isUserName(SchemaTableName name)
    {
        String table = name.getTableName();
        return isIcebergTableName(table) && isDataTable(table) && !StorageNames.isReserved(table);
    }

    /**
     * An ordinary Iceberg table, or the table of a materialized view.
     */
    public Optional<BaseTable> table(SchemaTableName name)
    {
        return isUserName(name) ? load(name) : Optional.empty();
    }

    public Optional<BaseTable> stateTable(SchemaTableName view, StatePosition position)
    {
        return load(new SchemaTableName(view.getSchemaName(), position.table()));
    }

    public Optional<ConnectorViewDefinition> ordinaryView(SchemaTableName name)
    {
        return isUserName(name) ? iceberg.getView(session, name) : Optional.empty();
    }

    /**
     * The columns that a reader sees of a table or of any kind of view, in lower case.
     */
    public Optional<List<Field>> fields(SchemaTableName name)
    {
        return find(name).map(view -> Lists.transform(view.columns(), column -> field(column.name(), typeManager.getType(TypeId.of(column.type())))))
                .or(() -> table(name).map(table -> table.schema().columns())
                        .map(columns -> Lists.transform(columns, column -> field(column.name(), toTrinoType(column.type(), typeManager)))))
                .or(() -> ordinaryView(name).map(ConnectorViewDefinition::getColumns)
                        .map(columns -> Lists.transform(columns, column -> field(column.getName(), typeManager.getType(column.getType())))));
    }

    private static Field field(String name, Type type)
    {
        return new Field(name.toLowerCase(ENGLISH), new SqlType(type.getDisplayName()));
    }

    /**
     * True also of a view whose record cannot be read.
     */
    public boolean isMaterializedView(SchemaTableName name)
    {
        return table(name).filter(table -> ViewRecord.isView(table.properties())).isPresent();
    }

    public Optional<MaterializedView> find(SchemaTableName name)
    {
        try {
            return table(name).flatMap(StoredView::of).map(stored -> new MaterializedView(name, stored));
        }
        catch (UnreadableRecordException e) {
            throw Failures.explain("Cannot open materialized view " + name, e);
        }
    }

    public MaterializedView get(SchemaTableName name)
    {
        return find(name).orElseThrow(() -> {
            if (table(name).isPresent() || ordinaryView(name).isPresent()) {
                return new TrinoException(NOT_SUPPORTED, "'%s' is %s, not a materialized view. Create a materialized view over it"
                        .formatted(name, table(name).isPresent() ? "a table" : "an ordinary view"));
            }
            return new TrinoException(
                    TABLE_NOT_FOUND,
                    "Materialized view '%s' does not exist in catalog %s. system.metadata.materialized_views lists those that do".formatted(name, catalogName));
        });
    }

    /**
     * The names of the materialized views, from one listing and without opening a table.
     */
    public List<SchemaTableName> list(Optional<String> schema)
    {
        return StageTables.listViews(listAll(schema));
    }

    /**
     * Every name in the metastore, the reserved ones too.
     */
    public Set<SchemaTableName> listAll(Optional<String> schema)
    {
        return iceberg.listTables(session, schema).stream()
                .collect(toImmutableSet());
    }

    private Optional<BaseTable> load(SchemaTableName name)
    {
        Optional<BaseTable> known = tables.get(name);
        if (known != null) {
            return known;
        }
        Optional<BaseTable> loaded = loadNow(name);
        return tables.computeIfAbsent(name, _ -> loaded);
    }

    private Optional<BaseTable> loadNow(SchemaTableName name)
    {
        try {
            return Optional.of(iceberg.loadTable(session, name));
        }
        catch (TableNotFoundException _) {
            return Optional.empty();
        }
        catch (TrinoException e) {
            if (Metastore.isOtherKindOfTable(e)) {
                return Optional.empty();
            }
            // The embedded connector reports a corrupted table when it is used, and lets it be dropped
            if (ignoresUnreadable && Failures.hasCode(e, ICEBERG_MISSING_METADATA, ICEBERG_INVALID_METADATA)) {
                return Optional.empty();
            }
            throw e;
        }
    }
}
