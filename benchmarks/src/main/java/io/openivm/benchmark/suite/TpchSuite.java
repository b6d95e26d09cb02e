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

import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import io.openivm.benchmark.harness.Dataset;
import io.openivm.benchmark.harness.View;
import io.openivm.benchmark.harness.Workbench;
import io.openivm.benchmark.report.Comparison;
import io.openivm.benchmark.report.Report;
import io.openivm.benchmark.report.SpeedUpChart;
import io.openivm.benchmark.suite.TpchOptions.Scenario;
import io.openivm.benchmark.tpch.Tpch;
import io.openivm.benchmark.tpch.TpchChanges;
import io.openivm.server.DevServer;
import io.openivm.server.cli.Progress;
import io.openivm.server.cli.TextTable;

import java.util.List;
import java.util.function.DoubleConsumer;
import java.util.function.Function;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.benchmark.report.Report.megabytes;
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

    private final class Run
    {
        private final Workbench bench;
        private final TpchChanges changes;
        private final Report report;
        private final TextTable summary = new TextTable("Scenario", "Views", "Geometric mean", "Worst", "Best", "In full", "Read");
        private final SpeedUpChart chart = new SpeedUpChart("TPC-H at scale %s: recompute time over refresh time, geometric mean".formatted(tpch.scale()));

        Run(Workbench bench, TpchChanges changes, Report report)
        {
            this.bench = bench;
            this.changes = changes;
            this.report = report;
        }

        void run()
        {
            double rate = options.rates.getFirst();
            createViews();
            for (int i = 0; i < options.warmUps; i++) {
                Progress.run("Warming up with a clustered change", () -> changes.clustered(rate));
                refreshAll();
            }
            measureNoChange();

            // Small changes come first, since each change leaves delete files that slow down all that follows
            ifChosen(Scenario.LIVE, () -> measureLiveReads(rate));
            for (double each : options.rates.stream().sorted().toList()) {
                ifChosen(Scenario.CLUSTERED, () -> measureAndChart("Clustered", each, changes::clustered));
                ifChosen(Scenario.SCATTERED, () -> measureAndChart("Scattered", each, changes::scattered));
            }
            ifChosen(Scenario.DIMENSION, () -> measure("Dimensions", rate, changes::dimensions));
            ifChosen(Scenario.COMPACTION, () -> {
                measure("Two clustered changes", rate, percent -> twoChanges(percent, () -> {}));
                measure("Two clustered changes around a compaction", rate, percent -> twoChanges(percent, changes::compact));
            });
            ifChosen(Scenario.UPSERT, () -> measure("Upserts", rate, changes::upserts));

            report.add("TPC-H at scale %s: the views that read orders or lineitem".formatted(tpch.scale()), summary);
            if (!chart.isEmpty()) {
                report.add("speed-up", chart);
            }
        }

        private void createViews()
        {
            if (!options.cold) {
                Progress.run("Warming up first refreshes and baselines", () -> views.forEach(view -> {
                    bench.create(view);
                    bench.refresh(view);
                    bench.drop(view);
                    bench.rebuildBaseline(view);
                }));
            }
            Progress.run("Creating the views", () -> views.forEach(bench::create));
            record("First refresh", compareAll(view -> bench.compareRefresh(view, false)));
        }

        private void measureNoChange()
        {
            View view = views.getFirst();
            double refresh = Timings.medianSeconds(NO_CHANGE_SAMPLES, () -> bench.refresh(view));
            double select = Timings.medianSeconds(NO_CHANGE_SAMPLES, () -> bench.queryViews("SELECT 1"));
            report.add("A refresh with nothing to do", new TextTable("View", "Refresh", "SELECT 1", "Ratio")
                    .add(view.name(), "%.0f ms".formatted(refresh * 1000), "%.0f ms".formatted(select * 1000), ratio(refresh / select)));
        }

        private void measureLiveReads(double rate)
        {
            Progress.run("Making the views stale", () -> changes.clustered(rate));
            if (options.warmUps > 0) {
                Progress.run("Warming up live reads", () -> views.forEach(view -> bench.readLive(view, _ -> {})));
            }
            record("Live read, clustered %s%%".formatted(rate), repeat(() -> {}, bench::compareLiveRead));
            refreshAll();
        }

        private void measureAndChart(String kind, double rate, DoubleConsumer change)
        {
            double speedUp = measure(kind, rate, change);
            if (!Double.isNaN(speedUp)) {
                chart.add(kind, rate, speedUp);
            }
        }

        private double measure(String kind, double rate, DoubleConsumer change)
        {
            String title = "%s, %s%%".formatted(kind, rate);
            return record(title, repeat(
                    () -> Progress.run("Changing the tables: " + title, () -> change.accept(rate)),
                    view -> bench.compareRefresh(view, options.withFullRefresh)));
        }

        private void twoChanges(double rate, Runnable between)
        {
            changes.clustered(rate);
            between.run();
            changes.clustered(rate);
        }

        private List<Comparison> repeat(Runnable change, Function<View, Comparison> compare)
        {
            ListMultimap<String, Comparison> repetitions = LinkedListMultimap.create();
            for (int i = 0; i < options.repetitions; i++) {
                change.run();
                compareAll(compare).forEach(comparison -> repetitions.put(comparison.view(), comparison));
            }
            return views.stream().map(view -> Comparison.median(repetitions.get(view.name()))).collect(toImmutableList());
        }

        private List<Comparison> compareAll(Function<View, Comparison> compare)
        {
            return views.stream()
                    .map(view -> Progress.call("  " + view.name(), () -> compare.apply(view)))
                    .collect(toImmutableList());
        }

        private void refreshAll()
        {
            Progress.run("Refreshing the views", () -> views.forEach(bench::refresh));
        }

        /**
         * Reports a scenario, and returns its geometric mean.
         */
        private double record(String title, List<Comparison> comparisons)
        {
            report.add(title, comparisons);
            List<String> names = views.stream().filter(Tpch::readsOrdersOrLines).map(View::name).toList();
            List<Comparison> counted = comparisons.stream().filter(comparison -> names.contains(comparison.view())).toList();
            double mean = Comparison.geometricMeanSpeedUp(counted);
            summary.add(
                    title,
                    String.valueOf(counted.size()),
                    ratio(mean),
                    ratio(counted.stream().mapToDouble(Comparison::speedUp).min().orElse(Double.NaN)),
                    ratio(counted.stream().mapToDouble(Comparison::speedUp).max().orElse(Double.NaN)),
                    String.valueOf(counted.stream().filter(comparison -> comparison.mode().equals("full")).count()),
                    megabytes(counted.stream().mapToLong(comparison -> comparison.measured().bytesRead()).sum()));
            System.out.printf("%s: geometric mean %s%n", title, ratio(mean));
            return mean;
        }

        private void ifChosen(Scenario scenario, Runnable action)
        {
            if (options.scenarios.contains(scenario)) {
                action.run();
            }
        }
    }
}
