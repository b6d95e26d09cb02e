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

import io.trino.metastore.TableInfo;
import io.trino.plugin.iceberg.UnknownTableTypeException;
import io.trino.plugin.iceberg.catalog.TrinoCatalog;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorViewDefinition;
import io.trino.spi.connector.SchemaTableName;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.Transaction;

import java.util.List;
import java.util.Map;
import java.util.Optional;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.Objects.requireNonNull;

/**
 * The metastore of the embedded connector, for one user.
 */
public final class Metastore
{
    private final TrinoCatalog catalog;

    Metastore(TrinoCatalog catalog)
    {
        this.catalog = requireNonNull(catalog, "catalog is null");
    }

    /**
     * Whether a name could not be loaded because it is that of a table of another kind, such as Hive's.
     */
    public static boolean isOtherKindOfTable(TrinoException failure)
    {
        return failure instanceof UnknownTableTypeException;
    }

    public List<SchemaTableName> listTables(ConnectorSession session, Optional<String> schema)
    {
        return catalog.listTables(session, schema).stream().map(TableInfo::tableName).collect(toImmutableList());
    }

    public boolean namespaceExists(ConnectorSession session, String schema)
    {
        return catalog.namespaceExists(session, schema);
    }

    public BaseTable loadTable(ConnectorSession session, SchemaTableName name)
    {
        return catalog.loadTable(session, name);
    }

    public Optional<ConnectorViewDefinition> getView(ConnectorSession session, SchemaTableName name)
    {
        return catalog.getView(session, name);
    }

    public void dropTable(ConnectorSession session, SchemaTableName name)
    {
        catalog.dropTable(session, name);
    }

    public void renameTable(ConnectorSession session, SchemaTableName from, SchemaTableName to)
    {
        catalog.renameTable(session, from, to);
    }

    public String defaultTableLocation(ConnectorSession session, SchemaTableName name)
    {
        return catalog.defaultTableLocation(session, name);
    }

    public Transaction newCreateTableTransaction(
            ConnectorSession session,
            SchemaTableName name,
            Schema schema,
            PartitionSpec spec,
            SortOrder sortOrder,
            Optional<String> location,
            Map<String, String> properties)
    {
        return catalog.newCreateTableTransaction(session, name, schema, spec, sortOrder, location, properties);
    }
}
