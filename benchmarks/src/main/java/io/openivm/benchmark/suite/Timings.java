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
package io.openivm.benchmark.suite;

import com.google.common.math.Quantiles;
import io.openivm.server.client.Cost;

import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

final class Timings
{
    private Timings() {}

    static double medianSeconds(int samples, Supplier<Cost> work)
    {
        return medianSeconds(Stream.generate(work).limit(samples).toList());
    }

    static double medianOfLast(int samples, List<Cost> costs)
    {
        return medianSeconds(costs.subList(costs.size() - samples, costs.size()));
    }

    static double medianSeconds(List<Cost> costs)
    {
        return Quantiles.median().compute(costs.stream().mapToDouble(Cost::seconds).toArray());
    }
}
