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
package io.openivm.state.commit;

import io.openivm.state.record.RecordedSnapshot;
import io.openivm.state.record.StatePosition;
import io.openivm.state.record.StoredView;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expressions;

import java.util.Set;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

/**
 * Writes to state tables. Each goes on a branch of its own and counts only once the view's frontier names that branch,
 * so a refresh that dies or loses its race leaves only garbage.
 */
public final class StateCommits
{
    private static final Pattern BRANCH = Pattern.compile("openivm-(\\d{1,18})-.*");

    private StateCommits() {}

    /**
     * @param view the view as the refresh found it
     * @return what the new frontier must record for the stage
     */
    public static StatePosition commit(StoredView view, String name, BaseTable state, RowWrite write)
    {
        String branch = "openivm-%s-%s".formatted(view.record().generation() + 1, UUID.randomUUID());
        String uuid = state.uuid().toString();
        Snapshot snapshot = GuardedCommit.commit(state, branch, pending -> {
            BaseTable table = pending.table();
            if (!pending.current().uuid().equals(uuid)) {
                throw new LostRaceException("State table %s was created again".formatted(name));
            }
            long parent = switch (write) {
                case RowWrite.Update update -> update.baseSnapshotId();
                case RowWrite.Rebuild _ -> emptySnapshot(table);
            };
            if (table.snapshot(parent) == null) {
                throw new LostRaceException("The snapshot of state table %s that the refresh began from has expired".formatted(name));
            }
            pending.update(metadata -> metadata.setBranchSnapshot(parent, branch));
            write.files().commit(table, branch);
            for (String dead : deadBranches(view, table)) {
                pending.update(metadata -> metadata.removeRef(dead));
            }
        });
        return new StatePosition(name, uuid, branch, RecordedSnapshot.of(snapshot));
    }

    /**
     * The branches that no frontier names or ever will: their refreshes began from a record that has since been replaced.
     */
    public static Set<String> deadBranches(StoredView view, Table state)
    {
        Set<String> recorded = view.states().stream()
                .map(StatePosition::branch)
                .collect(toImmutableSet());
        return state.refs().keySet().stream()
                .filter(branch -> !recorded.contains(branch))
                .filter(branch -> {
                    Matcher matcher = BRANCH.matcher(branch);
                    return matcher.matches() && Long.parseLong(matcher.group(1)) <= view.record().generation();
                })
                .collect(toImmutableSet());
    }

    // The main branch holds no rows, and is the parent of every rebuild
    private static long emptySnapshot(Table table)
    {
        Snapshot main = table.currentSnapshot();
        if (main == null) {
            table.newFastAppend().commit();
        }
        else if (!main.allManifests(table.io()).isEmpty()) {
            table.newDelete().deleteFromRowFilter(Expressions.alwaysTrue()).commit();
        }
        return table.currentSnapshot().snapshotId();
    }
}
