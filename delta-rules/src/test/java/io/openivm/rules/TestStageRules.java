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
package io.openivm.rules;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import io.openivm.rules.spi.MaintenancePlan;
import io.openivm.rules.spi.Strategy;
import io.openivm.rules.testing.Estimates;
import io.openivm.rules.testing.ViewTester;
import org.junit.jupiter.api.Test;

import java.util.List;

import static io.openivm.rules.spi.MaintenancePlan.VIEW_STAGE;
import static io.openivm.rules.testing.ViewTester.given;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * Which rule keeps an operator, that it is right at its edges, and that it writes no more than it must.
 */
final class TestStageRules
{
    private static final String LONG_SUBSTRING = "SELECT substr(X'010203', 2, IF(v = 0, 9223372036854775806, 1)) AS part FROM series";

    private static final String WITHIN_REACH = "recompute rows within reach";
    private static final String AFFECTED_KEYS = "recompute affected keys";
    private static final String RUNNING = "continue from the last unchanged row";
    private static final String TOP_N = "top-N, rereading partitions that lose a row";

    @Test
    void testBoundedWindows()
    {
        for (String functions : ImmutableList.of(
                "sum(v) OVER (PARTITION BY k ORDER BY t, v ROWS 2 PRECEDING) AS a",
                "sum(v) OVER (PARTITION BY k ORDER BY t DESC NULLS FIRST, v ROWS BETWEEN 1 FOLLOWING AND 2 FOLLOWING) AS a",
                "lag(v, 2) OVER (PARTITION BY k ORDER BY t NULLS FIRST, v) AS a, lead(v) OVER (PARTITION BY k ORDER BY t NULLS FIRST, v) AS b",
                "max(v) OVER (PARTITION BY k ORDER BY t DESC GROUPS BETWEEN 1 PRECEDING AND CURRENT ROW) AS a",
                "count(*) OVER (PARTITION BY k ORDER BY t RANGE BETWEEN 2 PRECEDING AND 1 FOLLOWING) AS a",
                "count(*) OVER (PARTITION BY k ORDER BY t RANGE CURRENT ROW) AS a")) {
            assertRule(changeThroughout("SELECT k, t, v, %s FROM series".formatted(functions)), WITHIN_REACH);
        }
    }

    @Test
    void testWindowsThatSeeArbitrarilyFar()
    {
        for (String function : ImmutableList.of(
                "avg(v) OVER (PARTITION BY k ORDER BY t)",
                "lag(v) IGNORE NULLS OVER (PARTITION BY k ORDER BY t, v)",
                "percent_rank() OVER (PARTITION BY k ORDER BY t)",
                "sum(v) OVER (PARTITION BY k ORDER BY t, v ROWS BETWEEN 1 PRECEDING AND UNBOUNDED FOLLOWING)")) {
            assertRule(changeThroughout("SELECT k, t, v, %s AS a FROM series".formatted(function)), AFFECTED_KEYS);
        }
    }

    @Test
    void testWindowWritesOnlyRowsThatDiffer()
    {
        ViewTester view = series()
                .view("SELECT k, t, sum(v) OVER (PARTITION BY k ORDER BY t) AS running FROM series WHERE t IS NOT NULL")
                .refresh("INSERT INTO series VALUES (1, 100, 1)");
        assertThat(view.written(VIEW_STAGE).added()).isEqualTo(1);
        assertThat(view.written(VIEW_STAGE).removed()).isZero();
    }

    @Test
    void testRowPatternInWindow()
    {
        assertRule(changeThroughout(
                """
                SELECT k, t, peak OVER rise AS peak, count(*) OVER rise AS length
                FROM (SELECT k, t, max(v) AS v FROM series GROUP BY k, t)
                WINDOW rise AS (PARTITION BY k ORDER BY t MEASURES last(up.v) AS peak ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING PATTERN (a up+) DEFINE up AS v > prev(v))
                """), AFFECTED_KEYS);
    }

