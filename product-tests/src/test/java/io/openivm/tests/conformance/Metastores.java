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
package io.openivm.tests.conformance;

import com.google.common.collect.ImmutableMap;
import io.openivm.server.DevServerBuilder;
import io.openivm.server.InstalledPrograms;
import io.openivm.server.Loopback;
import io.openivm.server.Moto;
import io.openivm.tests.services.Programs;
import io.openivm.tests.services.RestCatalogServer;
import io.openivm.tests.services.Services;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

import static io.openivm.tests.conformance.Metastore.GLUE;
import static io.openivm.tests.conformance.Metastore.REST;
import static io.openivm.tests.services.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * A real server of each metastore, started once, and the catalogs that lead to them. One whose program is missing is left out.
 */
public final class Metastores
{
    static final String BY_GROUP = "lake_by_group";

    private static final String S3_MAPPING =
            """
            {"mappings": [{"group": "%s", "accessKey": "%s", "secretKey": "%s"}]}
            """;

    private static Metastores instance;

    private final Services services = Services.get();
    private final Path warehouses = services.newDirectory("lakes");
    private final Map<Metastore, Integer> ports = new EnumMap<>(Metastore.class);
    private final Map<Metastore, CommitGate> gates = new EnumMap<>(Metastore.class);
    private final Map<Metastore, Process> processes = new EnumMap<>(Metastore.class);

    private Metastores()
            throws Exception
    {
        for (Metastore metastore : Metastore.chosenOr(Metastore.values())) {
            Optional<Integer> port = start(metastore);
            if (port.isPresent()) {
                ports.put(metastore, port.get());
                gates.put(metastore, new CommitGate(port.get()));
            }
        }
        for (Metastore metastore : processes.keySet()) {
            awaitListening(metastore);
        }
        if (ports.containsKey(GLUE)) {
            new Moto(ports.get(GLUE)).createBucket();
        }
    }

    public static synchronized Metastores get()
            throws Exception
    {
        if (instance == null) {
            instance = new Metastores();
        }
        return instance;
    }

    /**
     * Adds a catalog for each metastore, whose requests pass that metastore's gate.
     */
    public void addCatalogs(DevServerBuilder builder)
    {
        builder.environment("AWS_EC2_METADATA_DISABLED", "true");
        gates.forEach((metastore, gate) -> builder.catalog(metastore.catalog(), catalogProperties(metastore, gate.port())));
    }

    /**
     * Adds the catalogs of a second cluster, which no gate holds back, and one whose files only a group has keys for.
     */
    public void addRivalCatalogs(DevServerBuilder builder, Map<String, String> openIvmProperties, String group)
    {
        builder.environment("AWS_EC2_METADATA_DISABLED", "true");
        for (Metastore metastore : TestConformance.raced()) {
            if (ports.containsKey(metastore)) {
                builder.catalog(metastore.catalog(), catalogProperties(metastore, ports.get(metastore))).catalog(metastore.catalog(), openIvmProperties);
            }
        }
        if (ports.containsKey(GLUE)) {
            builder.catalog(BY_GROUP, catalogProperties(GLUE, ports.get(GLUE)))
                    .catalog(BY_GROUP, openIvmProperties)
                    .catalog(BY_GROUP, ImmutableMap.of("s3.security-mapping.enabled", "true", "s3.security-mapping.config-file", "etc/s3-mapping.json"))
                    .etcFile("s3-mapping.json", S3_MAPPING.formatted(group, Moto.KEY, Moto.KEY));
        }
    }

    /**
     * Skips the calling test if the metastore is not installed, or fails it in CI.
     */
    CommitGate require(Metastore metastore)
    {
        return Programs.require(Optional.ofNullable(gates.get(metastore)), "the server of " + metastore);
    }

    /**
     * Where the metastore's tables are. Those of Glue are on S3 instead.
     */
    Path warehouse(Metastore metastore)
    {
        return warehouses.resolve(metastore.toString());
    }

