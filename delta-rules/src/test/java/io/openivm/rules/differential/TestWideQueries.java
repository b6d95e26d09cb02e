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
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.util.stream.IntStream;

import static io.openivm.rules.testing.ViewTester.given;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * No generated expression may outgrow a method of the JVM, and no statement Trino's limit on its length.
 * {@code -Dopenivm.wide=1000} refreshes every kind of operator with that many columns.
 */
final class TestWideQueries
{
    private static final int MAX_QUERY_LENGTH = 1_000_000;

    @Test
    void testManyExtremes()
    {
        assertRefreshes("SELECT k, %s FROM t GROUP BY k", "min(m#) AS a#, max(m#) AS b#", 40);
    }

    @Test
    void testStateTooWideForJoinIsRecomputed()
    {
        Database database = table(1000).database();
        String query = "SELECT k, %s FROM t GROUP BY k".formatted(columns("sum(m#) AS a#", 1000));
        MaintenancePlan plan = ViewCompiler.compile(Database.viewQuery(query), database);
        assertThat(plan.strategy()).isEqualTo(Strategy.INCREMENTAL);
        assertThat(plan.stages().getLast().rules()).contains("recompute affected keys");
    }

    @ParameterizedTest
    @EnabledIfSystemProperty(named = "openivm.wide", matches = "\\d+")
    @CsvSource(delimiter = '|', value = {
            "SELECT k, %s FROM t GROUP BY k | sum(m#) AS a#",
            "SELECT k, %s FROM t GROUP BY k | min(m#) AS a#",
            "SELECT k, %s FROM t GROUP BY k ORDER BY a1 LIMIT 1 | sum(m#) AS a#",
            "SELECT l.k, %s FROM t l LEFT JOIN t r ON l.k = r.id | l.m# AS a#",
            "SELECT DISTINCT %s FROM t | m#",
            "SELECT %s FROM t | lag(m#) OVER (PARTITION BY k ORDER BY id) AS a#",
            "SELECT %s FROM t ORDER BY id LIMIT 3 | m#",
    })
    void testEveryOperator(String query, String column)
    {
        assertRefreshes(query, column, Integer.getInteger("openivm.wide"));
    }

    private static void assertRefreshes(String query, String column, int width)
    {
        ViewTester view = table(width)
                .estimates(Estimates.HUGE)
                .view(query.formatted(columns(column, width)))
                .refresh("UPDATE t SET id = 7, m1 = 99 WHERE id = 1", "DELETE FROM t WHERE id = 6");
        assertThat(view.statements()).allSatisfy(sql -> assertThat(sql.length()).isLessThan(MAX_QUERY_LENGTH));
    }

    private static ViewTester table(int width)
    {
        return given("CREATE TABLE t AS SELECT n AS id, n %% 2 AS k, %s FROM UNNEST(sequence(1, 6)) u (n)".formatted(columns("n + # AS m#", width)));
    }

    private static String columns(String template, int width)
    {
        return IntStream.rangeClosed(1, width).mapToObj(column -> template.replace("#", String.valueOf(column))).collect(joining(", "));
    }
}
