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
package io.trino.plugin.openivm.handle;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Lists;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.function.table.ConnectorTableFunctionHandle;
import io.trino.spi.function.table.Descriptor;
import io.trino.spi.function.table.TableFunctionAnalysis;
import io.trino.spi.type.Type;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.Objects.requireNonNull;

/**
 * The result of a table function whose rows the coordinator provides. The engine reads it as a table, and so asks only for the columns in use.
 */
public final class FunctionHandle
        implements ConnectorTableFunctionHandle,
                   ConnectorTableHandle,
                   StorageHandle
{
    private final SchemaTableName name;
    private final List<StorageColumn> columns;
    private final Set<String> denied;
    // Only on the coordinator
    private final Optional<Supplier<ConnectorSplitSource>> splits;

    @JsonCreator
    public FunctionHandle(
            @JsonProperty("name") SchemaTableName name,
            @JsonProperty("columns") List<StorageColumn> columns,
            @JsonProperty("denied") Set<String> denied)
    {
        this(name, columns, denied, Optional.empty());
    }

    private FunctionHandle(SchemaTableName name, List<StorageColumn> columns, Set<String> denied, Optional<Supplier<ConnectorSplitSource>> splits)
    {
        this.name = requireNonNull(name, "name is null");
        this.columns = ImmutableList.copyOf(columns);
        this.denied = ImmutableSet.copyOf(denied);
        this.splits = requireNonNull(splits, "splits is null");
    }

    public static StorageColumn column(String name, Type type)
    {
        return new StorageColumn(name, type, StorageColumn.Kind.PLAIN, false, ImmutableList.of());
    }

    @Override
    @JsonProperty
    public SchemaTableName name()
    {
        return name;
    }

    @JsonProperty
    public List<StorageColumn> columns()
    {
        return columns;
    }

    /**
     * The columns that the caller may not read, and that the rows lack.
     */
    @JsonProperty
    public Set<String> denied()
    {
        return denied;
    }

    public List<StorageColumn> readableColumns()
    {
        return columns.stream().filter(column -> !denied.contains(column.name())).collect(toImmutableList());
    }

    public ConnectorSplitSource openSplits()
    {
        return splits.orElseThrow().get();
    }

    public TableFunctionAnalysis toAnalysis(Supplier<ConnectorSplitSource> source)
    {
        return TableFunctionAnalysis.builder()
                .returnedType(Descriptor.descriptor(Lists.transform(columns, StorageColumn::name), Lists.transform(columns, StorageColumn::type)))
                .handle(new FunctionHandle(name, columns, denied, Optional.of(source)))
                .build();
    }

    @Override
    public String toString()
    {
        return name.toString();
    }
}
