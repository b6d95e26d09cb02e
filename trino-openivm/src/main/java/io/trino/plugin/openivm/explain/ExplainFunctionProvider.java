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
package io.trino.plugin.openivm.explain;

import com.google.common.collect.ImmutableList;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorTableCredentials;
import io.trino.spi.function.BoundSignature;
import io.trino.spi.function.FunctionDependencies;
import io.trino.spi.function.FunctionId;
import io.trino.spi.function.FunctionProvider;
import io.trino.spi.function.InvocationConvention;
import io.trino.spi.function.ScalarFunctionImplementation;
import io.trino.spi.function.table.ConnectorTableFunctionHandle;
import io.trino.spi.function.table.TableFunctionProcessorProvider;
import io.trino.spi.function.table.TableFunctionProcessorProviderFactory;
import io.trino.spi.function.table.TableFunctionProcessorState;
import io.trino.spi.function.table.TableFunctionSplitProcessor;

import java.util.Iterator;
import java.util.Optional;

import static java.util.Objects.requireNonNull;

/**
 * The functions of the embedded connector, and {@code system.explain}.
 */
public final class ExplainFunctionProvider
        implements FunctionProvider
{
    private final FunctionProvider delegate;

    public ExplainFunctionProvider(FunctionProvider delegate)
    {
        this.delegate = requireNonNull(delegate, "delegate is null");
    }

    @Override
    public ScalarFunctionImplementation getScalarFunctionImplementation(
            FunctionId id,
            BoundSignature signature,
            FunctionDependencies dependencies,
            InvocationConvention convention)
    {
        return delegate.getScalarFunctionImplementation(id, signature, dependencies, convention);
    }

    @Override
    public TableFunctionProcessorProviderFactory getTableFunctionProcessorProviderFactory(ConnectorTableFunctionHandle function)
    {
        return function instanceof ExplainFunction.Handle ? Processors::new : delegate.getTableFunctionProcessorProviderFactory(function);
    }

    private static final class Processors
            implements TableFunctionProcessorProvider
    {
        @Override
        public TableFunctionSplitProcessor getSplitProcessor(
                ConnectorSession session,
                ConnectorTableFunctionHandle handle,
                Optional<ConnectorTableCredentials> credentials,
                ConnectorSplit split)
        {
            Iterator<TableFunctionProcessorState> states = ImmutableList.of(
                            TableFunctionProcessorState.Processed.produced(((Explanation) split).toPage()),
                            TableFunctionProcessorState.Finished.FINISHED)
                    .iterator();
            return states::next;
        }
    }
}
