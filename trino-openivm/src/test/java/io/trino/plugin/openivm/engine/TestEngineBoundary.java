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
package io.trino.plugin.openivm.engine;

import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Only the package {@code engine} may use what Trino does not offer to plugins, so that its next version is a change in one place.
 */
final class TestEngineBoundary
{
    private static final Path SOURCES = Path.of("src/main/java/io/trino/plugin/openivm");
    private static final Pattern TRINO_NAME = Pattern.compile("io\\.trino\\.[\\w.]+");
    // The plugin itself, the SPI, and the libraries that Trino publishes for plugins and clients
    private static final Pattern OFFERED = Pattern.compile(
            "io\\.trino\\.(plugin\\.openivm|spi|plugin\\.base|cache|client|filesystem|memory\\.context"
                    + "|sql\\.(tree|parser|util|QueryUtil|SqlFormatter|ExpressionFormatter))\\b.*");

    @Test
    void testOnlyTheAdapterUsesInternals()
            throws IOException
    {
        assertThat(namesIn(file -> !isAdapter(file))).allMatch(name -> OFFERED.matcher(name).matches());
        assertThat(namesIn(TestEngineBoundary::isAdapter)).anyMatch(name -> !OFFERED.matcher(name).matches());
    }

    @Test
    void testAdapterKnowsNothingOfViews()
            throws IOException
    {
        assertThat(namesIn(TestEngineBoundary::isAdapter))
                .filteredOn(name -> name.startsWith("io.trino.plugin.openivm."))
                .allMatch(name -> name.matches("io\\.trino\\.plugin\\.openivm\\.(base|engine)\\b.*"));
    }

    private static boolean isAdapter(Path file)
    {
        return file.startsWith(SOURCES.resolve("engine"));
    }

    private static Set<String> namesIn(Predicate<Path> selected)
            throws IOException
    {
        Set<String> names = new TreeSet<>();
        try (Stream<Path> files = Files.walk(SOURCES)) {
            for (Path file : files.filter(Files::isRegularFile).filter(selected).toList()) {
                TRINO_NAME.matcher(Files.readString(file)).results().forEach(name -> names.add(name.group()));
            }
        }
        return names;
    }
}
