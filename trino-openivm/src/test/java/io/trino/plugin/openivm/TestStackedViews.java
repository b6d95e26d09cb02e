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

import io.trino.plugin.openivm.refresh.Decision;
import io.trino.plugin.openivm.source.ReasonCode;
import io.trino.plugin.openivm.testing.AbstractTestInSchema;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

import java.util.List;
import java.util.stream.Stream;

import static io.trino.spi.StandardErrorCode.TABLE_NOT_FOUND;
import static io.trino.spi.StandardErrorCode.VIEW_IS_RECURSIVE;
import static io.trino.spi.StandardErrorCode.VIEW_IS_STALE;
import static org.assertj.core.api.Assertions.assertThat;

final class TestStackedViews
        extends AbstractTestInSchema
{
    private static final String MIDDLE = "CREATE MATERIALIZED VIEW middle GRACE PERIOD INTERVAL '1' DAY WITH (format = 'PARQUET') AS SELECT team, sum(goals) goals FROM bottom GROUP BY team";

    @BeforeEach
    void createViews()
    {
        execute("CREATE TABLE games AS SELECT * FROM (VALUES ('ajax', 2), ('ajax', 1), ('roma', 0), (NULL, 4)) t (team, goals)",
                "CREATE MATERIALIZED VIEW bottom AS SELECT team, goals FROM games WHERE team IS NOT NULL",
                MIDDLE,
                "CREATE MATERIALIZED VIEW top AS SELECT max(goals) best, count(team) teams FROM middle");
    }

    @Test
    void testDefinitionsOverStaleViewThatFails()
    {
        execute("CREATE TABLE deployed AS SELECT 1 x",
                "CREATE MATERIALIZED VIEW first GRACE PERIOD INTERVAL '0' SECOND WHEN STALE FAIL AS TABLE deployed",
                "CREATE MATERIALIZED VIEW second WHEN STALE FAIL AS TABLE first",
                "CREATE VIEW between_them AS TABLE second");
        schema.asUser("other").execute("EXECUTE IMMEDIATE 'CREATE MATERIALIZED VIEW other WHEN STALE FAIL AS TABLE between_them'");
        execute("CREATE MATERIALIZED VIEW third WHEN STALE FAIL AS SELECT count(*) n FROM between_them");
        for (String sql : List.of("TABLE first", "TABLE between_them", "TABLE third", "CREATE TABLE copy AS TABLE first")) {
            schema.assertFails(sql).hasMessageEndingWith(" is stale");
        }
        assertThat(schema.freshness("first")).isEqualTo("STALE");

        execute("CALL system.refresh('${schema}.third')", "INSERT INTO deployed VALUES 2", "CREATE MATERIALIZED VIEW later AS TABLE first");
        assertThat(schema.value("TABLE third")).isEqualTo(1L);
        schema.assertFails("TABLE first").hasErrorCode(VIEW_IS_STALE);
    }

    @Test
    void testUpstreamIsRefreshedFirstOnlyOnce()
    {
        assertRebuilt("top", ReasonCode.FIRST_REFRESH);
        assertThat(Stream.of("bottom", "middle", "top").map(schema::freshness)).containsOnly("FRESH");

        execute("INSERT INTO games VALUES ('lyon', 9)");
        assertThat(Stream.of("bottom", "middle", "top").map(schema::freshness)).containsOnly("STALE");
        assertRefresh("top", Decision.Method.NOOP, ReasonCode.UP_TO_DATE);
        assertThat(schema.freshness("top")).isEqualTo("STALE");

        Stream.of("bottom", "middle", "top").forEach(this::assertIncremental);
        assertThat(schema.freshness("top")).isEqualTo("FRESH");
    }

    @Test
    void testRebuiltUpstream()
    {
        schema.check("top");
        execute("UPDATE games SET goals = 5 WHERE team = 'roma'");
        schema.refresh("bottom", "full");
        assertThat(assertIncremental("middle").rowsAdded()).isEqualTo(1);
    }

    @Test
    void testUpstreamNamedThroughSourceCatalog()
    {
        execute("CREATE MATERIALIZED VIEW other AS SELECT max(team) team, sum(goals) goals FROM iceberg.${schema}.middle");
        // With no rows in either view, a read inlines both
        schema.assertSameRows("TABLE other", "SELECT max(team), sum(goals) FROM games WHERE team IS NOT NULL");
        schema.refresh("other");
        execute("DELETE FROM games WHERE goals = 1");
        assertThat(schema.freshness("other")).isEqualTo("STALE");
        Stream.of("bottom", "middle", "other").forEach(view -> schema.refresh(view, "incremental"));
        schema.assertSameRows("TABLE other", "SELECT max(team), sum(goals) FROM games WHERE team IS NOT NULL");
    }

    @Test
    void testCycleIsRefused()
    {
        schema.check("top");
        schema.assertFails("CREATE OR REPLACE MATERIALIZED VIEW bottom AS SELECT 'a' team, best goals FROM top").hasErrorCode(VIEW_IS_RECURSIVE);
        assertRefresh("bottom", Decision.Method.NOOP, ReasonCode.UP_TO_DATE);

        execute("CREATE MATERIALIZED VIEW next AS SELECT 'a' team, best goals FROM top", "DROP MATERIALIZED VIEW bottom");
        schema.assertFails("ALTER MATERIALIZED VIEW next RENAME TO bottom").hasErrorCode(VIEW_IS_RECURSIVE);
    }

    /**
     * The statements of dbt-trino's {@code materialized_view} materialization.
     */
    @Test
    void testDbtRuns()
    {
        List<String> models = List.of("bottom", "middle", "top");
        assertThat(schema.column(
                """
                SELECT t.table_name
                FROM "openivm".information_schema.tables t
                LEFT JOIN system.metadata.materialized_views mv
                  ON mv.catalog_name = t.table_catalog AND mv.schema_name = t.table_schema AND mv.name = t.table_name
                WHERE t.table_schema = '${schema}' AND mv.name IS NOT NULL
                """)).containsExactlyInAnyOrderElementsOf(models);
        models.forEach(model -> execute("REFRESH MATERIALIZED VIEW \"openivm\".\"${schema}\".\"%s\"".formatted(model)));

        execute("INSERT INTO games VALUES ('lyon', 9)", "DROP MATERIALIZED VIEW IF EXISTS middle");
        schema.assertFails("REFRESH MATERIALIZED VIEW top").hasErrorCode(TABLE_NOT_FOUND).hasMessageContaining("top").hasMessageContaining("middle");
        assertThat(schema.value("SELECT best FROM top")).isEqualTo(3L);

        execute(MIDDLE);
        models.forEach(model -> execute("REFRESH MATERIALIZED VIEW " + model));
        assertThat(schema.value("SELECT best FROM top")).isEqualTo(9L);
        execute("DELETE FROM games WHERE goals = 9");
        models.forEach(this::assertIncremental);
    }
}
