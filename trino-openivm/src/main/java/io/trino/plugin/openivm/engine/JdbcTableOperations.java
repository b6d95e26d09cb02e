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

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.inject.Inject;
import io.trino.filesystem.TrinoFileSystemFactory;
import io.trino.plugin.iceberg.IcebergConfig;
import io.trino.plugin.iceberg.catalog.IcebergTableOperations;
import io.trino.plugin.iceberg.catalog.IcebergTableOperationsProvider;
import io.trino.plugin.iceberg.catalog.TrinoCatalog;
import io.trino.plugin.iceberg.catalog.jdbc.IcebergJdbcClient;
import io.trino.plugin.iceberg.catalog.jdbc.IcebergJdbcTableOperations;
import io.trino.plugin.iceberg.encryption.EncryptionManagerFactory;
import io.trino.plugin.iceberg.fileio.ForwardingFileIoFactory;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.io.FileIO;

import java.util.Optional;

import static io.trino.plugin.iceberg.IcebergSessionProperties.isUseFileSizeFromMetadata;
import static java.util.Objects.requireNonNull;

/**
 * Asks the metastore where a table's metadata is, as Trino does, but parses the file only if it is another than the last time.
 */
final class JdbcTableOperations
        implements IcebergTableOperationsProvider
{
    private static final int MAX_TABLES = 1000;

    private final TrinoFileSystemFactory fileSystems;
    private final ForwardingFileIoFactory fileIos;
    private final IcebergJdbcClient client;
    private final EncryptionManagerFactory encryption;
    private final Cache<SchemaTableName, TableMetadata> parsed;

    @Inject
    JdbcTableOperations(TrinoFileSystemFactory fileSystems, ForwardingFileIoFactory fileIos, IcebergJdbcClient client, EncryptionManagerFactory encryption, IcebergConfig config)
    {
        this.fileSystems = requireNonNull(fileSystems, "fileSystems is null");
        this.fileIos = requireNonNull(fileIos, "fileIos is null");
        this.client = requireNonNull(client, "client is null");
        this.encryption = requireNonNull(encryption, "encryption is null");
        this.parsed = Caffeine.newBuilder().executor(Runnable::run).maximumSize(config.isMetadataCacheEnabled() ? MAX_TABLES : 0).softValues().build();
    }

    @Override
    public IcebergTableOperations createTableOperations(
            TrinoCatalog catalog,
            ConnectorSession session,
            String schema,
            String table,
            Optional<String> owner,
            Optional<String> location)
    {
        FileIO files = fileIos.create(fileSystems.create(session), isUseFileSizeFromMetadata(session));
        return new IcebergJdbcTableOperations(files, client, session, schema, table, owner, location, encryption)
        {
            @Override
            protected void refreshFromMetadataLocation(String newLocation)
            {
                refreshFromMetadataLocation(newLocation, file -> parse(getSchemaTableName(), file, io()));
            }
        };
    }

    private TableMetadata parse(SchemaTableName table, String file, FileIO files)
    {
        TableMetadata metadata = parsed.getIfPresent(table);
        if (metadata == null || !metadata.metadataFileLocation().equals(file)) {
            metadata = TableMetadataParser.read(files.newInputFile(file));
            parsed.put(table, metadata);
        }
        return metadata;
    }
}
