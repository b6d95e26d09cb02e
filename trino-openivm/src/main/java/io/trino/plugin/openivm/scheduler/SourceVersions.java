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
package io.trino.plugin.openivm.scheduler;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import io.trino.plugin.openivm.plan.Fingerprints;
import io.trino.plugin.openivm.view.ViewCatalog;
import io.trino.plugin.openivm.view.ViewCatalogFactory;
import io.trino.spi.connector.SchemaTableName;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.TableMetadata;

import java.time.Clock;
import java.time.Instant;
import java.util.function.Predicate;

import static io.trino.cache.SafeCaches.buildNonEvictableCache;
import static java.util.Objects.requireNonNull;

/**
 * The last reading of each source, which all views of one owner share. A view counts as fresh at the time of the reading that
 * it used, so the views over a source fall due together, and one reading serves their round.
 */
final class SourceVersions
{
    private static final int MAX_SOURCES = 100_000;

    private final ViewCatalogFactory catalogs;
    private final Clock clock;
    private final LoadingCache<Key, Slot> slots = buildNonEvictableCache(CacheBuilder.newBuilder().maximumSize(MAX_SOURCES), CacheLoader.from(Slot::new));

    // A metastore may show each user other tables
    private record Key(String owner, SchemaTableName source) {}

    /**
     * @param time from before the source was opened
     */
    record Reading(String version, Instant time) {}

    SourceVersions(ViewCatalogFactory catalogs, Clock clock)
    {
        this.catalogs = requireNonNull(catalogs, "catalogs is null");
        this.clock = requireNonNull(clock, "clock is null");
    }

    /**
     * Opens the source only if the last reading is too old.
     */
    Reading read(String owner, SchemaTableName source, Predicate<Instant> isRecent)
    {
        Slot slot = slots.getUnchecked(new Key(owner, source));
        synchronized (slot) {
            Instant now = clock.instant();
            if (slot.last == null || slot.last.time().isAfter(now) || !isRecent.test(slot.last.time())) {
                slot.last = new Reading(versionOf(catalogs.openAs(owner), source), now);
            }
            return slot.last;
        }
    }

    void record(String owner, SchemaTableName source, Reading reading)
    {
        Slot slot = slots.getUnchecked(new Key(owner, source));
        synchronized (slot) {
            slot.last = reading;
        }
    }

    /**
     * A text that changes with every commit to the table or ordinary view, and when the name is dropped or taken.
     */
    static String versionOf(ViewCatalog catalog, SchemaTableName name)
    {
        return catalog.table(name).map(SourceVersions::versionOf).or(() -> catalog.ordinaryView(name).map(Fingerprints::of)).orElse("");
    }

    static String versionOf(BaseTable table)
    {
        TableMetadata metadata = table.operations().current();
        return "%s %s %s".formatted(metadata.uuid(), metadata.metadataFileLocation(), metadata.lastUpdatedMillis());
    }

    private static final class Slot
    {
        private Reading last;
    }
}
