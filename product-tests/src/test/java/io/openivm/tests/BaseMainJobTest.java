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
package io.openivm.tests;

import io.openivm.server.client.Cost;
import io.openivm.server.client.QueryLog;
import io.openivm.server.client.SqlClient;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

import java.net.URI;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;

/**
 * What the packaged plugin must do on any server with the catalogs {@code openivm} and {@code iceberg} on one warehouse.
 */
@TestInstance(PER_CLASS)
abstract class BaseMainJobTest
{
    private URI server;
    private SqlClient client;

    protected abstract URI startServer()
            throws Exception;

    @BeforeAll
    final void connect()
            throws Exception
    {
        server = startServer();
        client = SqlClient.connect(server);
    }

    @AfterAll
    final void disconnect()
    {
        if (client != null) {
            client.close();
        }
    }

    @Test
    final void testRefreshReadsOnlyWhatChanged()
    {
        useNewSchema("main_job");
        client.execute("CREATE TABLE iceberg.main_job.stores AS SELECT id, 'region ' || CAST(id % 10 AS varchar) AS region FROM UNNEST(sequence(0, 99)) AS t (id)");
        client.execute("CREATE TABLE iceberg.main_job.sales AS " + sales(1, 400_000));
        String query = "SELECT region, count(*) AS sales, sum(amount) AS total FROM iceberg.main_job.sales JOIN iceberg.main_job.stores ON store_id = stores.id GROUP BY region";
        client.execute("CREATE MATERIALIZED VIEW totals AS " + query);
        QueryLog log = new QueryLog(server);
        assertThat(log.measure(() -> client.execute("CALL openivm.refresh('totals')")).rowsRead()).isGreaterThanOrEqualTo(400_000);

        assertThat(client.execute("INSERT INTO iceberg.main_job.sales " + sales(400_001, 401_000))).isEqualTo(1000);
        assertThat(client.execute("UPDATE iceberg.main_job.sales SET amount = amount + 7, store_id = 3 WHERE id % 4000 = 1017")).isEqualTo(100);
        assertThat(client.execute("DELETE FROM iceberg.main_job.sales WHERE id % 4000 = 3001")).isEqualTo(100);

        Cost refresh = log.measure(() -> client.execute("CALL openivm.refresh('totals')"));
        assertThat(refresh.refreshStatements()).isEqualTo(1);
        assertThat(refresh.rowsRead()).isBetween(1200L, 19_999L);
        assertStoredRowsEqual("main_job", "totals", query);

        assertThat(log.measure(() -> client.execute("CALL openivm.refresh('totals')")).refreshStatements()).isZero();
        assertThat(modes("main_job", "totals")).containsExactly("full", "incremental", "noop");
    }

    @Test
    final void testViewsWithStateOverEachOther()
    {
        useNewSchema("layers");
        client.execute("CREATE TABLE readings (sensor varchar, taken bigint, value double)");
        client.execute("INSERT INTO readings VALUES ('a', 1, 0.1), ('a', 2, 1e20), ('b', 1, 3), ('b', 1, 3), (NULL, 1, NULL)");
        String ranges = "SELECT sensor, min(value) AS low, max(value) AS high, count(DISTINCT taken) AS times FROM readings GROUP BY sensor HAVING count(*) > 0";
        String widest = "SELECT count(*) AS sensors, max(high - low) AS width FROM ";
        client.execute("CREATE MATERIALIZED VIEW ranges AS " + ranges);
        client.execute("CREATE MATERIALIZED VIEW widest AS " + widest + "ranges");
        client.execute("CALL openivm.system.refresh_schema('layers')");

        for (String change : List.of(
                "DELETE FROM iceberg.layers.readings WHERE value > 100",
                "MERGE INTO readings r USING (VALUES 'b', 'c') AS s (sensor) ON r.sensor = s.sensor " +
                        "WHEN MATCHED THEN UPDATE SET value = -1 WHEN NOT MATCHED THEN INSERT VALUES (s.sensor, 5, 5)",
                "INSERT INTO readings VALUES (NULL, 2, 8), ('c', 6, -5)")) {
            client.execute(change);
            client.execute("CALL openivm.system.refresh(view => 'layers.widest', mode => 'incremental', cascade => 'upstream')");
            assertStoredRowsEqual("layers", "ranges", ranges);
            assertStoredRowsEqual("layers", "widest", widest + "(" + ranges + ")");
        }
    }

    @Test
    final void testLiveRead()
    {
        useNewSchema("live");
        client.execute("CREATE TABLE sales AS " + sales(1, 1000));
        String query = "SELECT store_id, sum(amount) AS total FROM sales GROUP BY store_id";
        client.execute("CREATE MATERIALIZED VIEW totals WITH (live_reads = true) AS " + query);
        client.execute("REFRESH MATERIALIZED VIEW totals");
        client.execute("DELETE FROM sales WHERE store_id = 5 OR id = 77");

        assertThat(client.query("TABLE totals").values()).containsExactlyInAnyOrderElementsOf(client.query(query).values()).hasSize(99);
        assertThat(client.execute("TABLE iceberg.live.totals")).isEqualTo(100);
    }

    @Test
    final void testJdbcMetadataHidesInternals()
            throws SQLException
    {
        useNewSchema("listed");
        client.execute("CREATE TABLE sales AS " + sales(1, 10));
        client.execute("CREATE MATERIALIZED VIEW averages AS SELECT store_id, avg(amount) AS average FROM sales GROUP BY store_id HAVING count(DISTINCT id) > 0");
        client.execute("REFRESH MATERIALIZED VIEW averages");

        DatabaseMetaData metadata = client.connection().getMetaData();
        assertThat(column(metadata.getTables("openivm", "listed", null, null), "TABLE_NAME")).containsExactlyInAnyOrder("sales", "averages");
        assertThat(column(metadata.getColumns("openivm", "listed", "averages", null), "COLUMN_NAME")).containsExactly("store_id", "average");
        assertThatThrownBy(() -> client.execute("DELETE FROM averages")).hasMessageContaining("materialized view");

        client.execute("DROP MATERIALIZED VIEW averages");
        assertThat(column(metadata.getTables("iceberg", "listed", null, null), "TABLE_NAME")).containsExactly("sales");
    }

    private void useNewSchema(String schema)
    {
        client.execute("CREATE SCHEMA openivm." + schema);
        client.execute("USE openivm." + schema);
    }

    /**
     * Reads the view's table through the stock catalog, which cannot fall back on the query.
     */
    private void assertStoredRowsEqual(String schema, String view, String query)
    {
        List<String> columns = client.query(query).columns();
        assertThat(client.query("SELECT %s FROM iceberg.%s.%s".formatted(String.join(", ", columns), schema, view)).values())
                .containsExactlyInAnyOrderElementsOf(client.query(query).values())
                .containsExactlyInAnyOrderElementsOf(client.query("TABLE " + view).values());
    }

    private List<String> modes(String schema, String view)
    {
        return client.query("SELECT mode FROM system.refresh_history WHERE schema_name = '%s' AND view_name = '%s' ORDER BY started_at".formatted(schema, view))
                .onlyColumn(String.class);
    }

    private static String sales(long first, long last)
    {
        return "SELECT id, id %% 100 AS store_id, CAST(id %% 977 AS decimal(10, 2)) AS amount FROM TABLE(sequence(start => %s, stop => %s)) AS t (id)".formatted(first, last);
    }

    private static List<String> column(ResultSet results, String name)
            throws SQLException
    {
        try (results) {
            List<String> values = new ArrayList<>();
            while (results.next()) {
                values.add(results.getString(name));
            }
            return values;
        }
    }
}
