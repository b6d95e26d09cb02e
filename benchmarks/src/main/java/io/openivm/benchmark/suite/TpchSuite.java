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

import com.google.common.collect.ImmutableMap;
import io.openivm.benchmark.harness.Dataset;
import io.openivm.benchmark.harness.View;
import io.openivm.benchmark.harness.Workbench;
import io.openivm.benchmark.report.Report;
import io.openivm.benchmark.report.SpeedUpChart;
import io.openivm.benchmark.suite.TpchOptions.Scenario;
import io.openivm.benchmark.tpch.Tpch;
import io.openivm.benchmark.tpch.TpchChanges;
import io.openivm.server.DevServer;
import io.openivm.server.DevServerBuilder;
import io.openivm.server.cli.Progress;
import io.openivm.server.cli.TextTable;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleConsumer;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.benchmark.report.Report.milliseconds;
import static io.openivm.benchmark.report.Report.ratio;
import static java.util.Objects.requireNonNull;

/**
 * Each TPC-H query as a view. All views share each change, and the changes build on each other.
 */
public final class TpchSuite
        implements Suite
{
    private static final int NO_CHANGE_SAMPLES = 21;

    private final Tpch tpch;
    private final TpchOptions options;
    private final List<View> views;

    public TpchSuite(Tpch tpch, TpchOptions options)
    {
        options.validate();
        this.tpch = requireNonNull(tpch, "tpch is null");
        this.options = options;
        this.views = options.queries.stream().distinct().map(tpch::view).collect(toImmutableList());
    }

    // Repeated changes would set off the building of indexes, which takes a core for minutes
    @Override
    public void configure(DevServerBuilder server)
    {
        server.catalog("openivm", ImmutableMap.of("openivm.upkeep.enabled", "false"));
    }

    @Override
    public void prepare(DevServer server)
    {
        Dataset.prepare(server, Tpch.SCHEMA, tpch.tables());
    }

    @Override
    public void run(DevServer server, Report report)
    {
        try (Workbench bench = new Workbench(server)) {
            new Run(bench, new TpchChanges(server, bench.stock(), tpch), report).run();
        }
    }

    private record ChartPoint(String kind, double rate) {}

    private static String title(String kind, double rate)
    {
        return "%s, %s%%".formatted(kind, rate);
    }

    private final class Run
    {
        private final Workbench bench;
        private final TpchChanges changes;
        private final Report report;
        private final SpeedUps speedUps;
        private final List<ChartPoint> points = new ArrayList<>();

        Run(Workbench bench, TpchChanges changes, Report report)
        {
            this.bench = bench;
            this.changes = changes;
            this.report = report;
            this.speedUps = new SpeedUps(bench, views, Tpch::readsOrdersOrLines, options, report);
        }

        void run()
        {
            double rate = options.rates.getFirst();
            speedUps.createViews();
            speedUps.warmUp(() -> changes.clustered(rate));
            // A change of few rows runs other code of the engine's
            ifChosen(Scenario.TRICKLE, () -> speedUps.warmUp(changes::trickle));
            measureNoChange();

            // Small changes come first, since each change leaves delete files that slow down all that follows
            ifChosen(Scenario.TRICKLE, () -> speedUps.measure("Trickle", changes::trickle));
            ifChosen(Scenario.TEN_ROWS, () -> speedUps.measure("Ten rows of each dimension", changes::tenRows));
            ifChosen(Scenario.LIVE, () -> measureLiveReads(rate));
            for (double each : options.rates.stream().sorted().toList()) {
                ifChosen(Scenario.CLUSTERED, () -> measureAndChart("Clustered", each, changes::clustered));
                ifChosen(Scenario.SCATTERED, () -> measureAndChart("Scattered", each, changes::scattered));
            }
            ifChosen(Scenario.INDEXED, this::measureWithIndexes);
            ifChosen(Scenario.DIMENSION, () -> measure("Dimensions", rate, changes::dimensions));
            ifChosen(Scenario.COMPACTION, () -> {
                measure("Two clustered changes", rate, percent -> twoChanges(percent, () -> {}));
                measure("Two clustered changes around a compaction", rate, percent -> twoChanges(percent, changes::compact));
            });
            ifChosen(Scenario.UPSERT, () -> measure("Upserts", rate, changes::upserts));

            addChart(speedUps.summarize("TPC-H at scale %s: the views that read orders or lineitem".formatted(tpch.scale())));
        }

        private void addChart(Map<String, Double> means)
        {
            SpeedUpChart chart = new SpeedUpChart("TPC-H at scale %s: recompute time over refresh time, geometric mean".formatted(tpch.scale()));
            for (ChartPoint point : points) {
                double speedUp = means.get(title(point.kind(), point.rate()));
                if (!Double.isNaN(speedUp)) {
                    chart.add(point.kind(), point.rate(), speedUp);
                }
            }
            if (!chart.isEmpty()) {
                report.add("speed-up", chart);
            }
        }

        private void measureNoChange()
        {
            View view = views.getFirst();
            double refresh = Timings.medianSeconds(NO_CHANGE_SAMPLES, () -> bench.refresh(view));
            double select = Timings.medianSeconds(NO_CHANGE_SAMPLES, () -> bench.queryViews("SELECT 1"));
            report.add("A refresh with nothing to do", new TextTable("View", "Refresh", "SELECT 1", "Ratio")
                    .add(view.name(), milliseconds(refresh), milliseconds(select), ratio(refresh / select)));
        }

        // Upkeep builds the indexes that the first change's lookups have asked for
        private void measureWithIndexes()
        {
            changes.tenRows();
            speedUps.refreshAll();
            Progress.run("Tidying the views", () -> views.forEach(bench::tidy));
            speedUps.measure("Ten rows of each dimension, after upkeep", changes::tenRows);
            report.add("Indexes", TextTable.of(bench.indexes()));
        }

        private void measureLiveReads(double rate)
        {
            Progress.run("Making the views stale", () -> changes.clustered(rate));
            if (options.warmUps > 0) {
                Progress.run("Warming up live reads", () -> views.forEach(view -> bench.readLive(view, _ -> {})));
            }
            speedUps.measureLiveReads("Live read, clustered %s%%".formatted(rate));
            speedUps.refreshAll();
        }

        private void measureAndChart(String kind, double rate, DoubleConsumer change)
        {
            measure(kind, rate, change);
            points.add(new ChartPoint(kind, rate));
        }

        private void measure(String kind, double rate, DoubleConsumer change)
        {
            speedUps.measure(title(kind, rate), () -> change.accept(rate));
        }

        private void twoChanges(double rate, Runnable between)
        {
            changes.clustered(rate);
            between.run();
            changes.clustered(rate);
        }

        private void ifChosen(Scenario scenario, Runnable action)
        {
            if (options.scenarios.contains(scenario)) {
                action.run();
            }
        }
    }
}
