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

import com.google.common.collect.Lists;
import io.trino.plugin.openivm.engine.EngineProfile;
import io.trino.plugin.openivm.handle.ScanHandle;
import io.trino.plugin.openivm.handle.StorageColumn;
import io.trino.plugin.openivm.keyfilter.ScanFilter;
import io.trino.spi.classloader.ThreadContextClassLoader;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.ConnectorPageSourceProvider;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorTableCredentials;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.DynamicFilter;
import io.trino.spi.connector.EmptyPageSource;
import io.trino.spi.connector.MemoryContext;
import io.trino.spi.predicate.TupleDomain;

import java.time.Duration;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

import static com.google.common.collect.Iterators.singletonIterator;
import static io.trino.memory.context.AggregatedMemoryContext.newAggregatedMemoryContext;
import static java.util.Collections.synchronizedMap;
import static java.util.Objects.requireNonNull;

/**
 * Serves the splits of one scan.
 */
final class StoragePageSourceProvider
        implements ConnectorPageSourceProvider
{
    private final SplitReader.Scan shared;
    private final DeferredListings listings;
    // By identity, since a dynamic filter has many values and is the same for most splits
    private final Map<TupleDomain<ColumnHandle>, ScanFilter> scanFilters = synchronizedMap(new IdentityHashMap<>());

    StoragePageSourceProvider(SplitReader.Scan shared, DeferredListings listings)
    {
        this.shared = requireNonNull(shared, "shared is null");
        this.listings = requireNonNull(listings, "listings is null");
    }

    @Override
    public ConnectorPageSource createPageSource(
            ConnectorTransactionHandle transaction,
            ConnectorSession session,
            ConnectorSplit split,
            ConnectorTableHandle table,
            Optional<ConnectorTableCredentials> credentials,
            List<ColumnHandle> columns,
            DynamicFilter dynamicFilter,
            MemoryContext memoryContext)
    {
        if (!(table instanceof ScanHandle scan)) {
            try (ThreadContextClassLoader _ = new ThreadContextClassLoader(getClass().getClassLoader())) {
                return shared.files().embedded().createPageSource(transaction, session, split, table, credentials, columns, dynamicFilter, memoryContext);
            }
        }
        List<StorageColumn> wanted = Lists.transform(columns, StorageColumn.class::cast);
        Function<ConnectorSplit, ConnectorPageSource> opener = listed -> open(
                listed,
                wanted,
                scanFilters.computeIfAbsent(dynamicFilter.getCurrentPredicate(), dynamic -> ScanFilter.of(scan.predicate(), dynamic)),
                new SplitReader(shared, session, scan, credentials.orElseThrow(), newAggregatedMemoryContext(memoryContext)));
        Duration wait = EngineProfile.REFRESH_DYNAMIC_FILTER_WAIT;
        return switch (split) {
            case DeferredSplit share -> new DeferredPageSource(dynamicFilter, wait, () -> listings.resolve(share, dynamicFilter.getCurrentPredicate()), opener);
            case StorageSplit one when one.awaitedBounds().isPresent() -> new DeferredPageSource(dynamicFilter, wait, () -> singletonIterator(one), opener);
            default -> opener.apply(split);
        };
    }

    private ConnectorPageSource open(ConnectorSplit split, List<StorageColumn> columns, ScanFilter filter, SplitReader reader)
    {
        if (!filter.pruning().overlaps(split instanceof StorageSplit stored ? stored.awaitedBounds().orElse(TupleDomain.all()) : TupleDomain.all())) {
            return new EmptyPageSource();
        }
        try (ThreadContextClassLoader _ = new ThreadContextClassLoader(getClass().getClassLoader())) {
            return split instanceof IndexSplit index
                    ? new IndexPageSource(index, columns, filter, reader, shared.typeManager())
                    : reader.open((StorageSplit) split, columns, filter);
        }
    }

    @Override
    public long getMemoryUsage()
    {
        return shared.files().memoryUsage();
    }
}
