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
package io.openivm.benchmark.report;

import io.openivm.server.client.Cost;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * What one view's refresh or read took, beside its baseline on the same data.
 *
 * @param mode how the plugin says that it did the work
 * @param fullRefresh the view's own full refresh, if that was measured too
 */
public record Comparison(String view, String mode, Cost measured, Cost baseline, Optional<Cost> fullRefresh, long stateBytes)
{
    public double speedUp()
    {
        return baseline.seconds() / measured.seconds();
    }

    public Comparison withBaseline(Cost other)
    {
        return new Comparison(view, mode, measured, other, fullRefresh, stateBytes);
    }

    /**
     * The repetition with the median speed-up; of two in the middle, the worse.
     */
    public static Comparison median(List<Comparison> repetitions)
    {
        return repetitions.stream()
                .sorted(Comparator.comparingDouble(Comparison::speedUp))
                .toList()
                .get((repetitions.size() - 1) / 2);
    }

    public static double geometricMeanSpeedUp(List<Comparison> comparisons)
    {
        return speedUps(comparisons).geometricMean();
    }

    public static Ratios speedUps(List<Comparison> comparisons)
    {
        Ratios speedUps = Ratios.ofSpeedUps();
        comparisons.forEach(comparison -> speedUps.add(comparison.view(), comparison.speedUp()));
        return speedUps;
    }
}
