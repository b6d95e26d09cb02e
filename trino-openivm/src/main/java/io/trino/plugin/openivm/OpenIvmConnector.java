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
package io.trino.plugin.openivm;

import com.google.common.annotations.VisibleForTesting;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.inject.Inject;
import com.google.inject.Injector;
import io.trino.plugin.base.classloader.ClassLoaderSafeConnectorPageSinkProvider;
import io.trino.plugin.base.classloader.ClassLoaderSafeConnectorPageSourceProviderFactory;
import io.trino.plugin.base.classloader.ClassLoaderSafeConnectorSplitManager;
import io.trino.plugin.openivm.explain.ExplainFunction;
import io.trino.plugin.openivm.explain.ExplainFunctionProvider;
import io.trino.plugin.openivm.explain.ExplainSplitManager;
import io.trino.plugin.openivm.feed.FunctionPageSourceProvider;
import io.trino.plugin.openivm.feed.FunctionSplitManager;
import io.trino.plugin.openivm.handle.Loans;
import io.trino.plugin.openivm.metadata.OpenIvmMetadataFactory;
import io.trino.plugin.openivm.metadata.RoutineGuards;
import io.trino.plugin.openivm.procedure.ChangesFunction;
import io.trino.plugin.openivm.procedure.GraphFunction;
import io.trino.plugin.openivm.procedure.Procedures;
import io.trino.plugin.openivm.scan.StoragePageSourceProviderFactory;
import io.trino.plugin.openivm.storage.StoragePartitioningProvider;
import io.trino.plugin.openivm.view.ViewOptions;
import io.trino.plugin.openivm.write.StoragePageSinkProvider;
import io.trino.spi.connector.Connector;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorCapabilities;
import io.trino.spi.connector.ConnectorMetadata;
import io.trino.spi.connector.ConnectorNodePartitioningProvider;
import io.trino.spi.connector.ConnectorPageSinkProvider;
import io.trino.spi.connector.ConnectorPageSourceProviderFactory;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplitManager;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.SystemTable;
import io.trino.spi.connector.TableProcedureMetadata;
import io.trino.spi.function.FunctionProvider;
import io.trino.spi.function.table.ConnectorTableFunction;
import io.trino.spi.procedure.Procedure;
import io.trino.spi.session.PropertyMetadata;
import io.trino.spi.transaction.IsolationLevel;
import io.trino.spi.type.TypeManager;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Objects.requireNonNull;

