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

import com.google.common.cache.CacheBuilder;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Streams;
import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import com.google.common.util.concurrent.Striped;
import io.trino.cache.NonEvictableCache;
import io.trino.plugin.openivm.engine.DeleteFileHandle;
import io.trino.plugin.openivm.engine.DeleteReader;
import io.trino.plugin.openivm.engine.FileColumn;
import io.trino.plugin.openivm.engine.FileRange;
import io.trino.plugin.openivm.engine.RowRange;
import io.trino.plugin.openivm.handle.PartitionValue;
import io.trino.plugin.openivm.keyfilter.ZoneMap;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import org.roaringbitmap.RoaringBitmap;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.locks.Lock;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.primitives.Ints.saturatedCast;
import static io.trino.cache.CacheUtils.uncheckedCacheGet;
import static io.trino.cache.SafeCaches.buildNonEvictableCache;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

/**
 * What this node has learnt about files, which never change. One refresh reads a file in several scans, and the next reads it again.
 */
public final class FileFacts
{
    // Of each kind of fact
    private static final long MAX_BYTES = Runtime.getRuntime().maxMemory() / 64;
    private static final int ENTRY_BYTES = 1000;
    private static final int BITMAP_BYTES = 300;
    private static final int LOCKS = 1024;
    private static final int FEW_ROWS = 250_000;

    private final NonEvictableCache<ColumnOfFile, ZoneMap> zoneMaps = newCache(ZoneMap::estimatedBytes);
    private final NonEvictableCache<DeletesOfFile, RoaringBitmap> deletedByPosition = newCache(RoaringBitmap::getSizeInBytes);
    private final NonEvictableCache<RangeOfFile, Map<String, RoaringBitmap>> deletedByKey = newCache(byDeleteFile -> byDeleteFile.values().stream()
            .mapToInt(rows -> BITMAP_BYTES + rows.getSizeInBytes())
            .sum());
    private final NonEvictableCache<ColumnOfRows, Block> values = newCache(block -> saturatedCast(block.getRetainedSizeInBytes()));
    private final NonEvictableCache<Footer, Optional<RowRange>> rowRanges = newCache(_ -> 0);
    private final Striped<Lock> searches = Striped.lock(LOCKS);
    private final Striped<Lock> fetches = Striped.lock(LOCKS);

    /**
     * A file with all that decides the values that are read from it.
     *
     * @param schema of the schema and the name mapping
     */
    record Contents(String path, long fileSize, Map<Integer, PartitionValue> constants, HashCode schema) {}

    private record ColumnOfFile(Contents file, int fieldId) {}

    private record RangeOfFile(Contents file, long start, long length) {}

    private record ColumnOfRows(RangeOfFile range, HashCode positions, FileColumn column) {}

    // With this a file need not be opened, so storage must have let the same user read it
    private record Footer(String user, FileRange range) {}

    private record DeletesOfFile(String dataFile, String deleteFile, OptionalLong offset) {}

    ZoneMap zoneMap(Contents file, long rows, FileColumn column)
    {
        return uncheckedCacheGet(zoneMaps, new ColumnOfFile(file, column.id()), () -> new ZoneMap(rows));
    }

    Optional<RowRange> rowsOf(String user, FileRange range, Supplier<Optional<RowRange>> read)
    {
        Optional<RowRange> rows = requireNonNullElseGet(rowRanges.getIfPresent(new Footer(user, range)), read);
        rowRanges.put(new Footer(user, range), rows);
        return rows;
    }

    public RoaringBitmap deletedByPosition(String dataFile, List<DeleteFileHandle> deletes, DeleteReader reader)
    {
        Function<DeleteFileHandle, DeletesOfFile> key = delete -> new DeletesOfFile(dataFile, delete.path(), delete.offset());
        RoaringBitmap rows = new RoaringBitmap();
        List<DeleteFileHandle> unknown = new ArrayList<>();
        for (DeleteFileHandle delete : deletes) {
            Optional.ofNullable(deletedByPosition.getIfPresent(key.apply(delete))).ifPresentOrElse(rows::or, () -> unknown.add(delete));
        }
        // Not loaded under the cache's lock, which would share one query's failure with another
        List<RoaringBitmap> read = reader.atOnce(unknown, delete -> reader.positions(dataFile, delete));
        Streams.forEachPair(unknown.stream(), read.stream(), (delete, positions) -> {
            deletedByPosition.put(key.apply(delete), positions);
            rows.or(positions);
        });
        return rows;
    }