    @Test
    void testTopN()
    {
        String ranked = "SELECT * FROM (SELECT *, %s AS n FROM series) WHERE %s";
        assertRule(changeThroughout(ranked.formatted("row_number() OVER (PARTITION BY k ORDER BY t DESC, v)", "n = 1")), TOP_N);
        assertRule(changeThroughout(ranked.formatted("rank() OVER (PARTITION BY k ORDER BY t)", "n <= 3")), TOP_N);
        assertRule(changeThroughout(ranked.formatted("dense_rank() OVER (ORDER BY t)", "n = 2")), TOP_N);
        assertRule(changeThroughout(ranked.formatted("rank() OVER (PARTITION BY k ORDER BY t)", "n > 2")), RUNNING);
        assertRule(changeThroughout("SELECT t, v FROM series ORDER BY t DESC, v OFFSET 2 LIMIT 3"), TOP_N);
    }

    @Test
    void testLatestRowWithSmallAndLargePartitions()
    {
        series().estimates(Estimates.values())
                .view("SELECT k, t, v FROM (SELECT *, row_number() OVER (PARTITION BY k ORDER BY t DESC, v) AS n FROM series) WHERE n = 1")
                .refresh("DELETE FROM series WHERE t = 9 OR t = 3", "INSERT INTO series VALUES (2, 2, 2)")
                .refresh("UPDATE series SET v = 0 WHERE t = 8 OR k IS NULL");
    }

    @Test
    void testTopNKeepsTheStoredRowAmongTies()
    {
        ViewTester view = series()
                .comparing("SELECT t FROM result")
                .view("SELECT t, v FROM series ORDER BY t LIMIT 1")
                .refresh("INSERT INTO series VALUES (1, 1, -5), (1, 1, 500)");
        assertThat(view.written(VIEW_STAGE).isEmpty()).isTrue();
    }

    @Test
    void testAggregates()
    {
        assertRule(changeThroughout("SELECT k, count(v) AS n, avg(v) AS mean, var_pop(v) AS spread, corr(t, v) AS r, bool_and(v > 2) AS large FROM series GROUP BY k"), "running state");
        assertRule(changeThroughout("SELECT k, min(v) AS low, max(t) FILTER (WHERE v > 3) AS high FROM series GROUP BY k"), "running state, rereading groups that lose an extreme");
        assertRule(changeThroughout("SELECT k, count(DISTINCT v) AS kinds, sum(DISTINCT t) AS times, sum(v) AS total FROM series GROUP BY ROLLUP (k)"), "running state");
        assertRule(changeThroughout("SELECT k, array_agg(v ORDER BY v) AS all_values FROM series GROUP BY k"), AFFECTED_KEYS);
    }

    @Test
    void testGroupKeyFollowsTheRowsThatRemain()
    {
        given("CREATE TABLE t (id integer, x double, zone varchar)", "INSERT INTO t VALUES (1, -0e0, 'Asia/Tokyo')")
                .view("SELECT x, at_timezone(TIMESTAMP '2026-01-01 00:00 UTC', zone) AS moment, count(*) AS n FROM t GROUP BY 1, 2")
                .refresh("INSERT INTO t VALUES (2, 0e0, 'Europe/Oslo')", "DELETE FROM t WHERE id = 1")
                .refresh("UPDATE t SET zone = 'UTC'");
    }

    @Test
    void testNullSafeJoinOnADeltaOfNulls()
    {
        for (String query : ImmutableList.of(
                "SELECT l.v, r.w FROM l JOIN r ON l.k IS NOT DISTINCT FROM r.k",
                "SELECT l.v, r.w FROM l LEFT JOIN r ON NOT (l.k IS DISTINCT FROM r.k)",
                "SELECT l.v, r.w FROM l JOIN r ON l.k = r.k OR (l.k IS NULL AND r.k IS NULL)",
                "SELECT v FROM l WHERE EXISTS (SELECT 1 FROM r WHERE l.k IS NOT DISTINCT FROM r.k)")) {
            given("CREATE TABLE l (k bigint, v integer)", "CREATE TABLE r (k integer, w integer)", "INSERT INTO l VALUES (1, 1), (NULL, 2)", "INSERT INTO r VALUES (1, 3), (NULL, 4)")
                    .estimates(Estimates.EXACT)
                    .view(query)
                    .refresh("INSERT INTO l VALUES (NULL, 5)", "INSERT INTO r VALUES (NULL, 6)");
        }
    }

