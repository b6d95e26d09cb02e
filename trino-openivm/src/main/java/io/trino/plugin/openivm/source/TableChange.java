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

import io.openivm.rules.spi.Version;
import io.openivm.state.commit.ViewCommits;
import io.openivm.state.diff.SnapshotDiff;
import io.openivm.state.diff.Snapshots;
import io.openivm.state.record.ViewRecord;
import io.trino.plugin.openivm.handle.TableVersion;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.util.SnapshotUtil;

import java.time.Instant;
import java.util.Optional;
import java.util.OptionalLong;

import static java.util.Objects.requireNonNull;

/**
 * A source or a stage, between the last refresh and this one. An empty snapshot stands for no rows.
 */
public record TableChange(BaseTable table, OptionalLong previous, OptionalLong current, SnapshotDiff diff)
{
    public TableChange
    {
        requireNonNull(table, "table is null");
        requireNonNull(previous, "previous is null");
        requireNonNull(current, "current is null");
        requireNonNull(diff, "diff is null");
    }

    public static TableChange none(BaseTable table, OptionalLong snapshot)
    {
        return new TableChange(table, snapshot, snapshot, SnapshotDiff.NONE);
    }

    public long rows()
    {
        return current.isEmpty() ? 0 : Snapshots.estimateRows(table, current.orElseThrow());
    }

    /**
     * When the rows of the previous snapshot ceased to be current. Empty where commits do not tell, as after a rollback or an expiry.
     */
    Optional<Instant> firstChange()
    {
        if (current.isEmpty()) {
            return Optional.empty();
        }
        if (ViewRecord.isView(table.properties())) {
            return previous.stream().boxed().findFirst().flatMap(id -> ViewCommits.staleSince(table, id, current.orElseThrow()));
        }
        Optional<Instant> first = Optional.empty();
        for (Snapshot snapshot : SnapshotUtil.ancestorsOf(current.orElseThrow(), table::snapshot)) {
            if (!DataOperations.REPLACE.equals(snapshot.operation())) {
                first = Optional.of(Instant.ofEpochMilli(snapshot.timestampMillis()));
            }
            if (previous.equals(snapshot.parentId() == null ? OptionalLong.empty() : OptionalLong.of(snapshot.parentId()))) {
                return first;
            }
        }
        return Optional.empty();
    }

    /**
     * Whether this is a view whose rows were all written anew, so that its diff says nothing about how many of them differ.
     */
    public boolean isRebuiltView()
    {
        return ViewRecord.isView(table.properties()) && previous.isPresent() && current.isPresent() && !SnapshotUtil.isAncestorOf(
                table,
                current.orElseThrow(),
                previous.orElseThrow());
    }

    TableVersion version(Version version)
    {
        return switch (version) {
            // With the same rows, the newer snapshot has the better files
            case PREVIOUS -> new TableVersion.Snapshot(diff.isEmpty() ? current : previous);
            case CURRENT -> new TableVersion.Snapshot(current);
            case CHANGES -> new TableVersion.Changes(previous, current);
        };
    }
}
