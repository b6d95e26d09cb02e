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
package io.trino.plugin.openivm.metadata;

import com.google.common.collect.Maps;
import io.airlift.slice.Slice;
import io.openivm.state.record.StorageNames;
import io.openivm.state.record.ViewRecord;
import io.trino.plugin.openivm.handle.TableVersion;
import io.trino.plugin.openivm.plan.OwnedRows;
import io.trino.plugin.openivm.storage.StorageMetadata;
import io.trino.plugin.openivm.view.Grant;
import io.trino.plugin.openivm.view.Grants;
import io.trino.plugin.openivm.view.StageAlias;
import io.trino.plugin.openivm.view.ViewCatalog;
import io.trino.spi.connector.ConnectorMetadata;
import io.trino.spi.connector.ConnectorOutputTableHandle;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.ConnectorTableLayout;
import io.trino.spi.connector.ConnectorTableMetadata;
import io.trino.spi.connector.ConnectorTableVersion;
import io.trino.spi.connector.ConnectorViewDefinition;
import io.trino.spi.connector.PointerType;
import io.trino.spi.connector.RetryMode;
import io.trino.spi.connector.SaveMode;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.SystemTable;
import io.trino.spi.security.TrinoPrincipal;
import io.trino.spi.statistics.TableStatisticsMetadata;
import io.trino.spi.type.Type;
import io.trino.spi.type.VarcharType;
import org.apache.iceberg.BaseTable;

import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

import static io.openivm.rules.spi.MaintenancePlan.VIEW_STAGE;
import static io.trino.plugin.openivm.engine.IcebergNames.isIcebergTableName;
import static io.trino.plugin.openivm.engine.IcebergNames.tableNameFrom;
import static java.util.Objects.requireNonNull;

/**
 * Decides what a table's name stands for, and for whom, and keeps ordinary tables and views off the names of materialized views.
 */
