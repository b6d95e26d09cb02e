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
import io.airlift.units.DataSize;
import io.trino.cache.NonEvictableCache;
import io.trino.plugin.openivm.engine.DeleteFileHandle;
import io.trino.plugin.openivm.engine.DeleteReader;
import io.trino.plugin.openivm.engine.FileColumn;
import io.trino.plugin.openivm.keyfilter.ZoneMap;
import org.roaringbitmap.RoaringBitmap;

import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

import static io.airlift.units.DataSize.Unit.MEGABYTE;
import static io.trino.cache.CacheUtils.uncheckedCacheGet;
import static io.trino.cache.SafeCaches.buildNonEvictableCache;

/**
 * What this node has learnt about files, which never change. One refresh reads a file in several scans, and the next reads it again.
 */
final class FileFacts
{
    private static final long MAX_BYTES = DataSize.of(32, MEGABYTE).toBytes();
    private static final int ENTRY_BYTES = 1000;

    private final NonEvictableCache<ColumnOfFile, ZoneMap> zoneMaps = buildNonEvictableCache(CacheBuilder.newBuilder()
            .maximumWeight(MAX_BYTES)
            .<ColumnOfFile, ZoneMap>weigher((_, map) -> ENTRY_BYTES + map.zones() * 2 * Long.BYTES));
    private final NonEvictableCache<DeletesOfFile, RoaringBitmap> deletedRows = buildNonEvictableCache(CacheBuilder.newBuilder()
            .maximumWeight(MAX_BYTES)
            .<DeletesOfFile, RoaringBitmap>weigher((_, rows) -> ENTRY_BYTES + rows.getSizeInBytes()));

    private record ColumnOfFile(String path, long fileSize, FileColumn column, Optional<String> nameMapping) {}

    private record DeletesOfFile(String dataFile, String deleteFile, OptionalLong offset) {}

    ZoneMap zoneMap(StorageSplit split, FileColumn column, Optional<String> nameMapping)
    {
        ColumnOfFile key = new ColumnOfFile(split.file().path(), split.file().fileSize(), column, nameMapping);
        return uncheckedCacheGet(zoneMaps, key, () -> new ZoneMap(split.file().recordCount()));
    }

    RoaringBitmap deletedRows(String dataFile, List<DeleteFileHandle> deletes, DeleteReader reader)
    {
        RoaringBitmap rows = new RoaringBitmap();
        for (DeleteFileHandle delete : deletes) {
            // Not loaded under the cache's lock, which would share one query's failure with another
            DeletesOfFile key = new DeletesOfFile(dataFile, delete.path(), delete.offset());
            RoaringBitmap positions = deletedRows.getIfPresent(key);
            if (positions == null) {
                positions = reader.positions(dataFile, delete);
                deletedRows.put(key, positions);
            }
            rows.or(positions);
        }
        return rows;
    }
}
