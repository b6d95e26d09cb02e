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

import com.google.common.collect.Comparators;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import io.openivm.benchmark.harness.View;
import io.openivm.benchmark.harness.Workbench;
import io.openivm.benchmark.report.Comparison;
import io.openivm.benchmark.report.Ratios;
import io.openivm.benchmark.report.Report;
import io.openivm.server.cli.Progress;
import io.openivm.server.cli.TextTable;
import io.openivm.server.client.Cost;

import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.openivm.benchmark.report.Report.megabytes;
import static io.openivm.benchmark.report.Report.ratio;
import static java.util.Objects.requireNonNull;

/**
 * Views that share each change: the speed-up of each over its baseline, and a summary with a line for each kind of change.
 */
final class SpeedUps
{
    private final Workbench bench;
    private final List<View> views;
    private final Set<String> summarized;
    private final TpchOptions options;
    private final Report report;
    private final Map<String, Cost> firstBaselines = new HashMap<>();
    private final Map<String, List<Comparison>> awaitingLastBaselines = new LinkedHashMap<>();
    private final Map<String, Double> means = new HashMap<>();
    private final TextTable summary = new TextTable(
            "Scenario", "Views", "Geometric mean", "Worst", "Best", "In full", "Nothing to do", "Mean of the others", "Read");

    SpeedUps(Workbench bench, List<View> views, Predicate<View> isSummarized, TpchOptions options, Report report)
    {
        this.bench = requireNonNull(bench, "bench is null");
        this.views = ImmutableList.copyOf(views);
        this.summarized = views.stream().filter(isSummarized).map(View::name).collect(toImmutableSet());
        this.options = requireNonNull(options, "options is null");
        this.report = requireNonNull(report, "report is null");
    }

    /**
     * Measures their first refreshes too.
     */
    void createViews()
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
        Function<View, Cost> baselines = options.twoBaselines ? bench::rebuildBaseline : bench::rebuildAndCheck;
        List<Comparison> first = compareAll(view -> bench.compareRefresh(view, false, baselines));
        first.forEach(comparison -> firstBaselines.put(comparison.view(), comparison.baseline()));
        record("First refresh", first);
    }

    void warmUp(Runnable change)
    {
        for (int i = 0; i < options.warmUps; i++) {
            Progress.run("Changing the tables, to warm up", change);
            refreshAll();
        }
    }

    void refreshAll()
    {
        Progress.run("Refreshing the views", () -> views.forEach(bench::refresh));
    }

    /**
     * Measures the refreshes after a change.
     */
    void measure(String title, Runnable change)
    {
        Function<View, Cost> baselines = options.twoBaselines ? view -> firstBaselines.get(view.name()) : bench::rebuildAndCheck;
        List<Comparison> comparisons = repeat(
                () -> Progress.run("Changing the tables: " + title, change),
                view -> bench.compareRefresh(view, options.withFullRefresh, baselines));
        if (options.twoBaselines) {
            System.out.printf("%s, against the first baselines: %s%n", title, Comparison.speedUps(counted(comparisons)));
            awaitingLastBaselines.put(title, comparisons);
        }
        else {
            record(title, comparisons);
        }
    }

    void measureLiveReads(String title)
    {
        record(title, repeat(() -> {}, bench::compareLiveRead));
    }

    /**
     * Ends the run.
     *
     * @return the geometric mean of each scenario, by its title
     */
    Map<String, Double> summarize(String title)
    {
        if (options.twoBaselines) {
            Map<String, Cost> quicker = Progress.call("Running the baselines again, and checking the views", this::quickerBaselines);
            awaitingLastBaselines.forEach((scenario, comparisons) -> record(scenario, comparisons.stream()
                    .map(comparison -> comparison.withBaseline(quicker.get(comparison.view())))
                    .toList()));
        }
        report.add(title, summary);
        return ImmutableMap.copyOf(means);
    }

    private Map<String, Cost> quickerBaselines()
    {
        return views.stream().collect(toImmutableMap(
                View::name,
                view -> Comparators.min(firstBaselines.get(view.name()), bench.rebuildAndCheck(view), Comparator.comparing(Cost::elapsed))));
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

    private List<Comparison> counted(List<Comparison> comparisons)
    {
        return comparisons.stream().filter(comparison -> summarized.contains(comparison.view())).toList();
    }

    private void record(String title, List<Comparison> comparisons)
    {
        List<Comparison> counted = counted(comparisons);
        List<Comparison> withWork = counted.stream().filter(comparison -> !comparison.mode().equals("noop")).toList();
        Ratios speedUps = Comparison.speedUps(counted);
        report.add(title, comparisons, speedUps);
        means.put(title, speedUps.geometricMean());
        summary.add(
                title,
                String.valueOf(counted.size()),
                ratio(speedUps.geometricMean()),
                speedUps.worst(),
                ratio(counted.stream().mapToDouble(Comparison::speedUp).max().orElse(Double.NaN)),
                String.valueOf(counted.stream().filter(comparison -> comparison.mode().equals("full")).count()),
                String.valueOf(counted.size() - withWork.size()),
                ratio(Comparison.geometricMeanSpeedUp(withWork)),
                megabytes(counted.stream().mapToLong(comparison -> comparison.measured().bytesRead()).sum()));
    }
}
