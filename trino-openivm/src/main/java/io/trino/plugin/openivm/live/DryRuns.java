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

import com.google.common.cache.Cache;
import com.google.common.collect.ImmutableMap;
import com.google.inject.Inject;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.Inputs;
import io.openivm.rules.spi.MaintenancePlan;
import io.openivm.rules.spi.TableName;
import io.trino.cache.EvictableCacheBuilder;
import io.trino.plugin.openivm.base.Cancellation;
import io.trino.plugin.openivm.client.TrinoClient;
import io.trino.plugin.openivm.plan.CompiledView;
import io.trino.plugin.openivm.plan.OwnedRows;
import io.trino.plugin.openivm.plan.PlanCache;
import io.trino.plugin.openivm.refresh.RefreshPlan;
import io.trino.plugin.openivm.refresh.RefreshPlanner;
import io.trino.plugin.openivm.source.Inspection;
import io.trino.plugin.openivm.source.Inspector;
import io.trino.plugin.openivm.source.PlanInputs;
import io.trino.plugin.openivm.source.SourceSnapshots;
import io.trino.plugin.openivm.view.Grant;
import io.trino.plugin.openivm.view.Grants;
import io.trino.plugin.openivm.view.MaterializedView;
import io.trino.plugin.openivm.view.RefreshMode;
import io.trino.plugin.openivm.view.StageAlias;
import io.trino.plugin.openivm.view.ViewCatalog;
import io.trino.spi.connector.SchemaTableName;
import io.trino.sql.tree.Query;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

import static io.trino.cache.CacheUtils.uncheckedCacheGet;
import static io.trino.sql.SqlFormatter.formatSql;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MINUTES;

/**
 * Plans refreshes that will not run, for queries in the name of a view's owner.
 */
public class DryRuns
{
    private static final int MAX_CACHED_ANSWERS = 1000;

    private final Inspector inspector;
    private final PlanCache plans;
    private final RefreshPlanner planner;
    private final Grants grants;
    private final TrinoClient client;
    private final Cache<Reader, Boolean> restricted = EvictableCacheBuilder.newBuilder()
            .maximumSize(MAX_CACHED_ANSWERS)
            .expireAfterWrite(1, MINUTES)
            .build();

    private record Reader(SchemaTableName view, String uuid, String user) {}

    @Inject
    public DryRuns(Inspector inspector, PlanCache plans, RefreshPlanner planner, Grants grants, TrinoClient client)
    {
        this.inspector = requireNonNull(inspector, "inspector is null");
        this.plans = requireNonNull(plans, "plans is null");
        this.planner = requireNonNull(planner, "planner is null");
        this.grants = requireNonNull(grants, "grants is null");
        this.client = requireNonNull(client, "client is null");
    }

    public CompiledView compile(ViewCatalog catalog, MaterializedView view)
    {
        try (Grant grant = grants.open(view.name(), view.definition(), new Cancellation())) {
            return plans.get(catalog, grant, view.definition());
        }
    }

    public Inspection inspect(ViewCatalog catalog, MaterializedView view, SourceSnapshots snapshots)
    {
        return inspector.inspect(catalog, view, snapshots, new Cancellation());
    }

    public RefreshPlan plan(ViewCatalog catalog, MaterializedView view, RefreshMode mode, SourceSnapshots snapshots)
    {
        return planner.plan(catalog, inspect(catalog, view, snapshots), compile(catalog, view), mode, snapshots);
    }

    public List<Long> survey(ViewCatalog catalog, RefreshPlan plan, Query survey)
    {
        try (Grant grant = grants.open(plan.view().name(), plan.view().definition(), new Cancellation())) {
            plan.sources().forEach((source, change) -> grant.allowRead(catalog.localName(source.name()).orElseThrow(), change.table()));
            return client.execute(grant.context(), formatSql(survey)).onlyRowOfLongs();
        }
    }

    /**
     * The inputs as the owner can name them in a query of their own, as far as that is possible.
     */
    public Inputs forOwner(ViewCatalog catalog, RefreshPlan plan, PlanInputs inputs)
    {
        Map<Input, Upstream> upstream = new HashMap<>();
        upstreamOf(catalog, plan).forEach((source, view) -> storage(catalog, plan.view(), view).ifPresent(storage -> upstream.put(source, storage)));
        return new ReaderInputs(inputs, upstream);
    }

    static Map<Input.Source, MaterializedView> upstreamOf(ViewCatalog catalog, RefreshPlan plan)
    {
        ImmutableMap.Builder<Input.Source, MaterializedView> upstream = ImmutableMap.builder();
        for (Input.Source source : plan.sources().keySet()) {
            catalog.localName(source.name()).flatMap(catalog::find).ifPresent(view -> upstream.put(source, view));
        }
        return upstream.buildOrThrow();
    }

    /**
     * Empty if the owner of the reading view may not use the other name of the upstream view, or would see more under it than under its own.
     */
    Optional<Upstream.Stored> storage(ViewCatalog catalog, MaterializedView reader, MaterializedView upstream)
    {
        if (!upstream.owner().equals(reader.owner())
                || OwnedRows.frontier(upstream).isEmpty()) {
            return Optional.empty();
        }
        Reader key = new Reader(upstream.name(), upstream.stored().uuid(), reader.owner());
        Boolean known = restricted.getIfPresent(key);
        boolean isRestricted = known == null ? isRestricted(catalog, upstream) : known;
        if (uncheckedCacheGet(restricted, key, () -> isRestricted)) {
            return Optional.empty();
        }
        return Optional.of(new Upstream.Stored(new StageAlias(upstream.name(), MaintenancePlan.VIEW_STAGE).in(catalog.name())));
    }

    private boolean isRestricted(ViewCatalog catalog, MaterializedView view)
    {
        try (Grant grant = grants.open(view.name(), view.definition(), new Cancellation())) {
            grant.allowRead(view.name(), view.stored().table());
            return client.isRestricted(grant.context(), new TableName(catalog.name(), view.name().getSchemaName(), view.name().getTableName()));
        }
    }
}
