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

import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * What a stage can take over from the last refresh, which may have been of another query or have lost a table since.
 */
public sealed interface Carryover
{
    /**
     * The stored stage whose table the refresh binds to this stage's name at first.
     */
    Optional<StoredStage> origin();

    /**
     * Whether there are earlier rows, and the changes of all inputs since then.
     */
    default boolean allowsDelta()
    {
        return this instanceof Kept || this instanceof Converted || this instanceof Restored;
    }

    /**
     * The stages that read one, or none unless they are all {@link Kept}.
     */
    static List<Stage> keptReaders(Stage stage, List<Stage> stages, Function<String, Carryover> carryovers)
    {
        List<Stage> readers = stages.stream().filter(reader -> reader.inputs().contains(new Input.State(stage.name()))).toList();
        return readers.stream().allMatch(reader -> carryovers.apply(reader.name()) instanceof Kept) ? readers : ImmutableList.of();
    }

    /**
     * It carries on in its table.
     */
    record Kept(StoredStage stage)
            implements Carryover
    {
        @Override
        public Optional<StoredStage> origin()
        {
            return Optional.of(stage);
        }
    }

    /**
     * It has its table, but how an input changed is not known. It is computed again, and its readers can still be told the difference.
     */
    record Outdated(StoredStage stage)
            implements Carryover
    {
        @Override
        public Optional<StoredStage> origin()
        {
            return Optional.of(stage);
        }
    }

    /**
     * Its earlier rows follow from those in another stage's table: see {@link Stage#convert}.
     */
    record Converted(StoredStage stage)
            implements Carryover
    {
        @Override
        public Optional<StoredStage> origin()
        {
            return Optional.of(stage);
        }
    }

    /**
     * Its table is lost, but the earlier version of its inputs gives the very same rows again, which spares its readers a rebuild.
     */
    record Restored()
            implements Carryover
    {
        @Override
        public Optional<StoredStage> origin()
        {
            return Optional.empty();
        }
    }

    /**
     * It starts from nothing.
     */
    record None()
            implements Carryover
    {
        @Override
        public Optional<StoredStage> origin()
        {
            return Optional.empty();
        }
    }
}
