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
package io.trino.plugin.openivm.verify;

import com.google.common.base.Ascii;
import com.google.inject.Inject;
import io.openivm.rules.constraint.Freeze;
import io.openivm.rules.spi.Field;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.MaintenancePlan;
import io.openivm.rules.spi.RightAnswers;
import io.openivm.rules.spi.Strategy;
import io.openivm.rules.spi.TableName;
import io.openivm.state.diff.SnapshotFiles;
import io.openivm.state.diff.Snapshots;
import io.openivm.state.record.Frontier;
import io.openivm.state.record.SourcePosition;
import io.trino.client.Row;
import io.trino.plugin.openivm.base.Cancellation;
import io.trino.plugin.openivm.client.TrinoClient;
import io.trino.plugin.openivm.plan.PlanCache;
import io.trino.plugin.openivm.refresh.Freezes;
import io.trino.plugin.openivm.source.Inspection;
import io.trino.plugin.openivm.source.Inspector;
import io.trino.plugin.openivm.source.PlanInputs;
import io.trino.plugin.openivm.source.ReasonCode;
import io.trino.plugin.openivm.source.SourceSnapshots;
import io.trino.plugin.openivm.source.TableChange;
import io.trino.plugin.openivm.view.Grant;
import io.trino.plugin.openivm.view.Grants;
import io.trino.plugin.openivm.view.MaterializedView;
import io.trino.plugin.openivm.view.StageAlias;
import io.trino.plugin.openivm.view.ViewCatalog;
import io.trino.spi.TrinoException;
import io.trino.sql.tree.Query;
import io.trino.sql.tree.Relation;
import org.apache.iceberg.BaseTable;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static io.trino.plugin.openivm.base.OpenIvmErrorCode.OPENIVM_NOT_VERIFIABLE;
import static io.trino.plugin.openivm.base.OpenIvmErrorCode.OPENIVM_VERIFICATION_FAILED;
import static io.trino.sql.SqlFormatter.formatSql;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

/**
 * Checks that the stored rows of a view are those of its query over the snapshots that it has consumed.
 */
public class Verifier
{
    private static final int MAX_SAMPLE_LENGTH = 300;

    private final Inspector inspector;
    private final PlanCache plans;
    private final Grants grants;
    private final TrinoClient client;
    private final SnapshotFiles files;

    @Inject
    public Verifier(Inspector inspector, PlanCache plans, Grants grants, TrinoClient client, SnapshotFiles files)
    {
        this.files = requireNonNull(files, "files is null");
        this.inspector = requireNonNull(inspector, "inspector is null");
        this.plans = requireNonNull(plans, "plans is null");
        this.grants = requireNonNull(grants, "grants is null");
        this.client = requireNonNull(client, "client is null");
    }

    /**
     * @param showRows whether the error may quote the view's rows
     */
    public void verify(ViewCatalog catalog, MaterializedView view, boolean showRows, Cancellation cancellation)
    {
        Inspection inspection = inspector.inspect(catalog, view, new SourceSnapshots(), cancellation);
        inspection.obstacle().filter(obstacle -> obstacle.code() != ReasonCode.FOREIGN_WRITE).ifPresent(obstacle -> {
            throw cannotTell(obstacle.reason() + ". Refresh the view first");
        });

        try (Grant grant = grants.open(view.name(), view.definition(), cancellation)) {
            MaintenancePlan plan = plans.get(catalog, grant, view.definition()).plan();
            if (plan.strategy() == Strategy.FULL && inspection.isStale() && inspection.obstacle().isEmpty()) {
                throw cannotTell("Its strategy is full, so its query can only be run over the present rows of its sources, and those have changed. " +
                        "Refresh the view first");
            }
            PlanInputs inputs = atFrontier(catalog, view, plan);
            grant.allowRead(new StageAlias(view.name(), MaintenancePlan.VIEW_STAGE).name(), view.stored().table());
            Relation stored = storedRows(catalog, view);
            Function<Query, Optional<String>> differences = comparison -> describe(client.execute(grant.context(), formatSql(comparison)).rows(), showRows);

            // Frozen rows are right if they are those that the last refresh left
            Freeze freeze = Freezes.ofLastRefresh(view, plan);
            Query expected = freeze.recompute(inputs);
            Optional<String> found = differences.apply(RowComparison.unequal(stored, expected, plan.columns(), plan.columns()));
            if (found.isEmpty()) {
                return;
            }
            if (inspection.obstacle().isPresent()) {
                throw wrongRows(inspection.obstacle().get().reason() + ". " + found.get());
            }
            if (plan.isVolatile()) {
                throw cannotTell("Its query reads something that has no snapshots, which may have changed since the last refresh. " + found.get());
            }
            if (!plan.isAmbiguous()) {
                throw wrongRows(found.get());
            }

            RightAnswers answers = plan.rightAnswers(inputs);
            // A tie may decide whether a row is frozen
            Optional<List<Field>> fixedColumns = answers.fixedColumns().filter(freeze::readsOnly);
            answers.candidates()
                    .flatMap(candidates -> differences.apply(RowComparison.unexpected(stored, freeze.withFrozenRows(candidates, inputs), plan.columns())))
                    .or(() -> fixedColumns.flatMap(fixed -> differences.apply(RowComparison.unequal(stored, expected, plan.columns(), fixed))))
                    .ifPresent(beyondTies -> {
                        throw wrongRows(beyondTies);
                    });
            if (fixedColumns.isEmpty()) {
                throw cannotTell("Its query may have several right answers, as with ties in an ordering, and gave another this time. " + found.get());
            }
        }
    }

