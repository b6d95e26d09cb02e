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
import io.openivm.rules.spi.Change;
import io.openivm.rules.spi.MaintenancePlan;
import io.openivm.rules.spi.Strategy;
import io.openivm.rules.testing.Database;
import io.openivm.rules.testing.Estimates;
import io.openivm.rules.testing.ViewTester;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import static io.openivm.rules.spi.MaintenancePlan.VIEW_STAGE;
import static io.openivm.rules.testing.ViewTester.given;
import static org.assertj.core.api.Assertions.assertThat;

final class TestExactness
{
    @ParameterizedTest
    @ValueSource(strings = {
            "0e0, -0e0, nan()",
            "REAL '0', REAL '-0', REAL 'NaN'",
            "TIMESTAMP '2020-01-01 01:00:00.000000001 UTC', TIMESTAMP '2020-01-01 02:00:00.000000001 +01:00', TIMESTAMP '2020-01-01 01:00:00 UTC'",
            "TIME '01:00:00+00:00', TIME '02:00:00+01:00', TIME '03:00:00+00:00'",
            "INTERVAL '1' DAY, INTERVAL '2' DAY, INTERVAL '3' DAY",
            "CAST('a' AS char(2)), CAST('b' AS char(2)), CAST('' AS char(2))",
            "JSON '1', JSON 'null', JSON '[1]'",
            "ARRAY[0e0, NULL], ARRAY[-0e0, NULL], ARRAY[]",
            "ROW(1, NULL), ROW(NULL, 'a'), ROW(NULL, NULL)",
            "MAP(ARRAY[1, 2], ARRAY[NULL, 1]), MAP(ARRAY[2, 1], ARRAY[1, NULL]), MAP()",
            "empty_approx_set(), (SELECT approx_set(1)), (SELECT approx_set(2))",
    })
    void testRetractsTheRightValue(String values)
    {
        String elements = "transform(ARRAY[%s, NULL], x -> ROW(ROW(x)))".formatted(values);
        given("CREATE TABLE t AS SELECT id, element[1] AS x FROM UNNEST(%s) WITH ORDINALITY u (element, id)".formatted(elements))
                .view("SELECT x FROM t")
                .refresh("INSERT INTO t SELECT id + 10, x FROM t", "DELETE FROM t WHERE id = 2")
                .refresh("DELETE FROM t WHERE id IN (1, 11, 3, 4)")
                .refresh("UPDATE t SET x = (SELECT x FROM t WHERE id = 13) WHERE id = 12");
    }

    @ParameterizedTest
    @ValueSource(strings = {"approx_set(v)", "ROW(k, ARRAY[qdigest_agg(v)])"})
    void testLooksUpValuesWithoutEquality(String sketch)
    {
        given("CREATE TABLE t (k bigint, v bigint)", "INSERT INTO t VALUES (1, 1), (1, 2), (NULL, 3), (2, NULL)")
                .estimates(Estimates.HUGE)
                .view("SELECT k, %s AS x FROM t GROUP BY k".formatted(sketch))
                .refresh("UPDATE t SET v = 4 WHERE v > 1", "INSERT INTO t VALUES (2, 5)");
    }

    @Test
    void testZeroChangesSignUnderJoin()
    {
        given("CREATE TABLE a (x double)", "CREATE TABLE b (x double)", "INSERT INTO a VALUES 0e0, nan()", "INSERT INTO b VALUES 0e0, nan()")
                .estimates(Estimates.values())
                .view("SELECT 1 / a.x AS l, 1 / b.x AS r FROM a FULL JOIN b ON a.x = b.x")
                .refresh("UPDATE a SET x = -x")
                .refresh("INSERT INTO b VALUES -0e0", "DELETE FROM b WHERE is_nan(x)");
    }

