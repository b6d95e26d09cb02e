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
package io.trino.plugin.openivm.metadata;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.trino.plugin.openivm.handle.FunctionHandle;
import io.trino.plugin.openivm.handle.StorageColumn;
import io.trino.plugin.openivm.view.ViewCatalog;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorMetadata;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableCredentials;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.ConnectorTableMetadata;
import io.trino.spi.connector.ConnectorTableSchema;
import io.trino.spi.connector.TableFunctionApplicationResult;
import io.trino.spi.function.table.ConnectorTableFunctionHandle;

import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Presents the result of a table function as a table, where the function has a {@link FunctionHandle}.
 */
final class FunctionsMetadata
        extends ForwardingMetadata
{
    FunctionsMetadata(ConnectorMetadata delegate, Supplier<ViewCatalog> catalog)
    {
        super(delegate, catalog);
    }

    @Override
    public Optional<TableFunctionApplicationResult<ConnectorTableHandle>> applyTableFunction(ConnectorSession session, ConnectorTableFunctionHandle handle)
    {
        return handle instanceof FunctionHandle function
                ? Optional.of(new TableFunctionApplicationResult<>(function, ImmutableList.copyOf(function.columns())))
                : super.applyTableFunction(session, handle);
    }

    @Override
    public ConnectorTableMetadata getTableMetadata(ConnectorSession session, ConnectorTableHandle table)
    {
        return table instanceof FunctionHandle function
                ? new ConnectorTableMetadata(function.name(), Lists.transform(function.columns(), StorageColumn::toMetadata))
                : super.getTableMetadata(session, table);
    }

    @Override
    public ConnectorTableSchema getTableSchema(ConnectorSession session, ConnectorTableHandle table)
    {
        return table instanceof FunctionHandle ? getTableMetadata(session, table).getTableSchema() : super.getTableSchema(session, table);
    }

    @Override
    public Map<String, ColumnHandle> getColumnHandles(ConnectorSession session, ConnectorTableHandle table)
    {
        return table instanceof FunctionHandle function
                ? ImmutableMap.copyOf(Maps.uniqueIndex(function.columns(), StorageColumn::name))
                : super.getColumnHandles(session, table);
    }

    @Override
    public Optional<ConnectorTableCredentials> getTableCredentials(ConnectorSession session, ConnectorTableHandle table)
    {
        return table instanceof FunctionHandle ? Optional.empty() : super.getTableCredentials(session, table);
    }
}
