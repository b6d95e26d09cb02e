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

import com.google.common.collect.HashBasedTable;
import com.google.common.collect.Maps;
import com.google.common.collect.Table;
import com.google.inject.Inject;
import io.trino.plugin.openivm.base.BackgroundConfig;

import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.SequencedMap;
import java.util.Set;
import java.util.UUID;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

/**
 * The snapshots that readers on this coordinator have taken up, which upkeep spares for the retention period however many follow them.
 */
public class SnapshotLeases
{
    // A reader that keeps coming back has moved on from the others
    private static final int MAX_PER_TABLE = 4;

    private final Duration retention;
    private final Table<String, UUID, SequencedMap<Long, Instant>> leases = HashBasedTable.create();

    @Inject
    public SnapshotLeases(BackgroundConfig config)
    {
        this.retention = config.getSnapshotRetention().toJavaTime();
    }

    /**
     * @param reader a query, or what outlasts one, such as a view or a consumer
     */
    public synchronized void hold(String reader, UUID table, long snapshotId)
    {
        SequencedMap<Long, Instant> held = leases.row(reader).computeIfAbsent(table, _ -> new LinkedHashMap<>());
        // By the wall clock, as a snapshot's time is
        held.putLast(snapshotId, Instant.now());
        if (held.size() > MAX_PER_TABLE) {
            held.pollFirstEntry();
        }
    }

    public synchronized void release(String reader)
    {
        leases.rowMap().remove(reader);
    }

    synchronized Set<Long> takenSince(Instant cutoff)
    {
        Instant lapsed = Instant.now().minus(retention);
        leases.values().removeIf(held -> held.lastEntry().getValue().isBefore(lapsed));
        return leases.values().stream()
                .flatMap(held -> Maps.filterValues(held, cutoff::isBefore).keySet().stream())
                .collect(toImmutableSet());
    }
}
