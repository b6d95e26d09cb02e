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
package io.trino.plugin.openivm.refresh;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import io.airlift.json.JsonCodec;
import io.trino.plugin.openivm.source.ReasonCode;
import io.trino.plugin.openivm.view.MaterializedView;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

import static io.airlift.json.JsonCodec.jsonCodec;

/**
 * What a view's past refreshes took. It is stored with the frontier, and only ever affects speed.
 *
 * @param fullRows the source rows at the last rebuild
 * @param rebuildsForCost how many refreshes in a row rebuilt because that seemed cheaper
 */
public record Timings(long fullMillis, long fullRows, List<Sample> incremental, int rebuildsForCost)
{
    static final int SAMPLES = 2;
    static final Timings NONE = new Timings(0, 0, ImmutableList.of(), 0);

    // Estimates divide by it, and only the clock or another connector's table may have changed
    private static final double MIN_SHARE = 1e-9;
    private static final String ANNOTATION = "timings";
    private static final JsonCodec<Timings> CODEC = jsonCodec(Timings.class);

    public Timings
    {
        incremental = ImmutableList.copyOf(incremental);
    }

    public record Sample(long millis, double share) {}

    static Timings of(MaterializedView view)
    {
        return view.frontier().map(frontier -> frontier.annotations().get(ANNOTATION)).map(CODEC::fromJson).orElse(NONE);
    }

    Map<String, String> toAnnotations()
    {
        return ImmutableMap.of(ANNOTATION, CODEC.toJson(this));
    }

    Timings after(Decision decision, CostModel.Workload workload, Duration elapsed)
    {
        return switch (decision.method()) {
            case NOOP -> this;
            case FULL -> decision.code() == ReasonCode.COST
                    ? new Timings(elapsed.toMillis(), workload.rows(), incremental, rebuildsForCost + 1)
                    : new Timings(elapsed.toMillis(), workload.rows(), incremental, 0);
            case INCREMENTAL -> {
                Sample sample = new Sample(elapsed.toMillis(), Math.max(workload.changedShare(), MIN_SHARE));
                yield new Timings(fullMillis, fullRows, Stream.concat(Stream.of(sample), incremental.stream()).limit(SAMPLES).toList(), 0);
            }
        };
    }
}
