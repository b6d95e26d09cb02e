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
package io.openivm.rules.planner;

import com.google.common.collect.ImmutableMap;
import io.openivm.rules.ViewCompiler;
import io.openivm.rules.testing.Database;
import io.openivm.rules.testing.GoldenFiles;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;

/**
 * Each phase of some plans, signatures included: one that changes here rebuilds that stage for every user.
 * {@code -Dopenivm.rewrite-examples=true} writes the files anew.
 */
final class TestGoldenPlans
{
    private static final Map<String, String> QUERIES = ImmutableMap.<String, String>builder()
            .put("join", "SELECT o.id, c.region FROM orders o JOIN customers c ON o.customer = c.id WHERE o.amount BETWEEN 1 AND 9 AND c.region LIKE 'n%'")
            .put("window-over-aggregate", "SELECT customer, rank() OVER (ORDER BY sum(amount) DESC) place FROM orders GROUP BY customer")
            .put("shared-stage", "WITH t AS (SELECT day, count(*) n FROM orders GROUP BY day) SELECT a.day, a.n - b.n d FROM t a LEFT JOIN t b ON a.day = b.day + INTERVAL '1' DAY")
            .put("count-distinct", "SELECT day, count(DISTINCT customer) buyers, max(amount) top FROM orders GROUP BY day")
            .put("moving-average", "SELECT id, avg(amount) OVER (PARTITION BY customer ORDER BY day ROWS 6 PRECEDING) mean FROM orders")
            .put("unbounded-frame", "SELECT id, sum(amount) OVER (PARTITION BY customer ORDER BY day) running FROM orders")
            .put("top-n", "SELECT id FROM customers c WHERE NOT EXISTS (SELECT 1 FROM orders WHERE customer = c.id) ORDER BY id LIMIT 3")
            .buildOrThrow();

    @Test
    void testPlans()
            throws IOException
    {
        Database database = new Database()
                .execute("CREATE TABLE orders (id bigint, customer bigint, day date, amount bigint)")
                .execute("CREATE TABLE customers (id bigint, region varchar)");
        for (Map.Entry<String, String> query : QUERIES.entrySet()) {
            String phases = ViewCompiler.compile(Database.viewQuery(query.getValue()), database).describe();
            GoldenFiles.check(Path.of("src/test/resources/plans", query.getKey() + ".txt"), query.getValue() + "\n\n" + phases);
        }
    }
}
