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
package io.openivm.rules.testing;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import com.google.common.primitives.Ints;
import io.trino.spi.Page;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.Connector;
import io.trino.spi.connector.ConnectorMetadata;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.ConnectorPageSourceProvider;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorSplitManager;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.connector.ConnectorTableCredentials;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.ConnectorTableMetadata;
import io.trino.spi.connector.ConnectorTableVersion;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.ConnectorViewDefinition;
import io.trino.spi.connector.Constraint;
import io.trino.spi.connector.DynamicFilter;
import io.trino.spi.connector.FixedPageSource;
import io.trino.spi.connector.FixedSplitSource;
import io.trino.spi.connector.MemoryContext;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.transaction.IsolationLevel;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static java.util.Objects.requireNonNull;

/**
 * Serves the tables of the {@link Database} that a session's source names, without pushdown or statistics.
 */
final class PageConnector
        implements Connector,
                   ConnectorMetadata,
                   ConnectorPageSourceProvider,
                   ConnectorSplitManager
{
    private final Function<String, Database> databases;

    PageConnector(Function<String, Database> databases)
    {
        this.databases = requireNonNull(databases, "databases is null");
    }

    @Override
    public ConnectorTransactionHandle beginTransaction(IsolationLevel isolationLevel, boolean readOnly, boolean autoCommit)
    {
        return Singleton.INSTANCE;
    }

    @Override
    public ConnectorMetadata getMetadata(ConnectorSession session, ConnectorTransactionHandle transaction)
    {
        return this;
    }

    @Override
    public ConnectorSplitManager getSplitManager()
    {
        return this;
    }

    @Override
    public ConnectorPageSourceProvider getPageSourceProvider()
    {
        return this;
    }

    @Override
    public void shutdown() {}

    @Override
    public List<String> listSchemaNames(ConnectorSession session)
    {
        return ImmutableList.of(Database.SCHEMA);
    }

    @Override
    public ConnectorTableHandle getTableHandle(ConnectorSession session, SchemaTableName name, Optional<ConnectorTableVersion> start, Optional<ConnectorTableVersion> end)
    {
        Database database = database(session);
        return database.table(name.getTableName())
                .map(rows -> new TableHandle(name, rows, database.awaitsDynamicFilters()))
                .orElse(null);
    }

    @Override
    public Optional<ConnectorViewDefinition> getView(ConnectorSession session, SchemaTableName name)
    {
        return database(session).view(name.getTableName());
    }

    @Override
    public ConnectorTableMetadata getTableMetadata(ConnectorSession session, ConnectorTableHandle table)
    {
        TableHandle handle = (TableHandle) table;
        return new ConnectorTableMetadata(handle.name(), handle.rows().columns());
    }

    @Override
    public Map<String, ColumnHandle> getColumnHandles(ConnectorSession session, ConnectorTableHandle table)
    {
        List<ColumnMetadata> columns = ((TableHandle) table).rows().columns();
        return IntStream.range(0, columns.size()).boxed().collect(toImmutableMap(index -> columns.get(index).getName(), Channel::new));
    }

    @Override
    public ColumnMetadata getColumnMetadata(ConnectorSession session, ConnectorTableHandle table, ColumnHandle column)
    {
        return ((TableHandle) table).rows().columns().get(((Channel) column).index());
    }

    @Override
    public ConnectorSplitSource getSplits(ConnectorTransactionHandle transaction, ConnectorSession session, ConnectorTableHandle table, Set<ColumnHandle> dynamicFilterColumns, Constraint constraint)
    {
        return new FixedSplitSource(Singleton.INSTANCE);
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
            MemoryContext memoryContext)
    {
        TableHandle handle = (TableHandle) table;
        Page page = handle.rows().page().getColumns(columns.stream().mapToInt(column -> ((Channel) column).index()).toArray());
        return new WaitingPageSource(page, handle.awaitsDynamicFilters() ? dynamicFilter : DynamicFilter.EMPTY);
    }

    private Database database(ConnectorSession session)
    {
        return databases.apply(session.getSource().orElseThrow());
    }

    private enum Singleton
            implements ConnectorTransactionHandle, ConnectorSplit
    {
        INSTANCE;

        @Override
        public long getRetainedSizeInBytes()
        {
            return 0;
        }
    }

    private record TableHandle(SchemaTableName name, Rows rows, boolean awaitsDynamicFilters)
            implements ConnectorTableHandle
    {
        @Override
        public String toString()
        {
            return name.toString();
        }
    }

    private record Channel(int index)
            implements ColumnHandle {}

    /**
     * Gives a dynamic filter some turns to arrive, as a real connector gives it some time.
     */
    private static final class WaitingPageSource
            extends FixedPageSource
    {
        private static final int PAGE_ROWS = 4096;

        private final DynamicFilter dynamicFilter;
        private int turns = 50;

        WaitingPageSource(Page page, DynamicFilter dynamicFilter)
        {
            super(split(page));
            this.dynamicFilter = dynamicFilter;
        }

        @Override
        public SourcePage getNextSourcePage()
        {
            if (turns > 0 && dynamicFilter.isAwaitable()) {
                turns--;
                return null;
            }
            return super.getNextSourcePage();
        }

        // Copies, since each view of a page counts as all of it against the memory limit
        private static List<Page> split(Page page)
        {
            return Lists.partition(IntStream.range(0, page.getPositionCount()).boxed().toList(), PAGE_ROWS).stream()
                    .map(positions -> page.copyPositions(Ints.toArray(positions), 0, positions.size()))
                    .collect(toImmutableList());
        }
    }
}