final class TablesMetadata
        extends ForwardingMetadata
{
    private final StorageMetadata storage;
    private final Grants grants;

    TablesMetadata(ConnectorMetadata delegate, StorageMetadata storage, Supplier<ViewCatalog> catalog, Grants grants)
    {
        super(delegate, catalog);
        this.storage = requireNonNull(storage, "storage is null");
        this.grants = requireNonNull(grants, "grants is null");
    }

    @Override
    public ConnectorTableHandle getTableHandle(
            ConnectorSession session,
            SchemaTableName name,
            Optional<ConnectorTableVersion> startVersion,
            Optional<ConnectorTableVersion> endVersion)
    {
        Optional<Grant> grant = grants.find(session);
        Optional<BaseTable> granted = grant.flatMap(found -> found.read(name));
        Optional<TableVersion> version = endVersion.filter(_ -> startVersion.isEmpty()).flatMap(TablesMetadata::parse);

        if (StorageNames.isReserved(name.getTableName())) {
            if (version.isEmpty()) {
                return grant.flatMap(found -> found.write(name)).map(write -> storage.writeHandle(name, write)).orElse(null);
            }
            return granted.or(() -> StageAlias.parse(name).flatMap(alias -> stageForOwner(session, alias, version.get())))
                    .map(table -> storage.versionHandle(name, table, version.get(), true))
                    .orElse(null);
        }

        Optional<BaseTable> table = granted.or(() -> catalog().table(name));
        if (table.isPresent() && version.isPresent()) {
            return storage.versionHandle(name, table.get(), version.get(), false);
        }
        if (table.isPresent() && ViewRecord.isView(table.get().properties())) {
            return storage.viewHandle(name, table.get());
        }
        return super.getTableHandle(session, name, startVersion, endVersion);
    }

    private static Optional<TableVersion> parse(ConnectorTableVersion version)
    {
        if (version.getPointerType() == PointerType.TARGET_ID && version.getVersionType() instanceof VarcharType) {
            return TableVersion.parse(((Slice) version.getVersion()).toStringUtf8());
        }
        return Optional.empty();
    }

    private Optional<BaseTable> stageForOwner(ConnectorSession session, StageAlias alias, TableVersion version)
    {
        return catalog().find(alias.view()).flatMap(view -> {
            Guards.checkOwner(session, view, alias.name());
            return OwnedRows.frontier(view)
                    .flatMap(frontier -> alias.stage().equals(VIEW_STAGE)
                            ? Optional.of(view.stored().table())
                            : Optional.ofNullable(frontier.states().get(alias.stage())).flatMap(position -> catalog().stateTable(view.name(), position)))
                    .filter(table -> version.snapshotIds().allMatch(id -> OwnedRows.include(view, table, id)));
        });
    }

    @Override
    public Optional<SystemTable> getSystemTable(ConnectorSession session, SchemaTableName name)
    {
        return mayBeIcebergRelation(session, name) ? super.getSystemTable(session, name) : Optional.empty();
    }

    @Override
    public Optional<ConnectorViewDefinition> getView(ConnectorSession session, SchemaTableName name)
    {
        return mayBeIcebergRelation(session, name) ? super.getView(session, name) : Optional.empty();
    }

    @Override
    public boolean isView(ConnectorSession session, SchemaTableName name)
    {
        return mayBeIcebergRelation(session, name) && super.isView(session, name);
    }

    /**
     * The engine authorizes a {@code $} table under its own name, and those of a view show its definition and the bounds of its rows.
     */
    private boolean mayBeIcebergRelation(ConnectorSession session, SchemaTableName name)
    {
        if (StorageNames.isReserved(name.getTableName()) || grants.find(session).flatMap(grant -> grant.read(name)).isPresent()) {
            return false;
        }
        if (!ViewCatalog.isUserName(name) && isIcebergTableName(name.getTableName())) {
            catalog().find(new SchemaTableName(name.getSchemaName(), tableNameFrom(name.getTableName())))
                    .ifPresent(view -> Guards.checkMetadataTable(session, view, name));
        }
        return true;
    }

    @Override
    public TableStatisticsMetadata getStatisticsCollectionMetadataForWrite(ConnectorSession session, ConnectorTableMetadata table, boolean replace)
    {
        if (StorageNames.isReserved(table.getTable().getTableName())) {
            return TableStatisticsMetadata.empty();
        }
        Guards.checkOrdinaryName(catalog(), table.getTable());
        return super.getStatisticsCollectionMetadataForWrite(session, table, replace);
    }

    @Override
    public Optional<Type> getSupportedType(ConnectorSession session, Map<String, Object> tableProperties, Type type)
    {
        // A view has no table properties, and is asked about just before a change to its columns is refused
        return tableProperties.isEmpty() ? Optional.empty() : super.getSupportedType(session, tableProperties, type);
    }

    @Override
    public void createTable(ConnectorSession session, ConnectorTableMetadata table, SaveMode saveMode)
    {
        checkNewTable(table);
        super.createTable(session, table, saveMode);
    }

    @Override
    public ConnectorOutputTableHandle beginCreateTable(
            ConnectorSession session,
            ConnectorTableMetadata table,
            Optional<ConnectorTableLayout> layout,
            RetryMode retryMode,
            boolean replace)
    {
        checkNewTable(table);
        return super.beginCreateTable(session, table, layout, retryMode, replace);
    }

    private void checkNewTable(ConnectorTableMetadata table)
    {
        Guards.checkOrdinaryName(catalog(), table.getTable());
        Guards.checkNoRecord(table.getProperties());
    }

    @Override
    public void setTableProperties(ConnectorSession session, ConnectorTableHandle table, Map<String, Optional<Object>> properties)
    {
        Guards.checkNoRecord(Maps.transformValues(properties, value -> value.orElse(null)));
        super.setTableProperties(session, table, properties);
    }

    @Override
    public void renameTable(ConnectorSession session, ConnectorTableHandle table, SchemaTableName target)
    {
        Guards.checkOrdinaryName(catalog(), target);
        super.renameTable(session, table, target);
    }

    @Override
    public void setTableAuthorization(ConnectorSession session, SchemaTableName name, TrinoPrincipal principal)
    {
        Guards.checkOrdinaryName(catalog(), name);
        super.setTableAuthorization(session, name, principal);
    }

    @Override
    public void createView(ConnectorSession session, SchemaTableName name, ConnectorViewDefinition definition, Map<String, Object> properties, boolean replace)
    {
        Guards.checkOrdinaryName(catalog(), name);
        super.createView(session, name, definition, properties, replace);
    }

    @Override
    public void renameView(ConnectorSession session, SchemaTableName source, SchemaTableName target)
    {
        Guards.checkOrdinaryName(catalog(), target);
        super.renameView(session, source, target);
    }
}
