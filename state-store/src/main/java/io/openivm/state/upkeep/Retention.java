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
package io.openivm.state.upkeep;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;

import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNull;

/**
 * Which snapshots are kept for their readers.
 *
 * @param cutoff a snapshot that was still the latest at this time may have readers
 * @param recentSnapshots beyond this many, a snapshot that was soon replaced is taken to have none, or a table would grow with its rate of commits
 * @param inUse those that are known to have readers
 */
public record Retention(Instant cutoff, int recentSnapshots, Set<Long> inUse)
{
    private static final Duration SHORT_LIFE = Duration.ofMinutes(1);

    public Retention
    {
        requireNonNull(cutoff, "cutoff is null");
        inUse = ImmutableSet.copyOf(inUse);
    }

    public static Retention only(Set<Long> inUse)
    {
        return new Retention(Instant.MAX, 0, inUse);
    }

    public Retention with(Collection<Long> alsoInUse)
    {
        return new Retention(cutoff, recentSnapshots, Sets.union(inUse, ImmutableSet.copyOf(alsoInUse)));
    }

    /**
     * The snapshots that neither this retention nor a branch or tag keeps, oldest first.
     */
    public List<Snapshot> unwanted(Table table)
    {
        Set<Long> kept = new HashSet<>(inUse);
        table.refs().values().forEach(ref -> kept.add(ref.snapshotId()));
        List<Snapshot> snapshots = ImmutableList.sortedCopyOf(comparingLong(Snapshot::sequenceNumber), table.snapshots());
        for (int i = 1; i < snapshots.size(); i++) {
            Snapshot previous = snapshots.get(i - 1);
            Snapshot next = snapshots.get(i);
            boolean isRecent = i >= snapshots.size() - recentSnapshots;
            if (!Instant.ofEpochMilli(next.timestampMillis()).isBefore(cutoff) && (isRecent || endedLongLife(previous, next))) {
                // A rebuild has no parent, and on a state table the parent need not be the snapshot before
                kept.add(next.snapshotId());
                kept.add(next.parentId());
                kept.add(previous.snapshotId());
            }
        }
        return snapshots.stream().filter(snapshot -> !kept.contains(snapshot.snapshotId())).collect(toImmutableList());
    }

    // Across snapshots that have expired, any life would seem long
    private static boolean endedLongLife(Snapshot previous, Snapshot next)
    {
        return next.sequenceNumber() == previous.sequenceNumber() + 1 && next.timestampMillis() - previous.timestampMillis() >= SHORT_LIFE.toMillis();
    }
}
