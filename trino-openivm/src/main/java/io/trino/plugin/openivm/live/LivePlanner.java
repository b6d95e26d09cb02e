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
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.Inputs;
import io.openivm.rules.spi.MaintenancePlan;
import io.openivm.rules.spi.StageEstimate;
import io.trino.plugin.openivm.cost.AssumedInputs;
import io.trino.plugin.openivm.cost.CostModel;
import io.trino.plugin.openivm.cost.StageChoice;
import io.trino.plugin.openivm.engine.EngineProfile;
import io.trino.plugin.openivm.plan.CompiledView;
import io.trino.plugin.openivm.plan.OwnedRows;
import io.trino.plugin.openivm.refresh.AccessChecks;
import io.trino.plugin.openivm.refresh.Forecast;
import io.trino.plugin.openivm.refresh.RefreshPlan;
import io.trino.plugin.openivm.source.FreshnessChecker;
import io.trino.plugin.openivm.source.SourceSnapshots;
import io.trino.plugin.openivm.source.TableChange;
import io.trino.plugin.openivm.view.MaterializedView;
import io.trino.plugin.openivm.view.RefreshMode;
import io.trino.plugin.openivm.view.ViewCatalog;
import io.trino.spi.connector.MaterializedViewFreshness.Freshness;
import io.trino.spi.connector.SchemaTableName;
import io.trino.sql.tree.Query;
import io.trino.sql.tree.Table;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;

import static java.util.Objects.requireNonNull;

/**
 * Builds the query for one live read: the stored rows of a view with its delta plan over them, through the stale views under it.
 */
final class LivePlanner
{
    // Trino evaluates a stage's delta anew for the rows that it adds and for those that it removes
    private static final int DELTA_EVALUATIONS = 2;

    private final DryRuns dryRuns;
    private final FreshnessChecker freshness;
    private final ViewCatalog catalog;
    private final MaterializedView top;
    private final SourceSnapshots snapshots = new SourceSnapshots();
    private final Map<SchemaTableName, Optional<Upstream>> planned = new HashMap<>();

    private record Derivation(RefreshPlan plan, ReaderInputs inputs) {}

    LivePlanner(DryRuns dryRuns, FreshnessChecker freshness, ViewCatalog catalog, MaterializedView top)
    {
        this.dryRuns = requireNonNull(dryRuns, "dryRuns is null");
        this.freshness = requireNonNull(freshness, "freshness is null");
        this.catalog = requireNonNull(catalog, "catalog is null");
        this.top = requireNonNull(top, "top is null");
    }

    /**
     * Empty where the delta plan cannot serve, or the view's own query should be as fast.
     */
    Optional<Query> currentRows()
    {
        return derive(top)
                .flatMap(derivation -> query(derivation, MaintenancePlan::currentRows))
                .filter(this::evaluatesSafely);
    }

    private Optional<Derivation> derive(MaterializedView view)
    {
        // The whole query has one time zone and one path
        if (view.frontier().isEmpty()
                || !view.timeZone().getRules().equals(top.timeZone().getRules())
                || !view.definition().path().equals(top.definition().path())) {
            return Optional.empty();
        }
        RefreshMode mode = view.options().refreshMode() == RefreshMode.FULL ? RefreshMode.FULL : RefreshMode.INCREMENTAL;
        RefreshPlan plan = dryRuns.plan(catalog, view, mode, snapshots);
        if (plan.obstacle().isPresent() || plan.hasFrozenRows() || plan.compiled().plan().isVolatile() || !gains(plan)) {
            return Optional.empty();
        }
        Map<Input, Upstream> upstream = new HashMap<>();
        for (Map.Entry<Input.Source, MaterializedView> source : DryRuns.upstreamOf(catalog, plan).entrySet()) {
            TableChange change = plan.sources().get(source.getKey());
            Optional<Upstream> read = upstream(source.getValue())
                    .filter(_ -> change.previous().stream().allMatch(id -> OwnedRows.include(source.getValue(), change.table(), id)));
            if (read.isEmpty()) {
                return Optional.empty();
            }
            upstream.put(source.getKey(), read.get());
        }
        return Optional.of(new Derivation(plan, new ReaderInputs(plan.inputs(catalog.name()), upstream)));
    }

