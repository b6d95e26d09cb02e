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
import com.google.common.collect.Maps;
import io.trino.execution.QueryStats;
import io.trino.plugin.openivm.handle.TableVersion;
import io.trino.plugin.openivm.testing.AbstractTestInSchema;
import io.trino.plugin.openivm.testing.ForeignWriter;
import io.trino.plugin.openivm.testing.TestingSchema;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

import static com.google.common.collect.Iterables.getOnlyElement;
import static io.openivm.state.diff.Snapshots.current;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

final class TestKeyPruning
        extends AbstractTestInSchema
{
    private static final int ROWS = 100_000;
    // Each grows with n
    private static final Map<String, String> KEYS = ImmutableMap.<String, String>builder()
            .put("name", "'Customer#' || lpad(CAST(n AS varchar), 9, '0')")
            .put("id", "to_big_endian_64(n) || sha1(to_big_endian_64(n))")
            .put("guid", "CAST(format('%08x-0000-4000-%04x-000000000000', n * 40000, n * 7919 % 65536) AS uuid)")
            .put("at", "date_add('minute', n, TIMESTAMP '2020-01-01 00:00:00.000001 UTC')")
            .put("wide", "CAST(n AS decimal(38, 0))")
            .put("s.inner.k", "n")
            .buildOrThrow();

    @Test
    void testLookupSkipsPagesByEachKindOfKey()
    {
        String columns = KEYS.entrySet().stream()
                .filter(key -> !key.getKey().contains("."))
                .map(key -> "%s \"%s\"".formatted(key.getValue(), key.getKey()))
                .collect(joining(", "));
        execute(
                """
                CREATE TABLE t WITH (sorted_by = ARRAY['n']) AS
                SELECT n, %s, IF(n <> 7, CAST(ROW('x', ROW(n)) AS row(other varchar, "inner" row(k bigint)))) s FROM TABLE(sequence(1, %s)) t(n)
                """.formatted(columns, ROWS));
        KEYS.forEach((key, value) -> {
            String join = "SELECT t.n FROM %s t JOIN (SELECT %s changed FROM %s) ON t.\"%s\" = changed";
            String path = key.replace(".", "\".\"");
            String learning = join.formatted(rows("t"), value, numbers("1, " + ROWS), path);
            assertThat(asRefresh().column(learning)).as(key).containsExactlyInAnyOrder(1L, (long) ROWS);
            String lookup = join.formatted(rows("t"), value, numbers("8, 99999"), path);
            assertThat(asRefresh().column(lookup)).as(key).containsExactlyInAnyOrder(8L, 99999L);
            assertThat(reads(lookup).getPhysicalInputPositions()).as(key).isLessThan(ROWS / 3);
        });
        assertThat(schema.column("SELECT n FROM %s WHERE s.\"inner\".k IS NULL".formatted(rows("t")))).containsExactly(7L);
    }

    @Test
    void testLookupSkipsPagesThatMixDistantKeys()
    {
        // As if three scans had fed the writer in turn. Each page then has keys from both ends
        execute(
                """
                CREATE TABLE t WITH (sorted_by = ARRAY['place']) AS
                SELECT place, nullif(n, 7) n, format('order %09d', n) name
                FROM (SELECT place, place / 1000 % 3 * 1000000 + place / 3000 * 1000 + place % 1000 n FROM TABLE(sequence(0, 299999)) t(place))
                """);
        for (String key : List.of("n", "name")) {
            String value = key.equals("n") ? "n" : "format('order %09d', n)";
            String join = "SELECT t.n FROM %s t JOIN (SELECT %s changed FROM %s) ON t.%s = changed";
            assertThat(asRefresh().column(join.formatted(rows("t"), value, numbers("0, 2099999"), key))).containsExactlyInAnyOrder(0L, 2099999L);
            for (long wanted : List.of(1L, 8191L, 1_000_000L, 1_050_500L, 2_002_730L, 2_099_999L)) {
                String lookup = join.formatted(rows("t"), value, numbers(wanted + ", 1500000"), key);
                assertThat(asRefresh().column(lookup)).as(key).containsExactly(wanted);
                assertThat(reads(lookup).getPhysicalInputPositions()).as("%s %s", key, wanted).isLessThan(20_000);
            }
        }
    }

    @Test
    void testStoredKeyPrunesWhereAComputedOneCannot()
    {
        execute("CREATE TABLE users AS SELECT n id, 'User' || to_hex(md5(to_big_endian_64(n))) email FROM TABLE(sequence(1, %s)) t(n)".formatted(ROWS),
                "CREATE TABLE visits AS SELECT upper(email) email FROM users WHERE id < 3");
        String view = "CREATE MATERIALIZED VIEW %1$s WITH (state_choices = 'stored_keys=%1$s') AS " +
                "SELECT id FROM visits v JOIN users u ON lower(trim(u.email)) = lower(v.email)";
        Map<String, Long> rowsRead = Maps.toMap(List.of("always", "never"), choice -> {
            execute(view.formatted(choice));
            schema.refresh(choice);
            execute("INSERT INTO visits SELECT upper(email) FROM users WHERE id = 7");
            schema.refresh(choice);
            execute("INSERT INTO visits SELECT upper(email) FROM users WHERE id = 77");
            long rows = schema.statementsDuring(choice, () -> schema.refresh(choice, "incremental")).stream()
                    .mapToLong(statement -> schema.trino().finalStatistics(statement.getQueryId()).getPhysicalInputPositions())
                    .sum();
            schema.check(choice);
            return rows;
        });
        assertThat(rowsRead.get("always")).isLessThan(ROWS / 3);
        assertThat(rowsRead.get("never")).isGreaterThan(ROWS);
    }

    @Test
    void testNullKeysAreLookedForOnlyOnceSomeAreStored()
    {
        execute("CREATE TABLE t AS SELECT n k, n % 7 v FROM TABLE(sequence(0, 8999)) t(n)",
                "CREATE MATERIALIZED VIEW sums AS SELECT k, sum(v) total FROM t GROUP BY k",
                "CREATE MATERIALIZED VIEW copy AS SELECT k, v FROM t");
        List.of("sums", "copy").forEach(schema::refresh);

        execute("UPDATE t SET k = NULL WHERE k IN (1, 2)");
        List.of("sums", "copy").forEach(view -> assertThat(updateOf(view)).doesNotContain("UNION ALL"));
        execute("DELETE FROM t WHERE v = 2 AND k IS NULL", "UPDATE t SET v = 9 WHERE k = 0");
        List.of("sums", "copy").forEach(view -> assertThat(updateOf(view)).contains("UNION ALL"));
    }

    @Test
    void testRowsAreTestedAgainstTextKeys()
    {
        execute(
                """
                CREATE TABLE t AS
                SELECT n, IF(n % 11 <> 0, to_hex(md5(to_big_endian_64(n % 500)))) hashed, CAST(n % 500 AS varchar) short,
                    rpad('', 70, 'x') || CAST(n % 500 AS varchar) || rpad('', 9, 'y') middle
                FROM TABLE(sequence(1, 5000)) t(n)
                """);
        for (String key : List.of("hashed", "short", "middle")) {
            String join = "SELECT t.n FROM %%s t JOIN (SELECT %1$s FROM iceberg.${schema}.t WHERE n IN (3, 11, 499)) o ON t.%1$s = o.%1$s".formatted(key);
            asRefresh().assertSameRows(join.formatted(rows("t")), join.formatted("iceberg.${schema}.t"));
            assertThat(reads(join.formatted(rows("t"))).getProcessedInputPositions()).as(key).isLessThan(5000 + 50);
        }
    }

    @Test
    void testFilesArePrunedByUuidsFieldsAndDatesOfInstants()
    {
        execute("CREATE TABLE t (id uuid, s row(k bigint), \"at\" timestamp(6) with time zone)");
        List<String> digits = List.of("1", "7", "8", "f");
        for (int file = 0; file < digits.size(); file++) {
            execute("INSERT INTO t VALUES (UUID '%s0000000-0000-0000-f000-000000000000', ROW(%s), TIMESTAMP '202%2$s-01-01 23:00:00 UTC')"
                    .formatted(digits.get(file), file));
        }
        long all = reads("SELECT * FROM " + rows("t")).getPhysicalInputDataSize().toBytes();
        for (String predicate : List.of(
                "id = UUID '80000000-0000-0000-f000-000000000000'",
                "s.k = 2",
                "s.k = 2 OR s.k IS NULL",
                "date(\"at\") = DATE '2022-01-01'",
                "date_trunc('month', \"at\") = TIMESTAMP '2022-01-01 00:00:00 UTC'",
                "year(\"at\") = 2022")) {
            String query = "SELECT s.k, id, \"at\" FROM %s WHERE %s".formatted(rows("t"), predicate);
            assertThat(schema.query(query).getMaterializedRows()).as(predicate).extracting(row -> row.getField(0)).containsExactly(2L);
            assertThat(reads(query).getPhysicalInputDataSize().toBytes()).as(predicate).isLessThan(all / 3);
        }
    }

    @Test
    void testDateOfInstantInAnotherZoneIsNotPruned()
    {
        execute("CREATE TABLE t AS SELECT TIMESTAMP '2020-01-01 23:00:00 UTC' utc",
                "CREATE MATERIALIZED VIEW v AS SELECT utc AT TIME ZONE 'Asia/Tokyo' tokyo FROM t");
        schema.refresh("v");
        assertThat(schema.value("SELECT count(*) FROM v WHERE date(tokyo) = DATE '2020-01-02'")).isEqualTo(1L);
    }

    @Test
    void testEqualityDeletesAreResolvedOnce()
            throws IOException
    {
        execute("CREATE TABLE t WITH (sorted_by = ARRAY['k']) AS SELECT k, k %% 1000 v FROM TABLE(sequence(1, %s)) t(k)".formatted(ROWS));
        ForeignWriter writer = new ForeignWriter(schema, "t");
        OptionalLong start = current(writer.table());
        upsert(writer, 5);
        OptionalLong middle = current(writer.table());
        upsert(writer, ROWS);
        String changes = "SELECT k * \"$weight\" FROM t FOR VERSION AS OF '%s'";
        String both = changes.formatted(new TableVersion.Changes(start, current(writer.table())).text());

        assertThat(reads(both).getPhysicalInputPositions()).isGreaterThan(ROWS);
        // So are the values of the removed rows
        assertThat(reads(both).getPhysicalInputPositions()).isLessThan(10);
        assertThat(schema.column(both)).containsExactlyInAnyOrder(-5L, 5L, (long) -ROWS, (long) ROWS);
        // Found together, the positions of each delete file are known by themselves
        String first = changes.formatted(new TableVersion.Changes(start, middle).text());
        assertThat(reads(first).getPhysicalInputPositions()).isLessThan(100);
        assertThat(schema.column(both.replace("k *", "v *"))).containsExactlyInAnyOrder(-5L, -1L, 0L, -1L);
        assertThat(schema.column(first)).containsExactlyInAnyOrder(-5L, 5L);

        // A new delete file is looked for only where its keys may be
        OptionalLong before = current(writer.table());
        upsert(writer, 50_000);
        assertThat(reads(changes.formatted(new TableVersion.Changes(before, current(writer.table())).text())).getPhysicalInputPositions()).isLessThan(ROWS / 2);
        writer.table().newRowDelta().addDeletes(writer.equalityDeletes("v", 5, 999)).commit();
        schema.assertSameRows("SELECT count(*), sum(k), sum(v) FROM " + rows("t"), "SELECT count(*), sum(k), sum(v) FROM iceberg.${schema}.t");
    }

    private String updateOf(String view)
    {
        return getOnlyElement(schema.statementsDuring(view, () -> assertIncremental(view))).getQuery();
    }

    private static void upsert(ForeignWriter writer, long key)
            throws IOException
    {
        writer.table().newRowDelta().addDeletes(writer.equalityDeletes("k", key)).addRows(writer.rows(key, -1)).commit();
    }

    private static String numbers(String list)
    {
        return "(SELECT n FROM UNNEST(ARRAY[%s]) t(m), LATERAL (SELECT m + CAST(rand() / 10 AS bigint) n))".formatted(list);
    }

    private String rows(String table)
    {
        return "(SELECT * FROM %s FOR VERSION AS OF '%s')".formatted(table, new TableVersion.Snapshot(current(new ForeignWriter(schema, table).table())).text());
    }

    private QueryStats reads(String sql)
    {
        return schema.trino().finalStatistics(schema.trino().queryRunner().executeWithPlan(asRefresh().session(), sql.replace("${schema}", schema.name())).queryId());
    }

    private TestingSchema asRefresh()
    {
        return schema.with(session -> session
                .setSystemProperty("join_reordering_strategy", "NONE")
                .setSystemProperty("join_distribution_type", "BROADCAST"));
    }
}
