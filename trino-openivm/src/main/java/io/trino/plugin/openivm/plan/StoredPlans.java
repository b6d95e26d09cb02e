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
import io.openivm.rules.spi.StoredPlan;
import io.openivm.rules.spi.StoredStage;
import io.openivm.state.record.Frontier;

import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * The plan that a frontier's rows and state were written by.
 */
public final class StoredPlans
{
    private static final String ANNOTATION = "plan";
    private static final JsonCodec<Stages> CODEC = new JsonCodecFactory().jsonCodec(Stages.class);

    public record Stages(List<Entry> stages) {}

    public record Entry(String name, String signature, String rows, Map<String, String> columns, List<String> lookupFields) {}

    private StoredPlans() {}

    public static boolean isRecordedIn(Frontier frontier)
    {
        return frontier.annotations().containsKey(ANNOTATION);
    }

    /**
     * @param query the plan of the query that the frontier is of. Stored format 1 has no plan, so there it is worked out from the query
     */
    public static StoredPlan of(Frontier frontier, Supplier<MaintenancePlan> query)
    {
        if (!isRecordedIn(frontier)) {
            return query.get().inFormat1(frontier.planSignature());
        }
        return new StoredPlan(Lists.transform(CODEC.fromJson(frontier.annotations().get(ANNOTATION)).stages(), stage ->
                new StoredStage(stage.name(), stage.signature(), stage.rows(), stage.columns(), stage.lookupFields())));
    }

    public static Map<String, String> toAnnotations(StoredPlan plan)
    {
        List<Entry> stages = Lists.transform(
                plan.stages(),
                stage -> new Entry(stage.name(), stage.signature(), stage.rows(), stage.columns(), stage.lookupFields()));
        return ImmutableMap.of(ANNOTATION, CODEC.toJson(new Stages(stages)));
    }
}
