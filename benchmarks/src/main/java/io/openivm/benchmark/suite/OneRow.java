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

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ListMultimap;
import io.openivm.benchmark.harness.Dataset;
import io.openivm.benchmark.harness.Script;
import io.openivm.benchmark.harness.View;
import io.openivm.benchmark.harness.Workbench;
import io.openivm.benchmark.report.Ratios;
import io.openivm.benchmark.report.Report;
import io.openivm.server.DevServer;
import io.openivm.server.cli.Progress;
import io.openivm.server.cli.TextTable;
import io.openivm.server.client.Cost;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;

import static io.openivm.benchmark.report.Report.milliseconds;
import static io.openivm.benchmark.report.Report.ratio;
import static io.openivm.benchmark.suite.Timings.medianOfLast;
import static java.util.Objects.requireNonNull;

/**
 * Small tables that gain one row at a time, under views of one to four stages. The stock catalog's {@code INSERT} of that row
 * is the least that a statement and a commit cost, and so is what the refreshes are compared with.
 */
final class OneRow
{
    // A table for each view, or the first to be refreshed would fill the caches for the others
    private static final Map<View, Events> SOURCES = sources(new Script("fixed/views.sql"));

    private final Workbench bench;

    /**
     * Creates and refreshes the views.
     */
    OneRow(Workbench bench)
    {
        this.bench = requireNonNull(bench, "bench is null");
        Progress.run("First refresh", () -> views().forEach(view -> {
            bench.create(view);
            bench.refresh(view);
        }));
    }

    static void prepare(DevServer server)
    {
        SequencedMap<String, String> tables = new LinkedHashMap<>();
        SOURCES.values().forEach(events -> tables.put(events.name(), events.query()));
        Dataset.prepare(server, Events.SCHEMA, tables);
    }

    List<View> views()
    {
        return ImmutableList.copyOf(SOURCES.keySet());
    }

    Cost insertUnder(View view)
    {
        return bench.queryStock("INSERT INTO %s VALUES (0, 1, 1)".formatted(SOURCES.get(view).table()));
    }

    /**
     * Asks for the delta, since a rebuild of so small a table could be as quick.
     */
    Cost refresh(View view)
    {
        return bench.refresh(view, "incremental");
    }

    /**
     * Reports the medians of that many rounds, after as many that warm the server up.
     */
    void time(String title, int samples, Report report)
    {
        List<Cost> inserts = new ArrayList<>();
        ListMultimap<View, Cost> refreshes = ArrayListMultimap.create();
        Progress.run("Inserting a row and refreshing, %s times".formatted(2 * samples), () -> {
            for (int i = 0; i < 2 * samples; i++) {
                for (View view : views()) {
                    inserts.add(insertUnder(view));
                    refreshes.put(view, refresh(view));
                }
            }
        });
        Progress.run("Checking the views", () -> views().forEach(bench::rebuildAndCheck));

        double insert = medianOfLast(inserts.size() / 2, inserts);
        double oneStage = medianOfLast(samples, refreshes.get(views().getFirst()));
        Ratios ratios = Ratios.ofCosts();
        TextTable table = new TextTable("View", "Statements", "Refresh", "Stock INSERT", "Ratio", "Each further statement");
        for (View view : views()) {
            double refresh = medianOfLast(samples, refreshes.get(view));
            // Upkeep may have sent some during any one refresh
            int statements = refreshes.get(view).stream().mapToInt(Cost::refreshStatements).min().orElseThrow();
            table.add(
                    view.name(),
                    String.valueOf(statements),
                    milliseconds(refresh),
                    milliseconds(insert),
                    ratios.add(view.name(), refresh / insert),
                    statements > 1 ? ratio((refresh - oneStage) / (statements - 1) / insert) : "");
        }
        report.add(title, table, ratios);
    }

    private static Map<View, Events> sources(Script script)
    {
        ImmutableMap.Builder<View, Events> sources = ImmutableMap.builder();
        for (String name : script.definitions(ImmutableMap.of("events", "")).keySet()) {
            Events events = new Events("under_" + name, 10_000);
            sources.put(new View(name, script.definitions(ImmutableMap.of("events", events.table())).get(name)), events);
        }
        return sources.buildOrThrow();
    }
}
