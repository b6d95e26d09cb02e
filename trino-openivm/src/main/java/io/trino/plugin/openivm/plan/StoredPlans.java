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
package io.trino.plugin.openivm.plan;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import io.airlift.json.JsonCodec;
import io.airlift.json.JsonCodecFactory;
import io.openivm.rules.spi.MaintenancePlan;
import io.openivm.rules.spi.StateChoice;
import io.openivm.rules.spi.StateOption;
import io.openivm.rules.spi.StoredPlan;
import io.openivm.rules.spi.StoredStage;
import io.openivm.state.record.Frontier;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * The plan that a frontier's rows and state were written by.
 */
public final class StoredPlans
{
    private static final String ANNOTATION = "plan";
    private static final JsonCodec<Stages> CODEC = new JsonCodecFactory().jsonCodec(Stages.class);

    public record Stages(List<Entry> stages, Optional<List<Choice>> choices) {}

    public record Entry(String name, String signature, String rows, Map<String, String> columns, List<String> lookupFields) {}

    public record Choice(String option, String site, String subject, boolean taken, Optional<Double> gain, String reason) {}

    private StoredPlans() {}

    public static boolean isRecordedIn(Frontier frontier)
    {
        return frontier.annotations().containsKey(ANNOTATION);
    }

    /**
     * False if the planner is known to have had no option for the query.
     */
    public static boolean mayHaveChoices(Frontier frontier)
    {
        return !isRecordedIn(frontier) || CODEC.fromJson(frontier.annotations().get(ANNOTATION)).choices().filter(List::isEmpty).isEmpty();
    }

    /**
     * @param query the plan of the query that the frontier is of. Stored format 1 has no plan, so there it is worked out from the query
     */
    public static StoredPlan of(Frontier frontier, Supplier<MaintenancePlan> query)
    {
        if (!isRecordedIn(frontier)) {
            return query.get().inFormat1(frontier.planSignature());
        }
        Stages stored = CODEC.fromJson(frontier.annotations().get(ANNOTATION));
        return new StoredPlan(
                Lists.transform(stored.stages(), StoredPlans::fromStored),
                stored.choices().map(choices -> choices.stream().flatMap(choice -> fromStored(choice).stream()).toList()));
    }

    public static Map<String, String> toAnnotations(StoredPlan plan)
    {
        List<Entry> stages = Lists.transform(
                plan.stages(),
                stage -> new Entry(stage.name(), stage.signature(), stage.rows(), stage.columns(), stage.lookupFields()));
        return ImmutableMap.of(ANNOTATION, CODEC.toJson(new Stages(stages, plan.choices().map(choices -> Lists.transform(choices, StoredPlans::toStored)))));
    }

    private static StoredStage fromStored(Entry stage)
    {
        return new StoredStage(stage.name(), stage.signature(), stage.rows(), stage.columns(), stage.lookupFields());
    }

    // Empty for an option of a later release
    private static Optional<StateChoice> fromStored(Choice choice)
    {
        return StateOption.ofCode(choice.option())
                .map(option -> new StateChoice(option, choice.site(), choice.subject(), choice.taken(), choice.gain(), choice.reason()));
    }

    private static Choice toStored(StateChoice choice)
    {
        return new Choice(choice.option().code(), choice.site(), choice.subject(), choice.isTaken(), choice.gain(), choice.reason());
    }
}
