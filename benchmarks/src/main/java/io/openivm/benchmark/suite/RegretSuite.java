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
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import io.openivm.benchmark.harness.Dataset;
import io.openivm.benchmark.harness.Script;
import io.openivm.benchmark.harness.View;
import io.openivm.benchmark.harness.Workbench;
import io.openivm.benchmark.report.Regret;
import io.openivm.benchmark.report.Report;
import io.openivm.benchmark.suite.TpchOptions.Scenario;
import io.openivm.benchmark.tpch.Tpch;
import io.openivm.benchmark.tpch.TpchChanges;
import io.openivm.server.DevServer;
import io.openivm.server.cli.Progress;
import picocli.CommandLine.Option;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.collect.ImmutableMap.toImmutableMap;

/**
 * How much longer {@code auto} takes than the better of the two forced modes. Each mode has its own copy of a view.
 */
public final class RegretSuite
        implements Suite
{
    private static final List<String> MODES = ImmutableList.of("auto", "incremental", "full");

    private final Tpch tpch;
    private final List<View> views;
    private final List<Double> rates;
    private final TpchOptions tpchOptions;
    private final boolean withBaseline;

    public static final class Options
    {
        @Option(names = "--regret-views", split = ",", paramLabel = "NAME", description = "Any of q01 to q22, and of the shapes in the default")
        List<String> views = ImmutableList.of(
                "q01", "q03", "q05", "q13", "q18", "q20", "cleaning", "latest", "versions", "sliding", "spans", "facts", "balances");

        @Option(names = "--regret-rates", split = ",", paramLabel = "PERCENT", description = "The regret suite's change rates, up to 50; 0 is one row")
        List<Double> rates = ImmutableList.of(0.0, 0.1, 1.0, 10.0, 50.0);
    }

    public RegretSuite(Tpch tpch, Options options, TpchOptions tpchOptions, boolean withBaseline)
    {
        tpchOptions.validate();
        checkArgument(options.rates.stream().allMatch(rate -> rate >= 0 && rate <= 50), "--regret-rates must be percentages from 0 to 50");
        Map<String, View> known = Stream.concat(
                        IntStream.rangeClosed(1, Tpch.QUERY_COUNT).mapToObj(tpch::view),
                        new Script("regret/shapes.sql").views(ImmutableMap.of()).stream())
                .collect(toImmutableMap(View::name, view -> view));
        options.views.forEach(name -> checkArgument(known.containsKey(name), "--regret-views has no %s, only %s", name, known.keySet()));

        this.tpch = tpch;
        this.views = options.views.stream().distinct().map(known::get).collect(toImmutableList());
        // Small changes come first, since each change leaves delete files that slow down all that follows
        this.rates = options.rates.stream().sorted().collect(toImmutableList());
        this.tpchOptions = tpchOptions;
        this.withBaseline = withBaseline;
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
            TpchChanges changes = new TpchChanges(server, bench.stock(), tpch);
            Progress.run("Building three copies of each view", () -> views.forEach(view -> MODES.forEach(mode -> {
                bench.create(view.copy(mode));
                bench.refresh(view.copy(mode));
            })));
            for (int i = 0; i < tpchOptions.warmUps; i++) {
                Progress.run("Warming up", () -> {
                    changes.clustered(0.1);
                    views.forEach(view -> MODES.forEach(mode -> bench.refresh(view.copy(mode), mode)));
                });
            }

            List<Regret> regrets = new ArrayList<>();
            changes(changes).forEach((name, change) -> {
                Progress.run("Changing the tables: " + name, change::run);
                List<Regret> measured = new ArrayList<>();
                for (View view : views) {
                    measured.add(Progress.call("  " + view.name(), () -> measure(bench, view, name, regrets.size() + measured.size())));
                }
                report.add("Regret, " + name, Regret.table(measured));
                regrets.addAll(measured);
            });
            report.add("Regret at scale %s".formatted(tpch.scale()), Regret.summary(regrets));
        }
    }

    private Map<String, Runnable> changes(TpchChanges changes)
    {
        Map<String, Runnable> named = new LinkedHashMap<>();
        for (double rate : rates) {
            if (rate == 0) {
                named.put("one row", changes::oneRow);
                continue;
            }
            if (tpchOptions.scenarios.contains(Scenario.CLUSTERED)) {
                named.put("clustered %s%%".formatted(rate), () -> changes.clustered(rate));
            }
            if (tpchOptions.scenarios.contains(Scenario.SCATTERED)) {
                named.put("scattered %s%%".formatted(rate), () -> changes.scattered(rate));
            }
        }
        return named;
    }

    private Regret measure(Workbench bench, View view, String change, int turn)
    {
        // The modes take turns to go first, since the first one fills the caches for the others
        List<String> order = new ArrayList<>(MODES);
        Collections.rotate(order, turn);
        Map<String, Double> times = Maps.toMap(order, mode -> bench.refresh(view.copy(mode), mode).seconds());
        if (withBaseline) {
            bench.rebuildBaseline(view);
            MODES.forEach(mode -> bench.checkEqualsBaseline(view.copy(mode), view));
        }
        return new Regret(view.name(), change, bench.lastMode(view.copy("auto")), times.get("auto"), times.get("incremental"), times.get("full"));
    }
}
