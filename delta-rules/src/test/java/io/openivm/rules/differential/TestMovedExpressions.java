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

import io.openivm.rules.testing.Estimates;
import io.openivm.rules.testing.ViewTester;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.stream.IntStream;

import static io.openivm.rules.testing.ViewTester.given;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * An expression keeps its meaning, its errors and its size wherever the compiler puts it.
 */
final class TestMovedExpressions
{
    @ParameterizedTest
    @ValueSource(strings = {
            "SELECT json_object('pet': body) AS x FROM (SELECT json_object('name': name) AS body FROM pets)",
            "SELECT json_array(body, body FORMAT JSON) AS x FROM (SELECT json_array(max(name)) AS body, count(*) AS n FROM pets)",
            "SELECT name FROM (SELECT name, json_query('[1]', 'lax $') AS body FROM pets) WHERE json_array(body) = '[\"[1]\"]'",
            "SELECT json_value('1', 'lax $p.type()' PASSING body AS \"p\") AS x FROM (SELECT json_array(name) AS body FROM pets)",
            "SELECT json_array((SELECT json_array(p.name))) AS x FROM pets p",
            "SELECT json_array(json_array(name)) AS x, count(*) AS n FROM pets GROUP BY json_array(name)",
            "SELECT TRY(10 / n) AS x FROM (SELECT nullif(length(name) + 1, 4) AS n FROM pets)",
            "SELECT transform(ARRAY[BIGINT '1'], e -> n BETWEEN e AND e) AS x FROM (SELECT count(*) + 0 AS n FROM pets)",
    })
    void testInliningKeepsMeaning(String query)
    {
        given("CREATE TABLE pets AS SELECT VARCHAR 'rex' AS name").view(query).refresh("INSERT INTO pets VALUES 'tom', 'felix'");
    }

    @ParameterizedTest
    @ValueSource(strings = {
            "SELECT name FROM (SELECT * FROM s WHERE EXISTS (SELECT 1 FROM c WHERE c.name = s.name)) WHERE CAST(text AS integer) > 8",
            "SELECT name FROM s WHERE EXISTS (SELECT 1 FROM c WHERE c.name = s.name) AND CAST(text AS integer) > 8",
            "SELECT name FROM s WHERE EXISTS (SELECT 1 FROM c WHERE c.name = s.name) AND IF(text <> 'teal', true, 1 / 0 = 1)",
            "SELECT s.name FROM s LEFT JOIN c ON s.name = c.name WHERE length(c.name) > 0 AND CAST(text AS integer) > 8",
            "SELECT s.name FROM s JOIN c ON s.name = c.name WHERE IF(text <> 'teal', true, CAST('bad' AS boolean))",
            "SELECT name, array_agg(text) AS x FROM s WHERE EXISTS (SELECT 1 FROM c WHERE c.name = s.name) AND CAST(text AS integer) > 8 GROUP BY name",
            "SELECT CAST(text AS integer) AS x FROM s WHERE EXISTS (SELECT 1 FROM c WHERE c.name = s.name)",
    })
    void testGuardStaysAhead(String query)
    {
        given("CREATE TABLE s (name varchar, text varchar)", "INSERT INTO s VALUES ('rows', '10'), ('hue', 'teal')")
                .execute("CREATE TABLE c AS SELECT VARCHAR 'rows' AS name")
                .estimates(Estimates.HUGE)
                .view(query)
                .refresh("INSERT INTO s VALUES ('tint', 'teal'), ('cols', '9')")
                .refresh("INSERT INTO c VALUES 'cols'", "UPDATE s SET name = 'shade' WHERE name = 'hue'", "DELETE FROM c WHERE name = 'rows'");
    }

    @ParameterizedTest
    @ValueSource(strings = {
            "SELECT IF(d.total = c.total, d.total, 1 / 0) AS x FROM d JOIN c ON d.book = c.book",
            "SELECT d.book FROM d JOIN c ON d.book = c.book AND IF(d.total = c.total, true, ARRAY[true][2])",
            "SELECT CAST('unbalanced' AS integer) AS x FROM d JOIN c ON d.book = c.book AND d.total <> c.total",
            "SELECT IF(a = b, a, 1 / zero) AS x FROM (SELECT d.total AS a, c.total AS b, 0 AS zero FROM d LEFT JOIN c ON d.book = c.book)",
            "SELECT strpos('a', 'a', IF(d.total = c.total, 1, 0)) AS x FROM d JOIN c ON d.book = c.book",
    })
    void testAssertionNeverSeesOldRowWithNewRow(String query)
    {
        given("CREATE TABLE d AS SELECT 1 AS book, 5 AS total", "CREATE TABLE c AS SELECT 1 AS book, 5 AS total")
                .view(query)
                .refresh("UPDATE d SET total = 6", "UPDATE c SET total = 6");
    }

    @Test
    void testConstantThatSucceedsIsStillPushedDown()
    {
        ViewTester view = given("CREATE TABLE t (k bigint, day date)", "INSERT INTO t VALUES (1, DATE '2024-01-01')")
                .view("SELECT * FROM (SELECT day, count(*) AS n FROM t GROUP BY day) WHERE day < DATE '2024-01-01' + INTERVAL '1' DAY");
        assertThat(view.plan().stages()).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {
            "SELECT farm, sum(owed) AS owed FROM levies GROUP BY farm",
            "SELECT farm, sum(owed) OVER (PARTITION BY farm) AS owed FROM levies",
            "SELECT farm, owed FROM levies",
    })
    void testStepsDoNotMultiply(String first)
    {
        String steps = IntStream.rangeClosed(1, 20)
                .mapToObj(step -> ", s%s AS (SELECT farm, CASE WHEN owed > %1$s0 THEN owed - %1$s ELSE owed END AS owed FROM s%2$s)".formatted(step, step - 1))
                .collect(joining());
        given("CREATE TABLE levies AS SELECT 'ash' AS farm, 40 AS owed")
                .view("WITH s0 AS (%s)%s TABLE s20".formatted(first, steps))
                .refresh("INSERT INTO levies VALUES ('ash', 100), ('elm', 70)", "DELETE FROM levies WHERE owed = 40");
    }
}
