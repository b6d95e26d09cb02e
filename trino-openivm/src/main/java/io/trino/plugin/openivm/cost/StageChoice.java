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

import io.openivm.rules.spi.StageEstimate;

import java.time.Duration;
import java.util.Optional;

import static java.util.Objects.requireNonNull;

/**
 * How a stage is brought up to date.
 *
 * @param costs present where there was a choice
 */
public record StageChoice(Method method, Optional<Costs> costs)
{
    /**
     * @param recompute by the better of the methods that compute all rows
     */
    public record Costs(Duration delta, Duration recompute, StageEstimate work) {}

    public StageChoice
    {
        requireNonNull(method, "method is null");
        requireNonNull(costs, "costs is null");
    }

    public static StageChoice of(Method method)
    {
        return new StageChoice(method, Optional.empty());
    }

    public boolean computesAllRows()
    {
        return method == Method.RECOMPUTE || method == Method.REBUILD;
    }
}
