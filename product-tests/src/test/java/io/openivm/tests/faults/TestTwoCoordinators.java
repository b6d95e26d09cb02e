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

import com.google.common.collect.ImmutableMap;
import io.openivm.server.client.SqlClient;
import io.openivm.tests.SalesView;
import io.openivm.tests.SharedCluster;
import io.openivm.tests.services.RestCatalogServer;
import io.openivm.tests.services.Services;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.Isolated;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

import static io.openivm.tests.SalesView.STATE_TABLES;
import static io.openivm.tests.SalesView.VIEW;
import static io.openivm.tests.services.Eventually.eventually;
import static io.openivm.tests.services.RestCatalogServer.Outcome.ANSWERED;
import static io.openivm.tests.services.Services.POSTGRESQL;
import static io.openivm.tests.services.Services.REST;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.SAME_THREAD;

@Isolated
@Execution(SAME_THREAD)
final class TestTwoCoordinators
{
    private SqlClient first;
    private SqlClient second;

    @BeforeEach
    void connect()
            throws Exception
    {
        first = SqlClient.connect(SharedCluster.get().uri(), ImmutableMap.of("user", "admin"));
        second = Clusters.secured().connect("admin");
    }

    @AfterEach
    void disconnect()
    {
        first.close();
        second.close();
    }

    @Test
    void testOvertakenAtEachCommitOnRest()
            throws Exception
    {
        RestCatalogServer rest = Services.get().rest();
        SalesView view = SalesView.create(first, REST, "overtaken");
        SalesView rival = view.through(second);
        for (String table : List.of(STATE_TABLES, VIEW)) {
            view.insert();
            CompletableFuture<Void> overtaken = new CompletableFuture<>();
            rest.onNextCommit(
                    view.schema(),
                    table,
                    () -> {
                        rival.insert();
                        rival.refresh("incremental");
                        overtaken.complete(null);
                    },
                    ANSWERED);
            view.assertRefreshesIncrementally();
            assertThat(overtaken).isCompleted();
        }
        view.insert();
        rival.assertRefreshesIncrementally();
    }

    @Test
    void testBothCommitAtOnceOnPostgreSql()
            throws Exception
    {
        try (Connection metastore = Services.get().postgreSql().connect(); Statement statement = metastore.createStatement()) {
            SalesView view = SalesView.create(first, POSTGRESQL, "tied");
            view.insert();

            // Holds both commits back until each has passed every check of its own
            metastore.setAutoCommit(false);
            statement.execute("SELECT 1 FROM iceberg_tables WHERE table_namespace = 'tied' AND table_name = 'totals' FOR UPDATE");
            List<CompletableFuture<Void>> calls = Stream.of(view, view.through(second))
                    .map(caller -> CompletableFuture.runAsync(() -> caller.refresh("incremental"), Thread.ofPlatform()::start))
                    .toList();
            eventually(() -> {
                try (ResultSet waiting = statement.executeQuery("SELECT count(*) FROM pg_locks WHERE NOT granted")) {
                    waiting.next();
                    assertThat(waiting.getLong(1)).isEqualTo(2);
                }
            });
            metastore.rollback();
            calls.forEach(CompletableFuture::join);

            view.assertCurrent();
            view.insert();
            view.assertRefreshesIncrementally();
        }
    }

    @Test
    void testBothSchedulersKeepOneView()
            throws InterruptedException
    {
        SalesView view = SalesView.create(first, REST, "scheduled_twice");
        // Either coordinator learns of the lag at once by setting it
        first.execute("ALTER MATERIALIZED VIEW %s SET PROPERTIES target_lag = '2s'".formatted(view.name()));
        second.execute("ALTER MATERIALIZED VIEW %s SET PROPERTIES target_lag = '1s'".formatted(view.name()));
        for (int change = 0; change < 3; change++) {
            view.insert();
            eventually(view::assertCurrent);
        }
        first.execute("DROP MATERIALIZED VIEW " + view.name());
    }
}
