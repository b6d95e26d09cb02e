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
import io.openivm.state.record.StorageNames;
import io.trino.metadata.QualifiedObjectName;
import io.trino.plugin.openivm.handle.TableVersion;
import io.trino.plugin.openivm.refresh.Decision;
import io.trino.plugin.openivm.source.ReasonCode;
import io.trino.plugin.openivm.testing.AbstractTestInSchema;
import io.trino.plugin.openivm.testing.TestingSchema;
import io.trino.spi.security.ViewExpression;
import io.trino.testing.TestingAccessControlManager;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;

import static com.google.common.base.Throwables.getStackTraceAsString;
import static io.trino.spi.StandardErrorCode.ALREADY_EXISTS;
import static io.trino.spi.StandardErrorCode.COLUMN_NOT_FOUND;
import static io.trino.spi.StandardErrorCode.INVALID_CAST_ARGUMENT;
import static io.trino.spi.StandardErrorCode.INVALID_TABLE_PROPERTY;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;
import static io.trino.spi.StandardErrorCode.TABLE_NOT_FOUND;
import static io.trino.testing.TestingAccessControlManager.TestingPrivilegeType.REFRESH_MATERIALIZED_VIEW;
import static io.trino.testing.TestingAccessControlManager.TestingPrivilegeType.SELECT_COLUMN;
import static io.trino.testing.TestingAccessControlManager.privilege;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * Only a refresh writes to a view, and it shows nobody more than the view's and sources' own names would.
 */