public class OpenIvmConnector
        implements Connector
{
    private final Connector iceberg;
    private final Injector injector;
    private final OpenIvmMetadataFactory metadataFactory;
    private final Loans loans;
    private final ConnectorSplitManager splitManager;
    private final ConnectorPageSourceProviderFactory pageSourceProviderFactory;
    private final ConnectorPageSinkProvider pageSinkProvider;
    private final ConnectorNodePartitioningProvider partitioningProvider;
    private final Set<Procedure> procedures;
    private final Set<ConnectorTableFunction> tableFunctions;
    private final List<PropertyMetadata<?>> materializedViewProperties;
    private final Map<ConnectorTransactionHandle, ConnectorMetadata> transactions = new ConcurrentHashMap<>();

    @Inject
    public OpenIvmConnector(
            Connector iceberg,
            Injector injector,
            OpenIvmMetadataFactory metadataFactory,
            Loans loans,
            ExplainSplitManager splitManager,
            StoragePageSourceProviderFactory pageSourceProviderFactory,
            StoragePageSinkProvider pageSinkProvider,
            StoragePartitioningProvider partitioningProvider,
            RoutineGuards guards,
            Procedures procedures,
            ChangesFunction changes,
            GraphFunction graph,
            TypeManager typeManager)
    {
        ClassLoader classLoader = getClass().getClassLoader();
        this.iceberg = requireNonNull(iceberg, "iceberg is null");
        this.injector = requireNonNull(injector, "injector is null");
        this.metadataFactory = requireNonNull(metadataFactory, "metadataFactory is null");
        this.loans = requireNonNull(loans, "loans is null");
        this.splitManager = new ClassLoaderSafeConnectorSplitManager(new FunctionSplitManager(splitManager), classLoader);
        this.pageSourceProviderFactory = new ClassLoaderSafeConnectorPageSourceProviderFactory(
                () -> new FunctionPageSourceProvider(pageSourceProviderFactory.createPageSourceProvider()),
                classLoader);
        this.pageSinkProvider = new ClassLoaderSafeConnectorPageSinkProvider(pageSinkProvider, classLoader);
        this.partitioningProvider = requireNonNull(partitioningProvider, "partitioningProvider is null");
        this.procedures = Stream.concat(iceberg.getProcedures().stream().map(guards::guard), procedures.all().stream())
                .collect(toImmutableSet());
        Stream<ConnectorTableFunction> guardedFunctions = iceberg.getTableFunctions().stream().map(guards::guard);
        this.tableFunctions = Stream.concat(guardedFunctions, Stream.of(new ExplainFunction(), changes, graph)).collect(toImmutableSet());
        this.materializedViewProperties = ImmutableList.copyOf(Iterables.concat(ViewOptions.declarations(typeManager), iceberg.getTableProperties()));
    }

    @Override
    public ConnectorTransactionHandle beginTransaction(IsolationLevel isolationLevel, boolean readOnly, boolean autoCommit)
    {
        ConnectorTransactionHandle transaction = iceberg.beginTransaction(isolationLevel, readOnly, autoCommit);
        loans.begin(transaction);
        return transaction;
    }

    @Override
    public ConnectorMetadata getMetadata(ConnectorSession session, ConnectorTransactionHandle transaction)
    {
        return transactions.computeIfAbsent(transaction, _ -> metadataFactory.create(session, transaction, iceberg.getMetadata(session, transaction)));
    }

    @Override
    public void commit(ConnectorTransactionHandle transaction)
    {
        transactions.remove(transaction);
        loans.end(transaction);
        iceberg.commit(transaction);
    }

    @Override
    public void rollback(ConnectorTransactionHandle transaction)
    {
        transactions.remove(transaction);
        loans.end(transaction);
        iceberg.rollback(transaction);
    }

    @Override
    public ConnectorSplitManager getSplitManager()
    {
        return splitManager;
    }

    @Override
    public ConnectorPageSourceProviderFactory getPageSourceProviderFactory()
    {
        return pageSourceProviderFactory;
    }

    @Override
    public ConnectorPageSinkProvider getPageSinkProvider()
    {
        return pageSinkProvider;
    }

    @Override
    public ConnectorNodePartitioningProvider getNodePartitioningProvider()
    {
        return partitioningProvider;
    }

    @Override
    public Set<Procedure> getProcedures()
    {
        return procedures;
    }

    @Override
    public Set<TableProcedureMetadata> getTableProcedures()
    {
        return iceberg.getTableProcedures();
    }

    @Override
    public Set<ConnectorTableFunction> getTableFunctions()
    {
        return tableFunctions;
    }

    @Override
    public Optional<FunctionProvider> getFunctionProvider()
    {
        return iceberg.getFunctionProvider().map(ExplainFunctionProvider::new);
    }

    @Override
    public Set<SystemTable> getSystemTables()
    {
        return iceberg.getSystemTables();
    }

    @Override
    public List<PropertyMetadata<?>> getSessionProperties()
    {
        return iceberg.getSessionProperties();
    }

    @Override
    public List<PropertyMetadata<?>> getSchemaProperties()
    {
        return iceberg.getSchemaProperties();
    }

    @Override
    public List<PropertyMetadata<?>> getTableProperties()
    {
        return iceberg.getTableProperties();
    }

    @Override
    public List<PropertyMetadata<?>> getViewProperties()
    {
        return iceberg.getViewProperties();
    }

    @Override
    public List<PropertyMetadata<?>> getMaterializedViewProperties()
    {
        return materializedViewProperties;
    }

    @Override
    public List<PropertyMetadata<?>> getAnalyzeProperties()
    {
        return iceberg.getAnalyzeProperties();
    }

    @Override
    public ConnectorAccessControl getAccessControl()
    {
        return iceberg.getAccessControl();
    }

    @Override
    public Set<ConnectorCapabilities> getCapabilities()
    {
        return iceberg.getCapabilities();
    }

    @Override
    public void shutdown()
    {
        iceberg.shutdown();
    }

    @VisibleForTesting
    public Injector getInjector()
    {
        return injector;
    }
}
