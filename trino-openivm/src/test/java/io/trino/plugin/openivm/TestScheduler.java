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
import com.google.common.collect.Multiset;
import io.trino.plugin.openivm.scheduler.Scheduler;
import io.trino.plugin.openivm.testing.AbstractTestInSchema;
import io.trino.plugin.openivm.view.ViewDirectory;
import org.junit.jupiter.api.Test;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;

import static com.google.common.collect.ImmutableMultiset.toImmutableMultiset;
import static io.opentelemetry.api.common.AttributeKey.stringKey;
import static io.trino.spi.StandardErrorCode.INVALID_MATERIALIZED_VIEW_PROPERTY;
import static io.trino.spi.type.TimeZoneKey.UTC_KEY;
import static io.trino.spi.type.TimeZoneKey.getTimeZoneKey;
import static java.time.temporal.ChronoUnit.MINUTES;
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

    @Test
    void testFirstLooks()
    {
        execute("CREATE TABLE t AS SELECT 1 AS v", "CREATE MATERIALIZED VIEW mv AS SELECT sum(v) AS v FROM t", "REFRESH MATERIALIZED VIEW mv");
        Instant before = schema.trino().clock().instant();
        execute("ALTER MATERIALIZED VIEW mv SET PROPERTIES target_lag = '10h'");
        runSchedulerAfterHours(0);
        assertThat(nextRefresh()).isBetween(before.plus(Duration.ofHours(5)), Instant.now().plus(Duration.ofHours(5)));

        execute("INSERT INTO t VALUES 2", "ALTER MATERIALIZED VIEW mv SET PROPERTIES target_lag = '20h'");
        runSchedulerAfterHours(0);
        assertStored(3);
        assertThat(nextRefresh()).isBetween(before.plus(Duration.ofHours(15)), Instant.now().plus(Duration.ofHours(16)));
    }

    @Test
    void testSchedule()
    {
        ZonedDateTime first = ZonedDateTime.now(ZoneId.of("Asia/Kathmandu")).plusHours(5).truncatedTo(MINUTES);
        String cron = "%s %s * * *".formatted(first.getMinute(), first.getHour());
        schema = schema.with(session -> session.setTimeZoneKey(getTimeZoneKey("Asia/Kathmandu")));
        execute("CREATE TABLE t AS SELECT 1 AS v",
                "CREATE MATERIALIZED VIEW up AS SELECT v FROM t",
                "CREATE MATERIALIZED VIEW mv WITH (refresh_schedule = '%s') AS SELECT sum(v) AS v FROM up".formatted(cron));
        assertThat(nextRefresh()).isEqualTo(first.toInstant());
        runSchedulerAfterHours(4);
        assertThat(schema.stored("mv").frontier()).isEmpty();
        runSchedulerAfterHours(6);
        assertStored(1);
        assertThat(nextRefresh()).isEqualTo(first.plusDays(1).toInstant());

        execute("INSERT INTO t VALUES 2");
        runSchedulerAfterHours(28);
        assertStored(1);
        runSchedulerAfterHours(30);
        assertStored(3);

        schema.assertFails("ALTER MATERIALIZED VIEW mv SET PROPERTIES refresh_schedule = '0 25 * * *'")
                .hasErrorCode(INVALID_MATERIALIZED_VIEW_PROPERTY)
                .hasMessageContaining("'0 25 * * *' is not a cron schedule");
        schema.assertFails("CREATE MATERIALIZED VIEW bad WITH (refresh_schedule = 'daily') AS TABLE t").hasErrorCode(INVALID_MATERIALIZED_VIEW_PROPERTY);
        assertThat(describe("mv", "refresh_schedule")).isEqualTo(cron);
    }

    @Test
    void testMissedTimeIsMadeUp()
    {
        String cron = "0 %s * * *".formatted(ZonedDateTime.now(ZoneOffset.UTC).plusHours(5).getHour());
        schema = schema.with(session -> session.setTimeZoneKey(UTC_KEY));
        execute("CREATE TABLE t AS SELECT 1 AS v",
                "CREATE MATERIALIZED VIEW mv WITH (refresh_schedule = '%s', paused = true) AS SELECT sum(v) AS v FROM t".formatted(cron),
                "REFRESH MATERIALIZED VIEW mv",
                "INSERT INTO t VALUES 2");
        schema.trino().clock().whileAhead(Duration.ofHours(3), () -> execute("ALTER MATERIALIZED VIEW mv SET PROPERTIES paused = false"));
        runSchedulerAfterHours(3);
        assertStored(1);

        execute("ALTER MATERIALIZED VIEW mv SET PROPERTIES paused = true");
        schema.trino().clock().whileAhead(Duration.ofHours(7), () -> execute("ALTER MATERIALIZED VIEW mv SET PROPERTIES paused = false"));
        runSchedulerAfterHours(7);
        assertStored(3);
    }

    @Test
    void testMaxLagStartsNoRefresh()
    {
        execute("CREATE TABLE t AS SELECT 1 AS v",
                "CREATE MATERIALIZED VIEW mv WITH (max_lag = '3h') AS SELECT sum(v) AS v FROM t",
                "REFRESH MATERIALIZED VIEW mv",
                "INSERT INTO t VALUES 2");
        runSchedulerAfterHours(4);
        assertStored(1);
        schema.trino().clock().whileAhead(Duration.ofHours(4), () -> assertThat(describe("mv", "is_behind")).isEqualTo(true));

        execute("ALTER MATERIALIZED VIEW mv SET PROPERTIES target_lag = '1h', paused = true");
        schema.trino().clock().whileAhead(Duration.ofHours(2), () -> assertThat(describe("mv", "is_behind")).isEqualTo(false));
    }

    @Test
    void testBlockedBy()
    {
        execute("CREATE TABLE t AS SELECT 0 AS v",
                "CREATE MATERIALIZED VIEW low AS SELECT 6 / v AS v FROM t",
                "CREATE MATERIALIZED VIEW up AS TABLE low",
                "CREATE MATERIALIZED VIEW mv WITH (target_lag = '1h') AS SELECT sum(v) AS v FROM up");
        runSchedulerAfterHours(0);
        assertThat(schema.column("SELECT blocked_by FROM openivm.system.views" + HERE + " ORDER BY view_name"))
                .containsExactly(null, schema.name() + ".low", schema.name() + ".low");

        schema.trino().queryRunner().getAccessControl().denyTables(table -> !table.equals(schema.nameOf("low")));
        try {
            assertThat(describe("mv", "blocked_by")).isNull();
        }
        finally {
            schema.trino().queryRunner().getAccessControl().reset();
        }

        execute("UPDATE t SET v = 2");
        runSchedulerAfterHours(1);
        assertStored(3);
        assertThat(describe("mv", "blocked_by")).isNull();
    }

    @Test
    void testIdleViewsShareOneLookAtTheirSource()
    {
        int views = Integer.getInteger("openivm.idle-views", 6);
        execute("CREATE TABLE quiet AS SELECT 1 AS v", "CREATE TABLE t AS SELECT 1 AS v");
        for (int view = 0; view < views; view++) {
            execute("CREATE MATERIALIZED VIEW idle_%s WITH (%s) AS TABLE quiet".formatted(view, view % 2 == 0 ? "target_lag = '1h'" : "refresh_schedule = '0 * * * *'"));
        }
        execute("CREATE MATERIALIZED VIEW mv WITH (target_lag = '1h') AS SELECT sum(v) AS v FROM t");
        runSchedulerAfterHours(1);

        int rounds = 3;
        long fewestOpened = Long.MAX_VALUE;
        for (int round = 1; round <= rounds; round++) {
            execute("INSERT INTO t VALUES 1");
            runSchedulerAfterHours(1 + 2 * round);
            Multiset<String> opened = tablesOpenedSinceLastQuery();
            assertThat(opened.count("quiet")).isEqualTo(1);
            fewestOpened = Math.min(fewestOpened, opened.stream().filter(table -> table.startsWith("idle_")).count());
            assertStored(1 + round);
        }
        // Each catalog of the shared server opens all views once a minute, which may fall into any round
        assertThat(fewestOpened).isLessThanOrEqualTo(views / rounds);
    }

    @Test
    void testIdleViewNoticesWhatIsNoNewRow()
    {
        int offset = 12 - ZonedDateTime.now(ZoneOffset.UTC).getHour();
        schema = schema.with(session -> session.setTimeZoneKey(getTimeZoneKey("%+03d:00".formatted(offset))));
        execute("CREATE TABLE t AS SELECT 1 AS v, current_date AS day",
                "CREATE VIEW plain AS SELECT v, day FROM t",
                "CREATE MATERIALIZED VIEW mv WITH (target_lag = '1h') AS SELECT coalesce(sum(v), 0) AS v FROM plain WHERE day = current_date");
        runSchedulerAfterHours(0);

        execute("CREATE OR REPLACE VIEW plain AS SELECT v * 2 AS v, day FROM t");
        runSchedulerAfterHours(1);
        assertStored(2);
        runSchedulerAfterHours(2);

        execute("DELETE FROM iceberg.${schema}.mv");
        schema.trino().getInstance(ViewDirectory.class).discover();
        runSchedulerAfterHours(3);
        assertStored(2);
        runSchedulerAfterHours(4);

        runSchedulerAfterHours(14);
        assertStored(0);
    }

    private Multiset<String> tablesOpenedSinceLastQuery()
    {
        return schema.trino().queryRunner().getSpans().stream()
                .filter(span -> span.getName().equals("HiveMetastore.getTable") && schema.name().equals(span.getAttributes().get(stringKey("trino.schema"))))
                .map(span -> span.getAttributes().get(stringKey("trino.table")))
                .collect(toImmutableMultiset());
    }

    private Instant nextRefresh()
    {
        return ((ZonedDateTime) describe("mv", "next_refresh")).toInstant();
    }

    private Object describe(String view, String column)
    {
        return schema.value("SELECT %s FROM openivm.system.views%s AND view_name = '%s'".formatted(column, HERE, view));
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
