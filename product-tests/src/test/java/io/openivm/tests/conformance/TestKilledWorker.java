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
package io.openivm.tests.conformance;

import com.google.common.collect.ImmutableMap;
import io.openivm.server.DevServer;
import io.openivm.server.DevServerBuilder;
import io.openivm.server.Moto;
import io.openivm.server.TrinoNode;
import io.openivm.server.client.SqlClient;
import io.openivm.tests.SalesView;
import io.openivm.tests.faults.Clusters;
import io.openivm.tests.services.Services;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;

import static com.google.common.collect.MoreCollectors.onlyElement;
import static io.openivm.tests.conformance.Metastore.GLUE;
import static io.openivm.tests.services.Eventually.eventually;
import static java.util.Locale.ENGLISH;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;
import static org.junit.jupiter.api.parallel.ExecutionMode.SAME_THREAD;

/**
 * One of two workers dies while it writes a file of a refresh. The file still reaches S3, and must not count.
 * Under {@code retry-policy=TASK} Trino runs the task again, and otherwise the plugin runs the refresh again.
 */
@Isolated
@Execution(SAME_THREAD)
@TestInstance(PER_CLASS)
@EnabledIfSystemProperty(named = "openivm.kill-workers", matches = "true")
final class TestKilledWorker
{
    private static final String CATALOG = "retrying";

    private CommitGate gate;
    private DevServer cluster;

    @BeforeAll
    void start()
            throws Exception
    {
        gate = Metastores.get().require(GLUE);
        DevServerBuilder builder = DevServer.builder()
                .withoutDefaultCatalogs()
                .workers(2)
                .shortLived()
                .coordinatorConfig("query.remote-task.max-error-duration", "15s")
                .environment("AWS_EC2_METADATA_DISABLED", "true")
                // Upkeep writes files too
                .catalog(CATALOG, ImmutableMap.of("connector.name", "openivm", "openivm.upkeep.enabled", "false"))
                .catalog(CATALOG, new Moto(gate.port()).catalogProperties(gate.port()));
        Clusters.retryTasks(builder, Services.get().newDirectory("retrying"));
        cluster = builder.start().closeOnExit();
    }

    @AfterAll
    void stop()
    {
        if (cluster != null) {
            cluster.close();
        }
    }

    @ParameterizedTest
    @CsvSource({"TASK, auto, openivm__state_, FINISHED", "TASK, incremental, totals, FINISHED", "NONE, incremental, totals, FAILED"})
    void testKilledWhileItWrites(String retryPolicy, String mode, String table, String endOfStatement)
            throws Exception
    {
        cluster.startStoppedNodes();
        try (SqlClient client = cluster.connect(); SqlClient caller = cluster.connect()) {
            client.execute("SET SESSION retry_policy = 'NONE'");
            String schema = "killed_%s_%s".formatted(retryPolicy.toLowerCase(ENGLISH), mode);
            SalesView view = SalesView.create(client, CATALOG, schema);
            client.execute("ALTER MATERIALIZED VIEW %s SET PROPERTIES refresh_session_properties = MAP(ARRAY['retry_policy'], ARRAY['%s'])"
                    .formatted(view.name(), retryPolicy));
            view.insert();
            client.execute("UPDATE %s SET amount = amount + 1 WHERE id %% 100 = 17".formatted(view.table()));

            String statement;
            try (CommitGate.Hold write = gate.hold(Pattern.compile("PUT \\S*/%s\\.db/%s[^/]*/data/".formatted(schema, table)))) {
                CompletableFuture<Void> refresh = CompletableFuture.runAsync(() -> view.through(caller).refresh(mode), Thread.ofPlatform().daemon()::start);
                write.awaitRequestOf(refresh);
                statement = client.query("SELECT query_id FROM system.runtime.queries WHERE source = 'openivm' AND query LIKE 'INSERT%' AND \"end\" IS NULL")
                        .onlyValue(String.class);
                writerOf(client, statement).kill();
                write.release();
                refresh.join();
            }

            assertThat(cluster.queryLog().failedTasks(statement)).isPositive();
            assertThat(client.query("SELECT state FROM system.runtime.queries WHERE query_id = '%s'".formatted(statement)).onlyValue(String.class))
                    .isEqualTo(endOfStatement);
            // The coordinator may still send work to the dead worker
            eventually(view::assertCurrent);
            view.insert();
            view.assertRefreshesIncrementally();
            assertThat(client.query("SELECT mode FROM %s.system.refresh_history WHERE schema_name = '%s' ORDER BY started_at".formatted(CATALOG, schema))
                    .onlyColumn(String.class))
                    .containsExactly("full", "incremental", "incremental");
        }
    }

    private TrinoNode writerOf(SqlClient client, String statement)
    {
        String busiest = "SELECT max_by(node_id, processed_input_rows) FROM system.runtime.tasks " +
                "WHERE query_id = '%s' AND state = 'RUNNING' AND node_id <> 'coordinator'";
        String node = client.query(busiest.formatted(statement)).onlyValue(String.class);
        return cluster.workers().stream().filter(worker -> worker.directory().endsWith(node)).collect(onlyElement());
    }
}
