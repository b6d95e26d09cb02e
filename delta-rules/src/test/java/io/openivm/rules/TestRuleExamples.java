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

import com.google.common.collect.ImmutableMap;
import io.openivm.rules.testing.Estimates;
import io.openivm.rules.testing.GoldenFiles;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

import static io.openivm.rules.testing.ViewTester.given;
import static java.util.stream.Collectors.joining;

/**
 * The generated SQL that the manual shows. {@code -Dopenivm.rewrite-examples=true} writes the files anew.
 */
final class TestRuleExamples
{
    private static final Map<String, String> VIEWS = ImmutableMap.<String, String>builder()
            .put("filter", "SELECT id, amount * 2 AS doubled FROM orders WHERE amount > 10")
            .put("inner-join", "SELECT o.id, c.region FROM orders o JOIN customers c ON o.customer = c.id")
            .put("left-join", "SELECT c.region, o.amount FROM customers c LEFT JOIN orders o ON o.customer = c.id")
            .put("single-match", "SELECT region, n FROM customers LEFT JOIN (SELECT customer, count(*) AS n FROM orders GROUP BY 1) ON customer = id")
            .put("exists", "SELECT c.id FROM customers c WHERE EXISTS (SELECT 1 FROM orders o WHERE o.customer = c.id)")
            .put("clock", "SELECT id FROM orders WHERE day > current_date - INTERVAL '30' DAY")
            .put("sum", "SELECT customer, sum(amount) AS total FROM orders GROUP BY customer")
            .put("max", "SELECT customer, max(amount) AS largest FROM orders GROUP BY customer")
            .put("count-distinct", "SELECT count(DISTINCT customer) AS buyers FROM orders")
            .put("latest-row", "SELECT customer, id FROM (SELECT *, row_number() OVER (PARTITION BY customer ORDER BY id DESC) AS n FROM orders) WHERE n = 1")
            .put("window", "SELECT id, rank() OVER (PARTITION BY customer ORDER BY amount) AS place FROM orders")
            .put("moving-average", "SELECT id, avg(amount) OVER (PARTITION BY customer ORDER BY day ROWS 6 PRECEDING) AS mean FROM orders")
            .buildOrThrow();

    @Test
    void testExamplesAreCurrent()
            throws IOException
    {
        Path directory = Path.of(Files.exists(Path.of("docs")) ? "docs" : "../docs", "examples");
        for (Map.Entry<String, String> view : VIEWS.entrySet()) {
            GoldenFiles.check(directory.resolve(view.getKey() + ".sql"), example(view.getValue()));
        }
    }

    private static String example(String query)
    {
        List<String> statements = given(
                "CREATE TABLE orders (id bigint, customer bigint, day date, amount bigint)",
                "CREATE TABLE customers (id bigint, region varchar)",
                "INSERT INTO orders VALUES (1, 1, DATE '2026-01-01', 20), (2, 1, DATE '2026-01-02', 30)",
                "INSERT INTO customers VALUES (1, 'north')")
                .estimates(Estimates.EXACT)
                .at("2026-01-30T12:00:00Z")
                .view(query)
                .at("2026-01-31T12:00:00Z")
                .refresh("DELETE FROM orders WHERE id = 2", "INSERT INTO orders VALUES (3, 2, DATE '2026-01-31', 40)", "INSERT INTO customers VALUES (2, 'south')")
                .statements();
        String text = "-- %s\n-- The rows that each stage writes after a refresh in which every input changed.\n\n%s;\n"
                .formatted(query, statements.stream().map(String::strip).collect(joining(";\n\n")));
        return text.replaceAll("(?m) +$", "").replaceAll("\n{3,}", "\n\n");
    }
}
