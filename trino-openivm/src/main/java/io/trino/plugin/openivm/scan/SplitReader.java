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
import com.google.common.collect.Lists;
import com.google.common.collect.Multimaps;
import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import io.trino.memory.context.AggregatedMemoryContext;
import io.trino.plugin.openivm.engine.DeleteFileHandle;
import io.trino.plugin.openivm.engine.DeleteReader;
import io.trino.plugin.openivm.engine.FileColumn;
import io.trino.plugin.openivm.engine.FileReader;
import io.trino.plugin.openivm.engine.Pages;
import io.trino.plugin.openivm.engine.RowRange;
import io.trino.plugin.openivm.handle.ScanHandle;
import io.trino.plugin.openivm.handle.StorageColumn;
import io.trino.plugin.openivm.keyfilter.KeyFilter;
import io.trino.plugin.openivm.keyfilter.ScanFilter;
import io.trino.plugin.openivm.keyfilter.ZoneMap;
import io.trino.spi.Page;
import io.trino.spi.PageBuilder;
import io.trino.spi.TrinoException;
import io.trino.spi.block.Block;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableCredentials;
import io.trino.spi.connector.EmptyPageSource;
import io.trino.spi.connector.FixedPageSource;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.type.TypeManager;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.types.Types.NestedField;
import org.roaringbitmap.RoaringBitmap;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.trino.plugin.openivm.engine.IcebergSession.parquetPageRows;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.partitioningBy;
import static org.apache.iceberg.FileContent.EQUALITY_DELETES;

/**
 * Opens the files that one split needs.
 */
final class SplitReader
{
    private static final int MAX_FETCHED_BYTES = 16 * 1024 * 1024;

    private final Scan scan;
    private final ConnectorSession session;
    private final ScanHandle handle;
    private final ConnectorTableCredentials credentials;
    private final AggregatedMemoryContext memory;
    private final ReadCounts counts = new ReadCounts();
    private final Map<String, HashCode> schemaHashes = new IdentityHashMap<>();

    /**
     * What the splits of a scan share.
     *
     * @param equalityDeletes by the field ids of their key
     */
    record Scan(FileReader files, TypeManager typeManager, FileFacts facts, LookupCache.ForScan cache, Map<List<Integer>, EqualityDeletes> equalityDeletes) {}

    SplitReader(Scan scan, ConnectorSession session, ScanHandle handle, ConnectorTableCredentials credentials, AggregatedMemoryContext memory)
    {
        this.scan = requireNonNull(scan, "scan is null");
        this.session = requireNonNull(session, "session is null");
        this.handle = requireNonNull(handle, "handle is null");
        this.credentials = requireNonNull(credentials, "credentials is null");
        this.memory = requireNonNull(memory, "memory is null");
    }

    /**
     * The rows of a split, less some that the filter excludes.
     */
    ConnectorPageSource open(StorageSplit split, List<StorageColumn> columns, ScanFilter filter)
    {
        FileChannels channels = new FileChannels(scan.typeManager());
        List<Function<SourcePage, Block>> readers = columns.stream().map(column -> channels.reader(column, split)).collect(toImmutableList());
        boolean wantsFewRows = !split.selectors().isEmpty() || split.only().isPresent();
        boolean hasAllRows = split.deletes().isEmpty() && !wantsFewRows;
        // Learning would decode the pages that a scan of removed rows passes over
        List<KeyFilter> filters = keyFilters(split, filter, channels, !wantsFewRows);
        if (filters.stream().anyMatch(KeyFilter::excludesFile)) {
            return nothing();
        }
        Optional<RoaringBitmap> rows = hasAllRows ? Optional.empty() : Optional.of(rowsOf(split));
        if (rows.filter(RoaringBitmap::isEmpty).isPresent()) {
            return nothing();
        }
        RowSelector selector = selector(split, rows, filters, channels);
        return rows.filter(_ -> wantsFewRows)
                .flatMap(few -> scan.facts().fewRows(contents(split), split.file(), few, channels.fields(), unknown -> fetch(split, few, unknown)))
                .map(page -> fromMemory(new RememberedRows(page), filters, readers))
                .orElseGet(() -> open(split, channels, readers, filter, selector));
    }

