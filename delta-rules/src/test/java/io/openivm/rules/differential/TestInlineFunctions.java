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

import io.openivm.rules.spi.Carryover;
import io.openivm.rules.testing.ViewTester;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static io.openivm.rules.testing.ViewTester.given;
import static org.assertj.core.api.Assertions.assertThat;

final class TestInlineFunctions
{
    private static final String FUNCTIONS =
            """
            WITH FUNCTION half(x bigint) RETURNS bigint RETURN IF(x < 0, fail('negative'), x / 2),
            FUNCTION half(x varchar) RETURNS varchar RETURN substr(x, 1, length(x) / 2) || 'It''s',
            FUNCTION bits(x bigint) RETURNS integer RETURNS NULL ON NULL INPUT
            BEGIN DECLARE n integer DEFAULT 0; WHILE x > 0 DO SET x = half(x); SET n = n + 1; END WHILE; RETURN n; END
            """;

    @ParameterizedTest
    @ValueSource(strings = {
            "SELECT half(s) AS s, half(half(v)) AS v, bits(9) AS constant FROM t",
            "SELECT bits(v) AS bits, sum(half(v)) AS v, max(bits(4)) AS constant, half(count(*)) AS n FROM t GROUP BY bits(v)",
            "SELECT l.v, r.s FROM t l JOIN t r ON half(l.v) = r.v WHERE l.v IN (SELECT bits(v) FROM t)",
            "SELECT transform(ARRAY[v], e -> bits(e)) AS bits, rank() OVER (PARTITION BY bits(v) ORDER BY half(s)) AS place FROM t",
    })
    void testCalls(String query)
    {
        table().checkReads()
                .view(FUNCTIONS + query)
                .refresh("INSERT INTO t VALUES (1, 'ab'), (-1, 'fails')", "DELETE FROM t WHERE v IN (-1, 9)");
    }

    @Test
    void testStageIsKnownByItsFunctions()
    {
        String query = "WITH FUNCTION f(x varchar) RETURNS varchar RETURN x || '%s' SELECT f(s) AS s, count(*) AS n FROM t GROUP BY 1 HAVING count(*) > %s";
        ViewTester view = table().view(query.formatted("a", 0));
        assertThat(view.edit(query.formatted("a", 1)).refresh().carryovers().get("aggregate_1")).isInstanceOf(Carryover.Kept.class);
        assertThat(view.edit(query.formatted("A", 0)).refresh().carryovers().get("aggregate_1")).isInstanceOf(Carryover.None.class);
    }

    private static ViewTester table()
    {
        return given("CREATE TABLE t (v bigint, s varchar)", "INSERT INTO t VALUES (2, 'abcd'), (3, 'abcd'), (9, ''), (NULL, NULL)");
    }
}
