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
package io.openivm.server;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

import static com.google.common.base.Preconditions.checkState;
import static com.google.common.collect.ImmutableList.toImmutableList;

/**
 * Finds what the build made, in the clone that the system property {@code openivm.home} names.
 */
public final class BuildOutput
{
    private BuildOutput() {}

    public static Path home()
    {
        return Path.of(System.getProperty("openivm.home", ".")).toAbsolutePath().normalize();
    }

    public static Path pluginArchive()
    {
        Path target = built("trino-openivm/target");
        List<Path> archives = list(target).stream()
                .filter(file -> file.toString().endsWith(".zip"))
                .collect(toImmutableList());
        checkState(archives.size() == 1, "Expected one plugin archive in %s, found %s. Run: bin/openivm build", target, archives.size());
        return archives.getFirst();
    }

    /**
     * The jars of one of Trino's own plugins, as a module's Provisio descriptor gathered them.
     */
    public static Path stockPluginJars(String module, String plugin)
    {
        return built(module + "/target/provisioned/plugin/" + plugin);
    }

    static Path serverJars()
    {
        return built("dev-server/target/provisioned/lib");
    }

    public static Path classPathEntryOf(Class<?> type)
    {
        try {
            return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI());
        }
        catch (URISyntaxException e) {
            throw new IllegalStateException(e);
        }
    }

    public static List<Path> list(Path directory)
    {
        try (Stream<Path> files = Files.list(directory)) {
            return files.sorted().collect(toImmutableList());
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Path built(String relativePath)
    {
        Path path = home().resolve(relativePath);
        checkState(Files.exists(path), "%s does not exist. Run: bin/openivm build", path);
        return path;
    }
}
