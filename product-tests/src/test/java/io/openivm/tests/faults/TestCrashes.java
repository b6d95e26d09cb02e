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
package io.openivm.tests.faults;

import io.openivm.server.DevServer;
import io.openivm.server.TrinoNode;
import io.openivm.server.client.SqlClient;
import io.openivm.server.client.StatementException;
import io.openivm.tests.SalesView;
import io.openivm.tests.services.Programs;
import io.openivm.tests.services.RestCatalogServer;
import io.openivm.tests.services.Services;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.Isolated;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;

import static io.openivm.tests.SalesView.STATE_TABLES;
import static io.openivm.tests.SalesView.VIEW;
import static io.openivm.tests.services.Eventually.eventually;
import static io.openivm.tests.services.RestCatalogServer.Outcome.ANSWERED;
import static io.openivm.tests.services.RestCatalogServer.Outcome.APPLIED_WITHOUT_ANSWER;
import static io.openivm.tests.services.RestCatalogServer.Outcome.LOST;
import static io.openivm.tests.services.Services.POSTGRESQL;
import static io.openivm.tests.services.Services.REST;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.parallel.ExecutionMode.SAME_THREAD;

@Isolated
@Execution(SAME_THREAD)
final class TestCrashes
{
    private DevServer cluster;
    private RestCatalogServer rest;
    private SqlClient client;

    @BeforeEach
    void connect()
            throws Exception
    {
        cluster = Clusters.plain();
        rest = Services.get().rest();
        client = cluster.connect();
    }

    @AfterEach
    void restore()
            throws Exception
    {
        client.close();
        cluster.startStoppedNodes();
    }

    @Test
    void testWorkerKilledBetweenStatements()
            throws Exception
    {
        SalesView view = SalesView.create(client, REST, "worker_killed");
        Collection<List<Object>> before = view.storedRows();
        view.insert();

        rest.onNextCommit(view.schema(), STATE_TABLES, cluster.workers().getFirst()::kill, ANSWERED);
        assertThatThrownBy(() -> view.refresh("incremental")).hasMessageContaining("Cannot refresh materialized view worker_killed.totals");
        cluster.startStoppedNodes();

        eventually(() -> assertThat(view.storedRows()).isEqualTo(before));
        // A worker that has just started can miss the cluster's short limit for answering
        eventually(() -> view.refresh("incremental"));
        view.assertCurrent();
    }

    @Test
    void testWorkerKilledDuringStatement()
            throws Exception
    {
        String schema = REST + ".worker_killed_at_work";
        String query = "SELECT id, count(*) AS triples FROM %s.sizes, UNNEST(sequence(1, n)), UNNEST(sequence(1, n)), UNNEST(sequence(1, n)) GROUP BY id".formatted(schema);
        String refresh = "CALL %s.system.refresh('worker_killed_at_work.cubes', 'incremental')".formatted(REST);
        client.execute("CREATE SCHEMA " + schema);
        client.execute("CREATE TABLE %s.sizes AS SELECT 1 AS id, 2 AS n".formatted(schema));
        client.execute("CREATE MATERIALIZED VIEW %s.cubes AS %s".formatted(schema, query));
        client.execute(refresh);
        // The second row is hours of work
        client.execute("INSERT INTO %s.sizes VALUES (1, 3), (2, 10000)".formatted(schema));

        try (SqlClient caller = cluster.connect()) {
            CompletableFuture<Void> call = CompletableFuture.runAsync(() -> caller.execute(refresh), Thread.ofPlatform().daemon()::start);
            String running = "SELECT query_id FROM system.runtime.queries WHERE query LIKE 'INSERT%worker_killed_at_work%cubes%' AND state = 'RUNNING'";
            eventually(() -> assertThat(client.query("SELECT task_id FROM system.runtime.tasks WHERE node_id = 'worker-1' AND running_splits > 0 AND query_id IN (%s)".formatted(running)).values())
                    .isNotEmpty());
            cluster.workers().getFirst().kill();
            assertThatThrownBy(call::join).hasMessageContaining("Cannot refresh materialized view worker_killed_at_work.cubes");
        }

        cluster.startStoppedNodes();
        eventually(() -> assertThat(client.query("TABLE %s.cubes".formatted(schema)).values()).containsExactly(List.of(1, 8L)));
        eventually(() -> client.execute("DELETE FROM %s.sizes WHERE id = 2".formatted(schema)));
        eventually(() -> client.execute(refresh));
        assertThat(client.query("TABLE %s.cubes".formatted(schema)).values()).containsExactly(List.of(1, 35L));
    }

    /**
     * A limit on the size of a process's files makes the system refuse its writes midway, as a full disk does.
     */
    @Test
    void testFullDisk()
            throws Exception
    {
        Services.get().postgreSql();
        SalesView view = SalesView.create(client, POSTGRESQL, "full_disk");
        // The worker writes data files; the coordinator writes delete files, manifests and metadata
        for (TrinoNode node : List.of(cluster.workers().getFirst(), cluster.coordinator())) {
            for (String bytes : node == cluster.coordinator() ? List.of("0", "300", "3000") : List.of("0", "300")) {
                Collection<List<Object>> before = view.storedRows();
                view.insert();
                limitFileSize(node, bytes);
                try {
                    assertThatThrownBy(() -> view.refresh("auto"))
                            .as("%s bytes", bytes)
                            .hasMessageContaining("Cannot refresh materialized view full_disk.totals")
                            .hasMessageContaining("File too large");
                }
                finally {
                    limitFileSize(node, "unlimited");
                }
                assertThat(view.storedRows()).isEqualTo(before);
                view.assertRefreshesIncrementally();
            }
        }
    }

    private static void limitFileSize(TrinoNode node, String bytes)
            throws IOException, InterruptedException
    {
        Path prlimit = Programs.require(Programs.find("prlimit"), "prlimit (util-linux)");
        Programs.run(node.directory(), List.of(prlimit.toString(), "--pid", String.valueOf(node.pid()), "--fsize=%s:".formatted(bytes)), "");
    }

    @Test
    void testCommitWithUnknownOutcome()
    {
        SalesView view = SalesView.create(client, REST, "unknown_outcome");
        for (String table : List.of(STATE_TABLES, VIEW)) {
            for (RestCatalogServer.Outcome outcome : List.of(APPLIED_WITHOUT_ANSWER, LOST)) {
                Collection<List<Object>> before = view.storedRows();
                view.insert();

                rest.onNextCommit(view.schema(), table, () -> {}, outcome);
                try {
                    view.refresh("incremental");
                    view.assertCurrent();
                }
                catch (StatementException e) {
                    assertThat(e).hasMessageContaining("Cannot refresh materialized view unknown_outcome.totals");
                    assertThat(view.storedRows()).as("%s, %s", table, outcome).isEqualTo(before);
                }
                assertThat(rest.isAwaitingCommit(view.schema())).isFalse();

                view.assertRefreshesIncrementally();
            }
        }
    }
}
