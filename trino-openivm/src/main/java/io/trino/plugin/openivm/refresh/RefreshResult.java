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
import io.trino.plugin.openivm.client.StatementProgress;
import io.trino.plugin.openivm.cost.StageChoice;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

import static java.util.Objects.requireNonNull;

/**
 * @param steps every step that finished, in attempts that were given up too
 */
public record RefreshResult(Decision decision, long rowsAdded, long rowsRemoved, List<Step> steps)
{
    public static final String COMMIT_STEP = "commit";

    public RefreshResult
    {
        requireNonNull(decision, "decision is null");
        steps = ImmutableList.copyOf(steps);
    }

    public record Step(String name, Instant startedAt, Duration elapsed, Optional<StageChoice> choice, Optional<StatementProgress> statement) {}
}
