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
package io.trino.plugin.openivm.source;

import io.openivm.state.diff.Snapshots;
import io.openivm.state.record.ViewRecord;
import io.trino.plugin.openivm.plan.SourceRefs;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.SnapshotUtil;

import java.time.Clock;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;

/**
 * One moment of every source, and of the clock. Each is fixed when it is first asked for.
 */
public final class SourceSnapshots
{
    private final Map<Key, OptionalLong> snapshots = new ConcurrentHashMap<>();
    private final AtomicReference<Instant> time = new AtomicReference<>();

    private record Key(UUID table, Optional<String> ref) {}

    Instant time(Clock clock)
    {
        return time.updateAndGet(fixed -> fixed == null ? clock.instant() : fixed);
    }

    /**
     * Fixes the rows of a view that has had its turn, for the views above it.
     */
    public void refreshed(Table view, long snapshotId)
    {
        snapshots.put(new Key(view.uuid(), Optional.empty()), OptionalLong.of(snapshotId));
    }

    /**
     * @param consumed a view never goes back behind this snapshot for the sake of the fixed one
     */
    OptionalLong snapshot(Table table, Optional<String> ref, OptionalLong consumed)
    {
        Key key = new Key(table.uuid(), ref);
        OptionalLong fixed = ViewRecord.isView(table.properties()) ? snapshots.getOrDefault(key, head(table, ref)) : snapshots.computeIfAbsent(
                key,
                _ -> head(table, ref));
        if (fixed.isPresent() && table.snapshot(fixed.orElseThrow()) == null) {
            // The table may have been loaded before the snapshot was made
            table.refresh();
        }
        OptionalLong current = head(table, ref);
        // After a replacement, the rows of an earlier snapshot do not fit the schema
        boolean usable = fixed.isEmpty() || fixed.equals(current)
                || (current.isPresent() && SnapshotUtil.isAncestorOf(table, current.orElseThrow(), fixed.orElseThrow()));
        return usable && commitTime(table, consumed) <= commitTime(table, fixed) ? fixed : current;
    }

    private static OptionalLong head(Table table, Optional<String> ref)
    {
        return ref.map(text -> SourceRefs.resolve(table, text)).orElseGet(() -> Snapshots.current(table));
    }

    private static long commitTime(Table table, OptionalLong snapshotId)
    {
        Snapshot snapshot = snapshotId.isEmpty() ? null : table.snapshot(snapshotId.orElseThrow());
        return snapshot == null ? Long.MIN_VALUE : snapshot.timestampMillis();
    }
}
