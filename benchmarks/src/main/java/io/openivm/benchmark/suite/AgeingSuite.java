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
import com.google.common.collect.ListMultimap;
import io.openivm.benchmark.harness.Dataset;
import io.openivm.benchmark.harness.View;
import io.openivm.benchmark.harness.Workbench;
import io.openivm.benchmark.report.Report;
import io.openivm.server.DevServer;
import io.openivm.server.cli.Progress;
import io.openivm.server.cli.TextTable;
import io.openivm.server.client.Cost;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

import static com.google.common.base.Preconditions.checkArgument;
import static io.openivm.benchmark.report.Report.ratio;
import static io.openivm.benchmark.report.Report.seconds;
import static io.openivm.benchmark.suite.Timings.medianSeconds;

/**
 * Whether refreshing and reading a view get slower with the number of refreshes behind it.
 */
public final class AgeingSuite
        implements Suite
{
    private static final int EARLY_REFRESH = 10;
    private static final int SAMPLES = 5;

    private final Events events;
    private final int refreshes;

    public AgeingSuite(long rows, int refreshes)
    {
        checkArgument(refreshes >= EARLY_REFRESH, "--refreshes must be at least %s", EARLY_REFRESH);
        this.events = new Events("ageing", rows);
        this.refreshes = refreshes;
    }

    @Override
    public void prepare(DevServer server)
    {
        Dataset.prepare(server, Events.SCHEMA, new LinkedHashMap<>(Map.of(events.name(), events.query())));
    }

    @Override
    public void run(DevServer server, Report report)
    {
        try (Workbench bench = new Workbench(server)) {
            events.views().forEach(bench::create);
            Progress.run("First refresh", () -> events.views().forEach(bench::refresh));

            ListMultimap<View, Cost> costs = ArrayListMultimap.create();
            for (int i = 0; i < refreshes; i++) {
                int round = i;
                Progress.run("Refresh %s of %s".formatted(round + 1, refreshes), () -> {
                    events.change(bench.stock(), round);
                    events.views().forEach(view -> costs.put(view, bench.refresh(view, "incremental")));
                });
            }

            TextTable table = new TextTable("View", "Refresh " + EARLY_REFRESH, "Refresh " + refreshes, "Ratio", "Read", "Read of a new table", "Ratio");
            for (View view : events.views()) {
                bench.rebuildBaseline(view);
                bench.checkEqualsBaseline(view);
                double early = medianUpTo(costs.get(view), EARLY_REFRESH);
                double late = medianUpTo(costs.get(view), refreshes);
                List<String> columns = bench.stock().query("TABLE %s LIMIT 0".formatted(view.name())).columns();
                String scan = "SELECT checksum(ROW(%s)) FROM %s".formatted(String.join(", ", columns), view.name());
                double read = medianSeconds(SAMPLES, () -> bench.queryViews(scan));
                double newRead = medianSeconds(SAMPLES, () -> bench.queryStock(scan));
                table.add(view.name(), seconds(early), seconds(late), ratio(late / early), seconds(read), seconds(newRead), ratio(read / newRead));
            }
            report.add("Ageing, over %,d rows".formatted(events.rows()), table);
        }
    }

    private static double medianUpTo(List<Cost> costs, int refresh)
    {
        return medianSeconds(costs.subList(refresh - SAMPLES, refresh));
    }
}
