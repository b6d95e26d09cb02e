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

import io.trino.plugin.openivm.base.BackgroundWrites;
import io.trino.plugin.openivm.history.RefreshHistory;
import io.trino.plugin.openivm.view.ViewCatalog;
import io.trino.plugin.openivm.view.ViewCatalogFactory;
import io.trino.plugin.openivm.view.ViewDirectory;
import io.trino.spi.connector.ConnectorMaterializedViewDefinition;
import io.trino.spi.connector.ConnectorMetadata;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.security.TrinoPrincipal;

import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

import static java.util.Objects.requireNonNull;

/**
 * Keeps background work in step with the statements that create, alter, rename and drop views.
 */
final class BackgroundMetadata
        extends ForwardingMetadata
{
    private final ViewCatalogFactory catalogs;
    private final ViewDirectory directory;
    private final BackgroundWrites writes;
    private final RefreshHistory history;

    BackgroundMetadata(
            ConnectorMetadata delegate,
            Supplier<ViewCatalog> catalog,
            ViewCatalogFactory catalogs,
            ViewDirectory directory,
            BackgroundWrites writes,
            RefreshHistory history)
    {
        super(delegate, catalog);
        this.catalogs = requireNonNull(catalogs, "catalogs is null");
        this.directory = requireNonNull(directory, "directory is null");
        this.writes = requireNonNull(writes, "writes is null");
        this.history = requireNonNull(history, "history is null");
    }

    @Override
    public Optional<ConnectorMaterializedViewDefinition> getMaterializedView(ConnectorSession session, SchemaTableName name)
    {
        Optional<ConnectorMaterializedViewDefinition> definition = super.getMaterializedView(session, name);
        definition.flatMap(_ -> catalog().find(name)).ifPresent(directory::seen);
        return definition;
    }

    @Override
    public void createMaterializedView(
            ConnectorSession session,
            SchemaTableName name,
            ConnectorMaterializedViewDefinition definition,
            Map<String, Object> properties,
            boolean replace,
            boolean ignoreExisting)
    {
        change(session, name, () -> super.createMaterializedView(session, name, definition, properties, replace, ignoreExisting));
    }

    @Override
    public void setMaterializedViewProperties(ConnectorSession session, SchemaTableName name, Map<String, Optional<Object>> properties)
    {
        change(session, name, () -> super.setMaterializedViewProperties(session, name, properties));
    }

    @Override
    public void setMaterializedViewAuthorization(ConnectorSession session, SchemaTableName name, TrinoPrincipal principal)
    {
        change(session, name, () -> super.setMaterializedViewAuthorization(session, name, principal));
    }

    @Override
    public void renameMaterializedView(ConnectorSession session, SchemaTableName source, SchemaTableName target)
    {
        change(session, target, () -> remove(session, source, () -> {
            history.flush(session, source);
            super.renameMaterializedView(session, source, target);
        }));
    }

    @Override
    public void dropMaterializedView(ConnectorSession session, SchemaTableName name)
    {
        Runnable drop = () -> super.dropMaterializedView(session, name);
        remove(session, name, () -> catalog().find(name).ifPresentOrElse(view -> history.drop(catalog(), view, drop), drop));
    }

    @Override
    public void dropSchema(ConnectorSession session, String schema, boolean cascade)
    {
        if (cascade) {
            // The metastore could fail to delete a directory that is being written to
            directory.list(catalog(), Optional.of(schema)).stream()
                    .filter(this::isReadable)
                    .forEach(view -> dropMaterializedView(session, view));
        }
        super.dropSchema(session, schema, cascade);
    }

    private boolean isReadable(SchemaTableName view)
    {
        try {
            return catalog().find(view).isPresent();
        }
        catch (RuntimeException _) {
            return false;
        }
    }

    private void remove(ConnectorSession session, SchemaTableName view, Runnable statement)
    {
        writes.exclude(view, () -> change(session, view, statement));
    }

    private void change(ConnectorSession session, SchemaTableName view, Runnable statement)
    {
        try {
            statement.run();
        }
        finally {
            directory.reload(catalogs.openIgnoringUnreadable(session), view);
        }
    }
}
