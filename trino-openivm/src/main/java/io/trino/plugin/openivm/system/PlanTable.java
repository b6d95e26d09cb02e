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
import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import io.openivm.rules.spi.Change;
import io.openivm.rules.spi.Stage;
import io.openivm.rules.spi.StageStatement;
import io.openivm.rules.spi.StateChoice;
import io.trino.plugin.openivm.cost.AssumedInputs;
import io.trino.plugin.openivm.cost.StageChoice;
import io.trino.plugin.openivm.live.DryRuns;
import io.trino.plugin.openivm.refresh.Decision;
import io.trino.plugin.openivm.refresh.Decision.Estimates;
import io.trino.plugin.openivm.refresh.Forecast;
import io.trino.plugin.openivm.refresh.RefreshPlan;
import io.trino.plugin.openivm.source.ReasonCode;
import io.trino.plugin.openivm.source.SourceSnapshots;
import io.trino.plugin.openivm.view.MaterializedView;
import io.trino.plugin.openivm.view.RefreshMode;
import io.trino.plugin.openivm.view.ViewCatalog;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.type.TypeManager;

import java.util.List;
import java.util.Optional;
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
                Column.interval("estimated_full", types, row -> row.auto().estimates().map(Estimates::full)),
                Column.optionalText("method", row -> row.choice().map(choice -> choice.method().code())),
                Column.interval("estimated_delta", types, row -> row.choice().flatMap(StageChoice::costs).map(StageChoice.Costs::delta)),
                Column.interval("estimated_recompute", types, row -> row.choice().flatMap(StageChoice::costs).map(StageChoice.Costs::recompute)),
                Column.texts("choices", row -> Lists.transform(row.choices(), StateChoice::describe))));
        this.catalog = requireNonNull(catalog, "catalog is null");
        this.view = requireNonNull(view, "view is null");
        this.dryRuns = requireNonNull(dryRuns, "dryRuns is null");
    }

    @Override
    Stream<Row> rows(ConnectorSession session, ConnectorAccessControl accessControl, TupleDomain<String> constraint)
    {
        SourceSnapshots snapshots = new SourceSnapshots();
        boolean pending = dryRuns.inspect(catalog, view, snapshots).mayHaveChanged();
        RefreshPlan plan = dryRuns.plan(catalog, view, RefreshMode.AUTO, snapshots);
        Forecast auto = forecast(plan, pending);
        RefreshMode mode = view.options().refreshMode();
        Forecast next = mode == RefreshMode.AUTO ? auto : forecast(dryRuns.plan(catalog, view, mode, snapshots), pending);
        Decision upToDate = new Decision(Decision.Method.NOOP, ReasonCode.UP_TO_DATE, Decision.UP_TO_DATE, auto.decision().estimates());
        Decision decision = pending ? auto.decision() : upToDate;
        List<StateChoice> choices = plan.compiled().plan().choices();
        return Streams.mapWithIndex(next.stages().stream(), (entry, index) ->
                new Row(index + 1, entry.stage(), entry.choice(), entry.statement(), decision, choices));
    }

    private Forecast forecast(RefreshPlan plan, boolean pending)
    {
        AssumedInputs inputs = new AssumedInputs(dryRuns.forOwner(catalog, plan, plan.inputs(catalog.name())));
        if (!pending) {
            plan.sources().forEach((source, table) -> {
                long rows = 1 + table.rows() / ROWS_PER_ASSUMED_CHANGE;
                inputs.assumeChange(source, new Change(rows, rows, false));
            });
        }
        return Forecast.of(plan, inputs, (_, survey) -> Optional.of(dryRuns.survey(catalog, plan, survey)));
    }

    record Row(long position, Stage stage, Optional<StageChoice> choice, Optional<StageStatement> statement, Decision auto, List<StateChoice> choices) {}
}
