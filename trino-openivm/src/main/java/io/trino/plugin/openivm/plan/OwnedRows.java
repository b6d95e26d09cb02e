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
package io.trino.plugin.openivm.plan;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Streams;
import io.openivm.state.record.Frontier;
import io.trino.plugin.openivm.view.MaterializedView;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;

import java.util.Map;
import java.util.Optional;

/**
 * Tells the stored rows that were computed with the rights of a view's present owner. Those of an earlier owner are not theirs to see.
 */
public final class OwnedRows
{
    private static final String ANNOTATION = "ownedSince";

    private OwnedRows() {}

    /**
     * Empty until the present owner's first refresh.
     */
    public static Optional<Frontier> frontier(MaterializedView view)
    {
        return view.frontier().filter(frontier -> Dependencies.of(frontier).definition().equals(Fingerprints.of(view.definition())));
    }

    /**
     * @param table the view's own table, or a state table of it
     */
    public static boolean include(MaterializedView view, Table table, long snapshotId)
    {
        Snapshot snapshot = table.snapshot(snapshotId);
        return since(view).filter(since -> snapshot == null || snapshot.timestampMillis() >= since).isPresent();
    }

    /**
     * What the frontier of the view's next refresh records.
     */
    public static Map<String, String> annotations(MaterializedView view)
    {
        // Each change of owner is a commit, and no refresh of an earlier owner can follow it
        long since = since(view)
                .or(() -> view.stored().record().inherited().map(inherited -> since(inherited.frontier())))
                .orElseGet(() -> 1 + Streams.stream(view.stored().table().snapshots()).mapToLong(Snapshot::timestampMillis).max().orElse(0));
        return ImmutableMap.of(ANNOTATION, String.valueOf(since));
    }

    private static Optional<Long> since(MaterializedView view)
    {
        return frontier(view).map(OwnedRows::since);
    }

    private static long since(Frontier frontier)
    {
        return Long.parseLong(frontier.annotations().get(ANNOTATION));
    }
}
