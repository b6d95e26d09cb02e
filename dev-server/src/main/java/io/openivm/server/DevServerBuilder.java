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

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import org.h2.Driver;

import java.io.IOException;
import java.io.OutputStream;
import java.io.Reader;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.io.MoreFiles.getFileExtension;
import static com.google.common.io.MoreFiles.getNameWithoutExtension;

/**
 * Lays out a cluster in a data directory and starts it. The metastore and the {@code warehouse} directory
 * are kept from one start to the next; the {@code trino-server} directory is made anew each time.
 */
public final class DevServerBuilder
{
    private static final String OPENIVM = "openivm";
    private static final String ICEBERG = "iceberg";
    private static final List<String> SHORT_LIVED_JVM_OPTIONS = ImmutableList.of(
            "-XX:TieredStopAtLevel=1",
            "-XX:-UseG1GC",
            "-XX:+UseSerialGC",
            "-Xms1g",
            "-Xmx2g",
            // Each step up from the default size costs a full collection
            "-XX:MetaspaceSize=1g",
            // Most of a start goes into loading classes, and into code that Guice and method handles generate to run once
            "-XX:+UnlockDiagnosticVMOptions",
            "-XX:-BytecodeVerificationRemote",
            "-Dguice_bytecode_gen_option=DISABLED",
            "-Dguice_include_stack_traces=OFF",
            "-Djava.lang.invoke.MethodHandle.CUSTOMIZE_THRESHOLD=-1");

    private final Map<String, Map<String, String>> catalogs = new HashMap<>();
    private final Map<String, String> config = new HashMap<>();
    private final Map<String, String> coordinatorConfig = new HashMap<>();
    private final Map<String, String> files = new HashMap<>();
    private final Map<String, String> environment = new HashMap<>();
    private final List<String> jvmOptions = new ArrayList<>();
    private final List<StockPlugin> plugins = new ArrayList<>(ImmutableList.of(
            new StockPlugin(BuildOutput.stockPluginJars("dev-server", ICEBERG), "io.trino.plugin.iceberg.IcebergPlugin"),
            new StockPlugin(BuildOutput.stockPluginJars("dev-server", "tpch"), "io.trino.plugin.tpch.TpchPlugin"),
            new StockPlugin(BuildOutput.stockPluginJars("dev-server", "tpcds"), "io.trino.plugin.tpcds.TpcdsPlugin")));

    private Optional<Path> dataDirectory = Optional.empty();
    private Optional<Path> catalogDirectory = Optional.of(BuildOutput.home().resolve("etc/catalog"));
    private int port;
    private int workers;

    DevServerBuilder() {}

    /**
     * Without this, the cluster gets a temporary directory, which is deleted when it is closed.
     */
    public DevServerBuilder dataDirectory(Path directory)
    {
        dataDirectory = Optional.of(directory.toAbsolutePath().normalize());
        return this;
    }

    public DevServerBuilder port(int port)
    {
        checkArgument(port >= 0 && port <= 65535, "Not a port: %s", port);
        this.port = port;
        return this;
    }

    /**
     * With any workers, the coordinator does not act as one.
     */
    public DevServerBuilder workers(int workers)
    {
        checkArgument(workers >= 0, "The number of workers is negative: %s", workers);
        this.workers = workers;
        return this;
    }

    /**
     * Leaves out the catalogs of {@code etc/catalog} and their database driver, so that the plugin is exactly its archive.
     */
    public DevServerBuilder withoutDefaultCatalogs()
    {
        catalogDirectory = Optional.empty();
        return this;
    }

    /**
     * Takes the catalog files from this directory, instead of {@code etc/catalog}.
     */
    public DevServerBuilder catalogDirectory(Path directory)
    {
        checkArgument(Files.isDirectory(directory), "Not a directory of catalog files: %s", directory);
        checkArgument(!catalogFiles(directory).isEmpty(), "No catalog file, such as openivm.properties, is in %s", directory);
        catalogDirectory = Optional.of(directory);
        return this;
    }

    /**
     * Adds a catalog, or adds properties to a default catalog of that name.
     */
    public DevServerBuilder catalog(String name, Map<String, String> properties)
    {
        catalogs.computeIfAbsent(name, _ -> new HashMap<>()).putAll(properties);
        return this;
    }

    public DevServerBuilder config(String name, String value)
    {
        config.put(name, value);
        return this;
    }

    public DevServerBuilder coordinatorConfig(String name, String value)
    {
        coordinatorConfig.put(name, value);
        return this;
    }

    /**
     * Adds a file, such as {@code access-control.properties}, to each node's {@code etc} directory.
     */
    public DevServerBuilder etcFile(String name, String content)
    {
        files.put(name, content);
        return this;
    }

    public DevServerBuilder plugin(StockPlugin plugin)
    {
        plugins.add(plugin);
        return this;
    }

    /**
     * @param size of each node, such as {@code 2g}
     */
    public DevServerBuilder heap(String size)
    {
        checkArgument(size.matches("(?i)[1-9]\\d*[mg]"), "Not a heap size, such as 2g or 1500m: %s", size);
        // As Trino's own configuration does. The collector would keep the heap small, and mark it all the time
        return jvmOption("-Xms" + size).jvmOption("-Xmx" + size);
    }

    public DevServerBuilder environment(String name, String value)
    {
        environment.put(name, value);
        return this;
    }

