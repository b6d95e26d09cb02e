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
package io.openivm.rules.spi;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Streams;

import java.util.List;
import java.util.Optional;

/**
 * A plan as a value: all that a later compilation needs in order to reach the same stages, and to recognize their tables.
 *
 * @param choices absent if it was stored by a release that made none, and so took no option
 */
public record StoredPlan(List<StoredStage> stages, Optional<List<StateChoice>> choices)
{
    public static final StoredPlan NONE = new StoredPlan(ImmutableList.of(), Optional.of(ImmutableList.of()));

    public StoredPlan
    {
        stages = ImmutableList.copyOf(stages);
        choices = choices.map(ImmutableList::copyOf);
    }

    public StoredPlan(List<StoredStage> stages)
    {
        this(stages, Optional.empty());
    }

    /**
     * Whether the other plan has the same stages, under the same names and in the same tables.
     */
    public boolean hasTablesOf(StoredPlan other)
    {
        return stages.size() == other.stages.size() && Streams.zip(
                        stages.stream(),
                        other.stages.stream(),
                        (stage, counterpart) -> stage.name().equals(counterpart.name()) && stage.hasTableOf(counterpart))
                .allMatch(same -> same);
    }
}
