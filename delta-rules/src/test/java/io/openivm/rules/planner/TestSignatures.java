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
package io.openivm.rules.planner;

import com.google.common.collect.ImmutableMap;
import io.openivm.rules.ViewCompiler;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.MaintenancePlan;
import io.openivm.rules.spi.Statistics;
import io.openivm.rules.spi.StoredPlan;
import io.openivm.rules.spi.Strategy;
import io.openivm.rules.testing.Database;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

import static com.google.common.collect.Iterables.getOnlyElement;
import static org.assertj.core.api.Assertions.assertThat;

final class TestSignatures
{
    private final Database database = new Database().execute("CREATE TABLE t (k bigint, v bigint, s varchar, a array(bigint))").execute("CREATE TABLE u (k bigint, v bigint)");

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock =
            """
            SELECT k, sum(v) a FROM t GROUP BY k                  | select SUM(x.v) total, x.k FROM t x GROUP BY 2
            SELECT k FROM t WHERE v > 1 AND s = 'a'               | SELECT k FROM (SELECT * FROM t WHERE s = 'a') WHERE (v > 1)
            SELECT k + 1 n FROM t                                 | WITH w AS (SELECT k + 1 m, v FROM t) SELECT m FROM w
            SELECT k, s, count(*) n FROM t GROUP BY k, s          | SELECT k, s, count(*) n FROM t GROUP BY s, k
            SELECT t.v FROM t JOIN u ON t.k = u.k AND t.v < u.v   | SELECT l.v FROM t l, u r WHERE l.v < r.v AND l.k = r.k
            """)
    void testSpellingDoesNotCount(String query, String respelled)
    {
        assertThat(signature(respelled)).isEqualTo(signature(query));
    }

    @Test
    void testEveryDifferenceInMeaningCounts()
    {
        Stream<String> values = Stream.of(
                "k",
                "v",
                "1",
                "2",
                "1.0",
                "1.00",
                "1e0",
                "-0e0",
                "0e0",
                "'1'",
                "BIGINT '1'",
                "NULL",
                "true",
                "false",
                "k + v",
                "k - v",
                "v - k",
                "-k",
                "k < v",
                "k <= v",
                "k <> v",
                "NOT k < v",
                "k < 1 AND v < 1",
                "k < 1 OR v < 1",
                "k IS NULL",
                "k IS NOT NULL",
                "k IN (1, 2)",
                "k NOT IN (1, 2)",
                "k IN (1, 3)",
                "k IS DISTINCT FROM v",
                "k IS NOT DISTINCT FROM v",
                "k BETWEEN 1 AND v",
                "k NOT BETWEEN 1 AND v",
                "k BETWEEN SYMMETRIC 1 AND v",
                "s LIKE 'a'",
                "s NOT LIKE 'a'",
                "s LIKE 'a' ESCAPE 'b'",
                "CAST(s AS bigint)",
                "TRY_CAST(s AS bigint)",
                "TRY(CAST(s AS bigint))",
                "CAST(s AS integer)",
                "coalesce(k, v)",
                "coalesce(v, k)",
                "IF(k < 1, v)",
                "IF(k < 1, v, k)",
                "CASE WHEN k < 1 THEN v END",
                "CASE WHEN k < 1 THEN v ELSE k END",
                "CASE k WHEN 1 THEN v END",
                "a[1]",
                "a[2]",
                "ARRAY[k, v]",
                "ROW(k, v)",
                "transform(a, x -> x + k)",
                "transform(a, x -> x + v)",
                "trim(LEADING FROM s)",
                "trim(TRAILING FROM s)",
                "sum(v) OVER (PARTITION BY k)",
                "sum(k) OVER (PARTITION BY v)",
                "sum(v) OVER (PARTITION BY k ORDER BY s)",
                "sum(v) OVER (PARTITION BY k ORDER BY s DESC)",
                "sum(v) OVER (PARTITION BY k ORDER BY s NULLS FIRST)",
                "sum(v) OVER (PARTITION BY k ORDER BY s ROWS 1 PRECEDING)",
                "sum(v) OVER (PARTITION BY k ORDER BY s ROWS 2 PRECEDING)",
                "sum(v) OVER (PARTITION BY k ORDER BY s GROUPS 2 PRECEDING)",
                "sum(v) OVER (PARTITION BY k ORDER BY s ROWS BETWEEN 2 PRECEDING AND 1 FOLLOWING)",
                "first_value(v) OVER (PARTITION BY k ORDER BY s)",
                "first_value(v) IGNORE NULLS OVER (PARTITION BY k ORDER BY s)",
                "array_agg(v)",
                "array_agg(DISTINCT v)",
                "array_agg(v ORDER BY k)",
                "array_agg(v) FILTER (WHERE k < 1)",
                "min(v)",
                "max(v)");
        Stream<String> relations = Stream.of(
                "SELECT k FROM u",
                "SELECT k, k j FROM t",
                "SELECT k FROM t WHERE v = 1",
                "SELECT DISTINCT k FROM t",
                "SELECT k FROM t GROUP BY k, v",
                "SELECT l.v FROM t l JOIN t r ON l.k = r.v",
                "SELECT r.v FROM t l JOIN t r ON l.k = r.v",
                "SELECT l.v FROM t l JOIN t r ON l.v = r.k",
                "SELECT l.v FROM t l LEFT JOIN t r ON l.k = r.v",
                "SELECT l.v FROM t l FULL JOIN t r ON l.k = r.v",
                "SELECT k FROM t WHERE k IN (SELECT k FROM u)",
                "SELECT k FROM t WHERE k IN (SELECT v FROM u)",
                "SELECT k FROM t UNION ALL SELECT k FROM u",
                "SELECT k FROM t UNION ALL SELECT v FROM u",
                "SELECT k FROM t CROSS JOIN UNNEST(a) x (e)",
                "SELECT k FROM t LEFT JOIN UNNEST(a) x (e) ON true",
                "SELECT e FROM t CROSS JOIN UNNEST(a) x (e)",
                "SELECT k FROM t ORDER BY k LIMIT 1",
                "SELECT k FROM t ORDER BY k LIMIT 2",
                "SELECT k FROM t ORDER BY k FETCH FIRST 2 ROWS WITH TIES",
                "SELECT k FROM t, (VALUES 1, 1) x (n)",
                "SELECT k FROM t, (VALUES 1) x (n)");

        Map<String, String> queries = new HashMap<>();
        Stream.concat(values.map("SELECT %s AS x FROM t"::formatted), relations)
                .forEach(query -> assertThat(queries.put(signature(query), query)).as("a query with the signature of %s", query).isNull());
    }

    @Test
    void testPositionDoesNotCount()
    {
        String totals = "(SELECT k, sum(v) v FROM t GROUP BY k)";
        String counts = "(SELECT k, count(*) v FROM u GROUP BY k)";
        StoredPlan before = plan("SELECT l.v a, r.v b FROM %s l JOIN %s r USING (k)".formatted(totals, counts)).stored();
        StoredPlan after = plan("SELECT l.v a, r.v b FROM %s l JOIN %s r USING (k)".formatted(counts, totals)).stored();
        assertThat(after.stages().get(1).signature()).isEqualTo(before.stages().get(0).signature());
        assertThat(after.stages().get(0).signature()).isEqualTo(before.stages().get(1).signature());
    }

    @Test
    void testChoicesOutlastTheirStatistics()
    {
        MaintenancePlan plan = plan("SELECT k, s FROM t");
        Input.Source source = getOnlyElement(plan.sources().keySet());
        StoredPlan byType = plan.stored();
        Statistics textKey = new Statistics(ImmutableMap.of(), ImmutableMap.of(source, ImmutableMap.of("k", 3L, "s", 1_000_000L)));
        StoredPlan byText = plan.replan(StoredPlan.NONE, textKey).stored();

        assertThat(byType.stages().getLast().lookupFields()).containsExactly("k", "s");
        assertThat(byText.stages().getLast().lookupFields()).containsExactly("s", "k");
        assertThat(plan.replan(byText, Statistics.NONE).stored()).isEqualTo(byText);
        assertThat(plan.replan(byType, textKey).stored()).isEqualTo(byType);
    }

    private String signature(String query)
    {
        return plan(query).stages().getLast().stored().signature();
    }

    private MaintenancePlan plan(String query)
    {
        MaintenancePlan plan = ViewCompiler.compile(Database.viewQuery(query), database);
        assertThat(plan.strategy()).as(query).isNotEqualTo(Strategy.FULL);
        return plan;
    }
}