    private static Relation storedRows(ViewCatalog catalog, MaterializedView view)
    {
        return new StageAlias(view.name(), MaintenancePlan.VIEW_STAGE).rowsAt(catalog.name(), Snapshots.current(view.stored().table()));
    }

    private PlanInputs atFrontier(ViewCatalog catalog, MaterializedView view, MaintenancePlan plan)
    {
        Frontier frontier = view.frontier().orElseThrow();
        Map<Input.Source, TableChange> sources = frontier.sources()
                .stream()
                .collect(toImmutableMap(Inspector::sourceOf, position -> consumed(catalog, position)));
        PlanInputs inputs = new PlanInputs(catalog.name(), view, plan.stages(), sources, frontier.clock(), files);
        BaseTable table = view.stored().table();
        OptionalLong written = Freezes.lastWritten(view.stored()).current();
        inputs.setStage(MaintenancePlan.VIEW_STAGE, TableChange.none(table, written));
        return inputs;
    }

    private static TableChange consumed(ViewCatalog catalog, SourcePosition position)
    {
        TableName name = Inspector.sourceOf(position).name();
        BaseTable table = catalog.localName(name).flatMap(catalog::table)
                .orElseThrow(() -> cannotTell("%s no longer exists".formatted(name)));
        OptionalLong snapshot = position.snapshotId().stream().flatMap(id -> Snapshots.withRowsOf(table, id).stream()).findFirst();
        if (snapshot.isPresent() != position.snapshotId().isPresent()) {
            throw cannotTell("The snapshot of %s that the last refresh read has expired. Refresh the view first".formatted(name));
        }
        return TableChange.none(table, snapshot);
    }

    private static Optional<String> describe(List<List<Object>> differences, boolean showRows)
    {
        if (differences.isEmpty()) {
            return Optional.empty();
        }
        String count = "Rows that differ from its query: " + differences.getFirst().get(2);
        if (!showRows) {
            return Optional.of(count + ". The view's owner can see them");
        }
        return Optional.of(differences.stream()
                .map(row -> "stored: %s, query: %s".formatted(sample(row.get(0)), sample(row.get(1))))
                .collect(joining("\n", count + "\n", "")));
    }

    private static String sample(Object row)
    {
        if (!(row instanceof Row fields)) {
            return "no row";
        }
        String text = fields.getFields().stream().map(field -> String.valueOf(field.getValue())).collect(joining(", ", "(", ")"));
        return Ascii.truncate(text, MAX_SAMPLE_LENGTH, "...");
    }

    private static TrinoException wrongRows(String differences)
    {
        return new TrinoException(OPENIVM_VERIFICATION_FAILED, differences + "\nRefresh the view with mode => 'full' to repair it");
    }

    private static TrinoException cannotTell(String reason)
    {
        return new TrinoException(OPENIVM_NOT_VERIFIABLE, reason);
    }
}
