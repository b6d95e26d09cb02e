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
package io.openivm.tests.tools;

import com.sun.net.httpserver.HttpServer;
import io.openivm.server.Loopback;
import io.openivm.server.client.SqlClient;
import io.openivm.tests.SharedCluster;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;

import static io.openivm.tests.services.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

@EnabledIfSystemProperty(named = "openivm.tools", matches = "true")
final class TestPrometheusAlerts
{
    @Test
    void testAlertsFollowTheViews(@TempDir Path directory)
            throws Exception
    {
        URI server = SharedCluster.get().uri();
        try (SqlClient client = SqlClient.connect(server); Prometheus prometheus = new Prometheus(server, directory)) {
            client.execute("CREATE SCHEMA openivm.alerted");
            client.execute("USE openivm.alerted");
            client.execute("CREATE TABLE t AS SELECT 1 AS v");
            client.execute("CREATE MATERIALIZED VIEW late WITH (max_lag = '1s') AS TABLE t");
            client.execute("CREATE MATERIALIZED VIEW patient WITH (max_lag = '1h') AS TABLE t");
            client.execute("CREATE MATERIALIZED VIEW failing AS SELECT 1 / v AS v FROM t");
            client.execute("CREATE MATERIALIZED VIEW checked WITH (expectations = ARRAY['v > 0'], on_violation = 'warn') AS TABLE t");
            client.execute("CALL system.refresh_schema('alerted')");
            client.execute("CREATE MATERIALIZED VIEW unfilled WITH (max_lag = '1h') AS TABLE t");
            eventually(() -> assertAlerts(prometheus, "OpenIvmViewLagUnknown openivm_alerted_unfilled"));

            client.execute("INSERT INTO t VALUES 0");
            client.execute("REFRESH MATERIALIZED VIEW checked");
            client.execute("REFRESH MATERIALIZED VIEW unfilled");
            assertThatThrownBy(() -> client.execute("REFRESH MATERIALIZED VIEW failing")).hasMessageContaining("Division by zero");
            eventually(() -> assertAlerts(
                    prometheus,
                    "OpenIvmViewBehind openivm_alerted_late",
                    "OpenIvmRefreshFailing openivm_alerted_failing",
                    "OpenIvmExpectationViolated openivm_alerted_checked"));

            client.execute("DELETE FROM t WHERE v = 0");
            client.execute("CALL system.refresh_schema('alerted')");
            eventually(() -> assertAlerts(prometheus, "OpenIvmExpectationViolated openivm_alerted_checked"));
        }
    }

    @Test
    void testServerWithoutMetrics(@TempDir Path directory)
            throws Exception
    {
        HttpServer empty = HttpServer.create(new InetSocketAddress(InetAddress.ofLiteral(Loopback.ADDRESS), 0), 0);
        empty.start();
        try (Prometheus prometheus = new Prometheus(URI.create("http://%s:%s".formatted(Loopback.ADDRESS, empty.getAddress().getPort())), directory)) {
            eventually(() -> assertThat(prometheus.query("up == 0")).hasSize(1));
            eventually(() -> assertAlerts(prometheus, "OpenIvmMetricsMissing"));
        }
        finally {
            empty.stop(0);
        }
    }

    // Other tests have views on the same server
    private static void assertAlerts(Prometheus prometheus, String... expected)
            throws IOException
    {
        assertThat(prometheus.alerts())
                .filteredOn(alert -> alert.contains("_alerted_") || !alert.contains(" "))
                .containsExactlyInAnyOrder(expected);
    }
}
