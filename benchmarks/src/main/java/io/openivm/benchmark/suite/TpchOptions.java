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

import com.google.common.collect.ImmutableList;
import io.openivm.benchmark.tpch.Tpch;
import picocli.CommandLine.Option;

import java.util.List;
import java.util.stream.IntStream;

import static com.google.common.base.Preconditions.checkArgument;
import static picocli.CommandLine.Help.Visibility.NEVER;

public final class TpchOptions
{
    public enum Scenario
    {
        CLUSTERED, SCATTERED, TRICKLE, TEN_ROWS, INDEXED, LIVE, DIMENSION, COMPACTION, UPSERT
    }

    @Option(names = "--queries", split = ",", paramLabel = "N", showDefaultValue = NEVER, description = "The TPC-H queries to make views of (default: all 22)")
    List<Integer> queries = IntStream.rangeClosed(1, Tpch.QUERY_COUNT).boxed().toList();

    @Option(names = "--changes", split = ",", paramLabel = "KIND", description = "Any of ${COMPLETION-CANDIDATES}")
    List<Scenario> scenarios = ImmutableList.of(Scenario.CLUSTERED, Scenario.SCATTERED);

    @Option(names = "--rates",
            split = ",",
            paramLabel = "PERCENT",
            description = "Change rates, from 0.01 to 50. Live, dimension, compaction and upsert use the first.")
    List<Double> rates = ImmutableList.of(0.1);

    @Option(names = "--repetitions", paramLabel = "N", description = "Changes measured for each kind and rate; each view's median is reported")
    int repetitions = 1;

    @Option(names = "--warm-ups", paramLabel = "N", description = "Changes and refreshes before any is measured")
    int warmUps = 5;

    @Option(names = "--cold", description = "Measure the first refreshes and their baselines without running them once before")
    boolean cold;

    @Option(names = "--two-baselines",
            description = "Run each baseline only before the first change and after the last, and count the quicker. The views are checked once, at the end.")
    boolean twoBaselines;

    @Option(names = "--own-full", description = "Also time each view's own full refresh after each change")
    boolean withFullRefresh;

    void validate()
    {
        checkArgument(rates.stream().allMatch(rate -> rate >= 0.01 && rate <= 50), "--rates must be percentages from 0.01 to 50");
        checkArgument(repetitions >= 1, "--repetitions must be at least 1");
        checkArgument(warmUps >= 0, "--warm-ups must not be negative");
    }
}
