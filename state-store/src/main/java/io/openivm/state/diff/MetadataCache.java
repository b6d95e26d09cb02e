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
package io.openivm.state.diff;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.TableMetadata;

import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;

import static com.google.common.primitives.Ints.saturatedCast;

/**
 * Facts about snapshots and manifests, which never change, so nothing is ever invalidated.
 */
final class MetadataCache<K, V>
{
    // Of each cache. They share most of their files, so together they hold much less than their sum
    private static final long MAX_BYTES = Runtime.getRuntime().maxMemory() / 16;
    private static final int ENTRY_BYTES = 1000;
    private static final int COUNT_BYTES = 70;
    private static final int BOUND_BYTES = 150;
    private static final Duration MAX_IDLE_TIME = Duration.ofHours(1);

    private final Cache<Key<K>, V> cache;

    MetadataCache(ToLongFunction<V> bytes)
    {
        cache = CacheBuilder.newBuilder()
                .concurrencyLevel(1)
                .maximumWeight(MAX_BYTES)
                .<Key<K>, V>weigher((_, value) -> saturatedCast(ENTRY_BYTES + bytes.applyAsLong(value)))
                .expireAfterAccess(MAX_IDLE_TIME)
                .build();
    }

    /**
     * Roughly what the entry of a file takes on the heap, which is mostly the statistics of its columns.
     */
    static long bytesOf(ContentFile<?> file)
    {
        long counts = size(file.columnSizes()) + size(file.valueCounts()) + size(file.nullValueCounts()) + size(file.nanValueCounts());
        long bounds = size(file.lowerBounds()) + size(file.upperBounds());
        return ENTRY_BYTES + counts * COUNT_BYTES + bounds * BOUND_BYTES;
    }

    static long bytesOf(LiveFile file)
    {
        // A delete file may serve any number of data files, and is counted with its manifest
        return bytesOf(file.data()) + (long) file.deletes().size() * Long.BYTES;
    }

    private static long size(Map<Integer, ?> metrics)
    {
        return metrics == null ? 0 : metrics.size();
    }

    V get(BaseTable table, K subject, Supplier<V> loader)
    {
        return find(table, subject).orElseGet(() -> {
            V value = loader.get();
            put(table, subject, value);
            return value;
        });
    }

    Optional<V> find(BaseTable table, K subject)
    {
        return Optional.ofNullable(cache.getIfPresent(key(table, subject)));
    }

    void put(BaseTable table, K subject, V value)
    {
        cache.put(key(table, subject), value);
    }

    // Partition values are read as the current schema types them
    private Key<K> key(BaseTable table, K subject)
    {
        TableMetadata metadata = table.operations().current();
        return new Key<>(metadata.uuid(), metadata.location(), metadata.currentSchemaId(), subject);
    }

    private record Key<K>(String tableUuid, String location, int schemaId, K subject) {}
}
