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

import io.airlift.units.DataSize;
import io.trino.plugin.openivm.refresh.Decision;
import io.trino.plugin.openivm.refresh.RefreshResult;
import io.trino.plugin.openivm.testing.TestingSchema;
import io.trino.spi.QueryId;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.parallel.Execution;

import java.util.concurrent.atomic.AtomicReference;

import static io.airlift.units.DataSize.Unit.MEGABYTE;
import static io.trino.testing.TestingNames.randomNameSuffix;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;
import static org.junit.jupiter.api.parallel.ExecutionMode.SAME_THREAD;

/**
 * A change that reaches most of a large table takes at most twice the memory of the view's query, plus 32 MB, by Trino's own count.
 */
@TestInstance(PER_CLASS)
@Execution(SAME_THREAD)
final class TestMemory
{
    private static final long MARGIN = DataSize.of(32, MEGABYTE).toBytes();
    private static final long ROWS = Long.getLong("openivm.memory.rows", 800_000);

    private TestingSchema schema;

    @BeforeAll
    void createTables()
    {
        schema = TestingSchema.create();
        schema.execute(
                "CREATE TABLE shops AS SELECT n AS shop, 'shop ' || CAST(n AS varchar) AS name FROM UNNEST(sequence(0, 999)) t (n)",
                "CREATE TABLE items AS SELECT n AS item, n % 7 AS kind FROM UNNEST(sequence(0, 4999)) t (n)",
                """
                CREATE TABLE facts AS SELECT n AS id, IF(n %% 4 > 0, 0, n / 4 %% 1100) AS shop, n %% 5000 AS item, n %% 97 AS amount
                FROM TABLE(sequence(start => 1, stop => %s)) t (n)""".formatted(ROWS));
    }

    @AfterAll
    void dropTables()
    {
        schema.close();
    }

    @Test
    void testJoin()
    {
        RefreshResult result = renameBusiestShop("SELECT id, amount, name FROM facts f JOIN shops s ON f.shop = s.shop");
        assertThat(result.rowsRemoved()).isEqualTo(result.rowsAdded()).isEqualTo(schema.value("SELECT count(*) FROM facts WHERE shop = 0"));
    }

    @Test
    @EnabledIfSystemProperty(named = "openivm.memory.rows", matches = "\\d+", disabledReason = "Takes the same way as the inner join")
    void testLeftJoin()
    {
        renameBusiestShop("SELECT id, amount, name FROM facts f LEFT JOIN shops s ON f.shop = s.shop");
    }

    @Test
    @EnabledIfSystemProperty(named = "openivm.memory.rows", matches = "\\d+", disabledReason = "Takes the same way as the other aggregates")
    void testAggregateOverJoins()
    {
        renameBusiestShop("SELECT name, kind, sum(amount) AS total FROM facts f JOIN shops s ON f.shop = s.shop JOIN items i ON f.item = i.item GROUP BY 1, 2");
    }

    @Test
    void testAggregateOverLeftJoin()
    {
        renameBusiestShop("SELECT name, count(*) AS sales, sum(amount) AS total FROM facts f LEFT JOIN shops s ON f.shop = s.shop GROUP BY 1");
    }

    @Test
    void testExtremeOverJoin()
    {
        renameBusiestShop("SELECT name, max(id) AS last FROM facts f JOIN shops s ON f.shop = s.shop GROUP BY 1");
    }

    @Test
    void testEqualRows()
    {
        schema.execute("CREATE TABLE repeated AS SELECT id, 'the same text in every row' AS text FROM facts");
        String query = "SELECT text FROM repeated";
        String view = create(query);
        assertThat(assertFits(view, query, "DELETE FROM repeated WHERE id <= 3").rowsRemoved()).isEqualTo(3);
        assertFits(view, query, "DELETE FROM repeated WHERE id % 4 > 0");
    }

    private RefreshResult renameBusiestShop(String query)
    {
        return assertFits(create(query), query, "UPDATE shops SET name = name || '!' WHERE shop = 0");
    }

    private String create(String query)
    {
        String view = "view_" + randomNameSuffix();
        schema.execute("CREATE MATERIALIZED VIEW %s AS %s".formatted(view, query));
        schema.refresh(view);
        return view;
    }

    private RefreshResult assertFits(String view, String query, String change)
    {
        schema.execute(change);
        AtomicReference<RefreshResult> result = new AtomicReference<>();
        long refresh = schema.statementsDuring(view, () -> result.set(schema.refresh(view, "incremental"))).stream()
                .mapToLong(statement -> peak(statement.getQueryId()))
                .max()
                .orElseThrow();
        long rebuild = peak(schema.trino().queryRunner().executeWithPlan(schema.session(), "CREATE OR REPLACE TABLE rebuilt AS " + query).queryId());

        assertThat(result.get().decision().method()).isEqualTo(Decision.Method.INCREMENTAL);
        assertThat(refresh).isLessThanOrEqualTo(2 * rebuild + MARGIN);
        String columns = String.join(", ", schema.query("TABLE rebuilt LIMIT 0").getColumnNames());
        String checksum = "SELECT count(*), checksum(ROW(%s)) FROM ".formatted(columns);
        schema.assertSameRows(checksum + view, checksum + "rebuilt");
        return result.get();
    }

    private long peak(QueryId query)
    {
        return schema.trino().finalStatistics(query).getPeakUserMemoryReservation().toBytes();
    }
}
