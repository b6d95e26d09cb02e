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

import io.trino.plugin.openivm.refresh.Decision;
import io.trino.plugin.openivm.source.ReasonCode;
import io.trino.plugin.openivm.testing.AbstractTestInSchema;
import io.trino.plugin.openivm.testing.ForeignWriter;
import io.trino.plugin.openivm.testing.TestingSchema;
import io.trino.sql.SqlPath;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.TableMetadata;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

import java.time.Duration;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

import static io.trino.plugin.openivm.base.OpenIvmErrorCode.OPENIVM_NOT_INCREMENTAL;
import static io.trino.spi.StandardErrorCode.INVALID_VIEW;
import static io.trino.spi.StandardErrorCode.TABLE_NOT_FOUND;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.TimeZoneKey.getTimeZoneKey;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * What can happen to the things that a view reads, other than a change of rows.
 */
final class TestSourceChanges
        extends AbstractTestInSchema
{
    private static final String EXPIRE = "ALTER TABLE loans EXECUTE expire_snapshots(retention_threshold => '0s')";

    @BeforeEach
    void createView()
    {
        execute("CREATE TABLE loans (shelf varchar, days integer, fine integer, note varchar)",
                "INSERT INTO loans VALUES ('art', 3, 0, 'a'), ('art', 14, 2, 'b'), ('law', 30, 9, 'c')",
                "CREATE MATERIALIZED VIEW v AS SELECT shelf, max(days) longest, sum(fine) fines FROM loans GROUP BY shelf");
        schema.check("v");
    }

    private void changeRows()
    {
        execute("INSERT INTO loans (shelf, days, fine) VALUES ('art', 40, 1), ('sea', 2, 0)", "DELETE FROM loans WHERE days = 14");
    }

    private void assertStaleThenRebuilt(String view, ReasonCode code)
    {
        assertThat(schema.freshness(view)).isEqualTo("STALE");
        schema.assertFails("CALL system.refresh('${schema}.%s', 'incremental')".formatted(view))
                .hasErrorCode(OPENIVM_NOT_INCREMENTAL)
                .hasMessageContaining(code.code());
        assertRebuilt(view, code);
        changeRows();
        assertIncremental(view);
    }

    @Test
    void testColumnDroppedAndAddedAgain()
    {
        execute("ALTER TABLE loans DROP COLUMN fine", "ALTER TABLE loans ADD COLUMN fine integer");
        assertStaleThenRebuilt("v", ReasonCode.COLUMN_CHANGED);
    }

    @Test
    void testColumnsSwapped()
    {
        execute("ALTER TABLE loans RENAME COLUMN fine TO swap", "ALTER TABLE loans RENAME COLUMN days TO fine", "ALTER TABLE loans RENAME COLUMN swap TO days");
        assertStaleThenRebuilt("v", ReasonCode.COLUMN_CHANGED);
    }

    @Test
    void testColumnWidened()
    {
        execute("CREATE MATERIALIZED VIEW w AS SELECT longest FROM v");
        schema.check("w");
        execute("ALTER TABLE loans ALTER COLUMN days SET DATA TYPE bigint");
        assertStaleThenRebuilt("v", ReasonCode.COLUMN_CHANGED);
        assertRebuilt("w", ReasonCode.COLUMN_CHANGED);
        assertThat(schema.query("TABLE w").getTypes()).containsExactly(BIGINT);
    }

    @Test
    void testColumnRenamedAndRenamedBack()
    {
        changeRows();
        execute("ALTER TABLE loans RENAME COLUMN fine TO fee");
        schema.assertFails("REFRESH MATERIALIZED VIEW v").hasErrorCode(INVALID_VIEW).hasMessageContaining(schema.name() + ".v").hasMessageContaining("fine");
        assertThat(schema.query("TABLE v").getRowCount()).isEqualTo(2);
        execute("ALTER TABLE loans RENAME COLUMN fee TO fine");
        assertIncremental("v");
    }

    @Test
    void testColumnsThatAreNotRead()
    {
        execute("ALTER TABLE loans DROP COLUMN note", "ALTER TABLE loans ADD COLUMN tags array(varchar)");
        assertThat(schema.freshness("v")).isEqualTo("FRESH");
        changeRows();
        assertIncremental("v");
    }

    @Test
    void testStarKeepsItsColumns()
    {
        execute("CREATE MATERIALIZED VIEW w AS SELECT DISTINCT * FROM loans");
        schema.check("w");
        execute("ALTER TABLE loans ADD COLUMN tag varchar FIRST", "INSERT INTO loans VALUES ('x', 'art', 3, 0, 'a'), ('y', 'sea', 1, 1, 'd')");
        for (String mode : List.of("incremental", "full")) {
            schema.refresh("w", mode);
            schema.assertSameRows("TABLE w", "SELECT DISTINCT shelf, days, fine, note FROM loans");
        }
        execute("ALTER TABLE loans DROP COLUMN note");
        schema.assertFails("REFRESH MATERIALIZED VIEW w").hasMessageContaining("note");
    }

    @Test
    void testStarKeepsItsColumnsOnEveryPath()
    {
        execute("CREATE MATERIALIZED VIEW rebuilt AS SELECT DISTINCT * FROM loans WHERE random() < 2",
                "CREATE MATERIALIZED VIEW inlined GRACE PERIOD INTERVAL '0' SECOND AS SELECT DISTINCT * FROM loans",
                "CREATE MATERIALIZED VIEW stacked AS SELECT * FROM iceberg.${schema}.v",
                "CALL system.refresh_schema('${schema}')",
                "ALTER TABLE loans ADD COLUMN tag varchar FIRST",
                "INSERT INTO loans VALUES ('x', 'art', 3, 0, 'a'), ('y', 'sea', 1, 1, 'd')");
        String expected = "SELECT DISTINCT shelf, days, fine, note FROM loans";
        schema.assertSameRows("TABLE inlined", expected);
        schema.refresh("rebuilt");
        schema.assertSameRows("TABLE rebuilt", expected);
        schema.assertSameRows("TABLE stacked", "TABLE v");
    }

    @Test
    void testRebuildReadsTheSnapshotThatItRecords()
    {
        execute("CREATE MATERIALIZED VIEW w AS SELECT count(*) n FROM iceberg.${schema}.loans WHERE random() < 2");
        schema.trino().refreshes().beforeStep(schema.nameOf("w"), "view", this::changeRows);
        schema.refresh("w");
        assertThat(schema.value("TABLE w")).isEqualTo(3L);
    }

    @Test
    void testHiddenColumnFollowsCompaction()
    {
        changeRows();
        execute("CREATE MATERIALIZED VIEW w AS SELECT DISTINCT \"$path\" AS path FROM loans");
        schema.check("w");
        execute("ALTER TABLE loans EXECUTE optimize");
        assertRebuilt("w", ReasonCode.STRATEGY);
    }

    @Test
    void testTableWithoutSnapshot()
    {
        execute("CREATE TABLE bare (k bigint)");
        BaseTable table = new ForeignWriter(schema, "bare").table();
        TableMetadata metadata = table.operations().current();
        table.operations().commit(metadata, TableMetadata.buildFrom(metadata).removeSnapshots(metadata.snapshots()).build());
        assertThat(schema.snapshots("bare")).isEmpty();

        execute("CREATE MATERIALIZED VIEW w AS SELECT count(*) n, sum(k) k FROM bare");
        schema.check("w");
        assertRefresh("w", Decision.Method.NOOP, ReasonCode.UP_TO_DATE);
        execute("INSERT INTO bare VALUES 1, 2");
        assertIncremental("w");
    }

    @Test
    void testTagAndBranch()
    {
        ForeignWriter loans = new ForeignWriter(schema, "loans");
        long first = loans.table().currentSnapshot().snapshotId();
        loans.table().manageSnapshots().createTag("audited", first).createBranch("staging", first).commit();
        execute("CREATE MATERIALIZED VIEW tagged AS SELECT days FROM loans FOR VERSION AS OF 'audited'",
                "CREATE MATERIALIZED VIEW branched AS SELECT days FROM loans FOR VERSION AS OF 'staging'");
        List<String> views = List.of("tagged", "branched");
        views.forEach(schema::check);
        changeRows();
        views.forEach(view -> assertRefresh(view, Decision.Method.NOOP, ReasonCode.UP_TO_DATE));

        loans.table().manageSnapshots().replaceTag("audited", loans.table().currentSnapshot().snapshotId()).fastForwardBranch("staging", "main").commit();
        views.forEach(this::assertIncremental);
    }

    @Test
    void testFunctionOnThePath()
    {
        String function = "CREATE OR REPLACE FUNCTION memory.functions.${schema}(x integer) RETURNS integer RETURN x * ";
        schema = schema.with(session -> session.setPath(SqlPath.buildPath("memory.functions", Optional.empty())));
        execute(function + 2, "CREATE MATERIALIZED VIEW w AS SELECT ${schema}(days) fee FROM loans", "CREATE MATERIALIZED VIEW builtin AS SELECT sum(abs(days)) days FROM loans");
        Stream.of("w", "builtin").forEach(schema::check);
        assertThat(schema.statementsDuring("builtin", () -> schema.refresh("builtin"))).isEmpty();
        execute(function + 3);
        assertStaleThenRebuilt("w", ReasonCode.FUNCTION_CHANGED);
    }

    @Test
    void testTableReplaced()
    {
        execute("CREATE TABLE copy AS SELECT * FROM loans WHERE days > 3", "DROP TABLE loans");
        assertThat(schema.freshness("v")).isEqualTo("STALE");
        schema.assertFails("REFRESH MATERIALIZED VIEW v").hasErrorCode(TABLE_NOT_FOUND).hasMessageContaining("loans");
        execute("ALTER TABLE copy RENAME TO loans");
        assertStaleThenRebuilt("v", ReasonCode.SOURCE_REPLACED);

        execute("CREATE OR REPLACE TABLE loans AS SELECT CAST('new' AS varchar) shelf, 1 fine, 2 days");
        assertIncremental("v");
        execute("CREATE OR REPLACE TABLE loans AS SELECT CAST('new' AS varchar) shelf, BIGINT '5' fine, 2 days");
        assertStaleThenRebuilt("v", ReasonCode.COLUMN_CHANGED);
    }

    @Test
    void testRollback()
    {
        Object before = schema.snapshots("loans").getLast();
        changeRows();
        assertIncremental("v");
        execute("ALTER TABLE loans EXECUTE rollback_to_snapshot(%s)".formatted(before), "DELETE FROM loans WHERE days = 30");
        assertIncremental("v");
    }

    @Test
    void testTruncation()
    {
        execute("TRUNCATE TABLE loans");
        assertIncremental("v");
        changeRows();
        assertIncremental("v");
    }

    @Test
    void testConsumedSnapshotExpired()
    {
        changeRows();
        execute(EXPIRE);
        assertStaleThenRebuilt("v", ReasonCode.SNAPSHOT_EXPIRED);
    }

    @Test
    void testNightlyMaintenance()
    {
        changeRows();
        assertIncremental("v");
        execute("ALTER TABLE loans EXECUTE optimize");
        assertRefresh("v", Decision.Method.NOOP, ReasonCode.COMPACTION);
        execute(EXPIRE);
        changeRows();
        assertIncremental("v");
    }

    @Test
    void testRetainSources()
    {
        execute("ALTER MATERIALIZED VIEW v SET PROPERTIES retain_sources = '1d'");
        for (int night = 0; night < 2; night++) {
            changeRows();
            execute("ALTER TABLE loans EXECUTE optimize", EXPIRE);
            assertIncremental("v");
        }
        execute("DROP MATERIALIZED VIEW v");
        assertThat(schema.column("SELECT name FROM \"loans$refs\"")).containsExactly("main");
    }

    @Test
    void testPinnedSource()
    {
        Object pinned = schema.snapshots("loans").getLast();
        execute("CREATE MATERIALIZED VIEW fixed AS SELECT days FROM loans FOR VERSION AS OF " + pinned,
                "CREATE MATERIALIZED VIEW added AS SELECT days FROM loans FOR VERSION AS OF 'main' EXCEPT ALL SELECT days FROM loans FOR VERSION AS OF " + pinned);
        Stream.of("fixed", "added").forEach(schema::check);
        changeRows();
        assertRefresh("fixed", Decision.Method.NOOP, ReasonCode.UP_TO_DATE);
        assertIncremental("added");
    }

    @Test
    void testOrdinaryViewRedefined()
    {
        execute("CREATE VIEW late AS SELECT shelf, days FROM loans WHERE days > 10", "CREATE MATERIALIZED VIEW w AS SELECT shelf, count(*) n FROM late GROUP BY shelf");
        schema.check("w");
        execute("ALTER TABLE loans ADD COLUMN renewed boolean", "CREATE OR REPLACE VIEW late AS SELECT shelf, days FROM loans WHERE renewed IS NULL");
        assertStaleThenRebuilt("w", ReasonCode.VIEW_CHANGED);
    }

    @Test
    void testFunctionRedefined()
    {
        String function = "CREATE OR REPLACE FUNCTION memory.functions.${schema}_%s(x integer) RETURNS integer RETURN %s";
        execute(function.formatted("rate", "x * 2"),
                function.formatted("fee", "memory.functions.${schema}_rate(x) + 1"),
                "CREATE MATERIALIZED VIEW w AS SELECT memory.functions.${schema}_fee(days) fee FROM loans");
        schema.check("w");
        assertThat(schema.freshness("w")).isEqualTo("FRESH");
        execute(function.formatted("rate", "x * 3"));
        assertStaleThenRebuilt("w", ReasonCode.FUNCTION_CHANGED);
    }

    @Test
    void testTableOfAnotherConnector()
    {
        execute("CREATE TABLE memory.default.${schema} AS SELECT 'art' shelf, 1 floor",
                "CREATE MATERIALIZED VIEW w AS SELECT floor, sum(days) days FROM loans JOIN memory.default.${schema} USING (shelf) GROUP BY floor");
        schema.check("w");
        assertThat(schema.freshness("w")).isEqualTo("UNKNOWN");
        execute("INSERT INTO memory.default.${schema} VALUES ('law', 2)");
        assertIncremental("w");
    }

    @Test
    void testTimeZoneIsTheCreators()
    {
        TestingSchema tokyo = schema.with(session -> session.setTimeZoneKey(getTimeZoneKey("Asia/Tokyo")));
        tokyo.execute("CREATE MATERIALIZED VIEW w AS SELECT to_unixtime(CAST(date_add('day', days, TIMESTAMP '2020-01-01 00:00') AS timestamp with time zone)) due FROM loans");
        schema.refresh("w");
        changeRows();
        schema.refresh("w", "incremental");
        tokyo.assertMatchesQuery("w");
    }

    @Test
    void testFreshUntilMidnight()
    {
        // It is about noon in this zone, so that no midnight passes during the test
        int offset = 12 - ZonedDateTime.now(ZoneId.of("UTC")).getHour();
        schema = schema.with(session -> session.setTimeZoneKey(getTimeZoneKey("%+03d:00".formatted(offset))));
        execute("CREATE TABLE due AS SELECT n, current_date + n * INTERVAL '1' DAY AS day FROM UNNEST(sequence(-2, 2)) t (n)",
                "CREATE MATERIALIZED VIEW w AS SELECT n FROM due WHERE day BETWEEN current_date - INTERVAL '1' DAY AND current_date");
        schema.check("w");
        schema.trino().clock().whileAhead(Duration.ofHours(9), () -> assertRefresh("w", Decision.Method.NOOP, ReasonCode.UP_TO_DATE));
        schema.trino().clock().whileAhead(Duration.ofHours(15), () -> {
            assertThat(schema.freshness("w")).isEqualTo("STALE");
            assertThat(schema.refresh("w", "incremental").decision().method()).isEqualTo(Decision.Method.INCREMENTAL);
            assertThat(schema.column("TABLE w")).containsExactlyInAnyOrder(0L, 1L);
        });
    }

    @Test
    void testForeignWriteToView()
    {
        TestingSchema stock = schema.inCatalog("iceberg");
        stock.execute("DELETE FROM v WHERE shelf = 'law'");
        assertStaleThenRebuilt("v", ReasonCode.FOREIGN_WRITE);

        stock.execute("ALTER TABLE v EXECUTE optimize", EXPIRE.replace("loans", "v"));
        assertThat(schema.freshness("v")).isEqualTo("FRESH");
        Object earlier = schema.snapshots("v").getLast();
        changeRows();
        assertIncremental("v");

        stock.execute("ALTER TABLE v EXECUTE rollback_to_snapshot(%s)".formatted(earlier));
        assertStaleThenRebuilt("v", ReasonCode.FOREIGN_WRITE);
    }

    @Test
    void testForeignChangeToViewsColumns()
    {
        schema.inCatalog("iceberg").execute("ALTER TABLE v DROP COLUMN longest", "ALTER TABLE v ADD COLUMN longest integer");
        assertStaleThenRebuilt("v", ReasonCode.FOREIGN_WRITE);
    }

    @Test
    void testNightlyMaintenanceOfViewsTable()
    {
        for (int night = 0; night < 2; night++) {
            changeRows();
            assertIncremental("v");
            schema.inCatalog("iceberg").execute("ALTER TABLE v EXECUTE optimize", "ALTER TABLE v EXECUTE optimize_manifests", EXPIRE.replace("loans", "v"));
            assertRefresh("v", Decision.Method.NOOP, ReasonCode.UP_TO_DATE);
        }
        changeRows();
        assertIncremental("v");
    }
}
