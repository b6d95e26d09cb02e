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
import io.trino.plugin.openivm.source.ReasonCode;
import io.trino.plugin.openivm.testing.AbstractTestInSchema;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Changes that look large in metadata and are not, under the default mode.
 */
final class TestNetChanges
        extends AbstractTestInSchema
{
    private static final int FACTS = 1_000_000;
    private static final String SHOPS = "CREATE OR REPLACE TABLE shops AS SELECT n shop, %s city, 0 visits FROM UNNEST(sequence(0, 999)) t (n)";

    @Test
    void testSmallChangesStaySmall()
    {
        execute("CREATE TABLE facts AS SELECT a * 1000 + b id, b shop FROM UNNEST(sequence(1, %s)) x (a), UNNEST(sequence(0, 999)) y (b)".formatted(FACTS / 1000),
                "CREATE TABLE today (id bigint, shop bigint)",
                SHOPS.formatted("'Oslo'"),
                "CREATE MATERIALIZED VIEW sales AS SELECT id, city FROM (TABLE facts UNION ALL TABLE today) JOIN shops USING (shop)",
                "CREATE MATERIALIZED VIEW above AS SELECT id FROM sales WHERE city = 'Lima'");
        schema.refresh("above");

        execute("INSERT INTO today SELECT -n, n + 100 FROM UNNEST(sequence(1, 500)) t (n)");
        assertSmall(500, 0);

        execute(SHOPS.formatted("IF(n = 7, 'Lima', 'Oslo')"));
        assertThat(schema.query("SELECT auto_mode, method FROM \"sales$plan\"").getMaterializedRows().getFirst().getFields()).containsExactly("incremental", "delta");
        assertSmall(FACTS / 1000, FACTS / 1000);

        execute("UPDATE shops SET visits = 1");
        assertSmall(0, 0);
        assertThat(schema.column(
                """
                SELECT method FROM system.refresh_steps
                WHERE schema_name = '${schema}' AND view_name = 'sales' AND estimated_delta < estimated_recompute
                """)).containsExactly("delta", "delta", "delta");

        schema.check("above");
        execute("INSERT INTO today VALUES (0, 7)");
        schema.refresh("sales", "full");
        assertThat(assertRefresh("above", Decision.Method.INCREMENTAL, ReasonCode.SOURCES_CHANGED).rowsAdded()).isEqualTo(1);
    }

    private void assertSmall(long added, long removed)
    {
        RefreshResult result = schema.refresh("sales");
        assertThat(result.decision().method()).as(result.decision().reason()).isEqualTo(Decision.Method.INCREMENTAL);
        assertThat(result).extracting(RefreshResult::rowsAdded, RefreshResult::rowsRemoved).containsExactly(added, removed);
        assertThat(result.steps().stream().flatMap(step -> step.statement().stream()).mapToLong(StatementProgress::inputRows).sum()).isLessThan(FACTS / 20);
        schema.assertSameRows(
                "SELECT city, count(*), sum(id) FROM sales GROUP BY 1",
                "SELECT city, count(*), sum(id) FROM (TABLE facts UNION ALL TABLE today) JOIN shops USING (shop) GROUP BY 1");
    }
}
