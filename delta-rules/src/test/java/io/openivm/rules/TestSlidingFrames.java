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

import io.openivm.rules.testing.Estimates;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static io.openivm.rules.testing.ViewTester.given;

/**
 * Frames over partitions that are longer than the first guess at their reach, shorter than the frame, and at the ends of the key's type.
 */
final class TestSlidingFrames
{
    @ParameterizedTest
    @ValueSource(strings = {
            "min(v) OVER (PARTITION BY k ORDER BY day ROWS 11 PRECEDING)",
            "sum(v) OVER (PARTITION BY k ORDER BY day DESC NULLS FIRST ROWS BETWEEN 10 PRECEDING AND 2 FOLLOWING)",
            "sum(v) OVER (PARTITION BY k ORDER BY n ROWS BETWEEN 12 PRECEDING AND 3 PRECEDING)",
            "lead(v, 2) OVER (PARTITION BY k ORDER BY at NULLS FIRST)",
            "count(v) OVER (ORDER BY n GROUPS 9 PRECEDING)",
            "max(v) OVER (PARTITION BY k ORDER BY day RANGE INTERVAL '9' DAY PRECEDING)",
    })
    void testFrame(String function)
    {
        check("SELECT k, n, %s AS x FROM t".formatted(function), Estimates.VAGUE);
    }

    @ParameterizedTest
    @ValueSource(strings = {
            "SELECT k, day, v, max(v) OVER (PARTITION BY k ORDER BY day ROWS 11 PRECEDING) x FROM t",
            "SELECT k, v, sum(v) OVER (PARTITION BY k ORDER BY v DESC NULLS FIRST ROWS 9 PRECEDING) x FROM t",
    })
    void testLongFrameOverOwnRows(String query)
    {
        check(query, Estimates.EXACT);
    }

    private static void check(String query, Estimates estimates)
    {
        String rows = "INSERT INTO t SELECT %s, n, DATE '2020-01-01' + n * INTERVAL '1' DAY, TIMESTAMP '2020-01-01' + n * INTERVAL '1' DAY, n * 7 %% 11 FROM UNNEST(%s) u (n)";
        given("CREATE TABLE t (k varchar, n bigint, day date, at timestamp(6), v bigint)",
                rows.formatted("'dense'", "sequence(1, 60)"),
                rows.formatted("'sparse'", "sequence(-2000, 60, 100)"),
                rows.formatted("NULL", "sequence(1, 4)"),
                "INSERT INTO t VALUES ('dense', NULL, NULL, NULL, 5), ('sparse', 9223372036854775807, DATE '12000-01-01', TIMESTAMP '12000-01-01', 3)",
                "INSERT INTO t VALUES ('short', -9223372036854775807, DATE '-0500-01-01', TIMESTAMP '-0500-01-01', -4)")
                .estimates(estimates)
                .view(query)
                .refresh(rows.formatted("'dense'", "ARRAY[61]"), rows.formatted("'sparse'", "ARRAY[62]"), rows.formatted("'short'", "ARRAY[63]"))
                .refresh("DELETE FROM t WHERE n IN (30, -1000, 2)", "UPDATE t SET v = 99 WHERE n > 1000 OR n < -100000")
                .refresh("UPDATE t SET v = -9 WHERE n IS NULL", rows.formatted("'new'", "ARRAY[64, 65]"));
    }
}
