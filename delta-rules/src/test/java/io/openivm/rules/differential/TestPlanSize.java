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
package io.openivm.rules.differential;

import io.openivm.rules.ViewCompiler;
import io.openivm.rules.spi.MaintenancePlan;
import io.openivm.rules.spi.Strategy;
import io.openivm.rules.testing.Database;
import io.openivm.rules.testing.Estimates;
import io.openivm.rules.testing.ViewTester;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.function.IntFunction;
import java.util.stream.IntStream;

import static io.openivm.rules.testing.ViewTester.given;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

final class TestPlanSize
{
    private static final int MAX_QUERY_STAGES = 150;
    private static final int MAX_QUERY_LENGTH = 1_000_000;

    @Test
    void testSixteenTableChain()
    {
        String joins = forEach(2, 16, table -> " JOIN t%s ON t%s.v = t%s.k".formatted(table, table - 1, table));
        assertRefreshesWithinLimits(16, "SELECT t1.k, t16.v FROM t1" + joins);
    }

    @Test
    void testSixteenTableStar()
    {
        String joins = forEach(2, 16, " JOIN t%1$s ON t1.k = t%1$s.k"::formatted);
        assertRefreshesWithinLimits(16, "SELECT t1.k, sum(0%s) AS v FROM t1%s GROUP BY 1".formatted(forEach(2, 16, " + t%s.v"::formatted), joins));
    }

    @ParameterizedTest
    @ValueSource(strings = {
            "SELECT l.k, l.v + coalesce(r.v, 7) AS v FROM (%s) l LEFT JOIN t%s r ON l.k = r.k",
            "SELECT l.k, r.v + 1 AS v FROM t%2$s l LEFT JOIN (%1$s) r ON l.v = r.k",
            "SELECT coalesce(l.k, r.k) AS k, coalesce(l.v + r.v, 1) AS v FROM (%s) l FULL JOIN t%s r ON l.k = r.k",
            "SELECT (k + v) %% (12 - %2$s) AS k, sum(v) + max(k) AS v FROM (%1$s) GROUP BY 1",
            "SELECT l.k, sum(l.v) + count(r.v) AS v FROM (%s) l LEFT JOIN t%s r ON l.k = r.k GROUP BY l.k",
    })
    void testEightNestedOperators(String level)
    {
        assertRefreshesWithinLimits(9, nest(level, 8));
    }

    @Test
    void testHugeQueryFallsBack()
    {
        // Each name is read twice, so inlining them all would take 2^40 nodes; Trino analyzes each just once
        String levels = forEach(1, 40, level -> ", w%s AS (SELECT k FROM w%2$s UNION ALL SELECT k FROM w%2$s)".formatted(level, level - 1));
        String query = "WITH w0 AS (SELECT k FROM t)" + levels + " SELECT k FROM w40";
        MaintenancePlan plan = ViewCompiler.compile(Database.viewQuery(query), new Database().execute("CREATE TABLE t (k bigint)"));
        assertThat(plan.strategy()).isEqualTo(Strategy.FULL);
        assertThat(plan.reason().orElseThrow()).containsPattern("\\d");
    }

    private static void assertRefreshesWithinLimits(int tables, String query)
    {
        ViewTester view = given(forEach(1, tables, "CREATE TABLE t%s AS SELECT n AS k, n AS v FROM UNNEST(sequence(1, 4)) u (n);\n"::formatted))
                .strategy(Strategy.INCREMENTAL)
                .estimates(Estimates.VAGUE)
                .view(query)
                .refresh(forEach(1, tables, "UPDATE t%s SET k = 5, v = 5 WHERE k = 4;\n"::formatted), "DELETE FROM t2 WHERE k = 1");
        assertThat(view.rows().size()).isPositive();
        assertThat(view.statements()).allSatisfy(sql -> assertThat(sql.length()).isLessThan(MAX_QUERY_LENGTH));
        assertThat(view.mostQueryStages()).isLessThanOrEqualTo(MAX_QUERY_STAGES);
    }

    private static String nest(String level, int depth)
    {
        return depth == 0 ? "SELECT k, v FROM t1" : level.formatted(nest(level, depth - 1), depth + 1);
    }

    private static String forEach(int first, int last, IntFunction<String> text)
    {
        return IntStream.rangeClosed(first, last).mapToObj(text).collect(joining());
    }
}
