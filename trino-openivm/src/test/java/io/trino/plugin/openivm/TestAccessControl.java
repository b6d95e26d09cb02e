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
import io.trino.plugin.openivm.source.ReasonCode;
import io.trino.plugin.openivm.testing.AbstractTestInSchema;
import io.trino.plugin.openivm.testing.Bags;
import io.trino.plugin.openivm.testing.TestingOpenIvm;
import io.trino.plugin.openivm.testing.TestingSchema;
import io.trino.server.BasicQueryInfo;
import io.trino.spi.security.Identity;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

import static com.google.common.base.Throwables.getStackTraceAsString;
import static io.trino.spi.StandardErrorCode.INVALID_CAST_ARGUMENT;
import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;
import static io.trino.spi.StandardErrorCode.TABLE_NOT_FOUND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * The users are those of {@code security/rules.json}. The neighbor may do anything to any name but {@code staff} and {@code v},
 * so it is the connector that has to keep that user from their rows.
 */
final class TestAccessControl
        extends AbstractTestInSchema
{
    private static final String CATALOG = "guarded";
    private static final String SOURCE_CATALOG = "guarded_source";
    private static final String TOTALS = "SELECT office, sum(salary) salary, max(name) name FROM staff GROUP BY office HAVING sum(salary) > 5";

    private TestingSchema owner;
    private TestingSchema caller;
    private TestingSchema reader;
    private TestingSchema neighbor;

    @BeforeAll
    static void createCatalogs()
            throws URISyntaxException
    {
        TestingOpenIvm.shared().createCatalog(CATALOG, securedBy("rules.json", SOURCE_CATALOG));
        TestingOpenIvm.shared().createCatalog(SOURCE_CATALOG, securedBy("source-rules.json", CATALOG));
    }

    private static Map<String, String> securedBy(String rules, String sourceCatalog)
            throws URISyntaxException
    {
        return ImmutableMap.of(
                "iceberg.security", "FILE",
                "security.config-file", Path.of(Resources.getResource("security/" + rules).toURI()).toString(),
                "openivm.source-catalogs", sourceCatalog);
    }

    @BeforeEach
    void createSource()
    {
        execute(
                """
                CREATE TABLE staff AS SELECT CAST(name AS varchar) name, CAST(office AS varchar) office, salary, passport
                FROM (VALUES ('Ada', 'north', 10, 1), ('Bo', 'north', 120, 2), ('Cy', 'south', 30, 3), ('Di', 'hidden', 40, 4)) t (name, office, salary, passport)
                """);
        TestingSchema guarded = schema.inCatalog(CATALOG);
        owner = guarded.asUser("owner");
        caller = guarded.asUser("caller");
        reader = guarded.asUser("reader");
        neighbor = guarded.asUser("neighbor");
    }

    @Test
    void testRefreshUsesTheOwnersFiltersAndMasks()
    {
        owner.execute("CREATE MATERIALIZED VIEW v AS " + TOTALS);
        // A caller who sees every row
        TestingSchema privileged = schema.inCatalog(CATALOG);
        privileged.refresh("v");
        assertRowsAsOwnerSees(TOTALS);

        changeRows();
        privileged.refresh("v", "incremental");
        assertRowsAsOwnerSees(TOTALS);
        assertThat(schema.column("SELECT office || ' ' || name FROM v")).containsExactlyInAnyOrder("north F", "south D");
        privileged.execute("CALL system.verify('${schema}.v')");
    }

    @Test
    void testRulesOnViewsUnderneath()
    {
        owner.execute(
                "CREATE VIEW filtered_view AS SELECT office, salary FROM staff",
                "CREATE VIEW masked_view SECURITY INVOKER AS SELECT office, salary FROM staff",
                "CREATE MATERIALIZED VIEW filtered_upstream AS SELECT office, salary FROM staff",
                "CREATE MATERIALIZED VIEW masked_upstream AS SELECT office, salary FROM staff");
        // This one shows the owner rows that the table's own name does not
        schema.inCatalog(CATALOG).execute("CREATE VIEW definers_view AS SELECT office, salary FROM staff");
        String query = "TABLE filtered_view UNION ALL TABLE masked_view UNION ALL TABLE definers_view UNION ALL SELECT office, salary FROM staff";
        String stacked = "TABLE filtered_upstream UNION ALL TABLE masked_upstream";
        owner.execute("CREATE MATERIALIZED VIEW v AS " + query, "CREATE MATERIALIZED VIEW stacked AS " + stacked);
        owner.execute("CALL system.refresh_schema('${schema}')");
        assertRowsAsOwnerSees(query);

        changeRows();
        for (String view : List.of("v", "filtered_upstream", "masked_upstream", "stacked")) {
            owner.refresh(view, "incremental");
        }
        assertRowsAsOwnerSees(query);
        Bags.assertSameBag("stacked", schema.query("TABLE stacked"), owner.query(stacked));
    }

    @Test
    void testOwnerNeedsEveryNameInTheQuery()
    {
        TestingSchema privileged = schema.inCatalog(CATALOG);
        privileged.execute("CREATE VIEW denied_view SECURITY INVOKER AS SELECT office FROM staff");
        for (String query : List.of("SELECT passport FROM staff", "TABLE denied_view", "SELECT office FROM %s.${schema}.staff".formatted(SOURCE_CATALOG))) {
            owner.assertFails("CREATE MATERIALIZED VIEW v AS " + query).hasErrorCode(PERMISSION_DENIED);

            privileged.execute("CREATE MATERIALIZED VIEW v AS " + query, "ALTER MATERIALIZED VIEW v SET AUTHORIZATION owner");
            privileged.assertFails("REFRESH MATERIALIZED VIEW v").hasErrorCode(PERMISSION_DENIED);
            privileged.execute("DROP MATERIALIZED VIEW v");
        }
    }

    @Test
    void testCallerNeedsOnlyTheRightToRefresh()
    {
        owner.execute("CREATE MATERIALIZED VIEW v AS " + TOTALS, "CREATE MATERIALIZED VIEW downstream AS TABLE v");
        for (String sql : List.of("REFRESH MATERIALIZED VIEW v", "CALL system.refresh('${schema}.v')", "CALL system.refresh_schema('${schema}')")) {
            reader.assertFails(sql).hasErrorCode(PERMISSION_DENIED);
        }
        neighbor.assertFails("CALL system.refresh(view => '${schema}.downstream', cascade => 'upstream')").hasErrorCode(PERMISSION_DENIED);
        assertThat(schema.freshness("v")).isEqualTo("STALE");

        caller.execute("CALL system.refresh(view => '${schema}.v', cascade => 'downstream')");
        assertThat(schema.freshness("downstream")).as("a view that the caller cannot see").isEqualTo("STALE");
        changeRows();
        caller.refresh("v", "incremental");
        assertRowsAsOwnerSees(TOTALS);
        caller.assertFails("TABLE v").hasErrorCode(PERMISSION_DENIED);
    }

    @Test
    void testCallerNeedsTheRightToAnEmptyViewUnderneath()
    {
        owner.execute("CREATE MATERIALIZED VIEW upstream AS " + TOTALS, "CREATE MATERIALIZED VIEW v AS TABLE upstream");
        for (String sql : List.of("REFRESH MATERIALIZED VIEW v", "CALL system.refresh('${schema}.v')", "CALL system.refresh_schema('${schema}')")) {
            caller.assertFails(sql).hasErrorCode(PERMISSION_DENIED).hasMessageContaining("upstream");
        }
        assertThat(schema.stored("upstream").frontier()).isEmpty();

        owner.execute("REFRESH MATERIALIZED VIEW v");
        caller.refresh("v", "full");
        assertRowsAsOwnerSees(TOTALS);
    }

    @Test
    void testRetainingSourcesTakesTheRightToWriteToThem()
    {
        String tags = "SELECT count(*) FROM \"%s$refs\" WHERE type = 'TAG'";
        owner.assertFails("CREATE MATERIALIZED VIEW v WITH (retain_sources = '1d') AS " + TOTALS).hasErrorCode(PERMISSION_DENIED);
        owner.execute("CREATE MATERIALIZED VIEW v AS " + TOTALS, "REFRESH MATERIALIZED VIEW v");
        owner.assertFails("ALTER MATERIALIZED VIEW v SET PROPERTIES retain_sources = '1d'").hasErrorCode(PERMISSION_DENIED).hasMessageContaining("staff");

        owner.execute("CREATE MATERIALIZED VIEW above WITH (retain_sources = '1d') AS TABLE v", "REFRESH MATERIALIZED VIEW above");
        assertThat(schema.inCatalog("iceberg").value(tags.formatted("v"))).isEqualTo(1L);

        schema.inCatalog(CATALOG).execute(
                "CREATE MATERIALIZED VIEW given WITH (retain_sources = '1d') AS " + TOTALS,
                "ALTER MATERIALIZED VIEW given SET AUTHORIZATION owner",
                "REFRESH MATERIALIZED VIEW given");
        assertThat(schema.value(tags.formatted("staff"))).isEqualTo(0L);
    }

    @Test
    void testReadersRulesHoldOnEveryPath()
    {
        owner.execute("CREATE MATERIALIZED VIEW v AS " + TOTALS);
        assertThat(reader.column("SELECT office FROM v")).containsExactly("north");
        owner.refresh("v");
        assertThat(reader.column("SELECT office FROM v")).containsExactly("north");
        assertThat(reader.column("SELECT office FROM v FOR VERSION AS OF " + changesOf("v"))).containsExactly("north");

        changeRows();
        assertThat(withLiveReads(reader).column("SELECT office || ' ' || name FROM v")).containsExactly("north F");
        withLiveReads(neighbor).assertFails("TABLE v").hasErrorCode(PERMISSION_DENIED);
    }

    @Test
    void testDiffHasTheRulesOfItsTable()
    {
        changeRows();
        String diff = " FROM staff FOR VERSION AS OF " + changesOf("staff");
        assertThat(owner.column("SELECT DISTINCT name" + diff)).contains("F").isSubsetOf("A", "B", "C", "D", "F");
        assertThat(owner.column("SELECT DISTINCT office" + diff)).containsExactlyInAnyOrder("north", "south");
        owner.assertFails("SELECT passport" + diff).hasErrorCode(PERMISSION_DENIED);
        neighbor.assertFails("SELECT count(*)" + diff).hasErrorCode(PERMISSION_DENIED);
    }

    @Test
    void testInternalsAreClosedToOthers()
    {
        owner.execute("CREATE MATERIALIZED VIEW v AS " + TOTALS);
        owner.refresh("v");
        List<Object> snapshots = schema.snapshots("v");
        changeRows();

        for (String suffix : List.of("plan", "sources", "pending", "properties", "files", "partitions", "snapshots", "manifests", "entries")) {
            neighbor.assertFails("TABLE \"v$%s\"".formatted(suffix)).hasErrorCode(PERMISSION_DENIED);
        }
        neighbor.assertFails("SELECT * FROM \"openivm__v$view\" FOR VERSION AS OF " + changesOf("v")).hasErrorCode(PERMISSION_DENIED);
        neighbor.assertFails("INSERT INTO \"openivm__v$view\" (office) VALUES 'x'").hasErrorCode(TABLE_NOT_FOUND);
        owner.assertFails("INSERT INTO \"openivm__v$view\" (office) VALUES 'x'").hasErrorCode(TABLE_NOT_FOUND);

        List<Object> internal = schema.inCatalog("iceberg").column("SHOW TABLES LIKE 'openivm%'");
        assertThat(internal).hasSizeGreaterThan(1);
        for (Object table : internal) {
            for (String sql : List.of("TABLE \"%s\"", "TABLE \"%s$files\"", "DELETE FROM \"%s\"", "DROP TABLE \"%s\"")) {
                neighbor.assertFails(sql.formatted(table)).hasErrorCode(TABLE_NOT_FOUND);
            }
        }
        neighbor.assertFails("CALL system.verify('${schema}.v')").hasErrorCode(PERMISSION_DENIED);
        neighbor.assertFails("SELECT * FROM TABLE(system.explain(query => 'SELECT name FROM %s.${schema}.staff'))".formatted(CATALOG)).hasErrorCode(PERMISSION_DENIED);
        assertThat(schema.snapshots("v")).isEqualTo(snapshots);

        for (String table : List.of("views", "refresh_history", "refresh_steps")) {
            String sql = "SELECT DISTINCT view_name FROM system.%s WHERE schema_name = '${schema}'".formatted(table);
            assertThat(owner.column(sql)).containsExactly("v");
            assertThat(neighbor.column(sql)).isEmpty();
        }
    }

    @Test
    void testNewOwnerSeesNothingOfTheOldOwnersState()
    {
        schema.inCatalog(CATALOG).execute("CREATE MATERIALIZED VIEW v AS " + TOTALS, "REFRESH MATERIALIZED VIEW v");
        String oldRows = "SELECT office FROM \"openivm__v$view\" FOR VERSION AS OF " + changesOf("v");
        schema.inCatalog(CATALOG).execute("ALTER MATERIALIZED VIEW v SET AUTHORIZATION owner");
        owner.assertFails(oldRows).hasErrorCode(TABLE_NOT_FOUND);
        owner.assertFails("TABLE \"v$files\"").hasErrorCode(PERMISSION_DENIED);

        assertThat(owner.refresh("v").decision().code()).isEqualTo(ReasonCode.DEFINITION_CHANGED);
        owner.assertFails(oldRows).hasErrorCode(TABLE_NOT_FOUND);
        assertThat(owner.column("SELECT office FROM \"openivm__v$view\" FOR VERSION AS OF " + changesOf("v"))).containsExactlyInAnyOrder("north", "south");
    }

    @Test
    void testMadeUpTokenIsRefused()
    {
        owner.execute("CREATE MATERIALIZED VIEW v AS " + TOTALS);
        BasicQueryInfo write = schema.statementsDuring("v", () -> owner.refresh("v")).getLast();
        assertThat(write.getQuery()).startsWith("INSERT").doesNotContain("token");

        owner.assertFails(write.getQuery()).hasErrorCode(TABLE_NOT_FOUND);
        Identity identity = Identity.forUser("owner").withExtraCredentials(ImmutableMap.of("openivm_token_67756172646564", "0".repeat(64))).build();
        owner.with(session -> session.setIdentity(identity)).assertFails(write.getQuery()).hasMessageContaining("not running the refresh");
    }

    @Test
    void testErrorsQuoteDataOnlyToTheOwner()
    {
        execute("CREATE TABLE codes AS SELECT VARCHAR 'classified' code");
        owner.execute("CREATE MATERIALIZED VIEW v AS SELECT 'north' office, CAST(code AS integer) code FROM codes");

        owner.assertFails("REFRESH MATERIALIZED VIEW v").hasErrorCode(INVALID_CAST_ARGUMENT).hasMessageContaining("classified");
        for (String sql : List.of("REFRESH MATERIALIZED VIEW v", "CALL system.refresh('${schema}.v')", "CALL system.refresh_schema('${schema}')")) {
            assertThatThrownBy(() -> caller.execute(sql))
                    .satisfies(failure -> assertThat(getStackTraceAsString(failure)).contains("INVALID_CAST_ARGUMENT").doesNotContain("classified"));
        }
        for (String table : List.of("views", "refresh_history")) {
            String sql = "SELECT * FROM system.%s WHERE schema_name = '${schema}'".formatted(table);
            assertThat(owner.query(sql).toString()).contains("classified");
            assertThat(caller.query(sql).toString()).contains("INVALID_CAST_ARGUMENT").doesNotContain("classified");
        }
    }

    @Test
    void testNamesAndLiteralsStayData()
    {
        String view = "it's a \"view\"; --";
        execute("CREATE TABLE \"t'); --\" AS SELECT VARCHAR 'x'' OR ''1''=''1' \"a\"\", b\", 1 \"n /*\"",
                """
                CREATE MATERIALIZED VIEW "it's a ""view""; --" AS
                SELECT "a"", b" "c"") --", max("n /*") "*/", '''); DROP TABLE staff; --' "?"
                FROM "t'); --" WHERE "a"", b" <> '\\''' GROUP BY 1 HAVING count(*) > 0
                """);
        schema.check(view);
        execute("INSERT INTO \"t'); --\" VALUES ('x'' OR ''1''=''1', 2), (''')) --', 3), ('\\''', 4)");
        assertIncremental(view);
        execute("DELETE FROM \"t'); --\" WHERE \"n /*\" = 2");
        assertIncremental(view);
        assertThat(schema.value("SELECT count(*) FROM staff")).isEqualTo(4L);

        // The file metastore lists such names escaped, so dropping the schema would not find them
        execute("DROP MATERIALIZED VIEW \"it's a \"\"view\"\"; --\"", "DROP TABLE \"t'); --\"");
    }

    /**
     * Moves rows into and out of the owner's sight.
     */
    private void changeRows()
    {
        execute("INSERT INTO staff VALUES ('Eve', 'hidden', 500, 5), ('Flo', 'north', 7, 6)",
                "UPDATE staff SET office = IF(name = 'Cy', 'hidden', 'south') WHERE name IN ('Cy', 'Di')");
    }

    private void assertRowsAsOwnerSees(String query)
    {
        Bags.assertSameBag(query, schema.query("TABLE v"), owner.query(query));
    }

    private String changesOf(String table)
    {
        return "'openivm:changes from none to %s'".formatted(schema.snapshots(table).getLast());
    }

    private static TestingSchema withLiveReads(TestingSchema user)
    {
        return user.with(session -> session.setCatalogSessionProperty(CATALOG, "live_reads", "true"));
    }
}
