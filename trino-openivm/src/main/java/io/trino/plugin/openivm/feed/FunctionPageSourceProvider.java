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
package io.trino.plugin.openivm.feed;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import io.trino.plugin.openivm.handle.FunctionHandle;
import io.trino.plugin.openivm.handle.StorageColumn;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.ConnectorPageSourceProvider;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorTableCredentials;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.DynamicFilter;
import io.trino.spi.connector.FixedPageSource;
import io.trino.spi.connector.MemoryContext;
import io.trino.spi.security.AccessDeniedException;

import java.util.List;
import java.util.Optional;

import static java.util.Objects.requireNonNull;

/**
 * Reads the splits of a {@link FunctionHandle}, and passes everything else on.
 */
public final class FunctionPageSourceProvider
        implements ConnectorPageSourceProvider
{
    private final ConnectorPageSourceProvider others;

    public FunctionPageSourceProvider(ConnectorPageSourceProvider others)
    {
        this.others = requireNonNull(others, "others is null");
    }

    @Override
    public ConnectorPageSource createPageSource(
            ConnectorTransactionHandle transaction,
            ConnectorSession session,
            ConnectorSplit split,
            ConnectorTableHandle table,
            Optional<ConnectorTableCredentials> credentials,
            List<ColumnHandle> columns,
            DynamicFilter dynamicFilter,
            MemoryContext memory)
    {
        if (table instanceof FunctionHandle function) {
            return new FixedPageSource(ImmutableList.of(project(function, (RowsSplit) split, Lists.transform(columns, StorageColumn.class::cast))));
        }
        return others.createPageSource(transaction, session, split, table, credentials, columns, dynamicFilter, memory);
    }

    @Override
    public long getMemoryUsage()
    {
        return others.getMemoryUsage();
    }

    // Only here does a connector learn which of a function's columns the query uses
    private static Page project(FunctionHandle function, RowsSplit split, List<StorageColumn> columns)
    {
        List<String> denied = columns.stream().map(StorageColumn::name).filter(function.denied()::contains).toList();
        if (!denied.isEmpty()) {
            AccessDeniedException.denySelectColumns(function.name().toString(), denied);
        }
        List<StorageColumn> present = function.readableColumns();
        return new Page(split.rows(), columns.stream().map(column -> split.columns().get(present.indexOf(column))).toArray(Block[]::new));
    }
}
