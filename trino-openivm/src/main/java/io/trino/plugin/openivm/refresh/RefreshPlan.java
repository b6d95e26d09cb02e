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
import io.openivm.rules.spi.Input;
import io.trino.plugin.openivm.plan.CompiledView;
import io.trino.plugin.openivm.source.PlanInputs;
import io.trino.plugin.openivm.source.TableChange;
import io.trino.plugin.openivm.view.MaterializedView;

import java.time.Instant;
import java.util.Map;

import static java.util.Objects.requireNonNull;

/**
 * What a refresh is about to do.
 *
 * @param sources for a rebuild, with no changes
 * @param stages for an incremental refresh, each stage's table at the snapshot that the frontier records
 */
public record RefreshPlan(
        MaterializedView view,
        CompiledView compiled,
        Decision decision,
        Map<Input.Source, TableChange> sources,
        Map<String, TableChange> stages,
        Instant clock)
{
    public RefreshPlan
    {
        requireNonNull(view, "view is null");
        requireNonNull(compiled, "compiled is null");
        requireNonNull(decision, "decision is null");
        sources = ImmutableMap.copyOf(sources);
        stages = ImmutableMap.copyOf(stages);
        requireNonNull(clock, "clock is null");
    }

    public boolean isRebuild()
    {
        return decision.method() == Decision.Method.FULL;
    }

    /**
     * The inputs before any stage has run.
     */
    public PlanInputs inputs(String catalogName)
    {
        PlanInputs inputs = new PlanInputs(catalogName, view, sources, clock);
        stages.forEach(inputs::setStage);
        return inputs;
    }
}
