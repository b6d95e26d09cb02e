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
package io.trino.plugin.openivm.view;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.SetMultimap;
import io.openivm.state.record.Frontier;
import io.openivm.state.record.SourcePosition;
import io.openivm.state.record.ViewDefinition;
import io.trino.spi.connector.SchemaTableName;

import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * An index from a table to the views that have read it, as they were when they were last opened.
 */
public class ViewReaders
{
    private final Map<SchemaTableName, Sighting> views = new HashMap<>();
    private final SetMultimap<String, SchemaTableName> readers = HashMultimap.create();

    /**
     * @param time by the wall clock, as a snapshot's is, and from before the view was opened
     */
    public record Sighting(Instant time, ViewDefinition definition, List<SourcePosition> sources) {}

    /**
     * Opens a view and notes what it reads. One that cannot be opened stays as it was last seen.
     *
     * @param catalog has not loaded the view yet
     */
    public Optional<MaterializedView> open(ViewCatalog catalog, SchemaTableName name)
    {
        Instant now = Instant.now();
        Optional<MaterializedView> found = catalog.find(name);
        found.ifPresent(view -> put(name, new Sighting(now, view.definition(), view.lastFrontier().map(Frontier::sources).orElse(ImmutableList.of()))));
        return found;
    }

    public synchronized Set<SchemaTableName> of(String tableUuid)
    {
        return ImmutableSet.copyOf(readers.get(tableUuid));
    }

    public synchronized Optional<Sighting> lastSeen(SchemaTableName view)
    {
        return Optional.ofNullable(views.get(view));
    }

    public synchronized Set<SchemaTableName> views()
    {
        return ImmutableSet.copyOf(views.keySet());
    }

    public synchronized void forget(SchemaTableName view)
    {
        lastSeen(view).ifPresent(sighting -> sighting.sources().forEach(source -> readers.remove(source.tableUuid(), view)));
        views.remove(view);
    }

    private synchronized void put(SchemaTableName view, Sighting sighting)
    {
        forget(view);
        views.put(view, sighting);
        sighting.sources().forEach(source -> readers.put(source.tableUuid(), view));
    }
}
