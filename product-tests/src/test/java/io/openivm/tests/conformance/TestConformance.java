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

import com.google.common.collect.Multiset;
import com.google.common.collect.Sets;
import com.google.common.io.Closer;
import io.openivm.server.DevServer;
import io.openivm.server.client.SqlClient;
import io.openivm.tests.SalesView;
import io.openivm.tests.SharedCluster;
import io.openivm.tests.faults.Clusters;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.function.ThrowingConsumer;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.Isolated;

import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

import static io.openivm.tests.conformance.Metastore.GLUE;
import static io.openivm.tests.conformance.Metastore.HIVE;
import static io.openivm.tests.conformance.Metastore.NESSIE;
import static io.openivm.tests.conformance.Metastore.REST_WITHOUT_LOCATIONS;
import static io.openivm.tests.services.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.junit.jupiter.api.parallel.ExecutionMode.SAME_THREAD;

/**
 * What must hold on every metastore, on a cluster of two workers. The main job always runs on all of them. The rest runs on those
 * that match {@code -Dopenivm.conformance}, or else on the few where it is most likely to fail.
 */
@Isolated
@Execution(SAME_THREAD)
final class TestConformance
{
    private Metastores metastores;
    private DevServer cluster;
    private SqlClient client;

    static List<Metastore> raced()
    {
        return Metastore.chosenOr(GLUE);
    }

    @BeforeEach
    void connect()
            throws Exception
    {
        metastores = Metastores.get();
        cluster = SharedCluster.get();
        client = cluster.connect();
    }

    @AfterEach
    void disconnect()
            throws Exception
    {
        client.close();
        cluster.startStoppedNodes();
    }

    @TestFactory
    Stream<DynamicTest> testMainJob()
    {
        return on(Metastore.chosenOr(Metastore.values()), metastore -> {
            SalesView totals = SalesView.create(client, metastore.catalog(), "main_job");
            client.execute("USE %s.main_job".formatted(metastore.catalog()));
            String large = "SELECT id, amount FROM sales WHERE amount > 4";
            // Trino has no ordinary views on Nessie
            if (metastore != NESSIE) {
                client.execute("CREATE VIEW plain AS " + large);
                large = "TABLE plain";
            }
            client.execute("CREATE MATERIALIZED VIEW large AS " + large);
            client.execute("CALL openivm.refresh('large')");

            totals.insert();
            client.execute("UPDATE sales SET amount = amount + 3, store = 4 WHERE id % 100 = 17");
            client.execute("DELETE FROM sales WHERE store = 2 AND id > 50");
            totals.assertRefreshesIncrementally();
            client.execute("CALL system.refresh('main_job.large', 'incremental')");
            assertThat(client.query("TABLE large").values()).isNotEmpty().containsExactlyInAnyOrderElementsOf(client.query(large).values());

            client.execute("DROP MATERIALIZED VIEW large");
            client.execute("DROP MATERIALIZED VIEW totals");
            client.execute("DROP VIEW IF EXISTS plain");
            client.execute("DROP TABLE sales");
            // Fails if a table is left that users can see
            client.execute("DROP SCHEMA main_job");
        });
    }

    @TestFactory
    Stream<DynamicTest> testReplace()
    {
        return on(Metastore.chosenOr(), metastore -> {
            SalesView view = SalesView.create(client, metastore.catalog(), "replaced");
            for (String columns : List.of("store, max(amount) AS most, count(DISTINCT id) AS sales", "CAST(store AS varchar) AS store, avg(amount) AS most")) {
                String query = "SELECT %s FROM %s GROUP BY store".formatted(columns, view.table());
                client.execute("CREATE OR REPLACE MATERIALIZED VIEW %s AS %s".formatted(view.name(), query));
                view.refresh("auto");
                view.insert();
                view.refresh("incremental");
                assertThat(view.storedRows()).containsExactlyInAnyOrderElementsOf(client.query(query).values());
            }
        });
    }

