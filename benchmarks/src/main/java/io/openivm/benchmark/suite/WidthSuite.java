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
import io.openivm.benchmark.harness.Dataset;
import io.openivm.benchmark.harness.View;
import io.openivm.benchmark.harness.Workbench;
import io.openivm.benchmark.report.Ratios;
import io.openivm.benchmark.report.Report;
import io.openivm.server.DevServer;
import io.openivm.server.cli.Progress;
import io.openivm.server.cli.TextTable;
import io.openivm.server.client.Cost;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

import static com.google.common.base.Preconditions.checkArgument;
import static io.openivm.benchmark.report.Report.ratio;
import static io.openivm.benchmark.report.Report.seconds;
import static io.openivm.benchmark.suite.Timings.medianSeconds;
import static java.util.Locale.ENGLISH;
import static java.util.stream.Collectors.joining;

/**
 * Whether the time to create and refresh a view grows in line with its number of columns.
 */
public final class WidthSuite
        implements Suite
{
    private static final int ROWS = 100;
    private static final int REFRESHES = 3;
    private static final String BASELINE = "Baseline";

    private final int narrow;
    private final int wide;

    private enum Shape
    {
        SUMS("sum(%1$s) AS %1$s", "GROUP BY kind"),
        PROJECTION("%1$s + 1 AS %1$s", "WHERE kind > 0");

        private final String column;
        private final String clause;

        Shape(String column, String clause)
        {
            this.column = column;
            this.clause = clause;
        }

        View view(int width)
        {
            return new View(
                    "%s_%s".formatted(toString().toLowerCase(ENGLISH), width),
                    "SELECT kind, %s FROM %s.%s %s".formatted(columns(width, number -> column.formatted("c" + number)), Events.SCHEMA, table(width), clause));
        }
    }

    public WidthSuite(int columns)
    {
        checkArgument(columns >= 4, "--columns must be at least 4");
        this.narrow = columns / 4;
        this.wide = columns;
    }

    @Override
    public void prepare(DevServer server)
    {
        SequencedMap<String, String> tables = new LinkedHashMap<>();
        List.of(narrow, wide).forEach(width -> tables.put(table(width), rows(width, ROWS)));
        Dataset.prepare(server, Events.SCHEMA, tables);
    }

    @Override
    public void run(DevServer server, Report report)
    {
        TextTable table = new TextTable("View", "Work", narrow + " columns", "%,d columns".formatted(wide), "Ratio", "Ratio for each column");
        Ratios ratios = Ratios.ofCosts();
        try (Workbench bench = new Workbench(server)) {
            for (Shape shape : Shape.values()) {
                Progress.run("Warming up", () -> measure(server, bench, shape.view(narrow).copy("warm_up"), narrow));
                Map<String, Double> before = Progress.call("  " + shape.view(narrow).name(), () -> measure(server, bench, shape.view(narrow), narrow));
                Map<String, Double> after = Progress.call("  " + shape.view(wide).name(), () -> measure(server, bench, shape.view(wide), wide));
                String name = shape.name().toLowerCase(ENGLISH);
                before.forEach((work, time) -> {
                    double growth = after.get(work) / time;
                    double byColumn = growth * narrow / wide;
                    table.add(name, work, seconds(time), seconds(after.get(work)), ratio(growth), ratio(byColumn));
                    if (!work.equals(BASELINE)) {
                        ratios.add(name + ": " + work, byColumn);
                    }
                });
            }
        }
        report.add("Wide views", table, ratios);
    }

    private static Map<String, Double> measure(DevServer server, Workbench bench, View view, int width)
    {
        Cost create = server.queryLog().measure(() -> bench.create(view));
        Cost first = bench.refresh(view);
        double refresh = medianSeconds(REFRESHES, () -> {
            bench.stock().execute("INSERT INTO %s.%s %s".formatted(Events.SCHEMA, table(width), rows(width, 1)));
            return bench.refresh(view, "incremental");
        });
        Cost baseline = bench.rebuildAndCheck(view);
        return ImmutableMap.of("Create", create.seconds(), "First refresh", first.seconds(), "One new row", refresh, BASELINE, baseline.seconds());
    }

    private static String rows(int width, int count)
    {
        return "SELECT n %% 10 AS kind, %s FROM UNNEST(sequence(1, %s)) AS numbers (n)".formatted(columns(width, "n * %1$s AS c%1$s"::formatted), count);
    }

    private static String table(int width)
    {
        return "wide_" + width;
    }

    private static String columns(int width, IntFunction<String> column)
    {
        return IntStream.rangeClosed(1, width).mapToObj(column).collect(joining(", "));
    }
}
