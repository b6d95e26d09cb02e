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
package io.trino.plugin.openivm.scan;

import com.google.inject.Inject;
import io.trino.spi.connector.ConnectorPageSourceProvider;
import io.trino.spi.connector.ConnectorPageSourceProviderFactory;

import static java.util.Objects.requireNonNull;

public class StoragePageSourceProviderFactory
        implements ConnectorPageSourceProviderFactory
{
    private final ScanContexts contexts;
    private final DeferredListings listings;

    @Inject
    public StoragePageSourceProviderFactory(ScanContexts contexts, DeferredListings listings)
    {
        this.listings = requireNonNull(listings, "listings is null");
        this.contexts = requireNonNull(contexts, "contexts is null");
    }

    @Override
    public ConnectorPageSourceProvider createPageSourceProvider()
    {
        return new StoragePageSourceProvider(contexts.create(), listings);
    }
}
