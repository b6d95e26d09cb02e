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
package io.openivm.rules.planner;

import com.google.common.collect.ImmutableMap;
import io.openivm.rules.spi.Carryover;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.StoredPlan;
import io.openivm.rules.spi.StoredStage;
import io.openivm.rules.stage.CompiledStage;

import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

import static java.util.Comparator.comparingInt;

/**
 * Works out what each stage can take over from a stored plan. Earlier rows are of use only together with the earlier version
 * of everything that they were computed from, since that is what a delta is relative to.
 */
public final class Carryovers
{
    private Carryovers() {}

    public static Map<String, Carryover> of(StageGraph graph, StoredPlan stored, Predicate<StoredStage> isIntact, Predicate<Input.Source> sourceHasPast)
    {
        Map<String, Carryover> carryovers = new LinkedHashMap<>();
        Set<Input> stagesWithPast = new HashSet<>();
        for (CompiledStage stage : graph.stages()) {
            boolean inputsHavePast = stage.inputs().stream().allMatch(input -> switch (input) {
                case Input.Source source -> sourceHasPast.test(source);
                case Input.State state -> stagesWithPast.contains(state);
                case Input.External _ -> true;
            });
            Carryover carryover = of(stage, stored, isIntact, inputsHavePast);
            carryovers.put(stage.name(), carryover);

            boolean hasPast = switch (carryover) {
                case Carryover.Kept _, Carryover.Outdated _, Carryover.Restored _ -> true;
                // The table that it is converted from may not be the one that its readers saw
                case Carryover.Converted _ -> stage.isRepeatable();
                case Carryover.None _ -> false;
            };
            if (hasPast) {
                stagesWithPast.add(new Input.State(stage.name()));
            }
        }
        return ImmutableMap.copyOf(carryovers);
    }

    private static Carryover of(CompiledStage stage, StoredPlan stored, Predicate<StoredStage> isIntact, boolean inputsHavePast)
    {
        Optional<StoredStage> same = stored.stages().stream().filter(stage.stored()::hasTableOf).findFirst();
        if (same.filter(isIntact).isPresent()) {
            return inputsHavePast ? new Carryover.Kept(same.orElseThrow()) : new Carryover.Outdated(same.orElseThrow());
        }
        if (!inputsHavePast) {
            return new Carryover.None();
        }
        Optional<StoredStage> origin = stored.stages().stream()
                .filter(stage::canConvert)
                .filter(isIntact)
                .min(comparingInt(candidate -> candidate.columns().size()));
        if (origin.isPresent()) {
            return new Carryover.Converted(origin.orElseThrow());
        }
        return same.isPresent() && !stage.stored().isView() && stage.isRepeatable() ? new Carryover.Restored() : new Carryover.None();
    }
}
