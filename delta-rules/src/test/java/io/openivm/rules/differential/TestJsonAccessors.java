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
import org.junit.jupiter.params.provider.ValueSource;

import static io.openivm.rules.testing.ViewTester.given;

final class TestJsonAccessors
{
    @ParameterizedTest
    @ValueSource(strings = {
            "SELECT j.a, j.a[0] AS first, j.a[-1] AS none, j.B.c, j.b AS lower, x.j.\"q\"\"'s\" AS quoted, j[0].a AS lax FROM %s",
            "SELECT j.*, j.B.* AS (members) FROM %s",
            "SELECT j.n.bigint() AS a, j.n.decimal(5, 1) AS b, j.n.decimal() AS c, j.n.number() AS d, j.a[1].string() AS e, j.string() AS f FROM %s",
            "SELECT j.day.date() AS a, j.at.time(1) AS b, j.at.time() AS c, j.yes.boolean() AS d, j.a.integer() AS e FROM %s",
            "SELECT j.B.c, sum(j.n.bigint()) AS n FROM %s WHERE j.a[0] IS NOT NULL GROUP BY j.B.c",
            "SELECT json_array(j.a) AS text, transform(ARRAY['x'], e -> e || j.n.string()) AS parts FROM %s",
    })
    void testMeansWhatTrinoTakesItFor(String query)
    {
        given("CREATE TABLE docs (id bigint, body varchar)",
                """
                INSERT INTO docs VALUES (1, '{"a": [1, "two", {"c": 3}], "B": {"c": "x", "d": null}, "n": 7.25, "q\\"''s": 1}'), (2, '"text"'), (3, NULL)""")
                .view(query.formatted("(SELECT json_parse(body) AS j FROM docs) x"))
                .refresh(
                        """
                        INSERT INTO docs VALUES (4, '{"a": 5, "B": {"c": "x"}, "n": "nine", "day": "2024-02-29", "at": "01:02:03.456", "yes": true}')""",
                        "DELETE FROM docs WHERE id = 1");
    }
}
