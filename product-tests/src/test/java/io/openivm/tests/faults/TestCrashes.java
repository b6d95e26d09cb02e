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
import io.openivm.server.client.SqlClient;
import io.openivm.server.client.StatementException;
import io.openivm.tests.services.RestCatalogServer;
import io.openivm.tests.services.Services;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.Isolated;

import java.util.Collection;
import java.util.List;

import static io.openivm.tests.faults.SalesView.STATE_TABLES;
import static io.openivm.tests.faults.SalesView.VIEW;
import static io.openivm.tests.services.Eventually.eventually;
import static io.openivm.tests.services.RestCatalogServer.Outcome.ANSWERED;
import static io.openivm.tests.services.RestCatalogServer.Outcome.APPLIED_WITHOUT_ANSWER;
import static io.openivm.tests.services.RestCatalogServer.Outcome.LOST;
import static io.openivm.tests.services.Services.REST;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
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
    void testCoordinatorKilledBetweenStateAndView()
            throws Exception
    {
        SalesView view = SalesView.create(client, REST, "coordinator_killed");
        Collection<List<Object>> before = view.storedRows();
        view.insert();
        SalesView scheduled = SalesView.create(client, REST, "scheduled_across_restart");
        client.execute("ALTER MATERIALIZED VIEW %s SET PROPERTIES target_lag = '2s'".formatted(scheduled.name()));
        rest.onNextCommit(view.schema(), VIEW, cluster.coordinator()::kill, LOST);
        try (SqlClient doomed = cluster.connect()) {
            // The driver would try to reach the dead server for two minutes
            Thread caller = Thread.ofPlatform().daemon().start(() -> catchThrowable(() -> view.through(doomed).refresh("incremental")));
            eventually(() -> assertThat(cluster.coordinator().isRunning()).isFalse());
            cluster.startStoppedNodes();
            caller.interrupt();
        }

        assertThat(view.storedRows()).isEqualTo(before);
        view.insert();
        view.assertRefreshesIncrementally();

        scheduled.insert();
        eventually(scheduled::assertCurrent);
        client.execute("DROP MATERIALIZED VIEW " + scheduled.name());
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
