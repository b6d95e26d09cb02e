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

import io.trino.plugin.openivm.base.Failures;
import io.trino.plugin.openivm.explain.ExplainFunction;
import io.trino.plugin.openivm.live.PendingRows;
import io.trino.plugin.openivm.system.ViewTables;
import io.trino.plugin.openivm.view.Grants;
import io.trino.plugin.openivm.view.MaterializedView;
import io.trino.plugin.openivm.view.ViewCatalog;
import io.trino.spi.connector.ConnectorMetadata;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableCredentials;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.ConnectorViewDefinition;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.SystemTable;
import io.trino.spi.function.table.ConnectorTableFunctionHandle;

import java.util.Optional;
import java.util.function.Supplier;

import static java.util.Objects.requireNonNull;

/**
 * The {@code $} tables that show a view's owner what its next refresh would do.
 */
final class InspectionMetadata
        extends ForwardingMetadata
{
    private final Grants grants;
    private final ViewTables tables;
    private final PendingRows pendingRows;

    InspectionMetadata(ConnectorMetadata delegate, Supplier<ViewCatalog> catalog, Grants grants, ViewTables tables, PendingRows pendingRows)
    {
        super(delegate, catalog);
        this.grants = requireNonNull(grants, "grants is null");
        this.tables = requireNonNull(tables, "tables is null");
        this.pendingRows = requireNonNull(pendingRows, "pendingRows is null");
    }

    @Override
    public Optional<SystemTable> getSystemTable(ConnectorSession session, SchemaTableName name)
    {
        return ownedView(session, name, ViewTables.PLAN).map(view -> tables.plan(name, catalog(), view))
                .or(() -> ownedView(session, name, ViewTables.SOURCES).map(view -> tables.sources(name, catalog(), view)))
                .or(() -> super.getSystemTable(session, name));
    }

    @Override
    public Optional<ConnectorViewDefinition> getView(ConnectorSession session, SchemaTableName name)
    {
        return ownedView(session, name, PendingRows.SUFFIX)
                .map(view -> {
                    try {
                        return pendingRows.definition(session, catalog(), view);
                    }
                    catch (RuntimeException e) {
                        throw Failures.explain("Cannot read " + name, e);
                    }
                })
                .or(() -> super.getView(session, name));
    }

    @Override
    public boolean isView(ConnectorSession session, SchemaTableName name)
    {
        return name.getTableName().endsWith(PendingRows.SUFFIX) ? getView(session, name).isPresent() : super.isView(session, name);
    }

    @Override
    public Optional<ConnectorTableCredentials> getTableCredentials(ConnectorSession session, ConnectorTableFunctionHandle function)
    {
        return function instanceof ExplainFunction.Handle ? Optional.empty() : super.getTableCredentials(session, function);
    }

    /**
     * The engine calls this for the scans of the final plan, which have every predicate that it could push down.
     */
    @Override
    public void validateScan(ConnectorSession session, ConnectorTableHandle handle)
    {
        grants.find(session).ifPresent(grant -> grant.recordScan(handle));
        super.validateScan(session, handle);
    }

    private Optional<MaterializedView> ownedView(ConnectorSession session, SchemaTableName name, String suffix)
    {
        String table = name.getTableName();
        if (!table.endsWith(suffix) || table.equals(suffix)) {
            return Optional.empty();
        }
        Optional<MaterializedView> view = catalog().find(new SchemaTableName(name.getSchemaName(), table.substring(0, table.length() - suffix.length())));
        view.ifPresent(found -> Guards.checkOwner(session, found, name));
        return view;
    }
}
