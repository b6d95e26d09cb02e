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

import io.trino.plugin.openivm.client.StatementProgress;
import io.trino.plugin.openivm.refresh.Decision;
import io.trino.plugin.openivm.refresh.RefreshResult;
import io.trino.plugin.openivm.testing.AbstractTestInSchema;
import io.trino.server.BasicQueryInfo;
import org.assertj.core.api.InstanceOfAssertFactories;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

import java.util.stream.Stream;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * The rows that reach the engine for the shapes that warehouses are made of, where every key is in every file.
 */
final class TestWarehouseShapes
        extends AbstractTestInSchema
{
    private static final int KEYS = 200;
    private static final int DAYS = 600;
    private static final String PRICES =
            "SELECT 'k' || CAST(k AS varchar) k, DATE '2024-01-01' + d * INTERVAL '1' DAY day, (k * 31 + d * d) %% 997 price "
                    + "FROM UNNEST(sequence(%s, %s)) x (d), UNNEST(sequence(1, " + KEYS + ")) y (k)";

    @BeforeEach
    void createPrices()
    {
        execute("CREATE TABLE prices AS " + PRICES.formatted(1, DAYS));
    }

    @Test
    void testSlidingFrameReadsItsReach()
    {
        execute("CREATE MATERIALIZED VIEW raw AS TABLE prices",
                "CREATE MATERIALIZED VIEW lows AS SELECT k, day, min(price) OVER (PARTITION BY k ORDER BY day ROWS 19 PRECEDING) low FROM raw");
        schema.refresh("lows");
        execute("INSERT INTO prices " + PRICES.formatted(DAYS + 1, DAYS + 1));
        schema.refresh("raw");
        assertThat(rowsRead("lows")).isLessThan(4 * 20 * KEYS);
    }

    @Test
    void testFrameOverFilteredRowsDoesNotReadItsSourceAgain()
    {
        String visits = "SELECT xxhash64(to_big_endian_64(n %% 10007)) visitor, n at, n %% 5 app FROM TABLE(sequence(start => %s, stop => %s)) AS numbers (n)";
        execute("CREATE TABLE visits AS " + visits.formatted(1, 600_000),
                "ANALYZE visits",
                "CREATE MATERIALIZED VIEW gaps AS SELECT visitor, at, lag(at) OVER (PARTITION BY visitor ORDER BY at) previous FROM visits WHERE app = 0");
        schema.refresh("gaps");
        execute("INSERT INTO visits " + visits.formatted(600_001, 600_100));
        assertThat(schema.statementsDuring("gaps", () -> rowsRead("gaps")))
                .map(BasicQueryInfo::getQuery)
                .filteredOn(statement -> statement.startsWith("INSERT"))
                .singleElement(InstanceOfAssertFactories.STRING)
                .containsOnlyOnce("\"visits\"");
    }

    @Test
    void testChangedVersionReachesItsRange()
    {
        execute(
                """
                CREATE TABLE versions AS
                SELECT 'k' || CAST(k AS varchar) k, DATE '2024-01-01' + d * INTERVAL '1' DAY since, DATE '2024-01-10' + d * INTERVAL '1' DAY until, d label
                FROM UNNEST(sequence(1, 20)) x (k), UNNEST(sequence(0, 600, 10)) y (d)
                """);
        String query = "SELECT p.k, price, label FROM prices p %s JOIN versions v ON p.k = v.k AND day BETWEEN since AND until";
        execute("CREATE MATERIALIZED VIEW matched AS " + query.formatted("INNER"), "CREATE MATERIALIZED VIEW padded AS " + query.formatted("LEFT"));
        Stream.of("matched", "padded").forEach(schema::refresh);
        execute("UPDATE versions SET label = -1 WHERE k = 'k7' AND label = 300");
        assertThat(rowsRead("matched")).isLessThan(DAYS / 2);
        // The stored rows are found by their price, which a hundredth of them share with the ten that changed
        assertThat(rowsRead("padded")).isLessThan(KEYS * DAYS / 50);
    }

    @Test
    void testChangedDimensionsDoNotMeetByTheirCommonestKey()
    {
        String numbers = " FROM TABLE(sequence(start => 1, stop => %s)) AS numbers (n)";
        execute("CREATE TABLE buyers AS SELECT n buyer, n % 5 region, 1 weight" + numbers.formatted(6000),
                "CREATE TABLE sellers AS SELECT n seller, n % 5 region, 1 weight" + numbers.formatted(3000),
                "CREATE TABLE baskets AS SELECT n basket, n % 6000 + 1 buyer" + numbers.formatted(60_000),
                "CREATE TABLE items AS SELECT n / 2 basket, n % 2999 + 1 seller" + numbers.formatted(120_000),
                """
                CREATE MATERIALIZED VIEW local_sales AS
                SELECT b.region, sum(b.weight * s.weight) total
                FROM buyers b, baskets k, items i, sellers s
                WHERE b.buyer = k.buyer AND k.basket = i.basket AND i.seller = s.seller AND b.region = s.region
                GROUP BY 1
                """);
        Stream.of("buyers", "sellers", "baskets", "items").forEach(table -> execute("ANALYZE " + table));
        schema.refresh("local_sales");
        execute("UPDATE buyers SET weight = 2 WHERE buyer = 7", "UPDATE sellers SET weight = 3 WHERE seller = 8");
        // A region has 1,200 buyers
        assertThat(rowsRead("local_sales")).isLessThan(1000);
    }

    private long rowsRead(String view)
    {
        RefreshResult result = schema.refresh(view);
        assertThat(result.decision().method()).as(result.decision().reason()).isEqualTo(Decision.Method.INCREMENTAL);
        execute("CALL system.verify('${schema}.%s')".formatted(view));
        return result.steps().stream().flatMap(step -> step.statement().stream()).mapToLong(StatementProgress::inputRows).sum();
    }
}
