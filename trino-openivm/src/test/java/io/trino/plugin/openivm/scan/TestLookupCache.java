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
package io.trino.plugin.openivm.scan;

import com.google.common.collect.ImmutableMap;
import io.trino.plugin.openivm.testing.AbstractTestInSchema;
import io.trino.plugin.openivm.testing.TestingSchema;
import org.junit.jupiter.api.Test;

import java.util.List;

import static org.assertj.core.api.Assertions.assertThat;

final class TestLookupCache
        extends AbstractTestInSchema
{
    @Test
    void testOtherKeysOfKnownPagesReadNoColumn()
    {
        // Too large for Trino to read it whole when it opens it
        execute("CREATE TABLE users AS SELECT n AS id, to_hex(sha512(to_big_endian_64(n))) AS name FROM TABLE(sequence(1, 80000)) AS t (n)",
                "CREATE TABLE visits (id bigint)",
                "CREATE MATERIALIZED VIEW v AS SELECT id, name FROM visits JOIN users USING (id)");
        schema.check("v");
        long first = bytesToLookUp(schema, 40_000);
        assertThat(bytesToLookUp(schema, 40_001)).isLessThan(first / 10);

        String catalog = "uncached_" + schema.name();
        schema.trino().createCatalog(catalog, ImmutableMap.of("openivm.lookup-cache.max-size", "0B", "openivm.source-catalogs", "openivm"));
        bytesToLookUp(schema.inCatalog(catalog), 40_002);
        assertThat(bytesToLookUp(schema.inCatalog(catalog), 40_003)).isGreaterThan(first / 2);
    }

    @Test
    void testKnownPagesUnderOtherKeysDeletesAndTypes()
    {
        for (String format : List.of("PARQUET", "ORC", "AVRO")) {
            execute(
                    """
                    CREATE OR REPLACE TABLE t WITH (format = '%s') AS
                    SELECT n AS k, CAST(n AS integer) AS narrow, nullif(n %% 3, 0) AS nullable, -1e0 / n AS fraction, format('tag %%s', n %% 5) AS tag,
                        ARRAY[n, NULL] AS list, CAST(ROW(n, 'x') AS row(a bigint, b varchar)) AS s
                    FROM TABLE(sequence(1, 20000)) AS t (n)""".formatted(format),
                    "CREATE OR REPLACE TABLE wanted (k bigint)",
                    "CREATE OR REPLACE MATERIALIZED VIEW v AS SELECT t.*, s.a FROM wanted JOIN t ON t.k = wanted.k");
            schema.refresh("v", "full");
            for (int round = 0; round < 2; round++) {
                execute("INSERT INTO wanted SELECT n + %s FROM UNNEST(ARRAY[1, 100, 9000, 19990]) AS t (n)".formatted(round),
                        "DELETE FROM t WHERE k IN (101, 9000 + %s)".formatted(round));
                assertIncremental("v");
            }

            execute("ALTER TABLE t ALTER COLUMN narrow SET DATA TYPE bigint",
                    "ALTER TABLE t DROP COLUMN nullable",
                    "ALTER TABLE t ADD COLUMN nullable bigint",
                    "CREATE OR REPLACE MATERIALIZED VIEW v AS SELECT t.* FROM wanted JOIN t ON t.k = wanted.k");
            schema.check("v");
            execute("INSERT INTO wanted VALUES 5, 9005");
            assertIncremental("v");
        }
    }

    private long bytesToLookUp(TestingSchema refresher, long id)
    {
        execute("INSERT INTO visits VALUES " + id);
        long bytes = schema.statementsDuring("v", () -> refresher.refresh("v", "incremental")).stream()
                .mapToLong(statement -> schema.trino().finalStatistics(statement.getQueryId()).getPhysicalInputDataSize().toBytes())
                .sum();
        schema.assertMatchesQuery("v");
        return bytes;
    }
}
