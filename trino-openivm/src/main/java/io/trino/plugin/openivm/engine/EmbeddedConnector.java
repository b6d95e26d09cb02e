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

import com.google.common.reflect.Reflection;
import com.google.inject.Binder;
import com.google.inject.Injector;
import com.google.inject.Module;
import io.airlift.configuration.AbstractConfigurationAwareModule;
import io.trino.filesystem.cache.TrinoFileSystemCache;
import io.trino.filesystem.manager.FileSystemConfig;
import io.trino.plugin.iceberg.CatalogType;
import io.trino.plugin.iceberg.IcebergConfig;
import io.trino.plugin.iceberg.IcebergConnector;
import io.trino.plugin.iceberg.IcebergConnectorFactory;
import io.trino.plugin.iceberg.IcebergFileSystemFactory;
import io.trino.plugin.iceberg.catalog.IcebergCatalogModule;
import io.trino.spi.PageSorter;
import io.trino.spi.connector.Connector;
import io.trino.spi.connector.ConnectorContext;

import java.util.Map;
import java.util.Optional;

import static com.google.inject.Scopes.SINGLETON;
import static com.google.inject.multibindings.OptionalBinder.newOptionalBinder;
import static io.airlift.configuration.ConfigurationAwareModule.combine;

/**
 * Trino's Iceberg connector, within this one.
 */
public final class EmbeddedConnector
{
    private EmbeddedConnector() {}

    /**
     * One injector serves both connectors, so that the module can use the parts of the embedded one.
     */
    public static Injector start(String catalogName, Map<String, String> config, ConnectorContext context, PageSorter sorter, Module module)
    {
        ConnectorContext withSorter = Reflection.newProxy(ConnectorContext.class, (_, method, arguments) ->
                method.getReturnType() == PageSorter.class ? sorter : method.invoke(context, arguments));
        Module combined = combine(module, EmbeddedConnector::bindAdapters, fileCaching(context));
        return ((IcebergConnector) IcebergConnectorFactory.createConnector(catalogName, config, withSorter, combined, Optional.of(catalog()))).getInjector();
    }

    private static Module catalog()
    {
        return new AbstractConfigurationAwareModule()
        {
            @Override
            protected void setup(Binder binder)
            {
                boolean isJdbc = buildConfigObject(IcebergConfig.class).getCatalogType() == CatalogType.JDBC;
                install(isJdbc ? new PooledJdbcCatalogModule() : new IcebergCatalogModule());
            }
        };
    }

    private static Module fileCaching(ConnectorContext context)
    {
        return new AbstractConfigurationAwareModule()
        {
            @Override
            protected void setup(Binder binder)
            {
                IcebergConfig iceberg = buildConfigObject(IcebergConfig.class);
                // The REST catalog binds file systems of its own, and gets a table's metadata with the answer to its commit
                if (iceberg.getCatalogType() != CatalogType.REST) {
                    newOptionalBinder(binder, IcebergFileSystemFactory.class).setBinding().to(WriteThroughFileSystem.Factory.class).in(SINGLETON);
                }
                boolean cachesInMemory = context.getCurrentNode().isCoordinator()
                        && iceberg.isMetadataCacheEnabled()
                        && !buildConfigObject(FileSystemConfig.class).isCacheEnabled();
                if (cachesInMemory) {
                    newOptionalBinder(binder, TrinoFileSystemCache.class).setBinding().to(WriteOnceFileCache.class).in(SINGLETON);
                }
            }
        };
    }

    private static void bindAdapters(Binder binder)
    {
        binder.bind(Connector.class).to(IcebergConnector.class);
        binder.bind(Metastores.class).in(SINGLETON);
        binder.bind(IcebergProperties.class).in(SINGLETON);
        binder.bind(TableFileSystems.class).in(SINGLETON);
        binder.bind(FileReaders.class).in(SINGLETON);
        binder.bind(FileWriters.class).in(SINGLETON);
    }
}
