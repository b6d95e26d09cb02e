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

import io.trino.plugin.base.classloader.ClassLoaderSafeConnectorMetadata;
import io.trino.plugin.openivm.view.ViewCatalog;
import io.trino.spi.connector.ConnectorMetadata;

import java.util.function.Supplier;

import static java.util.Objects.requireNonNull;

/**
 * A layer that passes on every call that it does not override.
 */
abstract class ForwardingMetadata
        extends ClassLoaderSafeConnectorMetadata
{
    private final Supplier<ViewCatalog> catalog;

    ForwardingMetadata(ConnectorMetadata delegate, Supplier<ViewCatalog> catalog)
    {
        super(delegate, ForwardingMetadata.class.getClassLoader());
        this.catalog = requireNonNull(catalog, "catalog is null");
    }

    /**
     * The metastore as this transaction sees it.
     */
    final ViewCatalog catalog()
    {
        return catalog.get();
    }
}
