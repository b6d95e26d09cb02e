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
package io.openivm.tests.services;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

/**
 * Finds and runs the programs of this machine that tests need.
 */
public final class Programs
{
    private static final Path DEBIAN_POSTGRESQL = Path.of("/usr/lib/postgresql");

    private Programs() {}

    public static Optional<Path> find(String program)
            throws IOException
    {
        try (Stream<Path> versions = Files.isDirectory(DEBIAN_POSTGRESQL) ? Files.list(DEBIAN_POSTGRESQL) : Stream.empty()) {
            return Stream.concat(
                            versions.sorted(Comparator.reverseOrder()).map(version -> version.resolve("bin")),
                            Stream.of(System.getenv("PATH").split(File.pathSeparator)).map(Path::of))
                    .map(directory -> directory.resolve(program))
                    .filter(Files::isExecutable)
                    .findFirst();
        }
    }

    /**
     * Skips the calling test if its service could not be started for want of a program, or fails it in CI.
     */
    public static <T> T require(Optional<T> service, String program)
    {
        return service.orElseGet(() -> {
            assertThat(System.getenv("CI")).as("CI, with %s not installed", program).isNotEqualTo("true");
            String message = "Skipping tests that need %s, which is not installed. See docs/metastores.md".formatted(program);
            System.err.println(message);
            return abort(message);
        });
    }

    public static String run(Path directory, List<String> command, String input)
            throws IOException, InterruptedException
    {
        Process process = new ProcessBuilder(command).directory(directory.toFile()).redirectErrorStream(true).start();
        process.getOutputStream().write(input.getBytes(UTF_8));
        process.getOutputStream().close();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as("Exit code of %s, which printed: %s", command, output).isZero();
        return output;
    }
}
