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

import io.trino.plugin.openivm.source.ReasonCode;
import org.junit.jupiter.api.Test;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

import static io.trino.plugin.openivm.refresh.Decision.Method.FULL;
import static io.trino.plugin.openivm.refresh.Decision.Method.INCREMENTAL;
import static org.assertj.core.api.Assertions.assertThat;

final class TestCostModel
{
    private static final long ROWS = 10_000_000;
    private static final Timings REBUILT = Timings.NONE.after(Decision.full(ReasonCode.FIRST_REFRESH, "first"), changed(0), Duration.ofSeconds(5));

    @Test
    void testSizeOfChange()
    {
        assertThat(choose(REBUILT, 0.001).method()).isEqualTo(INCREMENTAL);
        Decision large = choose(REBUILT, 1);
        assertThat(large.code()).isEqualTo(ReasonCode.COST);
        assertThat(large.estimates().orElseThrow().full()).isEqualTo(Duration.ofSeconds(5));
        assertThat(CostModel.choose(REBUILT, changed(1), false).method()).isEqualTo(INCREMENTAL);
        assertThat(CostModel.choose(REBUILT, new CostModel.Workload(10, 20, 2, false), true).method()).isEqualTo(INCREMENTAL);
    }

    @Test
    void testPlanThatRereadsKeysIsRebuiltSooner()
    {
        assertThat(choose(REBUILT, 0.2).method()).isEqualTo(INCREMENTAL);
        assertThat(CostModel.choose(REBUILT, new CostModel.Workload(ROWS, ROWS / 5, 0.2, true), true).method()).isEqualTo(FULL);
    }

    @Test
    void testOneSlowRunIsNotEnough()
    {
        Timings once = run(REBUILT, 0.001, 9);
        assertThat(choose(once, 0.001).method()).isEqualTo(INCREMENTAL);
        Timings twice = run(once, 0.001, 9);
        assertThat(choose(twice, 0.001).method()).isEqualTo(FULL);
        assertThat(choose(twice, 0.00001).method()).isEqualTo(INCREMENTAL);
    }

    @Test
    void testFixedCostIsNotScaledUp()
    {
        assertThat(choose(run(run(REBUILT, 0.00001, 1), 0.00001, 1), 0.01).method()).isEqualTo(INCREMENTAL);
    }

    @Test
    void testBadEstimateIsMeasuredAgain()
    {
        Timings timings = run(run(REBUILT, 0.001, 9), 0.001, 9);
        List<Decision.Method> methods = new ArrayList<>();
        for (int refresh = 0; refresh < 12; refresh++) {
            methods.add(choose(timings, 0.001).method());
            timings = run(timings, 0.001, methods.getLast() == FULL ? 5 : 1);
        }
        assertThat(methods).startsWith(FULL).endsWith(INCREMENTAL, INCREMENTAL, INCREMENTAL);
    }

    private static Timings run(Timings timings, double share, int seconds)
    {
        return timings.after(choose(timings, share), changed(share), Duration.ofSeconds(seconds));
    }

    private static Decision choose(Timings timings, double share)
    {
        return CostModel.choose(timings, changed(share), true);
    }

    private static CostModel.Workload changed(double share)
    {
        return new CostModel.Workload(ROWS, Math.round(ROWS * share), share, false);
    }
}
