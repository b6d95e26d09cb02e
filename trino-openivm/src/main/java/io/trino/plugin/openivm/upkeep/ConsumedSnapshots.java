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
package io.trino.plugin.openivm.upkeep;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Sets;
import com.google.common.collect.Streams;
import com.google.inject.Inject;
import io.airlift.log.Logger;
import io.openivm.state.diff.Snapshots;
import io.openivm.state.record.SourcePosition;
import io.trino.plugin.openivm.base.BackgroundConfig;
import io.trino.plugin.openivm.view.MaterializedView;
import io.trino.plugin.openivm.view.ViewCatalog;
import io.trino.plugin.openivm.view.ViewCatalogFactory;
import io.trino.plugin.openivm.view.ViewGraph;
import io.trino.plugin.openivm.view.ViewReaders;
import io.trino.plugin.openivm.view.ViewReaders.Sighting;
import io.trino.spi.connector.SchemaTableName;
import org.apache.iceberg.Snapshot;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableSetMultimap.flatteningToImmutableSetMultimap;
import static java.util.Objects.requireNonNull;

/**
 * Finds the snapshots of a view that the views downstream need for their next refresh.
 */
public class ConsumedSnapshots
{
    private static final Logger log = Logger.get(ConsumedSnapshots.class);

    private final ViewCatalogFactory catalogs;
    private final ViewReaders readers;
    private final String listingUser;

    @Inject
    public ConsumedSnapshots(ViewCatalogFactory catalogs, ViewReaders readers, BackgroundConfig config)
    {
        this.catalogs = requireNonNull(catalogs, "catalogs is null");
        this.readers = requireNonNull(readers, "readers is null");
        this.listingUser = config.getUser();
    }

    /**
     * Opens the view's known readers, and the views that have not been seen since the cutoff. Any other that has begun
     * to read it did so after the cutoff, so its snapshot is retained or, if it was refreshed by this coordinator, leased.
     */
    SetMultimap<SchemaTableName, Long> byReader(MaterializedView view, Instant cutoff)
    {
        ViewCatalog catalog = catalogs.openAs(listingUser);
        Set<SchemaTableName> known = readers.of(view.stored().uuid());
        return Sets.union(ImmutableSet.copyOf(catalog.list(Optional.empty())), readers.views()).stream()
                .filter(name -> known.contains(name) || readers.lastSeen(name).filter(seen -> seen.time().isAfter(cutoff)).isEmpty())
                .collect(flatteningToImmutableSetMultimap(name -> name, name -> neededBy(catalog, name, view)));
    }

    private Stream<Long> neededBy(ViewCatalog catalog, SchemaTableName reader, MaterializedView view)
    {
        try {
            Optional<MaterializedView> found = readers.open(catalog, reader);
            if (found.isEmpty()) {
                readers.forget(reader);
            }
            return found.flatMap(MaterializedView::lastFrontier).stream().flatMap(frontier -> consumed(frontier.sources(), view));
        }
        catch (RuntimeException e) {
            log.warn(e, "Cannot open materialized view %s to see whether it reads %s", reader, view.name());
            // It may have been refreshed since it was last seen, to any snapshot
            return readers.lastSeen(reader).filter(seen -> reads(catalog, seen, view)).isPresent()
                    ? Streams.stream(view.stored().table().snapshots()).map(Snapshot::snapshotId)
                    : Stream.empty();
        }
    }

    private static boolean reads(ViewCatalog catalog, Sighting reader, MaterializedView view)
    {
        if (consumed(reader.sources(), view).findAny().isPresent()) {
            return true;
        }
        try {
            return ViewGraph.inputs(catalog, reader.definition()).contains(view.name());
        }
        catch (RuntimeException _) {
            // Only a view that has never been seen refreshed has no better record of its sources
            return reader.sources().isEmpty();
        }
    }

    private static Stream<Long> consumed(List<SourcePosition> sources, MaterializedView view)
    {
        return sources.stream()
                .filter(source -> source.tableUuid().equals(view.stored().uuid()))
                .flatMap(source -> source.snapshotId().stream().boxed())
                // Its compaction stands in for a snapshot that has already expired
                .flatMap(snapshot -> Stream.concat(Stream.of(snapshot), Snapshots.withRowsOf(view.stored().table(), snapshot).stream().boxed()));
    }
}
