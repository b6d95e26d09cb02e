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
import io.openivm.state.record.StatePosition;
import io.trino.plugin.openivm.client.StatementProgress;
import io.trino.plugin.openivm.refresh.Decision;
import io.trino.plugin.openivm.refresh.RefreshResult;
import io.trino.plugin.openivm.source.ReasonCode;
import io.trino.plugin.openivm.testing.AbstractTestInSchema;
import io.trino.plugin.openivm.testing.Bags;
import io.trino.plugin.openivm.testing.FrozenOracle;
import io.trino.testing.MaterializedResult;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

import java.time.Duration;
import java.util.Map;
import java.util.stream.Stream;

import static com.google.common.collect.Iterables.getOnlyElement;
import static io.trino.plugin.openivm.base.OpenIvmErrorCode.OPENIVM_VERIFICATION_FAILED;
import static io.trino.spi.StandardErrorCode.INVALID_MATERIALIZED_VIEW_PROPERTY;
import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static org.assertj.core.api.Assertions.assertThat;

final class TestFrozenRows
        extends AbstractTestInSchema
{
    private static final String DAILY = "SELECT day, sum(amount) total FROM events GROUP BY day";
    private static final String USERS = "SELECT day, count(*) users, sum(n) n FROM (SELECT day, who, count(*) n FROM events GROUP BY day, who) GROUP BY day";
    private static final String OLD = "day < DATE '2020-01-03'";

    @BeforeEach
    void createEvents()
    {
        execute(
                """
                CREATE TABLE events WITH (partitioning = ARRAY['day']) AS
                SELECT * FROM (VALUES
                    (DATE '2020-01-01', 1, 10), (DATE '2020-01-01', 2, 20), (DATE '2020-01-02', 1, 30),
                    (DATE '2020-01-03', 1, 40), (DATE '2020-01-04', 2, 50), (NULL, 3, 60)) t(day, who, amount)""");
    }

    static Stream<Arguments> shapes()
    {
        return Stream.of(
                Arguments.of(USERS, OLD, "day = DATE '2020-01-02' OR day > DATE '2020-01-03'"),
                Arguments.of(DAILY, "total < 35", OLD),
                Arguments.of("SELECT day, count(DISTINCT who) users, sum(amount) total FROM events GROUP BY day", "total < 35", OLD),
                Arguments.of("SELECT a.day, b.day other, a.who FROM events a LEFT JOIN events b ON a.who = b.who + 1", "other < DATE '2020-01-03'", "who = 1"),
                Arguments.of("SELECT day, who, sum(amount) OVER (PARTITION BY who ORDER BY day) running FROM events", OLD, "who = 2"),
                Arguments.of("SELECT day, who FROM events WHERE rand() < 2", OLD, "who = 1"));
    }

    @ParameterizedTest
    @MethodSource("shapes")
    void testShape(String query, String first, String second)
    {
        create(query, first);
        schema.check("v");
        String mode = query.contains("rand") ? "auto" : "incremental";

        execute("DELETE FROM events WHERE amount IN (10, 40)", "INSERT INTO events VALUES (DATE '2020-01-02', 2, 7), (DATE '2020-01-04', 1, 1), (NULL, 2, 3)");
        check(query, first, mode);
        setFrozenWhere(second);
        execute("DELETE FROM events WHERE amount IN (30, 50)");
        check(query, second, mode);
        execute("CALL system.verify('${schema}.v')");
        execute("ALTER MATERIALIZED VIEW v SET PROPERTIES frozen_where = DEFAULT");
        assertThat(schema.freshness("v")).isEqualTo("STALE");
        check(query, "false", mode);
    }

    @Test
    void testLostStateAndForeignWrite()
    {
        create(USERS, OLD);
        schema.check("v");
        execute("DELETE FROM events WHERE amount < 50");
        check(USERS, OLD, "full");
        execute("INSERT INTO events VALUES (NULL, 1, 1)");
        for (StatePosition state : schema.stored("v").states()) {
            execute("DROP TABLE iceberg.${schema}." + state.table());
        }
        assertThat(check(USERS, OLD, "auto").decision().code()).isEqualTo(ReasonCode.STATE_LOST);

        MaterializedResult rows = schema.query("TABLE v");
        execute("DELETE FROM iceberg.${schema}.v WHERE " + OLD);
        schema.assertFails("CALL system.verify('${schema}.v')").hasErrorCode(OPENIVM_VERIFICATION_FAILED);
        assertThat(schema.refresh("v").decision().code()).isEqualTo(ReasonCode.FOREIGN_WRITE);
        Bags.assertSameBag("After a foreign write", schema.query("TABLE v"), rows);
    }

    @Test
    void testThaw()
    {
        create(USERS, OLD);
        schema.check("v");
        execute("DELETE FROM events WHERE who = 1");
        check(USERS, OLD, "incremental");
        // State keeps nothing of frozen rows, so nothing of an erased one
        StatePosition state = getOnlyElement(schema.stored("v").states());
        assertThat(state.snapshot().rows()).isEqualTo(2);

        MaterializedResult expected = FrozenOracle.expected(schema, "*", "v", USERS, "day = DATE '2020-01-02'");
        execute("CALL openivm.thaw('${schema}.v', 'day = DATE ''2020-01-01''')");
        Bags.assertSameBag("After a thaw", schema.query("TABLE v"), expected);

        execute("DELETE FROM events WHERE amount < 60");
        check(USERS, OLD, "incremental");
        assertThat(schema.value("SELECT count(*) FROM v")).isEqualTo(3L);
        assertThat(getOnlyElement(schema.stored("v").states()).snapshot().rows()).isEqualTo(1);
        schema.assertFails("CALL system.thaw('${schema}.v', 'who = 1')").hasErrorCode(INVALID_PROCEDURE_ARGUMENT).hasMessageContaining("no column 'who'");
    }

    @Test
    void testEdits()
    {
        execute("CREATE MATERIALIZED VIEW v AS " + DAILY);
        schema.check("v");
        setFrozenWhere(OLD);
        execute("DELETE FROM events WHERE amount < 40");
        assertThat(check(DAILY, OLD, "incremental").rowsRemoved()).isZero();

        create("SELECT CAST(max(amount) AS double) total, day FROM events WHERE who < 3 GROUP BY day", OLD);
        String rows = "VALUES (30e0, DATE '2020-01-01'), (30e0, DATE '2020-01-02'), (40e0, DATE '2020-01-03'), (50e0, DATE '2020-01-04')";
        schema.assertSameRows("TABLE v", rows);

        assertRefused("SELECT day FROM events", "the new query has no column total");
        assertRefused("SELECT day, 1e0 total, who FROM events", "they have no value for column who");
        assertRefused(DAILY, "column total is double, and would be bigint");
        schema.assertFails("CREATE OR REPLACE MATERIALIZED VIEW v AS SELECT 1e0 total, day FROM events").hasMessageContaining("has no frozen_where");
        schema.assertSameRows("TABLE v", rows);
    }

    @Test
    void testBackfill()
    {
        execute("CREATE TABLE history AS SELECT * FROM (VALUES (5, DATE '2019-01-01'), (6, DATE '2020-01-01'), (7, DATE '2020-01-04')) t(total, day)",
                "CREATE MATERIALIZED VIEW v WITH (frozen_where = %s, backfill_from = 'history') AS %s".formatted(literal(OLD), DAILY));
        schema.refresh("v");
        execute("DROP TABLE history");
        schema.refresh("v", "full");
        schema.assertSameRows("SELECT day(day), total FROM v", "VALUES (BIGINT '1', BIGINT '5'), (1, 6), (3, 40), (4, 50), (NULL, 60)");
        execute(((String) schema.value("SHOW CREATE MATERIALIZED VIEW v")).replaceFirst("CREATE", "CREATE OR REPLACE"));
        schema.assertFails("ALTER MATERIALIZED VIEW v SET PROPERTIES backfill_from = 'events'").hasMessageContaining("Only the first refresh reads it");
    }

    @Test
    void testClock()
    {
        execute("INSERT INTO events VALUES (current_date, 1, 1), (current_date + INTERVAL '9' DAY, 1, 2)");
        create(DAILY, "day < current_date - INTERVAL '3' DAY");
        execute("CREATE MATERIALIZED VIEW future WITH (frozen_where = 'day > current_date + INTERVAL ''3'' DAY') AS " + DAILY);
        schema.check("v");
        schema.check("future");
        execute("DELETE FROM events WHERE amount = 2");
        schema.check("v");
        assertThat(schema.refresh("future").rowsRemoved()).isZero();

        schema.trino().clock().whileAhead(Duration.ofDays(7), () -> {
            assertThat(schema.refresh("v").decision().method()).isEqualTo(Decision.Method.NOOP);
            assertThat(assertIncremental("future").rowsRemoved()).isEqualTo(1);
            execute("DELETE FROM events WHERE amount = 1");
            assertThat(schema.refresh("v", "incremental").rowsRemoved()).isZero();
        });
    }

    @Test
    void testReadsOfStaleView()
    {
        execute("CREATE MATERIALIZED VIEW v GRACE PERIOD INTERVAL '0' SECOND WITH (frozen_where = %s) AS %s".formatted(literal(OLD), DAILY),
                "CREATE MATERIALIZED VIEW above WITH (live_reads = true) AS SELECT sum(total) total FROM v");
        schema.refresh("above");
        execute("DELETE FROM events WHERE amount < 50");

        assertThat(schema.value("SELECT sum(total) FROM v")).isEqualTo(170L);
        assertThat(schema.value("TABLE above")).isEqualTo(170L);
        schema.assertSameRows("SELECT total, \"$weight\" FROM \"v$pending\"", "VALUES (BIGINT '40', BIGINT '-1')");
        assertThat((String) schema.value("SHOW CREATE MATERIALIZED VIEW v")).doesNotContain("UNION");
        schema.refresh("v");
        schema.refresh("above", "incremental");
        assertThat(schema.value("TABLE above")).isEqualTo(170L);
    }

    @Test
    void testDroppedPartitionsAreNotRead()
    {
        execute(
                """
                CREATE TABLE hits WITH (partitioning = ARRAY['day(ts)']) AS
                SELECT ts, with_timezone(ts, 'UTC') instant, who
                FROM UNNEST(sequence(TIMESTAMP '2020-01-01 09:00:00', TIMESTAMP '2020-01-12 09:00:00', INTERVAL '1' DAY)) a(ts)
                CROSS JOIN UNNEST(sequence(1, 9000)) b(who)""");
        Map<String, String> views = ImmutableMap.of(
                "hits_by_day", "SELECT CAST(ts AS date) day, count(*) n, count(DISTINCT who) users FROM hits GROUP BY 1",
                "hits_by_instant", "SELECT date(instant) day, max(who) who FROM hits GROUP BY 1");
        views.forEach((view, query) -> {
            execute("CREATE MATERIALIZED VIEW %s WITH (frozen_where = 'day < DATE ''2020-01-11''') AS %s".formatted(view, query));
            schema.check(view);
        });
        execute("DELETE FROM hits WHERE ts < TIMESTAMP '2020-01-11'");

        for (String view : views.keySet()) {
            RefreshResult result = schema.refresh(view);
            assertThat(result.decision().method()).as(result.decision().reason()).isEqualTo(Decision.Method.INCREMENTAL);
            long rowsRead = result.steps().stream().flatMap(step -> step.statement().stream()).mapToLong(StatementProgress::inputRows).sum();
            assertThat(rowsRead).as(view).isLessThan(100);
            assertThat(schema.value("SELECT count(*) FROM " + view)).isEqualTo(12L);
        }
    }

    @Test
    void testBadValues()
    {
        Map<String, String> reasons = ImmutableMap.<String, String>builder()
                .put("frozen_where = 'day <'", "mismatched input")
                .put("frozen_where = 'amount < 1'", "The view has no column 'amount'")
                .put("frozen_where = 'total'", "must evaluate to a boolean")
                .put("frozen_where = 'max(total) > 1'", "cannot contain aggregations")
                .put("frozen_where = 'total < rand()'", "not deterministic")
                .put("frozen_where = 'day IN (SELECT day FROM events)'", "no subquery")
                .put("backfill_from = 'events'", "It needs frozen_where")
                .put("frozen_where = 'true', backfill_from = 'events'", "Column 'total' cannot be resolved")
                .put("frozen_where = 'true', backfill_from = 'missing'", "does not exist")
                .put("frozen_where = 'true', backfill_from = '1 + 1'", "not the name of a table")
                .put("expectations = ARRAY['total > 0', 'day > 0']", "Cannot apply operator")
                .buildOrThrow();
        execute("CREATE MATERIALIZED VIEW v AS " + DAILY);
        reasons.forEach((properties, reason) -> Stream.of("CREATE MATERIALIZED VIEW w WITH (%s) AS " + DAILY, "ALTER MATERIALIZED VIEW v SET PROPERTIES %s")
                .forEach(statement -> schema.assertFails(statement.formatted(properties))
                        .hasErrorCode(INVALID_MATERIALIZED_VIEW_PROPERTY)
                        .hasMessageContaining(reason)));
    }

    private RefreshResult check(String query, String frozenWhere, String mode)
    {
        MaterializedResult expected = FrozenOracle.expected(schema, "*", "v", query, frozenWhere);
        RefreshResult result = schema.refresh("v", mode);
        Bags.assertSameBag("%s where %s".formatted(query, frozenWhere), schema.query("TABLE v"), expected);
        return result;
    }

    private void create(String query, String frozenWhere)
    {
        execute("CREATE OR REPLACE MATERIALIZED VIEW v WITH (frozen_where = %s, state_choices = 'recomputed_groups=always') AS %s"
                .formatted(literal(frozenWhere), query));
    }

    private void assertRefused(String query, String reason)
    {
        assertTrinoExceptionThrownBy(() -> create(query, OLD)).hasErrorCode(NOT_SUPPORTED).hasMessageContaining(reason);
    }

    private void setFrozenWhere(String predicate)
    {
        execute("ALTER MATERIALIZED VIEW v SET PROPERTIES frozen_where = " + literal(predicate));
    }

    private static String literal(String text)
    {
        return "'" + text.replace("'", "''") + "'";
    }
}
