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

import com.google.common.collect.ImmutableMap;
import com.google.inject.Inject;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.plugin.iceberg.IcebergFileSystemFactory;
import io.trino.plugin.iceberg.IcebergTableCredentials;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableCredentials;
import org.apache.iceberg.Table;

import static java.util.Objects.requireNonNull;

/**
 * Opens the file systems of tables, with the credentials that their metastore vends.
 */
public class TableFileSystems
{
    private final IcebergFileSystemFactory factory;

    @Inject
    public TableFileSystems(IcebergFileSystemFactory factory)
    {
        this.factory = requireNonNull(factory, "factory is null");
    }

    public static ConnectorTableCredentials credentialsOf(Table table)
    {
        return IcebergTableCredentials.forFileIO(table.io());
    }

    public TrinoFileSystem of(ConnectorSession session, Table table)
    {
        return of(session, credentialsOf(table));
    }

    public TrinoFileSystem ofCatalog(ConnectorSession session)
    {
        return factory.create(session.getIdentity(), ImmutableMap.<String, String>of());
    }

    TrinoFileSystem of(ConnectorSession session, ConnectorTableCredentials credentials)
    {
        return factory.create(session.getIdentity(), (IcebergTableCredentials) credentials);
    }
}