    @Test
    void testKeylessOperatorsArePartial()
    {
        assertThat(series().strategy(Strategy.PARTIAL).view("SELECT sum(v) OVER () AS total FROM series").refresh("DELETE FROM series WHERE t = 1").plan().reason().orElseThrow())
                .contains("without PARTITION BY");
        assertThat(series().strategy(Strategy.PARTIAL).view("SELECT count(*) AS n, bitwise_or_agg(v) AS kinds FROM series").refresh("DELETE FROM series WHERE t = 1").plan().reason().orElseThrow())
                .contains("bitwise_or_agg");
    }

    @Test
    void testEqualSubplansShareAStage()
    {
        ViewTester view = changeThroughout("WITH totals AS (SELECT k, sum(v) AS total FROM series GROUP BY k) SELECT a.k, b.k AS other FROM totals a JOIN totals b ON a.total < b.total")
                .checkReads()
                .refresh("UPDATE series SET v = 1 WHERE k = 2");
        assertThat(view.plan().stages()).hasSize(2);
    }

    @Test
    void testReadersOfOtherColumnsShareAStage()
    {
        ViewTester view = changeThroughout("WITH totals AS (SELECT k, sum(v) AS total FROM series GROUP BY k) SELECT k FROM totals WHERE total = (SELECT max(total) FROM totals)");
        assertThat(view.plan().stages()).hasSize(3);
    }

    @Test
    void testSubqueryOfUniqueKeysIsJoined()
    {
        assertThat(operators("SELECT k, t FROM series WHERE k IN (SELECT k FROM series GROUP BY k HAVING sum(v) > 6)")).contains("inner join").doesNotContain("semi join");
        for (String condition : ImmutableList.of(
                "k IN (SELECT k FROM series GROUP BY k, t HAVING sum(v) > 1)",
                "CAST(k AS real) + 1e9 IN (SELECT k + 1000000000 FROM series GROUP BY k)",
                "t = 1 OR k IN (SELECT k FROM series GROUP BY k HAVING sum(v) > 6)")) {
            assertThat(operators("SELECT k, t FROM series WHERE " + condition)).contains("semi join");
        }
    }

    @Test
    void testSingleMatches()
    {
        String totals = "(SELECT t, sum(v) AS total FROM series GROUP BY t HAVING count(*) < 3)";
        for (String query : ImmutableList.of(
                "SELECT l.k, 100 / coalesce(r.total, l.t) AS share FROM series l LEFT JOIN %s r ON l.t = r.t AND l.v < r.total".formatted(totals),
                "SELECT l.k, r.total FROM (VALUES (1, 1), (2, 5), (2, 5), (3, NULL)) l (k, t) LEFT JOIN %s r ON l.t = r.t".formatted(totals),
                "SELECT k FROM series l WHERE NOT EXISTS (SELECT 1 FROM %s r WHERE l.v = r.t)".formatted(totals),
                "SELECT l.t, r.t AS last FROM series l LEFT JOIN (SELECT k, t, row_number() OVER (PARTITION BY k ORDER BY t DESC) AS n FROM series) r ON l.k = r.k AND n = 1")) {
            assertRule(changeThroughout(query), "single matches");
        }
        for (String condition : ImmutableList.of("l.v = r.total", "CAST(l.t AS real) + 1e9 = r.t + 1000000000", "l.t = r.t AND l.v / r.total < 1")) {
            assertRule(changeThroughout("SELECT l.k, r.total FROM series l LEFT JOIN %s r ON %s".formatted(totals, condition)), "matches before and after");
        }
    }

