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
package io.trino.plugin.openivm.cost;

import com.google.common.collect.ImmutableMap;
import io.airlift.json.JsonCodec;
import io.airlift.json.JsonCodecFactory;
import io.openivm.rules.spi.MaintenancePlan;
import io.openivm.rules.spi.Stage;
import io.openivm.rules.spi.StageEstimate;
import io.openivm.state.record.Frontier;

import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

import static java.util.Objects.requireNonNull;

/**
 * The measurements of one view's stages, by their signatures. They are stored with its frontier, and only ever affect speed.
 */
public final class Timings
{
    private static final String ANNOTATION = "stageTimings";
    private static final JsonCodec<Map<String, StageTimings>> CODEC = new JsonCodecFactory().mapJsonCodec(String.class, StageTimings.class);
    // What planning and committing add to a statement's time on the processor
    private static final long OVERHEAD_MILLIS = 300;

    private final Map<String, StageTimings> stages;
    private final Map<String, Double> failures;

    /**
     * @param failures outlives this refresh, which may commit nothing
     */
    Timings(Optional<Frontier> frontier, Map<String, Double> failures)
    {
        this.stages = new ConcurrentHashMap<>(frontier.map(found -> found.annotations().get(ANNOTATION)).map(CODEC::fromJson).orElse(ImmutableMap.of()));
        this.failures = requireNonNull(failures, "failures is null");
    }

    public StageTimings of(Stage stage)
    {
        String signature = stage.stored().signature();
        StageTimings stored = stages.getOrDefault(signature, StageTimings.NONE);
        Double failedWork = failures.get(signature);
        return failedWork == null || stored.isLikelyToFail(failedWork) ? stored : stored.afterFailure(failedWork);
    }

    /**
     * @param cpu may have to wait, and is not asked of a quick stage
     */
    public void finished(Stage stage, StageChoice choice, StageEstimate work, Duration elapsed, Supplier<Duration> cpu)
    {
        // Waiting for a core that other statements hold says nothing about this one
        long millis = elapsed.toMillis() <= OVERHEAD_MILLIS ? elapsed.toMillis() : Math.min(elapsed.toMillis(), cpu.get().toMillis() + OVERHEAD_MILLIS);
        StageTimings before = of(stage);
        failures.remove(stage.stored().signature());
        stages.put(stage.stored().signature(), choice.computesAllRows()
                ? before.afterWhole(CostModel.workOf(choice.method(), work), millis, choice.costs().isPresent())
                : before.afterDelta(CostModel.workOf(choice.method(), work), work.reachedRows(), millis));
    }

    /**
     * Notes a delta that has run out of memory or time.
     */
    public void failed(Stage stage, StageEstimate work)
    {
        failures.merge(stage.stored().signature(), CostModel.workOf(Method.DELTA, work), Math::min);
    }

    public Map<String, String> toAnnotations(MaintenancePlan plan)
    {
        Map<String, StageTimings> current = new TreeMap<>();
        plan.stages().forEach(stage -> current.put(stage.stored().signature(), of(stage)));
        return ImmutableMap.of(ANNOTATION, CODEC.toJson(current));
    }
}
