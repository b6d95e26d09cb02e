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
package io.openivm.rules.function;

import io.openivm.rules.testing.Database;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.List;

import static io.openivm.rules.testing.Bags.assertSameRows;
import static org.assertj.core.api.Assertions.assertThat;

final class TestDeltaFunctions
{
    private final Database database = new Database();

    /**
     * Lists of values that can all be told apart.
     */
    @ParameterizedTest
    @ValueSource(strings = {
            "true, false",
            "1, -1, 0, 256",
            "0e0, -0e0, nan(), infinity(), 1e0",
            "REAL '0', REAL '-0', REAL 'NaN'",
            "1.5, DECIMAL '12345678901234567890123.5', -1.5",
            "'', 'a', 'a ', U&'\\0000'",
            "NUMBER '1', NUMBER 'NaN', NUMBER '1.5'",
            "UUID '12151fd2-7586-11e9-8f9e-2a86e4085a59', UUID '12151fd2-7586-11e9-8f9e-2a86e4085a58'",
            "INTERVAL '1' DAY, INTERVAL '2' DAY",
            "TIMESTAMP '2020-01-01 01:00:00.000000001', TIMESTAMP '2020-01-01 01:00:00.000000002'",
            "TIMESTAMP '2020-01-01 01:00 UTC', TIMESTAMP '2020-01-01 02:00 +01:00', TIMESTAMP '2020-01-01 02:00 UTC'",
            "TIMESTAMP '2020-01-01 01:00:00.000001 UTC', TIMESTAMP '2020-01-01 02:00:00.000001 +01:00', TIMESTAMP '2020-01-01 01:00:00.000002 UTC'",
            "TIME '23:30:00+00:00', TIME '00:30:00+01:00', TIME '00:30:00+00:00'",
            "TIME '23:30:00.000000000001+00:00', TIME '00:30:00.000000000001+01:00', TIME '00:30:00+00:00'",
            "JSON '1', JSON 'null', JSON '{\"a\": 1}'",
            "CAST(1 AS variant), CAST(1e0 AS variant), CAST(1.0 AS variant), CAST('1' AS variant), CAST(ARRAY[1] AS variant), CAST(ARRAY[1e0] AS variant), CAST(MAP(ARRAY['a'], ARRAY[1]) AS variant)",
            "ARRAY[ARRAY['a'], ARRAY['b']], ARRAY[ARRAY['a', 'b']], ARRAY[ARRAY['ab']], ARRAY[NULL], ARRAY[], ARRAY[ARRAY[]], ARRAY[ARRAY[NULL]]",
            "ROW(0e0, 'a', ''), ROW(-0e0, 'a', ''), ROW(0e0, '', 'a'), ROW(NULL, NULL, NULL)",
            "MAP(ARRAY[1, 2], ARRAY[0e0, NULL]), MAP(ARRAY[2, 1], ARRAY[NULL, -0e0]), MAP(ARRAY[2, 1], ARRAY[NULL, 0e0]), MAP(ARRAY[1, 2], ARRAY[NULL, 0e0])",
    })
    void testIdentityAndGroupKey(String values)
    {
        database.execute("CREATE TABLE t AS SELECT element[1] AS x, id FROM UNNEST(transform(ARRAY[%s, NULL], x -> ROW(ROW(x)))) WITH ORDINALITY u (element, id)".formatted(values));
        assertThat(database.query(
                """
                SELECT DISTINCT
                    ("$ivm_identity"(a.x) = "$ivm_identity"(b.x)) = (a.id = b.id),
                    ("$ivm_identity"(ARRAY[a.x]) = "$ivm_identity"(ARRAY[b.x])) = (a.id = b.id),
                    ("$ivm_group_key"(a.x) = "$ivm_group_key"(b.x)) = (a.x IS NOT DISTINCT FROM b.x),
                    ("$ivm_group_key"(ROW(a.x)) = "$ivm_group_key"(ROW(b.x))) = (a.x IS NOT DISTINCT FROM b.x)
                FROM t a, t b
                """).toList())
                .containsExactly(List.of(true, true, true, true));
    }

    @Test
    void testIdentityOfUnusualValues()
    {
        assertRow("\"$ivm_identity\"(NULL) IS NOT NULL, \"$ivm_identity\"(nan()) = \"$ivm_identity\"(from_ieee754_64(X'fff8000000000001'))", "true, true");
        assertRow("count(DISTINCT \"$ivm_identity\"(a)), count(DISTINCT \"$ivm_identity\"(b)) FROM (SELECT approx_set(x) a, tdigest_agg(x) b FROM (VALUES (1, 1), (2, 1), (3, 2)) t (k, x) GROUP BY k)", "BIGINT '2', BIGINT '2'");
    }

