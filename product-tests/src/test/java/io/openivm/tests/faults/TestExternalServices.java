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

import io.openivm.server.client.SqlClient;
import io.openivm.server.client.StatementException;
import io.openivm.tests.SalesView;
import io.openivm.tests.SharedCluster;
import io.openivm.tests.services.PostgreSqlServer;
import io.openivm.tests.services.RestCatalogServer;
import io.openivm.tests.services.SeaweedServer;
import io.openivm.tests.services.Services;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.Isolated;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.Collection;
import java.util.List;

import static io.openivm.tests.services.Eventually.eventually;
import static io.openivm.tests.services.Services.DATABASE;
import static io.openivm.tests.services.Services.POSTGRESQL;
import static io.openivm.tests.services.Services.REST;
import static io.openivm.tests.services.Services.S3;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.parallel.ExecutionMode.SAME_THREAD;

@Isolated
@Execution(SAME_THREAD)
final class TestExternalServices
{
    private SqlClient client;

    @BeforeEach
    void connect()
            throws Exception
    {
        client = SharedCluster.get().connect();
    }

    @AfterEach
    void disconnect()
    {
        client.close();
    }

    @Test
    void testPostgreSqlThatGoesAway()
            throws Exception
    {
        PostgreSqlServer postgreSql = Services.get().postgreSql();
        SalesView view = SalesView.create(client, POSTGRESQL, "outage");
        Collection<List<Object>> before = view.storedRows();
        view.insert();

        postgreSql.stop();
        try {
            assertThatThrownBy(() -> view.refresh("auto")).isInstanceOf(StatementException.class).hasMessageNotContaining("does not exist");
        }
        finally {
            postgreSql.start();
        }

        assertThat(view.storedRows()).isEqualTo(before);
        view.assertRefreshesIncrementally();
    }

    @Test
    void testConnectionsAreKeptUntilPostgreSqlRestarts()
            throws Exception
    {
        PostgreSqlServer postgreSql = Services.get().postgreSql();
        SalesView view = SalesView.create(client, POSTGRESQL, "pooled");
        view.insert();
        view.assertRefreshesIncrementally();
        try (Connection database = postgreSql.connect();
                Statement statement = database.createStatement();
                ResultSet kept = statement.executeQuery("SELECT 1 FROM pg_stat_activity WHERE state = 'idle' AND query LIKE 'SELECT metadata_location FROM%'")) {
            assertThat(kept.next()).isTrue();
        }

        postgreSql.stop();
        postgreSql.start();
        view.insert();
        view.assertRefreshesIncrementally();
    }

    @Test
    void testJoinWithTableOfPostgreSql()
            throws Exception
    {
        try (Connection database = Services.get().postgreSql().connect(); Statement statement = database.createStatement()) {
            statement.execute("CREATE TABLE stores AS SELECT id, 'city ' || id % 3 AS city, 'open' || '' AS status FROM generate_series(0, 9) AS id");
            SalesView sales = SalesView.create(client, REST, "mirrored");
            String view = REST + ".mirrored.cities";
            String query = "SELECT city, sum(amount) AS total FROM %s s JOIN %s.public.stores ON s.store = stores.id WHERE status = 'open' GROUP BY city".formatted(sales.table(), DATABASE);
            client.execute("CREATE MATERIALIZED VIEW %s AS %s".formatted(view, query));
            client.execute("REFRESH MATERIALIZED VIEW " + view);

            for (String change : List.of("UPDATE stores SET city = NULL WHERE id < 2", "UPDATE stores SET status = 'shut' WHERE id = 5", "INSERT INTO stores VALUES (11, 'new', 'open')", "DELETE FROM stores WHERE id > 7")) {
                statement.execute(change);
                sales.insert();
                client.execute("CALL %s.system.refresh('mirrored.cities', 'incremental')".formatted(REST));
                assertThat(client.query("TABLE " + view).values()).containsExactlyInAnyOrderElementsOf(client.query(query).values());
            }
        }
    }

    @Test
    void testS3ThatRunsOutOfSpace()
            throws Exception
    {
        SeaweedServer seaweed = Services.get().seaweed();
        seaweed.createBucket();
        SalesView view = SalesView.create(client, S3, "out_of_space");
        String location = client.query("SELECT regexp_extract(max(file_path), 's3://[^/]+/(.*/)data/', 1) FROM %s.out_of_space.\"totals$files\"".formatted(S3))
                .onlyValue(String.class);

        // The worker fails to write rows, and then the coordinator fails to write the commit
        for (String directory : List.of("data/", "metadata/")) {
            Collection<List<Object>> before = view.storedRows();
            view.insert();
            seaweed.refuseWrites(location + directory);
            assertThatThrownBy(() -> view.refresh("incremental")).hasMessageContaining("Cannot refresh materialized view out_of_space.totals");
            assertThat(view.storedRows()).isEqualTo(before);

            seaweed.allowWrites(location + directory);
            view.assertRefreshesIncrementally();
        }
    }

    @Test
    void testViewsAreFoundWithoutOpeningTables()
            throws Exception
    {
        RestCatalogServer rest = Services.get().rest();
        client.execute("CREATE SCHEMA %s.crowded".formatted(REST));
        Schema columns = new Schema(Types.NestedField.optional(1, "id", Types.LongType.get()));
        for (int i = 0; i < 200; i++) {
            rest.catalog().createTable(TableIdentifier.of("crowded", "bystander_" + i), columns);
        }
        client.execute("USE %s.crowded".formatted(REST));
        client.execute("CREATE TABLE events AS SELECT 1 AS id");
        client.execute("CREATE MATERIALIZED VIEW needle AS TABLE events");

        assertThat(client.execute("SHOW TABLES")).isEqualTo(202);
        client.execute("CALL openivm.refresh('needle')");
        client.execute("CALL system.refresh_schema('crowded')");
        assertThat(client.query("SELECT view_name FROM system.views WHERE schema_name = 'crowded'").onlyValue(String.class)).isEqualTo("needle");
        assertThat(client.query("SELECT name FROM system.metadata.materialized_views WHERE catalog_name = '%s' AND schema_name = 'crowded'".formatted(REST)).onlyValue(String.class))
                .isEqualTo("needle");
        client.execute("ALTER MATERIALIZED VIEW needle SET PROPERTIES target_lag = '5s'");
        client.execute("INSERT INTO events VALUES 2");
        eventually(() -> assertThat(client.execute("TABLE needle")).isEqualTo(2));
        client.execute("DROP MATERIALIZED VIEW needle");

        assertThat(rest.openedTables("crowded")).contains("needle", "events").noneMatch(table -> table.startsWith("bystander_"));
    }
}
