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

import io.trino.metadata.QualifiedObjectName;
import io.trino.plugin.openivm.refresh.Decision;
import io.trino.plugin.openivm.testing.AbstractTestInSchema;
import io.trino.plugin.openivm.testing.TestingSchema;
import io.trino.spi.security.ViewExpression;
import io.trino.spi.type.TimeZoneKey;
import io.trino.testing.DistributedQueryRunner;
import org.junit.jupiter.api.Test;

import java.util.List;

import static org.assertj.core.api.Assertions.assertThat;

final class TestLiveReads
        extends AbstractTestInSchema
{
    private static final String ROWS = "CREATE TABLE t AS SELECT * FROM (VALUES (1, 10), (1, 10), (2, 20), (NULL, 5), (4, 40)) t (k, v)";
    private static final String CHANGES = "MERGE INTO t USING (VALUES 1, 2, 3, 3) s (k) ON t.k = s.k " +
            "WHEN MATCHED AND s.k = 1 THEN DELETE WHEN MATCHED THEN UPDATE SET v = 21 WHEN NOT MATCHED THEN INSERT VALUES (s.k, 30)";

    @Test
    void testPropertyAndSession()
    {
        String query = "SELECT k, sum(v) AS v FROM t GROUP BY k";
        execute(ROWS, "CREATE MATERIALIZED VIEW mv WHEN STALE FAIL WITH (live_reads = true) AS " + query);
        assertRead("mv", query, false);
        schema.refresh("mv");
        assertThat((String) schema.value("SHOW CREATE MATERIALIZED VIEW mv")).doesNotContain("openivm:");

        execute(CHANGES);
        List<Object> snapshots = schema.snapshots("mv");
        assertRead("mv", query, true);
        schema.asUser("reader").assertSameRows("SELECT v FROM mv WHERE k = 3", "SELECT BIGINT '60'");
        assertThat(live(false).column("SELECT v FROM mv WHERE k = 2")).containsExactly(20L);
        assertThat(schema.snapshots("mv")).isEqualTo(snapshots);

        execute("ALTER MATERIALIZED VIEW mv SET PROPERTIES live_reads = false");
        assertThat(schema.column("SELECT v FROM mv WHERE k = 2")).containsExactly(20L);
        assertThat(live(true).column("SELECT v FROM mv WHERE k = 2")).containsExactly(21L);
        assertThat(live(true).refresh("mv").decision().method()).isEqualTo(Decision.Method.INCREMENTAL);
    }

    @Test
    void testThroughStaleViews()
    {
        execute(ROWS,
                "CREATE MATERIALIZED VIEW clean AS SELECT k, v FROM t WHERE v < 40",
                "CREATE MATERIALIZED VIEW sums AS SELECT k, sum(v) AS v FROM iceberg.${schema}.clean GROUP BY k",
                "CREATE MATERIALIZED VIEW mv WITH (live_reads = true) AS SELECT k, v * 2 AS v FROM sums",
                "REFRESH MATERIALIZED VIEW mv",
                CHANGES);
        String query = "SELECT k, sum(v) * 2 FROM t WHERE v < 40 GROUP BY k";
        assertRead("mv", query, true);

        // Part of the change is now in the stored rows of the lowest view, and part is not
        execute("REFRESH MATERIALIZED VIEW clean", "DELETE FROM t WHERE k = 3 OR k IS NULL");
        assertRead("mv", query, true);
        execute("CALL system.refresh(view => '${schema}.sums', cascade => 'upstream')");
        assertRead("mv", query, true);
    }

    @Test
    void testDiamondAndOrdinaryViewAbove()
    {
        execute(ROWS,
                "CREATE MATERIALIZED VIEW counts AS SELECT k, count(*) AS n FROM t GROUP BY k",
                "CREATE MATERIALIZED VIEW sums AS SELECT k, sum(v) AS v FROM t GROUP BY k",
                "CREATE MATERIALIZED VIEW mv AS SELECT k, n, v FROM counts JOIN sums USING (k)",
                "CREATE VIEW above AS TABLE mv",
                "REFRESH MATERIALIZED VIEW mv",
                CHANGES,
                "REFRESH MATERIALIZED VIEW counts");
        String expected = "SELECT k, count(*), sum(v) FROM t WHERE k IS NOT NULL GROUP BY k";
        live(true).assertSameRows("TABLE mv", expected);
        execute("ALTER MATERIALIZED VIEW mv SET PROPERTIES live_reads = true");
        schema.assertSameRows("TABLE above", expected);
    }

    @Test
    void testReadersFilterPrunesAndCopiesAreInlined()
    {
        String query = "SELECT orderstatus, custkey, count(*) AS n FROM t GROUP BY 1, 2";
        execute("CREATE TABLE t AS SELECT orderkey, orderstatus, custkey FROM tpch.tiny.orders, UNNEST(sequence(1, 4))",
                "CREATE MATERIALIZED VIEW mv WITH (live_reads = true, partitioning = ARRAY['orderstatus']) AS " + query,
                "CREATE MATERIALIZED VIEW copy WITH (live_reads = true) AS SELECT orderkey + 1 AS k FROM t",
                "CALL system.refresh_schema('${schema}')",
                "DELETE FROM t WHERE orderkey < 100");
        assertRead("mv WHERE orderstatus = 'P'", "SELECT * FROM (%s) WHERE orderstatus = 'P'".formatted(query), true);
        assertThat(rowsRead("SELECT * FROM mv WHERE orderstatus = 'P'")).isLessThan(rowsRead("SELECT * FROM mv") / 2);
        assertRead("copy", "SELECT orderkey + 1 FROM t", false);
    }

    @Test
    void testInliningIsLiveToo()
    {
        execute(ROWS);
        schema.asUser("other").execute("CREATE MATERIALIZED VIEW up AS SELECT k, v FROM t");
        execute("CREATE MATERIALIZED VIEW mv WITH (live_reads = true) AS SELECT sum(v) AS v FROM up",
                "CREATE MATERIALIZED VIEW aside WITH (live_reads = true) AS SELECT sum(v) AS v FROM iceberg.${schema}.up",
                "CALL system.refresh_schema('${schema}')",
                CHANGES);
        schema.assertSameRows("SELECT * FROM mv", "SELECT sum(v) FROM t");
        schema.assertSameRows("SELECT * FROM aside", "SELECT sum(v) FROM t");
    }

    @Test
    void testInlinesWhereTheDeltaPlanCannotServe()
    {
        String query = "SELECT k, v FROM t";
        execute(ROWS, "CREATE MATERIALIZED VIEW mv WITH (live_reads = true) AS " + query, "REFRESH MATERIALIZED VIEW mv", CHANGES);
        TestingSchema elsewhere = schema.with(session -> session.setTimeZoneKey(TimeZoneKey.getTimeZoneKey("Asia/Kathmandu")));
        assertThat((String) elsewhere.value("EXPLAIN SELECT * FROM mv")).doesNotContain("openivm:changes");

        execute("ALTER TABLE t EXECUTE expire_snapshots(retention_threshold => '0s')");
        assertRead("mv", query, false);
        execute("DROP TABLE t");
        schema.assertFails("SELECT * FROM mv").hasMessageContaining("does not exist");
        execute("DROP MATERIALIZED VIEW mv");
    }

    @Test
    void testRowFilterOnUpstreamStillApplies()
    {
        execute(ROWS, "CREATE MATERIALIZED VIEW up AS SELECT k, v FROM t");
        schema.trino().queryRunner().getAccessControl().rowFilter(
                new QualifiedObjectName("openivm", schema.name(), "up"),
                schema.session().getUser(),
                ViewExpression.builder().expression("k <> 3").build());
        try {
            execute("CREATE MATERIALIZED VIEW mv WITH (live_reads = true) AS SELECT k, v FROM up", "REFRESH MATERIALIZED VIEW mv", CHANGES);
            schema.assertSameRows("SELECT * FROM mv", "SELECT k, v FROM t WHERE k <> 3");
        }
        finally {
            schema.trino().queryRunner().getAccessControl().reset();
        }
    }

    private void assertRead(String view, String expected, boolean fromChanges)
    {
        schema.assertSameRows("SELECT * FROM " + view, expected);
        assertThat(((String) schema.value("EXPLAIN SELECT * FROM " + view)).contains("openivm:changes")).as("reads a diff").isEqualTo(fromChanges);
    }

    private TestingSchema live(boolean enabled)
    {
        return schema.with(session -> session.setCatalogSessionProperty("openivm", "live_reads", String.valueOf(enabled)));
    }

    private long rowsRead(String sql)
    {
        DistributedQueryRunner runner = schema.trino().queryRunner();
        return runner.getCoordinator().getQueryManager().getFullQueryInfo(runner.executeWithPlan(schema.session(), sql).queryId()).getQueryStats().getProcessedInputPositions();
    }
}
