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
package io.trino.plugin.openivm.procedure;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.inject.Inject;
import io.trino.plugin.openivm.feed.RowsSplit;
import io.trino.plugin.openivm.handle.FunctionHandle;
import io.trino.plugin.openivm.system.Flowcharts;
import io.trino.spi.Page;
import io.trino.spi.classloader.ThreadContextClassLoader;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.FixedSplitSource;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.function.table.AbstractConnectorTableFunction;
import io.trino.spi.function.table.Argument;
import io.trino.spi.function.table.ScalarArgumentSpecification;
import io.trino.spi.function.table.TableFunctionAnalysis;

import java.util.Map;

import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.function.table.ReturnTypeSpecification.GenericTable.GENERIC_TABLE;
import static io.trino.spi.type.TypeUtils.writeNativeValue;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.util.Objects.requireNonNull;

/**
 * {@code system.graph}.
 */
public class GraphFunction
        extends AbstractConnectorTableFunction
{
    private static final String SCHEMA = "SCHEMA";
    private static final FunctionHandle RESULT = new FunctionHandle(
            new SchemaTableName("system", "graph"),
            ImmutableList.of(FunctionHandle.column("mermaid", VARCHAR)),
            ImmutableSet.of());

    private final ViewNames names;
    private final Flowcharts flowcharts;

    @Inject
    public GraphFunction(ViewNames names, Flowcharts flowcharts)
    {
        super(RESULT.name().getSchemaName(),
                RESULT.name().getTableName(),
                ImmutableList.of(ScalarArgumentSpecification.builder().name(SCHEMA).type(VARCHAR).build()),
                GENERIC_TABLE,
                "The materialized views of a schema and their sources, as a Mermaid flowchart");
        this.names = requireNonNull(names, "names is null");
        this.flowcharts = requireNonNull(flowcharts, "flowcharts is null");
    }

    @Override
    public TableFunctionAnalysis analyze(
            ConnectorSession session,
            ConnectorTransactionHandle transaction,
            Map<String, Argument> arguments,
            ConnectorAccessControl accessControl)
    {
        try (ThreadContextClassLoader _ = new ThreadContextClassLoader(getClass().getClassLoader())) {
            String schema = names.resolveSchema(session, accessControl, ChangesFunction.text(arguments, SCHEMA).orElse(null));
            return RESULT.toAnalysis(() -> {
                Page row = new Page(writeNativeValue(VARCHAR, utf8Slice(flowcharts.of(session, accessControl, schema))));
                return new FixedSplitSource(RowsSplit.of(row));
            });
        }
    }
}