    @Test
    void testExistsWhenOnlyTheSubqueryChanges()
    {
        for (String condition : ImmutableList.of("l.a = r.a", "l.a = r.a AND l.b = r.b", "l.a = r.a AND l.b > 1", "l.a = r.a AND l.b < r.b")) {
            given("CREATE TABLE l (a integer, b integer)",
                    "CREATE TABLE r (a integer, b integer)",
                    "INSERT INTO l VALUES (1, 1), (1, 1), (2, 2), (3, 3), (3, NULL), (NULL, 1), (NULL, NULL)",
                    "INSERT INTO r VALUES (1, 1), (1, 1), (1, 2), (3, 4), (NULL, 1)")
                    .estimates(Estimates.values())
                    .view("SELECT a, b, EXISTS (SELECT 1 FROM r WHERE %s) AS found FROM l".formatted(condition))
                    .refresh("INSERT INTO r VALUES (1, 1), (2, 2), (2, 2), (3, NULL), (NULL, NULL)")
                    .refresh("DELETE FROM r WHERE b = 1 OR a IS NULL")
                    .refresh("INSERT INTO r VALUES (1, 1)", "DELETE FROM r WHERE a = 1", "UPDATE r SET a = 3, b = 3 WHERE a = 2")
                    .refresh("DELETE FROM r");
        }
    }

    @Test
    void testRetractingRowThatIsNotStored()
    {
        for (Estimates estimates : Estimates.values()) {
            for (String row : ImmutableList.of("(1, 4, 5)", "(1, 4, 6)")) {
                ViewTester view = series().estimates(estimates).view("SELECT k, v FROM series WHERE t = 4").unnoticed("INSERT INTO series VALUES " + row);
                assertThatThrownBy(() -> view.refresh("DELETE FROM series WHERE k = 1")).hasMessageContaining(MaintenancePlan.MISSING_ROW);
            }
        }
    }

    @Test
    void testChangesThatCancelWriteNoGroup()
    {
        ViewTester view = series()
                .view("SELECT k, count(*) AS n, sum(v) AS total FROM series GROUP BY k")
                .refresh("UPDATE series SET v = 5 - v WHERE t = 2", "INSERT INTO series VALUES (7, 1, 1)", "DELETE FROM series WHERE k = 7");
        assertThat(view.written(VIEW_STAGE).isEmpty()).isTrue();
    }

    @Test
    void testTryIsKeptFromRowsThatCameAndWent()
    {
        for (String query : ImmutableList.of("SELECT TRY(mod(t, v)) AS rest FROM series", "SELECT k FROM series WHERE TRY(mod(t, v)) = 0", LONG_SUBSTRING)) {
            series().view(query).refresh("INSERT INTO series VALUES (1, 1, 0), (1, 2, 1)", "DELETE FROM series WHERE v = 0");
        }
        for (String join : ImmutableList.of("JOIN d ON f.k = d.k AND mod(a, b) = 0", "JOIN d ON f.k = d.k AND TRY(mod(a, b)) = 0", "LEFT JOIN d ON f.k = d.k AND TRY(mod(a, b)) = 0")) {
            given("CREATE TABLE f AS SELECT 1 AS k, a FROM UNNEST(sequence(1, 5)) t (a)", "CREATE TABLE d AS SELECT 1 AS k, 2 AS b")
                    .view("SELECT a, b FROM f " + join)
                    .refresh("DELETE FROM f", "UPDATE d SET b = 0");
        }
    }

