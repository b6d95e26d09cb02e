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

import io.airlift.slice.Slice;
import io.airlift.stats.cardinality.HyperLogLog;
import io.openivm.rules.function.SketchFunctions;
import io.openivm.rules.spi.Strategy;
import io.openivm.rules.testing.Database;
import io.openivm.rules.testing.Estimates;
import io.openivm.rules.testing.ViewTester;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.List;
import java.util.stream.LongStream;

import static io.openivm.rules.testing.ViewTester.given;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

final class TestSketches
{
    @Test
    void testDistinctCountsEqualTheQuery()
    {
        given("CREATE TABLE t AS SELECT IF(n % 100 = 0, NULL, n % 2) k, n FROM UNNEST(sequence(1, 9000)) u (n)")
                .estimates(Estimates.HUGE)
                .view(
                        """
                        SELECT k, approx_distinct(n) a, approx_distinct(CAST(n AS varchar), 0.01) b, approx_distinct(n / 7e0) FILTER (WHERE n > 8990) c,
                            approx_distinct(n > 9000) d, approx_distinct(ARRAY[n]) e, cardinality(approx_set(n)) f, max(n) g
                        FROM t GROUP BY k
                        """)
                .refresh("INSERT INTO t SELECT n % 3, n FROM UNNEST(sequence(8000, 12000)) u (n)")
                .refresh("DELETE FROM t WHERE n % 50 = 0 OR k = 2", "INSERT INTO t VALUES (5, NULL)");
    }

    @Test
    void testSmallGroupsHaveTheQuerysPercentiles()
    {
        given("CREATE TABLE t (k bigint, v bigint)", "INSERT INTO t VALUES (1, 1), (1, 9), (1, -4), (2, NULL), (3, 7)")
                .view(
                        """
                        SELECT k, approx_percentile(v, 0.5) a, approx_percentile(v / 3e0, ARRAY[0.9, 0.3]) b, approx_percentile(CAST(v AS real), 2, 0.4) c,
                            value_at_quantile(qdigest_agg(v), 0.5) d, value_at_quantile(tdigest_agg(v), 0.5) e
                        FROM t GROUP BY k
                        """)
                .refresh("INSERT INTO t VALUES (1, 20), (1, 20), (1, 20), (4, 1)", "DELETE FROM t WHERE k = 3")
                .refresh("DELETE FROM t WHERE v = 9", "INSERT INTO t VALUES (2, 2)");
    }

    @Test
    void testCountedPercentilesOfFractions()
    {
        ViewTester view = given(
                "CREATE TABLE t (k bigint, x double, price decimal(10, 2))",
                "INSERT INTO t VALUES (1, -2.5, 0.1), (1, -1e300, -7.33), (1, 4e-320, 0.1), (1, 0, 99999999.99), (2, NULL, NULL), (3, nan(), 1)")
                .choose("value_counts=always")
                .view(
                        """
                        SELECT k, approx_percentile(x, ARRAY[0, 0.3, 0.6, 1]) FILTER (WHERE k <> 3) a, approx_percentile(price, 0.5) b,
                            approx_percentile(CAST(price AS real), 0.1) c
                        FROM t GROUP BY k
                        """)
                .estimates(Estimates.EXACT)
                .refresh("INSERT INTO t VALUES (1, -2.5, 3), (2, 7, -1), (3, infinity(), 2)", "DELETE FROM t WHERE x < -100");
        assertThat(view.statements()).as("a removal reads only the changes").noneMatch(statement -> statement.contains("t$current"));
    }

    @ParameterizedTest
    @ValueSource(doubles = {Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY})
    void testCountedPercentileFailsAsTheQueryDoes(double value)
    {
        String rows = "FROM (VALUES 1e0, 2e0, 3e0, CAST('%s' AS double)) t (x)".formatted(value);
        assertThat(List.of("approx_percentile(x, 0.5)", "\"$ivm_double_percentile\"(\"$ivm_value_counts\"(x, 1), 0.5)")).allSatisfy(percentile ->
                assertThatThrownBy(() -> new Database().query("SELECT %s %s".formatted(percentile, rows))).hasMessageContaining("value must be finite"));
    }

    @Test
    void testWithoutGroups()
    {
        ViewTester view = given("CREATE TABLE t (k bigint, v bigint)")
                .strategy(Strategy.INCREMENTAL)
                .estimates(Estimates.EXACT)
                .view("SELECT cardinality(merge(s)) n, approx_percentile(k, 0.5) p, approx_distinct(k) d FROM (SELECT k, approx_set(v) s FROM t GROUP BY k)")
                .refresh("INSERT INTO t VALUES (1, 1), (1, 2), (2, 2)");
        assertThat(view.statements()).as("an append reads only the changes").noneMatch(statement -> statement.contains("t$current"));
        view.refresh("INSERT INTO t VALUES (2, 3)").refresh("DELETE FROM t");
    }

    @Test
    void testMostValuesLeaveNoTraceInASketch()
    {
        int values = 5_000;
        Slice all = sketchOf(LongStream.range(0, values));
        int traceless = 0;
        for (long removed = 0; removed < 200; removed++) {
            long value = removed;
            if (!SketchFunctions.dependsOn(all, sketchOf(LongStream.of(value)))) {
                assertThat(sketchOf(LongStream.range(0, values).filter(other -> other != value))).isEqualTo(all);
                traceless++;
            }
        }
        assertThat(traceless).isBetween(150, 199);
    }

    private static Slice sketchOf(LongStream values)
    {
        HyperLogLog sketch = HyperLogLog.newInstance(256);
        values.forEach(sketch::add);
        return sketch.serialize();
    }
}
