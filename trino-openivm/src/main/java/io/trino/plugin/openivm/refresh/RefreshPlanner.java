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
import io.openivm.rules.bind.RowPredicate;
import io.openivm.rules.constraint.Freeze;
import io.openivm.rules.spi.Carryover;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.Stage;
import io.openivm.rules.spi.StoredPlan;
import io.openivm.rules.spi.StoredStage;
import io.openivm.rules.spi.Strategy;
import io.openivm.state.diff.SnapshotFiles;
import io.openivm.state.record.Frontier;
import io.openivm.state.record.Inheritance;
import io.openivm.state.record.StoredColumn;
import io.trino.plugin.openivm.base.Concurrently;
import io.trino.plugin.openivm.cost.Measurements;
import io.trino.plugin.openivm.plan.CompiledView;
import io.trino.plugin.openivm.plan.PlanCache;
import io.trino.plugin.openivm.plan.StoredPlans;
import io.trino.plugin.openivm.source.Inspection;
import io.trino.plugin.openivm.source.Inspector;
import io.trino.plugin.openivm.source.ReasonCode;
import io.trino.plugin.openivm.source.SourceSnapshots;
import io.trino.plugin.openivm.source.TableChange;
import io.trino.plugin.openivm.view.MaterializedView;
import io.trino.plugin.openivm.view.RefreshMode;
import io.trino.plugin.openivm.view.ViewCatalog;
import org.apache.iceberg.BaseTable;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.function.Predicate;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static io.openivm.rules.spi.MaintenancePlan.VIEW_STAGE;
import static java.util.Objects.requireNonNull;

/**
 * Finds what each stage can start from. It writes nothing.
 */
public class RefreshPlanner
{
    private static final Decision PLAN_CHANGED = Decision.full(
            ReasonCode.PLAN_CHANGED,
            "The view now compiles to a plan that cannot carry on from all that is stored");

    private final Inspector inspector;
    private final PlanCache plans;
    private final Measurements measurements;
    private final SnapshotFiles files;

    @Inject
    public RefreshPlanner(Inspector inspector, PlanCache plans, Measurements measurements, SnapshotFiles files)
    {
        this.files = requireNonNull(files, "files is null");
        this.inspector = requireNonNull(inspector, "inspector is null");
        this.plans = requireNonNull(plans, "plans is null");
        this.measurements = requireNonNull(measurements, "measurements is null");
    }

    public RefreshPlan plan(ViewCatalog catalog, Inspection inspection, CompiledView query, RefreshMode mode, SourceSnapshots snapshots)
    {
        return plan(catalog, inspection, query, mode, snapshots, Optional.empty());
    }

    /**
     * @param thaw the frozen rows to replace with the query's
     */
    RefreshPlan plan(ViewCatalog catalog, Inspection inspection, CompiledView query, RefreshMode mode, SourceSnapshots snapshots, Optional<RowPredicate> thaw)
    {
        MaterializedView view = inspection.view();
        Optional<Decision> whole = wholeRebuild(query, mode);
        if (whole.isPresent() || !inspection.trustsSignatures()) {
            Decision decision = whole.filter(_ -> view.frontier().isPresent()).or(() -> obstacleOf(inspection)).orElseThrow();
            return rebuild(catalog, inspection, query, decision, snapshots, thaw);
        }

        StoredPlan stored = StoredPlans.of(view.lastFrontier().orElseThrow(), query::plan);
        return resume(catalog, inspection, stored, plans.replan(catalog, query, stored, view.options().choicePolicy()), mode, snapshots, thaw);
    }

    /**
     * Takes over what the stages of the compiled view can use of the stored ones.
     */
    RefreshPlan resume(
            ViewCatalog catalog,
            Inspection inspection,
            StoredPlan stored,
            CompiledView compiled,
            RefreshMode mode,
            SourceSnapshots snapshots,
            Optional<RowPredicate> thaw)
    {
        MaterializedView view = inspection.view();
        Frontier frontier = view.lastFrontier().orElseThrow();
        // The catalog keeps them for the stages to open
        Concurrently.map(frontier.states().values(), position -> catalog.stateTable(view.name(), position));
        Map<String, Optional<TableChange>> tables = new HashMap<>();
        Function<StoredStage, Optional<TableChange>> tableOf = stage -> tables.computeIfAbsent(stage.name(), _ -> open(catalog, view, frontier, stage));
        Predicate<Input.Source> hasPast = source -> inspection.changeOf(source).isPresent();
        Function<StoredPlan, Map<String, Carryover>> carryOver = usable -> ImmutableMap.copyOf(Maps.transformEntries(
                compiled.plan().carryOver(usable, stage -> tableOf.apply(stage).isPresent(), hasPast),
                (name, carryover) -> name.equals(VIEW_STAGE) ? ofViewTable(view, compiled, carryover) : carryover));
        Map<String, Carryover> possible = carryOver.apply(stored);
        Optional<Decision> missing = missingStage(compiled, stored, possible, stage -> tableOf.apply(stage).isEmpty())
                .or(() -> Optional.of(PLAN_CHANGED).filter(_ -> Freezes.needsMoreState(view, compiled.plan(), possible)));
        Map<String, Carryover> carryovers = missing.isEmpty() ? possible : Freezes.afterBreak(view, compiled.plan(), inspection.clock(), stored, carryOver);
        Map<String, StageStart> stages = ImmutableMap.copyOf(Maps.transformEntries(carryovers, (name, carryover) -> carryover instanceof Carryover.None
                ? fromNothing(view, name)
                : new StageStart(carryover, carryover.origin().flatMap(tableOf), carryover.origin().map(origin -> frontier.states().get(origin.name())))));

        Map<Input.Source, TableChange> sources = Maps.toMap(compiled.sources().keySet(), source ->
                inspection.changeOf(source).orElseGet(() -> inspector.currentSource(catalog, inspection, source, snapshots)));
        Freeze freeze = Freezes.plan(catalog.name(), view, compiled, inspection.clock(), thaw, missing.isEmpty());
        Optional<Decision> obstacle = obstacleOf(inspection).or(() -> missing);
        return new RefreshPlan(view, compiled, obstacle, sources, stages, freeze, mode == RefreshMode.AUTO, measurements.of(view), inspection.clock(), files);
    }

