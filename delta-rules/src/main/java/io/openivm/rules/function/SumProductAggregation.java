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
import io.trino.spi.function.SqlType;

/**
 * The exact sum of {@code left * right * weight}, in {@link SumFormat}.
 */
@AggregationFunction(value = "$ivm_sum_product", hidden = true)
public final class SumProductAggregation
{
    private SumProductAggregation() {}

    @InputFunction
    public static void input(@AggregationState SumState state, @SqlType("double") double left, @SqlType("double") double right, @SqlType("bigint") long weight)
    {
        state.addDoubleProduct(left, right, weight);
    }

    @CombineFunction
    public static void combine(@AggregationState SumState state, @AggregationState SumState other)
    {
        state.addState(other);
    }

    @OutputFunction("varbinary")
    public static void output(@AggregationState SumState state, BlockBuilder output)
    {
        state.writeTo(output);
    }
}
