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
import io.trino.spi.block.Int128ArrayBlock;
import io.trino.spi.function.AggregationFunction;
import io.trino.spi.function.AggregationState;
import io.trino.spi.function.BlockIndex;
import io.trino.spi.function.BlockPosition;
import io.trino.spi.function.CombineFunction;
import io.trino.spi.function.InputFunction;
import io.trino.spi.function.LiteralParameters;
import io.trino.spi.function.OutputFunction;
import io.trino.spi.function.SqlType;
import io.trino.spi.type.Int128;

/**
 * The exact sum of {@code value * weight}, in {@link SumFormat}. A decimal counts as its unscaled value.
 */
@AggregationFunction(value = "$ivm_sum", hidden = true)
public final class SumAggregation
{
    private SumAggregation() {}

    @InputFunction
    public static void inputBigint(@AggregationState SumState state, @SqlType("bigint") long value, @SqlType("bigint") long weight)
    {
        state.addLong(value, weight);
    }

    @InputFunction
    public static void inputDouble(@AggregationState SumState state, @SqlType("double") double value, @SqlType("bigint") long weight)
    {
        state.addDouble(value, weight);
    }

    @InputFunction
    @LiteralParameters({"p", "s"})
    public static void inputShortDecimal(@AggregationState SumState state, @SqlType("decimal(p,s)") long value, @SqlType("bigint") long weight)
    {
        state.addLong(value, weight);
    }

    @InputFunction
    @LiteralParameters({"p", "s"})
    public static void inputLongDecimal(
            @AggregationState SumState state,
            @BlockPosition @SqlType(value = "decimal(p,s)", nativeContainerType = Int128.class) Int128ArrayBlock block,
            @BlockIndex int position,
            @SqlType("bigint") long weight)
    {
        state.addInt128(block.getInt128High(position), block.getInt128Low(position), weight);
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
