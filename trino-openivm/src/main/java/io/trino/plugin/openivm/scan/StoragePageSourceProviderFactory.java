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
import io.trino.plugin.openivm.engine.FileReaders;
import io.trino.spi.connector.ConnectorPageSourceProvider;
import io.trino.spi.connector.ConnectorPageSourceProviderFactory;
import io.trino.spi.type.TypeManager;

import static java.util.Objects.requireNonNull;

public class StoragePageSourceProviderFactory
        implements ConnectorPageSourceProviderFactory
{
    private final FileReaders readers;
    private final TypeManager typeManager;
    private final FileFacts facts;
    private final LookupCache cache;
    private final DeferredListings listings;

    @Inject
    public StoragePageSourceProviderFactory(FileReaders readers, TypeManager typeManager, FileFacts facts, LookupCache cache, DeferredListings listings)
    {
        this.cache = requireNonNull(cache, "cache is null");
        this.listings = requireNonNull(listings, "listings is null");
        this.facts = requireNonNull(facts, "facts is null");
        this.readers = requireNonNull(readers, "readers is null");
        this.typeManager = requireNonNull(typeManager, "typeManager is null");
    }

    @Override
    public ConnectorPageSourceProvider createPageSourceProvider()
    {
        return new StoragePageSourceProvider(readers.create(), typeManager, facts, cache, listings);
    }
}
