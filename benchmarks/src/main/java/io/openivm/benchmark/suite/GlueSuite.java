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
import com.google.common.collect.Iterables;
import io.openivm.benchmark.harness.Dataset;
import io.openivm.benchmark.harness.MeteredStore;
import io.openivm.benchmark.harness.View;
import io.openivm.benchmark.harness.Workbench;
import io.openivm.benchmark.report.Report;
import io.openivm.benchmark.tpch.Tpch;
import io.openivm.benchmark.tpch.TpchChanges;
import io.openivm.server.DevServer;
import io.openivm.server.DevServerBuilder;
import io.openivm.server.cli.TextTable;

import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.util.concurrent.Uninterruptibles.sleepUninterruptibly;
import static io.openivm.benchmark.report.Report.ratio;
import static java.util.Objects.requireNonNull;

/**
 * Glue and S3 under both catalogs: the requests of a small refresh, and what is left of the speed-ups when each request takes time.
 */
public final class GlueSuite
        implements Suite
{
    private static final int LATENCY_MILLIS = 30;
    // Long enough for what a refresh leaves to the background, such as its history
    private static final Duration AFTERMATH = Duration.ofSeconds(2);
    private static final Pattern UNIQUE_PART = Pattern.compile("\\p{XDigit}[\\p{XDigit}_-]{15,}|\\d{8}_\\d{6}_\\d{5}_\\w{5}");

    private final Tpch tpch;
    private final TpchOptions options;
    private final List<View> views;
    private final int samples;

    private MeteredStore store;

    private record Requests(List<MeteredStore.Request> during, List<MeteredStore.Request> after)
    {
        int count()
        {
            return during.size() + after.size();
        }
    }

    public GlueSuite(Tpch tpch, TpchOptions options, int samples)
    {
        options.validate();
        checkArgument(!options.twoBaselines, "The glue suite runs the baselines with and without the delay, so it cannot take --two-baselines");
        this.tpch = requireNonNull(tpch, "tpch is null");
        this.options = options;
        this.views = options.queries.stream().distinct().map(tpch::view).filter(Tpch::readsOrdersOrLines).collect(toImmutableList());
        this.samples = samples;
    }

    @Override
    public void configure(DevServerBuilder server)
            throws IOException, InterruptedException
    {
        store = new MeteredStore();
        server.withoutDefaultCatalogs()
                .environment("AWS_EC2_METADATA_DISABLED", "true")
                .catalog("iceberg", ImmutableMap.of("connector.name", "iceberg"))
                .catalog("iceberg", store.catalogProperties())
                .catalog("openivm", ImmutableMap.of("connector.name", "openivm", "openivm.source-catalogs", "iceberg"))
                .catalog("openivm", store.catalogProperties());
    }

    @Override
    public void prepare(DevServer server)
    {
        OneRow.prepare(server);
        Dataset.prepare(server, Tpch.SCHEMA, tpch.tables());
    }

    @Override
    public void run(DevServer server, Report report)
    {
        try (Workbench bench = new Workbench(server)) {
            OneRow oneRow = new OneRow(bench);
            store.delayRequests(LATENCY_MILLIS);
            oneRow.time("On Glue and S3: a refresh after one new row, with %s ms added to each request".formatted(LATENCY_MILLIS), samples, report);
            countRequests(oneRow, report);
            store.delayRequests(0);
            measureSpeedUps(bench, new TpchChanges(server, bench.stock(), tpch), report);
        }
    }

    private void countRequests(OneRow oneRow, Report report)
    {
        sleepUninterruptibly(AFTERMATH);
        Map<String, Requests> counted = new LinkedHashMap<>();
        oneRow.views().stream().skip(1).forEach(oneRow::insertUnder);
        Requests insert = requestsOf(() -> oneRow.insertUnder(oneRow.views().getFirst()));
        counted.put("stock INSERT", insert);
        oneRow.views().forEach(view -> counted.put(view.name(), requestsOf(() -> oneRow.refresh(view))));

        TextTable table = new TextTable("Work", "Requests", "Of them after it returned", "Ratio to the stock INSERT");
        counted.forEach((work, requests) -> table.add(
                work,
                String.valueOf(requests.count()),
                String.valueOf(requests.after().size()),
                ratio((double) requests.count() / insert.count())));
        report.add("On Glue and S3: requests after one new row", table);
        counted.forEach((work, requests) -> report.add("The requests of " + work, timeline(requests)));
    }

    private Requests requestsOf(Runnable work)
    {
        store.takeRequests();
        work.run();
        List<MeteredStore.Request> during = store.takeRequests();
        sleepUninterruptibly(AFTERMATH);
        return new Requests(during, store.takeRequests());
    }

    private static TextTable timeline(Requests requests)
    {
        long start = requests.during().getFirst().arrivalMillis();
        TextTable table = new TextTable("Arrival", "Operation", "Subject");
        Iterables.concat(requests.during(), requests.after()).forEach(request -> table.add(
                (request.arrivalMillis() - start) + " ms",
                request.operation(),
                UNIQUE_PART.matcher(request.subject()).replaceAll(part -> part.group().substring(part.group().length() - 4))));
        return table;
    }

    private void measureSpeedUps(Workbench bench, TpchChanges changes, Report report)
    {
        Runnable change = () -> changes.clustered(options.rates.getFirst());
        SpeedUps speedUps = new SpeedUps(bench, views, _ -> true, options, report);
        speedUps.createViews();
        speedUps.warmUp(change);
        String near = "Clustered";
        String far = "Clustered, with %s ms added to each request".formatted(LATENCY_MILLIS);
        speedUps.measure(near, change);
        store.delayRequests(LATENCY_MILLIS);
        speedUps.measure(far, change);
        Map<String, Double> means = speedUps.summarize("TPC-H at scale %s on Glue and S3".formatted(tpch.scale()));
        report.add("What the delay leaves of the speed-up", new TextTable("Without", "With", "Left")
                .add(ratio(means.get(near)), ratio(means.get(far)), "%.0f%%".formatted(100 * means.get(far) / means.get(near))));
    }
}
