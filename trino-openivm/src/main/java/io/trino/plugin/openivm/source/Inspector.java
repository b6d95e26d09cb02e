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

import com.google.common.collect.ImmutableMap;
import com.google.inject.Inject;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.TableName;
import io.openivm.state.diff.SnapshotDiffs;
import io.openivm.state.diff.Snapshots;
import io.openivm.state.record.ColumnBinding;
import io.openivm.state.record.Frontier;
import io.openivm.state.record.SourcePosition;
import io.trino.plugin.openivm.base.Cancellation;
import io.trino.plugin.openivm.base.Concurrently;
import io.trino.plugin.openivm.plan.Dependencies;
import io.trino.plugin.openivm.plan.EngineFunctions;
import io.trino.plugin.openivm.plan.Fingerprints;
import io.trino.plugin.openivm.view.Grant;
import io.trino.plugin.openivm.view.Grants;
import io.trino.plugin.openivm.view.MaterializedView;
import io.trino.plugin.openivm.view.ViewCatalog;
import io.trino.spi.connector.SchemaTableName;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.exceptions.NotFoundException;

import java.io.FileNotFoundException;
import java.time.Clock;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

import static com.google.common.base.Throwables.getCausalChain;
import static java.util.Objects.requireNonNull;

/**
 * Compares the frontier of a view with the present, from metadata and without compiling the view.
 */
public class Inspector
{
    private final SnapshotDiffs diffs;
    private final EngineFunctions functions;
    private final Grants grants;
    private final Clock clock;

    @Inject
    public Inspector(SnapshotDiffs diffs, EngineFunctions functions, Grants grants, Clock clock)
    {
        this.diffs = requireNonNull(diffs, "diffs is null");
        this.functions = requireNonNull(functions, "functions is null");
        this.grants = requireNonNull(grants, "grants is null");
        this.clock = requireNonNull(clock, "clock is null");
    }

    public Inspection inspect(ViewCatalog catalog, MaterializedView view, SourceSnapshots snapshots, Cancellation cancellation)
    {
        Instant time = snapshots.time(clock);
        Optional<Inspection.Obstacle> noRows = obstacle(ReasonCode.FIRST_REFRESH, "The view has no stored rows yet").filter(_ -> view.frontier().isEmpty());
        if (view.lastFrontier().isEmpty()) {
            return new Inspection(view, noRows, ImmutableMap.of(), time);
        }
        Frontier frontier = view.lastFrontier().get();
        if (frontier.clock().isAfter(time)) {
            time = clock.instant();
        }

        Dependencies dependencies = Dependencies.of(frontier);
        Optional<Inspection.Obstacle> otherMeaning = inspectMeaning(view, dependencies, cancellation);
        if (otherMeaning.isPresent()) {
            // No signature shows this, so nothing that is stored is of use, and no source counts as having a past
            return new Inspection(view, noRows.or(() -> otherMeaning), ImmutableMap.of(), time);
        }
        Optional<Inspection.Obstacle> obstacle = noRows.or(() -> inspectRowsAndViews(catalog, view, dependencies));
        Map<Input.Source, TableChange> sources = new LinkedHashMap<>();
        for (Finding finding : Concurrently.map(frontier.sources(), position -> inspectSource(catalog, position, snapshots))) {
            sources.putAll(finding.change());
            obstacle = obstacle.or(finding::obstacle);
        }
        return new Inspection(view, obstacle, sources, time);
    }

    /**
     * A source without its past.
     */
    public TableChange currentSource(ViewCatalog catalog, Inspection inspection, Input.Source source, SourceSnapshots snapshots)
    {
        BaseTable table = catalog.localName(source.name()).flatMap(catalog::table).orElseThrow();
        return TableChange.none(table, snapshots.snapshot(table, source.ref(), inspection.consumed(source)));
    }

    public static Input.Source sourceOf(SourcePosition position)
    {
        return new Input.Source(new TableName(position.catalog(), position.schema(), position.table()), position.ref());
    }

