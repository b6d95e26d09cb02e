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

import com.google.common.collect.ImmutableMap;
import com.google.common.io.Resources;
import io.trino.plugin.openivm.testing.AbstractTestInSchema;
import io.trino.plugin.openivm.testing.ForeignWriter;
import io.trino.plugin.openivm.testing.TestingSchema;
import org.apache.iceberg.DataFile;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

import static io.trino.plugin.openivm.base.OpenIvmErrorCode.OPENIVM_SNAPSHOT_EXPIRED;
import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;
import static io.trino.spi.StandardErrorCode.TABLE_NOT_FOUND;
import static io.trino.spi.StandardErrorCode.VIEW_IS_STALE;
import static org.assertj.core.api.Assertions.assertThat;

final class TestChangeFeeds
        extends AbstractTestInSchema
{
    private static final String FEED = "TABLE(system.changes(relation => '${schema}.%s', consumer => 'c'))";

    @Test
    void testConsumerGetsNetChangeUntilItAcknowledges()
    {
        execute("CREATE TABLE t AS SELECT * FROM (VALUES (1, 10), (2, 20), (3, 30)) t (k, v)",
                "CREATE MATERIALIZED VIEW mv AS SELECT k, sum(v) AS v FROM t GROUP BY k",
                "REFRESH MATERIALIZED VIEW mv");
        assertThat(schema.query("SELECT * FROM " + FEED.formatted("mv")).getColumnNames()).containsExactly("k", "v", "$weight", "$snapshot");
        assertThat(changes(schema, FEED.formatted("mv"))).containsExactly("1 10 1", "2 20 1", "3 30 1");
        long first = acknowledge("mv");
        assertThat(changes(schema, FEED.formatted("mv"))).isEmpty();

        execute("INSERT INTO t VALUES (2, 1), (4, 4)", "REFRESH MATERIALIZED VIEW mv", "DELETE FROM t WHERE k = 4");
        schema.refresh("mv", "full");
        tidyLater();
        assertThat(changes(schema, FEED.formatted("mv"))).containsExactly("2 20 -1", "2 21 1");
        assertThat(schema.column("SELECT concat_ws(' ', relation, consumer, CAST(snapshot AS varchar)) FROM system.consumers WHERE schema_name = '${schema}'"))
                .containsExactly("%s.mv c %s".formatted(schema.name(), first));
        long second = acknowledge("mv");
        assertThat(changes(schema, "TABLE(system.changes('${schema}.mv', %s, %s))".formatted(second, first))).containsExactly("2 20 1", "2 21 -1");

        tidyLater();
        schema.assertFails("SELECT * FROM TABLE(system.changes('${schema}.mv', %s))".formatted(first)).hasErrorCode(OPENIVM_SNAPSHOT_EXPIRED);
        schema.assertFails("CALL system.acknowledge('${schema}.mv', 'c', %s)".formatted(first)).hasErrorCode(OPENIVM_SNAPSHOT_EXPIRED);

        execute("CREATE OR REPLACE MATERIALIZED VIEW mv AS SELECT k, sum(v) AS v FROM t WHERE k > 1 GROUP BY k");
        schema.assertFails("SELECT * FROM " + FEED.formatted("mv")).hasErrorCode(VIEW_IS_STALE);
        execute("REFRESH MATERIALIZED VIEW mv");
        assertThat(changes(schema, FEED.formatted("mv"))).containsExactly("1 10 -1");

        execute("CALL openivm.acknowledge('${schema}.mv', 'c', NULL)");
        assertThat(schema.column("SELECT consumer FROM system.consumers WHERE relation = '${schema}.mv'")).isEmpty();
        assertThat(schema.stored("mv").table().refs()).containsOnlyKeys("main");
    }

    @Test
    void testTableWithDeleteFiles()
            throws IOException
    {
        execute("CREATE TABLE t (k bigint, v bigint)");
        ForeignWriter writer = new ForeignWriter(schema, "t");
        DataFile file = writer.rows(1, 10, 2, 20, 3, 30, 3, 30);
        writer.table().newAppend().appendFile(file).commit();
        acknowledge("t");

        writer.table().newRowDelta().addDeletes(writer.positionDeletes(0, file)).commit();
        writer.table().newRowDelta().addDeletes(writer.equalityDeletes("k", 2, 3)).addRows(writer.rows(2, 20, 5, 50)).commit();
        execute("ALTER TABLE iceberg.${schema}.t EXECUTE optimize", "ALTER TABLE iceberg.${schema}.t EXECUTE expire_snapshots(retention_threshold => '0s')");
        assertThat(changes(schema, FEED.formatted("t"))).containsExactly("1 10 -1", "3 30 -2", "5 50 1");
    }

    @Test
    void testValuesArriveExactly()
    {
        execute("CREATE TABLE t AS SELECT * FROM (VALUES 1, NULL) t (k)",
                """
                CREATE MATERIALIZED VIEW mv AS
                SELECT k, k = 1 AS b, CAST(-k AS tinyint) AS i, k * REAL '-0.0' AS r, k * nan() AS d, k * -12345678901234567890.123 AS n,
                    CAST(CAST(k AS varchar) AS char(3)) AS c,
                    if(k = 1, TIMESTAMP '1969-12-31 23:59:59.123456789012 Asia/Kathmandu') AS z, k * INTERVAL '2' DAY AS days, CAST(k AS json) AS j,
                    UUID '12151fd2-7586-11e9-8f9e-2a86e4085a59' AS u, ROW(ARRAY[k, NULL], MAP(ARRAY['é', 'a'], ARRAY[k, 2])) AS nested
                FROM t
                """,
                "REFRESH MATERIALIZED VIEW mv");
        String columns = "SELECT k, b, i, r, d, n, c, z, days, j, u, nested FROM ";
        schema.assertSameRows(columns + FEED.formatted("mv"), columns + "mv");

        execute("CREATE MATERIALIZED VIEW variants AS SELECT CAST(JSON '{\"b\": [1, \"x\", null], \"a\": {\"c\": true}}' AS variant) AS v FROM t WHERE k = 1",
                "REFRESH MATERIALIZED VIEW variants");
        schema.assertSameRows("SELECT CAST(v AS json) FROM " + FEED.formatted("variants"), "SELECT CAST(v AS json) FROM variants");
    }

    @Test
    void testManySplits()
    {
        execute("CREATE TABLE t AS SELECT * FROM tpch.tiny.orders");
        String checksum = "SELECT count(*), checksum(ROW(orderkey, totalprice, orderdate, comment)) FROM ";
        schema.assertSameRows(checksum + FEED.formatted("t"), checksum + "t");
        assertThat(schema.column("SELECT orderkey FROM %s LIMIT 1".formatted(FEED.formatted("t")))).hasSize(1);
    }

    @Test
    void testAccessRules()
            throws URISyntaxException
    {
        String rules = Path.of(Resources.getResource("security/rules.json").toURI()).toString();
        schema.trino().createCatalog("guarded_feeds", ImmutableMap.of("iceberg.security", "FILE", "security.config-file", rules));
        TestingSchema guarded = schema.inCatalog("guarded_feeds");
        TestingSchema owner = guarded.asUser("owner");
        TestingSchema reader = guarded.asUser("reader");
        TestingSchema neighbor = guarded.asUser("neighbor");
        execute("CREATE TABLE staff (name varchar, office varchar, passport integer)",
                "INSERT INTO staff VALUES ('Ada', 'north', 1), ('Bo', 'south', 2), ('Cy', 'hidden', 3)");
        guarded.execute("CREATE MATERIALIZED VIEW v AS SELECT name AS k, office, passport AS v FROM staff", "REFRESH MATERIALIZED VIEW v");

        assertThat(changes(reader, FEED.formatted("v"))).containsExactly("Ada 1 1");
        assertThat(owner.column("SELECT name FROM " + FEED.formatted("staff"))).containsExactlyInAnyOrder("A", "B");
        owner.assertFails("SELECT name FROM %s WHERE passport = 1".formatted(FEED.formatted("staff"))).hasErrorCode(PERMISSION_DENIED);
        neighbor.assertFails("SELECT 1 FROM " + FEED.formatted("v")).hasErrorCode(PERMISSION_DENIED);

        // A change that the mask and the denied column hide is none
        acknowledge("staff");
        execute("UPDATE staff SET name = 'Al', passport = 9 WHERE name = 'Ada'");
        assertThat(owner.column("SELECT name FROM " + FEED.formatted("staff"))).isEmpty();

        long snapshot = acknowledge("v");
        reader.execute("CALL system.acknowledge('${schema}.v', 'own', %s)".formatted(snapshot));
        reader.assertFails("CALL system.acknowledge('${schema}.v', 'c', NULL)").hasErrorCode(PERMISSION_DENIED);
        neighbor.assertFails("CALL system.acknowledge('${schema}.v', 'other', %s)".formatted(snapshot)).hasErrorCode(PERMISSION_DENIED);
        assertThat(reader.column("SELECT consumer FROM system.consumers WHERE schema_name = '${schema}'")).containsExactly("c", "own");

        guarded.execute("REFRESH MATERIALIZED VIEW v", "ALTER MATERIALIZED VIEW v SET AUTHORIZATION owner");
        owner.assertFails("SELECT * FROM TABLE(system.changes('${schema}.v', %s))".formatted(snapshot))
                .hasErrorCode(PERMISSION_DENIED)
                .hasMessageContaining("earlier owner");
    }

    @Test
    void testMistakes()
    {
        execute("CREATE TABLE t AS SELECT 1 AS k", "CREATE VIEW plain AS TABLE t");
        schema.assertFails("SELECT * FROM " + FEED.formatted("missing")).hasErrorCode(TABLE_NOT_FOUND);
        schema.assertFails("SELECT * FROM " + FEED.formatted("plain")).hasErrorCode(NOT_SUPPORTED);
        schema.assertFails("CALL system.acknowledge('${schema}.t', '', 1)").hasErrorCode(INVALID_PROCEDURE_ARGUMENT);

        acknowledge("t");
        execute("CREATE OR REPLACE TABLE t AS SELECT 1 AS k");
        assertThat(schema.column("SELECT k FROM " + FEED.formatted("t"))).isEmpty();
        execute("CREATE OR REPLACE TABLE t AS SELECT 'one' AS k");
        schema.assertFails("SELECT * FROM " + FEED.formatted("t")).hasErrorCode(NOT_SUPPORTED).hasMessageContaining("another type");
    }

    private long acknowledge(String relation)
    {
        long snapshot = (long) schema.value("SELECT DISTINCT \"$snapshot\" FROM " + FEED.formatted(relation));
        execute("CALL system.acknowledge('${schema}.%s', 'c', %s)".formatted(relation, snapshot));
        return snapshot;
    }

    private void tidyLater()
    {
        schema.trino().clock().whileAhead(Duration.ofDays(2), () -> execute("CALL system.tidy('${schema}.mv')"));
    }

    private static List<Object> changes(TestingSchema session, String feed)
    {
        return session.column("SELECT format('%s %s %s', k, v, \"$weight\") FROM " + feed + " ORDER BY 1");
    }
}
