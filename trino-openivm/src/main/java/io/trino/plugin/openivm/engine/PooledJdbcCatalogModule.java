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

import com.google.common.base.Suppliers;
import com.google.common.reflect.Reflection;
import com.google.inject.Binder;
import com.google.inject.Module;
import com.google.inject.Provides;
import com.google.inject.Singleton;
import io.trino.plugin.iceberg.catalog.IcebergTableOperationsProvider;
import io.trino.plugin.iceberg.catalog.TrinoCatalog;
import io.trino.plugin.iceberg.catalog.TrinoCatalogFactory;
import io.trino.plugin.iceberg.catalog.jdbc.IcebergJdbcCatalogConfig;
import io.trino.plugin.iceberg.catalog.jdbc.IcebergJdbcClient;
import io.trino.plugin.iceberg.catalog.jdbc.TrinoJdbcCatalogFactory;

import java.lang.reflect.InvocationTargetException;
import java.util.function.Supplier;

import static com.google.inject.Scopes.SINGLETON;
import static io.airlift.configuration.ConfigBinder.configBinder;

/**
 * Trino's JDBC catalog, but for its connections. It would open one for each lookup and each commit, and a refresh makes about ten of those.
 */
final class PooledJdbcCatalogModule
        implements Module
{
    @Override
    public void configure(Binder binder)
    {
        configBinder(binder).bindConfig(IcebergJdbcCatalogConfig.class);
        binder.bind(IcebergTableOperationsProvider.class).to(JdbcTableOperations.class).in(SINGLETON);
        binder.bind(TrinoJdbcCatalogFactory.class).in(SINGLETON);
        binder.bind(PooledConnections.class).in(SINGLETON);
    }

    // Iceberg asks the database for its columns whenever a catalog is opened, and most transactions of a refresh never use theirs
    @Provides
    @Singleton
    static TrinoCatalogFactory openedOnFirstUse(TrinoJdbcCatalogFactory factory)
    {
        return identity -> {
            Supplier<TrinoCatalog> catalog = Suppliers.memoize(() -> factory.create(identity));
            return Reflection.newProxy(TrinoCatalog.class, (_, method, arguments) -> {
                try {
                    return method.invoke(catalog.get(), arguments);
                }
                catch (InvocationTargetException e) {
                    throw e.getCause();
                }
            });
        };
    }

    @Provides
    @Singleton
    static IcebergJdbcClient client(IcebergJdbcCatalogConfig config, PooledConnections connections)
    {
        return new JdbcTableClient(connections, config);
    }
}
