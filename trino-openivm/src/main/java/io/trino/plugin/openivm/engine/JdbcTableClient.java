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

import io.trino.plugin.iceberg.catalog.jdbc.IcebergJdbcCatalogConfig;
import io.trino.plugin.iceberg.catalog.jdbc.IcebergJdbcClient;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.jdbc.UncheckedSQLException;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Optional;

import static java.util.Objects.requireNonNull;

/**
 * Finds only tables. Trino's client finds a view too, and then tries for two seconds to parse its metadata as a table's.
 * It also sets up Jdbi anew for each statement, which takes longer than the statement does.
 */
final class JdbcTableClient
        extends IcebergJdbcClient
{
    private static final String LOOKUP = "SELECT metadata_location FROM iceberg_tables WHERE catalog_name = ? AND table_namespace = ? AND table_name = ?";
    private static final String COMMIT = "UPDATE iceberg_tables SET metadata_location = ?, previous_metadata_location = ? " +
            "WHERE catalog_name = ? AND table_namespace = ? AND table_name = ? AND metadata_location = ?";

    private final PooledConnections connections;
    private final String catalogName;
    private final String lookup;

    JdbcTableClient(PooledConnections connections, IcebergJdbcCatalogConfig config)
    {
        super(connections, config.getCatalogName(), config.getSchemaVersion());
        this.connections = requireNonNull(connections, "connections is null");
        this.catalogName = config.getCatalogName();
        this.lookup = switch (config.getSchemaVersion()) {
            case V0 -> LOOKUP;
            // A table from before the schema had views has no type
            case V1 -> LOOKUP + " AND (iceberg_type IS NULL OR iceberg_type = 'TABLE')";
        };
    }

    @Override
    public Optional<String> getMetadataLocation(String schemaName, String tableName)
    {
        try (Connection connection = connections.openConnection();
                PreparedStatement statement = connection.prepareStatement(lookup)) {
            bind(statement, catalogName, schemaName, tableName);
            try (ResultSet rows = statement.executeQuery()) {
                return rows.next() ? Optional.ofNullable(rows.getString(1)) : Optional.empty();
            }
        }
        catch (SQLException e) {
            throw new UncheckedSQLException(e, "Cannot look up table %s.%s in the metastore: %s", schemaName, tableName, e.getMessage());
        }
    }

    @Override
    public void alterTable(String schemaName, String tableName, String location, String previousLocation)
    {
        try (Connection connection = connections.openConnection();
                PreparedStatement statement = connection.prepareStatement(COMMIT)) {
            bind(statement, location, previousLocation, catalogName, schemaName, tableName, previousLocation);
            if (statement.executeUpdate() != 1) {
                throw new CommitFailedException("Table %s.%s was changed concurrently", schemaName, tableName);
            }
        }
        catch (SQLException e) {
            throw new UncheckedSQLException(e, "Cannot commit to table %s.%s in the metastore: %s", schemaName, tableName, e.getMessage());
        }
    }

    private static void bind(PreparedStatement statement, String... values)
            throws SQLException
    {
        for (int i = 0; i < values.length; i++) {
            statement.setString(i + 1, values[i]);
        }
    }
}