    @TestFactory
    Stream<DynamicTest> testRename()
    {
        return on(Metastore.chosenOr(REST_WITHOUT_LOCATIONS), metastore -> {
            SalesView first = SalesView.create(client, metastore.catalog(), "renamed");
            SalesView moved = new SalesView(client, metastore.catalog(), "renamed_to");
            client.execute("CREATE SCHEMA %s.%s".formatted(moved.catalog(), moved.schema()));
            client.execute("ALTER MATERIALIZED VIEW %s RENAME TO %s".formatted(first.name(), moved.name()));
            // A metastore that assigns locations gives this view that of the renamed one
            first.createView();
            first.refresh("auto");

            backdateFiles(metastore, first);
            tidy(first);
            tidy(moved);
            first.insert();
            first.assertRefreshesIncrementally();
            moved.refresh("incremental");
            assertThat(moved.storedRows()).isEqualTo(first.storedRows());

            client.execute("DROP MATERIALIZED VIEW " + moved.name());
            client.execute("DROP SCHEMA %s.%s".formatted(moved.catalog(), moved.schema()));
            first.assertCurrent();
        });
    }

    /**
     * All views are made before any is tidied, so that they share the minute for which snapshots are kept.
     */
    @TestFactory
    Stream<DynamicTest> testUpkeep()
    {
        for (Metastore metastore : Metastore.chosenOr()) {
            metastores.require(metastore);
            SalesView view = SalesView.create(client, metastore.catalog(), "tidied");
            client.execute("CREATE OR REPLACE MATERIALIZED VIEW %s WITH (max_previous_versions = 1) AS %s".formatted(view.name(), view.query()));
            view.refresh("full");
            view.insert();
            view.refresh("incremental");
        }
        return on(Metastore.chosenOr(), metastore -> {
            SalesView view = new SalesView(client, metastore.catalog(), "tidied");
            List<Path> before = backdateFiles(metastore, view);
            client.execute("ALTER TABLE %s EXECUTE optimize".formatted(view.table()));
            view.refresh("full");

            eventually(() -> {
                tidy(view);
                assertThat(client.execute("TABLE %s.tidied.\"totals$snapshots\"".formatted(view.catalog()))).isLessThanOrEqualTo(2);
            });

            if (metastore == NESSIE) {
                assertThat(before).isNotEmpty().allMatch(Files::exists);
            }
            else if (metastore != GLUE) {
                assertThat(before).anyMatch(file -> file.toString().endsWith(".parquet") && !Files.exists(file));
            }
            view.insert();
            view.assertRefreshesIncrementally();
        });
    }

    @TestFactory
    Stream<DynamicTest> testOvertakenAtTheCommit()
    {
        return on(raced(), metastore -> {
            SalesView view = SalesView.create(SqlClient.connect(cluster.uri(), Map.of("user", "admin")), metastore.catalog(), "raced");
            try (SqlClient _ = view.client();
                    SqlClient second = Clusters.secured().connect("admin");
                    CommitGate.Hold commit = metastores.require(metastore).hold(metastore.commitTo(view.schema(), SalesView.VIEW))) {
                view.insert();
                CompletableFuture<Void> overtaken = refreshInBackground(view);
                commit.awaitRequestOf(overtaken);

                SalesView rival = view.through(second);
                rival.insert();
                rival.assertRefreshesIncrementally();
                commit.release();
                overtaken.join();

                view.assertCurrent();
                view.insert();
                view.assertRefreshesIncrementally();
            }
        });
    }

