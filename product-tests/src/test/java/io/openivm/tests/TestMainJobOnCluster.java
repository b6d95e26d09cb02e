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

import io.openivm.server.client.SqlClient;
import org.junit.jupiter.api.Test;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;

import static org.assertj.core.api.Assertions.assertThat;

final class TestMainJobOnCluster
        extends BaseMainJobTest
{
    @Override
    protected URI startServer()
            throws Exception
    {
        return SharedCluster.get().uri();
    }

    @Test
    void testRefreshRunsOnTheWorkers()
            throws Exception
    {
        try (SqlClient client = SharedCluster.get().connect()) {
            client.execute("CREATE SCHEMA openivm.placed");
            client.execute("USE openivm.placed");
            client.execute("CREATE TABLE nation AS TABLE tpch.tiny.nation");
            client.execute("CREATE MATERIALIZED VIEW names AS SELECT name FROM nation");
            client.execute("REFRESH MATERIALIZED VIEW names");
            client.execute("DELETE FROM nation WHERE nationkey = 3");
            client.execute("CALL openivm.system.refresh(view => 'placed.names', mode => 'incremental')");

            assertThat(client.query(
                            """
                            SELECT DISTINCT node_id FROM system.runtime.tasks
                            WHERE physical_input_bytes > 0
                                AND query_id IN (SELECT query_id FROM openivm.system.refresh_steps WHERE schema_name = 'placed')
                            """)
                    .onlyColumn(String.class))
                    .isNotEmpty()
                    .isSubsetOf("worker-1", "worker-2");
        }
    }

    @Test
    void testOperatorSeesTheView()
            throws Exception
    {
        try (SqlClient client = SharedCluster.get().connect(); HttpClient http = HttpClient.newHttpClient()) {
            client.execute("CREATE SCHEMA openivm.watched");
            client.execute("USE openivm.watched");
            client.execute("CREATE TABLE t AS SELECT 1 AS v");
            client.execute("CREATE MATERIALIZED VIEW total WITH (live_reads = true) AS SELECT sum(v) AS v FROM t");
            client.execute("REFRESH MATERIALIZED VIEW total");
            client.execute("INSERT INTO t VALUES 2");
            client.execute("CALL openivm.system.verify('watched.total')");

            assertThat(client.query("TABLE total").onlyColumn(Long.class)).containsExactly(3L);
            assertThat(client.query("SELECT change FROM \"total$sources\" WHERE selected_files = 2").onlyColumn(String.class)).containsExactly("append");
            assertThat(client.query("SELECT strategy FROM TABLE(openivm.system.explain(query => 'SELECT max(v) AS v FROM t'))").onlyColumn(String.class)).containsExactly("incremental");

            HttpRequest metrics = HttpRequest.newBuilder(SharedCluster.get().uri().resolve("/metrics")).header("X-Trino-User", "operator").build();
            assertThat(http.send(metrics, HttpResponse.BodyHandlers.ofString()).body().lines().filter(line -> line.contains("plugin_openivm")))
                    .anyMatch(line -> line.contains("watched") && line.contains("LagSeconds"))
                    .anyMatch(line -> line.contains("FullTime"));
        }
    }
}
