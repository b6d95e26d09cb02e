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
package io.openivm.tests.conformance;

import io.openivm.server.client.SqlClient;
import io.openivm.tests.SalesView;
import io.openivm.tests.SharedCluster;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

import static io.openivm.tests.conformance.Metastore.REST;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;
import static org.junit.jupiter.api.parallel.ExecutionMode.SAME_THREAD;

/**
 * Spark and PyIceberg write the sources of views, and read the views, through a REST catalog.
 */
@Isolated
@Execution(SAME_THREAD)
@TestInstance(PER_CLASS)
@EnabledIfSystemProperty(named = "openivm.engines", matches = "true")
final class TestSparkAndPyIceberg
{
    private static final String SALES = "SELECT id, id %% 10 AS store, id %% 7 AS amount FROM range(%s, %s)";

    private SqlClient client;
    private Engine spark;
    private Engine python;

    @BeforeAll
    void start()
            throws Exception
    {
        int port = Metastores.get().require(REST).port();
        spark = new Engine("spark", port);
        python = new Engine("pyiceberg", port);
        client = SharedCluster.get().connect();
    }

    @AfterAll
    void stop()
            throws IOException
    {
        client.close();
        spark.close();
        python.close();
    }

    @ParameterizedTest
    @CsvSource({"copy-on-write, 2", "merge-on-read, 2", "merge-on-read, 3"})
    void testSparkWrites(String mode, int formatVersion)
            throws IOException
    {
        SalesView view = inNewSchema("spark_%s_%s".formatted(mode.replace('-', '_'), formatVersion));
        String table = view.schema() + ".sales";
        spark.run(("CREATE TABLE lake.%1$s USING iceberg PARTITIONED BY (bucket(2, store)) " +
                "TBLPROPERTIES ('format-version' = '%2$s', 'write.delete.mode' = '%3$s', 'write.update.mode' = '%3$s', 'write.merge.mode' = '%3$s') AS %4$s")
                .formatted(table, formatVersion, mode, SALES.formatted(0, 1000)));
        view.createView();
        view.refresh("auto");

        List<String> changes = List.of(
                "INSERT INTO lake.{} " + SALES.formatted(1000, 1100),
                "DELETE FROM lake.{} WHERE id % 50 = 3",
                "UPDATE lake.{} SET amount = amount + 5, store = 4 WHERE id % 40 = 17",
                "MERGE INTO lake.{} t USING (%s) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET amount = 9 WHEN NOT MATCHED THEN INSERT *"
                        .formatted(SALES.formatted(1090, 1120)),
                "CALL lake.system.rewrite_position_delete_files(table => '{}', options => map('rewrite-all', 'true'))",
                "CALL lake.system.rewrite_data_files(table => '{}', options => map('rewrite-all', 'true'))",
                "CALL lake.system.rewrite_manifests('{}')",
                "INSERT OVERWRITE lake.{} " + SALES.formatted(0, 900));
        for (String change : changes) {
            spark.run(change.replace("{}", table));
            view.assertRefreshesIncrementally();
        }

        // A compaction between two changes, within one refresh
        for (String change : List.of(changes.get(1), changes.get(5), changes.get(2))) {
            spark.run(change.replace("{}", table));
        }
        view.assertRefreshesIncrementally();
        assertEnginesRead(view);
    }

    /**
     * Such files have no field ids, and lack the column that they are partitioned by.
     */
    @ParameterizedTest
    @ValueSource(strings = {"parquet", "orc"})
    void testSparkMigratesFiles(String format, @TempDir Path directory)
            throws IOException
    {
        SalesView view = inNewSchema("migrated_" + format);
        spark.run(("CREATE TABLE lake.%s.sales (id bigint, store bigint, amount bigint) USING iceberg PARTITIONED BY (store) " +
                "TBLPROPERTIES ('write.delete.mode' = 'merge-on-read')").formatted(view.schema()));
        view.createView();

        for (int batch = 0; batch < 2; batch++) {
            String legacy = "%s_%s".formatted(format, batch);
            Path files = directory.resolve(legacy);
            spark.run("CREATE TABLE spark_catalog.default.%s USING %s PARTITIONED BY (store) LOCATION 'file://%s' AS %s"
                    .formatted(legacy, format, files, SALES.formatted(batch * 1000, batch * 1000 + 1000)));
            spark.run("CALL lake.system.add_files(table => '%s.sales', source_table => '`%s`.`file://%s`')".formatted(view.schema(), format, files));
            view.refresh(batch == 0 ? "auto" : "incremental");
            view.assertCurrent();
        }
        spark.run("DELETE FROM lake.%s.sales WHERE id %% 50 = 3 OR store = 7".formatted(view.schema()));
        view.assertRefreshesIncrementally();
        assertEnginesRead(view);
    }

    @Test
    void testPyIcebergWrites(@TempDir Path directory)
            throws IOException
    {
        SalesView view = inNewSchema("pyiceberg");
        python.run("lake.create_table('pyiceberg.sales', SALES).append(sales(range(1000)))");
        view.createView();
        view.refresh("auto");

        Path loose = directory.resolve("loose.parquet");
        python.run("pyarrow.parquet.write_table(sales(range(2000, 2100)), '%s')".formatted(loose));
        for (String change : List.of(
                "append(sales(range(1000, 1100)))",
                "delete('store = 3 AND id > 500')",
                "overwrite(sales(range(50), extra=2), 'id < 80')",
                "upsert(sales(range(1090, 1120), extra=3), join_cols=['id'])",
                "add_files(['file://%s'])".formatted(loose),
                "delete('id > 2050')")) {
            python.run("lake.load_table('pyiceberg.sales')." + change);
            view.assertRefreshesIncrementally();
        }
        assertEnginesRead(view);
    }

    @Test
    void testSparkCompactsTheView()
            throws IOException
    {
        SalesView view = SalesView.create(client, REST.catalog(), "compacted_by_spark");
        view.insert();
        view.refresh("incremental");

        spark.run("CALL lake.system.rewrite_data_files(table => 'compacted_by_spark.totals', options => map('rewrite-all', 'true'))");

        view.insert();
        view.assertRefreshesIncrementally();
    }

    private SalesView inNewSchema(String schema)
    {
        client.execute("CREATE SCHEMA %s.%s".formatted(REST.catalog(), schema));
        return new SalesView(client, REST.catalog(), schema);
    }

    /**
     * Spark's own answer to the query is the oracle here, so that a fault in how Trino reads a source shows too.
     */
    private void assertEnginesRead(SalesView view)
            throws IOException
    {
        List<List<Object>> expected = spark.run(view.query().replace(view.catalog(), "lake"));
        assertThat(view.storedRows()).containsExactlyInAnyOrderElementsOf(expected);
        assertThat(spark.run("SELECT store, sales, total FROM lake.%s.totals".formatted(view.schema()))).containsExactlyInAnyOrderElementsOf(expected);
        assertThat(python.run("lake.load_table('%s.totals').scan(selected_fields=('store', 'sales', 'total')).to_arrow()".formatted(view.schema())))
                .containsExactlyInAnyOrderElementsOf(expected);
    }
}
