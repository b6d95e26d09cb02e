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
package io.openivm.state.record;

import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;

import java.util.OptionalLong;

import static java.util.Objects.requireNonNull;

/**
 * The rows of a stage that a frontier refers to.
 *
 * @param table the name of the state table, in the schema of the view
 * @param branch keeps the rows alive; only compactions move it
 */
public record StatePosition(String table, String tableUuid, String branch, RecordedSnapshot snapshot)
{
    public StatePosition
    {
        requireNonNull(table, "table is null");
        requireNonNull(tableUuid, "tableUuid is null");
        requireNonNull(branch, "branch is null");
        requireNonNull(snapshot, "snapshot is null");
    }

    /**
     * The snapshot that holds these rows now, or empty if the table was replaced or written to by someone else.
     */
    public OptionalLong resolve(Table state)
    {
        Snapshot head = state.snapshot(branch);
        if (!tableUuid.equals(state.uuid().toString()) || head == null || !snapshot.hasSameRows(state, head)) {
            return OptionalLong.empty();
        }
        return OptionalLong.of(head.snapshotId());
    }
}
