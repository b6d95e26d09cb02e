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
import io.openivm.rules.testing.Estimates;
import io.openivm.rules.testing.ViewTester;
import org.junit.jupiter.api.Test;

import java.util.List;
import java.util.Random;

import static io.openivm.rules.differential.Grammar.pick;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * A stage runs only if the aggregation under it changed in a way that it can see. Each refresh is also compared with the query.
 */
final class TestNoticedWrites
{
    private static final String TOTALS = "SELECT k, sum(x) AS total FROM t GROUP BY k ";

    @Test
    void testHaving()
    {
        ViewTester view = groups().view(TOTALS + "HAVING sum(x) > 25");
        assertSpared(view, "INSERT INTO t VALUES (1, 5), (9, 25), (8, NULL)");
        assertSpared(view, "DELETE FROM t WHERE k IN (2, 8)");
        assertRuns(view, "INSERT INTO t VALUES (9, 1)");
        assertRuns(view, "INSERT INTO t VALUES (3, 1)");
        assertRuns(view, "INSERT INTO t VALUES (3, -20)");
        assertRuns(view, "DELETE FROM t WHERE k = 4");
    }

    @Test
    void testLimit()
    {
        ViewTester view = groups().view(TOTALS + "ORDER BY total DESC, k LIMIT 2");
        assertSpared(view, "INSERT INTO t VALUES (1, 19), (9, 5)");
        assertSpared(view, "DELETE FROM t WHERE k = 2");
        // A tie with the last row, which the second key decides
        assertRuns(view, "INSERT INTO t VALUES (1, 1)");
        assertRuns(view, "DELETE FROM t WHERE k = 4");
        // The row that moves up was changed unnoticed
        assertSpared(view, "INSERT INTO t VALUES (9, 5)");
        assertRuns(view, "DELETE FROM t WHERE k = 3");
    }

    @Test
    void testLimitThatIsNotReached()
    {
        ViewTester view = groups().view(TOTALS + "ORDER BY total, k LIMIT 5");
        assertRuns(view, "INSERT INTO t VALUES (5, 50)");
        assertSpared(view, "INSERT INTO t VALUES (6, 60)");
        assertRuns(view, "DELETE FROM t");
        assertRuns(view, "INSERT INTO t VALUES (6, 60)");
    }

    @Test
    void testNullAndNanInTheOrder()
    {
        for (String order : ImmutableList.of("ASC", "DESC", "ASC NULLS FIRST", "DESC NULLS FIRST")) {
            for (String odd : ImmutableList.of("NULL", "nan()")) {
                ViewTester.given("CREATE TABLE t (k integer, x double)", "INSERT INTO t VALUES (1, 10), (2, %s)".formatted(odd))
                        .view(TOTALS + "ORDER BY total %s, k LIMIT 2".formatted(order))
                        .refresh("INSERT INTO t VALUES (3, 20)")
                        .refresh("INSERT INTO t VALUES (4, 5)")
                        .refresh("INSERT INTO t VALUES (0, %s)".formatted(odd))
                        .refresh("DELETE FROM t WHERE k IN (0, 2)");
            }
        }
    }

    @Test
    void testRanks()
    {
        String ranked = "SELECT * FROM (SELECT *, %s() OVER (ORDER BY total DESC) AS n FROM (" + TOTALS + ")) WHERE n <= 2";
        assertSpared(groups().execute("INSERT INTO t VALUES (3, 10)").view(ranked.formatted("rank")), "INSERT INTO t VALUES (2, 1)");
        // Two rows of one value leave room for another
        assertRuns(groups().execute("DELETE FROM t WHERE k < 3", "INSERT INTO t VALUES (3, 10)").view(ranked.formatted("dense_rank")), "INSERT INTO t VALUES (2, 1)");
    }

    @Test
    void testExtremes()
    {
        ViewTester view = groups().view("SELECT min(total) AS low, max(total) AS high FROM (%s)".formatted(TOTALS));
        assertSpared(view, "INSERT INTO t VALUES (2, 19), (3, -19)");
        assertRuns(view, "INSERT INTO t VALUES (2, 1)");
        // The new least one was changed unnoticed
        assertRuns(view, "INSERT INTO t VALUES (1, 15)");
        // The reader's count of its rows must stay right, or it would fail when they go
        assertRuns(view, "INSERT INTO t VALUES (5, 30), (6, 30), (7, NULL)");
        assertRuns(view, "DELETE FROM t");
        assertRuns(view, "INSERT INTO t VALUES (1, 1)");
    }

    @Test
    void testExtremeBesideOtherFunctions()
    {
        for (String other : ImmutableList.of("sum(total)", "count(total)", "max(total) FILTER (WHERE k < 3)", "max_by(total, -k)", "max(total, 3)")) {
            assertRuns(groups().view("SELECT max(total) AS high, %s AS other FROM (%s)".formatted(other, TOTALS)), "INSERT INTO t VALUES (1, 15)");
        }
        groups().view("SELECT max(total) AS high FROM (%s) WHERE total > 15".formatted(TOTALS))
                .refresh("INSERT INTO t VALUES (1, 10)")
                .refresh("DELETE FROM t");
    }

