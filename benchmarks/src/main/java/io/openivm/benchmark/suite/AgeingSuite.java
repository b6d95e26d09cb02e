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
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Streams;
import io.openivm.benchmark.harness.StockTables;
import io.openivm.benchmark.harness.View;
import io.openivm.benchmark.harness.Workbench;
import io.openivm.benchmark.report.Ratios;
import io.openivm.benchmark.report.Report;
import io.openivm.server.DevServer;
import io.openivm.server.DevServerBuilder;
import io.openivm.server.cli.Progress;
import io.openivm.server.cli.TextTable;
import io.openivm.server.client.Cost;
import io.openivm.server.client.SqlClient;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;

import java.io.File;
import java.util.ArrayList;
import java.util.List;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.io.Files.fileTraverser;
import static io.openivm.benchmark.report.Report.megabytes;
import static io.openivm.benchmark.report.Report.milliseconds;
import static io.openivm.benchmark.report.Report.ratio;
import static io.openivm.benchmark.report.Report.seconds;
import static io.openivm.benchmark.suite.Timings.medianOfLast;
import static io.openivm.benchmark.suite.Timings.medianSeconds;

/**
 * Whether a view gets slower to refresh or to read, or its metadata larger, with the number of refreshes behind it.
 */
public final class AgeingSuite
        implements Suite
{
    private static final int EARLY_REFRESH = 10;
    private static final int SAMPLES = 5;
    private static final int CHECKPOINTS = 10;
    private static final int REFRESHES_PER_SOURCE_UPKEEP = 100;

    private final Events events;
    private final int refreshes;

    public AgeingSuite(long rows, int refreshes)
    {
        checkArgument(refreshes >= EARLY_REFRESH, "--refreshes must be at least %s", EARLY_REFRESH);
        this.events = new Events("ageing", rows);
        this.refreshes = refreshes;
    }

    @Override
    public void configure(DevServerBuilder server)
    {
        server.catalog("openivm", ImmutableMap.of("openivm.upkeep.enabled", "true"));
    }

    @Override
    public void prepare(DevServer server)
    {
        // Not a dataset that is kept, since the snapshot to roll back to expires
        try (SqlClient client = server.connect()) {
            client.execute("CREATE SCHEMA IF NOT EXISTS iceberg." + Events.SCHEMA);
            client.execute("DROP TABLE IF EXISTS iceberg." + events.table());
            Progress.run("Loading " + events.name(), () -> client.execute("CREATE TABLE iceberg.%s AS %s".formatted(events.table(), events.query())));
        }
    }

    @Override
    public void run(DevServer server, Report report)
    {
        try (Workbench bench = new Workbench(server); StockTables tables = new StockTables(server)) {
            bench.stock().execute("SET SESSION iceberg.expire_snapshots_min_retention = '0s'");
            ListMultimap<View, Cost> costs = ArrayListMultimap.create();
            TextTable growth = new TextTable("View", "Refresh", "Time", "Snapshots", "metadata.json", "Files", "Their size");
            List<View> views = new ArrayList<>(create(bench, events.views()));
            for (int round = 0; round < refreshes; round++) {
                // Young copies meet the same source and the same warm server as the old views do
                if (round == refreshes - EARLY_REFRESH) {
                    views.addAll(create(bench, events.views().stream().map(AgeingSuite::young).toList()));
                }
                changeAndRefresh(bench, views, round, costs);
                int done = round + 1;
                if (done == EARLY_REFRESH || done == refreshes || (done > EARLY_REFRESH && done % Math.max(EARLY_REFRESH, refreshes / CHECKPOINTS) == 0)) {
                    events.views().forEach(view -> addGrowth(growth, tables, view, costs.get(view)));
                }
            }
            report.add("Ageing: the view's table", growth);
            compare(bench, costs, report);
        }
    }

    private static List<View> create(Workbench bench, List<View> views)
    {
        views.forEach(bench::create);
        Progress.run("First refresh", () -> views.forEach(bench::refresh));
        return views;
    }

    private void changeAndRefresh(Workbench bench, List<View> views, int round, ListMultimap<View, Cost> costs)
    {
        Progress.run("Refresh %s of %s".formatted(round + 1, refreshes), () -> {
            // As the source's owner would, or its own metadata and delete files would be what ages
            if (round > 0 && round % REFRESHES_PER_SOURCE_UPKEEP == 0) {
                bench.stock().execute("ALTER TABLE %s EXECUTE expire_snapshots(retention_threshold => '0s')".formatted(events.table()));
                bench.stock().execute("ALTER TABLE %s EXECUTE optimize".formatted(events.table()));
            }
            events.change(bench.stock(), round);
            views.forEach(view -> costs.put(view, bench.refresh(view, "incremental")));
        });
    }

    private static void addGrowth(TextTable growth, StockTables tables, View view, List<Cost> costs)
    {
        Table table = tables.load(Workbench.VIEWS, view.name());
        // Upkeep may delete files meanwhile, which these calls tolerate
        List<File> files = Streams.stream(fileTraverser().breadthFirst(tables.path(table.location()).toFile())).filter(File::isFile).toList();
        growth.add(
                view.name(),
                "%,d".formatted(costs.size()),
                milliseconds(medianOfLast(SAMPLES, costs)),
                "%,d".formatted(Iterables.size(table.snapshots())),
                "%,d kB".formatted(tables.path(TableUtil.metadataFileLocation(table)).toFile().length() / 1000),
                "%,d".formatted(files.size()),
                megabytes(files.stream().mapToLong(File::length).sum()));
    }

    private void compare(Workbench bench, ListMultimap<View, Cost> costs, Report report)
    {
        Ratios ratios = Ratios.ofCosts();
        TextTable table = new TextTable(
                "View", "Refresh %s of a young copy".formatted(EARLY_REFRESH), "Refresh " + refreshes, "Ratio", "Read", "Read of a new table", "Ratio");
        for (View view : events.views()) {
            bench.rebuildAndCheck(view);
            bench.checkEqualsBaseline(young(view), view);
            double early = medianOfLast(SAMPLES, costs.get(young(view)));
            double late = medianOfLast(SAMPLES, costs.get(view));
            List<String> columns = bench.stock().query("TABLE %s LIMIT 0".formatted(view.name())).columns();
            String scan = "SELECT checksum(ROW(%s)) FROM %s".formatted(String.join(", ", columns), view.name());
            double read = medianSeconds(SAMPLES, () -> bench.queryViews(scan));
            double newRead = medianSeconds(SAMPLES, () -> bench.queryStock(scan));
            String slowdown = ratios.add(view.name(), late / early);
            table.add(view.name(), milliseconds(early), milliseconds(late), slowdown, seconds(read), seconds(newRead), ratio(read / newRead));
        }
        report.add("Ageing, over %,d rows".formatted(events.rows()), table, ratios);
    }

    private static View young(View view)
    {
        return view.copy("young");
    }
}
