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
package io.openivm.server.cli;

import io.openivm.server.DevServer;
import io.openivm.server.client.Cost;
import io.openivm.server.client.QueryLog;
import io.openivm.server.client.SqlClient;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

import java.math.BigDecimal;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Verify.verify;

@Command(name = "demo", description = "Keeps a view over TPC-H current, on a temporary server", showDefaultValues = true)
final class DemoCommand
        implements Runnable
{
    private static final String QUERY =
            """
            SELECT n.name AS nation, year(o.orderdate) AS year,
                count(*) AS items, sum(l.extendedprice * (1 - l.discount)) AS revenue
            FROM lineitem l
            JOIN orders o ON l.orderkey = o.orderkey
            JOIN customer c ON o.custkey = c.custkey
            JOIN nation n ON c.nationkey = n.nationkey
            GROUP BY 1, 2""";
    private static final String REFRESH = "CALL openivm.refresh('revenue')";
    private static final String READ = "SELECT * FROM revenue";
    private static final int ROUNDS = 3;
    // TPC-H uses a quarter of the keys, so each change touches about 250 orders
    private static final int KEYS_PER_CHANGE = 1000;

    @Option(names = "--scale", paramLabel = "N", description = "The TPC-H scale factor")
    BigDecimal scale = BigDecimal.ONE;

    @Override
    public void run()
    {
        checkArgument(scale.compareTo(new BigDecimal("0.01")) >= 0, "--scale must be at least 0.01");
        try (DevServer server = Progress.call("Starting Trino with the packaged plugin", () -> DevServer.builder().start().closeOnExit());
                SqlClient client = server.connect()) {
            load(client);
            demonstrate(client, server.queryLog());
        }
        System.out.println("To try your own SQL, run `bin/openivm serve`, and `bin/openivm sql` beside it.");
    }

    private void load(SqlClient client)
    {
        client.execute("CREATE SCHEMA openivm.demo");
        client.execute("USE openivm.demo");
        loadTable(client, "nation", "nationkey, name");
        loadTable(client, "customer", "custkey, nationkey");
        loadTable(client, "orders", "orderkey, custkey, orderdate");
        loadTable(client, "lineitem", "orderkey, extendedprice, discount");
    }

    private void loadTable(SqlClient client, String table, String columns)
    {
        String load = "CREATE TABLE iceberg.demo.%1$s AS SELECT %2$s FROM tpch.\"sf%3$s\".%1$s".formatted(table, columns, scale.toPlainString());
        Progress.run("Loading TPC-H %s into Iceberg".formatted(table), () -> client.execute(load));
    }

    private static void demonstrate(SqlClient client, QueryLog log)
    {
        heading("Create a view. Its first refresh computes it in full.");
        show(client, "CREATE MATERIALIZED VIEW revenue AS\n" + QUERY);
        show(client, REFRESH);

        TextTable costs = new TextTable("After", "Work", "Time", "Rows read");
        for (int round = 1; round <= ROUNDS; round++) {
            heading("Round %s of %s: insert, update and delete, then refresh.".formatted(round, ROUNDS));
            change(client, round);
            Cost refresh = log.measure(() -> show(client, REFRESH));
            String rebuild = "CREATE OR REPLACE TABLE recomputed AS " + QUERY;
            Cost recompute = log.measure(() -> Progress.run("Recomputing the query into a table, to compare", () -> client.execute(rebuild)));
            checkEqualsQuery(client, "SELECT * FROM recomputed");
            addCost(costs, "round " + round, "refresh", refresh);
            addCost(costs, "", "full recompute", recompute);
        }

        heading("With live reads, a stale view returns current rows without a refresh.");
        show(client, "ALTER MATERIALIZED VIEW revenue SET PROPERTIES live_reads = true");
        change(client, ROUNDS + 1);
        addCost(costs, "no refresh", "live read", log.measure(() -> show(client, READ)));
        addCost(costs, "", "the query", log.measure(() -> Progress.run("Running the query, to compare", () -> client.execute(QUERY))));
        checkEqualsQuery(client, QUERY);

        heading("Some of the view's rows");
        System.out.print(TextTable.of(client.query(READ + " ORDER BY revenue DESC LIMIT 3")));
        heading("What it took, on a server that is still warming up");
        System.out.println(costs);
    }

    private static void change(SqlClient client, int round)
    {
        int last = round * 2 * KEYS_PER_CHANGE;
        String updated = "orderkey BETWEEN %s AND %s".formatted(last - KEYS_PER_CHANGE + 1, last);
        String deleted = "orderkey BETWEEN %s AND %s".formatted(last - 2 * KEYS_PER_CHANGE + 1, last - KEYS_PER_CHANGE);
        show(client, "INSERT INTO orders SELECT -orderkey, custkey, DATE '1998-08-03' FROM orders WHERE " + deleted);
        show(client, "INSERT INTO lineitem SELECT -orderkey, extendedprice, discount FROM lineitem WHERE " + deleted);
        show(client, "UPDATE lineitem SET discount = 0.15 WHERE " + updated);
        show(client, "DELETE FROM orders WHERE " + deleted);
    }

    private static void checkEqualsQuery(SqlClient client, String expected)
    {
        long differences = client.countDifferences(READ, expected);
        verify(differences == 0, "The view and its query differ in %s rows", differences);
        System.out.printf("The view equals its query: %s rows, 0 differences.%n", client.execute(READ));
    }

    private static void addCost(TextTable table, String after, String work, Cost cost)
    {
        table.add(after, work, "%.2f s".formatted(cost.seconds()), "%,d".formatted(cost.rowsRead()));
    }

    private static void show(SqlClient client, String sql)
    {
        Progress.run(sql.indent(4).stripTrailing(), () -> client.execute(sql));
    }

    private static void heading(String text)
    {
        System.out.printf("%n== %s%n", text);
    }
}
