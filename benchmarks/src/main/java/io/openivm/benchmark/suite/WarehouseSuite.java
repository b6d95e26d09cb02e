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
import io.openivm.benchmark.harness.Dataset;
import io.openivm.benchmark.harness.View;
import io.openivm.benchmark.harness.Workbench;
import io.openivm.benchmark.report.Report;
import io.openivm.server.DevServer;
import io.openivm.server.cli.Progress;
import picocli.CommandLine.Option;

import java.math.BigDecimal;
import java.util.List;

import static com.google.common.base.Preconditions.checkArgument;

/**
 * A warehouse as dbt projects build it: its first refresh, one more day, and a day with corrections to old rows.
 */
public final class WarehouseSuite
        implements Suite
{
    private final BigDecimal scale;
    private final int warmUps;
    private final boolean withBaseline;
    private final Warehouse warehouse;

    public static final class Options
    {
        @Option(names = "--warm-up-batches", paramLabel = "N", description = "Days that the warehouse gains before one is measured")
        int warmUps = 1;

        @Option(names = "--models", split = ",", paramLabel = "NAME", description = "Only these models of the warehouse, and those that they read")
        List<String> models = ImmutableList.of();
    }

    public WarehouseSuite(BigDecimal scale, Options options, boolean withBaseline)
    {
        checkArgument(options.warmUps >= 0, "--warm-up-batches must not be negative");
        this.scale = scale;
        this.warmUps = options.warmUps;
        this.withBaseline = withBaseline;
        this.warehouse = new Warehouse(scale, warmUps + 2, options.models);
    }

    @Override
    public void prepare(DevServer server)
    {
        Dataset.prepare(server, Warehouse.SCHEMA, warehouse.tables());
    }

    @Override
    public void run(DevServer server, Report report)
    {
        String title = "Warehouse at scale %s, ".formatted(scale);
        try (Workbench bench = new Workbench(server)) {
            List<View> views = warehouse.models();
            SchemaRefresh refresh = new SchemaRefresh(bench, views, report, withBaseline);
            Progress.run("Creating %s views".formatted(views.size()), () -> views.forEach(bench::create));
            refresh.measure(title + "first refresh");

            for (int batch = 1; batch <= warmUps; batch++) {
                load(bench, batch);
                Progress.run("Warming up", bench::refreshSchema);
            }

            load(bench, warmUps + 1);
            refresh.measure(title + "one day appended");

            load(bench, warmUps + 2);
            Progress.run("Updating and deleting old rows", () -> warehouse.corrections().forEach(bench.stock()::execute));
            refresh.measure(title + "with updates and deletes");
        }
    }

    private void load(Workbench bench, int batch)
    {
        Progress.run("Loading batch " + batch, () -> warehouse.load(batch).forEach(bench.stock()::execute));
    }
}
