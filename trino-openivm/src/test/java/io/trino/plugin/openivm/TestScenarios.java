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
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;
import org.junit.jupiter.api.parallel.Execution;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import static com.google.common.io.MoreFiles.listFiles;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.SAME_THREAD;

/**
 * Runs every {@code .sql} file in {@code src/test/resources/scenarios} or in the directory {@code -Dopenivm.scenarios}, or those that
 * match {@code -Dopenivm.scenarios.filter}, each in a new schema: on one node and on two workers, which take other plans.
 * <p>
 * A statement ends with {@code ;} at the end of a line. {@code -- check v} refreshes a view and compares it with its
 * query, and {@code -- check v incremental} does so in that mode. {@code ${catalog}} and {@code ${schema}} are the
 * session's, and {@code ${snapshot:t:N}} is the id of the Nth snapshot of a table.
 */
@Execution(SAME_THREAD)
final class TestScenarios
{
    private static final Pattern CHECK = Pattern.compile("-- check (\\S+)( incremental)?\\s*");
    private static final Pattern SNAPSHOT = Pattern.compile("\\$\\{snapshot:([^:]+):(\\d+)}");

    @TestFactory
    Stream<DynamicTest> testOnSharedTrino()
            throws IOException
    {
        return DynamicTest.stream(files().stream(), TestScenarios::name, file -> run(TestingOpenIvm.shared(), file));
    }

    @TestFactory
    @DisabledIfSystemProperty(named = "openivm.workers", matches = ".+", disabledReason = "The shared Trino has the workers that were asked for")
    Stream<DynamicTest> testOnTwoWorkers()
            throws IOException
    {
        List<Path> files = files();
        TestingOpenIvm trino = TestingOpenIvm.start(2);
        return DynamicTest.stream(files.stream(), TestScenarios::name, file -> run(trino, file)).onClose(trino::close);
    }

    private static List<Path> files()
            throws IOException
    {
        Pattern filter = Pattern.compile(System.getProperty("openivm.scenarios.filter", ""));
        List<Path> files = listFiles(Path.of(System.getProperty("openivm.scenarios", "src/test/resources/scenarios"))).stream()
                .filter(file -> name(file).endsWith(".sql") && filter.matcher(name(file)).find())
                .sorted()
                .toList();
        assertThat(files).isNotEmpty();
        return files;
    }

    private static String name(Path file)
    {
        return file.getFileName().toString();
    }

    private static void run(TestingOpenIvm trino, Path file)
            throws IOException
    {
        try (TestingSchema created = TestingSchema.create(trino)) {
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
