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
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Streams;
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
import java.util.SequencedMap;

import static io.openivm.benchmark.report.Report.ratio;
import static io.openivm.benchmark.report.Report.seconds;
import static io.openivm.benchmark.suite.Timings.medianSeconds;

/**
 * The same change on a table and on one ten times its size.
 */
public final class ScalingSuite
        implements Suite
{
    private static final int ROUNDS = 7;

    private final Events small;
    private final Events large;
    private final List<Events> tables;

    public ScalingSuite(long rows)
    {
        small = new Events("small", rows);
        large = new Events("large", rows * 10);
        tables = ImmutableList.of(small, large);
    }

    @Override
    public void prepare(DevServer server)
    {
        SequencedMap<String, String> queries = new LinkedHashMap<>();
        tables.forEach(events -> queries.put(events.name(), events.query()));
        Dataset.prepare(server, Events.SCHEMA, queries);
    }

    @Override
    public void run(DevServer server, Report report)
    {
        List<View> views = tables.stream().flatMap(events -> events.views().stream()).toList();
        try (Workbench bench = new Workbench(server)) {
            views.forEach(bench::create);
            Progress.run("First refresh", () -> views.forEach(bench::refresh));

            ListMultimap<View, Cost> costs = ArrayListMultimap.create();
            for (int i = 0; i < ROUNDS; i++) {
                int round = i;
                Progress.run("Round %s of %s".formatted(round + 1, ROUNDS), () -> {
                    tables.forEach(events -> events.change(bench.stock(), round));
                    views.forEach(view -> costs.put(view, bench.refresh(view)));
                });
            }
            Progress.run("Checking the views", () -> views.forEach(bench::rebuildAndCheck));

            TextTable table = new TextTable("Views", "%,d rows".formatted(small.rows()), "%,d rows".formatted(large.rows()), "Ratio");
            Streams.forEachPair(small.views().stream(), large.views().stream(), (smallView, largeView) -> {
                double before = medianSeconds(costs.get(smallView));
                double after = medianSeconds(costs.get(largeView));
                table.add(smallView.name() + ", " + largeView.name(), seconds(before), seconds(after), ratio(after / before));
            });
            report.add("The same change on ten times the data", table);
        }
    }
}
