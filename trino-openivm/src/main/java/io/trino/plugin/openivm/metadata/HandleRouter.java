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

import com.google.common.reflect.AbstractInvocationHandler;
import io.trino.plugin.openivm.base.Failures;
import io.trino.plugin.openivm.handle.StorageHandle;
import io.trino.plugin.openivm.storage.StorageMetadata;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorMetadata;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Optional;
import java.util.stream.Stream;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static java.util.Objects.requireNonNull;

/**
 * Sends every call about a {@link StorageHandle} to the storage layer, and the rest to the embedded connector.
 * Routing by argument, not by a list of methods, means that no present or future way to change a table reaches
 * a view: the storage layer implements only reads and a refresh's insert, and the SPI's defaults refuse the others.
 */
final class HandleRouter
        extends AbstractInvocationHandler
{
    private final ConnectorMetadata iceberg;
    private final StorageMetadata storage;

    private HandleRouter(ConnectorMetadata iceberg, StorageMetadata storage)
    {
        this.iceberg = requireNonNull(iceberg, "iceberg is null");
        this.storage = requireNonNull(storage, "storage is null");
    }

    static ConnectorMetadata route(ConnectorMetadata iceberg, StorageMetadata storage)
    {
        HandleRouter router = new HandleRouter(iceberg, storage);
        return (ConnectorMetadata) Proxy.newProxyInstance(HandleRouter.class.getClassLoader(), new Class<?>[] {ConnectorMetadata.class}, router);
    }

    @Override
    protected Object handleInvocation(Object proxy, Method method, Object[] arguments)
            throws Throwable
    {
        Optional<StorageHandle> handle = Stream.of(arguments)
                .filter(StorageHandle.class::isInstance)
                .map(StorageHandle.class::cast)
                .findFirst();
        try {
            return method.invoke(handle.isPresent() ? storage : iceberg, arguments);
        }
        catch (InvocationTargetException e) {
            boolean refusedByDefault = handle.isPresent() && StorageMetadata.class.getMethod(method.getName(), method.getParameterTypes()).isDefault();
            if (refusedByDefault && e.getCause() instanceof TrinoException cause && Failures.hasCode(cause, NOT_SUPPORTED)) {
                throw Guards.notATable(handle.get().name());
            }
            throw e.getCause();
        }
    }
}
