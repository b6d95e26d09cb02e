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
import com.google.common.collect.Lists;
import io.trino.plugin.openivm.testing.AbstractTestInSchema;
import io.trino.testing.MaterializedRow;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

final class TestStoredTypes
        extends AbstractTestInSchema
{
    private static final List<String> VALUES = ImmutableList.of(
            "true",
            "TINYINT '-128'",
            "SMALLINT '32767'",
            "2147483647",
            "BIGINT '-9223372036854775808'",
            "IF(k = 1, REAL '0.0', REAL '-0.0')",
            "CASE k WHEN 1 THEN 0e0 WHEN 2 THEN -0e0 ELSE nan() END",
            "-infinity()",
            "DECIMAL '-1.5'",
            "DECIMAL '1234567890123456789012345678.0123456789'",
            "NUMBER '1e100'",
            "CAST('ż ' AS varchar(3))",
            "CAST('a' AS char(3))",
            "''",
            "X'00FF'",
            "JSON '{\"a\": [1, null]}'",
            "DATE '0001-01-01'",
            "TIME '23:59:59'",
            "TIME '23:59:59.999999999999'",
            "TIME '00:00:00.123 -08:30'",
            "TIME '23:59:59.123456789012 +14:00'",
            "TIMESTAMP '1969-12-31 23:59:58.123'",
            "TIMESTAMP '1901-01-01 00:00:00.123456789012'",
            "TIMESTAMP '1960-06-01 01:02:03.456 Asia/Kathmandu'",
            "TIMESTAMP '2024-10-27 02:30:00.123456 UTC'",
            "TIMESTAMP '2024-10-27 02:30:00.123456789012 -03:15'",
            "INTERVAL '-1 02:03:04.567' DAY TO SECOND",
            "INTERVAL '1-2' YEAR TO MONTH",
            "UUID '12151fd2-7586-11e9-8f9e-2a86e4085a59'",
            "IPADDRESS '2001:db8::1'",
            "ARRAY[]",
            "ARRAY[TINYINT '1', NULL]",
            "ARRAY[ARRAY[TIMESTAMP '2020-01-01 00:00:00 Europe/Warsaw', NULL], NULL]",
            "ROW(1, 'a', NULL)",
            "CAST(ROW(1, ROW(JSON '1'), 2) AS ROW(\"A b\" smallint, x ROW(json), \"y.z\" bigint))",
            "CAST(ROW(1, 'a') AS ROW(\"Upper\" bigint, lower varchar(1)))",
            "MAP(ARRAY['z', 'a', 'm'], ARRAY[INTERVAL '1' DAY, NULL, INTERVAL '2' DAY])",
            "MAP(ARRAY[TIME '02:00:00 +01:00', TIME '01:00:00 +02:00'], ARRAY[ROW(-0e0), NULL])");

    @ParameterizedTest
    @ValueSource(strings = {"PARQUET", "ORC"})
    void testRoundTrip(String format)
    {
        String query = IntStream.range(0, VALUES.size())
                .mapToObj(i -> "IF(k < 4, %s) c%s".formatted(VALUES.get(i), i))
                .collect(joining(", ", "SELECT k, ", " FROM t"));
        execute("CREATE TABLE t AS SELECT * FROM (VALUES 1, 2, 3, 4) t(k)", "CREATE MATERIALIZED VIEW v WITH (format = '%s') AS %s".formatted(format, query));
        schema.refresh("v");
        assertSameText(query);

        execute("DELETE FROM t WHERE k = 3", "INSERT INTO t VALUES 0, 5");
        schema.refresh("v", "incremental");
        assertSameText(query);
    }

    @Test
    void testAvroRefusesMaps()
    {
        schema.assertFails("CREATE MATERIALIZED VIEW v WITH (format = 'AVRO') AS SELECT ARRAY[MAP(ARRAY['a'], ARRAY[1])] m")
                .hasMessageContaining("Format AVRO does not keep the order of a map's entries");
    }

    @Test
    void testSketchesAndVariants()
    {
        execute("CREATE TABLE t AS SELECT * FROM (VALUES 1, 2, 3) t(k)",
                "CREATE MATERIALIZED VIEW v AS SELECT approx_set(k) h, qdigest_agg(k) q, tdigest_agg(k) d, make_set_digest(k) s, CAST(JSON '{\"a\": 1}' AS variant) x FROM t");
        schema.refresh("v");
        execute("INSERT INTO t VALUES 4, 5");
        schema.refresh("v", "incremental");
        schema.assertSameRows(
                "SELECT cardinality(h), value_at_quantile(q, 1), value_at_quantile(d, 1), cardinality(s), CAST(x AS json) FROM v",
                "VALUES (BIGINT '5', BIGINT '5', 5e0, BIGINT '5', JSON '{\"a\": 1}')");
    }

    @Test
    void testPredicatesOnConvertedColumns()
    {
        String query =
                """
                SELECT CAST(k AS tinyint) n, CAST(chr(97 + k) AS varchar(1)) s, CAST(chr(97 + k) AS char(2)) c,
                    TIMESTAMP '2020-01-01 00:00:00.000000500 Asia/Tokyo' + k * INTERVAL '1' DAY z,
                    TIMESTAMP '2020-01-01 00:00:00' + k * INTERVAL '1' DAY ts
                FROM t""";
        execute("CREATE TABLE t AS SELECT * FROM (VALUES 1, 2, 3, NULL) t(k)", "CREATE MATERIALIZED VIEW v WITH (partitioning = ARRAY['day(z)']) AS " + query);
        schema.refresh("v");
        for (String predicate : ImmutableList.of(
                "n > 2",
                "s = 'd'",
                "ts > TIMESTAMP '2020-01-03 00:00:00.5'",
                "z > TIMESTAMP '2020-01-04 00:00:00.000000499 Asia/Tokyo'",
                "z < TIMESTAMP '2020-01-02 00:00:00.000000501 Asia/Tokyo'",
                "z IS NULL")) {
            schema.assertSameRows("SELECT * FROM v WHERE " + predicate, "SELECT * FROM (%s) WHERE %s".formatted(query, predicate));
            assertThat(rowsRead("SELECT * FROM v WHERE " + predicate)).as(predicate).isLessThanOrEqualTo(2);
        }
        assertThat(schema.value("SELECT count(*) FROM v WHERE c = CHAR 'b '")).isEqualTo(1L);
        assertThat(schema.value("SELECT count(*) FROM iceberg.${schema}.v WHERE z = TIMESTAMP '2020-01-01 15:00:00 UTC'")).isEqualTo(1L);
    }

    private long rowsRead(String sql)
    {
        return schema.query(sql).getStatementStats().orElseThrow().getProcessedRows();
    }

    // Text shows what equality hides: zones, signed zeros and the order of a map's entries
    private void assertSameText(String query)
    {
        assertThat(schema.query("SELECT * FROM v").getTypes()).isEqualTo(schema.query(query).getTypes());
        assertThat(schema.query("SELECT * FROM v ORDER BY k").getMaterializedRows().stream().map(TestStoredTypes::text))
                .containsExactlyElementsOf(Lists.transform(schema.query(query + " ORDER BY k").getMaterializedRows(), TestStoredTypes::text));
        assertThat(schema.column("SELECT map_keys(c%s) FROM v WHERE k = 1".formatted(VALUES.size() - 2))).containsExactly(ImmutableList.of("z", "a", "m"));
    }

    private static String text(MaterializedRow row)
    {
        return Arrays.deepToString(row.getFields().toArray());
    }
}
