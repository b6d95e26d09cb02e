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
package io.trino.plugin.openivm.scan;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.inject.Inject;
import io.openivm.state.diff.FileFilter;
import io.openivm.state.diff.LiveFile;
import io.openivm.state.diff.SnapshotDiffs;
import io.openivm.state.diff.SnapshotFiles;
import io.openivm.state.diff.WeightedRows;
import io.openivm.state.record.StoredColumn;
import io.openivm.state.upkeep.Compaction;
import io.trino.plugin.openivm.engine.EngineProfile;
import io.trino.plugin.openivm.engine.FileColumn;
import io.trino.plugin.openivm.handle.ScanHandle;
import io.trino.plugin.openivm.handle.StorageColumn;
import io.trino.plugin.openivm.handle.TableVersion;
import io.trino.plugin.openivm.keyfilter.FileBounds;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.TupleDomain;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.expressions.Expression;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static io.trino.plugin.openivm.engine.FileColumn.toIcebergExpression;
import static java.util.Objects.requireNonNull;

/**
 * Finds the files that hold the rows of a version.
 */
public class VersionFiles
{
    private final SnapshotFiles files;
    private final SnapshotDiffs diffs;

    @Inject
    public VersionFiles(SnapshotFiles files, SnapshotDiffs diffs)
    {
        this.files = requireNonNull(files, "files is null");
        this.diffs = requireNonNull(diffs, "diffs is null");
    }

    /**
     * Whether the statistics of the files rule out the predicate. They are consulted only where that is cheap and likely:
     * for a diff, and for the scans that look for NULL keys.
     */
    public boolean isKnownEmpty(ScanHandle scan)
    {
        TupleDomain<FileColumn> predicate = StorageColumn.toStorage(scan.predicate());
        boolean worthAsking = switch (scan.tableVersion()) {
            case TableVersion.Changes _ -> !predicate.isAll();
            case TableVersion.Snapshot(OptionalLong id) -> id.stream().allMatch(snapshot -> SnapshotFiles.isListedWhole(scan.table(), snapshot))
                    && predicate.getDomains().stream().flatMap(domains -> domains.values().stream()).anyMatch(Domain::isNullAllowed);
            case TableVersion.Fragments _ -> false;
        };
        return worthAsking && matching(scan.table(), scan.tableVersion(), predicate).isEmpty();
    }

    List<WeightedRows> matching(BaseTable table, TableVersion version, TupleDomain<FileColumn> predicate)
    {
        if (predicate.isNone()) {
            return ImmutableList.of();
        }
        Expression filter = toIcebergExpression(predicate.simplify(EngineProfile.MAX_PRUNING_RANGES));
        Predicate<DataFile> inBounds = file -> FileBounds.mayMatch(file, table.schema(), predicate);
        Predicate<DataFile> matches = new FileFilter(table, filter).and(inBounds);
        Stream<WeightedRows> parts = switch (version) {
            case TableVersion.Snapshot(OptionalLong snapshot) -> snapshot.stream().boxed()
                    .flatMap(id -> files.matching(table, id, filter, inBounds).stream().map(file -> WeightedRows.allOf(file, id, 1)));
            case TableVersion.Changes(OptionalLong from, OptionalLong to) -> diffs.diff(table, from, to).parts().stream()
                    .filter(part -> matches.test(part.file().data()));
            case TableVersion.Fragments(long id, Compaction.Goal goal) -> goal.select(table, files.all(table, id)).stream()
                    .map(file -> WeightedRows.allOf(file, id, 1));
        };
        return parts.collect(toImmutableList());
    }

    /**
     * Some files of a snapshot, if it has too many to list for an estimate.
     */
    Optional<List<DataFile>> sample(BaseTable table, TableVersion version)
    {
        if (version instanceof TableVersion.Snapshot(OptionalLong id) && id.isPresent() && !SnapshotFiles.isListedWhole(table, id.orElseThrow())) {
            return Optional.of(files.sample(table, id.orElseThrow()));
        }
        return Optional.empty();
    }

    /**
     * The place of each file among all files of a snapshot of a view's table or a state table, by path.
     */
    Map<String, Integer> ordinals(BaseTable table, TableVersion version)
    {
        if (!(version instanceof TableVersion.Snapshot(OptionalLong id)) || id.isEmpty() || StoredColumn.of(table.properties()).isEmpty()) {
            return ImmutableMap.of();
        }
        List<LiveFile> all = files.all(table, id.orElseThrow());
        return IntStream.range(0, all.size()).boxed()
                .collect(toImmutableMap(ordinal -> all.get(ordinal).data().location(), ordinal -> ordinal, (first, _) -> first));
    }
}