final class TestViewGuards
        extends AbstractTestInSchema
{
    private TestingSchema alice;
    private TestingSchema bob;
    private TestingAccessControlManager accessControl;

    @BeforeEach
    void createView()
    {
        alice = schema.asUser("alice");
        bob = schema.asUser("bob");
        accessControl = schema.trino().queryRunner().getAccessControl();
        alice.execute(
                "CREATE TABLE wages AS SELECT * FROM (VALUES ('ops', 10, '7'), ('ops', 20, '8'), ('law', 90, '9')) t (team, wage, code)",
                "CREATE MATERIALIZED VIEW v AS SELECT team, avg(wage) wage FROM wages GROUP BY team");
        alice.check("v");
    }

    @AfterEach
    void resetRules()
    {
        accessControl.reset();
    }

    private QualifiedObjectName qualified(String name)
    {
        return new QualifiedObjectName("openivm", schema.name(), name);
    }

    @Test
    void testViewIsNotATable()
    {
        Object snapshot = schema.snapshots("v").getFirst();
        for (String sql : List.of(
                "INSERT INTO v VALUES ('x', 1)",
                "DELETE FROM v",
                "UPDATE v SET wage = 0",
                "MERGE INTO v USING wages w ON v.team = w.team WHEN MATCHED THEN DELETE",
                "TRUNCATE TABLE v",
                "DROP TABLE v",
                "ANALYZE v",
                "COMMENT ON TABLE v IS 'x'",
                "CREATE OR REPLACE TABLE v (x integer)",
                "CREATE OR REPLACE TABLE v AS SELECT 1 x",
                "CREATE OR REPLACE VIEW v AS SELECT 1 x",
                "ALTER TABLE v RENAME TO w",
                "ALTER TABLE v ADD COLUMN x integer",
                "ALTER TABLE v DROP COLUMN wage",
                "ALTER TABLE v RENAME COLUMN wage TO pay",
                "ALTER TABLE v ALTER COLUMN team SET DATA TYPE varchar",
                "ALTER TABLE v SET PROPERTIES format = 'ORC'",
                "ALTER TABLE v SET AUTHORIZATION bob",
                "ALTER TABLE v EXECUTE optimize",
                "ALTER TABLE v EXECUTE rollback_to_snapshot(%s)".formatted(snapshot),
                "CALL system.rollback_to_snapshot('${schema}', 'v', %s)".formatted(snapshot),
                "CALL system.unregister_table('${schema}', 'V')",
                "SELECT * FROM TABLE(system.table_changes('${schema}', 'v', %s, %s))".formatted(snapshot, snapshot))) {
            assertThatThrownBy(() -> alice.execute(sql), "%s", sql).as(sql).hasMessageMatching("(?is).*materialized view.*");
        }
        assertRefresh("v", Decision.Method.NOOP, ReasonCode.UP_TO_DATE);

        alice.assertFails("CREATE OR REPLACE MATERIALIZED VIEW wages AS SELECT 1 x").hasErrorCode(ALREADY_EXISTS);
        assertThat(alice.value("SELECT count(*) FROM wages")).isEqualTo(3L);
    }

    @Test
    void testReservedNames()
    {
        String companion = StorageNames.companion("v");
        alice.assertFails("DROP TABLE " + companion).hasErrorCode(TABLE_NOT_FOUND);
        alice.assertFails("TABLE \"%s$files\"".formatted(companion)).hasErrorCode(TABLE_NOT_FOUND);
        alice.assertFails("INSERT INTO \"openivm__v$view\" (team) VALUES ('x')").hasErrorCode(TABLE_NOT_FOUND);
        for (String sql : List.of(
                "CREATE OR REPLACE TABLE %s AS SELECT 1 x",
                "CREATE TABLE %s (x integer)",
                "CREATE VIEW %s AS SELECT 1 x",
                "CREATE MATERIALIZED VIEW %s AS SELECT 1 x",
                "ALTER TABLE wages RENAME TO %s",
                "ALTER MATERIALIZED VIEW v RENAME TO %s",
                "CALL system.unregister_table('${schema}', '%s')")) {
            alice.assertFails(sql.formatted(companion)).hasErrorCode(NOT_SUPPORTED).hasMessageContaining("reserved");
        }

        String record = "extra_properties = MAP(ARRAY['openivm.format-version'], ARRAY['1'])";
        alice.assertFails("CREATE TABLE other (x integer) WITH (%s)".formatted(record)).hasErrorCode(INVALID_TABLE_PROPERTY);
        alice.assertFails("ALTER TABLE wages SET PROPERTIES " + record).hasErrorCode(INVALID_TABLE_PROPERTY);
    }

    @Test
    void testInternalsAreForTheOwner()
    {
        String version = new TableVersion.Snapshot(OptionalLong.of((Long) schema.snapshots("v").getLast())).text();
        for (String relation : List.of("\"openivm__v$view\" FOR VERSION AS OF '%s'".formatted(version), "\"v$files\"", "\"v$properties\"", "\"v$partitions\"")) {
            assertThat(alice.query("SELECT * FROM " + relation).getRowCount()).as(relation).isPositive();
            bob.assertFails("SELECT * FROM " + relation).hasErrorCode(PERMISSION_DENIED);
        }

        List<Object> helpers = new ArrayList<>(schema.inCatalog("iceberg").query("DESCRIBE v").project("Column").getOnlyColumn().toList());
        helpers.removeAll(List.of("team", "wage"));
        assertThat(helpers).isNotEmpty().allSatisfy(helper -> bob.assertFails("SELECT \"%s\" FROM v".formatted(helper)).hasErrorCode(COLUMN_NOT_FOUND));
    }

    @Test
    void testRefreshRunsAsTheOwner()
    {
        accessControl.deny(privilege("bob", "wages", SELECT_COLUMN));
        accessControl.rowFilter(qualified("wages"), "alice", ViewExpression.builder().expression("team = 'ops'").build());
        bob.refresh("v", "full");
        execute("INSERT INTO wages VALUES ('ops', 60, '1'), ('art', 5, '2')");
        assertThat(bob.statementsDuring("v", () -> bob.refresh("v", "incremental"))).isNotEmpty().allSatisfy(query -> assertThat(query.getSession().getUser()).isEqualTo("alice"));
        bob.assertSameRows("TABLE v", "VALUES (VARCHAR 'ops', 30e0)");

        accessControl.deny(privilege("bob", "v", REFRESH_MATERIALIZED_VIEW));
        bob.assertFails("CALL system.refresh('${schema}.v')").hasErrorCode(PERMISSION_DENIED);
        bob.assertFails("REFRESH MATERIALIZED VIEW v").hasErrorCode(PERMISSION_DENIED);
    }

    @Test
    void testWrittenNamesAreAuthorized()
    {
        alice.execute("CREATE VIEW plain AS SELECT wage FROM wages", "CREATE MATERIALIZED VIEW w AS SELECT sum(wage) total FROM plain");
        alice.check("w");
        alice.execute("CREATE MATERIALIZED VIEW x AS SELECT sum(wage) total FROM iceberg.${schema}.wages");
        alice.check("x");
        execute("INSERT INTO wages VALUES ('ops', 60, '1')");

        accessControl.deny(privilege("alice", "plain", SELECT_COLUMN));
        alice.assertFails("REFRESH MATERIALIZED VIEW w").hasErrorCode(PERMISSION_DENIED).hasMessageContaining("plain");
        assertThat(alice.statementsDuring("x", () -> alice.checkIncremental("x"))).singleElement().satisfies(query ->
                assertThat(schema.trino().queryRunner().getCoordinator().getFullQueryInfo(query.getQueryId()).getReferencedTables())
                        .anySatisfy(table -> assertThat(table.getCatalog()).isEqualTo("iceberg")));
    }

    @Test
    void testViewsThatCannotBeInlined()
    {
        bob.execute("CREATE VIEW bobs AS SELECT wage FROM wages");
        alice.execute("CREATE VIEW filtered AS SELECT wage FROM wages", "CREATE VIEW masked AS SELECT wage FROM wages");
        accessControl.rowFilter(qualified("wages"), "bob", ViewExpression.builder().expression("wage < 50").build());
        accessControl.rowFilter(qualified("filtered"), "alice", ViewExpression.builder().expression("wage > 15").build());
        accessControl.columnMask(qualified("masked"), "wage", "alice", ViewExpression.builder().expression("wage % 7").build());
        for (String view : List.of("bobs", "filtered", "masked")) {
            alice.execute("CREATE MATERIALIZED VIEW of_%s AS SELECT sum(wage) total FROM %s".formatted(view, view));
            alice.check("of_" + view);
            execute("INSERT INTO wages VALUES ('ops', 60, '1'), ('ops', 3, '1')");
            alice.check("of_" + view);
        }
    }

    @Test
    void testErrorsQuoteRowsOnlyToTheOwner()
    {
        alice.execute("CREATE MATERIALIZED VIEW w AS SELECT CAST(code AS integer) code FROM wages", "INSERT INTO wages VALUES ('ops', 1, 'classified')");
        alice.assertFails("REFRESH MATERIALIZED VIEW w").hasErrorCode(INVALID_CAST_ARGUMENT).hasMessageContaining("classified");
        bob.assertFails("REFRESH MATERIALIZED VIEW w").hasErrorCode(INVALID_CAST_ARGUMENT)
                .satisfies(failure -> assertThat(getStackTraceAsString(failure)).doesNotContain("classified"));
    }

    @Test
    void testSetAuthorization()
    {
        schema.trino().createCatalog("owned", ImmutableMap.of("iceberg.security", "ALLOW_ALL"));
        accessControl.rowFilter(new QualifiedObjectName("owned", schema.name(), "wages"), "bob", ViewExpression.builder().expression("team = 'law'").build());
        TestingSchema owned = alice.inCatalog("owned");
        owned.assertFails("ALTER MATERIALIZED VIEW v SET AUTHORIZATION ROLE public").hasMessageContaining("ole");
        owned.execute("ALTER MATERIALIZED VIEW v SET AUTHORIZATION bob");
        assertThat(owned.freshness("v")).isEqualTo("STALE");
        assertThat(owned.refresh("v").decision().code()).isEqualTo(ReasonCode.DEFINITION_CHANGED);
        assertThat(owned.column("SELECT team FROM v")).containsExactly("law");
    }
}
