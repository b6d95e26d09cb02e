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

import org.h2.api.ErrorCode;
import org.h2.tools.Server;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;

/**
 * The database of an Iceberg JDBC catalog, served from this process. Trino's file metastore would need no database,
 * but it guards commits only within one catalog, and here two catalogs share the warehouse.
 */
public final class LocalMetastore
        implements AutoCloseable
{
    private static final String NAME = "metastore";
    private static final String SETTINGS = ";MODE=PostgreSQL;DATABASE_TO_LOWER=TRUE";

    // Trino opens a connection for each lookup; this one keeps the database open between them
    private final Connection connection;
    private final Server server;

    LocalMetastore(Path directory)
            throws SQLException
    {
        System.setProperty("h2.bindAddress", Loopback.ADDRESS);
        connection = open(directory);
        createCatalogTables(connection);
        server = Server.createTcpServer("-tcpPort", "0", "-tcpDaemon", "-baseDir", directory.toString()).start();
    }

    public String jdbcUrl()
    {
        return "jdbc:h2:tcp://%s:%s/%s%s".formatted(Loopback.ADDRESS, server.getPort(), NAME, SETTINGS);
    }

    /**
     * Creates the tables of Iceberg's JDBC catalog, which Trino expects to exist.
     */
    public static void createCatalogTables(Connection connection)
            throws SQLException
    {
        try (Statement statement = connection.createStatement()) {
            statement.execute(
                    """
                    CREATE TABLE IF NOT EXISTS iceberg_tables (
                        catalog_name varchar(255) NOT NULL,
                        table_namespace varchar(255) NOT NULL,
                        table_name varchar(255) NOT NULL,
                        metadata_location varchar(1000),
                        previous_metadata_location varchar(1000),
                        iceberg_type varchar(5),
                        PRIMARY KEY (catalog_name, table_namespace, table_name))
                    """);
            statement.execute(
                    """
                    CREATE TABLE IF NOT EXISTS iceberg_namespace_properties (
                        catalog_name varchar(255) NOT NULL,
                        namespace varchar(255) NOT NULL,
                        property_key varchar(255) NOT NULL,
                        property_value varchar(1000),
                        PRIMARY KEY (catalog_name, namespace, property_key))
                    """);
        }
    }

    @Override
    public void close()
            throws SQLException
    {
        server.stop();
        connection.close();
    }

    private static Connection open(Path directory)
            throws SQLException
    {
        try {
            return DriverManager.getConnection("jdbc:h2:" + directory.resolve(NAME) + SETTINGS + ";WRITE_DELAY=0;DB_CLOSE_ON_EXIT=FALSE");
        }
        catch (SQLException e) {
            if (e.getErrorCode() == ErrorCode.DATABASE_ALREADY_OPEN_1) {
                throw new SQLException("Another server is using the data in " + directory, e);
            }
            throw e;
        }
    }
}
