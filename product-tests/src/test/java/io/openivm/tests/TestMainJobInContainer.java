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
package io.openivm.tests;

import com.google.common.base.Joiner;
import com.google.common.collect.ImmutableMap;
import io.openivm.server.BuildOutput;
import io.openivm.server.PluginDirectory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.io.TempDir;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.wait.strategy.Wait;
import org.testcontainers.images.builder.Transferable;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;

import static org.testcontainers.containers.BindMode.READ_ONLY;

/**
 * The official image, with the plugin mounted into it.
 */
@EnabledIf(value = "isDockerAvailable", disabledReason = "Docker is not available")
final class TestMainJobInContainer
        extends BaseMainJobTest
{
    private static final int PORT = 8080;

    @TempDir
    private static Path plugins;

    private GenericContainer<?> container;

    static boolean isDockerAvailable()
    {
        return DockerClientFactory.instance().isDockerAvailable();
    }

    @Override
    protected URI startServer()
            throws IOException
    {
        Path plugin = new PluginDirectory(plugins).unpack(BuildOutput.pluginArchive(), "openivm");
        ImmutableMap.Builder<String, String> openIvm = FileMetastoreCatalog.properties("openivm", "/tmp")
                .put("openivm.source-catalogs", "iceberg")
                .put("openivm.upkeep.delay", "1h");
        container = new GenericContainer<>("trinodb/trino:483")
                .withFileSystemBind(plugin.toString(), "/usr/lib/trino/plugin/openivm", READ_ONLY)
                .withCopyToContainer(catalogFile(FileMetastoreCatalog.properties("iceberg", "/tmp")), "/etc/trino/catalog/iceberg.properties")
                .withCopyToContainer(catalogFile(openIvm), "/etc/trino/catalog/openivm.properties")
                .withExposedPorts(PORT)
                .waitingFor(Wait.forLogMessage(".*SERVER STARTED.*", 1).withStartupTimeout(Duration.ofMinutes(5)));
        container.start();
        return URI.create("http://%s:%s".formatted(container.getHost(), container.getMappedPort(PORT)));
    }

    @AfterAll
    void stopContainer()
    {
        if (container != null) {
            container.stop();
        }
    }

    private static Transferable catalogFile(ImmutableMap.Builder<String, String> properties)
    {
        return Transferable.of(Joiner.on('\n').withKeyValueSeparator('=').join(properties.buildOrThrow()));
    }
}
