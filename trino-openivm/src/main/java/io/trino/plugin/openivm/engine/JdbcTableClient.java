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
import org.apache.iceberg.jdbc.UncheckedSQLException;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Optional;

import static java.util.Objects.requireNonNull;

/**
 * Finds only tables. Trino's client finds a view too, and then tries for two seconds to parse its metadata as a table's.
 */
final class JdbcTableClient
        extends IcebergJdbcClient
{
    private static final String LOOKUP = "SELECT metadata_location FROM iceberg_tables WHERE catalog_name = ? AND table_namespace = ? AND table_name = ?";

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
            statement.setString(1, catalogName);
            statement.setString(2, schemaName);
            statement.setString(3, tableName);
            try (ResultSet rows = statement.executeQuery()) {
                return rows.next() ? Optional.ofNullable(rows.getString(1)) : Optional.empty();
            }
        }
        catch (SQLException e) {
            throw new UncheckedSQLException(e, "Cannot look up table %s.%s in the metastore: %s", schemaName, tableName, e.getMessage());
        }
    }
}
