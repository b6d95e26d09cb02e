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
import com.google.common.collect.ImmutableMap;
import io.trino.plugin.openivm.testing.AbstractTestInSchema;
import io.trino.plugin.openivm.testing.TestingSchema;
import io.trino.testing.MaterializedRow;
import org.junit.jupiter.api.Test;

import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

import static io.trino.spi.StandardErrorCode.COLUMN_NOT_FOUND;
import static io.trino.spi.StandardErrorCode.DIVISION_BY_ZERO;
import static io.trino.spi.StandardErrorCode.INVALID_FUNCTION_ARGUMENT;
import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;
import static io.trino.spi.StandardErrorCode.SYNTAX_ERROR;
import static org.assertj.core.api.Assertions.assertThat;

final class TestSystemTables
        extends AbstractTestInSchema
{
    private static final String HERE = " WHERE schema_name = '${schema}'";

    @Test
    void testViews()
    {
        execute("CREATE TABLE t AS SELECT * FROM (VALUES (1, 10), (2, 20)) t (k, v)",
                "CREATE MATERIALIZED VIEW a AS SELECT count(*) AS n FROM (SELECT k, sum(v) AS v FROM t GROUP BY k) WHERE v > 0",
                "CREATE MATERIALIZED VIEW b AS SELECT k, random() AS r FROM t");
        schema.assertSameRows(
                "SELECT view_name, owner, strategy, reason IS NULL, is_fresh, lag IS NULL, last_refresh IS NULL, next_refresh IS NULL, state_bytes FROM openivm.system.views" + HERE,
                "VALUES (VARCHAR 'a', VARCHAR 'user', VARCHAR 'incremental', true, false, true, true, true, BIGINT '0'), ('b', 'user', 'full', false, false, true, true, true, 0)");

        schema.refresh("a");
        String a = " FROM openivm.system.views" + HERE + " AND view_name = 'a'";
        assertThat(schema.value("SELECT is_fresh AND lag = INTERVAL '0' SECOND AND last_refresh IS NOT NULL AND last_error IS NULL AND state_bytes > 0" + a)).isEqualTo(true);

        execute("INSERT INTO t VALUES (3, 30)");
        schema.trino().clock().whileAhead(Duration.ofHours(2), () ->
                assertThat(schema.value("SELECT NOT is_fresh AND lag >= INTERVAL '2' HOUR" + a)).isEqualTo(true));

        execute("DROP TABLE t");
        assertThat((String) schema.value("SELECT reason" + a + " AND strategy IS NULL")).contains("does not exist");
        assertThat(schema.value("SELECT count(*) FROM openivm.system.views WHERE schema_name IN ('', 'absent')")).isEqualTo(0L);
    }

    @Test
    void testHistory()
    {
        execute("CREATE TABLE t AS SELECT VARCHAR '1' AS v", "CREATE MATERIALIZED VIEW mv AS SELECT CAST(v AS integer) AS v FROM t");
        schema.refresh("mv");
        schema.refresh("mv");
        execute("INSERT INTO t VALUES '2', '3'");
        schema.refresh("mv");
        execute("INSERT INTO t VALUES 'secret'");
        schema.assertFails("CALL system.refresh('${schema}.mv', 'incremental')").hasMessageContaining("secret");

        assertThat(schema.column("SELECT format('%s %s %s %s %s %s', trigger, status, mode, coalesce(reason_code, error_code), rows_added, cardinality(query_ids)) FROM openivm.system.refresh_history" + HERE + " ORDER BY started_at"))
                .containsExactly(
                        "manual finished full first_refresh 1 1",
                        "manual finished noop up_to_date 0 0",
                        "manual finished incremental sources_changed 2 1",
                        "manual failed null INVALID_CAST_ARGUMENT null 1");
        assertThat(schema.column("SELECT format('%s %s %s', step, s.status, query_id = element_at(query_ids, 1)) FROM openivm.system.refresh_steps s " +
                "JOIN openivm.system.refresh_history h USING (schema_name, view_name, started_at)" + HERE + " AND mode = 'incremental' ORDER BY step_started_at"))
                .containsExactly("view finished true", "commit finished null");

        String lastError = "SELECT last_error FROM openivm.system.views" + HERE + " AND consecutive_failures = 1";
        assertThat((String) schema.value(lastError)).contains("secret");
        assertThat((String) schema.asUser("other").value(lastError)).contains("INVALID_CAST_ARGUMENT").doesNotContain("secret");
        assertThat(schema.asUser("other").value("SELECT count_if(reason LIKE '%secret%') FROM openivm.system.refresh_history" + HERE)).isEqualTo(0L);
    }

    @Test
    void testRunningRefresh()
    {
        execute("CREATE TABLE t AS SELECT 1 AS v", "CREATE MATERIALIZED VIEW mv AS SELECT v FROM t");
        List<Object> seen = new CopyOnWriteArrayList<>();
        schema.trino().refreshes().beforeStep(schema.nameOf("mv"), "commit", () ->
                seen.addAll(schema.column("SELECT format('%s %s %s', status, stage, cardinality(query_ids)) FROM openivm.system.refresh_history" + HERE)));
        schema.refresh("mv");
        assertThat(seen).containsExactly("running commit 1");
    }

    @Test
    void testHistoryIsStoredAndBounded()
    {
        schema.trino().createCatalog("short_memory", ImmutableMap.of("openivm.history.max-refreshes", "3"));
        execute("CREATE TABLE t AS SELECT 1 AS v", "CREATE MATERIALIZED VIEW mv AS SELECT v FROM t");
        schema.refresh("mv");
        execute("ALTER MATERIALIZED VIEW mv RENAME TO moved");
        int snapshots = schema.snapshots("moved").size();
        assertThat(schema.column("SELECT view_name || ' ' || mode FROM short_memory.system.refresh_history" + HERE)).containsExactly("moved full");

        TestingSchema other = schema.inCatalog("short_memory");
        for (int i = 0; i < 4; i++) {
            other.refresh("moved");
        }
        assertThat(schema.snapshots("moved")).hasSize(snapshots);
        other.execute("ALTER MATERIALIZED VIEW moved RENAME TO mv");
        assertThat(schema.column("SELECT mode FROM openivm.system.refresh_history" + HERE)).containsExactly("noop", "noop", "noop");

        Path location = schema.trino().localFile(schema.stored("mv").table().location());
        assertThat(location.resolve("_openivm-history")).isNotEmptyDirectory();
        execute("DROP MATERIALIZED VIEW mv", "CREATE MATERIALIZED VIEW mv AS SELECT v FROM t");
        assertThat(location).doesNotExist();
        assertThat(schema.column("SELECT mode FROM openivm.system.refresh_history" + HERE)).isEmpty();
    }

    @Test
    void testHiddenViews()
    {
        execute("CREATE TABLE t AS SELECT 1 AS v", "CREATE MATERIALIZED VIEW shown AS SELECT v FROM t", "CREATE MATERIALIZED VIEW hidden AS SELECT v FROM t", "CALL system.refresh_schema('${schema}')");
        schema.trino().queryRunner().getAccessControl().denyTables(table -> !table.equals(schema.nameOf("hidden")));
        try {
            for (String table : ImmutableList.of("views", "refresh_history", "refresh_steps")) {
                assertThat(schema.column("SELECT DISTINCT view_name FROM openivm.system." + table + HERE)).containsExactly("shown");
            }
        }
        finally {
            schema.trino().queryRunner().getAccessControl().reset();
        }
    }

    @Test
    void testPlan()
    {
        execute("CREATE TABLE t AS SELECT * FROM (VALUES (1, 10), (2, 20)) t (k, v)",
                "CREATE MATERIALIZED VIEW up AS SELECT k, v FROM t",
                "CREATE MATERIALIZED VIEW mv AS SELECT count(*) AS n FROM (SELECT k, sum(v) AS v FROM up GROUP BY k) WHERE v > 0");
        assertThat(schema.column("SELECT DISTINCT auto_mode || ' ' || reason_code FROM \"mv$plan\"")).containsExactly("full first_refresh");

        schema.refresh("mv");
        assertRunnablePlan("noop");
        execute("INSERT INTO t VALUES (3, 30)", "REFRESH MATERIALIZED VIEW up");
        assertRunnablePlan("incremental");
        assertThat(schema.freshness("mv")).isEqualTo("STALE");

        for (String table : ImmutableList.of("plan", "sources", "pending")) {
            schema.asUser("other").assertFails("SELECT * FROM \"mv$" + table + "\"").hasErrorCode(PERMISSION_DENIED);
        }
    }

    private void assertRunnablePlan(String mode)
    {
        List<MaterializedRow> stages = schema.query("SELECT sql, auto_mode, estimated_incremental, estimated_full, stage FROM \"mv$plan\" ORDER BY position").getMaterializedRows();
        assertThat(stages).hasSizeGreaterThan(1).allSatisfy(stage -> {
            assertThat(stage.getFields()).doesNotContainNull().contains(mode);
            assertThat((String) stage.getField(0)).contains("openivm:changes");
            execute("EXPLAIN ANALYZE " + stage.getField(0));
        });
        assertThat(stages.getLast().getField(4)).isEqualTo("view");
    }

    @Test
    void testSources()
    {
        execute("CREATE TABLE t WITH (partitioning = ARRAY['p']) AS SELECT * FROM (VALUES (1, 1), (2, 2), (3, 3)) t (p, v)",
                "CREATE MATERIALIZED VIEW mv AS SELECT v, name FROM t JOIN tpch.tiny.region ON v = regionkey WHERE p >= 2");
        String query = "SELECT format('%s %s %s %s %s', change, consumed_snapshot = current_snapshot, total_files, selected_files, changed_files) FROM \"mv$sources\" ORDER BY source";
        assertThat(schema.column(query)).containsExactly("first_refresh null 3 2 null", "unknown null null null null");
        schema.refresh("mv");
        assertThat(schema.column(query)).first().isEqualTo("none true 3 2 0");
        execute("INSERT INTO t VALUES (4, 4)");
        assertThat(schema.column(query)).first().isEqualTo("append false 4 3 1");
        execute("DELETE FROM t WHERE p = 2");
        assertThat(schema.column(query)).first().isEqualTo("mixed false 3 2 2");
    }

    @Test
    void testPending()
    {
        execute("CREATE TABLE t AS SELECT * FROM (VALUES (1, 10), (1, 10), (2, 20), (NULL, 5)) t (k, v)",
                "CREATE MATERIALIZED VIEW mv AS SELECT k, v FROM t",
                "CREATE MATERIALIZED VIEW total AS SELECT sum(v) AS v FROM mv");
        String pending = "SELECT * FROM \"mv$pending\"";
        schema.assertSameRows(pending, "VALUES (1, 10, BIGINT '2'), (2, 20, 1), (NULL, 5, 1)");
        schema.refresh("total");
        assertThat(schema.query(pending)).isEmpty();

        execute("DELETE FROM t WHERE k = 1", "UPDATE t SET v = 6 WHERE k IS NULL");
        List<Object> snapshots = schema.snapshots("mv");
        String expected = "VALUES (1, 10, BIGINT '-2'), (NULL, 5, -1), (NULL, 6, 1)";
        schema.assertSameRows(pending, expected);
        execute("ALTER TABLE t EXECUTE expire_snapshots(retention_threshold => '0s')");
        schema.assertSameRows(pending, expected);
        assertThat(schema.snapshots("mv")).isEqualTo(snapshots);

        schema.refresh("mv");
        schema.assertSameRows("SELECT * FROM \"total$pending\"", "VALUES (BIGINT '45', BIGINT '-1'), (26, 1)");
    }

    @Test
    void testExplain()
    {
        execute("CREATE TABLE t (k bigint, v bigint)");
        String explain = "SELECT strategy || ': ' || coalesce(reason, '') FROM TABLE(openivm.system.explain(query => '%s'))";
        assertThat(schema.value(explain.formatted("SELECT k, sum(v) FROM t GROUP BY k"))).isEqualTo("incremental: ");
        assertThat((String) schema.value(explain.formatted("SELECT rank() OVER (ORDER BY v), lag(k) OVER (ORDER BY v) FROM ${schema}.t"))).startsWith("partial: ");
        assertThat((String) schema.value(explain.formatted("SELECT k, random() AS r FROM iceberg.${schema}.t"))).startsWith("full: ").contains("random");
        schema.assertFails(explain.formatted("SELECT absent FROM t")).hasErrorCode(COLUMN_NOT_FOUND);
        schema.assertFails(explain.formatted("SELEC 1")).hasErrorCode(SYNTAX_ERROR);
        schema.assertFails(explain.formatted("DROP TABLE t")).hasErrorCode(INVALID_FUNCTION_ARGUMENT);
        assertThat(schema.column("SHOW TABLES")).containsExactly("t");
    }

    @Test
    void testMetrics()
            throws JMException
    {
        // Every Trino of this JVM has a catalog named openivm, and they share the names of their beans
        schema.trino().createCatalog("metered", ImmutableMap.of());
        TestingSchema metered = schema.inCatalog("metered");
        metered.execute("CREATE TABLE t AS SELECT 0 AS v", "CREATE MATERIALIZED VIEW mv AS SELECT 1 / v AS v FROM t");
        MBeanServer server = schema.trino().getInstance(MBeanServer.class);
        ObjectName view = new ObjectName("trino.plugin.openivm:type=View,name=metered." + schema.nameOf("mv"));
        ObjectName refreshes = new ObjectName("trino.plugin.openivm:type=Refreshes,name=metered");

        metered.assertFails("REFRESH MATERIALIZED VIEW mv").hasErrorCode(DIVISION_BY_ZERO);
        metered.assertFails("REFRESH MATERIALIZED VIEW mv").hasErrorCode(DIVISION_BY_ZERO);
        assertThat(server.getAttribute(view, "ConsecutiveFailures")).isEqualTo(2L);
        assertThat(server.getAttribute(refreshes, "Failures.TotalCount")).isEqualTo(2L);

        metered.execute("UPDATE t SET v = 1", "REFRESH MATERIALIZED VIEW mv");
        assertThat(server.getAttribute(view, "ConsecutiveFailures")).isEqualTo(0L);
        assertThat(server.getAttribute(view, "LagSeconds")).isEqualTo(0.0);

        metered.execute("DROP MATERIALIZED VIEW mv");
        assertThat(server.isRegistered(view)).isFalse();
    }
}
