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

import com.google.common.collect.ImmutableSet;

import java.util.Set;

/**
 * The SQL functions that maintenance statements call. All are hidden but the window functions, which Trino cannot hide.
 */
public final class DeltaFunctions
{
    private DeltaFunctions() {}

    public static Set<Class<?>> classes()
    {
        return ImmutableSet.of(
                IdentityFunction.class,
                GroupKeyFunction.class,
                CopiesFunction.class,
                CountRowFunction.class,
                SumAggregation.class,
                SumProductAggregation.class,
                SumFunctions.class,
                HashFunction.class,
                HllAggregation.class,
                ValueCountsAggregation.class,
                SketchFunctions.class,
                SlidingExtreme.LongMin.class,
                SlidingExtreme.LongMax.class,
                SlidingExtreme.DoubleMin.class,
                SlidingExtreme.DoubleMax.class,
                DecimalFunction.class);
    }
}
