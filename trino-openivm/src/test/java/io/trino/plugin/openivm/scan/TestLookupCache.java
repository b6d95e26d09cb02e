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
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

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

    @Test
    void testKnownPagesNeedNoFileOnceTheOwnerHasReadIt()
            throws IOException
    {
        String catalog = "without_file_cache_" + schema.name();
        schema.trino().createCatalog(catalog, ImmutableMap.of("iceberg.metadata-cache.enabled", "false", "openivm.source-catalogs", "openivm"));
        TestingSchema lookups = schema.inCatalog(catalog);
        String query = "AS SELECT id, name FROM visits JOIN users USING (id)";
        lookups.execute(
                "CREATE TABLE users AS SELECT n AS id, format('user %s', n) AS name FROM TABLE(sequence(1, 30000)) AS t (n)",
                "CREATE TABLE visits (id bigint)",
                "CREATE MATERIALIZED VIEW v " + query);
        lookups.asUser("other").execute("CREATE MATERIALIZED VIEW others " + query);
        lookups.check("v");
        lookups.check("others");
        bytesToLookUp(lookups, 20_000);
        bytesToLookUp(lookups, 20_001);

        Path file = schema.trino().localFile((String) schema.value("SELECT file_path FROM \"users$files\""));
        Path away = Files.move(file, file.resolveSibling("away"));
        execute("INSERT INTO visits VALUES 20002");
        lookups.refresh("v", "incremental");
        assertThatThrownBy(() -> lookups.asUser("other").refresh("others", "incremental")).hasMessageContaining(file.getFileName().toString());
        execute("INSERT INTO visits VALUES 29000");
        assertThatThrownBy(() -> lookups.refresh("v", "incremental")).hasMessageContaining(file.getFileName().toString());

        Files.move(away, file);
        lookups.checkIncremental("v");
        lookups.checkIncremental("others");
    }

    @ParameterizedTest
    @ValueSource(ints = {128, 1000, 8192})
    void testRandomLookupsInKnownAndUnknownPages(int pageRows)
    {
        String catalog = "pages_%s_%s".formatted(pageRows, schema.name());
        schema.trino().createCatalog(catalog, ImmutableMap.of(
                "parquet.max-read-block-row-count", String.valueOf(pageRows),
                // Pages shrink once the wide column is decoded
                "parquet.max-read-block-size", "64kB",
                "parquet.writer.row-group-max-row-count", "12000",
                "openivm.source-catalogs", "openivm"));
        TestingSchema lookups = schema.inCatalog(catalog);
        lookups.execute(
                """
                CREATE TABLE t WITH (partitioning = ARRAY['part']) AS
                SELECT n AS k, n / 25000 AS part, n * 7919 % 30011 AS scattered, to_hex(sha512(to_big_endian_64(n))) AS wide FROM TABLE(sequence(1, 30000)) AS t (n)""",
                "CREATE TABLE wanted (k bigint)",
                "CREATE MATERIALIZED VIEW sorted AS SELECT t.* FROM wanted JOIN t ON t.k = wanted.k",
                "CREATE MATERIALIZED VIEW unsorted AS SELECT t.k, part FROM wanted JOIN t ON scattered = wanted.k WHERE t.k > 100",
                "CREATE MATERIALIZED VIEW mirror AS TABLE t");
        TestingSchema byRowGroup = lookups.with(session -> session.setCatalogSessionProperty(catalog, "max_split_size", "100kB"));
        List<String> views = List.of("sorted", "unsorted", "mirror");
        views.forEach(lookups::refresh);

        Random random = new Random(pageRows);
        for (int round = 0; round < 5; round++) {
            List<String> keys = random.ints(6, 1, 30_000).mapToObj(String::valueOf).toList();
            lookups.execute(
                    "INSERT INTO wanted VALUES %s, %s".formatted(String.join(", ", keys), round + 1),
                    "DELETE FROM t WHERE k = %s OR scattered = %s".formatted(keys.getFirst(), keys.getLast()));
            views.forEach(lookups::checkIncremental);
            byRowGroup.assertSameRows("SELECT mirror.* FROM mirror JOIN wanted ON mirror.k = wanted.k", "TABLE sorted");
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
