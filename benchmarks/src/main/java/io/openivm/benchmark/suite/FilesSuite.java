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
import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import io.openivm.benchmark.harness.StockTables;
import io.openivm.benchmark.harness.View;
import io.openivm.benchmark.harness.Workbench;
import io.openivm.benchmark.report.Ratios;
import io.openivm.benchmark.report.Report;
import io.openivm.server.DevServer;
import io.openivm.server.cli.Progress;
import io.openivm.server.cli.TextTable;
import io.openivm.server.client.Cost;
import io.openivm.server.client.SqlClient;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;

import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;

import static com.google.common.base.Preconditions.checkArgument;
import static io.openivm.benchmark.report.Report.seconds;
import static io.openivm.benchmark.suite.Timings.medianSeconds;
import static java.util.UUID.randomUUID;

/**
 * The same small changes to a source of many files, and to one of a hundred times as many. Nearly all of the files are only entries
 * in manifests, whose bounds the views' filter excludes. The source has no partitions, so no manifest can be skipped as a whole.
 */
public final class FilesSuite
        implements Suite
{
    private static final int ROUNDS = 3;
    private static final int FILES_PER_COMMIT = 50_000;
    private static final long ROWS_PER_FILE = 100;
    private static final long BYTES_PER_FILE = 2000;

    private final Source few;
    private final Source many;

    private record Source(Events events, long files)
    {
        List<View> views()
        {
            return ImmutableList.of(
                    new View(events.name() + "_aggregate", "SELECT kind, sum(amount) AS amount FROM %s WHERE id > 0 GROUP BY kind".formatted(events.table())),
                    new View(events.name() + "_join", "SELECT id, amount, label FROM %s JOIN %s USING (id) WHERE id > 0".formatted(events.table(), labels())));
        }

        String labels()
        {
            return events.table() + "_labels";
        }

        Map<String, String> changes(int round)
        {
            return ImmutableMap.of(
                    "One new row", "INSERT INTO %s VALUES (1, 1, 1)".formatted(events.table()),
                    "One deleted row", "DELETE FROM %s WHERE id = %s".formatted(events.table(), round + 2),
                    "One row of the joined table", "UPDATE %s SET label = label + 1 WHERE id = 1".formatted(labels()));
        }
    }

    private record Case(int view, String change) {}

    public FilesSuite(long files)
    {
        checkArgument(files >= 100, "--files must be at least 100");
        few = new Source(new Events("few_files", 1000), files / 100);
        many = new Source(new Events("many_files", 1000), files);
    }

    @Override
    public void prepare(DevServer server)
    {
        try (SqlClient client = server.connect(); StockTables tables = new StockTables(server)) {
            client.execute("CREATE SCHEMA IF NOT EXISTS iceberg." + Events.SCHEMA);
            for (Source source : List.of(few, many)) {
                Events events = source.events();
                Progress.run("Listing %,d files in %s".formatted(source.files(), events.name()), () -> {
                    tables.dropIfExists(Events.SCHEMA, events.name());
                    client.execute("CREATE TABLE iceberg.%s AS %s".formatted(events.table(), events.query()));
                    client.execute("CREATE OR REPLACE TABLE iceberg.%s AS SELECT id, 0 AS label FROM iceberg.%s".formatted(source.labels(), events.table()));
                    addAbsentFiles(tables.load(Events.SCHEMA, events.name()), source.files());
                });
            }
        }
    }

    @Override
    public void run(DevServer server, Report report)
    {
        try (Workbench bench = new Workbench(server)) {
            List<View> views = Stream.of(few, many).flatMap(source -> source.views().stream()).toList();
            views.forEach(bench::create);
            Progress.run("First refresh", () -> views.forEach(bench::refresh));

            ListMultimap<Case, Cost> before = LinkedListMultimap.create();
            ListMultimap<Case, Cost> after = LinkedListMultimap.create();
            for (int i = 0; i < ROUNDS; i++) {
                int round = i;
                Progress.run("Round %s of %s".formatted(round + 1, ROUNDS), () -> {
                    before.putAll(measure(bench, few, round));
                    after.putAll(measure(bench, many, round));
                });
            }
            Progress.run("Checking the views", () -> views.forEach(bench::rebuildAndCheck));

            Ratios ratios = Ratios.ofCosts();
            TextTable table = new TextTable("View", "Change", "%,d files".formatted(few.files()), "%,d files".formatted(many.files()), "Ratio");
            for (Case each : before.keySet()) {
                double withFew = medianSeconds(before.get(each));
                double withMany = medianSeconds(after.get(each));
                String view = many.views().get(each.view()).name();
                table.add(view, each.change(), seconds(withFew), seconds(withMany), ratios.add(view + ": " + each.change(), withMany / withFew));
            }
            report.add("The same change among a hundred times the files", table, ratios);
        }
    }

    private static ListMultimap<Case, Cost> measure(Workbench bench, Source source, int round)
    {
        ListMultimap<Case, Cost> costs = LinkedListMultimap.create();
        source.changes(round).forEach((change, statement) -> {
            bench.stock().execute(statement);
            for (int view = 0; view < source.views().size(); view++) {
                // Asks for the delta, since a rebuild reads so few real rows
                costs.put(new Case(view, change), bench.refresh(source.views().get(view), "incremental"));
            }
        });
        return costs;
    }

    private static void addAbsentFiles(Table table, long files)
    {
        for (long first = 0; first < files; first += FILES_PER_COMMIT) {
            AppendFiles append = table.newFastAppend();
            LongStream.range(first, Math.min(files, first + FILES_PER_COMMIT)).forEach(number -> append.appendFile(absentFile(table, number)));
            append.commit();
        }
    }

    private static DataFile absentFile(Table table, long number)
    {
        int id = table.schema().findField("id").fieldId();
        long highest = -1 - number * ROWS_PER_FILE;
        return DataFiles.builder(table.spec())
                .withPath("%s/data/%s.parquet".formatted(table.location(), randomUUID()))
                .withFileSizeInBytes(BYTES_PER_FILE)
                .withMetrics(new Metrics(
                        ROWS_PER_FILE,
                        null,
                        ImmutableMap.of(id, ROWS_PER_FILE),
                        ImmutableMap.of(id, 0L),
                        null,
                        ImmutableMap.of(id, Conversions.toByteBuffer(Types.LongType.get(), highest - ROWS_PER_FILE + 1)),
                        ImmutableMap.of(id, Conversions.toByteBuffer(Types.LongType.get(), highest))))
                .build();
    }
}