    private Optional<Upstream> upstream(MaterializedView view)
    {
        // The first entry also ends a cycle
        if (planned.putIfAbsent(view.name(), Optional.empty()) == null) {
            planned.put(view.name(), dryRuns.storage(catalog, top, view).flatMap(storage -> freshness.check(catalog, view).getFreshness() == Freshness.FRESH
                    ? Optional.of(storage)
                    : derive(view).flatMap(derivation -> refreshed(storage, derivation))));
        }
        return planned.get(view.name());
    }

    private Optional<Upstream> refreshed(Upstream.Stored storage, Derivation derivation)
    {
        MaintenancePlan plan = derivation.plan().compiled().plan();
        long changedRows = 1 + derivation.plan().sources().keySet().stream().mapToLong(source -> derivation.inputs().change(source).rows()).sum();
        boolean hasNoFloats = plan.columns().stream().noneMatch(column -> column.type().isNested() || column.type().isOneOf("double", "real"));
        // The last digits of a floating aggregate depend on the order of its rows
        boolean repeatable = !plan.isAmbiguous() && hasNoFloats;
        return query(derivation, MaintenancePlan::currentRows).flatMap(current -> query(derivation, MaintenancePlan::pendingRows)
                .map(pending -> new Upstream.Refreshed(storage, derivation.plan().view().columnNames(), current, pending, changedRows, repeatable)));
    }

    private Optional<Query> query(Derivation derivation, BiFunction<MaintenancePlan, Inputs, Optional<Query>> rows)
    {
        CompiledView compiled = derivation.plan().compiled();
        return rows.apply(compiled.plan(), derivation.inputs())
                .map(query -> AccessChecks.addTo(query, compiled, catalog.name()))
                .filter(query -> Selects.evaluations(query, Table.class::isInstance) <= EngineProfile.MAX_SCANS_IN_QUERY);
    }

    @SuppressWarnings("ReferenceEquality")
    private boolean evaluatesSafely(Query query)
    {
        return planned.values().stream()
                .flatMap(Optional::stream)
                .allMatch(upstream -> !(upstream instanceof Upstream.Refreshed refreshed)
                        || refreshed.repeatable()
                        || Selects.evaluations(query, node -> node == refreshed.currentRows() || node == refreshed.pendingRows()) <= 1);
    }

    private boolean gains(RefreshPlan plan)
    {
        long sourceRows = plan.sources().values().stream().mapToLong(TableChange::rows).sum();
        if (sourceRows < CostModel.SMALL_INPUT_ROWS) {
            return true;
        }
        AssumedInputs inputs = new AssumedInputs(plan.inputs(catalog.name()));
        boolean isOneScan = plan.sources().size() == 1 && plan.stages().size() == 1;
        boolean onlyCopies = isOneScan && 2 * inputs.rows(new Input.State(MaintenancePlan.VIEW_STAGE)) > sourceRows;

        List<StageChoice.Costs> changed = Forecast.of(plan, inputs, CostModel.Surveyor.NONE).stages().stream()
                .flatMap(entry -> entry.choice().flatMap(StageChoice::costs).stream())
                .toList();
        double deltaWork = changed.stream().mapToDouble(costs -> costs.work().delta()).sum();
        double queryWork = plan.compiled().plan().stages().stream()
                .flatMap(stage -> stage.estimate(inputs, ImmutableMap.of()).stream())
                .mapToDouble(StageEstimate::query)
                .sum();
        // Work takes each lookup to scan its key. Times know from earlier refreshes how well it prunes, but include a statement for each stage
        long savedMillis = changed.stream().mapToLong(costs -> costs.recompute().minus(costs.delta().multipliedBy(DELTA_EVALUATIONS)).toMillis()).sum();
        return !onlyCopies && (DELTA_EVALUATIONS * deltaWork < queryWork || savedMillis > 0);
    }
}
