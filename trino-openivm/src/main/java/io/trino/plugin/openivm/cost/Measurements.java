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
package io.trino.plugin.openivm.cost;

import com.google.common.cache.CacheBuilder;
import io.trino.cache.NonEvictableCache;
import io.trino.plugin.openivm.view.MaterializedView;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

import static io.trino.cache.CacheUtils.uncheckedCacheGet;
import static io.trino.cache.SafeCaches.buildNonEvictableCache;

/**
 * Gives out the timings of views, and remembers the failures that no commit has recorded yet.
 */
public class Measurements
{
    private static final int MAX_VIEWS = 10_000;

    private final NonEvictableCache<String, Map<String, Double>> failures = buildNonEvictableCache(CacheBuilder.newBuilder().maximumSize(MAX_VIEWS));

    public Timings of(MaterializedView view)
    {
        return new Timings(view.lastFrontier(), uncheckedCacheGet(failures, view.stored().uuid(), ConcurrentHashMap::new));
    }
}