    @Test
    void testKeysThatOnlyGroupingEquates()
    {
        given("CREATE TABLE t (id bigint, x double, z timestamp with time zone)")
                .execute("INSERT INTO t VALUES (1, 0e0, TIMESTAMP '2020-01-01 01:00 UTC'), (2, nan(), NULL)")
                .estimates(Estimates.values())
                .view("SELECT abs(x) AS x, to_unixtime(z) AS z, count(*) AS n FROM t GROUP BY x, z")
                .refresh("INSERT INTO t VALUES (3, -0e0, TIMESTAMP '2020-01-01 02:00 +01:00'), (4, nan(), NULL)")
                .refresh("DELETE FROM t WHERE id < 3");
    }

    @ParameterizedTest
    @ValueSource(strings = {"SELECT x, z, count(*) AS n FROM t GROUP BY x, z", "SELECT DISTINCT x, z FROM t", "SELECT min(x) AS x, max(z) AS z FROM t"})
    void testShownValueIsOneThatRemains(String query)
    {
        given("CREATE TABLE t (x double, z timestamp with time zone)", "INSERT INTO t VALUES (0e0, TIMESTAMP '2020-01-01 01:00 UTC')")
                .view(query)
                .refresh("UPDATE t SET x = -0e0, z = TIMESTAMP '2020-01-01 02:00 +01:00'");
    }