    @Test
    void testRowsAtTheMaximum()
    {
        ViewTester view = groups()
                .execute("CREATE TABLE u (k integer)", "INSERT INTO u VALUES 1, 2, 3, 4")
                .view("WITH s AS (%s) SELECT * FROM u JOIN s USING (k) WHERE total = (SELECT max(total) FROM s)".formatted(TOTALS));
        assertSpared(view, "INSERT INTO t VALUES (1, 25), (2, 1)");
        view.refresh("INSERT INTO t VALUES (3, 10)")
                .refresh("INSERT INTO t VALUES (3, -10), (4, -10)")
                .refresh("INSERT INTO t VALUES (2, 1)", "INSERT INTO u VALUES 1, 2");
        assertSpared(view, "INSERT INTO t VALUES (2, 1)");
    }

    @Test
    void testLimitOverJoin()
    {
        ViewTester view = groups()
                .execute("CREATE TABLE u (k integer)", "INSERT INTO u VALUES 1, 2, 4, 4")
                .view("SELECT * FROM u JOIN (%s) USING (k) ORDER BY total DESC LIMIT 2".formatted(TOTALS));
        assertSpared(view, "INSERT INTO t VALUES (1, 25), (3, 1)");
        // The rows that move up were changed unnoticed, one of them in the same refresh
        view.refresh("INSERT INTO t VALUES (2, 1)", "DELETE FROM u WHERE k = 4");
        assertRuns(view, "INSERT INTO t VALUES (2, 1)");
        view.refresh("INSERT INTO t VALUES (3, -30)", "INSERT INTO u VALUES 3").refresh("DELETE FROM u WHERE k = 1");
    }

    @Test
    void testLimitOverTwoAggregations()
    {
        String counts = "SELECT k, count(*) AS n FROM t GROUP BY k HAVING count(*) < 3";
        groups().view("SELECT * FROM (%s) JOIN (%s) USING (k) ORDER BY total DESC LIMIT 2".formatted(TOTALS, counts))
                .refresh("INSERT INTO t VALUES (1, 15), (4, 0), (4, 0)")
                .refresh("INSERT INTO t VALUES (2, 1), (2, 1), (4, 1)")
                .refresh("DELETE FROM t WHERE x < 2");
    }

    @Test
    void testNullAndNanAmongExtremes()
    {
        for (String extreme : ImmutableList.of("min", "max")) {
            for (String odd : ImmutableList.of("NULL", "nan()")) {
                ViewTester.given("CREATE TABLE t (k integer, x double)", "INSERT INTO t VALUES (1, %s), (2, %1$s)".formatted(odd))
                        .view("WITH s AS (%s) SELECT * FROM s WHERE total = (SELECT %s(total) FROM s)".formatted(TOTALS, extreme))
                        .refresh("DELETE FROM t WHERE k = 1", "INSERT INTO t VALUES (1, 10)")
                        .refresh("DELETE FROM t WHERE k = 2", "INSERT INTO t VALUES (2, 20)")
                        .refresh("DELETE FROM t", "INSERT INTO t VALUES (1, %s), (2, 5)".formatted(odd));
            }
        }
    }

    @Test
    void testReaderOfKeysOnly()
    {
        ViewTester view = groups().view("SELECT count(*) AS n FROM (SELECT DISTINCT k FROM t)");
        assertSpared(view, "INSERT INTO t VALUES (1, 1), (2, 2)");
        assertSpared(view, "DELETE FROM t WHERE x = 10");
        assertRuns(view, "DELETE FROM t WHERE k = 1");
        assertRuns(view, "INSERT INTO t VALUES (NULL, 1)");
    }

    @Test
    void testEachReaderCounts()
    {
        ViewTester view = groups().view("WITH s AS (%s) SELECT * FROM s WHERE total > 35 UNION ALL SELECT * FROM s WHERE total < 15".formatted(TOTALS));
        assertSpared(view, "INSERT INTO t VALUES (2, 1)");
        assertRuns(view, "INSERT INTO t VALUES (2, -10)");
        assertRuns(view, "INSERT INTO t VALUES (3, 10)");
    }

    @Test
    void testOtherInputStillChanges()
    {
        groups().execute("CREATE TABLE u (k integer)", "INSERT INTO u VALUES 1, 3")
                .view("SELECT * FROM u JOIN (%s HAVING sum(x) > 25) USING (k)".formatted(TOTALS))
                .refresh("INSERT INTO t VALUES (1, 1)", "INSERT INTO u VALUES 1, 4", "DELETE FROM u WHERE k = 3")
                .refresh("INSERT INTO t VALUES (1, 20)");
    }

