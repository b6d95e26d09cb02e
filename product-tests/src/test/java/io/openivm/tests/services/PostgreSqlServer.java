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

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import io.openivm.server.LocalMetastore;
import io.openivm.server.Loopback;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Map;

/**
 * A PostgreSQL server that holds the tables of an Iceberg JDBC catalog.
 */
public final class PostgreSqlServer
{
    private static final String USER = "iceberg";
    private static final String UNPRIVILEGED_ACCOUNT = "nobody";
    // PostgreSQL refuses to run as root
    private static final boolean IS_ROOT = System.getProperty("user.name").equals("root");

    private final Path programs;
    private final Path directory;
    private final int port = Loopback.freePort();

    PostgreSqlServer(Path initdb, Path directory)
            throws IOException, InterruptedException, SQLException
    {
        this.programs = initdb.toRealPath().getParent();
        this.directory = directory;
        if (IS_ROOT) {
            Files.setOwner(directory, directory.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName(UNPRIVILEGED_ACCOUNT));
        }
        run("initdb", "--no-sync", "--auth=trust", "--encoding=UTF8", "--locale=C", "--username=" + USER);
        start();
        try (Connection connection = connect()) {
            LocalMetastore.createCatalogTables(connection);
        }
    }

    public Connection connect()
            throws SQLException
    {
        return DriverManager.getConnection(url(port), USER, "");
    }

    public void start()
            throws IOException, InterruptedException
    {
        run("pg_ctl", "start", "--wait", "--log=server.log", "--options=-h %s -p %s -F -c unix_socket_directories=".formatted(Loopback.ADDRESS, port));
    }

    /**
     * Stops without a checkpoint, as in a crash.
     */
    public void stop()
            throws IOException, InterruptedException
    {
        run("pg_ctl", "stop", "--wait", "--mode=immediate");
    }

    public int port()
    {
        return port;
    }

    /**
     * @param port this server's, or that of a proxy for it
     */
    public Map<String, String> catalogProperties(int port, String catalogName, String warehouse)
    {
        return ImmutableMap.<String, String>builder()
                .put("iceberg.catalog.type", "jdbc")
                .put("iceberg.jdbc-catalog.catalog-name", catalogName)
                .put("iceberg.jdbc-catalog.driver-class", "org.postgresql.Driver")
                .put("iceberg.jdbc-catalog.connection-url", url(port))
                .put("iceberg.jdbc-catalog.connection-user", USER)
                .put("iceberg.jdbc-catalog.connection-password", "unchecked")
                // Without these, Iceberg's pool keeps the connections that a restart has broken
                .put("iceberg.jdbc-catalog.retryable-status-codes", "57P01,57P02,57P03")
                .put("iceberg.jdbc-catalog.default-warehouse-dir", warehouse)
                .buildOrThrow();
    }

    Map<String, String> connectorProperties()
    {
        return ImmutableMap.of("connector.name", "postgresql", "connection-url", url(port), "connection-user", USER);
    }

    private static String url(int port)
    {
        return "jdbc:postgresql://%s:%s/postgres?sslmode=disable".formatted(Loopback.ADDRESS, port);
    }

    private void run(String program, String... arguments)
            throws IOException, InterruptedException
    {
        ImmutableList.Builder<String> command = ImmutableList.builder();
        if (IS_ROOT) {
            command.add("setpriv", "--reuid=" + UNPRIVILEGED_ACCOUNT, "--regid=65534", "--clear-groups");
        }
        Programs.run(directory, command.add(programs.resolve(program).toString()).add(arguments).add("--pgdata=data").build(), "");
    }
}
