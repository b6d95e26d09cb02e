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

import com.google.common.collect.ImmutableMap;
import io.openivm.server.BuildOutput;
import io.openivm.server.DevServerBuilder;
import io.openivm.server.InstalledPrograms;
import io.openivm.server.StockPlugin;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

import static com.google.common.io.MoreFiles.deleteRecursively;
import static com.google.common.io.RecursiveDeleteOption.ALLOW_INSECURE;

/**
 * The metastores and the object store, started once for all tests. One whose program is missing is left out.
 */
public final class Services
{
    public static final String REST = "on_rest";
    public static final String POSTGRESQL = "on_postgresql";
    public static final String S3 = "on_s3";
    public static final String DATABASE = "postgresql";

    private static Services instance;

    private final Path directory = Files.createTempDirectory("openivm-services");
    private final Path warehouse = newDirectory("warehouse");
    private final List<Process> processes = new ArrayList<>();
    private Optional<RestCatalogServer> rest = Optional.empty();
    private Optional<PostgreSqlServer> postgreSql = Optional.empty();
    private Optional<SeaweedServer> seaweed = Optional.empty();

    private Services()
            throws Exception
    {
        Runtime.getRuntime().addShutdownHook(new Thread(this::stop));
        // PostgreSQL may run under another account
        Files.setPosixFilePermissions(directory, PosixFilePermissions.fromString("rwx--x--x"));
        Optional<Path> weed = InstalledPrograms.home("seaweedfs").map(home -> home.resolve("bin/weed"));
        if (weed.isPresent()) {
            seaweed = Optional.of(new SeaweedServer(weed.get(), newDirectory("seaweed")));
        }
        Optional<Path> initdb = Programs.find("initdb");
        if (initdb.isPresent()) {
            postgreSql = Optional.of(new PostgreSqlServer(initdb.get(), newDirectory("postgresql")));
        }
        rest = Optional.of(new RestCatalogServer(warehouse, "local:///rest", true));
    }

    public static synchronized Services get()
            throws Exception
    {
        if (instance == null) {
            instance = new Services();
        }
        return instance;
    }

    public RestCatalogServer rest()
    {
        return rest.orElseThrow();
    }

    public PostgreSqlServer postgreSql()
    {
        return Programs.require(postgreSql, "initdb (PostgreSQL)");
    }

    public boolean hasPostgreSql()
    {
        return postgreSql.isPresent();
    }

    public SeaweedServer seaweed()
    {
        return Programs.require(seaweed, "seaweedfs");
    }

    public Path newDirectory(String name)
            throws IOException
    {
        return Files.createDirectory(directory.resolve(name));
    }

    /**
     * Starts a program in a directory of its own, and ends it with the tests.
     */
    public synchronized Process launch(String name, ProcessBuilder program)
            throws IOException
    {
        Path home = newDirectory(name);
        Process process = program.directory(home.toFile()).redirectError(log(name).toFile()).start();
        processes.add(process);
        return process;
    }

    public Path log(String program)
    {
        return directory.resolve(program + ".log");
    }

    /**
     * Adds the catalogs whose metastore several clusters can share.
     */
    public void addSharedCatalogs(DevServerBuilder builder, Map<String, String> openIvmProperties)
    {
        addRestCatalog(builder, REST, openIvmProperties);
        postgreSql.ifPresent(server -> addLocalCatalog(builder, POSTGRESQL, openIvmProperties).catalog(POSTGRESQL, server.catalogProperties(server.port(), "warehouse", "local:///postgresql")));
    }

    public void addRestCatalog(DevServerBuilder builder, String name, Map<String, String> openIvmProperties)
    {
        addLocalCatalog(builder, name, openIvmProperties).catalog(name, rest().catalogProperties());
    }

    private DevServerBuilder addLocalCatalog(DevServerBuilder builder, String name, Map<String, String> openIvmProperties)
    {
        return builder.catalog(name, ImmutableMap.of("connector.name", "openivm", "fs.local.enabled", "true", "local.location", warehouse.toString()))
                .catalog(name, openIvmProperties);
    }

    /**
     * Adds a catalog with its files on S3, and its metastore in the cluster's own database.
     */
    public void addS3Catalog(DevServerBuilder builder)
    {
        seaweed.ifPresent(server -> builder.catalog(S3, ImmutableMap.<String, String>builder()
                .put("connector.name", "openivm")
                .put("iceberg.catalog.type", "jdbc")
                .put("iceberg.jdbc-catalog.catalog-name", "s3")
                .put("iceberg.jdbc-catalog.driver-class", "org.h2.Driver")
                .put("iceberg.jdbc-catalog.connection-url", "${ENV:OPENIVM_METASTORE_URL}")
                .put("iceberg.jdbc-catalog.default-warehouse-dir", "s3://" + SeaweedServer.BUCKET)
                .putAll(server.fileSystemProperties())
                .buildOrThrow()));
    }

    /**
     * Adds a catalog of PostgreSQL's own tables.
     */
    public void addDatabaseCatalog(DevServerBuilder builder)
            throws IOException
    {
        if (postgreSql.isEmpty()) {
            return;
        }
        Path classPath = newDirectory("postgresql-plugin");
        Files.createSymbolicLink(classPath.resolve("classes"), BuildOutput.classPathEntryOf(PostgreSqlPlugin.class));
        for (Path jar : BuildOutput.list(BuildOutput.stockPluginJars("product-tests", "postgresql"))) {
            Files.createSymbolicLink(classPath.resolve(jar.getFileName()), jar);
        }
        builder.plugin(new StockPlugin(classPath, PostgreSqlPlugin.class.getName())).catalog(DATABASE, postgreSql.get().connectorProperties());
    }

    private synchronized void stop()
    {
        for (Process process : processes) {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly().onExit().join();
        }
        try {
            seaweed.ifPresent(SeaweedServer::stop);
            if (postgreSql.isPresent()) {
                postgreSql.get().stop();
            }
            if (rest.isPresent()) {
                rest.get().stop();
            }
            deleteRecursively(directory, ALLOW_INSECURE);
        }
        catch (Exception e) {
            throw new IllegalStateException("Cannot stop the services in " + directory, e);
        }
    }
}
