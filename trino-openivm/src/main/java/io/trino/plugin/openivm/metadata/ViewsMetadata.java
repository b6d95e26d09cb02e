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

import com.google.common.collect.ImmutableMap;
import io.airlift.log.Logger;
import io.openivm.state.record.Frontier;
import io.trino.plugin.openivm.refresh.Callers;
import io.trino.plugin.openivm.refresh.RefreshStatement;
import io.trino.plugin.openivm.source.FreshnessChecker;
import io.trino.plugin.openivm.view.Grants;
import io.trino.plugin.openivm.view.InlineQuery;
import io.trino.plugin.openivm.view.MaterializedView;
import io.trino.plugin.openivm.view.ViewCatalog;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorMaterializedViewDefinition;
import io.trino.spi.connector.ConnectorMetadata;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.MaterializedViewFreshness;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.security.TrinoPrincipal;

import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

import static io.trino.spi.StandardErrorCode.ALREADY_EXISTS;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static java.util.Objects.requireNonNull;

/**
 * The statements about materialized views. Those that Trino's own Iceberg connector made on the same metastore pass through.
 */
final class ViewsMetadata
        extends ForwardingMetadata
{
    private static final Logger log = Logger.get(ViewsMetadata.class);

    private final Grants grants;
    private final ViewDefinitions definitions;
    private final FreshnessChecker freshness;
    private final RefreshStatement refreshStatement;
    private final Callers callers;

    ViewsMetadata(
            ConnectorMetadata delegate,
            Supplier<ViewCatalog> catalog,
            Grants grants,
            ViewDefinitions definitions,
            FreshnessChecker freshness,
            RefreshStatement refreshStatement,
            Callers callers)
    {
        super(delegate, catalog);
        this.grants = requireNonNull(grants, "grants is null");
        this.definitions = requireNonNull(definitions, "definitions is null");
        this.freshness = requireNonNull(freshness, "freshness is null");
        this.refreshStatement = requireNonNull(refreshStatement, "refreshStatement is null");
        this.callers = requireNonNull(callers, "callers is null");
    }

    @Override
    public Optional<ConnectorMaterializedViewDefinition> getMaterializedView(ConnectorSession session, SchemaTableName name)
    {
        if (!ViewCatalog.isUserName(name) || grants.find(session).flatMap(grant -> grant.read(name)).isPresent()) {
            return Optional.empty();
        }
        if (catalog().table(name).isEmpty()) {
            return super.getMaterializedView(session, name);
        }
        return catalog().find(name).map(view -> view.toConnectorDefinition(catalog().name(), InlineQuery.ifNeeded(catalog(), view)));
    }

    @Override
    public Map<String, Object> getMaterializedViewProperties(ConnectorSession session, SchemaTableName name, ConnectorMaterializedViewDefinition definition)
    {
        return catalog().find(name)
                .<Map<String, Object>>map(view -> ImmutableMap.<String, Object>builder()
                        .putAll(view.tableProperties())
                        .putAll(view.options().toProperties())
                        .buildOrThrow())
                .orElseGet(() -> super.getMaterializedViewProperties(session, name, definition));
    }

    @Override
    public MaterializedViewFreshness getMaterializedViewFreshness(ConnectorSession session, SchemaTableName name, boolean considerGracePeriod)
    {
        Optional<MaterializedView> found = catalog().find(name);
        if (found.isEmpty()) {
            return super.getMaterializedViewFreshness(session, name, considerGracePeriod);
        }
        MaterializedView view = found.get();
        // An unlimited grace period makes the answer the same whatever the sources say, so a read need not open them
        if (considerGracePeriod && view.frontier().isPresent() && view.definition().gracePeriod().isEmpty()) {
            return new MaterializedViewFreshness(MaterializedViewFreshness.Freshness.FRESH_WITHIN_GRACE_PERIOD, view.frontier().map(Frontier::refreshedAt));
        }
        try {
            return freshness.check(view);
        }
        catch (RuntimeException e) {
            // The engine asks this of every view in a listing. A read that then runs the view's query reports what is wrong
            log.warn(e, "Cannot tell whether materialized view %s is fresh", name);
            return new MaterializedViewFreshness(MaterializedViewFreshness.Freshness.UNKNOWN, view.frontier().map(Frontier::refreshedAt));
        }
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
        boolean exists = getMaterializedView(session, name).isPresent();
        if (exists && ignoreExisting) {
            return;
        }
        if (exists && !replace) {
            throw new TrinoException(ALREADY_EXISTS, "Materialized view '%s' already exists. Use CREATE OR REPLACE, or drop it first".formatted(name));
        }
        if (exists && !catalog().isMaterializedView(name)) {
            throw new TrinoException(
                    NOT_SUPPORTED,
                    "Materialized view '%s' was created by Trino's Iceberg connector. Drop it, and create it in this catalog".formatted(name));
        }
        callers.whileRunning(session, cancellation -> definitions.create(session, name, definition, properties, replace, cancellation));
    }

    @Override
    public void dropMaterializedView(ConnectorSession session, SchemaTableName name)
    {
        catalog().find(name).ifPresentOrElse(view -> definitions.drop(session, view), () -> super.dropMaterializedView(session, name));
    }

    @Override
    public void dropSchema(ConnectorSession session, String schema, boolean cascade)
    {
        definitions.clearSchema(session, schema, cascade);
        super.dropSchema(session, schema, cascade);
    }

    @Override
    public void renameMaterializedView(ConnectorSession session, SchemaTableName source, SchemaTableName target)
    {
        Guards.checkNotReserved(target);
        catalog().find(source).ifPresentOrElse(view -> definitions.rename(session, view, target), () -> super.renameMaterializedView(session, source, target));
    }

    @Override
    public void setMaterializedViewProperties(ConnectorSession session, SchemaTableName name, Map<String, Optional<Object>> properties)
    {
        if (!catalog().isMaterializedView(name)) {
            super.setMaterializedViewProperties(session, name, properties);
            return;
        }
        callers.whileRunning(session, cancellation -> definitions.setProperties(session, name, properties, cancellation));
    }

    @Override
    public void setMaterializedViewColumnComment(ConnectorSession session, SchemaTableName name, String column, Optional<String> comment)
    {
        if (!catalog().isMaterializedView(name)) {
            super.setMaterializedViewColumnComment(session, name, column, comment);
            return;
        }
        definitions.setColumnComment(session, name, column, comment);
    }

    @Override
    public void setMaterializedViewAuthorization(ConnectorSession session, SchemaTableName name, TrinoPrincipal principal)
    {
        if (!catalog().isMaterializedView(name)) {
            super.setMaterializedViewAuthorization(session, name, principal);
            return;
        }
        definitions.setOwner(session, name, principal);
    }

    @Override
    @SuppressWarnings("removal")
    public boolean delegateMaterializedViewRefreshToConnector(ConnectorSession session, SchemaTableName name)
    {
        return catalog().isMaterializedView(name);
    }

    @Override
    @SuppressWarnings("removal")
    public CompletableFuture<?> refreshMaterializedView(ConnectorSession session, SchemaTableName name)
    {
        return refreshStatement.start(session, name);
    }

    @Override
    public void cleanupQuery(ConnectorSession session)
    {
        callers.queryEnded(session);
        super.cleanupQuery(session);
    }
}
