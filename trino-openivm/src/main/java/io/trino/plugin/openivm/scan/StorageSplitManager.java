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

import com.google.common.collect.ImmutableList;
import com.google.inject.Inject;
import io.airlift.units.DataSize;
import io.openivm.state.diff.Snapshots;
import io.trino.filesystem.cache.SplitAffinityProvider;
import io.trino.plugin.openivm.engine.EngineProfile;
import io.trino.plugin.openivm.engine.FileColumn;
import io.trino.plugin.openivm.engine.FileReaders;
import io.trino.plugin.openivm.handle.ScanHandle;
import io.trino.plugin.openivm.handle.StorageColumn;
import io.trino.plugin.openivm.handle.TableVersion;
import io.trino.plugin.openivm.keyfilter.KeySet;
import io.trino.spi.classloader.ThreadContextClassLoader;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorSplitManager;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.Constraint;
import io.trino.spi.connector.DynamicFilterSnapshot;
import io.trino.spi.function.table.ConnectorTableFunctionHandle;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.TupleDomain;

import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ExecutorService;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.trino.plugin.openivm.engine.IcebergSession.getDynamicFilteringWaitTimeout;
import static io.trino.plugin.openivm.engine.IcebergSession.getMinimumAssignedSplitWeight;
import static io.trino.plugin.openivm.engine.IcebergSession.getSplitSize;
import static io.trino.spi.type.BigintType.BIGINT;
import static java.lang.Math.max;
import static java.util.Objects.requireNonNull;

public class StorageSplitManager
        implements ConnectorSplitManager
{
    static final long SPLIT_BYTES = 16 * 1024 * 1024;

    private final ConnectorSplitManager delegate;
    private final VersionFiles files;
    private final SplitAffinityProvider affinity;
    private final Optional<Indexing> indexing;
    private final DeferredListings listings;
    private final ExecutorService executor;

    @Inject
    public StorageSplitManager(
            ConnectorSplitManager delegate,
            VersionFiles files,
            SplitAffinityProvider affinity,
            Optional<Indexing> indexing,
            DeferredListings listings,
            FileReaders readers)
    {
        this.listings = requireNonNull(listings, "listings is null");
        this.indexing = requireNonNull(indexing, "indexing is null");
        this.delegate = requireNonNull(delegate, "delegate is null");
        this.files = requireNonNull(files, "files is null");
        this.affinity = requireNonNull(affinity, "affinity is null");
        this.executor = readers.planningExecutor();
    }

    @Override
    public ConnectorSplitSource getSplits(
            ConnectorTransactionHandle transaction,
            ConnectorSession session,
            ConnectorTableHandle table,
            Set<ColumnHandle> dynamicFilterColumns,
            Constraint constraint)
    {
        if (!(table instanceof ScanHandle scan)) {
            return delegate.getSplits(transaction, session, table, dynamicFilterColumns, constraint);
        }
        long waitMillis = getDynamicFilteringWaitTimeout(session).toMillis();
        if (isOfRefresh(scan)) {
            waitMillis = max(waitMillis, EngineProfile.REFRESH_DYNAMIC_FILTER_WAIT.toMillis());
        }
        // A query with a limit may end while its files are still being listed
        ScanHandle pinned = scan.pinned();
        return new StorageSplitSource(dynamicFilter -> plan(session, pinned, dynamicFilterColumns, dynamicFilter).iterator(), waitMillis, executor);
    }

    @Override
    public ConnectorSplitSource getSplits(ConnectorTransactionHandle transaction, ConnectorSession session, ConnectorTableFunctionHandle function)
    {
        return delegate.getSplits(transaction, session, function);
    }

    private List<ConnectorSplit> plan(ConnectorSession session, ScanHandle scan, Set<ColumnHandle> filtered, DynamicFilterSnapshot dynamicFilter)
    {
        if (dynamicFilter.isComplete() || !isOfRefresh(scan) || !(scan.tableVersion() instanceof TableVersion.Snapshot(OptionalLong id)) || id.isEmpty()) {
            return list(session, scan, dynamicFilter.currentPredicate(), Optional.empty());
        }
        if (!listings.arePossible()) {
            return list(session, scan, dynamicFilter.currentPredicate(), Optional.of(keyFields(filtered)));
        }
        long rows = Snapshots.estimateRows(scan.table(), id.orElseThrow());
        return listings.defer(session.getQueryId(), rows, keys -> list(session, scan, keys, Optional.empty()));
    }

    private List<ConnectorSplit> list(ConnectorSession session, ScanHandle scan, TupleDomain<ColumnHandle> dynamicFilter, Optional<Set<FileColumn>> awaited)
    {
        TupleDomain<StorageColumn> keys = dynamicFilter.transformKeys(StorageColumn.class::cast);
        TupleDomain<StorageColumn> predicate = scan.predicate().intersect(keys);
        if (predicate.isNone()) {
            return ImmutableList.of();
        }
        try (ThreadContextClassLoader _ = new ThreadContextClassLoader(getClass().getClassLoader())) {
            Domain weights = predicate.getDomain(StorageColumn.WEIGHT, BIGINT);
            SplitFactory splits = new SplitFactory(
                    scan.table(),
                    getSplitSize(session).map(DataSize::toBytes).orElse(SPLIT_BYTES),
                    getMinimumAssignedSplitWeight(session),
                    files.ordinals(scan.table(), scan.tableVersion()),
                    awaited,
                    affinity);
            List<StorageSplit> direct = files.matching(scan.table(), scan.tableVersion(), StorageColumn.toStorage(predicate)).stream()
                    .filter(rows -> weights.includesNullableValue((long) rows.weight()))
                    .flatMap(splits::split)
                    .collect(toImmutableList());
            return indexing.flatMap(indexes -> indexes.substitute(session, scan, keys, direct)).orElseGet(() -> ImmutableList.copyOf(direct));
        }
    }

    private static Set<FileColumn> keyFields(Set<ColumnHandle> columns)
    {
        return columns.stream()
                .flatMap(column -> ((StorageColumn) column).fields().stream().limit(1))
                .filter(field -> KeySet.supports(field.type()))
                .collect(toImmutableSet());
    }

    private static boolean isOfRefresh(ScanHandle scan)
    {
        return scan.columns().contains(StorageColumn.WEIGHT);
    }
}
