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
import org.apache.iceberg.TableMetadata;

import java.time.Duration;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;

/**
 * Facts about snapshots and manifests, which never change, so nothing is ever invalidated.
 */
final class MetadataCache<K, V>
{
    private static final Duration MAX_IDLE_TIME = Duration.ofHours(1);

    private final Cache<Key<K>, V> cache;

    MetadataCache(long maxFiles, ToIntFunction<V> files)
    {
        cache = CacheBuilder.newBuilder()
                .concurrencyLevel(1)
                .maximumWeight(maxFiles)
                .<Key<K>, V>weigher((_, value) -> 1 + files.applyAsInt(value))
                .expireAfterAccess(MAX_IDLE_TIME)
                .build();
    }

    V get(BaseTable table, K subject, Supplier<V> loader)
    {
        // Partition values are read as the current schema types them
        TableMetadata metadata = table.operations().current();
        Key<K> key = new Key<>(metadata.uuid(), metadata.location(), metadata.currentSchemaId(), subject);
        V value = cache.getIfPresent(key);
        if (value == null) {
            value = loader.get();
            cache.put(key, value);
        }
        return value;
    }

    private record Key<K>(String tableUuid, String location, int schemaId, K subject) {}
}
