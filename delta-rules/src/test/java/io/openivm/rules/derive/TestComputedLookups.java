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
package io.openivm.rules.derive;

import io.openivm.rules.testing.Estimates;
import io.openivm.rules.testing.ViewTester;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.List;

import static io.openivm.rules.testing.ViewTester.given;
import static org.assertj.core.api.Assertions.assertThat;

final class TestComputedLookups
{
    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '"', value = {
            "bigint; CAST(x AS varchar); varchar; 7, -7, 9223372036854775807; '7', '07', ' 7', '-7', 'seven', '9223372036854775807', '9223372036854775808'",
            "integer; 'user-' || CAST(x AS varchar); varchar; 7, 8; 'user-7', 'used-8', 'user-', ''",
            "varchar; x || 'ß'; varchar; 'a', '', 'ß'; 'aß', 'ß', 'ßß', 'ab', ''",
            "bigint; x - 1; integer; 2147483648, 1; 2147483647, 0, 5",
            "bigint; x + 1; bigint; -9223372036854775808, 1; -9223372036854775808, -9223372036854775807, 2",
            "date; x + INTERVAL '1' DAY; date; DATE '2024-02-28', DATE '2024-02-29'; DATE '2024-03-01', DATE '2024-02-28', DATE '-5877641-06-23'",
            "date; x - INTERVAL '1' DAY; date; DATE '5881580-07-11'; DATE '5881580-07-11', DATE '5881580-07-10'",
    })
    void testKeyIsSolvedForItsColumn(String type, String key, String valueType, String stored, String values)
    {
        for (String join : List.of("JOIN", "LEFT JOIN")) {
            ViewTester view = lookUp(type, key, valueType, stored, values, join);
            assertThat(view.statements()).singleElement().asString().contains("TRY(");
            view.refresh("DELETE FROM d", "INSERT INTO f SELECT * FROM f");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '"', value = {
            "bigint; x + 1; double; 9007199254740992, 9007199254740991; 9007199254740992",
            "bigint; CAST(x AS varchar); char(3); 7; '7'",
            "varchar; CAST(x AS bigint); bigint; '7', '07'; 7",
            "date; x + INTERVAL '1' MONTH; date; DATE '2024-01-30', DATE '2024-01-31'; DATE '2024-02-29'",
    })
    void testKeyWithoutOneSolution(String type, String key, String valueType, String stored, String values)
    {
        assertThat(lookUp(type, key, valueType, stored, values, "JOIN").statements()).singleElement().asString().doesNotContain("TRY(");
    }

    @ParameterizedTest
    @ValueSource(strings = {"date(plain)", "date(zoned)", "date_trunc('month', zoned)", "date_trunc('hour', plain)", "year(plain)"})
    void testSurveyedPeriods(String key)
    {
        ViewTester view = given(
                "CREATE TABLE t (id bigint, plain timestamp(6), zoned timestamp(6) with time zone)",
                """
                INSERT INTO t
                SELECT id * 2 + copy, time, with_timezone(time, IF(id % 2 = 0, '+14:00', '-14:00'))
                FROM UNNEST(transform(sequence(1, 150), n -> date_add('hour', n * n * 23, TIMESTAMP '2000-01-01 00:00:00.000000'))
                        || ARRAY[NULL, TIMESTAMP '12000-01-01 05:00:00', TIMESTAMP '9999-12-31 23:00:00', TIMESTAMP '-0500-01-01 00:00:00'])
                    WITH ORDINALITY u (time, id), UNNEST(ARRAY[0, 1]) v (copy)
                """)
                .estimates(Estimates.HUGE)
                .view("SELECT array_agg(id ORDER BY id) AS ids FROM t GROUP BY " + key);
        assertThat(view.refresh("DELETE FROM t WHERE id IN (20, 200)").statements()).singleElement().asString().contains("'2000-", "'2026-");
        view.refresh("DELETE FROM t WHERE id % 2 = 0");
    }

    private static ViewTester lookUp(String type, String key, String valueType, String stored, String values, String join)
    {
        return given("CREATE TABLE f (x %s)".formatted(type), "CREATE TABLE d (y %s)".formatted(valueType), "INSERT INTO f VALUES NULL, " + stored)
                .estimates(Estimates.HUGE)
                .view("SELECT x, y FROM f %s d ON %s = y".formatted(join, key))
                .refresh("INSERT INTO d VALUES NULL, " + values);
    }
}
