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
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

import static java.util.Objects.requireNonNull;

/**
 * The {@code plugin} directory of a server.
 */
public final class PluginDirectory
{
    private final Path directory;

    public PluginDirectory(Path directory)
    {
        this.directory = requireNonNull(directory, "directory is null");
    }

    /**
     * Unpacks a plugin archive, which holds one folder of jars, and returns that folder.
     */
    public Path unpack(Path archive, String name)
            throws IOException
    {
        Path folder = Files.createDirectories(directory.resolve(name));
        try (ZipFile zip = new ZipFile(archive.toFile())) {
            for (ZipEntry entry : Collections.list(zip.entries())) {
                if (!entry.isDirectory()) {
                    try (InputStream input = zip.getInputStream(entry)) {
                        Files.copy(input, folder.resolve(Path.of(entry.getName()).getFileName()));
                    }
                }
            }
        }
        return folder;
    }

    void install(StockPlugin plugin)
            throws IOException
    {
        Path services = Files.createDirectories(directory.resolve(plugin.name()).resolve("descriptor/META-INF/services"));
        Files.writeString(services.resolve("io.trino.spi.Plugin"), plugin.pluginClass() + "\n");
        for (Path jar : BuildOutput.list(plugin.jars())) {
            addJar(plugin.name(), jar);
        }
    }

    void addJar(String plugin, Path jar)
            throws IOException
    {
        Files.createSymbolicLink(directory.resolve(plugin).resolve(jar.getFileName()), jar);
    }
}