    Map<String, String> catalogProperties(Metastore metastore, int port)
    {
        String url = "http://%s:%s".formatted(Loopback.ADDRESS, port);
        Map<String, String> properties = switch (metastore) {
            case POSTGRESQL -> services.postgreSql().catalogProperties(port, "conformance", location(metastore));
            case REST, REST_WITHOUT_LOCATIONS -> ImmutableMap.of(
                    "iceberg.catalog.type", "rest",
                    "iceberg.rest-catalog.uri", url,
                    "iceberg.rest-catalog.warehouse", location(metastore));
            case HIVE -> ImmutableMap.of(
                    "iceberg.catalog.type", "hive_metastore",
                    "hive.metastore.uri", url.replace("http", "thrift"),
                    "hive.metastore.thrift.client.read-timeout", "5m");
            case NESSIE -> ImmutableMap.of(
                    "iceberg.catalog.type", "nessie",
                    "iceberg.nessie-catalog.uri", url + "/api/v2",
                    "iceberg.nessie-catalog.default-warehouse-dir", location(metastore),
                    "iceberg.nessie-catalog.read-timeout", "5m",
                    // The gate must be able to read a request
                    "iceberg.nessie-catalog.enable-compression", "false");
            case GLUE -> new Moto(ports.get(GLUE)).catalogProperties(port);
        };
        return ImmutableMap.<String, String>builder()
                .put("connector.name", "openivm")
                .put("openivm.upkeep.snapshot-retention", "1m")
                .putAll(properties)
                .putAll(metastore == GLUE ? ImmutableMap.of() : ImmutableMap.of("fs.local.enabled", "true", "local.location", "/"))
                .buildOrThrow();
    }

    // Hive, Spark and PyIceberg know no local: scheme
    private String location(Metastore metastore)
    {
        return "file://" + warehouse(metastore);
    }

    private Optional<Integer> start(Metastore metastore)
            throws Exception
    {
        return switch (metastore) {
            case POSTGRESQL -> services.hasPostgreSql() ? Optional.of(services.postgreSql().port()) : Optional.empty();
            case REST, REST_WITHOUT_LOCATIONS -> Optional.of(new RestCatalogServer(Path.of("/"), location(metastore), metastore == REST).port());
            case HIVE -> launch(metastore, InstalledPrograms.home("hive").map(home -> java(home, "hive/HiveMetastore.java")));
            case NESSIE -> launch(metastore, InstalledPrograms.home("nessie").map(home -> java(home, "nessie/Nessie.java")));
            case GLUE -> launch(metastore, Moto.command("glue_server.py"));
        };
    }

    private static List<String> java(Path home, String source)
    {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        return List.of(java, "-Xmx512m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", home + "/jars/*", InstalledPrograms.launcher(source));
    }

    private Optional<Integer> launch(Metastore metastore, Optional<List<String>> command)
            throws IOException
    {
        if (command.isEmpty()) {
            return Optional.empty();
        }
        int port = Loopback.freePort();
        ProcessBuilder program = new ProcessBuilder(new ArrayList<>(command.get())).redirectOutput(Redirect.DISCARD);
        program.command().addAll(List.of(String.valueOf(port), location(metastore)));
        program.environment().put("AWS_EC2_METADATA_DISABLED", "true");
        processes.put(metastore, services.launch(metastore.toString(), program));
        return Optional.of(port);
    }

    private void awaitListening(Metastore metastore)
            throws IOException, InterruptedException
    {
        Process process = processes.get(metastore);
        eventually(() -> {
            if (process.isAlive()) {
                new Socket(InetAddress.ofLiteral(Loopback.ADDRESS), ports.get(metastore)).close();
            }
        });
        assertThat(process.isAlive()).as("%s is running. It printed: %s", metastore, Files.readString(services.log(metastore.toString()))).isTrue();
    }
}
