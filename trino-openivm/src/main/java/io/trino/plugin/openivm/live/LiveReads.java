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
package io.trino.plugin.openivm.live;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.inject.Inject;
import io.airlift.log.Logger;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.Inputs;
import io.openivm.rules.tree.Sql;
import io.trino.plugin.openivm.client.TrinoClient;
import io.trino.plugin.openivm.plan.OwnedRows;
import io.trino.plugin.openivm.refresh.AccessChecks;
import io.trino.plugin.openivm.refresh.RefreshPlan;
import io.trino.plugin.openivm.source.FreshnessChecker;
import io.trino.plugin.openivm.source.SourceSnapshots;
import io.trino.plugin.openivm.view.FrozenTables;
import io.trino.plugin.openivm.view.InlineQuery;
import io.trino.plugin.openivm.view.MaterializedView;
import io.trino.plugin.openivm.view.RefreshMode;
import io.trino.plugin.openivm.view.ViewCatalog;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorMaterializedViewDefinition;
import io.trino.spi.connector.ConnectorMaterializedViewDefinition.WhenStaleBehavior;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.MaterializedViewFreshness.Freshness;
import io.trino.sql.QueryUtil;
import io.trino.sql.parser.SqlParser;
import io.trino.sql.tree.Query;
import io.trino.sql.tree.SelectItem;
import io.trino.sql.tree.ShowCreate;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

import static io.trino.sql.SqlFormatter.formatSql;
import static java.util.Objects.requireNonNull;

/**
 * Makes a read of a stale view return current rows. The engine expands a stale view from the SQL of its definition,
 * so the reader is given a definition whose SQL is the delta plan, and which tolerates no staleness.
 */
public class LiveReads
{
    private static final Logger log = Logger.get(LiveReads.class);

    private final DryRuns dryRuns;
    private final FreshnessChecker freshness;
    private final TrinoClient client;

    @Inject
    public LiveReads(DryRuns dryRuns, FreshnessChecker freshness, TrinoClient client)
    {
        this.dryRuns = requireNonNull(dryRuns, "dryRuns is null");
        this.freshness = requireNonNull(freshness, "freshness is null");
        this.client = requireNonNull(client, "client is null");
    }

    /**
     * The SQL may name the views under this one, so the same query must read those live as well.
     */
    public ConnectorMaterializedViewDefinition definition(ConnectorSession session, ViewCatalog catalog, MaterializedView view)
    {
        ConnectorMaterializedViewDefinition declared = view.toConnectorDefinition(catalog.name());
        Optional<Query> query = Optional.empty();
        try {
            if (freshness.check(catalog, view).getFreshness() == Freshness.FRESH) {
                return declared;
            }
            // The engine evaluates the query in the reader's time zone, and the stored rows are from the view's
            if (isInZoneOf(session, view)) {
                query = new LivePlanner(dryRuns, freshness, catalog, view).currentRows();
            }
            query = query.or(() -> fromSources(catalog, view));
        }
        catch (RuntimeException e) {
            // DROP and ALTER ask for the definition too. A read of the view's own query reports what is wrong with it
            log.warn("Cannot plan a live read of materialized view %s, so it runs its query: %s", view.name(), e);
        }
        return new ConnectorMaterializedViewDefinition(
                query.map(rows -> formatSql(rows)).orElseGet(() -> unplanned(catalog, view)),
                declared.getStorageTable(),
                declared.getCatalog(),
                declared.getSchema(),
                declared.getColumns(),
                Optional.of(Duration.ZERO),
                Optional.of(WhenStaleBehavior.INLINE),
                declared.getComment(),
                declared.getOwner(),
                declared.getPath());
    }

    /**
     * For a view with frozen rows that is past its grace period. Its query alone would leave them out.
     * Empty for {@code SHOW CREATE}, which is to print that query.
     */
    public Optional<ConnectorMaterializedViewDefinition> withFrozenRows(ViewCatalog catalog, MaterializedView view)
    {
        if (isShowCreate(catalog.session())) {
            return Optional.empty();
        }
        Optional<Query> query = Optional.empty();
        try {
            query = fromSources(catalog, view);
        }
        catch (RuntimeException e) {
            log.warn("Cannot plan a read of the stale materialized view %s: %s", view.name(), e);
        }
        return Optional.of(view.toConnectorDefinition(catalog.name(), query.map(rows -> formatSql(rows)).orElseGet(() -> unplanned(catalog, view))));
    }

    private boolean isShowCreate(ConnectorSession session)
    {
        try {
            return new SqlParser().createStatement(client.statementOf(session.getUser(), session.getQueryId())) instanceof ShowCreate;
        }
        catch (TrinoException e) {
            log.debug(e, "Cannot tell what kind of statement query %s is", session.getQueryId());
            return false;
        }
    }

    private static String unplanned(ViewCatalog catalog, MaterializedView view)
    {
        if (!FrozenTables.keepsRows(view.stored())) {
            return InlineQuery.of(catalog, view);
        }
        List<SelectItem> columns = catalog.fields(view.name()).orElseThrow().stream()
                .map(column -> Selects.as(Sql.nullOf(column.type()), column.name()))
                .toList();
        String message = "Cannot read the frozen rows of stale materialized view %s with its query's. Refresh it".formatted(view.name());
        Query oneRow = QueryUtil.query(QueryUtil.values(QueryUtil.row(Sql.TRUE)));
        return formatSql(QueryUtil.simpleQuery(QueryUtil.selectAll(columns), QueryUtil.subquery(oneRow), Sql.call("fail", Sql.string(message))));
    }

    static boolean isInZoneOf(ConnectorSession session, MaterializedView view)
    {
        return session.getTimeZoneKey().getZoneId().getRules().equals(view.timeZone().getRules());
    }

    /**
     * For where the view's own query will not do: it lacks the frozen rows, or it names a view through a source catalog,
     * to which that is a table of stored rows.
     */
    private Optional<Query> fromSources(ViewCatalog catalog, MaterializedView view)
    {
        RefreshPlan plan = dryRuns.plan(catalog, view, RefreshMode.FULL, new SourceSnapshots());
        Map<Input.Source, MaterializedView> upstream = DryRuns.upstreamOf(catalog, plan);
        if (!plan.hasFrozenRows() && upstream.keySet().stream().allMatch(source -> source.name().catalog().equals(catalog.name()))) {
            return Optional.empty();
        }
        if (plan.hasFrozenRows() && OwnedRows.frontier(view).isEmpty()) {
            // Only a refresh can read them as yet
            return Optional.empty();
        }
        Map<Input.Source, Upstream> byName = Maps.transformValues(upstream, source -> new Upstream.ByName(source.columnNames()));
        Inputs inputs = new ReaderInputs(plan.inputs(catalog.name()), ImmutableMap.copyOf(byName));
        return Optional.of(AccessChecks.addTo(plan.recompute(inputs), plan.compiled(), catalog.name()));
    }
}
