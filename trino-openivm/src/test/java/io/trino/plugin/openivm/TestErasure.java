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

import com.google.common.base.Splitter;
import io.trino.plugin.openivm.testing.AbstractTestInSchema;
import io.trino.plugin.openivm.testing.ForeignWriter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import java.util.zip.Inflater;
import java.util.zip.InflaterInputStream;

import static io.trino.plugin.openivm.base.OpenIvmErrorCode.OPENIVM_PURGE_INCOMPLETE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

final class TestErasure
        extends AbstractTestInSchema
{
    // It sorts last, so a Parquet file that has it also has it in its footer, which is not compressed
    private static final String PERSON = "zz-erased";
    private static final String PURGE = "CALL system.tidy(view => '${schema}.%s', purge => true)";
    private static final int AVRO_MARKER_LENGTH = 16;

    @ParameterizedTest
    @ValueSource(strings = {"format_version = 2", "format_version = 3, partitioning = ARRAY['name']"})
    void testPipeline(String properties)
            throws IOException
    {
        createPeople();
        execute("CREATE MATERIALIZED VIEW mv WITH (%s) AS SELECT name, amount FROM people".formatted(properties),
                "CREATE MATERIALIZED VIEW above WITH (retain_sources = '7d') AS SELECT count(*) AS n FROM (SELECT DISTINCT name FROM mv)",
                "REFRESH MATERIALIZED VIEW above",
                "DELETE FROM people WHERE name = '%s'".formatted(PERSON),
                "CALL system.refresh(view => '${schema}.mv', mode => 'incremental', cascade => 'downstream')");
        acknowledgeLatest();
        assertThat(filesWithPerson()).anyMatch(file -> file.contains("openivm__state")).anyMatch(file -> file.endsWith(".avro"));

        execute(PURGE.formatted("above"), PURGE.formatted("mv"));

        assertThat(filesWithPerson()).isEmpty();
        assertThat(schema.freshness("above")).isEqualTo("FRESH");
        execute("DELETE FROM people WHERE name = 'ada'");
        assertIncremental("mv");
        assertIncremental("above");
        assertThat(schema.column("SELECT name FROM TABLE(system.changes(relation => '${schema}.mv', consumer => 'export'))")).containsExactly("ada");
    }

    @Test
    void testSaysWhatHoldsRowsBack()
            throws IOException
    {
        createPeople();
        execute("CREATE MATERIALIZED VIEW mv AS SELECT name, amount FROM people",
                "CREATE MATERIALIZED VIEW above AS SELECT sum(amount) AS amount FROM mv",
                "REFRESH MATERIALIZED VIEW above");
        acknowledgeLatest();
        execute("DELETE FROM people WHERE name = '%s'".formatted(PERSON), "REFRESH MATERIALIZED VIEW mv");
        Object unacknowledged = schema.value("SELECT \"$snapshot\" FROM TABLE(system.changes(relation => '${schema}.mv', consumer => 'export'))");

        schema.assertFails(PURGE.formatted("mv"))
                .hasErrorCode(OPENIVM_PURGE_INCOMPLETE)
                .hasMessageContaining("consumer 'export'")
                .hasMessageContaining("materialized view %s.above", schema.name());
        execute("CALL system.acknowledge('${schema}.mv', 'export', %s)".formatted(unacknowledged));
        assertIncremental("above");
        execute(PURGE.formatted("mv"));
        assertThat(filesWithPerson()).isEmpty();

        schema.stored("mv").table().updateProperties().set("gc.enabled", "false").commit();
        schema.assertFails(PURGE.formatted("mv")).hasErrorCode(OPENIVM_PURGE_INCOMPLETE).hasMessageContaining("gc.enabled=false");
    }

    @Test
    void testLeftoversAndHistory()
            throws IOException
    {
        createPeople();
        execute("CREATE MATERIALIZED VIEW mv AS SELECT count(*) AS n FROM (SELECT DISTINCT name FROM people)",
                "REFRESH MATERIALIZED VIEW mv",
                "CREATE OR REPLACE MATERIALIZED VIEW mv AS SELECT CAST(name AS integer) AS n FROM people WHERE amount = 3");
        schema.assertFails("REFRESH MATERIALIZED VIEW mv").hasMessageContaining(PERSON);
        schema.assertFails(PURGE.formatted("mv")).hasErrorCode(OPENIVM_PURGE_INCOMPLETE).hasMessageContaining("Refresh it first");
        Files.writeString(schema.trino().localFile(schema.stored("mv").table().location()).resolve("data/orphan"), PERSON);

        execute("DELETE FROM people WHERE name = '%s'".formatted(PERSON), "REFRESH MATERIALIZED VIEW mv", PURGE.formatted("mv"));

        execute("ALTER TABLE people EXECUTE optimize",
                "ALTER TABLE people EXECUTE optimize_manifests",
                "REFRESH MATERIALIZED VIEW mv",
                "ALTER TABLE people EXECUTE expire_snapshots(retention_threshold => '0s')");
        assertThat(filesWithPerson(_ -> true)).isEmpty();
        assertThat(schema.freshness("mv")).isEqualTo("FRESH");
        assertThat(schema.column("SELECT reason FROM system.refresh_history WHERE schema_name = '${schema}' AND status = 'failed'"))
                .singleElement().asString().doesNotContain(PERSON);
    }

    private void createPeople()
    {
        execute("CREATE TABLE people (name varchar, amount integer)", "INSERT INTO people VALUES ('ada', 1), ('bo', 2), ('%s', 3)".formatted(PERSON));
    }

    private void acknowledgeLatest()
    {
        execute("CALL system.acknowledge('${schema}.mv', 'export', %s)".formatted(schema.stored("mv").table().currentSnapshot().snapshotId()));
    }

    /**
     * In the schema's directory, apart from the source.
     */
    private List<String> filesWithPerson()
            throws IOException
    {
        Path source = schema.trino().localFile(new ForeignWriter(schema, "people").table().location());
        return filesWithPerson(file -> !file.startsWith(source));
    }

    private List<String> filesWithPerson(Predicate<Path> selected)
            throws IOException
    {
        List<String> found = new ArrayList<>();
        try (Stream<Path> files = Files.walk(schema.trino().warehouse().resolve(schema.name()))) {
            for (Path file : files.filter(Files::isRegularFile).filter(selected).toList()) {
                if (file.toString().contains(PERSON) || contents(file).contains(PERSON)) {
                    found.add(file.toString());
                }
            }
        }
        return found;
    }

    private static String contents(Path file)
            throws IOException
    {
        String raw = Files.readString(file, ISO_8859_1);
        if (!file.toString().endsWith(".avro")) {
            return raw;
        }
        StringBuilder text = new StringBuilder(raw);
        Splitter atMarkers = Splitter.on(raw.substring(raw.length() - AVRO_MARKER_LENGTH)).omitEmptyStrings();
        for (String block : atMarkers.splitToStream(raw).skip(1).toList()) {
            // After the block's count and size, which are integers of variable length
            byte[] deflated = block.replaceFirst("^([\\x80-\\xFF]*[\\x00-\\x7F]){2}", "").getBytes(ISO_8859_1);
            try (Inflater inflater = new Inflater(true)) {
                text.append(new String(new InflaterInputStream(new ByteArrayInputStream(deflated), inflater).readAllBytes(), ISO_8859_1));
            }
        }
        return text.toString();
    }
}