    @Test
    void testDecimalsAreExact()
    {
        given("CREATE TABLE t (k bigint, small decimal(5, 2), large decimal(38, 10))")
                .execute("INSERT INTO t VALUES (1, 0.01, 1234567890123456789012345678.0000000001), (1, 0.02, 0.0000000002), (2, -0.01, NULL)")
                .view("SELECT k, sum(small) AS a, avg(small) AS b, sum(large) AS c, avg(large) AS d FROM t GROUP BY k")
                .refresh("INSERT INTO t VALUES (2, -0.02, -0.0000000001), (2, NULL, -0.0000000002), (1, 999.99, 1)")
                .refresh("DELETE FROM t WHERE large > 1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"1e300", "nan()", "infinity()", "-infinity()"})
    void testFloatingAggregatesForget(String value)
    {
        given("CREATE TABLE t (id bigint, x double)", "INSERT INTO t VALUES (1, 0.1), (2, 0.2), (3, 0.7)")
                .comparing("SELECT total, mean, IF(is_finite(spread), spread) FROM result")
                .view("SELECT sum(x) AS total, avg(x) AS mean, var_samp(x) AS spread FROM t")
                .refresh("INSERT INTO t VALUES (4, %s)".formatted(value))
                .refresh("DELETE FROM t WHERE id = 4");
    }

    @Test
    void testSumDoesNotDrift()
    {
        ViewTester view = given("CREATE TABLE t (id bigint, x double)", "INSERT INTO t VALUES (0, 0.1)").view("SELECT sum(x) AS total FROM t");
        for (int round = 1; round <= 3; round++) {
            view.refresh("DELETE FROM t WHERE id > 0", "INSERT INTO t SELECT n, %s * 1e6 / n FROM UNNEST(sequence(1, 1000)) u (n)".formatted(round));
        }
        assertThat(view.refresh("DELETE FROM t WHERE id > 0").rows().value(0, 0)).isEqualTo(0.1);
    }

    @Test
    void testVarianceWithLargeMean()
    {
        ViewTester view = given("CREATE TABLE t (x double)", "INSERT INTO t VALUES 1e15, 1e15 + 8")
                .view("SELECT var_pop(x) AS spread, covar_pop(x, -x) AS covariance FROM t")
                .refresh("DELETE FROM t WHERE x = 1e15", "INSERT INTO t VALUES 1e15 + 10");
        assertThat(view.rows().row(0)).containsExactly(1.0, -1.0);
    }

    @ParameterizedTest
    @ValueSource(strings = {"integer", "bigint", "decimal(12, 1)", "real", "double"})
    void testStatisticConvertsArgumentsAsItsOverloadDoes(String type)
    {
        given("CREATE TABLE t (clock %s, height integer)".formatted(type), "INSERT INTO t VALUES (1700000000, 10), (1700000100, 20), (1700000300, 25)")
                .view("SELECT regr_slope(height, clock) AS a, corr(clock, height) AS b, covar_pop(height, clock) AS c, var_pop(clock) AS d FROM t")
                .refresh("INSERT INTO t VALUES (1700000450, 41)", "DELETE FROM t WHERE height = 10");
    }

    @Test
    void testNoOverflowOnTheWay()
    {
        given("CREATE TABLE t (i bigint, m decimal(38, 0))", "INSERT INTO t VALUES (-9223372036854775808, DECIMAL '-99999999999999999999999999999999999999')")
                .view("SELECT sum(i) AS a, sum(m) AS b, avg(m) AS c FROM t")
                .refresh("UPDATE t SET i = 9223372036854775807, m = -m")
                .refresh("INSERT INTO t SELECT * FROM t", "DELETE FROM t", "INSERT INTO t VALUES (1, 1)");
    }

    @ParameterizedTest
    @ValueSource(strings = {
            "SELECT 10 / (a.v - b.v) AS x FROM a JOIN b ON a.k = b.k",
            "SELECT a.k FROM a JOIN b ON a.k = b.k AND 10 / (a.v - b.v) <> 0",
            "SELECT a.k FROM a JOIN b ON a.k = b.k AND 10 / (a.v - b.v) BETWEEN 0 AND 1e1",
            "SELECT a.k FROM a JOIN b ON a.k = b.k AND nullif(10 / (a.v - b.v), 10) < 0",
            "SELECT a.k, b.v FROM a LEFT JOIN b ON a.k = b.k AND 10 / (a.v - b.v) <> 0",
            "SELECT sum(10 / (a.v - b.v)) AS x FROM a FULL JOIN b ON a.k = b.k",
            "SELECT k FROM a WHERE EXISTS (SELECT 1 FROM b WHERE a.k = b.k AND 10 / (a.v - b.v) <> 0)",
            "SELECT 10 / (v - (SELECT max(v) FROM b)) AS x FROM a",
            "SELECT k FROM a WHERE 10 / (v - (SELECT sum(v) FROM b WHERE b.k = a.k)) <> 0",
    })
    void testOldRowNeverMeetsNewRowInAnExpression(String query)
    {
        given("CREATE TABLE a (k bigint, v bigint)", "CREATE TABLE b (k bigint, v bigint)", "INSERT INTO a VALUES (1, 1)", "INSERT INTO b VALUES (1, 2)")
                .estimates(Estimates.values())
                .view(query)
                .refresh("UPDATE a SET v = 2", "UPDATE b SET v = 1");
    }

    @ParameterizedTest
    @ValueSource(strings = {
            "SELECT CAST(s AS bigint) AS x FROM t",
            "SELECT k FROM t WHERE 1 / k > 0",
            "SELECT 1 / k AS x, sum(CAST(s AS bigint)) AS y, max(1 / k) AS z FROM t GROUP BY 1",
            "SELECT a.k FROM t a LEFT JOIN t b ON 1 / a.k = CAST(b.s AS bigint)",
            "SELECT rank() OVER (PARTITION BY 1 / k ORDER BY CAST(s AS bigint)) AS x FROM t",
            "SELECT x FROM t, UNNEST(sequence(1, 2, k)) u (x)",
    })
    void testRowThatCameAndWentNeverFails(String query)
    {
        given("CREATE TABLE t (k bigint, s varchar)", "INSERT INTO t VALUES (1, '1')")
                .estimates(Estimates.EXACT, Estimates.HUGE)
                .view(query)
                .refresh("INSERT INTO t VALUES (0, 'bad'), (1, '2')", "DELETE FROM t WHERE k = 0");
    }

    @ParameterizedTest
    @ValueSource(strings = {
            "CAST(a.customer AS bigint) = c.id",
            "CAST(a.customer AS bigint) + t.account - a.id = c.id",
            "CAST(a.customer AS bigint) = c.id AND CAST(a.customer AS bigint) * 0 + a.id = t.account",
    })
    void testKeyNeverSeesRowThatAnotherJoinDrops(String condition)
    {
        given("CREATE TABLE t AS SELECT * FROM (VALUES 1, 1, 2) v (account)",
                "CREATE TABLE a AS SELECT * FROM (VALUES (1, VARCHAR '7'), (2, '8'), (3, 'unused')) v (id, customer)",
                "CREATE TABLE c AS SELECT * FROM (VALUES (BIGINT '7', 0)) v (id, tier)")
                .estimates(Estimates.values())
                .view("SELECT t.account, c.tier FROM t JOIN a ON t.account = a.id JOIN c ON " + condition)
                .refresh("INSERT INTO c VALUES (8, 1)")
                .refresh("UPDATE c SET tier = tier + 1 WHERE id = 7", "INSERT INTO t VALUES 2, 2, 1, 2", "UPDATE a SET customer = '7' WHERE id = 2")
                .refresh("DELETE FROM c WHERE id = 8", "DELETE FROM t WHERE account = 1");
    }

    @ParameterizedTest
    @ValueSource(strings = {
            "SELECT k, id FROM (SELECT * FROM t ORDER BY k LIMIT 3)",
            "SELECT k, id FROM (SELECT *, row_number() OVER (PARTITION BY k ORDER BY k) AS n FROM t) WHERE n = 1",
            "SELECT k, id FROM (SELECT *, row_number() OVER (PARTITION BY k) AS n FROM t) WHERE n <= 2",
            "SELECT k, any_value(id) AS id FROM t GROUP BY k",
            "SELECT k, max_by(id, k) AS id FROM t GROUP BY k",
            "SELECT k, array_agg(id)[1] AS id FROM t GROUP BY k",
            "SELECT t.k, t.id FROM t JOIN (SELECT any_value(id) AS id FROM t GROUP BY k) chosen ON t.id = chosen.id",
    })
    void testOneOfSeveralAnswersIsKept(String query)
    {
        // Any answer has the same keys, and distinct ids that are still in the table
        given("CREATE TABLE t (k bigint, id bigint)", "INSERT INTO t VALUES (1, 4), (1, 2), (1, 3), (1, 1), (2, 6), (2, 5)")
                .comparing("SELECT k, count(*), count(DISTINCT id), count_if((k, id) IN (SELECT k, id FROM t)) FROM result GROUP BY k")
                .view(query)
                .refresh("DELETE FROM t WHERE id IN (4, 6)", "INSERT INTO t VALUES (1, 0), (2, 7)")
                .refresh("DELETE FROM t WHERE id IN (0, 1, 5)")
                .refresh("UPDATE t SET id = id + 10");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', value = {
            "random | SELECT k, random() AS x FROM t",
            "uuid | SELECT k, uuid() AS x FROM t",
            "shuffle | SELECT k FROM t WHERE shuffle(ARRAY[k, 1])[1] = 1",
            "TABLESAMPLE | SELECT k FROM t TABLESAMPLE BERNOULLI (50)",
            "now | SELECT k, now() AS x FROM t",
            "current_timestamp | SELECT k, current_timestamp AS x FROM t",
    })
    void testFullRefreshNamesTheConstruct(String construct, String query)
    {
        MaintenancePlan plan = ViewCompiler.compile(Database.viewQuery(query), new Database().execute("CREATE TABLE t (k bigint)"));
        assertThat(plan.strategy()).isEqualTo(Strategy.FULL);
        assertThat(plan.reason().orElseThrow()).containsIgnoringCase(construct);
    }

    @Test
    void testOnlyWindowRowsThatDifferAreWritten()
    {
        ViewTester view = given("CREATE TABLE t AS SELECT n % 2 AS k, n FROM UNNEST(sequence(1, 100)) u (n)")
                .view("SELECT k, n, sum(n) OVER (PARTITION BY k ORDER BY n) AS total FROM t")
                .refresh("DELETE FROM t WHERE n = 98");
        assertThat(view.written(VIEW_STAGE)).isEqualTo(new Change(1, 2, false));
    }
}
