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
package io.openivm.rules.function;

import io.trino.spi.block.BlockBuilder;
import io.trino.spi.function.AggregationFunction;
import io.trino.spi.function.AggregationState;
import io.trino.spi.function.CombineFunction;
import io.trino.spi.function.InputFunction;
import io.trino.spi.function.OutputFunction;
import io.trino.spi.function.SqlNullable;
import io.trino.spi.function.SqlType;

/**
 * The sum of the weights of each value, as {@link ValueCounts}.
 */
@AggregationFunction(value = "$ivm_value_counts", hidden = true)
public final class ValueCountsAggregation
{
    private ValueCountsAggregation() {}

    @InputFunction
    public static void input(@AggregationState ValueCountsState state, @SqlType("bigint") long value, @SqlType("bigint") long weight)
    {
        ValueCounts counts = state.get() == null ? new ValueCounts(1) : state.get();
        counts.add(value, weight);
        state.set(counts);
    }

    @InputFunction
    public static void input(@AggregationState ValueCountsState state, @SqlType("double") double value, @SqlType("bigint") long weight)
    {
        input(state, ValueCounts.flipNegative(Double.doubleToLongBits(value)), weight);
    }

    @CombineFunction
    public static void combine(@AggregationState ValueCountsState state, @AggregationState ValueCountsState other)
    {
        state.combine(other.get(), ValueCounts::addAll);
    }

    @SqlNullable
    @OutputFunction("varbinary")
    public static void output(@AggregationState ValueCountsState state, BlockBuilder output)
    {
        state.writeTo(output);
    }
}
