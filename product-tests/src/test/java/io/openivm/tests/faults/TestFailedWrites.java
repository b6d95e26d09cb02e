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
import io.openivm.tests.SharedCluster;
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

import static io.openivm.tests.SalesView.STATE_TABLES;
import static io.openivm.tests.SalesView.VIEW;
import static io.openivm.tests.services.RestCatalogServer.Outcome.APPLIED_WITHOUT_ANSWER;
import static io.openivm.tests.services.RestCatalogServer.Outcome.LOST;
import static io.openivm.tests.services.Services.POSTGRESQL;
import static io.openivm.tests.services.Services.REST;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.parallel.ExecutionMode.SAME_THREAD;

@Isolated
@Execution(SAME_THREAD)
final class TestFailedWrites
{
    private DevServer cluster;
    private RestCatalogServer rest;
    private SqlClient client;

    @BeforeEach
    void connect()
            throws Exception
    {
        cluster = SharedCluster.get();
        rest = Services.get().rest();
        client = cluster.connect();
    }

    @AfterEach
    void disconnect()
    {
        client.close();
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
        // The workers write data files; the coordinator writes delete files, manifests and metadata
        assertSurvivesFullDisk(view, cluster.workers(), "300");
        for (String bytes : List.of("0", "300", "3000")) {
            assertSurvivesFullDisk(view, List.of(cluster.coordinator()), bytes);
        }
    }

    private static void assertSurvivesFullDisk(SalesView view, List<TrinoNode> nodes, String bytes)
            throws IOException, InterruptedException
    {
        Collection<List<Object>> before = view.storedRows();
        view.insert();
        try {
            limitFileSize(nodes, bytes);
            assertThatThrownBy(() -> view.refresh("auto"))
                    .as("%s bytes", bytes)
                    .hasMessageContaining("Cannot refresh materialized view full_disk.totals")
                    .hasMessageContaining("File too large");
        }
        finally {
            limitFileSize(nodes, "unlimited");
        }
        assertThat(view.storedRows()).isEqualTo(before);
        view.assertRefreshesIncrementally();
    }

    private static void limitFileSize(List<TrinoNode> nodes, String bytes)
            throws IOException, InterruptedException
    {
        Path prlimit = Programs.require(Programs.find("prlimit"), "prlimit (util-linux)");
        for (TrinoNode node : nodes) {
            Programs.run(node.directory(), List.of(prlimit.toString(), "--pid", String.valueOf(node.pid()), "--fsize=%s:".formatted(bytes)), "");
        }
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
