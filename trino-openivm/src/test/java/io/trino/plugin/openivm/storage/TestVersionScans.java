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

import io.trino.plugin.openivm.handle.ScanHandle;
import io.trino.plugin.openivm.handle.TableVersion;
import io.trino.plugin.openivm.testing.AbstractTestInSchema;
import io.trino.plugin.openivm.testing.Bags;
import io.trino.plugin.openivm.testing.ForeignWriter;
import io.trino.plugin.openivm.testing.TestingSchema;
import io.trino.sql.planner.Plan;
import io.trino.sql.planner.plan.TableScanNode;
import io.trino.testing.MaterializedResult;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.List;
import java.util.OptionalLong;

import static io.openivm.state.diff.Snapshots.current;
import static io.trino.sql.planner.optimizations.PlanNodeSearcher.searchFrom;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

final class TestVersionScans
        extends AbstractTestInSchema
{
    @Test
    void testFinishedQueryHoldsNoTable()
    {
        execute("CREATE TABLE t AS SELECT 1 AS k", "CREATE MATERIALIZED VIEW v AS SELECT k FROM t");
        schema.refresh("v");
        Plan plan = schema.trino().queryRunner().executeWithPlan(schema.session(), "TABLE v").queryPlan().orElseThrow();
        TableScanNode scan = (TableScanNode) searchFrom(plan.getRoot()).where(TableScanNode.class::isInstance).findOnlyElement();
        assertThatThrownBy(((ScanHandle) scan.getTable().connectorHandle())::table).hasMessage("The transaction has ended");
    }

    @Test
    void testChanges()
    {
        execute("CREATE TABLE t AS SELECT k, k v FROM UNNEST(sequence(1, 100)) t(k)");
        ForeignWriter writer = new ForeignWriter(schema, "t");
        OptionalLong from = current(writer.table());
        execute("UPDATE t SET v = -v WHERE k IN (10, 90)", "ALTER TABLE t ADD COLUMN x bigint");
        String changes = version(new TableVersion.Changes(from, current(writer.table())));

        schema.assertSameRows(
                "SELECT CAST(v AS integer), x IS NULL, CAST(\"$weight\" AS integer) FROM " + changes,
                "VALUES (10, true, -1), (90, true, -1), (-10, true, 1), (-90, true, 1)");
        assertThat(schema.column("SELECT v FROM %s WHERE \"$weight\" < 0 AND k > 50".formatted(changes))).containsExactly(90L);
        assertThat(schema.column("SELECT k FROM %s LIMIT 3".formatted(changes))).hasSize(3);
        assertThat(schema.value("SELECT count(*) FROM " + version(new TableVersion.Snapshot(OptionalLong.empty())))).isEqualTo(0L);
        assertThat(schema.value("SELECT count(*) - count(x) FROM " + version(new TableVersion.Snapshot(from)))).isEqualTo(100L);
        assertThat(schema.query("SHOW STATS FOR (SELECT * FROM %s)".formatted(changes)).getMaterializedRows().getLast().getField(4)).isEqualTo(4.0);
        schema.assertFails("SELECT * FROM " + version(new TableVersion.Snapshot(OptionalLong.of(1)))).hasMessageContaining("does not exist, or has expired");
    }

    @ParameterizedTest
    @ValueSource(strings = {"PARQUET", "ORC", "AVRO"})
    void testPositionsInFileOfManySplits(String format)
    {
        execute("CREATE TABLE t WITH (format = '%s') AS SELECT k, md5(to_big_endian_64(k)) filler FROM UNNEST(sequence(1, 10000)) t(k)".formatted(format));
        ForeignWriter writer = new ForeignWriter(schema, "t");
        OptionalLong from = current(writer.table());
        execute("DELETE FROM t WHERE k IN (3, 9000)");
        OptionalLong to = current(writer.table());

        TestingSchema inSmallSplits = schema.with(session -> session.setCatalogSessionProperty("openivm", "max_split_size", "16kB"));
        assertThat(inSmallSplits.column("SELECT k FROM " + version(new TableVersion.Changes(from, to)))).containsExactlyInAnyOrder(3L, 9000L);
        assertThat(inSmallSplits.value("SELECT sum(k) FROM " + version(new TableVersion.Snapshot(to)))).isEqualTo(10000L * 10001 / 2 - 9003);
    }

    @Test
    void testDynamicFiltersPrune()
    {
        execute("CREATE TABLE t WITH (partitioning = ARRAY['truncate(k, 1000)']) AS SELECT k FROM UNNEST(sequence(0, 9999)) t(k)");
        String rows = version(new TableVersion.Snapshot(current(new ForeignWriter(schema, "t").table())));

        // The engine cannot know beforehand that the other side is empty
        assertThat(bytesRead("SELECT sum(k) FROM %s JOIN (SELECT regionkey FROM tpch.tiny.region WHERE length(name) > 20) ON \"$weight\" = regionkey".formatted(rows))).isZero();

        long all = bytesRead("SELECT sum(k) FROM " + rows);
        String ends = "SELECT IF(orderkey % 2 = 0, 0, 9000) + orderkey % 1000 e FROM tpch.tiny.orders WHERE orderkey < 4000";
        assertThat(bytesRead("SELECT sum(k) FROM %s JOIN (%s) ON k = e".formatted(rows, ends))).isBetween(1L, all / 3);
    }

    @Test
    void testChangedKeysFilterRows()
    {
        execute("CREATE TABLE t AS SELECT IF(n % 1000 <> 7, n) k, CAST(n AS varchar) name, date_add('day', n, DATE '2000-01-01') day FROM TABLE(sequence(start => 1, stop => 50000)) t(n)",
                "DELETE FROM t WHERE k IN (5, 20001)");
        String rows = version(new TableVersion.Snapshot(current(new ForeignWriter(schema, "t").table())));
        // Each scan learns bounds that the next relies on, for other keys
        for (String keys : List.of("5, 6, 7", "8192, 8193, 49999", "20000, 20001, 20002, 60000", "1, 50000")) {
            String changed = "(SELECT n FROM TABLE(sequence(start => 1, stop => 60000)) t(n) WHERE n + 0 * rand() IN (%s))".formatted(keys);
            for (String condition : List.of("k = n", "name = CAST(n AS varchar)", "day = date_add('day', n, DATE '2000-01-01')", "k > n AND k < n + 3")) {
                String query = "SELECT k, name, day FROM %s JOIN %s ON %s WHERE name NOT LIKE '%%x%%'";
                MaterializedResult filtered = asRefresh().query(query.formatted(rows, changed, condition));
                Bags.assertSameBag(keys + ": " + condition, filtered, schema.query(query.formatted("iceberg.${schema}.t", changed, condition)));
                if (condition.contains(" = ")) {
                    assertThat(filtered.getStatementStats().orElseThrow().getProcessedRows()).as(condition).isLessThan(60_010);
                }
            }
        }
    }

    @Test
    void testScanThatNoFileMatchesIsDropped()
    {
        execute("CREATE TABLE t AS SELECT * FROM (VALUES (1, 1), (2, NULL)) t(k, v)");
        ForeignWriter writer = new ForeignWriter(schema, "t");
        OptionalLong from = current(writer.table());
        execute("INSERT INTO t VALUES (3, 3)");
        String rows = version(new TableVersion.Snapshot(from));
        String changes = version(new TableVersion.Changes(from, current(writer.table())));

        for (String empty : List.of(rows + " WHERE k IS NULL", changes + " WHERE k < 3", changes + " WHERE v IS NULL")) {
            assertThat((String) schema.value("EXPLAIN SELECT k FROM " + empty)).doesNotContain("Scan");
        }
        assertThat(schema.column("SELECT k FROM %s WHERE v IS NULL".formatted(rows))).containsExactly(2);
        assertThat(schema.column("SELECT k FROM %s WHERE k <= 3".formatted(changes))).containsExactly(3);
    }

    @Test
    void testNegativeZeroIsNotPruned()
    {
        execute("CREATE TABLE t AS SELECT -0e0 d");
        assertThat(schema.value("SELECT count(*) FROM %s WHERE d >= 0e0".formatted(version(new TableVersion.Snapshot(current(new ForeignWriter(schema, "t").table())))))).isEqualTo(1L);
    }

    @Test
    void testUpstreamViewLosesItsPartitionColumn()
    {
        execute("CREATE TABLE t AS SELECT * FROM (VALUES (1, 'a'), (2, 'b')) t(k, p)",
                "CREATE MATERIALIZED VIEW up WITH (partitioning = ARRAY['p']) AS SELECT k, p FROM t",
                "CREATE MATERIALIZED VIEW down AS SELECT k FROM up WHERE k > 1");
        schema.refresh("up");
        schema.refresh("down");
        execute("CREATE OR REPLACE MATERIALIZED VIEW up AS SELECT k + 1 k FROM t");
        schema.refresh("up");
        schema.check("down");
    }

    private long bytesRead(String sql)
    {
        return asRefresh().query(sql).getStatementStats().orElseThrow().getPhysicalInputBytes();
    }

    private TestingSchema asRefresh()
    {
        return schema.with(session -> session
                .setSystemProperty("join_reordering_strategy", "NONE")
                .setSystemProperty("join_distribution_type", "BROADCAST")
                .setCatalogSessionProperty("openivm", "dynamic_filtering_wait_timeout", "10m"));
    }

    private static String version(TableVersion version)
    {
        return "t FOR VERSION AS OF '%s'".formatted(version.text());
    }
}
