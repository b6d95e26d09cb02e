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
package io.openivm.rules.aggregate;

import com.google.common.collect.ImmutableList;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.FunctionCall;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.tree.Plans.assign;
import static io.openivm.rules.tree.Plans.columnsOf;
import static io.openivm.rules.tree.Plans.refs;

/**
 * An aggregation as running state.
 *
 * @param accumulators the state; the first counts the group's rows
 * @param results the aggregation's outputs, but for its exact keys, in terms of the state
 */
public record RunningAggregates(List<Accumulator> accumulators, List<Assignment> results)
{
    // Trino copies the columns of a join's build side in one method, which the JVM limits, and a statement may have a million characters.
    // One that rereads groups carries the old state beside the new.
    private static final int MAX_LINEAR_COLUMNS = 1_000;
    private static final int MAX_REREAD_COLUMNS = 300;

    /**
     * Empty if some function needs all the rows of its group, or if the state would be too wide.
     */
    public static Optional<RunningAggregates> of(Plan.Aggregate aggregate)
    {
        return withSketches(aggregate).filter(running -> running.sketches().isEmpty());
    }

    /**
     * The same, where approximate functions may keep their sketches.
     */
    public static Optional<RunningAggregates> withSketches(Plan.Aggregate aggregate)
    {
        Decomposer decomposer = new Decomposer(aggregate.input());
        List<Assignment> results = new ArrayList<>();
        for (Assignment function : aggregate.aggregates()) {
            Optional<Expression> result = decomposer.decompose((FunctionCall) function.expression(), function.column().type());
            if (result.isEmpty()) {
                return Optional.empty();
            }
            results.add(new Assignment(function.column(), result.orElseThrow()));
        }
        List<Accumulator> accumulators = new ArrayList<>(decomposer.accumulators());
        List<Column> looseKeys = aggregate.keys().stream().filter(key -> key.type().hasLooseEquality()).collect(toImmutableList());
        if (!looseKeys.isEmpty()) {
            Accumulator.Representative representative = Accumulator.Representative.of(looseKeys);
            accumulators.add(representative);
            results.addAll(assign(looseKeys, refs(columnsOf(representative.keys()))));
        }
        return Optional.of(new RunningAggregates(ImmutableList.copyOf(accumulators), ImmutableList.copyOf(results)))
                .filter(running -> running.state().size() <= (running.isLinear() ? MAX_LINEAR_COLUMNS : MAX_REREAD_COLUMNS));
    }

    public List<Assignment> state()
    {
        return accumulators.stream().flatMap(accumulator -> accumulator.ofRows().stream()).collect(toImmutableList());
    }

    public List<Accumulator.Sketch> sketches()
    {
        return accumulators.stream().filter(Accumulator.Sketch.class::isInstance).map(Accumulator.Sketch.class::cast).collect(toImmutableList());
    }

    /**
     * Whether a value of the state may take kilobytes.
     */
    public boolean hasLargeValues()
    {
        return accumulators.stream().anyMatch(accumulator -> accumulator instanceof Accumulator.Sketch || accumulator instanceof Accumulator.ValueCounts);
    }

    public Column rowCount()
    {
        return accumulators.getFirst().ofRows().getFirst().column();
    }

    public boolean isLinear()
    {
        return accumulators.stream().allMatch(Accumulator::isLinear);
    }

    /**
     * Whether two evaluations over the same rows may keep different values.
     */
    public boolean hasTies()
    {
        return accumulators.stream().anyMatch(accumulator -> switch (accumulator) {
            case Accumulator.Count _, Accumulator.Sum _, Accumulator.ValueCounts _ -> false;
            case Accumulator.Extreme extreme -> extreme.value().isPresent();
            case Accumulator.Representative _, Accumulator.Sketch _ -> true;
        });
    }
}
