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

import io.openivm.server.cli.TextTable;

import java.util.List;
import java.util.Optional;

import static io.openivm.benchmark.report.Report.ratio;
import static io.openivm.benchmark.report.Report.seconds;
import static java.util.Comparator.comparingDouble;

/**
 * The seconds that each mode took for one view and one change.
 *
 * @param choice what {@code auto} did
 */
public record Regret(String view, String change, String choice, double auto, double incremental, double full)
{
    private static final double TOLERATED_RATIO = 1.25;
    private static final double TOLERATED_SECONDS = 0.3;

    public static TextTable table(List<Regret> regrets)
    {
        TextTable table = new TextTable("View", "Choice", "Auto", "Incremental", "Full", "Regret", "Beyond tolerance");
        regrets.forEach(regret -> table.add(
                regret.view,
                regret.choice,
                seconds(regret.auto),
                seconds(regret.incremental),
                seconds(regret.full),
                ratio(regret.overBest()),
                regret.isBeyondTolerance() ? "yes" : ""));
        return table;
    }

    public static TextTable summary(List<Regret> regrets)
    {
        long beyond = regrets.stream().filter(Regret::isBeyondTolerance).count();
        Optional<Regret> worst = regrets.stream().max(comparingDouble(Regret::overBest));
        return new TextTable("Refreshes", "Beyond %s times the better plus %s s".formatted(TOLERATED_RATIO, TOLERATED_SECONDS), "Worst", "Worst case").add(
                String.valueOf(regrets.size()),
                "%.1f%%".formatted(100.0 * beyond / regrets.size()),
                worst.map(regret -> ratio(regret.overBest())).orElse(""),
                worst.map(regret -> regret.view + ", " + regret.change).orElse(""));
    }

    private double overBest()
    {
        return auto / Math.min(incremental, full);
    }

    private boolean isBeyondTolerance()
    {
        return auto > TOLERATED_RATIO * Math.min(incremental, full) + TOLERATED_SECONDS;
    }
}
