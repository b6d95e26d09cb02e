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
import io.openivm.rules.bind.RowPredicate;
import io.openivm.rules.constraint.Expectations;
import io.openivm.rules.constraint.Freeze;
import io.openivm.rules.spi.Carryover;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.Inputs;
import io.openivm.rules.spi.Stage;
import io.openivm.state.diff.SnapshotFiles;
import io.trino.plugin.openivm.cost.CostModel;
import io.trino.plugin.openivm.cost.StageChoice;
import io.trino.plugin.openivm.cost.Timings;
import io.trino.plugin.openivm.plan.CompiledView;
import io.trino.plugin.openivm.source.PlanInputs;
import io.trino.plugin.openivm.source.ReasonCode;
import io.trino.plugin.openivm.source.TableChange;
import io.trino.plugin.openivm.view.MaterializedView;
import io.trino.sql.tree.Query;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

import static java.util.Objects.requireNonNull;

/**
 * What a refresh is about to do.
 *
 * @param obstacle why some or all of the stages cannot apply their delta
 * @param sources those without a known past have no changes
 * @param freeze has the stages to run
 * @param choosesByCost whether a stage may compute all its rows where that is quicker
 */
public record RefreshPlan(
        MaterializedView view,
        CompiledView compiled,
        Optional<Decision> obstacle,
        Map<Input.Source, TableChange> sources,
        Map<String, StageStart> stages,
        Freeze freeze,
        boolean choosesByCost,
        Timings timings,
        Instant clock,
        SnapshotFiles files)
{
    public RefreshPlan
    {
        requireNonNull(view, "view is null");
        requireNonNull(compiled, "compiled is null");
        requireNonNull(obstacle, "obstacle is null");
        sources = ImmutableMap.copyOf(sources);
        stages = ImmutableMap.copyOf(stages);
        requireNonNull(freeze, "freeze is null");
        requireNonNull(timings, "timings is null");
        requireNonNull(clock, "clock is null");
        requireNonNull(files, "files is null");
    }

    /**
     * Whether any stage goes on from earlier rows.
     */
    boolean usesEarlierRows()
    {
        return stages.values().stream().anyMatch(start -> !(start.carryover() instanceof Carryover.None));
    }

    /**
     * The view's rows after the refresh, from its sources and its frozen rows.
     */
    public Query recompute(Inputs inputs)
    {
        return freeze.recompute(inputs);
    }

    /**
     * Whether the view is anything but the rows of its query, before or after the refresh.
     */
    public boolean hasFrozenRows()
    {
        return freeze.keptRows().isPresent() || freeze.thaws();
    }

    Expectations expectations()
    {
        return new Expectations(view.options().expectations().stream().map(RowPredicate::parse).toList(), freeze.keptRows());
    }

    List<Stage> keptReaders(Stage stage)
    {
        return Carryover.keptReaders(stage, freeze.stages(), name -> stages.get(name).carryover());
    }

    /**
     * The inputs before any stage has run.
     */
    public PlanInputs inputs(String catalogName)
    {
        PlanInputs inputs = new PlanInputs(catalogName, view, compiled.plan().stages(), sources, clock, files);
        stages.forEach((name, start) -> start.table().ifPresent(table -> inputs.setStage(name, table)));
        return inputs;
    }

    /**
     * For a stage that has earlier rows, and some input that has changed.
     */
    StageChoice choose(Stage stage, Inputs inputs, CostModel.Surveyor surveyor)
    {
        boolean readsRebuiltView = stage.inputs().stream().map(sources::get).anyMatch(source -> source != null && source.isRebuiltView());
        CostModel model = new CostModel(stage, inputs, timings.of(stage), readsRebuiltView);
        if (!stages.get(stage.name()).carryover().allowsDelta() || stage.isOutdated(inputs)) {
            return model.whole();
        }
        return choosesByCost ? model.choose(surveyor) : model.delta();
    }

    /**
     * The refresh as a whole. It counts as full if a stage went over all the rows of a source.
     *
     * @param choices for the stages that had anything to do
     */
    Decision decision(Map<String, StageChoice> choices)
    {
        List<String> whole = compiled.plan().stages().stream()
                .map(Stage::name)
                .filter(name -> choices.containsKey(name) && choices.get(name).computesAllRows())
                .toList();
        String computed = whole.isEmpty() ? "no stage was computed anew" : "computed anew: " + String.join(", ", whole);
        if (obstacle.isPresent()) {
            return usesEarlierRows() ? Decision.full(obstacle.get().code(), obstacle.get().reason() + "; " + computed) : obstacle.get();
        }

        List<StageChoice.Costs> costs = choices.values().stream().flatMap(choice -> choice.costs().stream()).toList();
        Decision.Estimates estimates = new Decision.Estimates(
                costs.stream().map(StageChoice.Costs::delta).reduce(Duration.ZERO, Duration::plus),
                costs.stream().map(StageChoice.Costs::recompute).reduce(Duration.ZERO, Duration::plus));
        String reason = "%s of %s source rows changed; estimated %s ms incrementally and %s ms in full".formatted(
                sources.values().stream().mapToLong(source -> source.diff().estimatedRows()).sum(),
                sources.values().stream().mapToLong(TableChange::rows).sum(),
                estimates.incremental().toMillis(),
                estimates.full().toMillis());
        reason += whole.isEmpty() ? "" : "; " + computed;
        reason += freeze.thaws() ? "; rows that are no longer frozen were computed anew" : "";
        List<Stage> overSources = compiled.plan().stages().stream()
                .filter(stage -> whole.contains(stage.name()) && stage.inputs().stream().anyMatch(Input.Source.class::isInstance))
                .toList();
        if (overSources.isEmpty()) {
            return new Decision(Decision.Method.INCREMENTAL, ReasonCode.SOURCES_CHANGED, reason, Optional.of(estimates));
        }
        return overSources.stream().allMatch(stage -> choices.get(stage.name()).costs().isEmpty())
                ? Decision.full(ReasonCode.DATE_CHANGED, "The day has turned; " + computed)
                : new Decision(Decision.Method.FULL, ReasonCode.COST, reason, Optional.of(estimates));
    }
}
