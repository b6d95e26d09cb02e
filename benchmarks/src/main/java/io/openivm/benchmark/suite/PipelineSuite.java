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

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import com.google.common.io.Resources;
import io.openivm.benchmark.harness.Dataset;
import io.openivm.benchmark.harness.View;
import io.openivm.benchmark.harness.Workbench;
import io.openivm.benchmark.report.Report;
import io.openivm.server.DevServer;
import io.openivm.server.cli.Progress;
import io.openivm.server.cli.TextTable;
import io.openivm.server.client.Cost;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import static com.google.common.base.Verify.verify;
import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.benchmark.report.Report.ratio;
import static io.openivm.benchmark.report.Report.seconds;
import static java.nio.charset.StandardCharsets.UTF_8;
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
    private static final Pattern DEFINITION = Pattern.compile("(?s)CREATE (?:TABLE|MATERIALIZED VIEW) (\\w+) AS\\s+(.*)");

    private final BigDecimal scale;
    private final List<View> views;

    public PipelineSuite(BigDecimal scale)
    {
        this.scale = requireNonNull(scale, "scale is null");
        this.views = definitions("views.sql").entrySet().stream()
                .map(view -> new View(view.getKey(), view.getValue()))
                .collect(toImmutableList());
    }

    @Override
    public void prepare(DevServer server)
    {
        Dataset.prepare(server, "raw", definitions("sources.sql"));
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
            report.add("Pipeline at scale %s: each view by itself".formatted(scale), views.stream()
                    .map(view -> Progress.call("  " + view.name(), () -> bench.compareRefresh(view, false)))
                    .collect(toImmutableList()));

            applyBatch(bench, WARM_UPS + 1);
            Cost refresh = Progress.call("Refreshing the schema", bench::refreshSchema);
            double rebuild = Progress.call("Rebuilding every table", () -> views.stream().map(bench::rebuildBaseline).mapToDouble(Cost::seconds).sum());
            Progress.run("Checking the views", () -> views.forEach(bench::checkEqualsBaseline));
            List<String> inFull = views.stream().filter(view -> bench.lastMode(view).equals("full")).map(View::name).toList();
            report.add("Pipeline at scale %s: one call of refresh_schema".formatted(scale), new TextTable("Views", "Refresh", "Rebuild", "Speed-up", "Refreshed in full")
                    .add(String.valueOf(views.size()), seconds(refresh.seconds()), seconds(rebuild), ratio(rebuild / refresh.seconds()), inFull.isEmpty() ? "none" : String.join(", ", inFull)));
        }
    }

    private void applyBatch(Workbench bench, int batch)
    {
        Progress.run("Changing 1% of the rows", () -> statements("batch.sql").forEach(sql -> bench.stock().execute(sql.replace("${batch}", String.valueOf(batch)))));
    }

    private SequencedMap<String, String> definitions(String resource)
    {
        SequencedMap<String, String> definitions = new LinkedHashMap<>();
        for (String statement : statements(resource)) {
            Matcher definition = DEFINITION.matcher(statement);
            verify(definition.matches(), "Not a definition: %s", statement);
            definitions.put(definition.group(1), definition.group(2));
        }
        return definitions;
    }

    private List<String> statements(String resource)
    {
        String script = read(resource).replaceAll("(?m)^--.*$", "");
        for (Map.Entry<String, Integer> size : ROWS_AT_SCALE_ONE.entrySet()) {
            script = script.replace("${" + size.getKey() + "}", String.valueOf(scale.multiply(BigDecimal.valueOf(size.getValue())).longValue()));
        }
        return Splitter.on(';').trimResults().omitEmptyStrings().splitToList(script);
    }

    private static String read(String resource)
    {
        try {
            return Resources.toString(Resources.getResource("pipeline/" + resource), UTF_8);
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
