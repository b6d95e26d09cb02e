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
import io.openivm.state.record.StatePosition;
import io.trino.plugin.openivm.refresh.Decision;
import io.trino.plugin.openivm.refresh.RefreshResult;
import io.trino.plugin.openivm.source.FreshnessChecker;
import io.trino.plugin.openivm.testing.AbstractTestInSchema;
import io.trino.plugin.openivm.testing.ForeignWriter;
import io.trino.plugin.openivm.view.MaterializedView;
import org.junit.jupiter.api.Test;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CountDownLatch;

import static com.google.common.collect.Iterables.getOnlyElement;
import static com.google.common.util.concurrent.Uninterruptibles.awaitUninterruptibly;
import static io.trino.spi.StandardErrorCode.DIVISION_BY_ZERO;
import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;
import static io.trino.spi.StandardErrorCode.SCHEMA_NOT_FOUND;
import static io.trino.spi.StandardErrorCode.TABLE_NOT_FOUND;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

final class TestPipelines
        extends AbstractTestInSchema
{
    private static final List<String> DIAMOND = ImmutableList.of("root", "east", "west", "top");

    @Test
    void testCascade()
    {
        createDiamond();
        execute(cascade("top", "upstream"));
        assertFresh("root", "east", "west", "top");

        execute("INSERT INTO t VALUES (3, 30)", cascade("east", "upstream"));
        assertFresh("root", "east");

        // The other side of the diamond comes along, and what is under the named view does not
        execute("DELETE FROM t WHERE k = 1", cascade("east", "downstream"));
        assertFresh();
        schema.assertSameRows("SELECT * FROM top", "VALUES (BIGINT '3', BIGINT '60')");

        execute(cascade("east", "BOTH"));
        assertFresh("root", "east", "west", "top");
        schema.assertSameRows("SELECT * FROM top", "VALUES (BIGINT '2', BIGINT '50')");
        DIAMOND.forEach(view -> assertThat(lastMethod(view)).isEqualTo(Decision.Method.INCREMENTAL));
        assertThat(schema.statementsDuring("top", () -> execute("CALL system.refresh_schema('${schema}')"))).isEmpty();

        schema.assertFails(cascade("top", "sideways")).hasErrorCode(INVALID_PROCEDURE_ARGUMENT).hasMessageContaining("'upstream'");
        schema.assertFails(cascade("absent", "both")).hasErrorCode(TABLE_NOT_FOUND);
        schema.assertFails("CALL system.refresh_schema('absent')").hasErrorCode(SCHEMA_NOT_FOUND);
        schema.assertFails("CALL system.refresh_schema(NULL)").hasErrorCode(INVALID_PROCEDURE_ARGUMENT);
    }

    @Test
    void testDownstreamLeavesUnrelatedInputs()
    {
        execute("CREATE TABLE t AS SELECT 1 AS v",
                "CREATE TABLE u AS SELECT 1 AS v",
                "CREATE MATERIALIZED VIEW named AS SELECT v FROM t",
                "CREATE MATERIALIZED VIEW sibling AS SELECT v FROM t",
                "CREATE MATERIALIZED VIEW unrelated AS SELECT v FROM u",
                "CREATE MATERIALIZED VIEW top AS TABLE named UNION ALL TABLE sibling UNION ALL TABLE unrelated",
                "REFRESH MATERIALIZED VIEW top",
                "INSERT INTO t VALUES 2",
                "INSERT INTO u VALUES 3",
                cascade("named", "downstream"));
        assertFresh("named", "sibling");
        assertThat(schema.column("TABLE top")).containsExactlyInAnyOrder(1, 1, 1, 2, 2);
    }

    @Test
    void testLagCountsFromTheChangeUnderneath()
    {
        execute("CREATE TABLE t AS SELECT 1 AS v", "CREATE MATERIALIZED VIEW a AS TABLE t", "CREATE MATERIALIZED VIEW b AS TABLE a", "REFRESH MATERIALIZED VIEW b", "INSERT INTO t VALUES 2");
        Instant changed = Instant.ofEpochMilli(new ForeignWriter(schema, "t").table().currentSnapshot().timestampMillis());
        schema.refresh("a");
        MaterializedView above = new MaterializedView(schema.nameOf("b"), schema.stored("b"));
        assertThat(schema.trino().getInstance(FreshnessChecker.class).check(above).getLastKnownFreshTime()).contains(changed);
    }

    @Test
    void testOneMomentOfEachTable()
    {
        execute("CREATE TABLE t AS SELECT 1 AS v",
                "CREATE MATERIALIZED VIEW counted AS SELECT count(*) AS n FROM t",
                "CREATE MATERIALIZED VIEW compared AS SELECT n, m FROM iceberg.${schema}.counted, (SELECT count(*) AS m FROM t)");
        schema.trino().refreshes().beforeStep(schema.nameOf("counted"), "commit", () -> execute("INSERT INTO t VALUES 2"));
        execute("CALL system.refresh_schema('${schema}')");
        schema.assertSameRows("SELECT * FROM compared", "VALUES (BIGINT '1', BIGINT '1')");
    }

    @Test
    void testIndependentViewsRunAtOnce()
    {
        execute("CREATE TABLE t AS SELECT 1 AS v", "CREATE MATERIALIZED VIEW a AS SELECT v FROM t", "CREATE MATERIALIZED VIEW b AS SELECT v FROM t");
        CountDownLatch both = new CountDownLatch(2);
        for (String view : ImmutableList.of("a", "b")) {
            schema.trino().refreshes().beforeStep(schema.nameOf(view), "view", () -> {
                both.countDown();
                assertThat(awaitUninterruptibly(both, 5, MINUTES)).isTrue();
            });
        }
        execute("CALL system.refresh_schema('${schema}')");
        schema.assertSameRows("SELECT * FROM iceberg.${schema}.a, iceberg.${schema}.b", "SELECT 1, 1");
    }

    @Test
    void testFailureStopsOnlyDependents()
    {
        execute("CREATE TABLE t AS SELECT 0 AS v",
                "CREATE MATERIALIZED VIEW broken AS SELECT 1 / v AS v FROM t",
                "CREATE MATERIALIZED VIEW above AS SELECT v FROM broken",
                "CREATE MATERIALIZED VIEW sound AS SELECT v FROM t");
        schema.assertFails("CALL system.refresh_schema('${schema}')")
                .hasErrorCode(DIVISION_BY_ZERO)
                .hasMessageContaining("Cannot refresh materialized view " + schema.nameOf("broken"))
                .hasMessageEndingWith("Not refreshed as a result: " + schema.nameOf("above"));
        assertFresh("sound");
    }

    @Test
    void testMirrors()
    {
        execute("CREATE TABLE t AS SELECT * FROM (VALUES (1, 10), (2, 20)) t (k, v)",
                "CREATE TABLE memory.default.${schema} AS SELECT 1 AS k, 2 AS factor",
                "CREATE MATERIALIZED VIEW mv AS SELECT name, sum(v * factor) AS v FROM t JOIN tpch.tiny.nation ON t.k = nationkey JOIN memory.default.${schema} m ON m.k = t.k GROUP BY name");
        schema.check("mv");
        assertThat(schema.stored("mv").states()).hasSize(2);
        execute("INSERT INTO t VALUES (1, 5)", "INSERT INTO memory.default.${schema} VALUES (2, 3)");
        assertIncremental("mv");
        assertThat(assertIncremental("mv").rowsAdded()).isZero();
        execute("TRUNCATE TABLE memory.default.${schema}");
        assertThat(assertIncremental("mv").rowsRemoved()).isEqualTo(2);
        execute("DROP TABLE memory.default.${schema}");
    }

    @Test
    void testMirrorHoldsOnlyWhatTheViewNeeds()
    {
        execute("CREATE TABLE t AS SELECT 1 AS k", "CREATE MATERIALIZED VIEW mv AS SELECT name FROM t JOIN tpch.tiny.nation ON k = nationkey WHERE regionkey = 1");
        schema.check("mv");
        StatePosition mirror = getOnlyElement(schema.stored("mv").states());
        schema.assertSameRows(
                "SELECT count(*) FROM iceberg.${schema}.\"%s\" FOR VERSION AS OF '%s'".formatted(mirror.table(), mirror.branch()),
                "SELECT count(*) FROM tpch.tiny.nation WHERE regionkey = 1");
        assertThat(schema.column("SELECT column_name FROM iceberg.information_schema.columns WHERE table_schema = '${schema}' AND table_name = '%s'".formatted(mirror.table())))
                .containsExactlyInAnyOrder("nationkey", "name");
    }

    @Test
    void testClockFilter()
    {
        execute("CREATE TABLE t AS SELECT v, date_add('day', v, current_date) AS day FROM UNNEST(sequence(-40, 40, 20)) t (v)",
                "CREATE MATERIALIZED VIEW mv AS SELECT v FROM t WHERE day BETWEEN current_date - INTERVAL '30' DAY AND current_date + INTERVAL '5' DAY");
        schema.check("mv");
        schema.trino().clock().whileAhead(Duration.ofDays(20), () -> {
            assertFresh();
            RefreshResult result = schema.refresh("mv", "incremental");
            assertThat(ImmutableList.of(result.rowsAdded(), result.rowsRemoved())).containsExactly(1L, 1L);
            assertThat(schema.column("SELECT v FROM mv")).containsExactlyInAnyOrder(0L, 20L);
            assertFresh("mv");
        });
    }

    private void createDiamond()
    {
        execute("CREATE TABLE t AS SELECT * FROM (VALUES (1, 10), (2, 20)) t (k, v)",
                "CREATE MATERIALIZED VIEW root AS SELECT k, v FROM t",
                "CREATE MATERIALIZED VIEW east AS SELECT count(*) AS n FROM root",
                "CREATE MATERIALIZED VIEW west AS SELECT sum(v) AS v FROM root",
                "CREATE MATERIALIZED VIEW top AS SELECT n, v FROM east, west");
    }

    private static String cascade(String view, String cascade)
    {
        return "CALL system.refresh(view => '${schema}.%s', cascade => '%s')".formatted(view, cascade);
    }

    private Decision.Method lastMethod(String view)
    {
        return schema.trino().refreshes().lastResult(schema.nameOf(view)).decision().method();
    }

    private void assertFresh(Object... views)
    {
        assertThat(schema.column("SELECT view_name FROM openivm.system.views WHERE schema_name = '${schema}' AND is_fresh")).containsExactlyInAnyOrder(views);
    }
}
