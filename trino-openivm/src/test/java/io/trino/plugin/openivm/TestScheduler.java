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
import io.trino.plugin.openivm.scheduler.Scheduler;
import io.trino.plugin.openivm.testing.AbstractTestInSchema;
import io.trino.plugin.openivm.view.ViewDirectory;
import org.junit.jupiter.api.Test;

import java.time.Duration;

import static org.assertj.core.api.Assertions.assertThat;

final class TestScheduler
        extends AbstractTestInSchema
{
    private static final String HERE = " WHERE schema_name = '${schema}'";

    @Test
    void testKeepsLag()
    {
        execute("CREATE TABLE t AS SELECT 1 AS v",
                "CREATE MATERIALIZED VIEW up AS SELECT v FROM t",
                "CREATE MATERIALIZED VIEW mv WITH (target_lag = '1h') AS SELECT sum(v) AS v FROM up");
        runSchedulerAfterHours(0);
        assertStored(1);
        assertThat(schema.value("SELECT next_refresh BETWEEN now() + INTERVAL '20' MINUTE AND now() + INTERVAL '1' HOUR AND NOT is_behind FROM openivm.system.views" + HERE + " AND view_name = 'mv'")).isEqualTo(true);

        execute("INSERT INTO t VALUES 2");
        runSchedulerAfterHours(0);
        assertStored(1);
        runSchedulerAfterHours(1);
        assertStored(3);

        assertThat(schema.statementsDuring("mv", () -> runSchedulerAfterHours(2))).isEmpty();
        assertThat(schema.column("SELECT view_name || ' ' || trigger || ' ' || mode FROM openivm.system.refresh_history" + HERE + " ORDER BY started_at"))
                .containsExactly("up schedule full", "mv schedule full", "up schedule incremental", "mv schedule incremental");
    }

    @Test
    void testPausing()
    {
        execute("CREATE TABLE t AS SELECT 1 AS v", "CREATE MATERIALIZED VIEW mv WITH (target_lag = '1h', paused = true) AS SELECT sum(v) AS v FROM t", "REFRESH MATERIALIZED VIEW mv", "INSERT INTO t VALUES 2");
        runSchedulerAfterHours(2);
        assertStored(1);
        schema.trino().clock().whileAhead(Duration.ofHours(2), () ->
                assertThat(schema.value("SELECT is_behind AND is_paused AND next_refresh IS NULL FROM openivm.system.views" + HERE)).isEqualTo(true));

        execute("CALL system.pause_scheduler()");
        try {
            execute("ALTER MATERIALIZED VIEW mv SET PROPERTIES paused = DEFAULT");
            runSchedulerAfterHours(2);
            assertStored(1);
        }
        finally {
            execute("CALL system.resume_scheduler()");
        }
        runSchedulerAfterHours(0);
        assertStored(3);
    }

    @Test
    void testPausedViewWithoutRowsStaysPaused()
    {
        execute("CREATE TABLE t AS SELECT 1 AS v",
                "CREATE MATERIALIZED VIEW up WITH (paused = true) AS TABLE t",
                "CREATE MATERIALIZED VIEW mv WITH (target_lag = '1h') AS SELECT sum(v) AS v FROM up");
        runSchedulerAfterHours(0);
        assertThat(schema.stored("up").frontier()).isEmpty();
        assertThat((String) schema.value("SELECT last_error FROM openivm.system.views" + HERE + " AND view_name = 'mv'")).contains(".up", "paused");

        execute("ALTER MATERIALIZED VIEW up SET PROPERTIES paused = false");
        runSchedulerAfterHours(1);
        assertStored(1);
    }

    @Test
    void testUnreadableViewDoesNotStopOthers()
    {
        execute("CREATE TABLE t AS SELECT 1 AS v",
                "CREATE MATERIALIZED VIEW broken WITH (target_lag = '1h', paused = true) AS TABLE t",
                "ALTER TABLE iceberg.${schema}.broken SET PROPERTIES extra_properties = MAP(ARRAY['openivm.view'], ARRAY['{'])");
        schema.trino().getInstance(ViewDirectory.class).discover();
        execute("CREATE MATERIALIZED VIEW mv WITH (target_lag = '1h') AS SELECT sum(v) AS v FROM t");
        runSchedulerAfterHours(0);
        assertStored(1);
        execute("DROP TABLE iceberg.${schema}.broken");
    }

    @Test
    void testFindsViewsOfAnotherCoordinator()
    {
        schema.trino().createCatalog("second_coordinator", ImmutableMap.of());
        execute("CREATE TABLE t AS SELECT 1 AS v");
        schema.inCatalog("second_coordinator").execute("CREATE MATERIALIZED VIEW mv WITH (target_lag = '1h') AS SELECT sum(v) AS v FROM iceberg.${schema}.t");
        schema.trino().getInstance(ViewDirectory.class).discover();
        runSchedulerAfterHours(0);
        assertStored(1);

        schema.inCatalog("second_coordinator").execute("ALTER MATERIALIZED VIEW mv SET PROPERTIES paused = true", "INSERT INTO t VALUES 2");
        runSchedulerAfterHours(1);
        assertStored(1);
    }

    @Test
    void testCancelAndRetry()
    {
        schema.trino().refreshes().beforeStep(schema.nameOf("mv"), "commit", () -> execute("CALL system.cancel_refresh('${schema}.mv')"));
        execute("CREATE TABLE t AS SELECT 1 AS v", "CREATE MATERIALIZED VIEW mv WITH (target_lag = '1h') AS SELECT sum(v) AS v FROM t");
        runSchedulerAfterHours(0);
        runSchedulerAfterHours(1);
        assertStored(1);
        assertThat(schema.column("SELECT coalesce(error_code, status) FROM openivm.system.refresh_history" + HERE + " ORDER BY started_at")).containsExactly("USER_CANCELED", "finished");
        schema.assertFails("CALL system.cancel_refresh('${schema}.mv')").hasMessageContaining("No background refresh");
    }

    private void assertStored(long value)
    {
        assertThat(schema.column("SELECT v FROM iceberg.${schema}.mv")).containsExactly(value);
    }

    private void runSchedulerAfterHours(int hours)
    {
        schema.trino().clock().whileAhead(Duration.ofHours(hours), () -> {
            try {
                schema.trino().getInstance(Scheduler.class).awaitIdle();
            }
            catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new RuntimeException(e);
            }
        });
    }
}
