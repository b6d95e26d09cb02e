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

import com.google.common.base.Stopwatch;
import com.google.common.math.Quantiles;
import io.openivm.benchmark.harness.Dataset;
import io.openivm.benchmark.harness.View;
import io.openivm.benchmark.harness.Workbench;
import io.openivm.benchmark.report.Report;
import io.openivm.server.DevServer;
import io.openivm.server.cli.Progress;
import io.openivm.server.cli.TextTable;
import io.openivm.server.client.Rows;
import io.openivm.server.client.SqlClient;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Verify.verify;
import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.util.concurrent.Uninterruptibles.sleepUninterruptibly;
import static io.openivm.benchmark.report.Report.ratio;
import static io.openivm.benchmark.report.Report.seconds;

/**
 * What scheduled views with nothing to do cost: lookups in the metastore, the coordinator's CPU, and the delay of a view that has work.
 */
public final class IdleSuite
        implements Suite
{
    private static final int SOURCES = 10;
    private static final int CHANGES = 7;
    private static final Duration IDLE_LAG = Duration.ofSeconds(10);
    private static final Duration BUSY_LAG = Duration.ofSeconds(1);
    // Discovery opens every view once in this time, scheduled or not, so each measurement has one
    private static final Duration WINDOW = Duration.ofMinutes(1);
    private static final Duration POLL_INTERVAL = Duration.ofMillis(100);
    private static final Duration TIMEOUT = Duration.ofMinutes(10);
    private static final Events BUSY_SOURCE = new Events("busy", 1000);
    private static final View BUSY = new View("busy", "SELECT count(*) AS events FROM " + BUSY_SOURCE.table());

    private final List<Events> sources = IntStream.range(0, SOURCES).mapToObj(number -> new Events("idle_" + number, 1000)).collect(toImmutableList());
    private final List<View> views;

    private record Load(double lookupsPerLag, double cores, double delaySeconds) {}

    public IdleSuite(int count)
    {
        checkArgument(count >= SOURCES, "--idle-views must be at least %s", SOURCES);
        views = IntStream.range(0, count)
                .mapToObj(number -> new View(
                        "idle_" + number,
                        "SELECT count(*) AS events FROM %s WHERE kind <= %s".formatted(sources.get(number % SOURCES).table(), number)))
                .collect(toImmutableList());
    }

    @Override
    public void prepare(DevServer server)
    {
        SequencedMap<String, String> tables = new LinkedHashMap<>(Map.of(BUSY_SOURCE.name(), BUSY_SOURCE.query()));
        sources.forEach(events -> tables.put(events.name(), events.query()));
        Dataset.prepare(server, Events.SCHEMA, tables);
    }

    @Override
    public void run(DevServer server, Report report)
    {
        try (Workbench bench = new Workbench(server); SqlClient client = server.connect()) {
            client.execute("USE openivm." + Workbench.VIEWS);
            Progress.run("Creating and refreshing %,d views".formatted(views.size()), () -> {
                views.forEach(bench::create);
                bench.create(BUSY);
                bench.refreshSchema();
            });

            Load alone = Progress.call("Measuring with no idle view scheduled", () -> measure(server, client));
            Progress.run("Scheduling the views", () -> views.forEach(view -> setLag(client, view, literal(IDLE_LAG))));
            Load crowded = Progress.call("Measuring with all of them scheduled", () -> measure(server, client));
            Progress.run("Unscheduling the views", () -> views.forEach(view -> setLag(client, view, "DEFAULT")));
            Progress.run("Checking the busy view", () -> bench.rebuildAndCheck(BUSY));
            Progress.run("Checking a view of each source", () -> views.subList(0, SOURCES).forEach(bench::rebuildAndCheck));

            report.add(
                    "%,d idle views of %s sources, with a target lag of %s s".formatted(views.size(), SOURCES, IDLE_LAG.toSeconds()),
                    new TextTable("Measure", "Unscheduled", "Scheduled", "Ratio")
                            .add("Lookups in one lag", "%.0f".formatted(alone.lookupsPerLag()), "%.0f".formatted(crowded.lookupsPerLag()), "")
                            .add("The same, for each source", "", "%.1f".formatted((crowded.lookupsPerLag() - alone.lookupsPerLag()) / SOURCES), "")
                            .add("Cores in use", "%.2f".formatted(alone.cores()), "%.2f".formatted(crowded.cores()), ratio(crowded.cores() / alone.cores()))
                            .add("Delay of a view with work, at a lag of %s s".formatted(BUSY_LAG.toSeconds()),
                                    seconds(alone.delaySeconds()),
                                    seconds(crowded.delaySeconds()),
                                    ratio(crowded.delaySeconds() / alone.delaySeconds())));
        }
    }

    private static Load measure(DevServer server, SqlClient client)
            throws SQLException, InterruptedException
    {
        setLag(client, BUSY, literal(BUSY_LAG));
        double delay = Quantiles.median().compute(DoubleStream.generate(() -> delayOfOneChange(client)).limit(CHANGES).toArray());
        setLag(client, BUSY, "DEFAULT");

        ProcessHandle coordinator = ProcessHandle.of(server.coordinator().pid()).orElseThrow();
        try (Connection metastore = DriverManager.getConnection(server.metastore().jdbcUrl()); Statement statement = metastore.createStatement()) {
            statement.execute("SET QUERY_STATISTICS TRUE");
            Duration cpuBefore = coordinator.info().totalCpuDuration().orElseThrow();
            Thread.sleep(WINDOW);
            Duration cpu = coordinator.info().totalCpuDuration().orElseThrow().minus(cpuBefore);
            long lookups = countLookups(statement);
            statement.execute("SET QUERY_STATISTICS FALSE");
            return new Load((double) lookups / WINDOW.dividedBy(IDLE_LAG), (double) cpu.toNanos() / WINDOW.toNanos(), delay);
        }
    }

    private static long countLookups(Statement metastore)
            throws SQLException
    {
        try (ResultSet count = metastore.executeQuery(
                "SELECT sum(execution_count) FROM information_schema.query_statistics WHERE sql_statement LIKE 'SELECT % FROM iceberg_tables %'")) {
            count.next();
            return count.getLong(1);
        }
    }

    /**
     * Reads through the stock catalog, which shows only what is stored.
     */
    private static double delayOfOneChange(SqlClient client)
    {
        String read = "SELECT events FROM iceberg.%s.%s".formatted(Workbench.VIEWS, BUSY.name());
        Rows before = client.query(read);
        client.execute("INSERT INTO iceberg.%s VALUES (0, 1, 1)".formatted(BUSY_SOURCE.table()));
        Stopwatch stopwatch = Stopwatch.createStarted();
        while (client.query(read).equals(before)) {
            verify(stopwatch.elapsed().compareTo(TIMEOUT) < 0, "The scheduler has not refreshed %s", BUSY.name());
            sleepUninterruptibly(POLL_INTERVAL);
        }
        return stopwatch.elapsed().toNanos() / 1e9;
    }

    private static void setLag(SqlClient client, View view, String value)
    {
        client.execute("ALTER MATERIALIZED VIEW %s SET PROPERTIES target_lag = %s".formatted(view.name(), value));
    }

    private static String literal(Duration lag)
    {
        return "'%ss'".formatted(lag.toSeconds());
    }
}
