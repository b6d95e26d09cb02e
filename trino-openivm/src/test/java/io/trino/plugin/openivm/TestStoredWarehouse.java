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
import io.trino.plugin.openivm.refresh.Decision;
import io.trino.plugin.openivm.testing.TestingOpenIvm;
import io.trino.plugin.openivm.testing.TestingSchema;
import org.junit.jupiter.api.MethodOrderer.OrderAnnotation;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import java.util.zip.ZipOutputStream;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.SAME_THREAD;

/**
 * Every release must open and refresh what earlier ones wrote. Never rewrite an archive: for a new stored format, add one
 * with {@code -Dopenivm.new-warehouse=format_3}.
 */
@Execution(SAME_THREAD)
@TestMethodOrder(OrderAnnotation.class)
final class TestStoredWarehouse
{
    private static final String NEW_WAREHOUSE = "openivm.new-warehouse";
    private static final Path ARCHIVES = Path.of("src/test/resources/warehouses");
    private static final List<String> VIEWS = ImmutableList.of("lines", "totals", "busy", "stacked");

    @ParameterizedTest
    @ValueSource(strings = {"format_1", "format_2"})
    void testFormat(String archive)
            throws IOException
    {
        unpack(archive);
        try (TestingSchema schema = open(archive)) {
            assertThat(schema.column("SELECT city || ' ' || CAST(total AS varchar) FROM totals")).containsExactlyInAnyOrder("Oslo 12.50", "Lima 14.00");
            assertThat(schema.freshness("totals")).isEqualTo("STALE");
            assertIncremental(schema);

            schema.execute("DELETE FROM sales WHERE id IN (1, 4)", "UPDATE stores SET city = 'Quito' WHERE store = 2");
            assertIncremental(schema);
        }
    }

    /**
     * Format 1 wrote these views of {@code visits}: {@code approx_distinct} by date, its maximum, and a running sum. One more row came afterwards.
     */
    @Test
    void testUpkeepGivesFormat1ItsChoices()
            throws IOException
    {
        unpack("format_1_visits");
        try (TestingSchema schema = open("format_1_visits")) {
            String choices = "SELECT array_join(choices, '; ') FROM \"%s$plan\" WHERE stage = 'view'";
            assertThat((String) schema.value(choices.formatted("reach"))).contains("sketches not taken", "stored by a release without this option");
            assertThat(schema.checkIncremental("running").decision().method()).isEqualTo(Decision.Method.INCREMENTAL);

            schema.execute("CREATE TABLE before AS TABLE reach", "CALL system.tidy('${schema}.reach')", "CALL system.tidy('${schema}.running')");
            schema.assertSameRows("TABLE reach", "TABLE before");
            assertThat((String) schema.value(choices.formatted("reach"))).contains("sketches taken");
            assertThat((String) schema.value(choices.formatted("running"))).contains("running_windows taken");

            schema.execute("DELETE FROM visits WHERE id % 4 = 0");
            assertThat(ImmutableList.of("reach", "running", "peak"))
                    .allSatisfy(view -> assertThat(schema.checkIncremental(view).decision().method()).isEqualTo(Decision.Method.INCREMENTAL));
        }
    }

    @Test
    @Order(0)
    @EnabledIfSystemProperty(named = NEW_WAREHOUSE, matches = "\\w+", disabledReason = "Writes a new archive on request")
    void writeWarehouse()
            throws IOException
    {
        String name = System.getProperty(NEW_WAREHOUSE);
        try (TestingSchema schema = open(name)) {
            schema.execute(
                    "CREATE SCHEMA " + name,
                    "CREATE TABLE stores AS SELECT * FROM (VALUES (1, 'Oslo'), (2, 'Lima')) t (store, city)",
                    "CREATE TABLE sales (id bigint, store integer, amount decimal(10, 2), weight double)",
                    "INSERT INTO sales VALUES (1, 1, 10, 0.1), (2, 1, 2.5, 1e20), (3, 1, 9, NULL), (4, 2, 7, 3), (4, 2, 7, 3)",
                    "CREATE MATERIALIZED VIEW lines AS SELECT id, city, amount FROM sales LEFT JOIN stores USING (store)",
                    "CREATE MATERIALIZED VIEW totals AS SELECT city, sum(amount) total, avg(weight) weight FROM sales JOIN stores USING (store) GROUP BY city",
                    "CREATE MATERIALIZED VIEW busy AS SELECT store, count(DISTINCT id) ids, max(amount) top FROM sales GROUP BY store HAVING count(*) > 1",
                    "CREATE MATERIALIZED VIEW stacked AS SELECT DISTINCT city FROM lines");
            VIEWS.forEach(schema::check);
            schema.execute("DELETE FROM sales WHERE id = 3");
            VIEWS.forEach(schema::checkIncremental);
            // Left for the release that opens the archive
            schema.execute("INSERT INTO sales VALUES (5, 2, 1, 0.5), (6, 3, 4, 1)");
            pack(name);
        }
    }

    private static void assertIncremental(TestingSchema schema)
    {
        assertThat(VIEWS).allSatisfy(view -> assertThat(schema.checkIncremental(view).decision().method()).isEqualTo(Decision.Method.INCREMENTAL));
    }

    private static TestingSchema open(String name)
    {
        try (TestingSchema scratch = TestingSchema.create()) {
            return scratch.with(session -> session.setSchema(name));
        }
    }

    private static void unpack(String name)
            throws IOException
    {
        try (ZipInputStream zip = new ZipInputStream(Files.newInputStream(ARCHIVES.resolve(name + ".zip")))) {
            for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
                Path file = TestingOpenIvm.shared().warehouse().resolve(entry.getName());
                Files.createDirectories(file.getParent());
                Files.copy(zip, file);
            }
        }
    }

    private static void pack(String name)
            throws IOException
    {
        Path warehouse = TestingOpenIvm.shared().warehouse();
        Path archive = Files.createDirectories(ARCHIVES).resolve(name + ".zip");
        try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(archive, CREATE_NEW)); Stream<Path> files = Files.walk(warehouse)) {
            for (Path file : files.filter(Files::isRegularFile).map(warehouse::relativize).filter(path -> path.getName(0).toString().contains(name)).sorted().toList()) {
                zip.putNextEntry(new ZipEntry(file.toString()));
                Files.copy(warehouse.resolve(file), zip);
            }
        }
    }
}
