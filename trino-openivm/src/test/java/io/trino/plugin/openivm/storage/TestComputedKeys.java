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
package io.trino.plugin.openivm.storage;

import com.google.common.collect.ImmutableMap;
import io.trino.plugin.openivm.testing.AbstractTestInSchema;
import io.trino.plugin.openivm.testing.TestingSchema;
import io.trino.server.BasicQueryInfo;
import io.trino.spi.type.TimeZoneKey;
import org.junit.jupiter.api.Test;

import java.util.List;
import java.util.Map;

import static org.assertj.core.api.Assertions.assertThat;

final class TestComputedKeys
        extends AbstractTestInSchema
{
    private static final int ROWS = 60_000;

    @Test
    void testGroupsAreFoundByPeriodsAndFields()
    {
        createEvents();
        Map<String, String> keys = ImmutableMap.of("by_date", "date(zoned)", "by_week", "date_trunc('week', plain)", "by_field", "s.day");
        // No zone is further from the one that the instants are read in
        TestingSchema inKiritimati = schema.with(session -> session.setTimeZoneKey(TimeZoneKey.getTimeZoneKey("Pacific/Kiritimati")));
        keys.forEach((view, key) -> {
            inKiritimati.execute("CREATE MATERIALIZED VIEW %s AS SELECT %s k, app, array_agg(n ORDER BY n) ns FROM events GROUP BY 1, 2".formatted(view, key));
            schema.refresh(view);
        });

        execute("DELETE FROM events WHERE n = 30000");
        keys.keySet().forEach(view -> assertThat(rowsDecoded(view)).as(view).isLessThan(ROWS / 2));

        for (String time : List.of("CAST(NULL AS timestamp)", "TIMESTAMP '12000-01-01 05:00:00'", "TIMESTAMP '0001-01-01 00:00:00'")) {
            execute("INSERT INTO events SELECT -n, 0, %s, with_timezone(%1$s, 'UTC'), NULL FROM UNNEST(ARRAY[1, 2]) t(n)".formatted(time));
        }
        keys.keySet().forEach(view -> schema.refresh(view, "incremental"));
        execute("DELETE FROM events WHERE n = -1");
        for (String view : keys.keySet()) {
            schema.refresh(view, "incremental");
            execute("CALL system.verify('${schema}.%s')".formatted(view));
        }
    }

    @Test
    void testJoinByKeyThatHasAnInverse()
    {
        createEvents();
        execute("CREATE TABLE labels AS SELECT CAST('event-5' AS varchar) AS label, BIGINT '5' AS next",
                "CREATE MATERIALIZED VIEW by_text AS SELECT plain FROM (SELECT plain, 'event-' || CAST(n AS varchar) label FROM events) JOIN labels USING (label)",
                "CREATE MATERIALIZED VIEW by_shift AS SELECT count(label) labelled, sum(app) apps FROM events LEFT JOIN labels ON n + 1 = next");
        List<String> views = List.of("by_text", "by_shift");
        views.forEach(schema::refresh);
        execute("INSERT INTO labels VALUES ('event-7', 7), ('event-59000', 59000), ('none', NULL)");
        views.forEach(view -> assertThat(rowsDecoded(view)).as(view).isLessThan(ROWS / 2));
    }

    @Test
    void testPeriodsFarApartAreSurveyed()
    {
        execute(
                """
                CREATE TABLE readings WITH (partitioning = ARRAY['month(at)']) AS
                SELECT n, date_add('second', n * 10, TIMESTAMP '2020-01-01 00:00:00.000000') at FROM TABLE(sequence(1, 3150000)) t(n)
                """,
                "CREATE MATERIALIZED VIEW v AS SELECT date(at) day, max(n) last FROM readings GROUP BY 1");
        schema.refresh("v");
        execute("DELETE FROM readings WHERE n IN (8639, 3150000)");
        assertThat(rowsDecoded("v")).isLessThan(1_000_000);
    }

    @Test
    void testJoinByDate()
    {
        createEvents();
        execute("CREATE TABLE days AS SELECT DATE '2020-01-05' AS day, 1 AS rate",
                "CREATE MATERIALIZED VIEW v AS SELECT sum(n * rate) total FROM events JOIN days ON CAST(zoned AS date) = days.day");
        schema.refresh("v");
        execute("INSERT INTO days VALUES (DATE '2020-02-01', 2), (NULL, 3)");
        assertThat(rowsDecoded("v")).isLessThan(ROWS / 2);
    }

    // About a thousand rows a day
    private void createEvents()
    {
        execute(
                """
                CREATE TABLE events WITH (partitioning = ARRAY['truncate(n, 3000)']) AS
                SELECT n, n %% 2 app, plain, with_timezone(plain, 'UTC') zoned, CAST(ROW(n / 1000) AS row(day bigint)) s
                FROM (SELECT n, date_add('second', n * 86, TIMESTAMP '2020-01-01 00:00:00.000000') plain FROM TABLE(sequence(1, %s)) t(n))
                """.formatted(ROWS));
    }

    private long rowsDecoded(String view)
    {
        List<BasicQueryInfo> statements = schema.statementsDuring(view, () -> schema.refresh(view, "incremental"));
        schema.assertMatchesQuery(view);
        return statements.stream().mapToLong(statement -> schema.trino().finalStatistics(statement.getQueryId()).getPhysicalInputPositions()).sum();
    }
}
