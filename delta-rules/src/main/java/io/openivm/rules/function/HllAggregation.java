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

import io.airlift.stats.cardinality.HyperLogLog;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.function.AggregationFunction;
import io.trino.spi.function.AggregationState;
import io.trino.spi.function.CombineFunction;
import io.trino.spi.function.InputFunction;
import io.trino.spi.function.OutputFunction;
import io.trino.spi.function.SqlNullable;
import io.trino.spi.function.SqlType;

import static java.lang.Math.toIntExact;

/**
 * The HyperLogLog of some hashes. The engine's {@code approx_set} will not do for {@code approx_distinct}: it has another hash, and more registers.
 */
@AggregationFunction(value = "$ivm_hll", hidden = true)
public final class HllAggregation
{
    private HllAggregation() {}

    @InputFunction
    public static void input(@AggregationState HllState state, @SqlType("bigint") long hash, @SqlType("bigint") long buckets)
    {
        HyperLogLog sketch = state.get() == null ? HyperLogLog.newInstance(toIntExact(buckets)) : state.get();
        sketch.addHash(hash);
        state.set(sketch);
    }

    @CombineFunction
    public static void combine(@AggregationState HllState state, @AggregationState HllState other)
    {
        state.combine(other.get(), HyperLogLog::mergeWith);
    }

    @SqlNullable
    @OutputFunction("varbinary")
    public static void output(@AggregationState HllState state, BlockBuilder output)
    {
        state.writeTo(output);
    }
}
