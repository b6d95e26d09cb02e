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
import io.trino.plugin.openivm.base.BackgroundWrites;
import io.trino.plugin.openivm.history.RefreshHistory;
import io.trino.plugin.openivm.testing.AbstractTestInSchema;
import io.trino.plugin.openivm.testing.TestingSchema;
import io.trino.plugin.openivm.view.UserSessions;
import io.trino.spi.connector.ConnectorSession;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

import static com.google.common.collect.Iterables.getOnlyElement;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * What other engines, and accidents, do to the tables and files of a view.
 */
final class TestOtherEngines
        extends AbstractTestInSchema
{
    private static final String VIEWS = "SELECT view_name FROM system.views WHERE schema_name = '${schema}'";
    private static final String HISTORY = "SELECT view_name FROM system.refresh_history WHERE schema_name = '${schema}'";
    private static final String DROP_COMPANION = "DROP TABLE iceberg.${schema}.openivm__view_v";

    @BeforeEach
    void createView()
    {
        execute("CREATE TABLE t AS SELECT 1 x", "CREATE MATERIALIZED VIEW v AS TABLE t");
        refresh("v");
    }

    @Test
    void testDroppedCompanion()
    {
        TestingSchema stock = schema.inCatalog("iceberg");
        execute(DROP_COMPANION);
        assertThat(schema.column(VIEWS)).containsExactly("v");
        assertThat(stock.column("SHOW TABLES")).contains("openivm__view_v");

        execute(DROP_COMPANION);
        schema.refresh("v");
        assertThat(stock.column("SHOW TABLES")).contains("openivm__view_v");

        execute(DROP_COMPANION);
        schema.trino().createCatalog("restarted_without_companion", ImmutableMap.of());
        TestingSchema restarted = schema.inCatalog("restarted_without_companion");
        assertThat(restarted.value("TABLE v")).isEqualTo(1);
        assertThat(restarted.column(VIEWS)).containsExactly("v");
    }

    @Test
    void testHistorySurvivesRemovalOfOrphanFiles()
            throws IOException
    {
        // As the first release stored it
        Path file = getOnlyElement(files(location("v").resolve("_openivm-history")));
        execute("CREATE MATERIALIZED VIEW old AS TABLE t");
        Path earlier = Files.createDirectories(location("old").resolve("openivm-history").resolve(schema.stored("old").uuid()));
        Files.copy(file, earlier.resolve("records.json"));
        assertThat(schema.column(HISTORY)).containsExactlyInAnyOrder("v", "old");

        refresh("old");
        execute("ALTER TABLE iceberg.${schema}.old EXECUTE remove_orphan_files(retention_threshold => '0s')");
        assertThat(schema.column(HISTORY)).containsExactlyInAnyOrder("v", "old", "old");
        assertThat(files(earlier)).isEmpty();
    }

    @Test
    void testHistoryFilesAreMerged()
            throws IOException
    {
        for (int i = 0; i < 12; i++) {
            refresh("v");
        }
        assertThat(schema.column(HISTORY)).hasSize(13);
        assertThat(files(location("v").resolve("_openivm-history"))).hasSizeLessThan(12);
    }

    @Test
    void testUnreadableViewHidesNoOther()
            throws IOException
    {
        execute("CREATE MATERIALIZED VIEW broken AS TABLE t", "CREATE MATERIALIZED VIEW above AS TABLE broken");
        refresh("broken");
        refresh("above");
        // Metadata files are cached by name, so the damage goes to one that this catalog has not read
        execute("ALTER TABLE iceberg.${schema}.broken SET PROPERTIES extra_properties = MAP(ARRAY['a'], ARRAY['b'])");
        Path metadata = files(location("above").getParent()).stream()
                .filter(file -> file.getParent().getParent().getFileName().toString().startsWith("broken") && file.toString().endsWith(".metadata.json"))
                .max(Comparator.naturalOrder())
                .orElseThrow();
        byte[] content = Files.readAllBytes(metadata);
        Files.writeString(metadata, "{}");
        try {
            schema.assertFails("CALL system.refresh_schema('${schema}')").hasMessageContaining("broken");
            assertThat(schema.column("SHOW TABLES")).contains("t", "v", "above");
            assertThat(schema.query("SELECT * FROM system.views WHERE schema_name = '${schema}'").getRowCount()).isEqualTo(2);
            assertThat(schema.column(HISTORY)).contains("v", "above");
            assertThat(schema.column("SELECT table_name FROM information_schema.columns WHERE table_schema = '${schema}'")).contains("t", "v", "above");
            String here = " WHERE catalog_name = 'openivm' AND schema_name = '${schema}'";
            assertThat(schema.column("SELECT table_name FROM system.metadata.table_comments" + here)).contains("t", "v", "above");
            assertThat(schema.column("SELECT name || ' ' || freshness FROM system.metadata.materialized_views" + here))
                    .containsExactlyInAnyOrder("v FRESH", "above UNKNOWN");
        }
        finally {
            Files.write(metadata, content);
            execute("DROP TABLE iceberg.${schema}.broken");
        }
    }

    private void refresh(String view)
    {
        schema.refresh(view);
        ConnectorSession session = schema.trino().getInstance(UserSessions.class).forUser("user");
        RefreshHistory history = schema.trino().getInstance(RefreshHistory.class);
        schema.trino().getInstance(BackgroundWrites.class).exclude(schema.nameOf(view), () -> history.flush(session, schema.nameOf(view)));
    }

    private Path location(String view)
    {
        return schema.trino().localFile(schema.stored(view).table().location());
    }

    private static List<Path> files(Path directory)
            throws IOException
    {
        try (Stream<Path> paths = Files.walk(directory)) {
            return paths.filter(Files::isRegularFile).toList();
        }
    }
}
