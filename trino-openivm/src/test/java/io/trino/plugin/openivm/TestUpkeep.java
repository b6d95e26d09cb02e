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

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import io.openivm.state.record.StatePosition;
import io.openivm.state.record.StoredView;
import io.openivm.state.upkeep.Expiry;
import io.trino.plugin.openivm.refresh.Decision;
import io.trino.plugin.openivm.source.ReasonCode;
import io.trino.plugin.openivm.testing.AbstractTestInSchema;
import io.trino.plugin.openivm.testing.ForeignWriter;
import io.trino.plugin.openivm.testing.TestingSchema;
import io.trino.plugin.openivm.view.ViewDirectory;
import io.trino.plugin.openivm.view.ViewReaders;
import org.apache.iceberg.BaseTable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;

import static com.google.common.collect.Iterables.concat;
import static com.google.common.collect.Iterables.getOnlyElement;
import static com.google.common.io.MoreFiles.listFiles;
import static io.trino.testing.assertions.Assert.assertEventually;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

final class TestUpkeep
        extends AbstractTestInSchema
{
    @Test
    void testTidy()
            throws IOException
    {
        execute("CREATE TABLE t AS SELECT 0 AS v",
                "CREATE MATERIALIZED VIEW mv AS SELECT v FROM t",
                "CREATE MATERIALIZED VIEW total AS SELECT sum(v) AS v FROM mv",
                "REFRESH MATERIALIZED VIEW total");
        for (int i = 1; i <= 8; i++) {
            execute("INSERT INTO t VALUES " + i, "REFRESH MATERIALIZED VIEW mv");
        }
        List<Object> snapshots = schema.snapshots("mv");
        String file = (String) schema.value("SELECT min(file_path) FROM iceberg.${schema}.\"mv$files\"");
        Path orphan = Files.createFile(schema.trino().localFile(file).resolveSibling("orphan"));

        execute("CALL system.tidy('${schema}.mv')");
        assertThat(schema.value("SELECT count(*) FROM iceberg.${schema}.\"mv$files\"")).isEqualTo(1L);
        assertThat(schema.snapshots("mv")).containsAll(snapshots);
        assertThat(orphan).exists();

        schema.trino().clock().whileAhead(Duration.ofDays(2), () -> execute("CALL system.tidy('${schema}.mv')"));
        assertThat(schema.snapshots("mv")).hasSizeLessThanOrEqualTo(5);
        assertThat(orphan).doesNotExist();
        assertThat(schema.freshness("mv")).isEqualTo("FRESH");
        assertIncremental("total");
        execute("DELETE FROM t WHERE v = 3");
        assertIncremental("mv");
        assertIncremental("total");
    }

    @Test
    void testStateIsCompactedAndOldFilesStayForReaders()
    {
        execute("CREATE TABLE t AS SELECT 0 AS v", "CREATE MATERIALIZED VIEW mv AS SELECT count(*) AS n FROM (SELECT DISTINCT v FROM t)");
        for (int i = 1; i <= 8; i++) {
            execute("INSERT INTO t VALUES " + i, "REFRESH MATERIALIZED VIEW mv");
        }
        StatePosition position = getOnlyElement(schema.stored("mv").states());
        String state = "iceberg.${schema}.\"%s\"".formatted(position.table());
        String files = "SELECT count(DISTINCT \"$path\") FROM " + state + " FOR VERSION AS OF ";

        execute("CALL system.tidy('${schema}.mv')");
        assertThat(schema.value(files + "'" + position.branch() + "'")).isEqualTo(1L);
        assertThat(schema.value(files + position.snapshot().id())).isEqualTo(8L);
        execute("DELETE FROM t WHERE v = 3", "INSERT INTO t VALUES 4");
        assertIncremental("mv");
    }

    @Test
    void testNoFileIsDeletedWithGcDisabled()
            throws IOException
    {
        execute("CREATE TABLE t AS SELECT 0 AS v",
                "CREATE MATERIALIZED VIEW mv WITH (max_previous_versions = 1) AS SELECT v FROM t",
                "REFRESH MATERIALIZED VIEW mv");
        schema.stored("mv").table().updateProperties().set("gc.enabled", "false").commit();
        Path directory = schema.trino().localFile(schema.stored("mv").table().location());
        Files.createFile(directory.resolve("data/orphan"));
        List<Path> files = tableFiles(directory);

        execute("INSERT INTO t VALUES 1");
        schema.refresh("mv", "full");
        execute("DELETE FROM t WHERE v = 0");
        assertIncremental("mv");
        tidyLater("mv");

        assertThat(tableFiles(directory)).containsAll(files);
        schema.assertMatchesQuery("mv");
    }

    @Test
    void testOrphansAreFoundAcrossLayouts()
            throws IOException
    {
        execute("CREATE TABLE t AS SELECT 0 AS k, 'a' AS v",
                "CREATE MATERIALIZED VIEW mv WITH (partitioning = ARRAY['k']) AS SELECT k, v FROM t",
                "REFRESH MATERIALIZED VIEW mv",
                "CREATE OR REPLACE MATERIALIZED VIEW mv WITH (partitioning = ARRAY['k']) AS SELECT v AS k FROM t",
                "REFRESH MATERIALIZED VIEW mv",
                "CREATE OR REPLACE MATERIALIZED VIEW mv WITH (partitioning = ARRAY['bucket(w, 2)']) AS SELECT v AS w FROM t",
                "REFRESH MATERIALIZED VIEW mv");
        BaseTable table = schema.stored("mv").table();
        Path directory = schema.trino().localFile(table.location());
        assertThat(Expiry.reachableFiles(table)).filteredOn(file -> file.endsWith(".parquet")).hasSize(3);
        Path halfWritten = Files.writeString(directory.resolve("metadata/00099-0.metadata.json"), "{\"format-version\"");

        tidyLater("mv");

        assertThat(halfWritten).doesNotExist();
        schema.assertMatchesQuery("mv");
    }

    @Test
    void testViewThatCannotBeOpenedHoldsBackOnlyWhatItReads()
    {
        execute("CREATE TABLE t AS SELECT 0 AS v",
                "CREATE MATERIALIZED VIEW needed AS SELECT v FROM t",
                "CREATE MATERIALIZED VIEW unrelated AS SELECT v FROM t",
                "CREATE MATERIALIZED VIEW total AS SELECT sum(v) AS v FROM needed",
                "REFRESH MATERIALIZED VIEW needed",
                "REFRESH MATERIALIZED VIEW unrelated",
                "REFRESH MATERIALIZED VIEW total");
        for (int i = 1; i <= 2; i++) {
            execute("INSERT INTO t VALUES " + i, "REFRESH MATERIALIZED VIEW needed", "REFRESH MATERIALIZED VIEW unrelated");
        }
        BaseTable total = schema.stored("total").table();
        String version = total.properties().get("openivm.format-version");
        total.updateProperties().set("openivm.format-version", "999").commit();
        try {
            tidyLater("needed");
            tidyLater("unrelated");
        }
        finally {
            total.updateProperties().set("openivm.format-version", version).commit();
        }

        assertThat(schema.snapshots("unrelated")).hasSize(1);
        assertIncremental("total");
    }

    @Test
    void testOnlyReadersAreOpened()
    {
        execute("CREATE TABLE t AS SELECT 0 AS v",
                "CREATE MATERIALIZED VIEW mv AS SELECT v FROM t",
                "CREATE MATERIALIZED VIEW unrelated AS SELECT v FROM t",
                "CREATE MATERIALIZED VIEW total AS SELECT sum(v) AS v FROM mv",
                "REFRESH MATERIALIZED VIEW total");
        schema.trino().getInstance(ViewDirectory.class).discover();
        ViewReaders readers = schema.trino().getInstance(ViewReaders.class);
        Function<String, Instant> lastOpened = view -> readers.lastSeen(schema.nameOf(view)).orElseThrow().time();

        // Discovery opens every view now and then
        assertEventually(() -> {
            Instant start = Instant.now();
            execute("CALL system.tidy('${schema}.mv')");
            assertThat(lastOpened.apply("total")).isAfter(start);
            assertThat(lastOpened.apply("unrelated")).isBefore(start);
        });
    }

    @Test
    void testReaderMadeByAnotherCoordinatorIsSpared()
    {
        schema.trino().createCatalog("beside_upkeep", ImmutableMap.of());
        TestingSchema other = schema.inCatalog("beside_upkeep");
        execute("CREATE TABLE t AS SELECT 0 AS v",
                "CREATE MATERIALIZED VIEW mv AS SELECT v FROM t",
                "CREATE MATERIALIZED VIEW total AS SELECT sum(v) AS v FROM t",
                "REFRESH MATERIALIZED VIEW mv");
        other.execute("CREATE OR REPLACE MATERIALIZED VIEW total AS SELECT sum(v) AS v FROM mv", "REFRESH MATERIALIZED VIEW total");
        execute("INSERT INTO t VALUES 1", "REFRESH MATERIALIZED VIEW mv");

        tidyLater("mv");

        assertThat(schema.snapshots("mv")).hasSize(2);
        other.checkIncremental("total");
    }

    @Test
    void testRunsAfterRefreshes()
    {
        schema.trino().createCatalog("tidied", ImmutableMap.of("openivm.upkeep.enabled", "true", "openivm.upkeep.delay", "0s"));
        TestingSchema tidied = schema.inCatalog("tidied");
        tidied.execute("CREATE TABLE t AS SELECT 0 AS v", "CREATE MATERIALIZED VIEW mv AS SELECT v FROM t");
        for (int i = 1; i <= 8; i++) {
            tidied.execute("INSERT INTO t VALUES " + i, "REFRESH MATERIALIZED VIEW mv");
        }
        assertEventually(
                new io.airlift.units.Duration(2, MINUTES),
                () -> assertThat((long) schema.value("SELECT count(*) FROM iceberg.${schema}.\"mv$files\"")).isLessThanOrEqualTo(2));
        tidied.assertMatchesQuery("mv");
        tidied.execute("DROP MATERIALIZED VIEW mv");
    }

    @Test
    void testDistinctValuesAreCounted()
    {
        execute("CREATE TABLE t AS SELECT k % 5 AS g, nullif(k, 1) AS k FROM UNNEST(sequence(1, 20)) t (k)",
                "CREATE MATERIALIZED VIEW mv AS SELECT g, k, ARRAY[k] AS list FROM t",
                "REFRESH MATERIALIZED VIEW mv",
                "CALL openivm.tidy('${schema}.mv')");
        assertThat(distinctValues()).containsExactly(5.0, 19.0, null, null);
        assertThat(schema.statementsDuring("mv", () -> execute("CALL system.tidy('${schema}.mv')"))).isEmpty();

        execute("DELETE FROM t WHERE g > 1");
        assertIncremental("mv");
        execute("CALL system.tidy('${schema}.mv')");
        assertThat(distinctValues()).containsExactly(2.0, 7.0, null, null);

        execute("CREATE OR REPLACE MATERIALIZED VIEW mv COMMENT 'Another' AS SELECT g, k, ARRAY[k] AS list FROM t");
        assertThat(schema.stored("mv").definition().comment()).contains("Another");
        assertRefresh("mv", Decision.Method.NOOP, ReasonCode.UP_TO_DATE);
    }

    @Test
    void testShortLivedSnapshotsExpireUnlessInUse()
    {
        schema.trino().createCatalog("thinned", ImmutableMap.of("openivm.upkeep.recent-snapshots", "8"));
        TestingSchema thinned = schema.inCatalog("thinned");
        thinned.execute("CREATE TABLE t AS SELECT 0 AS v", "CREATE MATERIALIZED VIEW mv AS SELECT v FROM t", "REFRESH MATERIALIZED VIEW mv");
        Object read = thinned.value("SELECT \"$snapshot\" FROM TABLE(system.changes(relation => '${schema}.mv', consumer => 'slow'))");
        for (int i = 1; i <= 14; i++) {
            thinned.execute("COMMENT ON COLUMN mv.v IS '%s'".formatted(i));
        }

        thinned.execute("CALL system.tidy('${schema}.mv')");

        assertThat(schema.snapshots("mv")).hasSize(10).startsWith(read);
    }

    @Test
    @EnabledIfSystemProperty(named = "openivm.refreshes", matches = "\\d+")
    void testMetadataAndFilesStayBounded()
            throws IOException
    {
        schema.trino().createCatalog("busy", ImmutableMap.of("openivm.upkeep.enabled", "true"));
        TestingSchema busy = schema.inCatalog("busy");
        busy.execute("CREATE TABLE t AS SELECT 0 AS v", "CREATE MATERIALIZED VIEW mv AS SELECT count(*) AS n FROM (SELECT DISTINCT v FROM t)");
        for (int i = 1; i <= Integer.getInteger("openivm.refreshes"); i++) {
            busy.execute("INSERT INTO t VALUES " + i, "CALL system.refresh(view => '${schema}.mv', mode => 'incremental')");
            StoredView view = schema.stored("mv");
            for (BaseTable table : List.of(view.table(), new ForeignWriter(schema, getOnlyElement(view.states()).table()).table())) {
                assertThat(table.snapshots()).hasSizeLessThan(100);
                assertThat(Files.size(schema.trino().localFile(table.operations().current().metadataFileLocation()))).isLessThan(150_000);
                assertThat(tableFiles(schema.trino().localFile(table.location()))).hasSizeLessThan(700);
            }
        }
        busy.assertMatchesQuery("mv");
        busy.execute("DROP MATERIALIZED VIEW mv");
    }

    private List<Object> distinctValues()
    {
        return schema.query("SHOW STATS FOR mv").getMaterializedRows().stream().map(row -> row.getField(2)).toList();
    }

    private void tidyLater(String view)
    {
        schema.trino().clock().whileAhead(Duration.ofDays(2), () -> execute("CALL system.tidy('${schema}.%s')".formatted(view)));
    }

    private static List<Path> tableFiles(Path directory)
            throws IOException
    {
        return ImmutableList.copyOf(concat(listFiles(directory.resolve("data")), listFiles(directory.resolve("metadata"))));
    }
}
