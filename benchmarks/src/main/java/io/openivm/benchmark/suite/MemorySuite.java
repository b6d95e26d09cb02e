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
import io.openivm.benchmark.harness.Dataset;
import io.openivm.benchmark.harness.Script;
import io.openivm.benchmark.harness.View;
import io.openivm.benchmark.harness.Workbench;
import io.openivm.benchmark.report.Report;
import io.openivm.server.DevServer;
import io.openivm.server.cli.Progress;
import io.openivm.server.cli.TextTable;
import io.openivm.server.client.Cost;

import java.util.List;
import java.util.Map;

import static io.openivm.benchmark.report.Report.megabytes;
import static io.openivm.benchmark.report.Report.seconds;

/**
 * The peak memory of a refresh against that of a rebuild, for small changes that reach half of a large table. No statistic shows that they will.
 */
public final class MemorySuite
        implements Suite
{
    private static final List<String> MODES = ImmutableList.of("auto", "incremental");
    private static final long MARGIN = 32L << 20;
    private static final List<String> CHANGES = ImmutableList.of(
            "UPDATE skewed.shops SET name = 'Renamed' WHERE shop_id = 0",
            "DELETE FROM skewed.few_deleted WHERE id <= 3",
            "DELETE FROM skewed.half_deleted WHERE id % 2 = 0");

    private final Map<String, String> variables;

    public MemorySuite(long rows)
    {
        this.variables = ImmutableMap.of("rows", String.valueOf(rows));
    }

    @Override
    public void prepare(DevServer server)
    {
        Dataset.prepare(server, "skewed", new Script("memory/sources.sql").definitions(variables));
    }

    @Override
    public void run(DevServer server, Report report)
    {
        List<View> views = new Script("memory/views.sql").views(variables);
        try (Workbench bench = new Workbench(server)) {
            Progress.run("Building a copy of each view for each mode", () -> views.forEach(view -> MODES.forEach(mode -> {
                bench.create(view.copy(mode));
                bench.refresh(view.copy(mode));
            })));
            Progress.run("Changing the tables", () -> CHANGES.forEach(bench.stock()::execute));

            TextTable table = new TextTable("View", "Asked for", "Mode", "Peak", "Rebuild's peak", "Within twice plus 32 MB", "Time", "Rebuild's time");
            views.forEach(view -> Progress.run("  " + view.name(), () -> measure(bench, view, table)));
            report.add("Memory, over %s rows".formatted(variables.get("rows")), table);
        }
    }

    private static void measure(Workbench bench, View view, TextTable table)
    {
        Cost rebuild = bench.rebuildBaseline(view);
        for (String mode : MODES) {
            Cost refresh = bench.refresh(view.copy(mode), mode);
            bench.checkEqualsBaseline(view.copy(mode), view);
            table.add(
                    view.name(),
                    mode,
                    bench.lastMode(view.copy(mode)),
                    megabytes(refresh.peakMemory()),
                    megabytes(rebuild.peakMemory()),
                    refresh.peakMemory() <= 2 * rebuild.peakMemory() + MARGIN ? "yes" : "no",
                    seconds(refresh.seconds()),
                    seconds(rebuild.seconds()));
        }
    }
}