    /**
     * Some columns of some rows, whatever the scan's filter is. Empty if they are too large to remember.
     */
    private Optional<Page> fetch(StorageSplit split, RoaringBitmap rows, List<FileColumn> columns)
    {
        FileChannels channels = new FileChannels(scan.typeManager());
        List<Function<SourcePage, Block>> readers = columns.stream().map(column -> blockAt(channels.channel(column))).collect(toImmutableList());
        RowSelector selector = selector(split, Optional.of(rows), ImmutableList.of(), channels);
        PageBuilder fetched = PageBuilder.withMaxPageSize(MAX_FETCHED_BYTES, Lists.transform(columns, FileColumn::type));
        try (ConnectorPageSource source = open(split, channels, readers, ScanFilter.NONE, selector)) {
            Pages.of(source).takeWhile(_ -> !fetched.isFull()).forEachOrdered(page -> Pages.append(page, fetched));
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return fetched.isFull() ? Optional.empty() : Optional.of(fetched.build());
    }

    /**
     * The same, deleted rows included, and with their positions as the last column.
     */
    ConnectorPageSource openWithPositions(StorageSplit split, List<FileColumn> columns, ScanFilter filter)
    {
        FileChannels channels = new FileChannels(scan.typeManager());
        List<Function<SourcePage, Block>> readers = new ArrayList<>();
        columns.forEach(column -> readers.add(blockAt(channels.channel(column))));
        readers.add(blockAt(channels.positionChannel()));
        List<KeyFilter> filters = keyFilters(split, filter, channels, true);
        if (filter.pruning().isNone() || filters.stream().anyMatch(KeyFilter::excludesFile)) {
            return nothing();
        }
        return open(split, channels, readers, filter, selector(split, Optional.empty(), filters, channels));
    }

    /**
     * The positions of the rows of a split. Of those outside its range, any may be among them.
     */
    RoaringBitmap rowsOf(StorageSplit split)
    {
        RoaringBitmap rows = split.selectors().isEmpty() ? RoaringBitmap.bitmapOfRange(0, split.file().maxRows()) : deletedRows(split, split.selectors());
        split.only().ifPresent(only -> rows.and(only.toBitmap()));
        if (!rows.isEmpty()) {
            rows.andNot(deletedRows(split, split.deletes()));
        }
        return rows;
    }

    ReadCounts counts()
    {
        return counts;
    }

    DeleteReader deleteReader()
    {
        return scan.files().deleteReader(session, credentials, memory);
    }

    private ConnectorPageSource open(
            StorageSplit split,
            FileChannels channels,
            List<Function<SourcePage, Block>> readers,
            ScanFilter filter,
            RowSelector selector)
    {
        if (selector.isExhausted()) {
            return nothing();
        }
        if (split.file().recordCount() < 0) {
            // Trino's reader would otherwise make up rows by their count, where it needs no column of the file
            channels.positionChannel();
        }
        Schema schema = schema(split);
        Map<NestedField, Optional<Object>> constants = new LinkedHashMap<>();
        split.constants().forEach((id, value) -> constants.put(schema.findField(id), Optional.ofNullable(value.decode(schema.findType(id)))));
        List<FileColumn> columns = channels.fields();
        Function<TupleDomain<FileColumn>, ConnectorPageSource> opener = pruning ->
                scan.files().open(session, credentials, split.file(), new FileReader.Selection(schema, handle.nameMappingJson(), columns, constants, pruning), memory);
        int positions = channels.positionChannelIfRead();
        Optional<LookupCache.Columns> cache = selector.picksRows() ? scan.cache().columns(contents(split), columns) : Optional.empty();
        ConnectorPageSource file = selector.knownGroup()
                .filter(_ -> cache.isPresent())
                .<ConnectorPageSource>map(rows -> new UnopenedGroup(rows, parquetPageRows(session), columns.size(), positions, () -> opener.apply(TupleDomain.all())))
                .orElseGet(() -> opener.apply(filter.pruning()));
        return new StoragePageSource(file, positions, cache, selector, readers, counts);
    }

    private RowSelector selector(StorageSplit split, Optional<RoaringBitmap> rows, List<KeyFilter> filters, FileChannels channels)
    {
        if (rows.isEmpty() && filters.isEmpty()) {
            return RowSelector.byKeys(filters, counts);
        }
        Optional<RowRange> range = filters.stream().anyMatch(KeyFilter::hasSeenAny)
                ? scan.facts().rowsOf(session.getUser(), split.file(), () -> scan.files().rowsOf(session, credentials, split.file()))
                : Optional.empty();
        return new RowSelector(rows, filters, range, channels.positionChannel(), counts);
    }

    private ConnectorPageSource nothing()
    {
        return fromMemory(new EmptyPageSource(), ImmutableList.of(), ImmutableList.of());
    }

    private ConnectorPageSource fromMemory(ConnectorPageSource rows, List<KeyFilter> filters, List<Function<SourcePage, Block>> readers)
    {
        return new StoragePageSource(rows, -1, Optional.empty(), RowSelector.byKeys(filters, counts), readers, counts);
    }

    private List<KeyFilter> keyFilters(StorageSplit split, ScanFilter filter, FileChannels channels, boolean usesZones)
    {
        long rows = split.file().recordCount();
        List<KeyFilter> filters = new ArrayList<>();
        filter.keys().forEach((column, keys) -> {
            Optional<ZoneMap> zones = usesZones && rows >= 0 ? Optional.of(scan.facts().zoneMap(contents(split), rows, column)) : Optional.empty();
            filters.add(new KeyFilter(keys, channels.channel(column), zones));
        });
        return filters;
    }

    private RoaringBitmap deletedRows(StorageSplit split, List<DeleteFileHandle> deletes)
    {
        Map<Boolean, List<DeleteFileHandle>> byKey = deletes.stream().collect(partitioningBy(delete -> delete.content() == EQUALITY_DELETES));
        RoaringBitmap rows = scan.facts().deletedByPosition(split.file().path(), byKey.get(false), deleteReader());
        Multimaps.asMap(Multimaps.index(byKey.get(true), DeleteFileHandle::equalityFieldIds)).values().forEach(sameKey -> rows.or(
                scan.facts().deletedByKey(contents(split), split.file(), sameKey, unknown -> finderOf(split, unknown.getFirst()).find(split, unknown, this))));
        return rows;
    }

    private EqualityDeletes finderOf(StorageSplit split, DeleteFileHandle delete)
    {
        return scan.equalityDeletes().computeIfAbsent(delete.equalityFieldIds(), ids -> {
            Schema schema = schema(split);
            if (ids.stream().anyMatch(id -> schema.asStruct().field(id) == null)) {
                throw new TrinoException(NOT_SUPPORTED, "Equality delete file refers to a nested or dropped column: " + delete.path());
            }
            List<FileColumn> key = ids.stream().map(id -> FileColumn.of(schema.findField(id), scan.typeManager())).collect(toImmutableList());
            return new EqualityDeletes(key, scan.files().equalityDeleteFiles(key, schema));
        });
    }

    private Schema schema(StorageSplit split)
    {
        return SchemaParser.fromJson(split.schemaJson().orElse(handle.schemaJson()));
    }

    private FileFacts.Contents contents(StorageSplit split)
    {
        HashCode schema = schemaHashes.computeIfAbsent(split.schemaJson().orElse(handle.schemaJson()), json -> Hashing.murmur3_128().newHasher()
                .putUnencodedChars(json)
                .putUnencodedChars(handle.nameMappingJson().orElse(""))
                .hash());
        return new FileFacts.Contents(split.file().path(), split.file().fileSize(), split.constants(), schema);
    }

    private static Function<SourcePage, Block> blockAt(int channel)
    {
        return page -> page.getBlock(channel);
    }

    private static final class RememberedRows
            extends FixedPageSource
    {
        RememberedRows(Page rows)
        {
            super(ImmutableList.of(rows));
        }

        // Nothing is read from storage
        @Override
        public long getCompletedBytes()
        {
            return 0;
        }
    }
}
