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
package io.trino.plugin.openivm;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import io.trino.plugin.openivm.refresh.Decision;
import io.trino.plugin.openivm.source.ReasonCode;
import io.trino.plugin.openivm.testing.AbstractTestInSchema;
import org.junit.jupiter.api.Test;

import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Applies random batches to every table, and compares each view with its query after each batch.
 * {@code -Dopenivm.seed} and {@code -Dopenivm.batches} make another or a longer run.
 */
final class TestRandomBatches
        extends AbstractTestInSchema
{
    private static final long SEED = Long.getLong("openivm.seed", 1);
    private static final int BATCHES = Integer.getInteger("openivm.batches", 4);
    private static final List<String> TABLES = ImmutableList.of("a", "b", "c");

    private static final Map<String, String> VIEWS = ImmutableMap.<String, String>builder()
            .put("linear", "SELECT k, x + 1 AS y FROM a WHERE s <> 'p' OR s IS NULL UNION ALL SELECT k, x FROM b")
            .put("joined", "SELECT a.s, b.x, c.s AS t FROM a JOIN b ON a.k = b.k JOIN c ON b.x <= c.x")
            .put("grouped", "SELECT a.s, count(*) n, sum(b.x) total, avg(b.x) mean, min(a.x) low, max(b.s) FILTER (WHERE a.x > 1) high FROM a JOIN b ON a.k = b.k GROUP BY 1")
            .put("popular", "SELECT l.k, sum(r.x) total FROM c l JOIN c r ON l.s = r.s GROUP BY l.k HAVING count(*) > 2")
            .put("stacked", "SELECT count(*) n, sum(total) total, max(c.x) high FROM grouped LEFT JOIN c ON grouped.s = c.s")
            .buildOrThrow();

    private final Random random = new Random(SEED);

    @Test
    void testViewsFollowTheirQueries()
    {
        schema = schema.with(session -> session.setCatalogSessionProperty("openivm", "collect_extended_statistics_on_write", "true"));
        for (String table : TABLES) {
            String properties = switch (table) {
                case "a" -> "format_version = 2";
                case "b" -> "format_version = 3";
                // Not by the text: Iceberg fails an IN on a NULL partition of that type, and so would the view's own query
                default -> "partitioning = ARRAY['k']";
            };
            execute("CREATE TABLE %s (k integer, x bigint, s varchar) WITH (%s)".formatted(table, properties), "INSERT INTO %s VALUES %s".formatted(table, rows(10)));
        }
        VIEWS.forEach((name, query) -> {
            execute("CREATE MATERIALIZED VIEW %s WITH (refresh_mode = 'incremental') AS %s".formatted(name, query));
            assertRebuilt(name, ReasonCode.FIRST_REFRESH);
        });

        for (int batch = 0; batch < BATCHES; batch++) {
            for (String table : TABLES) {
                for (int count = random.nextInt(1, 3); count > 0; count--) {
                    (random.nextBoolean() ? schema : schema.inCatalog("iceberg")).execute(change(table));
                }
            }
            VIEWS.keySet().forEach(view -> assertThat(schema.checkIncremental(view).decision().method()).isNotEqualTo(Decision.Method.FULL));
        }
    }

    private String change(String table)
    {
        return switch (random.nextInt(8)) {
            case 0, 1, 2 -> "INSERT INTO %s VALUES %s".formatted(table, rows(random.nextInt(1, 6)));
            case 3 -> "DELETE FROM %s WHERE x IS NOT DISTINCT FROM %s".formatted(table, number());
            case 4 -> "DELETE FROM %s WHERE s = %s".formatted(table, text());
            case 5 -> "UPDATE %s SET x = %s, s = %s WHERE k IS NOT DISTINCT FROM %s".formatted(table, number(), text(), number());
            case 6 -> """
                      MERGE INTO %s t USING (VALUES %s) u (k, x, s) ON t.k = u.k
                      WHEN MATCHED AND t.x > 2 THEN DELETE
                      WHEN MATCHED THEN UPDATE SET x = u.x
                      WHEN NOT MATCHED THEN INSERT VALUES (u.k, u.x, u.s)
                      """.formatted(table, rows(1));
            default -> "ALTER TABLE %s EXECUTE optimize".formatted(table);
        };
    }

    private String rows(int count)
    {
        return IntStream.range(0, count)
                .mapToObj(_ -> "(%s, %s, %s)".formatted(number(), number(), text()))
                .collect(joining(", "));
    }

    private String number()
    {
        return random.nextInt(5) == 0 ? "CAST(NULL AS integer)" : String.valueOf(random.nextInt(4));
    }

    private String text()
    {
        return random.nextInt(5) == 0 ? "CAST(NULL AS varchar)" : "'" + "pqr".charAt(random.nextInt(3)) + "'";
    }
}
