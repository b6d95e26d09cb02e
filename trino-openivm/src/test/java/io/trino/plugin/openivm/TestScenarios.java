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
import io.trino.plugin.openivm.testing.TestingOpenIvm;
import io.trino.plugin.openivm.testing.TestingSchema;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

/**
 * Runs every {@code .sql} file in the directory {@code -Dopenivm.scenarios}, or those that match
 * {@code -Dopenivm.scenarios.filter}, each in a new schema.
 * <p>
 * A statement ends with {@code ;} at the end of a line. {@code -- check v} refreshes a view and compares it with its
 * query, and {@code -- check v incremental} does so in that mode. {@code ${catalog}} and {@code ${schema}} are the
 * session's, and {@code ${snapshot:t:N}} is the id of the Nth snapshot of a table.
 */
@EnabledIfSystemProperty(named = "openivm.scenarios", matches = ".+")
final class TestScenarios
{
    private static final Pattern CHECK = Pattern.compile("-- check (\\S+)( incremental)?\\s*");
    private static final Pattern SNAPSHOT = Pattern.compile("\\$\\{snapshot:([^:]+):(\\d+)}");

    @TestFactory
    List<DynamicTest> testScenarios()
            throws IOException
    {
        Pattern filter = Pattern.compile(System.getProperty("openivm.scenarios.filter", ""));
        try (Stream<Path> files = Files.list(Path.of(System.getProperty("openivm.scenarios")))) {
            List<DynamicTest> tests = files
                    .filter(file -> file.toString().endsWith(".sql") && filter.matcher(file.getFileName().toString()).find())
                    .sorted()
                    .map(file -> dynamicTest(file.getFileName().toString(), () -> run(file)))
                    .toList();
            assertThat(tests).isNotEmpty();
            return tests;
        }
    }

    private static void run(Path file)
            throws IOException
    {
        try (TestingSchema created = TestingSchema.create()) {
            TestingSchema schema = created;
            StringBuilder statement = new StringBuilder();
            List<String> lines = Files.readAllLines(file);
            for (int index = 0; index < lines.size(); index++) {
                String line = lines.get(index);
                try {
                    schema = runLine(schema, statement, line);
                }
                catch (RuntimeException | AssertionError e) {
                    throw new AssertionError("%s:%s: %s".formatted(file.getFileName(), index + 1, e.getMessage()), e);
                }
            }
            assertThat(statement.toString()).as("statement without an end").isBlank();
        }
    }

    private static TestingSchema runLine(TestingSchema schema, StringBuilder statement, String line)
    {
        Matcher check = CHECK.matcher(line);
        if (check.matches()) {
            if (check.group(2) == null) {
                schema.check(check.group(1));
            }
            else {
                schema.checkIncremental(check.group(1));
            }
            return schema;
        }
        if (line.startsWith("--")) {
            return schema;
        }
        statement.append(line.stripTrailing()).append('\n');
        if (!line.stripTrailing().endsWith(";")) {
            return schema;
        }

        String sql = SNAPSHOT.matcher(statement.substring(0, statement.length() - 2))
                .replaceAll(match -> schema.snapshots(match.group(1)).get(Integer.parseInt(match.group(2)) - 1).toString())
                .replace("${catalog}", TestingOpenIvm.CATALOG);
        statement.setLength(0);
        Map<String, String> properties = schema.query(sql).getSetSessionProperties();
        return schema.with(session -> {
            properties.forEach((name, value) -> {
                List<String> parts = Splitter.on('.').splitToList(name);
                if (parts.size() == 1) {
                    session.setSystemProperty(name, value);
                }
                else {
                    session.setCatalogSessionProperty(parts.get(0), parts.get(1), value);
                }
            });
            return session;
        });
    }
}
