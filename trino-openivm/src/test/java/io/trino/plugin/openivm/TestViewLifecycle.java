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
package io.trino.plugin.openivm;

import com.google.common.collect.ImmutableMap;
import io.trino.plugin.openivm.refresh.Decision;
import io.trino.plugin.openivm.source.ReasonCode;
import io.trino.plugin.openivm.testing.AbstractTestInSchema;
import io.trino.plugin.openivm.testing.TestingSchema;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

import java.util.stream.Stream;

import static io.trino.plugin.openivm.base.OpenIvmErrorCode.OPENIVM_NOT_INCREMENTAL;
import static io.trino.spi.StandardErrorCode.ALREADY_EXISTS;
import static io.trino.spi.StandardErrorCode.SCHEMA_NOT_EMPTY;
import static io.trino.spi.StandardErrorCode.VIEW_IS_STALE;
import static org.assertj.core.api.Assertions.assertThat;

final class TestViewLifecycle
        extends AbstractTestInSchema
{
    private static final String QUERY = "SELECT city, sum(fare) fares FROM trips GROUP BY city HAVING count(*) > 1";

    @BeforeEach
    void createTable()
    {
        execute("CREATE TABLE trips AS SELECT * FROM (VALUES ('rome', 10), ('rome', 15), ('oslo', 30), ('oslo', 5), ('lima', 7)) t (city, fare)");
    }

    @Test
    void testCreateRefreshRead()
    {
        execute("CREATE MATERIALIZED VIEW v AS " + QUERY);
        assertThat(schema.freshness("v")).isEqualTo("STALE");
        // Never refreshed, so a read runs the query
        schema.assertSameRows("TABLE v", QUERY);

        assertThat(schema.checkIncremental("v").decision().code()).isEqualTo(ReasonCode.FIRST_REFRESH);
        assertThat(schema.freshness("v")).isEqualTo("FRESH");

        execute("INSERT INTO trips VALUES ('lima', 1)");
        assertThat(schema.freshness("v")).isEqualTo("STALE");
        assertThat(schema.column("SELECT city FROM v")).containsExactlyInAnyOrder("rome", "oslo");

        execute("CALL openivm.refresh('${schema}.v')");
        schema.assertMatchesQuery("v");
        execute("DELETE FROM trips WHERE fare = 30", "REFRESH MATERIALIZED VIEW v");
        schema.assertMatchesQuery("v");
        assertThat(schema.trino().refreshes().lastResult(schema.nameOf("v")).decision().method()).isEqualTo(Decision.Method.INCREMENTAL);
        assertThat(schema.refresh("v", "full").decision().code()).isEqualTo(ReasonCode.REQUESTED);
        schema.assertMatchesQuery("v");
    }

    @Test
    void testStatementsPerRefresh()
    {
        execute("CREATE TABLE cities AS SELECT * FROM (VALUES ('rome', 'eu'), ('oslo', 'eu'), ('lima', 'sa')) t (city, region)",
                "CREATE MATERIALIZED VIEW v AS SELECT region, sum(fare) fares FROM iceberg.${schema}.trips JOIN cities USING (city) GROUP BY region");
        schema.check("v");
        assertThat(schema.statementsDuring("v", () -> assertRefresh("v", Decision.Method.NOOP, ReasonCode.UP_TO_DATE))).isEmpty();

        execute("INSERT INTO trips VALUES ('lima', 1)", "UPDATE trips SET fare = 11 WHERE fare = 10", "DELETE FROM trips WHERE fare = 5");
        assertThat(schema.statementsDuring("v", () -> assertIncremental("v"))).singleElement().satisfies(statement -> {
            assertThat(statement.getSession().getSource()).contains("openivm");
            assertThat(statement.getQuery()).startsWith("INSERT INTO");
        });

        execute("ALTER TABLE trips EXECUTE optimize");
        assertThat(schema.freshness("v")).isEqualTo("FRESH");
        assertThat(schema.statementsDuring("v", () -> assertRefresh("v", Decision.Method.NOOP, ReasonCode.COMPACTION))).isEmpty();
        assertRefresh("v", Decision.Method.NOOP, ReasonCode.UP_TO_DATE);
    }

    @Test
    void testGracePeriodAndWhenStale()
    {
        execute("CREATE MATERIALIZED VIEW strict GRACE PERIOD INTERVAL '0' SECOND AS " + QUERY,
                "CREATE MATERIALIZED VIEW failing GRACE PERIOD INTERVAL '0' SECOND WHEN STALE FAIL AS " + QUERY,
                "CREATE MATERIALIZED VIEW lenient GRACE PERIOD INTERVAL '1' HOUR WHEN STALE FAIL AS " + QUERY);
        schema.assertFails("TABLE lenient").hasErrorCode(VIEW_IS_STALE);
        Stream.of("strict", "failing", "lenient").forEach(schema::check);

        execute("INSERT INTO trips VALUES ('lima', 1)");
        schema.assertSameRows("TABLE strict", QUERY);
        schema.assertFails("TABLE failing").hasErrorCode(VIEW_IS_STALE);
        assertThat(schema.query("TABLE lenient").getRowCount()).isEqualTo(2);
    }

    @Test
    void testListingsHideInternals()
    {
        execute("CREATE MATERIALIZED VIEW v COMMENT 'by city' AS " + QUERY, "CREATE VIEW plain AS SELECT 1 x", "COMMENT ON COLUMN v.fares IS 'in euros'");
        schema.check("v");

        assertThat(schema.column("SHOW TABLES")).containsExactly("plain", "trips", "v");
        assertThat(schema.column("SELECT table_name FROM system.jdbc.tables WHERE table_cat = 'openivm' AND table_schem = '${schema}'")).containsExactlyInAnyOrder("plain", "trips", "v");
        assertThat(schema.column("SELECT table_name || '.' || column_name FROM information_schema.columns WHERE table_schema = '${schema}'"))
                .containsExactlyInAnyOrder("plain.x", "trips.city", "trips.fare", "v.city", "v.fares");
        assertThat(schema.column("SELECT table_name || ':' || coalesce(comment, '') FROM system.metadata.table_comments WHERE catalog_name = 'openivm' AND schema_name = '${schema}'"))
                .containsExactlyInAnyOrder("plain:", "trips:", "v:by city");
        assertThat(schema.column("SELECT name FROM system.metadata.materialized_views WHERE catalog_name = 'openivm' AND schema_name = '${schema}'")).containsExactly("v");
        assertThat(schema.query("DESCRIBE v").project("Comment").getOnlyColumn()).containsExactly("", "in euros");
    }

    @Test
    void testShowCreateAndSetProperties()
    {
        execute("""
                CREATE MATERIALIZED VIEW v GRACE PERIOD INTERVAL '2' HOUR COMMENT 'by city'
                WITH (refresh_mode = 'incremental', format = 'ORC', partitioning = ARRAY['city'], refresh_session_properties = MAP(ARRAY['query_max_run_time'], ARRAY['1h']))
                AS\s""" + QUERY);
        schema.check("v");
        String created = (String) schema.value("SHOW CREATE MATERIALIZED VIEW v");
        assertThat(created).contains("refresh_mode = 'incremental'", "format = 'ORC'", "partitioning = ARRAY['city']", "COMMENT 'by city'", "GRACE PERIOD");

        execute("ALTER MATERIALIZED VIEW v SET PROPERTIES refresh_mode = DEFAULT, paused = true, retain_sources = '7d'", "INSERT INTO trips VALUES ('lima', 1)");
        assertThat((String) schema.value("SHOW CREATE MATERIALIZED VIEW v")).contains("paused = true", "retain_sources = '7d'").doesNotContain("refresh_mode");
        assertThat(schema.statementsDuring("v", () -> assertIncremental("v")))
                .isNotEmpty()
                .allSatisfy(statement -> assertThat(statement.getSession().getSystemProperties()).containsEntry("query_max_run_time", "1h"));

        execute("DROP MATERIALIZED VIEW v", created);
        schema.check("v");
    }

    @Test
    void testReplace()
    {
        execute("CREATE MATERIALIZED VIEW v AS " + QUERY);
        schema.check("v");
        execute("CREATE MATERIALIZED VIEW IF NOT EXISTS v AS SELECT 1 x");
        schema.assertFails("CREATE MATERIALIZED VIEW v AS SELECT 1 x").hasErrorCode(ALREADY_EXISTS);

        execute("CREATE OR REPLACE MATERIALIZED VIEW v COMMENT 'same rows' AS " + QUERY);
        assertRefresh("v", Decision.Method.NOOP, ReasonCode.UP_TO_DATE);

        execute("CREATE OR REPLACE MATERIALIZED VIEW v AS SELECT fare, count(*) n FROM trips GROUP BY fare");
        assertThat(schema.freshness("v")).isEqualTo("STALE");
        schema.assertMatchesQuery("v");
        schema.check("v");
        execute("INSERT INTO trips VALUES ('lima', 7)");
        assertIncremental("v");
    }

    @Test
    void testRenameAndDrop()
    {
        execute("CREATE MATERIALIZED VIEW v AS " + QUERY);
        schema.check("v");
        schema.assertFails("ALTER MATERIALIZED VIEW v RENAME TO trips").hasMessageContaining("trips");
        execute("ALTER MATERIALIZED VIEW v RENAME TO w", "INSERT INTO trips VALUES ('lima', 1)");
        assertThat(schema.column("SHOW TABLES")).containsExactly("trips", "w");
        assertIncremental("w");

        TestingSchema stock = schema.inCatalog("iceberg");
        assertThat(stock.column("SHOW TABLES")).hasSizeGreaterThan(3);
        schema.assertFails("DROP SCHEMA ${schema}").hasErrorCode(SCHEMA_NOT_EMPTY);
        execute("DROP MATERIALIZED VIEW w");
        assertThat(stock.column("SHOW TABLES")).containsExactly("trips");
    }

    @Test
    void testDropSchemaCascade()
    {
        execute("CREATE MATERIALIZED VIEW v AS " + QUERY, "CREATE MATERIALIZED VIEW w AS TABLE v", "CREATE VIEW plain AS TABLE w");
        schema.check("w");
        execute("DROP SCHEMA ${schema} CASCADE");
        assertThat(schema.column("SHOW SCHEMAS")).doesNotContain(schema.name());
    }

    @Test
    void testOtherEnginesReadTheTable()
    {
        execute("CREATE MATERIALIZED VIEW v AS " + QUERY);
        schema.check("v");
        schema.assertSameRows("SELECT city, fares FROM iceberg.${schema}.v", "SELECT CAST(city AS varchar), fares FROM v");
    }

    @Test
    void testQueryThatNeedsFullRefresh()
    {
        schema.assertFails("CREATE MATERIALIZED VIEW v WITH (refresh_mode = 'incremental') AS SELECT city FROM trips WHERE random() < 2")
                .hasErrorCode(OPENIVM_NOT_INCREMENTAL)
                .hasMessageContaining("random");
        assertThat(schema.inCatalog("iceberg").column("SHOW TABLES")).containsExactly("trips");

        execute("CREATE MATERIALIZED VIEW v AS SELECT city FROM trips WHERE random() < 2");
        assertRebuilt("v", ReasonCode.FIRST_REFRESH);
        assertRebuilt("v", ReasonCode.STRATEGY);
        schema.assertFails("CALL system.refresh('${schema}.v', 'incremental')").hasErrorCode(OPENIVM_NOT_INCREMENTAL).hasMessageContaining("random");
        schema.assertFails("ALTER MATERIALIZED VIEW v SET PROPERTIES refresh_mode = 'incremental'").hasErrorCode(OPENIVM_NOT_INCREMENTAL);
    }

    @Test
    void testRefreshOnCreate()
    {
        schema.trino().createCatalog("eager", ImmutableMap.of("openivm.refresh-on-create", "true"));
        TestingSchema eager = schema.inCatalog("eager");
        eager.execute("CREATE MATERIALIZED VIEW v WHEN STALE FAIL AS " + QUERY);
        assertThat(eager.freshness("v")).isEqualTo("FRESH");
        eager.assertMatchesQuery("v");

        eager.execute(
                "CREATE MATERIALIZED VIEW middle AS TABLE v",
                "CREATE MATERIALIZED VIEW top AS SELECT count(*) n FROM middle",
                "DROP MATERIALIZED VIEW middle",
                "CREATE MATERIALIZED VIEW middle AS TABLE v UNION ALL TABLE v",
                "REFRESH MATERIALIZED VIEW top");
        assertThat(Stream.of("middle", "top").map(eager::freshness)).containsOnly("FRESH");
        eager.assertSameRows("TABLE top", "SELECT 2 * count(*) FROM v");
    }

    @Test
    void testScalarWithTheNameOfATableFunction()
    {
        execute("CREATE TABLE stays AS SELECT 1 AS guest, 2 AS nights",
                "CREATE MATERIALIZED VIEW guest_nights AS SELECT guest, night FROM stays, UNNEST(sequence(1, nights)) AS t (night)");
        schema.check("guest_nights");
        execute("UPDATE stays SET nights = 3");
        assertIncremental("guest_nights");
    }
}
