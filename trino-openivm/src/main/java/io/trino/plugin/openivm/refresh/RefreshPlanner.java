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
package io.trino.plugin.openivm.refresh;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.inject.Inject;
import io.openivm.rules.spi.Strategy;
import io.openivm.state.record.Frontier;
import io.openivm.state.record.StatePosition;
import io.openivm.state.record.StoredColumn;
import io.trino.plugin.openivm.plan.CompiledView;
import io.trino.plugin.openivm.source.Inspection;
import io.trino.plugin.openivm.source.Inspector;
import io.trino.plugin.openivm.source.ReasonCode;
import io.trino.plugin.openivm.source.SourceSnapshots;
import io.trino.plugin.openivm.source.TableChange;
import io.trino.plugin.openivm.view.MaterializedView;
import io.trino.plugin.openivm.view.RefreshMode;
import io.trino.plugin.openivm.view.ViewCatalog;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

import static io.openivm.rules.spi.MaintenancePlan.VIEW_STAGE;
import static java.util.Objects.requireNonNull;

/**
 * Decides between the delta plan and a rebuild. It writes nothing.
 */
public class RefreshPlanner
{
    private final Inspector inspector;

    @Inject
    public RefreshPlanner(Inspector inspector)
    {
        this.inspector = requireNonNull(inspector, "inspector is null");
    }

    /**
     * @param mode with {@code INCREMENTAL}, the result is a rebuild only if it must be
     */
    public RefreshPlan plan(ViewCatalog catalog, Inspection inspection, CompiledView compiled, RefreshMode mode, SourceSnapshots snapshots)
    {
        MaterializedView view = inspection.view();
        Map<String, TableChange> stages = new HashMap<>();
        Decision decision = requiredRebuild(inspection, compiled, mode)
                .or(() -> openStages(catalog, view, stages))
                .orElseGet(() -> CostModel.choose(Timings.of(view), CostModel.Workload.of(inspection.sources().values(), compiled.plan()), mode == RefreshMode.AUTO && !overstatesChange(catalog, inspection)));
        if (decision.method() == Decision.Method.FULL) {
            return rebuild(catalog, inspection, compiled, decision, snapshots);
        }
        return new RefreshPlan(view, compiled, decision, inspection.sources(), stages, inspection.clock());
    }

    RefreshPlan rebuild(ViewCatalog catalog, Inspection inspection, CompiledView compiled, Decision decision, SourceSnapshots snapshots)
    {
        return new RefreshPlan(inspection.view(), compiled, decision, inspector.currentSources(catalog, inspection, compiled, snapshots), ImmutableMap.of(), inspection.clock());
    }

    private static Optional<Decision> requiredRebuild(Inspection inspection, CompiledView compiled, RefreshMode mode)
    {
        Optional<Frontier> frontier = inspection.view().frontier();
        if (frontier.isPresent() && mode == RefreshMode.FULL) {
            return Optional.of(Decision.full(ReasonCode.REQUESTED, "The mode is full"));
        }
        if (frontier.isPresent() && compiled.plan().strategy() == Strategy.FULL) {
            return Optional.of(Decision.full(ReasonCode.STRATEGY, compiled.plan().reason().orElseThrow()));
        }
        if (inspection.obstacle().isPresent()) {
            return inspection.obstacle().map(obstacle -> Decision.full(obstacle.code(), obstacle.reason()));
        }
        if (!frontier.orElseThrow().planSignature().equals(compiled.plan().signature()) ||
                !inspection.sources().keySet().equals(compiled.sources().keySet()) ||
                !StoredColumn.of(inspection.view().stored().table().properties()).equals(compiled.viewColumns())) {
            return Optional.of(Decision.full(ReasonCode.PLAN_CHANGED, "The view now compiles to a plan that cannot carry on from the stored rows"));
        }
        return Optional.empty();
    }

    // A rebuild would pass every row on in turn, where the delta plan passes on the net change. One that was for cost did change much.
    private static boolean overstatesChange(ViewCatalog catalog, Inspection inspection)
    {
        return Maps.filterValues(inspection.sources(), TableChange::isRebuiltView).keySet().stream()
                .flatMap(source -> catalog.localName(source.name()).flatMap(catalog::find).stream())
                .anyMatch(upstream -> Timings.of(upstream).rebuildsForCost() == 0);
    }

    private static Optional<Decision> openStages(ViewCatalog catalog, MaterializedView view, Map<String, TableChange> stages)
    {
        stages.put(VIEW_STAGE, TableChange.none(view.stored().table(), view.stored().intactSnapshot()));
        for (Map.Entry<String, StatePosition> state : view.frontier().orElseThrow().states().entrySet()) {
            Optional<TableChange> table = catalog.stateTable(view.name(), state.getValue())
                    .map(found -> TableChange.none(found, state.getValue().resolve(found)))
                    .filter(found -> found.current().isPresent());
            if (table.isEmpty()) {
                return Optional.of(Decision.full(ReasonCode.STATE_LOST, "The state table of stage %s was dropped or changed by something other than a refresh".formatted(state.getKey())));
            }
            stages.put(state.getKey(), table.get());
        }
        return Optional.empty();
    }
}
