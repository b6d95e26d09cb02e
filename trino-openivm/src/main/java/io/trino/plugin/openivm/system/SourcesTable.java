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
package io.trino.plugin.openivm.system;

import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableList;
import io.openivm.rules.spi.Input;
import io.openivm.state.diff.FileTotals;
import io.openivm.state.diff.SnapshotFiles;
import io.trino.plugin.openivm.live.DryRuns;
import io.trino.plugin.openivm.refresh.RefreshPlan;
import io.trino.plugin.openivm.source.Inspection;
import io.trino.plugin.openivm.source.ReasonCode;
import io.trino.plugin.openivm.source.SourceSnapshots;
import io.trino.plugin.openivm.source.TableChange;
import io.trino.plugin.openivm.view.MaterializedView;
import io.trino.plugin.openivm.view.RefreshMode;
import io.trino.plugin.openivm.view.ViewCatalog;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.predicate.TupleDomain;
import org.apache.iceberg.expressions.Expressions;

import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Supplier;
import java.util.stream.Stream;

import static java.util.Objects.requireNonNull;

/**
 * {@code "mv$sources"}: how far each source has been consumed, and what a refresh would read of it.
 */
final class SourcesTable
        extends ListedTable<SourcesTable.Row>
{
    private final ViewCatalog catalog;
    private final MaterializedView view;
    private final DryRuns dryRuns;
    private final SelectedFiles selectedFiles;
    private final SnapshotFiles files;

    SourcesTable(SchemaTableName name, ViewCatalog catalog, MaterializedView view, DryRuns dryRuns, SelectedFiles selectedFiles, SnapshotFiles files)
    {
        super(name, ImmutableList.of(
                Column.text("source", Row::source),
                Column.number("consumed_snapshot", row -> row.consumed().stream().boxed().findFirst()),
                Column.number("current_snapshot", row -> row.current().stream().boxed().findFirst()),
                Column.text("change", Row::change),
                Column.number("total_files", row -> row.total().get().map(FileTotals::files)),
                Column.number("total_bytes", row -> row.total().get().map(FileTotals::bytes)),
                Column.number("selected_files", row -> row.selected().get().map(FileTotals::files)),
                Column.number("selected_bytes", row -> row.selected().get().map(FileTotals::bytes)),
                Column.number("changed_files", row -> row.changed().map(FileTotals::files)),
                Column.number("changed_bytes", row -> row.changed().map(FileTotals::bytes))));
        this.catalog = requireNonNull(catalog, "catalog is null");
        this.view = requireNonNull(view, "view is null");
        this.dryRuns = requireNonNull(dryRuns, "dryRuns is null");
        this.selectedFiles = requireNonNull(selectedFiles, "selectedFiles is null");
        this.files = requireNonNull(files, "files is null");
    }

    @Override
    Stream<Row> rows(ConnectorSession session, ConnectorAccessControl accessControl, TupleDomain<String> constraint)
    {
        SourceSnapshots snapshots = new SourceSnapshots();
        Inspection inspection = dryRuns.inspect(catalog, view, snapshots);
        RefreshPlan rebuild = dryRuns.plan(catalog, view, RefreshMode.FULL, snapshots);
        Supplier<Map<Input.Source, FileTotals>> selected = Suppliers.memoize(() -> selectedFiles.of(catalog, rebuild));

        Stream<Row> tracked = rebuild.sources().entrySet().stream().map(entry -> {
            Input.Source source = entry.getKey();
            TableChange now = entry.getValue();
            Optional<TableChange> change = Optional.ofNullable(inspection.sources().get(source));
            ReasonCode obstacle = inspection.obstacle().map(Inspection.Obstacle::code).orElse(ReasonCode.PLAN_CHANGED);
            return new Row(
                    source.name() + source.ref().map(ref -> "@" + ref).orElse(""),
                    inspection.consumed(source),
                    now.current(),
                    change.map(SourcesTable::describe).orElseGet(() -> obstacle.code()),
                    Suppliers.memoize(() -> Optional.of(totals(now))),
                    () -> Optional.ofNullable(selected.get().get(source)),
                    change.map(found -> found.diff().changedFiles()));
        });
        Stream<Row> external = rebuild.compiled().plan().externals().stream()
                .map(source -> untracked(source.name().toString()));
        return Stream.concat(tracked, external);
    }

    private FileTotals totals(TableChange source)
    {
        return source.current().isEmpty() ? new FileTotals(0, 0) : files.totals(source.table(), source.current().orElseThrow(), Expressions.alwaysTrue());
    }

    private static Row untracked(String source)
    {
        return new Row(source, OptionalLong.empty(), OptionalLong.empty(), "unknown", Optional::empty, Optional::empty, Optional.empty());
    }

    private static String describe(TableChange change)
    {
        if (change.diff().isEmpty()) {
            return change.previous().equals(change.current()) ? "none" : "compaction";
        }
        if (change.diff().maxRemovedRows() == 0) {
            return "append";
        }
        return change.diff().maxAddedRows() == 0 ? "delete" : "mixed";
    }

    record Row(
            String source,
            OptionalLong consumed,
            OptionalLong current,
            String change,
            Supplier<Optional<FileTotals>> total,
            Supplier<Optional<FileTotals>> selected,
            Optional<FileTotals> changed) {}
}