    /**
     * Takes nothing over but frozen rows, and makes every choice anew.
     */
    RefreshPlan rebuild(
            ViewCatalog catalog,
            Inspection inspection,
            CompiledView query,
            Decision decision,
            SourceSnapshots snapshots,
            Optional<RowPredicate> thaw)
    {
        CompiledView compiled = plans.replan(catalog, query, StoredPlan.NONE, inspection.view().options().choicePolicy());
        return new RefreshPlan(
                inspection.view(),
                compiled,
                Optional.of(decision),
                Maps.toMap(compiled.sources().keySet(), source -> inspector.currentSource(catalog, inspection, source, snapshots)),
                compiled.plan().stages().stream().collect(toImmutableMap(Stage::name, stage -> fromNothing(inspection.view(), stage.name()))),
                Freezes.plan(catalog.name(), inspection.view(), compiled, inspection.clock(), thaw, false),
                false,
                measurements.of(inspection.view()),
                inspection.clock(),
                files);
    }

    private static Optional<Decision> obstacleOf(Inspection inspection)
    {
        return inspection.obstacle().map(obstacle -> Decision.full(obstacle.code(), obstacle.reason()));
    }

    private static StageStart fromNothing(MaterializedView view, String stage)
    {
        return new StageStart(new Carryover.None(), stage.equals(VIEW_STAGE) ? Freezes.storedRows(view) : Optional.empty(), Optional.empty());
    }

    private static Optional<Decision> wholeRebuild(CompiledView compiled, RefreshMode mode)
    {
        if (mode == RefreshMode.FULL) {
            return Optional.of(Decision.full(ReasonCode.REQUESTED, "The mode is full"));
        }
        return compiled.plan().reason().filter(_ -> compiled.plan().strategy() == Strategy.FULL).map(reason -> Decision.full(ReasonCode.STRATEGY, reason));
    }

    // The rows of a replaced view are in a snapshot that its table no longer goes on from
    private static Carryover ofViewTable(MaterializedView view, CompiledView compiled, Carryover carryover)
    {
        boolean goesOn = view.frontier().isPresent() && StoredColumn.of(view.stored().table().properties()).equals(compiled.viewColumns());
        return switch (carryover) {
            case Carryover.Kept kept when !goesOn -> new Carryover.Converted(kept.stage());
            case Carryover.Outdated _ -> new Carryover.None();
            default -> carryover;
        };
    }

    private static Optional<Decision> missingStage(CompiledView compiled, StoredPlan stored, Map<String, Carryover> carryovers, Predicate<StoredStage> isLost)
    {
        return compiled.plan().stages().stream()
                .filter(stage -> !(carryovers.get(stage.name()) instanceof Carryover.Kept))
                .findFirst()
                .map(stage -> stored.stages().stream().filter(stage.stored()::hasTableOf).anyMatch(isLost) ? stateLost(stage) : PLAN_CHANGED);
    }

    private static Decision stateLost(Stage stage)
    {
        String reason = "The state table of stage %s was dropped or changed by something other than a refresh".formatted(stage.name());
        return Decision.full(ReasonCode.STATE_LOST, reason);
    }

    private static Optional<TableChange> open(ViewCatalog catalog, MaterializedView view, Frontier frontier, StoredStage stage)
    {
        BaseTable own = view.stored().table();
        Optional<TableChange> table;
        if (!stage.isView()) {
            table = Optional.ofNullable(frontier.states().get(stage.name()))
                    .flatMap(position -> catalog.stateTable(view.name(), position).map(found -> TableChange.none(found, position.resolve(found))));
        }
        else if (view.frontier().isPresent()) {
            table = Optional.of(TableChange.none(own, view.stored().intactSnapshot()));
        }
        else {
            Inheritance inherited = view.stored().record().inherited().orElseThrow();
            table = inherited.open(own).map(earlier -> TableChange.none(earlier, OptionalLong.of(inherited.snapshot().orElseThrow().id())));
        }
        return table.filter(found -> found.current().isPresent());
    }
}