    private static Optional<Inspection.Obstacle> inspectRowsAndViews(ViewCatalog catalog, MaterializedView view, Dependencies dependencies)
    {
        if (view.stored().intactSnapshot().isEmpty()) {
            return obstacle(ReasonCode.FOREIGN_WRITE, "The view's table was written to, altered or rolled back by something other than a refresh");
        }
        for (Dependencies.Fingerprinted inlined : dependencies.views()) {
            if (!catalog.localName(inlined.name()).flatMap(catalog::ordinaryView).map(Fingerprints::of).equals(Optional.of(inlined.fingerprint()))) {
                return obstacle(ReasonCode.VIEW_CHANGED, "View %s was redefined".formatted(inlined.name()));
            }
        }
        return Optional.empty();
    }

    private Optional<Inspection.Obstacle> inspectMeaning(MaterializedView view, Dependencies dependencies, Cancellation cancellation)
    {
        if (view.frontier().isPresent() && !dependencies.definition().equals(Fingerprints.of(view.definition()))) {
            return obstacle(ReasonCode.DEFINITION_CHANGED, "The view has another owner");
        }
        if (dependencies.functions().isEmpty()) {
            return Optional.empty();
        }
        try (Grant grant = grants.open(view.name(), view.definition(), cancellation)) {
            return functions.findChanged(grant.context(), dependencies.functions())
                    .flatMap(function -> obstacle(ReasonCode.FUNCTION_CHANGED, "Function %s was redefined".formatted(function)));
        }
    }

    private record Finding(Optional<Inspection.Obstacle> obstacle, Map<Input.Source, TableChange> change) {}

    private Finding inspectSource(ViewCatalog catalog, SourcePosition position, SourceSnapshots snapshots)
    {
        Map<Input.Source, TableChange> change = new HashMap<>();
        return new Finding(inspectSource(catalog, position, snapshots, change), change);
    }

    private Optional<Inspection.Obstacle> inspectSource(
            ViewCatalog catalog,
            SourcePosition position,
            SourceSnapshots snapshots,
            Map<Input.Source, TableChange> sources)
    {
        Input.Source source = sourceOf(position);
        Optional<SchemaTableName> name = catalog.localName(source.name());
        Optional<BaseTable> found = name.flatMap(catalog::table).filter(table -> table.uuid().toString().equals(position.tableUuid()));
        if (found.isEmpty()) {
            return obstacle(ReasonCode.SOURCE_REPLACED, "%s is no longer the table that the last refresh read".formatted(source.name()));
        }
        BaseTable table = found.get();
        if (catalog.find(name.get()).filter(upstream -> upstream.frontier().isEmpty()).isPresent()) {
            return obstacle(ReasonCode.SOURCE_REPLACED, "Materialized view %s was replaced".formatted(source.name()));
        }

        Map<String, ColumnBinding> columns = ColumnBinding.of(table);
        for (Map.Entry<String, ColumnBinding> column : position.columns().entrySet()) {
            if (!column.getValue().equals(columns.get(column.getKey()))) {
                return obstacle(
                        ReasonCode.COLUMN_CHANGED,
                        "Column %s of %s was dropped, renamed or given another type".formatted(column.getKey(), source.name()));
            }
        }

        OptionalLong previous = position.snapshotId().isEmpty() ? OptionalLong.empty() : Snapshots.withRowsOf(table, position.snapshotId().orElseThrow());
        OptionalLong current = snapshots.snapshot(table, source.ref(), previous);
        if (previous.isPresent() != position.snapshotId().isPresent()) {
            String reason = "Snapshot %s of %s, which the last refresh read, has expired. Refresh more often, or set retain_sources"
                    .formatted(position.snapshotId().orElseThrow(), source.name());
            return obstacle(ReasonCode.SNAPSHOT_EXPIRED, reason);
        }
        if (source.ref().isPresent() && current.isEmpty()) {
            return obstacle(ReasonCode.SNAPSHOT_EXPIRED, "%s no longer has version %s".formatted(source.name(), source.ref().get()));
        }
        try {
            sources.put(source, new TableChange(table, previous, current, diffs.diff(table, previous, current)));
            return Optional.empty();
        }
        catch (RuntimeException e) {
            if (getCausalChain(e).stream().noneMatch(cause -> cause instanceof NotFoundException || cause instanceof FileNotFoundException)) {
                throw e;
            }
            return obstacle(ReasonCode.SNAPSHOT_EXPIRED, "A metadata file of %s is missing, so its changes cannot be told".formatted(source.name()));
        }
    }

    private static Optional<Inspection.Obstacle> obstacle(ReasonCode code, String reason)
    {
        return Optional.of(new Inspection.Obstacle(code, reason));
    }
}
