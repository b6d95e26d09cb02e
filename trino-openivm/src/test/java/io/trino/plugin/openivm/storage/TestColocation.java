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
package io.trino.plugin.openivm.storage;

import com.google.common.collect.ImmutableMap;
import io.trino.execution.QueryStats;
import io.trino.plugin.openivm.testing.AbstractTestInSchema;
import io.trino.plugin.openivm.testing.TestingOpenIvm;
import io.trino.server.BasicQueryInfo;
import io.trino.spi.QueryId;
import io.trino.testing.TestingAccessControlManager;
import org.junit.jupiter.api.Test;

import java.util.Map;

import static com.google.common.collect.Iterables.getOnlyElement;
import static io.trino.execution.QueryState.FAILED;
import static io.trino.execution.QueryState.FINISHED;
import static io.trino.testing.TestingAccessControlManager.TestingPrivilegeType.SET_SESSION;
import static io.trino.testing.TestingAccessControlManager.privilege;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

final class TestColocation
        extends AbstractTestInSchema
{
    @Test
    void testSmallUpdateRunsInOneTask()
    {
        assumeTrue(TestingOpenIvm.WORKERS <= 1);
        execute("CREATE TABLE orders AS SELECT orderkey, custkey, orderstatus FROM tpch.tiny.orders",
                "CREATE TABLE customer AS SELECT custkey, nationkey FROM tpch.tiny.customer");
        String query = "SELECT nationkey, orderstatus, count(*) AS orders FROM orders JOIN customer USING (custkey) GROUP BY 1, 2";
        execute("CREATE MATERIALIZED VIEW together WITH (partitioning = ARRAY['orderstatus']) AS " + query,
                "CREATE MATERIALIZED VIEW apart WITH (refresh_session_properties = MAP(ARRAY['use_table_scan_node_partitioning'], ARRAY['false'])) AS " + query);
        schema.refresh("together");
        schema.refresh("apart");
        execute("DELETE FROM orders WHERE orderkey < 100", "UPDATE customer SET nationkey = 30 WHERE custkey = 4");

        // The coordinator has a task too, which only receives the names of the files
        assertThat(update("together").getTotalTasks()).isEqualTo(2);
        assertThat(update("apart").getTotalTasks()).isGreaterThan(5);
    }

    @Test
    void testLargeTableIsStillPruned()
    {
        execute("CREATE TABLE large AS SELECT n AS k, n % 7 AS v FROM TABLE(sequence(start => 1, stop => 600000)) AS t (n)",
                "CREATE TABLE small AS SELECT n * 10 AS k, n AS v FROM UNNEST(sequence(BIGINT '1', 2000)) AS t (n)");
        Map<String, String> queries = ImmutableMap.of(
                "outer_join", "SELECT s.k, l.v FROM small s LEFT JOIN large l ON s.k = l.k",
                "semi_join", "SELECT k FROM small s WHERE EXISTS (SELECT 1 FROM large l WHERE s.k = l.k AND l.v > 2)",
                "over_union", "SELECT s.k, l.v FROM small s LEFT JOIN (TABLE large UNION ALL TABLE small) l ON s.k = l.k");
        queries.forEach((view, query) -> {
            execute("CREATE MATERIALIZED VIEW %s AS %s".formatted(view, query));
            schema.refresh(view);
        });
        execute("UPDATE large SET v = 6 - v WHERE k IN (10, 20)", "INSERT INTO small VALUES (599999, 1)");

        queries.keySet().forEach(view -> assertThat(update(view).getProcessedInputPositions()).as(view).isLessThan(20_000));
    }

    @Test
    void testLargeTableJoinsInTheSameTaskWhileTheKeysFit()
    {
        assumeTrue(TestingOpenIvm.WORKERS == 0);
        execute("CREATE TABLE large WITH (partitioning = ARRAY['truncate(k, 20000)']) AS SELECT n AS k, n % 7 AS v FROM TABLE(sequence(1, 1200000)) AS t (n)",
                "CREATE TABLE small AS SELECT BIGINT '1' AS k",
                "CREATE MATERIALIZED VIEW totals AS SELECT v, count(*) AS n FROM small JOIN large USING (k) GROUP BY v",
                "INSERT INTO small SELECT 1 FROM TABLE(sequence(1, 1200000))");
        schema.refresh("totals");

        execute("INSERT INTO small VALUES 5, 1199999");
        QueryStats few = update("totals");
        assertThat(few.getTotalTasks()).isEqualTo(2);
        assertThat(few.getPhysicalInputPositions()).isLessThan(50_000);

        // More keys than two threads could pass on
        execute("INSERT INTO small SELECT IF(n % 2 = 0, n, 1200000 - n) FROM TABLE(sequence(1, 40000)) AS t (n)");
        QueryStats many = update("totals");
        assertThat(many.getTotalTasks()).isEqualTo(2);
        assertThat(many.getPhysicalInputPositions()).isLessThan(200_000);

        TestingAccessControlManager accessControl = schema.trino().queryRunner().getAccessControl();
        accessControl.deny(privilege("task_concurrency", SET_SESSION));
        try {
            execute("DELETE FROM small WHERE k > 1");
            assertIncremental("totals");
        }
        finally {
            accessControl.reset();
        }
    }

    @Test
    void testDeniedSessionIsTriedOnce()
    {
        assumeTrue(TestingOpenIvm.WORKERS == 0);
        execute("CREATE TABLE t AS SELECT 1 AS k", "CREATE MATERIALIZED VIEW v AS SELECT k, count(*) AS n FROM t GROUP BY k");
        schema.refresh("v");
        TestingAccessControlManager accessControl = schema.trino().queryRunner().getAccessControl();
        accessControl.deny(privilege("task_max_writer_count", SET_SESSION));
        try {
            execute("INSERT INTO t VALUES 2");
            assertThat(schema.statementsDuring("v", () -> assertIncremental("v"))).extracting(BasicQueryInfo::getState).containsExactly(FAILED, FINISHED);
            execute("INSERT INTO t VALUES 3");
            assertThat(update("v").getTotalTasks()).isEqualTo(2);
        }
        finally {
            accessControl.reset();
        }
    }

    private QueryStats update(String view)
    {
        QueryId id = getOnlyElement(schema.statementsDuring(view, () -> assertIncremental(view))).getQueryId();
        return schema.trino().finalStatistics(id);
    }
}