    public DevServerBuilder jvmOption(String option)
    {
        jvmOptions.add(option);
        return this;
    }

    /**
     * Trades peak speed and heap for a quick start, which suits tests.
     */
    public DevServerBuilder shortLived()
    {
        jvmOptions.addAll(SHORT_LIVED_JVM_OPTIONS);
        return this;
    }

    public DevServer start()
            throws IOException, InterruptedException, SQLException
    {
        URI coordinator = loopbackUri(Loopback.claim(port));
        Path data = dataDirectory.isPresent() ? dataDirectory.get() : Files.createTempDirectory("openivm");
        Path warehouse = Files.createDirectories(data.resolve("warehouse"));
        // The database's lock also keeps a second server out of this directory
        LocalMetastore metastore = new LocalMetastore(data);
        environment("OPENIVM_METASTORE_URL", metastore.jdbcUrl());
        environment("OPENIVM_WAREHOUSE", warehouse.toString());

        Path installation = data.resolve("trino-server");
        List<TrinoNode> nodes = new ArrayList<>();
        nodes.add(new TrinoNode(installation.resolve("coordinator"), coordinator, jvmOptions, environment));
        for (int i = 1; i <= workers; i++) {
            nodes.add(new TrinoNode(installation.resolve("worker-" + i), loopbackUri(Loopback.freePort()), jvmOptions, environment));
        }

        DevServer server = new DevServer(metastore, warehouse, nodes, dataDirectory.isPresent() ? Optional.empty() : Optional.of(data));
        try {
            Directories.deleteIfExists(installation);
            installPlugins(new PluginDirectory(installation.resolve("plugin")));
            for (TrinoNode node : nodes) {
                configure(node, coordinator);
            }
            server.startStoppedNodes();
            return server;
        }
        catch (IOException | InterruptedException | RuntimeException e) {
            server.close();
            throw e;
        }
    }

    private void installPlugins(PluginDirectory directory)
            throws IOException
    {
        directory.unpack(BuildOutput.pluginArchive(), OPENIVM);
        for (StockPlugin plugin : plugins) {
            directory.install(plugin);
        }
        if (catalogDirectory.isPresent()) {
            directory.addJar(OPENIVM, BuildOutput.classPathEntryOf(Driver.class));
            directory.addJar(ICEBERG, BuildOutput.classPathEntryOf(Driver.class));
        }
    }

    private void configure(TrinoNode node, URI coordinator)
            throws IOException
    {
        Path etc = node.directory().resolve("etc");
        Files.createDirectories(etc.resolve("catalog"));
        write(etc.resolve("config.properties"), nodeConfig(node, coordinator));
        for (Map.Entry<String, Map<String, String>> catalog : allCatalogs().entrySet()) {
            write(etc.resolve("catalog").resolve(catalog.getKey() + ".properties"), catalog.getValue());
        }
        for (Map.Entry<String, String> file : files.entrySet()) {
            Files.writeString(etc.resolve(file.getKey()), file.getValue());
        }
    }

    private Map<String, String> nodeConfig(TrinoNode node, URI coordinator)
    {
        boolean isCoordinator = node.uri().equals(coordinator);
        ImmutableMap.Builder<String, String> properties = ImmutableMap.<String, String>builder()
                .put("coordinator", String.valueOf(isCoordinator))
                .put("node.environment", OPENIVM)
                .put("node.id", node.directory().getFileName().toString())
                .put("node.bind-ip", Loopback.ADDRESS)
                .put("node.internal-address", Loopback.ADDRESS)
                .put("http-server.http.port", String.valueOf(node.uri().getPort()))
                .put("http-server.log.enabled", "false")
                .put("discovery.uri", coordinator.toString())
                .put("plugin.dir", node.directory().resolveSibling("plugin").toString())
                .putAll(config);
        if (isCoordinator) {
            properties.put("node-scheduler.include-coordinator", String.valueOf(workers == 0))
                    .put("metrics.jmx-object-names", "trino.plugin.openivm:*")
                    .putAll(coordinatorConfig);
        }
        return properties.buildKeepingLast();
    }

    private Map<String, Map<String, String>> allCatalogs()
            throws IOException
    {
        Map<String, Map<String, String>> all = new HashMap<>();
        for (Path file : catalogDirectory.map(DevServerBuilder::catalogFiles).orElse(ImmutableList.of())) {
            all.put(getNameWithoutExtension(file), new HashMap<>(read(file)));
        }
        catalogs.forEach((name, properties) -> all.computeIfAbsent(name, _ -> new HashMap<>()).putAll(properties));
        return all;
    }

    private static List<Path> catalogFiles(Path directory)
    {
        return BuildOutput.list(directory).stream()
                .filter(file -> getFileExtension(file).equals("properties"))
                .toList();
    }

    private static URI loopbackUri(int port)
    {
        return URI.create("http://%s:%s".formatted(Loopback.ADDRESS, port));
    }

    private static Map<String, String> read(Path file)
            throws IOException
    {
        Properties properties = new Properties();
        try (Reader reader = Files.newBufferedReader(file)) {
            properties.load(reader);
        }
        return Maps.fromProperties(properties);
    }

    private static void write(Path file, Map<String, String> values)
            throws IOException
    {
        Properties properties = new Properties();
        properties.putAll(values);
        try (OutputStream output = Files.newOutputStream(file)) {
            properties.store(output, null);
        }
    }
}
