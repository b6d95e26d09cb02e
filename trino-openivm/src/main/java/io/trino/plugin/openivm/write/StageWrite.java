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
package io.trino.plugin.openivm.write;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import io.airlift.log.Logger;
import io.openivm.rules.spi.Inputs;
import io.openivm.state.commit.FileChanges;
import io.openivm.state.commit.RowWrite;
import io.openivm.state.commit.TableLayout;
import io.openivm.state.diff.LiveFile;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.util.ContentFileUtil;

import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;

import static com.google.common.base.Preconditions.checkState;
import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.collect.Iterables.concat;
import static java.util.Objects.requireNonNull;

/**
 * One statement's write to a view's table or a state table. It lives on the coordinator, and receives the files when the statement finishes.
 */
public final class StageWrite
{
    private static final Logger log = Logger.get(StageWrite.class);

    private final BaseTable table;
    private final TableMetadata target;
    private final Function<FileChanges, RowWrite> toResult;
    private final OptionalLong removableSnapshot;
    private final CompletableFuture<Outcome> outcome = new CompletableFuture<>();
    private volatile boolean countsFlags;
    private volatile boolean colocatesAllScans;

    private StageWrite(BaseTable table, TableMetadata target, OptionalLong removableSnapshot, Function<FileChanges, RowWrite> toResult)
    {
        this.table = requireNonNull(table, "table is null");
        this.target = requireNonNull(target, "target is null");
        this.removableSnapshot = requireNonNull(removableSnapshot, "removableSnapshot is null");
        this.toResult = requireNonNull(toResult, "toResult is null");
    }

    /**
     * @param baseSnapshotId the snapshot that the statement reads as the stage's previous version
     */
    public static StageWrite update(BaseTable table, long baseSnapshotId)
    {
        return new StageWrite(table, table.operations().current(), OptionalLong.of(baseSnapshotId), files -> new RowWrite.Update(baseSnapshotId, files));
    }

    public static StageWrite rebuild(BaseTable table, TableLayout layout)
    {
        TableMetadata target = layout.replace(table.operations().current());
        return new StageWrite(table, target, OptionalLong.empty(), files -> new RowWrite.Rebuild(layout, target.schema(), files));
    }

    /**
     * Keeps the table's layout, as a state table always does.
     */
    public static StageWrite rebuild(BaseTable table)
    {
        TableLayout layout = new TableLayout(table.schema(), table.spec(), table.sortOrder(), ImmutableMap.of());
        return new StageWrite(table, table.operations().current(), OptionalLong.empty(), files -> new RowWrite.Rebuild(layout, layout.schema(), files));
    }

    /**
     * Puts the written rows, which must be exactly those of the given files, in their place.
     */
    public static StageWrite compaction(BaseTable table, long snapshotId, List<LiveFile> files)
    {
        long rows = files.stream().mapToLong(file -> file.data().recordCount() - file.knownDeletedRows()).sum();
        return new StageWrite(table, table.operations().current(), OptionalLong.empty(), written -> {
            // A row filter on the view's name, for one, would lose rows
            long writtenRows = written.addedData().stream().mapToLong(DataFile::recordCount).sum();
            checkState(writtenRows == rows, "Compaction of %s wrote %s rows in place of %s", table.name(), writtenRows, rows);
            return new RowWrite.Update(snapshotId, new FileChanges(
                    written.addedData(),
                    ImmutableList.of(),
                    files.stream().map(LiveFile::data).collect(toImmutableList()),
                    files.stream().flatMap(file -> file.deletes().stream()).filter(ContentFileUtil::isFileScoped).collect(toImmutableList())));
        });
    }

    /**
     * Gives the table that the statement inserts into the column {@link Inputs.FLAGS}.
     */
    public void countFlags()
    {
        countsFlags = true;
    }

    /**
     * Has the statement read even its large tables in the task that joins them.
     */
    public void colocateAllScans(boolean all)
    {
        colocatesAllScans = all;
    }

    public boolean colocatesAllScans()
    {
        return colocatesAllScans;
    }

    boolean countsFlags()
    {
        return countsFlags;
    }

    /**
     * The written rows that have the flag at this position set. Each copy counts, and a row that only removes one counts once.
     */
    public long flaggedRows(int flag)
    {
        return outcome().flags().count(flag);
    }

    /**
     * Deletes the files of a write that no commit has been tried with. A scheduled view may fail this way for days.
     */
    public void discard()
    {
        FileChanges files = outcome().files();
        try {
            Stream.<ContentFile<?>>concat(files.addedData().stream(), files.addedDeletes().stream())
                    .map(ContentFile::location)
                    .distinct()
                    .forEach(table.io()::deleteFile);
        }
        catch (RuntimeException e) {
            log.warn(e, "Cannot delete the files of an abandoned write to %s. Upkeep will", table.name());
        }
    }

    /**
     * Completes when the engine hands over all files, which is where any connector commits. The statement then still has to close its tasks.
     */
    public CompletableFuture<Void> written()
    {
        return outcome.thenAccept(_ -> {});
    }

    public RowWrite result()
    {
        return toResult.apply(outcome().files());
    }

    public boolean isUpdate()
    {
        return removableSnapshot.isPresent();
    }

    public long rowsAdded()
    {
        return outcome().files().addedData().stream().mapToLong(DataFile::recordCount).sum();
    }

    /**
     * The stored rows that the statement named. A rebuild names none.
     */
    public long rowsRemoved()
    {
        return outcome().rowsRemoved();
    }

    public BaseTable table()
    {
        return table;
    }

    /**
     * The table as it will be once the write is committed, but for its rows.
     */
    TableMetadata target()
    {
        return target;
    }

    OptionalLong removableSnapshot()
    {
        return removableSnapshot;
    }

    void finish(FileChanges files, long rowsRemoved, FlagCounts flags)
    {
        outcome.complete(new Outcome(files, rowsRemoved, flags));
    }

    private Outcome outcome()
    {
        checkState(outcome.isDone(), "The statement has not finished");
        return outcome.resultNow();
    }

    private record Outcome(FileChanges files, long rowsRemoved, FlagCounts flags) {}
}
