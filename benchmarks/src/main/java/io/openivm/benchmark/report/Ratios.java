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

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Map.Entry;

/**
 * The ratio of each case in a table, summed up by their geometric mean and the worst of them.
 */
public final class Ratios
{
    private final Map<String, Double> ratios = new LinkedHashMap<>();
    private final Comparator<Entry<String, Double>> worstFirst;

    private Ratios(Comparator<Double> worstFirst)
    {
        this.worstFirst = Entry.comparingByValue(worstFirst);
    }

    public static Ratios ofSpeedUps()
    {
        return new Ratios(Comparator.naturalOrder());
    }

    public static Ratios ofCosts()
    {
        return new Ratios(Comparator.reverseOrder());
    }

    /**
     * @return the ratio as a table shows it
     */
    public String add(String name, double ratio)
    {
        ratios.put(name, ratio);
        return Report.ratio(ratio);
    }

    public double geometricMean()
    {
        return Math.exp(ratios.values().stream().mapToDouble(Math::log).average().orElse(Double.NaN));
    }

    public String worst()
    {
        return ratios.entrySet().stream()
                .min(worstFirst)
                .map(worst -> "%s (%s)".formatted(Report.ratio(worst.getValue()), worst.getKey()))
                .orElse("");
    }

    @Override
    public String toString()
    {
        return "Geometric mean %s, worst %s.".formatted(Report.ratio(geometricMean()), worst());
    }
}
