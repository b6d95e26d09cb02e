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
package io.openivm.benchmark.harness;

import com.google.common.collect.ImmutableMap;
import io.openivm.server.DevServer;
import io.openivm.server.Directories;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.jdbc.JdbcCatalog;

import java.nio.file.Path;

/**
 * The server's tables through Iceberg's own library, for what SQL cannot do or see.
 */
public final class StockTables
        implements AutoCloseable
{
    private final WarehouseFileIo fileIo;
    private final JdbcCatalog catalog;

    public StockTables(DevServer server)
    {
        fileIo = new WarehouseFileIo(server.warehouse());
        catalog = new JdbcCatalog(_ -> fileIo, null, false);
        catalog.initialize("warehouse", ImmutableMap.of("uri", server.metastore().jdbcUrl(), "warehouse", WarehouseFileIo.ROOT, "jdbc.schema-version", "V1"));
    }

    public Table load(String schema, String table)
    {
        return catalog.loadTable(TableIdentifier.of(schema, table));
    }

    public Path path(String location)
    {
        return fileIo.path(location);
    }

    /**
     * Removes the table's directory, without looking for each file that its manifests name.
     */
    public void dropIfExists(String schema, String table)
    {
        TableIdentifier name = TableIdentifier.of(schema, table);
        if (catalog.tableExists(name)) {
            Path directory = path(catalog.loadTable(name).location());
            catalog.dropTable(name, false);
            Directories.deleteIfExists(directory);
        }
    }

    @Override
    public void close()
    {
        catalog.close();
    }
}