    /**
     * One kill finds a refresh on each metastore with its state committed, and its rows not.
     */
    @Test
    void testCoordinatorKilledBetweenStateAndView()
            throws Exception
    {
        List<Metastore> chosen = Metastore.chosenOr();
        assumeFalse(chosen.isEmpty(), "The restart is too slow for the quick part");
        Map<SalesView, Multiset<List<Object>>> rowsBefore = new LinkedHashMap<>();
        for (Metastore metastore : chosen) {
            metastores.require(metastore);
            SalesView view = SalesView.create(client, metastore.catalog(), "killed");
            rowsBefore.put(view, view.storedRows());
            view.insert();
        }
        SalesView scheduled = SalesView.create(client, "openivm", "scheduled_across_restart");
        client.execute("ALTER MATERIALIZED VIEW %s SET PROPERTIES target_lag = '2s'".formatted(scheduled.name()));

        try (Closer closer = Closer.create()) {
            for (Metastore metastore : chosen) {
                CommitGate.Hold commit = metastores.require(metastore).hold(metastore.commitTo("killed", SalesView.VIEW));
                closer.register(commit::close);
                // Nobody waits for this call: the driver tries to reach a dead server for two minutes
                commit.awaitRequestOf(refreshInBackground(new SalesView(cluster.connect(), metastore.catalog(), "killed")));
            }
            cluster.coordinator().kill();
        }
        cluster.startStoppedNodes();

        rowsBefore.forEach((view, rows) -> {
            assertThat(view.storedRows()).as(view.name()).isEqualTo(rows);
            view.insert();
            view.assertRefreshesIncrementally();
        });
        scheduled.insert();
        eventually(scheduled::assertCurrent);
        client.execute("DROP MATERIALIZED VIEW " + scheduled.name());
    }

    @Test
    void testRefreshHasTheGroupsOfTheOwner()
            throws Exception
    {
        assumeTrue(raced().contains(GLUE));
        metastores.require(GLUE);
        try (SqlClient member = Clusters.secured().connect("admin"); SqlClient outsider = Clusters.secured().connect("single")) {
            SalesView view = SalesView.create(member, Metastores.BY_GROUP, "by_group");
            view.insert();
            view.assertRefreshesIncrementally();

            assertThatThrownBy(() -> view.through(outsider).storedRows()).hasStackTraceContaining("No matching S3 security mapping");
        }
    }

    /**
     * An example may set only what the catalogs of this suite set.
     */
    @TestFactory
    Stream<DynamicTest> testExampleCatalogFile()
    {
        return on(Metastore.chosenOr(Metastore.values()), metastore -> {
            Properties example = new Properties();
            example.load(Reader.of(Files.readString(metastore.exampleFile())));
            Map<String, String> tested = metastores.catalogProperties(metastore, 0);
            assertThat(example.stringPropertyNames())
                    .isSubsetOf(Sets.union(tested.keySet(), Set.of("openivm.source-catalogs", "fs.s3.enabled", "s3.region")));
            assertThat(example).containsEntry("iceberg.catalog.type", tested.get("iceberg.catalog.type"));
        });
    }

    private Stream<DynamicTest> on(List<Metastore> chosen, ThrowingConsumer<Metastore> test)
    {
        return DynamicTest.stream(chosen.stream(), Metastore::toString, metastore -> {
            metastores.require(metastore);
            test.accept(metastore);
        });
    }

    private void tidy(SalesView view)
    {
        client.execute("CALL %s.system.tidy('%s.%s')".formatted(view.catalog(), view.schema(), SalesView.VIEW));
    }

    private static CompletableFuture<Void> refreshInBackground(SalesView view)
    {
        return CompletableFuture.runAsync(() -> view.refresh("incremental"), Thread.ofPlatform().daemon()::start);
    }

    /**
     * Makes the files of the tables in a view's schema old enough to be removed as orphans, and returns them. Those on S3 cannot be.
     */
    private List<Path> backdateFiles(Metastore metastore, SalesView view)
            throws IOException
    {
        if (metastore == GLUE) {
            return List.of();
        }
        List<Path> files;
        try (Stream<Path> all = Files.walk(metastores.warehouse(metastore).resolve(view.schema() + (metastore == HIVE ? ".db" : "")))) {
            files = all.filter(file -> file.getParent().endsWith("data") || file.getParent().endsWith("metadata")).toList();
        }
        for (Path file : files) {
            Files.setLastModifiedTime(file, FileTime.from(Instant.now().minus(Duration.ofDays(2))));
        }
        return files;
    }
}
