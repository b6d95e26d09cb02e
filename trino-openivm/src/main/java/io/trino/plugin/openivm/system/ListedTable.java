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
package io.trino.plugin.openivm.system;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import io.trino.plugin.openivm.base.Failures;
import io.trino.spi.classloader.ThreadContextClassLoader;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorTableMetadata;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.InMemoryRecordSet;
import io.trino.spi.connector.RecordCursor;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.SystemTable;
import io.trino.spi.predicate.TupleDomain;

import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.Objects.requireNonNull;

/**
 * A system table whose rows the coordinator lists. Only the columns that a query reads are computed, since some are costly.
 */
abstract class ListedTable<R>
        implements SystemTable
{
    private final SchemaTableName name;
    private final List<Column<R>> columns;

    ListedTable(SchemaTableName name, List<Column<R>> columns)
    {
        this.name = requireNonNull(name, "name is null");
        this.columns = ImmutableList.copyOf(columns);
    }

    abstract Stream<R> rows(ConnectorSession session, ConnectorAccessControl accessControl, TupleDomain<String> constraint);

    @Override
    public Distribution getDistribution()
    {
        return Distribution.SINGLE_COORDINATOR;
    }

    @Override
    public ConnectorTableMetadata getTableMetadata()
    {
        return new ConnectorTableMetadata(name, columns.stream()
                .map(column -> new ColumnMetadata(column.name(), column.type()))
                .collect(toImmutableList()));
    }

    @Override
    public RecordCursor cursor(
            ConnectorTransactionHandle transaction,
            ConnectorSession session,
            TupleDomain<Integer> constraint,
            Set<Integer> requiredColumns,
            ConnectorSplit split,
            ConnectorAccessControl accessControl)
    {
        try (ThreadContextClassLoader _ = new ThreadContextClassLoader(getClass().getClassLoader())) {
            List<List<Object>> records = rows(session, accessControl, constraint.transformKeys(index -> columns.get(index).name()))
                    .map(row -> IntStream.range(0, columns.size())
                            .mapToObj(index -> requiredColumns.contains(index) ? columns.get(index).value().apply(row) : null)
                            .toList())
                    .collect(toImmutableList());
            return new InMemoryRecordSet(Lists.transform(columns, Column::type), records).cursor();
        }
        catch (RuntimeException e) {
            throw Failures.explain("Cannot read " + name, e);
        }
    }
}
