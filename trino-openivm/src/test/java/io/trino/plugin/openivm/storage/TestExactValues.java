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

import io.trino.plugin.openivm.testing.AbstractTestInSchema;
import io.trino.plugin.openivm.testing.ForeignWriter;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.StructLike;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.time.LocalDateTime;
import java.util.List;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Values and files that storage gives back other than they went in.
 */
final class TestExactValues
        extends AbstractTestInSchema
{
    private static final String FLOATS = "VALUES (1, 0e0), (2, -0e0), (3, infinity()), (4, -infinity()), (5, nan()), (6, NULL)";

    @Test
    void testFloatingPartitionsOfView()
    {
        execute("CREATE TABLE t (k, d) AS " + FLOATS,
                "CREATE MATERIALIZED VIEW v WITH (partitioning = ARRAY['d', '\"s.r\"']) AS SELECT k, d, CAST(ROW(d) AS ROW(r real)) s FROM t");
        schema.check("v");
        schema.assertSameRows("SELECT k, d FROM iceberg.${schema}.v", FLOATS);
        assertThat(schema.column("SELECT k FROM v WHERE d > 1e0")).containsExactly(3);

        execute("INSERT INTO t " + FLOATS, "DELETE FROM t WHERE k IN (2, 3)");
        assertIncremental("v");
        execute("DELETE FROM t");
        assertIncremental("v");
    }

    @Test
    void testTruncatedPartitionsOfLeastIntegers()
    {
        execute("CREATE TABLE t (k, b) AS VALUES (-2147483648, BIGINT '-9223372036854775808'), (1, 1)",
                "CREATE MATERIALIZED VIEW v WITH (partitioning = ARRAY['truncate(k, 10)', 'truncate(b, 10)']) AS TABLE t");
        schema.check("v");
        assertThat(schema.column("SELECT k FROM v WHERE k < 0 AND b < 0")).containsExactly(Integer.MIN_VALUE);
        execute("DELETE FROM t WHERE k < 0");
        assertIncremental("v");
    }

    @Test
    void testCompactionThatChangesValues()
    {
        execute("CREATE TABLE t AS SELECT 1 k, ARRAY[MAP(ARRAY['z', 'm', 'a'], ARRAY[1, 2, 3])] a, TIMESTAMP '1969-12-31 23:59:59.5' ts, -0e0 d",
                "CREATE MATERIALIZED VIEW v AS SELECT k, a, map_keys(a[1]) names, ts, d FROM t");
        for (String property : List.of("format = 'AVRO'", "format = 'ORC'", "format = 'PARQUET', partitioning = ARRAY['d']")) {
            execute("INSERT INTO t (k) VALUES 2");
            schema.check("v");
            execute("ALTER TABLE t SET PROPERTIES " + property, "ALTER TABLE t EXECUTE optimize");
            assertIncremental("v");
        }
        execute("DELETE FROM t WHERE k = 1");
        assertIncremental("v");
    }

    @Test
    void testLastSecondBefore1970()
    {
        execute("CREATE TABLE t AS SELECT 1 k, TIMESTAMP '1969-12-31 23:59:59.5' ts",
                "CREATE MATERIALIZED VIEW v WITH (format = 'ORC') AS SELECT k, ARRAY[ROW(with_timezone(ts, 'UTC'))] nested FROM t");
        schema.check("v");
        execute("UPDATE t SET k = 2");
        assertIncremental("v");

        // The file says that it has the first value, and gives the second
        execute("CREATE TABLE moved WITH (format = 'ORC') AS TABLE t", "CREATE MATERIALIZED VIEW w AS SELECT k FROM t JOIN moved USING (k, ts)");
        schema.refresh("w");
        execute("INSERT INTO t VALUES (2, TIMESTAMP '1970-01-01 00:00:00.5')");
        schema.refresh("w", "incremental");
        assertThat(schema.value("SELECT ts FROM moved")).isEqualTo(LocalDateTime.parse("1970-01-01T00:00:00.5"));
        assertThat(schema.column("TABLE w")).containsExactly(2);
    }

    @Test
    void testFirstMillisecondOfSecondBefore1970()
    {
        execute("CREATE TABLE t AS SELECT 1 k, TIMESTAMP '1950-06-01 12:00:00.000001 UTC' ts",
                "CREATE MATERIALIZED VIEW v WITH (format = 'ORC') AS SELECT k, ts FROM t");
        schema.check("v");
        execute("INSERT INTO t VALUES (2, TIMESTAMP '1940-06-01 12:00:00.000999 UTC')");
        assertIncremental("v");

        execute("ALTER TABLE t SET PROPERTIES format = 'ORC'", "ALTER TABLE t EXECUTE optimize");
        assertIncremental("v");
    }

    @Test
    void testSortThatOutgrowsItsBuffer()
    {
        execute("CREATE TABLE t AS SELECT k, TIMESTAMP '1969-12-31 23:59:59.5' ts FROM UNNEST(sequence(1, 1000)) u (k)",
                "CREATE MATERIALIZED VIEW v WITH (sorted_by = ARRAY['k']) AS SELECT k, ts, rpad(CAST(k AS varchar), 100000, 'x') padding FROM t");
        schema.refresh("v");
        assertThat(schema.column("SELECT DISTINCT ts FROM v")).containsExactly(LocalDateTime.parse("1969-12-31T23:59:59.5"));
    }

    @Test
    void testReplacedTableWithOtherColumns()
    {
        execute("CREATE TABLE t (k integer, v integer, unread varchar) WITH (format_version = 3, partitioning = ARRAY['k', 'unread'])",
                "INSERT INTO t VALUES (NULL, 1, 'a'), (1, 2, 'b')",
                "ALTER TABLE t ADD COLUMN added integer DEFAULT 7",
                "CREATE MATERIALIZED VIEW v AS SELECT v, added FROM t WHERE k IS NULL");
        schema.check("v");
        execute("CREATE OR REPLACE TABLE t (k integer NOT NULL, v integer, unread bigint, added integer) WITH (format_version = 3)");
        assertIncremental("v");
    }

    @Test
    void testManyPartitions()
    {
        execute("CREATE TABLE t AS SELECT k, 1 n FROM UNNEST(sequence(1, 12)) s (k)",
                """
                CREATE MATERIALIZED VIEW v
                WITH (partitioning = ARRAY['k', 'long_name'], refresh_session_properties = MAP(ARRAY['openivm.max_partitions_per_writer'], ARRAY['2']))
                AS SELECT k, rpad('', 300, 'x') long_name, n FROM t, UNNEST(sequence(1, 2000))
                """);
        schema.refresh("v");
        execute("UPDATE t SET n = 2", "INSERT INTO t SELECT k, 3 FROM t");
        schema.refresh("v", "incremental");
        execute("CALL system.tidy('${schema}.v')");
        schema.assertSameRows("SELECT k, sum(n) FROM iceberg.${schema}.v GROUP BY k", "SELECT k, sum(n) * 2000 FROM t GROUP BY k");
    }

    @Test
    void testImportedFiles()
            throws IOException
    {
        execute("CREATE TABLE t (k bigint, v bigint, p double, gone integer) WITH (partitioning = ARRAY['gone', 'p'])");
        ForeignWriter writer = new ForeignWriter(schema, "t");
        PartitionSpec spec = writer.table().spec();
        execute("CREATE TABLE plain (k bigint, v bigint)", "CREATE MATERIALIZED VIEW v AS SELECT k, p FROM t");
        execute("CREATE MATERIALIZED VIEW counted AS SELECT count(*) n, sum(p) p FROM t");
        schema.check("v");
        schema.check("counted");

        // As a migration leaves it: with neither the partition's columns nor a count of its rows
        DataFile rows = new ForeignWriter(schema, "plain").rows(1, 10, 2, 20);
        DataFile imported = DataFiles.builder(spec)
                .withPath(rows.location())
                .withFileSizeInBytes(rows.fileSizeInBytes())
                .withPartitionPath("gone=1/p=Infinity")
                .withRecordCount(0)
                .build();
        ((StructLike) imported).set(DataFile.getType(spec.partitionType()).fields().indexOf(DataFile.RECORD_COUNT), -1L);
        writer.table().newFastAppend().appendFile(imported).commit();
        writer.table().updateSpec().removeField("gone").commit();
        writer.table().updateSchema().deleteColumn("gone").commit();

        schema.refresh("v", "incremental");
        schema.refresh("counted", "incremental");
        schema.assertSameRows("TABLE v", "VALUES (BIGINT '1', infinity()), (2, infinity())");
        schema.assertSameRows("TABLE counted", "VALUES (BIGINT '2', infinity())");

        writer.table().newDelete().deleteFile(imported.location()).commit();
        schema.refresh("v", "incremental");
        assertThat(schema.query("TABLE v").getRowCount()).isZero();
    }
}
