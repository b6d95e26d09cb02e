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
import io.trino.plugin.openivm.cost.Method;
import io.trino.plugin.openivm.cost.StageChoice;
import io.trino.plugin.openivm.refresh.RefreshResult;
import io.trino.plugin.openivm.source.ReasonCode;
import io.trino.plugin.openivm.testing.AbstractTestInSchema;
import io.trino.server.BasicQueryInfo;
import org.junit.jupiter.api.Test;

import java.time.Duration;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.stream.Stream;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.type.TimeZoneKey.getTimeZoneKey;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * The date outside a filter, inline functions and JSON accessors, through SQL.
 */
final class TestEverydayConstructs
        extends AbstractTestInSchema
{
    private static final String IDLE = "SELECT reader, date_diff('day', max(day), current_date) AS idle FROM loans GROUP BY reader";
    private static final String RECENT = "SELECT reader, count_if(day > current_date - INTERVAL '2' DAY) AS recent FROM loans GROUP BY reader";

    @Test
    void testDateOutsideFilter()
    {
        // It is about noon in this zone, so that no midnight passes during the test
        int offset = 12 - ZonedDateTime.now(ZoneOffset.UTC).getHour();
        schema = schema.with(session -> session.setTimeZoneKey(getTimeZoneKey("%+03d:00".formatted(offset))));
        execute("CREATE TABLE loans AS SELECT n % 2 AS reader, current_date - n * INTERVAL '1' DAY AS day FROM UNNEST(sequence(1, 4)) t (n)",
                "CREATE MATERIALIZED VIEW idle AS " + IDLE,
                "CREATE MATERIALIZED VIEW recent AS " + RECENT,
                "CALL system.refresh_schema('${schema}')",
                "INSERT INTO loans VALUES (0, current_date), (7, current_date)");
        for (String view : ImmutableList.of("idle", "recent")) {
            assertThat(methods(assertIncremental(view))).containsOnly(Method.DELTA);
        }

        schema.trino().clock().whileAhead(Duration.ofDays(1), () -> {
            assertThat(schema.freshness("idle")).isEqualTo("STALE");
            assertThat(schema.value("SELECT count(*) FROM \"idle$pending\"")).isEqualTo(6L);
            List<BasicQueryInfo> statements = schema.statementsDuring("idle", () -> schema.refresh("idle", "incremental"));
            assertThat(statements).singleElement().extracting(BasicQueryInfo::getQuery).asString().doesNotContain("loans");
            schema.assertSameRows("TABLE idle", tomorrow(IDLE));

            execute("DELETE FROM loans WHERE reader = 7");
            assertThat(schema.refresh("recent").decision().code()).isEqualTo(ReasonCode.DATE_CHANGED);
            schema.assertSameRows("TABLE recent", tomorrow(RECENT));

            assertThat(methods(schema.refresh("idle", "incremental"))).containsOnly(Method.DELTA);
            schema.assertSameRows("TABLE idle", tomorrow(IDLE));
            execute("CALL system.verify('${schema}.idle')");
        });
    }

    @Test
    void testInlineFunction()
    {
        execute("CREATE TABLE t AS SELECT * FROM UNNEST(sequence(1, 5)) t (v)",
                """
                CREATE MATERIALIZED VIEW mv AS WITH FUNCTION half(x bigint) RETURNS bigint RETURN x / 2
                SELECT half(v) AS half, count(DISTINCT half(v + 1)) AS n FROM iceberg.${schema}.t GROUP BY 1""");
        assertThat(schema.column("SELECT sql FROM \"mv$plan\"")).hasSize(2);
        schema.assertFails("TABLE mv").hasMessageContaining("inline function");
        schema.check("mv");

        execute("INSERT INTO t VALUES 9", "DELETE FROM t WHERE v = 2");
        schema.assertFails("TABLE \"mv$pending\"").hasErrorCode(NOT_SUPPORTED).hasMessageContaining("Store the function in a catalog");
        assertIncremental("mv");
        execute("CALL system.verify('${schema}.mv')", "CREATE MATERIALIZED VIEW above AS SELECT sum(n) AS n FROM mv");
        schema.check("above");

        execute("ALTER MATERIALIZED VIEW mv SET PROPERTIES frozen_where = 'half = 0', expectations = ARRAY['n > 0']", "DELETE FROM t WHERE v IN (1, 9)");
        schema.refresh("mv", "incremental");
        execute("CALL system.verify('${schema}.mv')");
        assertThat(schema.column("SELECT half FROM mv")).containsExactlyInAnyOrder(0L, 1L, 2L);
    }

    @Test
    void testJsonAccessors()
    {
        execute("CREATE TABLE docs AS SELECT VARCHAR '{\"a\": [1, 2], \"n\": 3}' AS body",
                """
                CREATE MATERIALIZED VIEW mv AS SELECT first, whole, sum(j.n.bigint()) AS n, max(j.string()) AS text
                FROM (SELECT j, j.a[0] AS first, j.a AS whole FROM (SELECT json_parse(body) AS j FROM docs)) GROUP BY 1, 2""");
        schema.check("mv");
        execute("INSERT INTO docs VALUES '{\"a\": [1, 2], \"n\": 4}', '{\"a\": \"x\"}', NULL");
        assertIncremental("mv");
        assertThat(schema.freshness("mv")).isEqualTo("FRESH");

        String wildcard = "SELECT j.a[*] AS a FROM (SELECT json_parse(body) AS j FROM docs)";
        assertThatThrownBy(() -> execute("CREATE MATERIALIZED VIEW every AS " + wildcard)).hasMessageContaining("ArrayWildcardSubscript");
    }

    private static String tomorrow(String query)
    {
        return query.replace("current_date", "(current_date + INTERVAL '1' DAY)");
    }

    private static Stream<Method> methods(RefreshResult result)
    {
        return result.steps().stream().flatMap(step -> step.choice().stream()).map(StageChoice::method);
    }
}
