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

import com.google.common.collect.Iterables;
import io.trino.memory.context.AggregatedMemoryContext;
import io.trino.plugin.openivm.engine.DeleteFileHandle;
import io.trino.plugin.openivm.engine.DeleteReader;
import io.trino.plugin.openivm.engine.EngineProfile;
import io.trino.plugin.openivm.engine.FileColumn;
import io.trino.plugin.openivm.engine.FileReader;
import io.trino.plugin.openivm.handle.ScanHandle;
import io.trino.plugin.openivm.handle.StorageColumn;
import io.trino.plugin.openivm.keyfilter.KeyFilter;
import io.trino.plugin.openivm.keyfilter.KeySet;
import io.trino.plugin.openivm.keyfilter.ScanFilter;
import io.trino.plugin.openivm.keyfilter.ZoneMap;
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
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.types.Types.NestedField;
import org.roaringbitmap.RoaringBitmap;

import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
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
    private final FileReader files;
    private final TypeManager typeManager;
    private final FileFacts facts;
    // By identity, since a dynamic filter has many values and is the same for most splits
    private final Map<TupleDomain<ColumnHandle>, ScanFilter> scanFilters = synchronizedMap(new IdentityHashMap<>());

    StoragePageSourceProvider(FileReader files, TypeManager typeManager, FileFacts facts)
    {
        this.files = requireNonNull(files, "files is null");
        this.typeManager = requireNonNull(typeManager, "typeManager is null");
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
                    return files.embedded().createPageSource(transaction, session, split, table, credentials, columns, dynamicFilter, memoryContext);
                }
                ScanFilter filter = scanFilters.computeIfAbsent(dynamicFilter.getCurrentPredicate(), dynamic -> ScanFilter.of(scan, dynamic));
                if (filter.pruning().isNone()) {
                    return new EmptyPageSource();
                }
                return open(session, (StorageSplit) split, scan, credentials.orElseThrow(), columns, filter, newAggregatedMemoryContext(memoryContext));
            }
        };
        return split instanceof StorageSplit stored && stored.awaitsFilter()
                ? new DeferredPageSource(dynamicFilter, EngineProfile.REFRESH_DYNAMIC_FILTER_WAIT, opener)
                : opener.get();
    }

    private ConnectorPageSource open(
            ConnectorSession session,
            StorageSplit split,
            ScanHandle scan,
            ConnectorTableCredentials credentials,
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
            selector = selector(split, schema, channels, files.deleteReader(session, credentials, memory));
            if (selector.isEmpty()) {
                return new EmptyPageSource();
            }
        }

        List<KeyFilter> keyFilters = filter.keys().entrySet().stream()
                .map(key -> keyFilter(scan, split, key.getKey(), key.getValue(), channels))
                .collect(toImmutableList());

        if (split.file().recordCount() < 0) {
            // Trino's reader would otherwise make up rows by their count, where it needs no column of the file
            channels.positionChannel();
        }

        Map<NestedField, Optional<Object>> constants = new LinkedHashMap<>();
        split.constants().forEach((id, value) -> constants.put(schema.findField(id), Optional.ofNullable(value.decode(schema.findType(id)))));
        FileReader.Selection selection = new FileReader.Selection(schema, scan.nameMappingJson(), channels.fields(), constants, filter.pruning());
        ConnectorPageSource file = files.open(session, credentials, split.file(), selection, memory);
        return new StoragePageSource(file, channels.positionChannelIfRead(), selector, keyFilters, readers);
    }

    private KeyFilter keyFilter(ScanHandle scan, StorageSplit split, FileColumn column, KeySet keys, FileChannels channels)
    {
        // Learning would decode the pages that a scan of removed rows passes over
        Optional<ZoneMap> zones = keys instanceof KeySet.Numbers && split.selectors().files().isEmpty() && split.file().recordCount() >= 0
                ? Optional.of(facts.zoneMap(split, column, scan.nameMappingJson()))
                : Optional.empty();
        return new KeyFilter(keys, channels.channel(column), zones, channels.positionChannel());
    }

    /**
     * Empty if the delete files alone show that the split has no rows.
     */
    private Optional<RowSelector> selector(StorageSplit split, Schema schema, FileChannels channels, DeleteReader reader)
    {
        List<DeleteFileHandle> selectingKeys = split.selectors().withContent(EQUALITY_DELETES);
        RoaringBitmap selected = facts.deletedRows(split.file().path(), split.selectors().withContent(POSITION_DELETES), reader);
        boolean anyRowMayBelong = split.selectors().files().isEmpty() || !selectingKeys.isEmpty();
        RoaringBitmap candidates = anyRowMayBelong ? RoaringBitmap.bitmapOfRange(0, split.file().maxRows()) : selected.clone();
        if (!candidates.isEmpty()) {
            candidates.andNot(facts.deletedRows(split.file().path(), split.deletes().withContent(POSITION_DELETES), reader));
        }
        if (candidates.isEmpty()) {
            return Optional.empty();
        }

        for (DeleteFileHandle delete : Iterables.concat(selectingKeys, split.deletes().withContent(EQUALITY_DELETES))) {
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

    private Optional<Consumer<SourcePage>> equalityFilter(
            StorageSplit split,
            StorageSplit.Deletes deletes,
            Schema schema,
            FileChannels channels,
            DeleteReader reader)
    {
        return files.equalityFilter(split.file(), deletes.snapshotId(), deletes.withContent(EQUALITY_DELETES), schema, channels.fields(), reader);
    }

    @Override
    public long getMemoryUsage()
    {
        return files.memoryUsage();
    }
}
