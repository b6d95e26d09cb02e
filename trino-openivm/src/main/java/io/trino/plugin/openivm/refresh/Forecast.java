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

import com.google.common.collect.ImmutableList;
import io.openivm.rules.spi.Carryover;
import io.openivm.rules.spi.Change;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.Stage;
import io.openivm.rules.spi.StageStatement;
import io.openivm.rules.spi.Version;
import io.trino.plugin.openivm.cost.AssumedInputs;
import io.trino.plugin.openivm.cost.CostModel;
import io.trino.plugin.openivm.cost.Method;
import io.trino.plugin.openivm.cost.StageChoice;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

import static java.util.Objects.requireNonNull;

/**
 * What a refresh would do, without running its stages: each is taken to change as it is estimated to.
 */
public record Forecast(Decision decision, List<Entry> stages)
{
    /**
     * @param choice empty, like the statement, if no input of the stage has changed
     */
    public record Entry(Stage stage, Optional<StageChoice> choice, Optional<StageStatement> statement) {}

    public Forecast
    {
        requireNonNull(decision, "decision is null");
        stages = ImmutableList.copyOf(stages);
    }

    /**
     * The snapshot that a statement would write has no id yet, so later statements are shown reading the present one.
     */
    public static Forecast of(RefreshPlan plan, AssumedInputs inputs, CostModel.Surveyor surveyor)
    {
        CostModel.Surveyor ofKnownChanges = (stage, survey) ->
                stage.inputs().stream().anyMatch(inputs::isChangeAssumed) ? Optional.empty() : surveyor.run(stage, survey);
        List<Entry> stages = new ArrayList<>();
        Map<String, StageChoice> choices = new HashMap<>();
        for (Stage stage : plan.freeze().stages()) {
            Entry entry = forecast(plan, stage, inputs, ofKnownChanges);
            stages.add(entry);
            entry.choice().ifPresent(choice -> choices.put(stage.name(), choice));
        }
        return new Forecast(plan.decision(choices), stages);
    }

    private static Entry forecast(RefreshPlan plan, Stage stage, AssumedInputs inputs, CostModel.Surveyor surveyor)
    {
        Input state = new Input.State(stage.name());
        Carryover carryover = plan.stages().get(stage.name()).carryover();
        // Stages above one that has no table of its own yet are shown over its query
        if (plan.obstacle().isPresent() && !(carryover instanceof Carryover.Kept && stage.inputs().stream().noneMatch(inputs::isChangeAssumed))) {
            StageStatement statement = stage.rebuild(inputs, Version.CURRENT);
            inputs.assumeContents(state, statement.query());
            Method method = switch (carryover) {
                case Carryover.Kept _ -> Method.DELTA;
                case Carryover.Converted _ -> Method.CONVERT;
                case Carryover.Restored _ -> Method.RESTORE;
                case Carryover.Outdated _, Carryover.None _ -> Method.REBUILD;
            };
            return new Entry(stage, Optional.of(StageChoice.of(method)), Optional.of(statement));
        }

        Optional<StageStatement> update = stage.update(inputs);
        if (update.isEmpty()) {
            return new Entry(stage, Optional.empty(), Optional.empty());
        }
        StageChoice choice = plan.choose(stage, inputs, surveyor);
        StageStatement statement = switch (choice.method()) {
            case RECOMPUTE -> stage.recompute(inputs);
            case REBUILD -> stage.rebuild(inputs, Version.CURRENT);
            default -> update.get();
        };
        long rows = 1 + choice.costs().map(costs -> choice.method() == Method.REBUILD ? costs.work().rows() : costs.work().changedRows() / 2).orElse(0L);
        inputs.assumeChange(state, new Change(rows, rows, false));
        return new Entry(stage, Optional.of(choice), Optional.of(statement));
    }
}
