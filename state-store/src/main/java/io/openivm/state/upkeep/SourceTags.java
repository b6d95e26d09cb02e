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

import io.openivm.state.diff.SnapshotExpiredException;
import org.apache.iceberg.ManageSnapshots;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.lang.Math.max;

/**
 * Tags the snapshots that a view has consumed, so that expiry spares them.
 */
public final class SourceTags
{
    private SourceTags() {}

    /**
     * Moves the view's tag. Iceberg counts the age of a tag from the time of its snapshot, so that is allowed for.
     */
    public static void retain(Table source, String viewUuid, Optional<String> ref, long snapshotId, Duration retention, Instant now)
    {
        String tag = prefix(viewUuid) + ref.map(name -> "-" + name).orElse("");
        SnapshotRef existing = source.refs().get(tag);
        Snapshot snapshot = source.snapshot(snapshotId);
        if (snapshot == null) {
            throw new SnapshotExpiredException(source.name(), snapshotId);
        }
        long age = max(0, now.toEpochMilli() - snapshot.timestampMillis());
        boolean isInPlace = existing != null && existing.snapshotId() == snapshotId;
        if (isInPlace && existing.maxRefAgeMs() != null && existing.maxRefAgeMs() - age > retention.toMillis() / 2) {
            return;
        }
        ManageSnapshots update = source.manageSnapshots();
        if (source.refs().containsKey(tag)) {
            update.replaceTag(tag, snapshotId);
        }
        else {
            update.createTag(tag, snapshotId);
        }
        update.setMaxRefAgeMs(tag, age + max(1, retention.toMillis())).commit();
    }

    public static void release(Table source, String viewUuid)
    {
        List<String> tags = source.refs().keySet().stream()
                .filter(name -> name.startsWith(prefix(viewUuid)))
                .collect(toImmutableList());
        if (!tags.isEmpty()) {
            ManageSnapshots update = source.manageSnapshots();
            tags.forEach(update::removeTag);
            update.commit();
        }
    }

    private static String prefix(String viewUuid)
    {
        return "openivm-view-" + viewUuid;
    }
}