    /**
     * Spares reading a position delete file that this node has written.
     *
     * @param positions must not change any more
     */
    public void rememberDeletes(String dataFile, String deleteFile, RoaringBitmap positions)
    {
        deletedByPosition.put(new DeletesOfFile(dataFile, deleteFile, OptionalLong.empty()), positions);
    }

    /**
     * The values of some rows in a range of a file, unless they are many. A removed row costs the decoding of its whole page,
     * and is wanted by several scans of each view that reads the table.
     *
     * @param fetch reads the columns that are not known yet
     */
    Optional<Page> fewRows(
            Contents file,
            FileRange range,
            RoaringBitmap rows,
            List<FileColumn> columns,
            Function<List<FileColumn>, Optional<Page>> fetch)
    {
        if (rows.getLongCardinality() > FEW_ROWS) {
            return Optional.empty();
        }
        RangeOfFile key = new RangeOfFile(file, range.start(), range.length());
        HashCode positions = Hashing.sha256().hashString(Positions.of(rows).base64(), US_ASCII);
        Map<FileColumn, Block> known = new HashMap<>();
        Lock lock = fetches.get(key);
        lock.lock();
        try {
            columns.forEach(column -> known.compute(column, (_, _) -> values.getIfPresent(new ColumnOfRows(key, positions, column))));
            List<FileColumn> unknown = columns.stream().filter(column -> !known.containsKey(column)).collect(toImmutableList());
            Optional<Page> fetched = unknown.isEmpty() ? Optional.empty() : fetch.apply(unknown);
            for (int channel = 0; fetched.isPresent() && channel < unknown.size(); channel++) {
                Block block = fetched.orElseThrow().getBlock(channel);
                values.put(new ColumnOfRows(key, positions, unknown.get(channel)), block);
                known.put(unknown.get(channel), block);
            }
        }
        finally {
            lock.unlock();
        }
        return known.size() < columns.size() ? Optional.empty() : Optional.of(new Page(columns.stream().map(known::get).toArray(Block[]::new)));
    }

    /**
     * The positions in a range of a file that equality deletes remove.
     *
     * @param search finds those of the delete files that are not known yet, by path
     */
    RoaringBitmap deletedByKey(
            Contents file,
            FileRange range,
            List<DeleteFileHandle> deletes,
            Function<List<DeleteFileHandle>, Map<String, RoaringBitmap>> search)
    {
        RangeOfFile key = new RangeOfFile(file, range.start(), range.length());
        Map<String, RoaringBitmap> known = new HashMap<>();
        // The scans of a statement want the same positions at the same time
        Lock lock = searches.get(key);
        lock.lock();
        try {
            known.putAll(requireNonNullElse(deletedByKey.getIfPresent(key), ImmutableMap.of()));
            List<DeleteFileHandle> unknown = deletes.stream().filter(delete -> !known.containsKey(delete.path())).collect(toImmutableList());
            if (!unknown.isEmpty()) {
                known.putAll(search.apply(unknown));
                deletedByKey.put(key, ImmutableMap.copyOf(known));
            }
        }
        finally {
            lock.unlock();
        }
        return RoaringBitmap.or(deletes.stream().map(delete -> known.get(delete.path())).iterator());
    }

    private static <K, V> NonEvictableCache<K, V> newCache(ToIntFunction<V> bytes)
    {
        return buildNonEvictableCache(CacheBuilder.newBuilder()
                .maximumWeight(MAX_BYTES)
                .<K, V>weigher((_, value) -> ENTRY_BYTES + bytes.applyAsInt(value)));
    }
}
