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
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.util.stream.IntStream;

import static io.openivm.rules.testing.ViewTester.given;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * No generated expression may outgrow a method of the JVM, and no statement Trino's limit on its length.
 * {@code -Dopenivm.wide=1000} sets the number of columns.
 */
final class TestWideQueries
{
    private static final int WIDTH = Integer.getInteger("openivm.wide", 130);
    private static final int MAX_QUERY_LENGTH = 1_000_000;

    @ParameterizedTest
    @CsvSource(delimiter = '|', value = {
            "SELECT k, %s FROM t GROUP BY k | sum(m#) AS a#",
            "SELECT k, %s FROM t GROUP BY k | min(m#) AS a#",
            "SELECT l.k, %s FROM t l LEFT JOIN t r ON l.k = r.id | l.m# + r.m# AS a#",
            "SELECT DISTINCT %s FROM t | CAST(m# AS double) AS a#",
            "SELECT %s FROM t | lag(m#) OVER (PARTITION BY k ORDER BY id) AS a#",
            "SELECT %s FROM t ORDER BY id LIMIT 3 | m#",
    })
    void testRefresh(String query, String column)
    {
        long start = System.nanoTime();
        ViewTester view = given("CREATE TABLE t AS SELECT n AS id, n %% 2 AS k, %s FROM UNNEST(sequence(1, 6)) u (n)".formatted(columns("n * # AS m#")))
                .estimates(Estimates.HUGE)
                .view(query.formatted(columns(column)));
        System.err.println("WIDE " + column + " built " + (System.nanoTime() - start) / 1000000);
        try {
        view.refresh("UPDATE t SET id = 7, m1 = 99 WHERE id = 1", "DELETE FROM t WHERE id = 6");
        } finally { System.err.println("WIDE " + view.statements().stream().map(String::length).toList() + " " + (System.nanoTime() - start) / 1000000); }
        assertThat(view.statements()).allSatisfy(sql -> assertThat(sql.length()).isLessThan(MAX_QUERY_LENGTH));
    }

    private static String columns(String template)
    {
        return IntStream.rangeClosed(1, WIDTH).mapToObj(column -> template.replace("#", String.valueOf(column))).collect(joining(", "));
    }
}
