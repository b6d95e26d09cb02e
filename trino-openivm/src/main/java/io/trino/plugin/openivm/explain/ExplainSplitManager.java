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
package io.trino.plugin.openivm.explain;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.inject.Inject;
import io.openivm.rules.spi.StoredPlan;
import io.openivm.state.record.ViewDefinition;
import io.trino.plugin.openivm.base.Cancellation;
import io.trino.plugin.openivm.base.Failures;
import io.trino.plugin.openivm.client.TrinoClient;
import io.trino.plugin.openivm.plan.PlanCache;
import io.trino.plugin.openivm.scan.StorageSplitManager;
import io.trino.plugin.openivm.view.Grant;
import io.trino.plugin.openivm.view.Grants;
import io.trino.plugin.openivm.view.ViewCatalog;
import io.trino.plugin.openivm.view.ViewCatalogFactory;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorMaterializedViewDefinition.WhenStaleBehavior;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplitManager;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.Constraint;
import io.trino.spi.connector.FixedSplitSource;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.function.table.ConnectorTableFunctionHandle;
import io.trino.sql.tree.DescribeOutput;
import io.trino.sql.tree.NodeLocation;

import java.util.Optional;
import java.util.Set;

import static io.trino.sql.SqlFormatter.formatSql;
import static java.util.Objects.requireNonNull;

/**
 * Compiles the query of {@code system.explain} as its caller, and passes everything else on.
 */
public class ExplainSplitManager
        implements ConnectorSplitManager
{
    private static final SchemaTableName NAME = new SchemaTableName("system", "explain");

    private final ConnectorSplitManager delegate;
    private final ViewCatalogFactory catalogs;
    private final Grants grants;
    private final PlanCache plans;
    private final TrinoClient client;

    @Inject
    public ExplainSplitManager(StorageSplitManager delegate, ViewCatalogFactory catalogs, Grants grants, PlanCache plans, TrinoClient client)
    {
        this.delegate = requireNonNull(delegate, "delegate is null");
        this.catalogs = requireNonNull(catalogs, "catalogs is null");
        this.grants = requireNonNull(grants, "grants is null");
        this.plans = requireNonNull(plans, "plans is null");
        this.client = requireNonNull(client, "client is null");
    }

    @Override
    public ConnectorSplitSource getSplits(
            ConnectorTransactionHandle transaction,
            ConnectorSession session,
            ConnectorTableHandle table,
            Set<ColumnHandle> dynamicFilterColumns,
            Constraint constraint)
    {
        return delegate.getSplits(transaction, session, table, dynamicFilterColumns, constraint);
    }

    @Override
    public ConnectorSplitSource getSplits(ConnectorTransactionHandle transaction, ConnectorSession session, ConnectorTableFunctionHandle function)
    {
        if (!(function instanceof ExplainFunction.Handle(String query))) {
            return delegate.getSplits(transaction, session, function);
        }
        try {
            return new FixedSplitSource(explain(session, query));
        }
        catch (RuntimeException e) {
            throw Failures.explain("Cannot explain the query", e);
        }
    }

    private Explanation explain(ConnectorSession session, String query)
    {
        TrinoClient.Namespace namespace = client.namespaceOf(session.getUser(), session.getQueryId());
        ViewDefinition definition = new ViewDefinition(
                query,
                namespace.catalog(),
                namespace.schema(),
                namespace.path().stream().map(element -> new ViewDefinition.PathElement(element.getCatalogName(), element.getSchemaName())).toList(),
                ImmutableList.of(),
                Optional.of(session.getUser()),
                Optional.empty(),
                Optional.empty(),
                WhenStaleBehavior.INLINE.name(),
                session.getTimeZoneKey().getZoneId().getId(),
                ImmutableMap.of(),
                ImmutableMap.of());
        try (Grant grant = grants.open(NAME, definition, new Cancellation())) {
            // The compiler expects a valid query, and does not ask whether its author may read the tables
            client.execute(grant.context(), formatSql(new DescribeOutput(new NodeLocation(1, 1), ExplainFunction.parse(query))));
            ViewCatalog catalog = catalogs.open(session);
            return Explanation.of(plans.replan(catalog, plans.compile(catalog, grant, definition), StoredPlan.NONE));
        }
    }
}
