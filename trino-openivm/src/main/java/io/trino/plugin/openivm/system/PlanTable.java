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

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import io.openivm.rules.spi.Change;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.Inputs;
import io.openivm.rules.spi.Stage;
import io.openivm.rules.spi.StageStatement;
import io.openivm.rules.spi.Version;
import io.trino.plugin.openivm.live.DryRuns;
import io.trino.plugin.openivm.plan.OwnedRows;
import io.trino.plugin.openivm.refresh.Decision;
import io.trino.plugin.openivm.refresh.Decision.Estimates;
import io.trino.plugin.openivm.refresh.RefreshPlan;
import io.trino.plugin.openivm.source.Inspection;
import io.trino.plugin.openivm.source.PlanInputs;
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
import io.trino.spi.type.TypeManager;
import io.trino.sql.QueryUtil;
import io.trino.sql.tree.Query;
import io.trino.sql.tree.Relation;

import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Stream;

import static io.trino.sql.SqlFormatter.formatSql;
import static java.util.Locale.ENGLISH;
import static java.util.Objects.requireNonNull;

/**
 * {@code "mv$plan"}: the statements of the next refresh. With nothing pending, they are those for a small change of every source.
 */
final class PlanTable
        extends ListedTable<PlanTable.Row>
{
    private static final long ROWS_PER_ASSUMED_CHANGE = 1000;

    private final ViewCatalog catalog;
    private final MaterializedView view;
    private final DryRuns dryRuns;

    PlanTable(SchemaTableName name, ViewCatalog catalog, MaterializedView view, DryRuns dryRuns, TypeManager types)
    {
        super(name, ImmutableList.of(
                Column.text("stage", row -> row.stage().name()),
                Column.texts("operators", row -> row.stage().operators()),
                Column.texts("rules", row -> row.stage().rules()),
                Column.optionalText("sql", row -> row.statement().map(statement -> formatSql(statement.query()))),
                Column.texts("session_properties", row -> row.statement().stream()
                        .flatMap(statement -> statement.sessionProperties().entrySet().stream())
                        .map(property -> property.getKey() + "=" + property.getValue())
                        .toList()),
                Column.number("position", row -> Optional.of(row.position())),
                Column.text("auto_mode", row -> row.auto().method().name().toLowerCase(ENGLISH)),
                Column.text("reason_code", row -> row.auto().code().code()),
                Column.text("reason", row -> row.auto().reason()),
                Column.interval("estimated_incremental", types, row -> row.auto().estimates().map(Estimates::incremental)),
                Column.interval("estimated_full", types, row -> row.auto().estimates().map(Estimates::full))));
        this.catalog = requireNonNull(catalog, "catalog is null");
        this.view = requireNonNull(view, "view is null");
        this.dryRuns = requireNonNull(dryRuns, "dryRuns is null");
    }

    @Override
    Stream<Row> rows(ConnectorSession session, ConnectorAccessControl accessControl, TupleDomain<String> constraint)
    {
        SourceSnapshots snapshots = new SourceSnapshots();
        Inspection inspection = dryRuns.inspect(catalog, view, snapshots);
        boolean pending = inspection.mayHaveChanged();
        Decision auto = dryRuns.plan(catalog, view, RefreshMode.AUTO, snapshots).decision();
        if (!pending) {
            auto = new Decision(Decision.Method.NOOP, ReasonCode.UP_TO_DATE, Decision.UP_TO_DATE, auto.estimates());
        }

        RefreshPlan plan = dryRuns.plan(catalog, view, view.options().refreshMode(), snapshots);
        PlanInputs stored = plan.inputs(catalog.name());
        Set<Input> assumedChanged = new HashSet<>(pending ? ImmutableSet.of() : plan.sources().keySet());
        Map<Input, Query> unstored = new HashMap<>();
        Inputs inputs = new Assumed(dryRuns.forOwner(catalog, plan, stored), assumedChanged, unstored);

        List<Row> rows = new ArrayList<>();
        for (Stage stage : plan.compiled().plan().stages()) {
            Optional<StageStatement> statement = plan.isRebuild() ? Optional.of(stage.rebuild(inputs)) : stage.update(inputs);
            rows.add(new Row(rows.size() + 1, stage, statement, auto));
            // The snapshot that this statement would write has no id yet, so later ones are shown reading the present one
            if (plan.isRebuild()) {
                Optional<TableChange> table = storedStage(stage).filter(_ -> view.frontier().orElseThrow().planSignature().equals(plan.compiled().plan().signature()));
                stored.setStage(stage.name(), table.orElseGet(() -> TableChange.none(view.stored().table(), OptionalLong.empty())));
                if (table.isEmpty()) {
                    unstored.put(new Input.State(stage.name()), statement.orElseThrow().query());
                }
            }
            else if (statement.isPresent()) {
                assumedChanged.add(new Input.State(stage.name()));
            }
        }
        return rows.stream();
    }

    private Optional<TableChange> storedStage(Stage stage)
    {
        return OwnedRows.frontier(view)
                .map(frontier -> frontier.states().get(stage.name()))
                .flatMap(position -> catalog.stateTable(view.name(), position).map(table -> TableChange.none(table, position.resolve(table))));
    }

    record Row(long position, Stage stage, Optional<StageStatement> statement, Decision auto) {}

    /**
     * @param unstored the queries of stages that have no table to read yet
     */
    private record Assumed(Inputs inputs, Set<Input> changed, Map<Input, Query> unstored)
            implements Inputs
    {
        @Override
        public Change change(Input input)
        {
            long rows = 1 + rows(input) / ROWS_PER_ASSUMED_CHANGE;
            return changed.contains(input) ? new Change(rows, rows, false) : inputs.change(input);
        }

        @Override
        public Relation read(Input input, Version version)
        {
            return unstored.containsKey(input) ? QueryUtil.subquery(unstored.get(input)) : inputs.read(input, version);
        }

        @Override
        public long rows(Input input)
        {
            return inputs.rows(input);
        }

        @Override
        public OptionalLong distinctValues(Input input, String field)
        {
            return inputs.distinctValues(input, field);
        }

        @Override
        public ZonedDateTime clock(Version version)
        {
            return inputs.clock(version);
        }
    }
}
