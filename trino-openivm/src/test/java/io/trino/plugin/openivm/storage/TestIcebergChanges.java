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

import com.google.common.collect.ImmutableList;
import io.trino.plugin.openivm.testing.AbstractTestInSchema;
import io.trino.plugin.openivm.testing.ForeignWriter;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;

import static org.assertj.core.api.Assertions.assertThat;

final class TestIcebergChanges
        extends AbstractTestInSchema
{
    private static final String ROWS = "SELECT k, k % 7 v FROM UNNEST(sequence(1, 100)) t(k)";

    @ParameterizedTest
    @CsvSource({"PARQUET, 2", "PARQUET, 3", "ORC, 2", "AVRO, 3"})
    void testRowLevelChanges(String format, int version)
    {
        String properties = "WITH (format = '%s', format_version = %s)".formatted(format, version);
        execute("CREATE TABLE t %s AS %s".formatted(properties, ROWS), "CREATE MATERIALIZED VIEW v %s AS SELECT v FROM t".formatted(properties));
        schema.check("v");
        change("DELETE FROM t WHERE k % 10 = 0", "UPDATE t SET v = NULL WHERE k < 5");
        long snapshot = new ForeignWriter(schema, "t").table().currentSnapshot().snapshotId();
        change("DELETE FROM t WHERE k % 10 = 1");
        assertThat(schema.value("SELECT count(*) FROM iceberg.${schema}.\"v$files\" WHERE content = 1")).as("one for each data file").isIn(1L, 2L);
        schema.assertSameRows("SELECT v FROM iceberg.${schema}.v", "SELECT v FROM t");
        change("ALTER TABLE t EXECUTE rollback_to_snapshot(%s)".formatted(snapshot));
        change("DELETE FROM t");
        assertThat(schema.value("SELECT count(*) FROM iceberg.${schema}.\"v$files\"")).isEqualTo(0L);
    }

    @Test
    void testLargeDeleteFileIsNotWrittenAgain()
    {
        execute("CREATE TABLE t AS SELECT k, k v FROM UNNEST(sequence(1, 10000)) t(k)", "CREATE MATERIALIZED VIEW v AS SELECT v FROM t");
        schema.check("v");
        String deleteFiles = "SELECT record_count FROM iceberg.${schema}.\"v$files\" WHERE content = 1";
        change("DELETE FROM t WHERE k <= 3000");
        change("DELETE FROM t WHERE k = 3001");
        change("DELETE FROM t WHERE k = 3002");
        assertThat(schema.column(deleteFiles)).containsExactlyInAnyOrder(3000L, 2L);
        schema.assertSameRows("SELECT v FROM iceberg.${schema}.v", "SELECT v FROM t");
        change("DELETE FROM t WHERE k <= 5000");
        assertThat(schema.column(deleteFiles)).containsExactly(5000L);
        change("DELETE FROM t WHERE k <= 7200");
        change("DELETE FROM t WHERE k = 7201");
        assertThat(schema.column(deleteFiles)).containsExactlyInAnyOrder(5000L, 2200L, 1L);
        schema.assertSameRows("SELECT v FROM iceberg.${schema}.v", "SELECT v FROM t");
        change("DELETE FROM t");
        assertThat(schema.column(deleteFiles)).isEmpty();
    }

    @Test
    void testFormatUpgrades()
    {
        createView("WITH (format_version = 1, partitioning = ARRAY['v'])");
        change("INSERT INTO t VALUES (0, 0)", "DELETE FROM t WHERE v = 3");
        change("ALTER TABLE t SET PROPERTIES format_version = 2", "DELETE FROM t WHERE k = 8");
        change("ALTER TABLE t SET PROPERTIES format_version = 3", "DELETE FROM t WHERE k = 15");
    }

    @Test
    void testPartitionEvolution()
    {
        execute("CREATE TABLE t AS SELECT *, v p FROM (%s)".formatted(ROWS), "CREATE MATERIALIZED VIEW v AS SELECT k FROM t WHERE v = 1");
        schema.check("v");
        change("ALTER TABLE t SET PROPERTIES partitioning = ARRAY['v']", "DELETE FROM t", "INSERT INTO t VALUES (1, 1, 1), (2, 2, 2), (3, 1, NULL)");
        change("ALTER TABLE t SET PROPERTIES partitioning = ARRAY['bucket(k, 2)', 'p']", "UPDATE t SET v = 1 WHERE k = 2", "DELETE FROM t WHERE k = 1");
        change("ALTER TABLE t SET PROPERTIES partitioning = ARRAY[]", "DELETE FROM t WHERE k = 2", "ALTER TABLE t EXECUTE optimize");
        change("ALTER TABLE t SET PROPERTIES partitioning = ARRAY['k']", "INSERT INTO t VALUES (4, 1, 1)");
    }

    @Test
    void testCopyOnWrite()
            throws IOException
    {
        ForeignWriter writer = createView("");
        DataFile file = writer.rows(201, 1, 202, 2, 202, 2);
        writer.table().newAppend().appendFile(file).commit();
        change();
        writer.table().newOverwrite().deleteFile(file).addFile(writer.rows(201, 5, 202, 2)).commit();
        change();
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3})
    void testEqualityDeletes(int version)
            throws IOException
    {
        ForeignWriter writer = createView("WITH (format_version = %s)".formatted(version));
        writer.table().newRowDelta().addDeletes(writer.equalityDeletes("k", 1, 2)).addRows(writer.rows(1, 50)).commit();
        change();
        long snapshot = writer.table().currentSnapshot().snapshotId();

        // A key that is deleted again, a row that goes both ways, and a second key
        writer.table().newRowDelta().addDeletes(writer.equalityDeletes("k", 1, 2, 3)).addRows(writer.rows(1, 60, 2, 61)).commit();
        execute("DELETE FROM t WHERE k IN (4, 5)");
        writer.table().newRowDelta().addDeletes(writer.equalityDeletes("v", 4, 61)).commit();
        change();

        // Deletes that one snapshot has and the other lacks, on both sides
        writer.table().manageSnapshots().rollbackTo(snapshot).commit();
        writer.table().newRowDelta().addDeletes(writer.equalityDeletes("k", 3, 6)).commit();
        change();

        writer.table().newRowDelta().addDeletes(writer.equalityDeletes("k", 7)).addRows(writer.rows(7, 70)).commit();
        execute("ALTER TABLE t EXECUTE optimize");
        writer.table().newRowDelta().addDeletes(writer.equalityDeletes("k", 7, 8)).commit();
        change();
    }

    @Test
    void testDeleteFileOfSeveralDataFiles()
            throws IOException
    {
        ForeignWriter writer = createView("");
        DataFile first = writer.rows(201, 1, 202, 2);
        DataFile second = writer.rows(203, 3, 204, 4);
        writer.table().newRowDelta().addRows(first).addRows(second).addDeletes(writer.positionDeletes(0, first)).commit();
        change();
        DeleteFile shared = writer.positionDeletes(0, first, second);
        writer.table().newRowDelta().addDeletes(shared).commit();
        change();
    }

    @Test
    void testNightlyMaintenance()
    {
        createView("");
        change("DELETE FROM t WHERE k = 1", "INSERT INTO t VALUES (0, 0)");
        execute("ALTER TABLE t EXECUTE optimize");
        assertThat(schema.statementsDuring("v", () -> schema.checkIncremental("v"))).isEmpty();
        execute("ALTER TABLE t EXECUTE expire_snapshots(retention_threshold => '0s')");
        for (String procedure : ImmutableList.of("optimize", "optimize_manifests", "expire_snapshots(retention_threshold => '0s')")) {
            execute("ALTER TABLE iceberg.${schema}.v EXECUTE " + procedure);
        }
        change("INSERT INTO t VALUES (-1, 1)", "ALTER TABLE t EXECUTE optimize", "DELETE FROM t WHERE k < 5");
    }

    @Test
    void testOnlyLostRowsAreRead()
    {
        execute("CREATE TABLE t WITH (parquet_writer_row_group_size = '64kB') AS SELECT orderkey k, custkey v FROM tpch.tiny.orders",
                "CREATE MATERIALIZED VIEW v AS SELECT count(*) c, sum(v) s FROM t");
        schema.check("v");
        execute("DELETE FROM t WHERE k IN (1, 30016, 60000)");
        assertThat(schema.statementsDuring("v", () -> schema.checkIncremental("v")))
                .singleElement()
                .satisfies(query -> assertThat(query.getQueryStats().getProcessedInputPositions()).isBetween(3L, 20L));
    }

    private ForeignWriter createView(String properties)
    {
        execute("CREATE TABLE t %s AS %s".formatted(properties, ROWS), "CREATE MATERIALIZED VIEW v AS SELECT k, v FROM t");
        schema.check("v");
        return new ForeignWriter(schema, "t");
    }

    private void change(String... statements)
    {
        execute(statements);
        assertIncremental("v");
    }
}