    @Test
    void testOnlyDecimalsThatMayOverflowWaitForRowsToCancel()
    {
        ImmutableMap.of(18, false, 19, true).forEach((digits, mayOverflow) -> {
            String largest = "9".repeat(digits);
            String table = "CREATE TABLE %s AS SELECT 1 AS k, CAST(%s AS decimal(%s, 0)) AS %s";
            ViewTester view = given(table.formatted("f", "DECIMAL '" + largest + "'", digits, "a"), table.formatted("d", 1, digits, "b"))
                    .view("SELECT sum(a * (1 + b)) AS total FROM f JOIN d USING (k)")
                    .refresh("UPDATE f SET a = 1", "UPDATE d SET b = DECIMAL '" + largest + "'");
            assertThat(view.statements().getLast().matches("(?s).*<> 0\\), \\(\\S+ \\* .*")).isEqualTo(mayOverflow);
        });
        given("CREATE TABLE f AS SELECT 1 AS k, CAST(1e11 AS decimal(18, 2)) AS a, CAST(0 AS decimal(20, 18)) AS c",
                "CREATE TABLE d AS SELECT 1 AS k, CAST(1 AS decimal(18, 2)) AS b")
                .view("SELECT coalesce(a * b, c) AS widened FROM f JOIN d USING (k)")
                .refresh("UPDATE f SET a = 1", "UPDATE d SET b = 100000000000")
                .refresh("UPDATE f SET a = 100000000000", "UPDATE d SET b = 1");
    }

    @Test
    void testClock()
    {
        ViewTester tester = given(
                "CREATE TABLE events (day date, moment timestamp(6) with time zone)",
                "INSERT INTO events VALUES (DATE '2026-03-01', TIMESTAMP '2026-03-01 10:00 UTC'), (DATE '2026-03-03', TIMESTAMP '2026-03-03 10:00 UTC'), (DATE '2026-03-05', TIMESTAMP '2026-03-05 10:00 UTC'), (NULL, NULL)");
        for (String window : ImmutableList.of(
                "day BETWEEN current_date - INTERVAL '2' DAY AND current_date",
                "moment > now() - INTERVAL '36' HOUR OR day IS NULL",
                "day < nullif(current_date, DATE '2026-03-04')")) {
            tester.at("2026-03-02T12:00:00Z").view("SELECT count(*) AS n, min(day) AS first FROM events WHERE " + window)
                    .at("2026-03-04T12:00:00Z").refresh()
                    .at("2026-03-06T12:00:00Z").refresh("INSERT INTO events VALUES (DATE '2026-03-04', TIMESTAMP '2026-03-06 01:00 UTC')")
                    .at("2026-03-02T12:00:00Z").refresh("DELETE FROM events WHERE day = DATE '2026-03-04'");
        }
        assertThat(tester.strategy(Strategy.FULL).view("SELECT date_diff('day', moment, now()) AS age FROM events").plan().reason().orElseThrow())
                .contains("now()");
    }

    private static ViewTester series()
    {
        return given(
                "CREATE TABLE series (k integer, t integer, v integer)",
                """
                INSERT INTO series VALUES (1, 1, 1), (1, 2, 2), (1, 2, 3), (1, 3, NULL), (1, 4, 5), (1, 4, 5), (1, 5, 6), (1, 7, 7), (1, 8, 8), (1, 8, 9), (1, 9, 1),
                    (1, NULL, 4), (2, 1, 1), (NULL, 3, 3), (NULL, 4, 4), (NULL, NULL, 5)
                """);
    }

    private static ViewTester changeThroughout(String query)
    {
        return series().view(query)
                .refresh("INSERT INTO series VALUES (1, 10, 2), (NULL, 5, 1), (3, 1, 1)")
                .refresh("UPDATE series SET v = 20 WHERE t = 5")
                .refresh("DELETE FROM series WHERE t = 1 OR t = 10", "INSERT INTO series VALUES (NULL, NULL, 7)");
    }

    private static void assertRule(ViewTester view, String rule)
    {
        assertThat(view.plan().stages()).anySatisfy(stage -> assertThat(stage.rules()).contains(rule));
    }

    private static List<String> operators(String query)
    {
        return changeThroughout(query).plan().stages().getLast().operators();
    }
}
