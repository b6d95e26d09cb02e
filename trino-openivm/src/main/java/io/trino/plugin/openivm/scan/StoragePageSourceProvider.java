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
import com.google.common.collect.Iterables;
import io.trino.memory.context.AggregatedMemoryContext;
import io.trino.plugin.iceberg.IcebergColumnHandle;
import io.trino.plugin.iceberg.IcebergFileSystemFactory;
import io.trino.plugin.iceberg.IcebergPageSourceProvider;
import io.trino.plugin.iceberg.IcebergTableCredentials;
import io.trino.plugin.iceberg.PartitionData;
import io.trino.plugin.iceberg.delete.DeleteFile;
import io.trino.plugin.iceberg.delete.DeleteManager;
import io.trino.plugin.iceberg.delete.PageFilter;
import io.trino.plugin.openivm.handle.ScanHandle;
import io.trino.plugin.openivm.handle.StorageColumn;
import io.trino.plugin.openivm.keyfilter.KeyFilter;
import io.trino.plugin.openivm.keyfilter.KeySet;
import io.trino.plugin.openivm.keyfilter.ScanFilter;
import io.trino.plugin.openivm.keyfilter.ZoneMap;
import io.trino.spi.BlocksHashFactory;
import io.trino.spi.TrinoException;
import io.trino.spi.block.Block;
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
import io.trino.spi.connector.SourcePage;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.type.TypeManager;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.Types.NestedField;
import org.roaringbitmap.RoaringBitmap;

import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.trino.memory.context.AggregatedMemoryContext.newAggregatedMemoryContext;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static java.util.Collections.synchronizedMap;
import static java.util.Objects.requireNonNull;
import static org.apache.iceberg.FileContent.EQUALITY_DELETES;
import static org.apache.iceberg.FileContent.POSITION_DELETES;

/**
 * Serves the splits of one scan.
 */
