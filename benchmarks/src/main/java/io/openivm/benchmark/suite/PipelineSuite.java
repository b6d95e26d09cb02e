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
import com.google.common.collect.Maps;
import io.openivm.benchmark.harness.Dataset;
import io.openivm.benchmark.harness.Script;
import io.openivm.benchmark.harness.View;
import io.openivm.benchmark.harness.Workbench;
import io.openivm.benchmark.report.Comparison;
import io.openivm.benchmark.report.Report;
import io.openivm.server.DevServer;
import io.openivm.server.cli.Progress;

import java.math.BigDecimal;
import java.util.List;
import java.util.Map;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.Objects.requireNonNull;

/**
 * A brokerage's warehouse: three layers of views over generated data. After some batches of changes to warm up,
 * one is refreshed view by view, for each view's own ratio, and another by one call.
 */
public final class PipelineSuite
        implements Suite
{
    private static final Map<String, Integer> ROWS_AT_SCALE_ONE = ImmutableMap.of(
            "brokers", 2_000,
            "symbols", 1_000,
            "customers", 100_000,
            "accounts", 200_000,
            "trades", 2_000_000);
    // With the two measured batches, as many as have rows of their own to update and delete
    private static final int WARM_UPS = 3;

    private final BigDecimal scale;
    private final boolean withBaseline;
    private final List<View> views;

    public PipelineSuite(BigDecimal scale, boolean withBaseline)
    {
        this.scale = requireNonNull(scale, "scale is null");
        this.withBaseline = withBaseline;
        this.views = new Script("pipeline/views.sql").views(ImmutableMap.of());
    }

    @Override
    public void prepare(DevServer server)
    {
        Dataset.prepare(server, "raw", new Script("pipeline/sources.sql").definitions(variables(0)));
    }

    @Override
    public void run(DevServer server, Report report)
    {
        try (Workbench bench = new Workbench(server)) {
            Progress.run("Creating %s views".formatted(views.size()), () -> views.forEach(bench::create));
            Progress.run("First refresh", bench::refreshSchema);

            for (int batch = 0; batch < WARM_UPS; batch++) {
                applyBatch(bench, batch);
                Progress.run("Warming up", bench::refreshSchema);
            }

            applyBatch(bench, WARM_UPS);
            if (withBaseline) {
                List<Comparison> each = views.stream()
                        .map(view -> Progress.call("  " + view.name(), () -> bench.compareRefresh(view, false)))
                        .collect(toImmutableList());
                report.add("Pipeline at scale %s: each view by itself".formatted(scale), each, Comparison.speedUps(each));
            }
            else {
                Progress.run("Warming up", bench::refreshSchema);
            }

            applyBatch(bench, WARM_UPS + 1);
            new SchemaRefresh(bench, views, report, withBaseline).measure("Pipeline at scale %s, one call of refresh_schema".formatted(scale));
        }
    }

    private void applyBatch(Workbench bench, int batch)
    {
        Progress.run("Changing 1% of the rows", () -> new Script("pipeline/batch.sql").statements(variables(batch)).forEach(bench.stock()::execute));
    }

    private Map<String, String> variables(int batch)
    {
        return ImmutableMap.<String, String>builder()
                .putAll(Maps.transformValues(ROWS_AT_SCALE_ONE, rows -> String.valueOf(scale.multiply(BigDecimal.valueOf(rows)).longValue())))
                .put("batch", String.valueOf(batch))
                .buildOrThrow();
    }
}
