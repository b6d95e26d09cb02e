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

import com.google.common.collect.ImmutableList;
import io.openivm.state.record.Frontier;
import io.openivm.state.record.StatePosition;
import io.trino.plugin.openivm.client.StatementProgress;
import io.trino.plugin.openivm.cost.Method;
import io.trino.plugin.openivm.cost.StageChoice;
import io.trino.plugin.openivm.refresh.Decision;
import io.trino.plugin.openivm.refresh.RefreshResult;
import io.trino.plugin.openivm.source.ReasonCode;
import io.trino.plugin.openivm.testing.AbstractTestInSchema;
import io.trino.plugin.openivm.testing.Bags;
import io.trino.plugin.openivm.testing.TestingSchema;
import io.trino.spi.type.TimeZoneKey;
import io.trino.testing.MaterializedResult;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;

import static com.google.common.collect.Iterables.getOnlyElement;
import static io.trino.spi.StandardErrorCode.DIVISION_BY_ZERO;
import static io.trino.spi.StandardErrorCode.INVALID_MATERIALIZED_VIEW_PROPERTY;
import static org.assertj.core.api.Assertions.assertThat;

final class TestEdits
        extends AbstractTestInSchema
{
    private static final int SALES = 5_000;
    private static final String TOTALS = "SELECT shop, sum(amount) total, count(*) n FROM sales GROUP BY shop";
    private static final String RANKED = "SELECT shop, %s OVER (ORDER BY sum(amount)) place FROM sales GROUP BY shop";

    @BeforeEach
    void createTables()
    {
        execute("CREATE TABLE sales AS SELECT n id, n %% 10 shop, n %% 7 amount FROM UNNEST(sequence(1, %s)) t (n)".formatted(SALES));
    }

    @Test
    void testOtherWindowKeepsTheAggregate()
    {
        create(RANKED.formatted("rank()"));
        Collection<StatePosition> states = ImmutableList.copyOf(schema.stored("mv").states());

        replace(RANKED.formatted("dense_rank()"));
        schema.assertSameRows("TABLE mv", RANKED.formatted("dense_rank()"));
        assertReadsNoSource(schema.check("mv"));
        assertThat(schema.stored("mv").states()).containsExactlyElementsOf(states);

        execute("DELETE FROM sales WHERE id < 30");
        assertIncremental("mv");
    }

    @Test
    void testOutputListIsTakenFromStoredRows()
    {
        create(TOTALS);
        for (String query : List.of(
                "SELECT CAST(shop AS varchar) shop, sum(amount) total, sum(amount) * 2 doubled FROM sales GROUP BY shop",
                "SELECT shop, count(*) sales, sum(amount) total FROM sales GROUP BY shop HAVING sum(amount) > 5",
                "SELECT sum(amount) total FROM sales GROUP BY shop")) {
            execute("INSERT INTO sales VALUES (0, 3, 100)", "DELETE FROM sales WHERE id = 17 OR (id = 0 AND amount = 1)");
            replace("SELECT 1 unused");
            replace(query);
            execute("UPDATE sales SET amount = 1 WHERE id = 0", "CALL system.tidy('${schema}.mv')");
            RefreshResult result = schema.check("mv");
            assertThat(methods(result)).contains(Method.CONVERT);
            assertReadsNoSource(result);
        }
        execute("DELETE FROM sales WHERE shop = 4");
        assertIncremental("mv");
    }

    @Test
    void testReplacementWithRefreshIsAtomic()
    {
        create(RANKED.formatted("rank()"));
        MaterializedResult before = schema.query("TABLE mv");
        TestingSchema atomic = schema.with(session -> session.setCatalogSessionProperty("openivm", "refresh_on_create", "true"));
        String definition = (String) schema.value("SHOW CREATE MATERIALIZED VIEW mv");

        execute("INSERT INTO sales VALUES (0, 99, 1)");
        atomic.assertFails("CREATE OR REPLACE MATERIALIZED VIEW mv AS SELECT shop, 1 / (sum(amount) - 1) bad FROM sales GROUP BY shop").hasErrorCode(DIVISION_BY_ZERO);
        assertThat(schema.value("SHOW CREATE MATERIALIZED VIEW mv")).isEqualTo(definition);
        Bags.assertSameBag("the rows after a failed replacement", schema.query("TABLE mv"), before);
        assertIncremental("mv");

        before = schema.query("TABLE mv");
        List<MaterializedResult> seen = new CopyOnWriteArrayList<>();
        schema.trino().refreshes().beforeStep(schema.nameOf("mv"), RefreshResult.COMMIT_STEP, () -> seen.add(schema.query("TABLE mv")));
        atomic.execute("CREATE OR REPLACE MATERIALIZED VIEW mv WITH (partitioning = ARRAY['bucket(shop, 2)']) AS SELECT shop, sum(amount) total FROM sales GROUP BY shop");
        Bags.assertSameBag("the rows during a replacement", getOnlyElement(seen), before);
        assertReadsNoSource(schema.trino().refreshes().lastResult(schema.nameOf("mv")));
        assertThat(schema.freshness("mv")).isEqualTo("FRESH");
        schema.assertMatchesQuery("mv");

        execute("DELETE FROM sales WHERE id < 30");
        assertIncremental("mv");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void testViewAboveTakesInTheDifference(boolean atomic)
    {
        execute("CREATE MATERIALIZED VIEW mv WITH (partitioning = ARRAY['n']) AS " + TOTALS, "CREATE MATERIALIZED VIEW above AS SELECT shop, total FROM mv");
        schema.check("above");

        schema.with(session -> session.setCatalogSessionProperty("openivm", "refresh_on_create", String.valueOf(atomic)))
                .execute("CREATE OR REPLACE MATERIALIZED VIEW mv AS SELECT 'x' n, sum(amount) total, max(id) last, shop FROM sales WHERE id <> 1 GROUP BY shop");
        assertThat(assertIncremental("above")).extracting(RefreshResult::rowsAdded, RefreshResult::rowsRemoved).containsExactly(1L, 1L);
    }

    @Test
    void testShowCreateIsNoEdit()
    {
        execute(
                """
                CREATE MATERIALIZED VIEW mv COMMENT 'Ranks'
                WITH (partitioning = ARRAY['shop'], sorted_by = ARRAY['place DESC'], refresh_session_properties = MAP(ARRAY['query_priority'], ARRAY['2']))
                AS\s""" + RANKED.formatted("rank()"));
        schema.check("mv");
        Frontier frontier = schema.stored("mv").frontier().orElseThrow();
        String definition = (String) schema.value("SHOW CREATE MATERIALIZED VIEW mv");
        schema.assertSameRows(
                "SELECT session_schema, time_zone FROM system.views WHERE schema_name = '${schema}'",
                "SELECT CAST('${schema}' AS varchar), CAST(current_timezone() AS varchar)");

        execute(definition.replaceFirst("CREATE", "CREATE OR REPLACE"));
        assertThat(schema.stored("mv").frontier()).contains(frontier);
        assertThat(schema.value("SHOW CREATE MATERIALIZED VIEW mv")).isEqualTo(definition);
        assertThat(schema.stored("mv").definition().properties()).containsKey("refresh_session_properties");
        assertRefresh("mv", Decision.Method.NOOP, ReasonCode.UP_TO_DATE);
    }

    @Test
    void testRespelledQueryIsNoEdit()
    {
        create(TOTALS);
        replace("SELECT s.shop, SUM(s.amount) AS total, COUNT(*) AS n FROM iceberg.${schema}.sales s GROUP BY 1");
        execute("CALL system.verify('${schema}.mv')");
        assertRefresh("mv", Decision.Method.NOOP, ReasonCode.UP_TO_DATE);
        execute("DELETE FROM sales WHERE id < 30");
        assertIncremental("mv");
    }

    @Test
    void testNothingIsTakenFromAnotherZoneOrOwner()
    {
        String byDay = "SELECT CAST(from_unixtime(id * 60) AS date) day, count(*) n FROM sales GROUP BY 1";
        create(byDay);
        TestingSchema elsewhere = schema.with(session -> session.setTimeZoneKey(TimeZoneKey.getTimeZoneKey("Asia/Kathmandu")));
        elsewhere.execute("CREATE OR REPLACE MATERIALIZED VIEW mv AS " + byDay);
        assertThat(methods(elsewhere.check("mv"))).containsExactly(Method.REBUILD);

        elsewhere.asUser("other").execute("CREATE OR REPLACE MATERIALIZED VIEW mv AS " + byDay);
        assertThat(methods(elsewhere.check("mv"))).containsExactly(Method.REBUILD);
    }

    @Test
    void testLayoutChangesWithoutRebuild()
    {
        create("SELECT id, shop, amount FROM sales");
        for (String properties : List.of(
                "partitioning = ARRAY['shop'], sorted_by = ARRAY['amount']",
                "partitioning = ARRAY['bucket(id, 3)']",
                "partitioning = DEFAULT, sorted_by = DEFAULT")) {
            execute("ALTER MATERIALIZED VIEW mv SET PROPERTIES " + properties);
            assertRefresh("mv", Decision.Method.NOOP, ReasonCode.UP_TO_DATE);
            execute("UPDATE sales SET amount = amount + 1 WHERE id < 20");
            assertThat(assertIncremental("mv").rowsAdded()).isEqualTo(19);

            String definition = (String) schema.value("SHOW CREATE MATERIALIZED VIEW mv");
            assertThat(definition.contains("sorted_by")).isEqualTo(!properties.contains("DEFAULT"));
            assertThat(definition.contains("bucket")).isEqualTo(properties.contains("bucket"));
        }
        schema.assertFails("ALTER MATERIALIZED VIEW mv SET PROPERTIES sorted_by = ARRAY['nothing']").hasErrorCode(INVALID_MATERIALIZED_VIEW_PROPERTY);
    }

    @Test
    void testLostStateCostsItsStage()
    {
        execute("CREATE TABLE visits AS SELECT n % 10 shop FROM UNNEST(sequence(1, 30)) t (n)");
        create("SELECT shop, total, visits FROM (%s) JOIN (SELECT shop, count(*) visits FROM visits GROUP BY shop) USING (shop)".formatted(TOTALS));
        Map<String, StatePosition> states = schema.stored("mv").frontier().orElseThrow().states();

        execute("DROP TABLE iceberg.${schema}.\"%s\"".formatted(states.get("aggregate_2").table()), "INSERT INTO visits VALUES 3");
        RefreshResult result = assertRefresh("mv", Decision.Method.FULL, ReasonCode.STATE_LOST);
        assertThat(methods(result)).containsExactly(Method.RESTORE, Method.DELTA, Method.DELTA);
        assertThat(result.rowsAdded()).isEqualTo(1);
        assertReadsNoSource(result);
        assertThat(schema.stored("mv").frontier().orElseThrow().states()).containsEntry("aggregate_1", states.get("aggregate_1"));
    }

    private void create(String query)
    {
        execute("CREATE MATERIALIZED VIEW mv AS " + query);
        schema.check("mv");
    }

    private void replace(String query)
    {
        execute("CREATE OR REPLACE MATERIALIZED VIEW mv AS " + query);
    }

    private static List<Method> methods(RefreshResult result)
    {
        return result.steps().stream().flatMap(step -> step.choice().stream()).map(StageChoice::method).toList();
    }

    private static void assertReadsNoSource(RefreshResult result)
    {
        assertThat(result.steps().stream().flatMap(step -> step.statement().stream()).mapToLong(StatementProgress::inputRows).sum()).isBetween(1L, SALES / 10L);
    }
}
