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

import static io.trino.spi.StandardErrorCode.INVALID_MATERIALIZED_VIEW_PROPERTY;
import static org.assertj.core.api.Assertions.assertThat;

final class TestChosenState
        extends AbstractTestInSchema
{
    @Test
    void testSketchesAreStoredAndCanBeForcedOff()
    {
        execute("CREATE TABLE t AS SELECT n % 2000 k, n FROM UNNEST(sequence(1, 6000)) u (n)",
                """
                CREATE MATERIALIZED VIEW v AS
                SELECT k, approx_distinct(n) a, approx_percentile(n, 0.5) b, cardinality(approx_set(n)) c, value_at_quantile(qdigest_agg(n), 0.5) d FROM t GROUP BY k
                """);
        schema.check("v");
        assertThat(choicesOf("v").split("; ")).anyMatch(choice -> choice.startsWith("sketches taken"));
        execute("INSERT INTO t VALUES (1, 7), (1, 7), (NULL, 1)", "DELETE FROM t WHERE n = 2");
        assertIncremental("v");

        schema.assertFails("ALTER MATERIALIZED VIEW v SET PROPERTIES state_choices = 'sketch=never'")
                .hasErrorCode(INVALID_MATERIALIZED_VIEW_PROPERTY)
                .hasMessageContaining("'sketch' is not a choice of state: use one of sketches");
        execute("ALTER MATERIALIZED VIEW v SET PROPERTIES state_choices = 'sketches=never'", "DELETE FROM t WHERE n = 3");
        assertRebuilt("v", ReasonCode.PLAN_CHANGED);
        assertThat(choicesOf("v").split("; ")).contains("sketches not taken for approximate aggregates: it is forced");

        execute("ALTER MATERIALIZED VIEW v SET PROPERTIES state_choices = DEFAULT", "CALL system.tidy('${schema}.v')", "INSERT INTO t VALUES (1, 8)");
        assertThat(choicesOf("v").split("; ")).anyMatch(choice -> choice.startsWith("sketches taken"));
        assertIncremental("v");
    }

    @Test
    void testUpkeepPlansAgainWithoutChangingRows()
    {
        String query = "SELECT d.k, total FROM d JOIN (SELECT k, sum(v) total FROM f GROUP BY k) g ON d.k = g.k WHERE kind = 1";
        execute("CREATE TABLE d AS SELECT n k, n % 100 kind FROM UNNEST(sequence(1, 1000)) u (n)",
                "ANALYZE d",
                "CREATE TABLE f AS SELECT k, kind v FROM d",
                "CREATE MATERIALIZED VIEW v AS " + query,
                "CREATE MATERIALIZED VIEW above AS SELECT sum(total) total FROM v");
        schema.check("v");
        execute("INSERT INTO f SELECT n, n FROM TABLE(sequence(start => 1, stop => 30000)) u (n)");
        assertIncremental("v");
        schema.check("above");
        assertThat((String) schema.value("SELECT choices[1] FROM TABLE(system.explain(query => '%s'))".formatted(query)))
                .contains("restricted_groups taken for the aggregate of f, by the keys of d: the query uses about 3");

        execute("CREATE TABLE before AS TABLE v", "INSERT INTO f VALUES (1, 5)", "CALL system.tidy('${schema}.v')");
        assertThat(choicesOf("v")).contains("restricted_groups taken");
        schema.assertSameRows("TABLE v", "TABLE before");
        assertThat(schema.freshness("v")).isEqualTo("STALE");
        assertIncremental("v");
        assertIncremental("above");
    }

    @Test
    void testGroupsOfOnePeriodAreReadAgain()
    {
        execute(
                """
                CREATE TABLE t WITH (partitioning = ARRAY['day(at)']) AS
                SELECT TIMESTAMP '2026-01-01 00:00:00.000000' + n * INTERVAL '3' SECOND at, n id FROM TABLE(sequence(start => 1, stop => 1100000)) u (n)
                """,
                "CREATE MATERIALIZED VIEW v AS SELECT date(at) day, count(DISTINCT id) ids FROM t GROUP BY 1");
        schema.refresh("v");
        assertThat(choicesOf("v")).contains("recomputed_groups taken");
        assertThat(schema.column("SELECT stage FROM \"v$plan\"")).containsExactly("view");

        execute("INSERT INTO t SELECT TIMESTAMP '2026-02-08 00:00:00.000000', n FROM UNNEST(sequence(1, 1000)) u (n)");
        assertReadsFewRows(schema.refresh("v"));
        execute("DELETE FROM t WHERE date(at) = DATE '2026-01-05' AND id % 2 = 0");
        assertReadsFewRows(schema.check("v"));
    }

    @Test
    void testDailyPercentileGivesRowsBack()
    {
        execute(
                """
                CREATE TABLE t AS
                SELECT TIMESTAMP '2026-01-01 00:00:00.000000' + n * INTERVAL '3' SECOND at, n id, n % 7 * 0.25 price FROM TABLE(sequence(start => 1, stop => 1100000)) u (n)
                """,
                "ANALYZE t",
                "CREATE MATERIALIZED VIEW v AS SELECT date(at) day, approx_percentile(price, 0.5) median FROM t GROUP BY 1");
        schema.refresh("v");
        assertThat(choicesOf("v")).contains("value_counts taken");
        execute("DELETE FROM t WHERE id <= 20000 AND price < 1");
        assertRefreshReadsOnlyTheChange();
        assertThat(schema.column("SELECT CAST(median AS double) FROM v ORDER BY day LIMIT 2")).containsExactly(1.0, 0.75);
    }

    @Test
    void testPartitionsThatAFilterLeavesShortAreNotLookedUpInTheSource()
    {
        execute("CREATE TABLE t AS SELECT n % 4001 k, n FROM TABLE(sequence(start => 1, stop => 400000)) u (n)",
                "ANALYZE t",
                "CREATE MATERIALIZED VIEW v AS SELECT k, n, lead(n) OVER (PARTITION BY k ORDER BY n) next FROM t WHERE n % 50 = 0");
        schema.refresh("v");
        execute("INSERT INTO t VALUES (5, 400050), (2000, 50), (4000, 200000), (NULL, 100)");
        assertRefreshReadsOnlyTheChange();
        schema.assertMatchesQuery("v");
    }

    private void assertRefreshReadsOnlyTheChange()
    {
        assertThat(schema.statementsDuring("v", () -> schema.refresh("v", "incremental")))
                .extracting(statement -> statement.getQuery().replace("\"", ""))
                .anyMatch(sql -> sql.contains(".t FOR VERSION AS OF 'openivm:changes"))
                .noneMatch(sql -> sql.contains(".t FOR VERSION AS OF 'openivm:rows"));
    }

    private static void assertReadsFewRows(RefreshResult refresh)
    {
        assertThat(refresh.decision().method()).as(refresh.decision().reason()).isEqualTo(Decision.Method.INCREMENTAL);
        assertThat(refresh.steps().stream().flatMap(step -> step.statement().stream()).mapToLong(StatementProgress::inputRows).sum()).isLessThan(150_000);
    }

    private String choicesOf(String view)
    {
        return (String) schema.value("SELECT array_join(choices, '; ') FROM \"%s$plan\" WHERE stage = 'view'".formatted(view));
    }
}