    @Test
    void testCopies()
    {
        assertThat(database.query("SELECT n, count(*) FROM (VALUES NULL, -1, 0, 1, 200000) t (n), UNNEST(\"$ivm_copies\"(n)) GROUP BY n").toList())
                .containsExactlyInAnyOrder(List.of(1, 1L), List.of(200_000, 200_000L));
    }

    @Test
    void testSumsAgreeWithTrino()
    {
        database.execute("CREATE TABLE t AS SELECT l_orderkey AS k, l_partkey AS i, l_extendedprice AS d, CAST(l_extendedprice AS decimal(12, 2)) AS s, CAST(-l_extendedprice AS decimal(38, 20)) AS l FROM tpch.tiny.lineitem");
        assertSameRows(
                "sums",
                database.query(
                        """
                        SELECT k,
                            "$ivm_bigint"("$ivm_sum"(i, 1)),
                            "$ivm_double"("$ivm_add"("$ivm_sum"(d, 2), "$ivm_sum"(d, -1))),
                            "$ivm_mean"("$ivm_sum"(d, 1), count(*)),
                            "$ivm_decimal"("$ivm_sum"(s, 1), 1, CAST(NULL AS decimal(38, 2))),
                            "$ivm_decimal"("$ivm_sum"(s, 1), count(*), CAST(NULL AS decimal(12, 2))),
                            "$ivm_decimal"("$ivm_sum"(l, 1), count(*), CAST(NULL AS decimal(38, 20))),
                            "$ivm_comoment"(count(*), "$ivm_sum"(d, 1), "$ivm_sum"(d, 1), "$ivm_sum_product"(d, d, 1)) / count(*)
                        FROM t GROUP BY GROUPING SETS (k, ())
                        """),
                database.query("SELECT k, sum(i), sum(d), avg(d), sum(s), avg(s), avg(l), var_pop(d) FROM t GROUP BY GROUPING SETS (k, ())"));
    }

    @Test
    void testGroupedStateSpills()
    {
        assertThat(database.query("SELECT k, \"$ivm_double\"(\"$ivm_sum\"(x, w)) FROM (VALUES (1, 1e300, 1), (2, nan(), 1), (1, 1e-300, 1), (1, 1e300, -1), (3, NULL, 1)) t (k, x, w) GROUP BY k").toList())
                .containsExactlyInAnyOrder(List.of(1, 1e-300), List.of(2, Double.NaN), List.of(3, 0.0));
    }

    @ParameterizedTest
    @ValueSource(strings = {
            "ROWS 3 PRECEDING",
            "ROWS BETWEEN 4 PRECEDING AND 2 PRECEDING",
            "ROWS BETWEEN 2 FOLLOWING AND 9 FOLLOWING",
            "ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING",
            "ROWS BETWEEN n * n % 7 PRECEDING AND n % 4 FOLLOWING",
            "RANGE BETWEEN 11 PRECEDING AND 4 FOLLOWING",
            "GROUPS BETWEEN 1 PRECEDING AND 1 FOLLOWING",
    })
    void testSlidingExtremes(String frame)
    {
        String query =
                """
                SELECT n, "%1$smin"(i) OVER w, "%1$smax"(i) OVER w, "$ivm_identity"("%2$smin"(d) OVER w), "$ivm_identity"("%2$smax"(d) OVER w)
                FROM (
                    SELECT n, ARRAY[NULL, NULL, -9223372036854775807, -1, 0, 1, 5, 9223372036854775807][1 + r %% 8] i,
                        ARRAY[NULL, nan(), nan(), 0e0, -0e0, 0e0, -0e0, -infinity(), infinity(), 1e0][1 + r %% 10] d
                    FROM (SELECT n, n * n * 7919 %% 1009 r FROM UNNEST(sequence(1, 900)) u (n)))
                WINDOW w AS (PARTITION BY n %% 3 ORDER BY n %3$s)
                """;
        assertSameRows(
                frame,
                database.query(query.formatted("$ivm_sliding_", "$ivm_sliding_double_", frame)),
                database.query(query.formatted("", "", frame)));
    }

    @Test
    void testEmptySums()
    {
        assertRow(
                "\"$ivm_bigint\"(NULL), \"$ivm_double\"(NULL), \"$ivm_mean\"(NULL, 0), \"$ivm_comoment\"(0, NULL, NULL, NULL), \"$ivm_decimal\"(NULL, 0, CAST(NULL AS decimal(2, 1))), \"$ivm_decimal\"(NULL, 1, CAST(NULL AS decimal(2, 1)))",
                "BIGINT '0', 0e0, CAST(NULL AS double), CAST(NULL AS double), CAST(NULL AS decimal(2, 1)), CAST(0 AS decimal(2, 1))");
    }

    private void assertRow(String actual, String expected)
    {
        assertSameRows(actual, database.query("SELECT " + actual), database.query("SELECT " + expected));
    }
}
