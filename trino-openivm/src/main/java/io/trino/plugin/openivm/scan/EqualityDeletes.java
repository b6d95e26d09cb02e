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
import com.google.common.collect.ImmutableList;
import io.trino.cache.NonEvictableCache;
import io.trino.plugin.openivm.engine.DeleteFileHandle;
import io.trino.plugin.openivm.engine.DeleteReader;
import io.trino.plugin.openivm.engine.EqualityDeleteFiles;
import io.trino.plugin.openivm.engine.FileColumn;
import io.trino.plugin.openivm.engine.Pages;
import io.trino.plugin.openivm.handle.StorageColumn;
import io.trino.plugin.openivm.keyfilter.KeySet;
import io.trino.plugin.openivm.keyfilter.ScanFilter;
import io.trino.spi.Page;
import io.trino.spi.PageBuilder;
import io.trino.spi.block.Block;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.predicate.ValueSet;
import io.trino.spi.type.Type;
import org.roaringbitmap.RoaringBitmap;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.trino.cache.CacheUtils.uncheckedCacheGet;
import static io.trino.cache.SafeCaches.buildNonEvictableCache;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.TypeUtils.readNativeValue;
import static java.lang.Math.min;
import static java.lang.Math.toIntExact;
import static java.util.Objects.requireNonNull;

/**
 * Finds the positions that equality delete files with the same key remove. Their keys prune the search as changed keys prune a lookup.
 * Serves one scan, and is thread-safe.
 */
final class EqualityDeletes
{
    private static final long MAX_PRUNING_KEYS = 500_000;
    private static final int MAX_FILTERS = 4;

    private final List<FileColumn> key;
    private final EqualityDeleteFiles files;
    // Most data files have the same new delete files
    private final NonEvictableCache<List<String>, ScanFilter> filters = buildNonEvictableCache(CacheBuilder.newBuilder().maximumSize(MAX_FILTERS));

    EqualityDeletes(List<FileColumn> key, EqualityDeleteFiles files)
    {
        this.key = ImmutableList.copyOf(key);
        this.files = requireNonNull(files, "files is null");
    }

    /**
     * The positions among the rows of a split, deleted or not, by the path of the delete file.
     */
    Map<String, RoaringBitmap> find(StorageSplit split, List<DeleteFileHandle> deletes, SplitReader reader)
    {
        DeleteReader deleteReader = reader.deleteReader();
        files.load(deletes, deleteReader);
        Map<String, RoaringBitmap> positions = new HashMap<>();
        deletes.forEach(delete -> positions.put(delete.path(), new RoaringBitmap()));
        long keys = deletes.stream().mapToLong(DeleteFileHandle::recordCount).sum();
        // The small files of earlier upserts are read sooner than a filter is made
        ScanFilter filter = keys > min(MAX_PRUNING_KEYS, split.file().maxRows())
                ? ScanFilter.NONE
                : uncheckedCacheGet(filters, deletes.stream().map(DeleteFileHandle::path).toList(), () -> filter(deletes, deleteReader));
        UnaryOperator<Page> deletedByAny = files.perhapsDeletedBy(deletes, deleteReader);

        // Only the few rows that some file deletes are tested against each file
        PageBuilder batch = new PageBuilder(Stream.concat(key.stream().map(FileColumn::type), Stream.of(BIGINT)).collect(toImmutableList()));
        try (ConnectorPageSource source = reader.openWithPositions(split, key, filter)) {
            Pages.of(source).map(deletedByAny).forEachOrdered(page -> {
                Pages.append(page, batch);
                if (batch.isFull()) {
                    attribute(batch, deletes, deleteReader, positions);
                }
            });
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        if (!batch.isEmpty()) {
            attribute(batch, deletes, deleteReader, positions);
        }
        return positions;
    }

    private void attribute(PageBuilder batch, List<DeleteFileHandle> deletes, DeleteReader reader, Map<String, RoaringBitmap> positions)
    {
        Page rows = batch.build();
        batch.reset();
        for (DeleteFileHandle delete : deletes) {
            Block deleted = files.deletedBy(delete, reader).apply(rows).getBlock(key.size());
            RoaringBitmap ofDelete = positions.get(delete.path());
            for (int row = 0; row < deleted.getPositionCount(); row++) {
                ofDelete.add(toIntExact(BIGINT.getLong(deleted, row)));
            }
        }
    }

    private ScanFilter filter(List<DeleteFileHandle> deletes, DeleteReader reader)
    {
        List<Page> pages = deletes.stream().flatMap(delete -> files.rows(delete, reader).stream()).collect(toImmutableList());
        Map<StorageColumn, Domain> domains = new LinkedHashMap<>();
        for (int channel = 0; channel < key.size(); channel++) {
            if (KeySet.supports(key.get(channel).type())) {
                domains.put(StorageColumn.plain(key.get(channel)), values(pages, channel));
            }
        }
        return ScanFilter.of(TupleDomain.all(), TupleDomain.withColumnDomains(domains));
    }

    private Domain values(List<Page> pages, int channel)
    {
        Type type = key.get(channel).type();
        Set<Object> values = new HashSet<>();
        for (Page page : pages) {
            for (int row = 0; row < page.getPositionCount(); row++) {
                values.add(readNativeValue(type, page.getBlock(channel), row));
            }
        }
        boolean hasNull = values.remove(null);
        return Domain.create(ValueSet.copyOf(type, values), hasNull);
    }
}
