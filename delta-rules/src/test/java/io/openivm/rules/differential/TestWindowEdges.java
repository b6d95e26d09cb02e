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

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import static io.openivm.rules.testing.ViewTester.given;

final class TestWindowEdges
{
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', value = {
            "time(6) | '22:00:00', '23:50:00', '00:10:00' | '21:30:00' | '23:30:00' | INTERVAL '1' HOUR PRECEDING AND CURRENT ROW",
            "time(0) | '22:30:00', '23:50:00', '00:10:00' | '00:20:00' | '23:30:00' | INTERVAL '1' HOUR FOLLOWING AND INTERVAL '2' HOUR FOLLOWING",
            "tinyint | 127, 120 | 126 | -100 | 10 PRECEDING AND CURRENT ROW",
            "bigint | 9223372036854775807, 9223372036854775800 | 9223372036854775806 | 0 | 10 PRECEDING AND CURRENT ROW",
            "bigint | -9223372036854775807, -9223372036854775800 | -9223372036854775808 | NULL | CURRENT ROW AND 10 FOLLOWING",
            "decimal(38, 20) | 1.0000004, 0.0000001 | 0.0000003 | 0.0000002 | 1 PRECEDING AND 1 FOLLOWING",
            "date | '5881580-07-11', '5881580-07-10' | '5881580-07-09' | '5881580-07-11' | INTERVAL '2' DAY PRECEDING AND CURRENT ROW",
            "timestamp(6) | '+294247-01-10 04:00:00' | '+294247-01-10 03:00:00' | '2000-01-01' | INTERVAL '2' HOUR PRECEDING AND CURRENT ROW",
            "varchar | 'a', 'b' | 'a' | NULL | CURRENT ROW AND CURRENT ROW",
    })
    void testRangeFrameAtEndOfType(String type, String first, String second, String third, String frame)
    {
        given("CREATE TABLE t (k bigint, x %s, n bigint)".formatted(type), insert(first, 1))
                .view("SELECT x, sum(n) OVER (PARTITION BY k ORDER BY x RANGE BETWEEN %s) AS total FROM t".formatted(frame))
                .refresh(insert(second, 10))
                .refresh(insert(third, 100))
                .refresh("DELETE FROM t WHERE n = 10");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', value = {
            "date | '2024-05-02', '2024-05-03' | '2024-05-01' | lag(n, 0) OVER (PARTITION BY k ORDER BY x)",
            "varchar | 'b', 'c' | 'a' | lead(n, 0, 7) OVER (PARTITION BY k ORDER BY x DESC)",
            "boolean | true, NULL | false | sum(n) OVER (PARTITION BY k ORDER BY x ROWS BETWEEN 0 PRECEDING AND 0 FOLLOWING)",
            "timestamp(3) | '2024-05-02', '2024-05-03' | '2024-05-03' | sum(n) OVER (PARTITION BY k ORDER BY x GROUPS 0 PRECEDING)",
            "number | '1', 'NaN' | '2' | lag(n) OVER (PARTITION BY k ORDER BY x)",
            "bigint | 1, 3 | 2 | lag(n, 10000) OVER (PARTITION BY k ORDER BY x)",
    })
    void testOffsetAtEdge(String type, String first, String second, String function)
    {
        given("CREATE TABLE t (k bigint, x %s, n bigint)".formatted(type), insert(first, 1))
                .view("SELECT x, %s AS y FROM t".formatted(function))
                .refresh(insert(second, 10))
                .refresh("DELETE FROM t WHERE n = 1");
    }

    private static String insert(String keys, int value)
    {
        return "INSERT INTO t SELECT 1, x, %s FROM (VALUES %s) v (x)".formatted(value, keys);
    }
}