    @Test
    void testJoinWithFilteredSources()
    {
        for (String query : ImmutableList.of(
                "SELECT s.* FROM (%s) s JOIN u ON s.k = u.k JOIN w ON u.w = w.w WHERE w.chosen",
                "SELECT s.total FROM u JOIN w ON u.w = w.w AND w.chosen LEFT JOIN (%s) s ON s.k = u.k",
                "SELECT k FROM u JOIN w USING (w) WHERE chosen AND NOT EXISTS (SELECT 1 FROM (%s) s WHERE s.k = u.k AND s.total > 20)")) {
            ViewTester view = partners().view(query.formatted(TOTALS));
            assertSpared(view, "INSERT INTO t VALUES (2, 15), (3, 1), (9, 1), (NULL, 1)");
            assertSpared(view, "DELETE FROM t WHERE k = 3");
            assertRuns(view, "INSERT INTO t VALUES (1, 15), (2, 1)");
            assertRuns(view, "DELETE FROM t WHERE k = 1");
            assertRuns(view, "INSERT INTO t VALUES (5, 50)");
            // The groups that come into the join were changed unnoticed, and change again in the same refresh
            view.refresh("INSERT INTO w VALUES (2, true)", "INSERT INTO t VALUES (2, 10)");
            assertRuns(view, "INSERT INTO t VALUES (2, -30)");
        }
    }

    @Test
    void testJoinThroughAnotherTable()
    {
        ViewTester view = partners()
                .execute("CREATE TABLE stock (k integer, units integer)", "INSERT INTO stock VALUES (1, 15), (2, 15), (3, 35)")
                .view(("SELECT k FROM u WHERE w = 1 AND EXISTS (SELECT 1 FROM (SELECT k, max(units) AS units FROM stock GROUP BY k) m " +
                        "JOIN (%s) s ON s.k = m.k AND units > total WHERE m.k = u.k)").formatted(TOTALS));
        assertSpared(view, "INSERT INTO t VALUES (2, -10)");
        assertRuns(view, "INSERT INTO t VALUES (1, 10)");
    }

    @Test
    void testJoinsThatKeepUnmatchedGroups()
    {
        for (String query : ImmutableList.of(
                "SELECT s.* FROM (%s) s LEFT JOIN u ON s.k = u.k",
                "SELECT s.* FROM u FULL JOIN (%s) s ON s.k = u.k",
                "SELECT * FROM (%s) s WHERE NOT EXISTS (SELECT 1 FROM u WHERE s.k = u.k)",
                "SELECT s.* FROM (%s) s JOIN u ON s.k = u.k + 4",
                "SELECT s.* FROM (%s) s JOIN u ON s.total = u.k")) {
            assertRuns(partners().view(query.formatted(TOTALS)), "INSERT INTO t VALUES (9, 1)");
        }
    }

    @Test
    void testRandomJoinsWithSources()
    {
        Random random = new Random(0);
        List<String> joins = ImmutableList.of("JOIN", "JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN");
        List<String> tests = ImmutableList.of(
                "true",
                "EXISTS (SELECT 1 FROM s z WHERE z.k = u.k AND z.total > 15)",
                "NOT EXISTS (SELECT 1 FROM s z WHERE z.k = w.w AND z.total > 15)",
                "u.w NOT IN (SELECT k FROM s WHERE total > 25)",
                "EXISTS (SELECT 1 FROM u z WHERE z.k = s.k)");
        int spared = 0;
        for (int i = 0; i < Integer.getInteger("openivm.joins", 12); i++) {
            String query = "WITH s AS (%s) SELECT s.k, total, u.w FROM s %s u ON s.k = u.k %s w ON %s = w.w AND chosen WHERE %s".formatted(
                    TOTALS,
                    pick(joins, random),
                    pick(joins, random),
                    pick(ImmutableList.of("u.w", "u.k", "s.k"), random),
                    pick(tests, random));
            ViewTester view = partners().view(query);
            for (int step = 0; step < 6; step++) {
                int key = random.nextInt(7);
                String change = (random.nextInt(3) == 0 ? "DELETE FROM t WHERE k = %s" : "INSERT INTO t VALUES (nullif(%s, 0), 15)").formatted(key);
                if (step % 3 == 2) {
                    view.execute("INSERT INTO u VALUES (%s, %s)".formatted(random.nextInt(7), key), "INSERT INTO w VALUES (%s, true)".formatted(key));
                }
                spared += view.refresh(change).statements().size() == 1 && change.startsWith("INSERT") ? 1 : 0;
            }
        }
        assertThat(spared).isPositive();
    }

    private static ViewTester partners()
    {
        return groups().estimates(Estimates.SPARSE).execute(
                "CREATE TABLE u (k integer, w integer)",
                "INSERT INTO u VALUES (1, 1), (1, 1), (2, 2), (5, 1), (NULL, 1)",
                "CREATE TABLE w (w integer, chosen boolean)",
                "INSERT INTO w VALUES (1, true), (2, false)");
    }

    private static ViewTester groups()
    {
        return ViewTester.given("CREATE TABLE t (k integer, x integer)", "INSERT INTO t VALUES (1, 10), (2, 20), (3, 30), (4, 40)");
    }

    private static void assertSpared(ViewTester view, String change)
    {
        assertThat(view.refresh(change).statements()).as(change).hasSize(1);
    }

    private static void assertRuns(ViewTester view, String change)
    {
        assertThat(view.refresh(change).statements()).as(change).hasSize(2);
    }
}