final class StoragePageSourceProvider
        implements ConnectorPageSourceProvider
{
    private final IcebergPageSourceProvider delegate;
    private final IcebergFileSystemFactory fileSystemFactory;
    private final TypeManager typeManager;
    private final Optional<BlocksHashFactory> blocksHashFactory;
    private final FileFacts facts;
    // A manager applies every equality delete that it has ever loaded, so each snapshot needs its own
    private final Map<DeleteScope, DeleteManager> deleteManagers = new ConcurrentHashMap<>();
    // By identity, since a dynamic filter has many values and is the same for most splits
    private final Map<TupleDomain<ColumnHandle>, ScanFilter> scanFilters = synchronizedMap(new IdentityHashMap<>());

    StoragePageSourceProvider(IcebergPageSourceProvider delegate, IcebergFileSystemFactory fileSystemFactory, TypeManager typeManager, Optional<BlocksHashFactory> blocksHashFactory, FileFacts facts)
    {
        this.delegate = requireNonNull(delegate, "delegate is null");
        this.fileSystemFactory = requireNonNull(fileSystemFactory, "fileSystemFactory is null");
        this.typeManager = requireNonNull(typeManager, "typeManager is null");
        this.blocksHashFactory = requireNonNull(blocksHashFactory, "blocksHashFactory is null");
        this.facts = requireNonNull(facts, "facts is null");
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
        Supplier<ConnectorPageSource> opener = () -> {
            try (ThreadContextClassLoader _ = new ThreadContextClassLoader(getClass().getClassLoader())) {
                if (!(table instanceof ScanHandle scan)) {
                    return delegate.createPageSource(transaction, session, split, table, credentials, columns, dynamicFilter, memoryContext);
                }
                ScanFilter filter = scanFilters.computeIfAbsent(dynamicFilter.getCurrentPredicate(), dynamic -> ScanFilter.of(scan, dynamic));
                if (filter.pruning().isNone()) {
                    return new EmptyPageSource();
                }
                return open(session, (StorageSplit) split, scan, (IcebergTableCredentials) credentials.orElseThrow(), columns, filter, newAggregatedMemoryContext(memoryContext));
            }
        };
        return split instanceof StorageSplit stored && stored.awaitsFilter()
                ? new DeferredPageSource(dynamicFilter, StorageSplitManager.REFRESH_DYNAMIC_FILTER_WAIT, opener)
                : opener.get();
    }

    private ConnectorPageSource open(
            ConnectorSession session,
            StorageSplit split,
            ScanHandle scan,
            IcebergTableCredentials credentials,
            List<ColumnHandle> columns,
            ScanFilter filter,
            AggregatedMemoryContext memory)
    {
        Schema schema = SchemaParser.fromJson(split.schemaJson().orElse(scan.schemaJson()));
        FileChannels channels = new FileChannels(typeManager);
        List<Function<SourcePage, Block>> readers = columns.stream()
                .map(column -> channels.reader((StorageColumn) column, split))
                .collect(toImmutableList());

        Optional<RowSelector> selector = Optional.empty();
        if (!split.deletes().files().isEmpty() || !split.selectors().files().isEmpty()) {
            selector = selector(split, schema, channels, new DeleteReader(delegate, session, fileSystemFactory.create(session.getIdentity(), credentials), typeManager, memory));
            if (selector.isEmpty()) {
                return new EmptyPageSource();
            }
        }

        List<KeyFilter> keyFilters = filter.keys().entrySet().stream()
                .map(key -> keyFilter(scan, split, key.getKey(), key.getValue(), channels))
                .collect(toImmutableList());

        if (split.recordCount() < 0) {
            // Trino's reader would otherwise make up rows by their count, where it needs no column of the file
            channels.positionChannel();
        }

        List<NestedField> constants = schema.columns().stream()
                .filter(column -> split.constants().containsKey(column.fieldId()))
                .collect(toImmutableList());
        PartitionSpec.Builder spec = PartitionSpec.builderFor(schema);
        constants.forEach(column -> spec.identity(column.name()));
        ConnectorPageSource file = delegate.createPageSource(
                session,
                channels.fields(),
                schema,
                spec.build(),
                new PartitionData(constants.stream().map(column -> split.constants().get(column.fieldId()).decode(column.type())).toArray()),
                ImmutableList.of(),
                DynamicFilter.EMPTY,
                filter.pruning(),
                TupleDomain.all(),
                split.path(),
                split.start(),
                split.length(),
                split.fileSize(),
                split.recordCount(),
                split.format(),
                credentials,
                OptionalLong.of(split.sequenceNumber()),
                OptionalLong.empty(),
                scan.nameMappingJson().map(NameMappingParser::fromJson),
                memory,
                split.decryption());
        return new StoragePageSource(file, selector, keyFilters, readers);
    }

    private KeyFilter keyFilter(ScanHandle scan, StorageSplit split, IcebergColumnHandle column, KeySet keys, FileChannels channels)
    {
        // Learning would decode the pages that a scan of removed rows passes over
        Optional<ZoneMap> zones = keys instanceof KeySet.Numbers && split.selectors().files().isEmpty() && split.recordCount() >= 0
                ? Optional.of(facts.zoneMap(split, column, scan.nameMappingJson()))
                : Optional.empty();
        return new KeyFilter(keys, channels.channel(column), zones, channels.positionChannel());
    }

    /**
     * Empty if the delete files alone show that the split has no rows.
     */
    private Optional<RowSelector> selector(StorageSplit split, Schema schema, FileChannels channels, DeleteReader reader)
    {
        List<DeleteFile> selectingKeys = split.selectors().withContent(EQUALITY_DELETES);
        RoaringBitmap selected = facts.deletedRows(split.path(), split.selectors().withContent(POSITION_DELETES), reader);
        RoaringBitmap candidates = split.selectors().files().isEmpty() || !selectingKeys.isEmpty() ? RoaringBitmap.bitmapOfRange(0, split.maxRows()) : selected.clone();
        if (!candidates.isEmpty()) {
            candidates.andNot(facts.deletedRows(split.path(), split.deletes().withContent(POSITION_DELETES), reader));
        }
        if (candidates.isEmpty()) {
            return Optional.empty();
        }

        for (DeleteFile delete : Iterables.concat(selectingKeys, split.deletes().withContent(EQUALITY_DELETES))) {
            for (int id : delete.equalityFieldIds()) {
                if (schema.asStruct().field(id) == null) {
                    throw new TrinoException(NOT_SUPPORTED, "Equality delete file refers to a nested or dropped column: " + delete.path());
                }
                channels.channel(schema.findField(id));
            }
        }
        int positionChannel = channels.positionChannel();
        return Optional.of(new RowSelector(
                candidates,
                selected,
                equalityFilter(split, split.deletes(), schema, channels, reader),
                equalityFilter(split, split.selectors(), schema, channels, reader),
                positionChannel));
    }

    private Optional<PageFilter> equalityFilter(StorageSplit split, StorageSplit.Deletes deletes, Schema schema, FileChannels channels, DeleteReader reader)
    {
        List<DeleteFile> files = deletes.withContent(EQUALITY_DELETES);
        if (files.isEmpty()) {
            return Optional.empty();
        }
        return deleteManagers.computeIfAbsent(new DeleteScope(deletes.snapshotId(), split.partition()), _ -> new DeleteManager(typeManager, blocksHashFactory))
                .getDeletePageFilter(split.path(), OptionalLong.of(split.sequenceNumber()), files, channels.fields(), schema, OptionalLong.empty(), OptionalLong.empty(), reader::vector, reader);
    }

    @Override
    public long getMemoryUsage()
    {
        return delegate.getMemoryUsage() + deleteManagers.values().stream().mapToLong(DeleteManager::getEstimatedSizeInBytes).sum();
    }

    private record DeleteScope(long snapshotId, String partition) {}
}
