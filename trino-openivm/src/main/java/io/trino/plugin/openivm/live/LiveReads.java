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
import io.trino.plugin.openivm.refresh.AccessChecks;
import io.trino.plugin.openivm.refresh.RefreshPlan;
import io.trino.plugin.openivm.source.FreshnessChecker;
import io.trino.plugin.openivm.source.SourceSnapshots;
import io.trino.plugin.openivm.view.InlineQuery;
import io.trino.plugin.openivm.view.MaterializedView;
import io.trino.plugin.openivm.view.RefreshMode;
import io.trino.plugin.openivm.view.ViewCatalog;
import io.trino.spi.connector.ConnectorMaterializedViewDefinition;
import io.trino.spi.connector.ConnectorMaterializedViewDefinition.WhenStaleBehavior;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.MaterializedViewFreshness.Freshness;
import io.trino.sql.tree.Query;

import java.time.Duration;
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

    @Inject
    public LiveReads(DryRuns dryRuns, FreshnessChecker freshness)
    {
        this.dryRuns = requireNonNull(dryRuns, "dryRuns is null");
        this.freshness = requireNonNull(freshness, "freshness is null");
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
            query = query.or(() -> throughThisCatalog(catalog, view));
        }
        catch (RuntimeException e) {
            // DROP and ALTER ask for the definition too. A read of the view's own query reports what is wrong with it
            log.warn("Cannot plan a live read of materialized view %s, so it runs its query: %s", view.name(), e);
        }
        return new ConnectorMaterializedViewDefinition(
                query.map(rows -> formatSql(rows)).orElseGet(() -> InlineQuery.of(catalog, view)),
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

    static boolean isInZoneOf(ConnectorSession session, MaterializedView view)
    {
        return session.getTimeZoneKey().getZoneId().getRules().equals(view.timeZone().getRules());
    }

    /**
     * To a source catalog a view is a table of stored rows, so a query that names one there has to be printed with other names.
     */
    private Optional<Query> throughThisCatalog(ViewCatalog catalog, MaterializedView view)
    {
        RefreshPlan plan = dryRuns.plan(catalog, view, RefreshMode.FULL, new SourceSnapshots());
        Map<Input.Source, MaterializedView> upstream = DryRuns.upstreamOf(catalog, plan);
        if (upstream.keySet().stream().allMatch(source -> source.name().catalog().equals(catalog.name()))) {
            return Optional.empty();
        }
        Map<Input.Source, Upstream> byName = Maps.transformValues(upstream, source -> new Upstream.ByName(source.columnNames()));
        Inputs inputs = new ReaderInputs(plan.inputs(catalog.name()), ImmutableMap.copyOf(byName));
        return Optional.of(AccessChecks.addTo(plan.compiled().plan().recompute(inputs), plan.compiled(), catalog.name()));
    }
}
