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
package io.trino.plugin.openivm.refresh;

import com.google.common.collect.ImmutableMap;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.Stage;
import io.openivm.rules.spi.StageStatement;
import io.openivm.state.commit.StateCommits;
import io.openivm.state.diff.SnapshotDiffs;
import io.openivm.state.record.StatePosition;
import io.openivm.state.record.StoredColumn;
import io.opentelemetry.context.Context;
import io.trino.plugin.openivm.base.Cancellation;
import io.trino.plugin.openivm.base.Failures;
import io.trino.plugin.openivm.client.StatementContext;
import io.trino.plugin.openivm.client.StatementProgress;
import io.trino.plugin.openivm.client.TrinoClient;
import io.trino.plugin.openivm.source.PlanInputs;
import io.trino.plugin.openivm.source.TableChange;
import io.trino.plugin.openivm.storage.StageLayouts;
import io.trino.plugin.openivm.storage.StageTables;
import io.trino.plugin.openivm.storage.StateTable;
import io.trino.plugin.openivm.view.Grant;
import io.trino.plugin.openivm.view.MaterializedView;
import io.trino.plugin.openivm.view.StageAlias;
import io.trino.plugin.openivm.view.ViewCatalog;
import io.trino.plugin.openivm.write.StageWrite;
import io.trino.spi.TrinoException;
import io.trino.spi.classloader.ThreadContextClassLoader;
import org.apache.iceberg.BaseTable;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;

import static com.google.common.base.Throwables.throwIfUnchecked;
import static io.openivm.rules.spi.MaintenancePlan.VIEW_STAGE;
import static io.trino.plugin.openivm.base.OpenIvmErrorCode.OPENIVM_CONNECTION_FAILED;
import static io.trino.plugin.openivm.base.OpenIvmErrorCode.OPENIVM_STATEMENT_QUEUED;
import static io.trino.spi.StandardErrorCode.ADMINISTRATIVELY_KILLED;
import static io.trino.spi.StandardErrorCode.EXCEEDED_TIME_LIMIT;
import static io.trino.spi.StandardErrorCode.INVALID_SESSION_PROPERTY;
import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;
import static io.trino.spi.StandardErrorCode.QUERY_QUEUE_FULL;
import static io.trino.spi.StandardErrorCode.QUERY_REJECTED;
import static io.trino.spi.StandardErrorCode.USER_CANCELED;
import static java.util.Objects.requireNonNull;

/**
 * Runs the stages of one attempt, each as soon as those that it reads have finished. State is committed on the way,
 * and counts for nothing until the view's own commit names it.
 */
final class StageRunner
{
    private final Services services;
    private final ViewCatalog catalog;
    private final Grant grant;
    private final RefreshPlan plan;
    private final Progress progress;
    private final PlanInputs inputs;
    private final Cancellation cancellation = new Cancellation();
    private final Map<String, StatePosition> states = new ConcurrentHashMap<>();
    private final AtomicReference<StageWrite> viewWrite = new AtomicReference<>();
    private final AtomicReference<Throwable> firstFailure = new AtomicReference<>();

    record Services(TrinoClient client, StageLayouts layouts, StageTables tables, SnapshotDiffs diffs, Executor executor) {}

    /**
     * @param viewWrite empty if no input of the last stage changed
     */
    record Outcome(Map<String, StatePosition> states, Optional<StageWrite> viewWrite) {}

    StageRunner(Services services, ViewCatalog catalog, Grant grant, RefreshPlan plan, Progress progress)
    {
        this.services = requireNonNull(services, "services is null");
        this.catalog = requireNonNull(catalog, "catalog is null");
        this.grant = requireNonNull(grant, "grant is null");
        this.plan = requireNonNull(plan, "plan is null");
        this.progress = requireNonNull(progress, "progress is null");
        this.inputs = plan.inputs(catalog.name());
    }

    Outcome run()
    {
        if (!plan.isRebuild()) {
            states.putAll(plan.view().frontier().orElseThrow().states());
            plan.stages().forEach((stage, table) -> grant.allowRead(alias(stage).name(), table.table()));
        }

        try (Cancellation.Registration _ = grant.context().cancellation().onCancel(cancellation::cancel)) {
            Map<Input, CompletableFuture<Void>> finished = new HashMap<>();
            for (Stage stage : plan.compiled().plan().stages()) {
                List<CompletableFuture<Void>> before = stage.inputs().stream().map(finished::get).filter(Objects::nonNull).toList();
                finished.put(new Input.State(stage.name()), allOf(before).thenRunAsync(() -> runOrRecordFailure(stage), Context.current().wrap(services.executor())));
            }
            allOf(finished.values()).join();
        }
        if (firstFailure.get() != null) {
            throwIfUnchecked(firstFailure.get());
        }
        return new Outcome(ImmutableMap.copyOf(states), Optional.ofNullable(viewWrite.get()));
    }

    private void runOrRecordFailure(Stage stage)
    {
        try (ThreadContextClassLoader _ = new ThreadContextClassLoader(getClass().getClassLoader())) {
            cancellation.throwIfCancelled();
            if (plan.isRebuild()) {
                rebuild(stage);
            }
            else {
                stage.update(inputs).ifPresent(statement -> update(stage, statement));
            }
        }
        catch (RuntimeException | Error e) {
            firstFailure.compareAndSet(null, e);
            cancellation.cancel();
        }
    }

    private void rebuild(Stage stage)
    {
        MaterializedView view = plan.view();
        List<StoredColumn> columns = plan.compiled().stageColumns().get(stage.name());
        if (stage.name().equals(VIEW_STAGE)) {
            StageWrite write = StageWrite.rebuild(view.stored().table(), services.layouts().layout(columns, plan.compiled().lookupFields(stage), view.tableProperties()));
            execute(stage, stage.rebuild(inputs), write, () -> viewWrite.set(write));
            return;
        }
        StateTable state = services.tables().loadOrCreateState(catalog.session(), catalog.iceberg(), view.name(), view.stored(), stage.name(), columns, plan.compiled().lookupFields(stage));
        StageWrite write = StageWrite.rebuild(state.table());
        execute(stage, stage.rebuild(inputs), write, () -> {
            inputs.setStage(stage.name(), TableChange.none(state.table(), commitState(stage, state.name(), state.table(), write)));
            grant.allowRead(alias(stage.name()).name(), state.table());
        });
    }

    private void update(Stage stage, StageStatement statement)
    {
        TableChange stored = plan.stages().get(stage.name());
        BaseTable table = stored.table();
        StageWrite write = StageWrite.update(table, stored.current().orElseThrow());
        execute(stage, statement, write, () -> {
            if (stage.name().equals(VIEW_STAGE)) {
                viewWrite.set(write);
            }
            else if (write.rowsAdded() > 0 || write.rowsRemoved() > 0) {
                OptionalLong written = commitState(stage, states.get(stage.name()).table(), table, write);
                inputs.setStage(stage.name(), new TableChange(table, stored.current(), written, services.diffs().diff(table, stored.current(), written)));
            }
        });
    }

    private OptionalLong commitState(Stage stage, String name, BaseTable table, StageWrite write)
    {
        StatePosition position = StateCommits.commit(plan.view().stored(), name, table, write.result());
        states.put(stage.name(), position);
        return OptionalLong.of(position.snapshot().id());
    }

    private void execute(Stage stage, StageStatement statement, StageWrite write, Runnable afterwards)
    {
        StageAlias alias = alias(stage.name());
        grant.allowWrite(alias, write);
        String sql = AccessChecks.addTo(statement, stage, plan.compiled(), catalog.name()).insertInto(alias.in(catalog.name()));
        StatementContext context = grant.context().withDefaultProperties(statement.sessionProperties()).withCancellation(cancellation);
        progress.step(stage.name(), listener -> {
            StatementProgress statistics = execute(stage, context, sql, listener);
            afterwards.run();
            return Optional.of(statistics);
        });
    }

    private StatementProgress execute(Stage stage, StatementContext context, String sql, Consumer<StatementProgress> listener)
    {
        AtomicReference<String> queryId = new AtomicReference<>();
        try {
            return services.client().execute(context, sql, listener.andThen(running -> queryId.set(running.queryId()))).statistics();
        }
        catch (TrinoException e) {
            // These say nothing about the rows, and a rebuild would fare no better
            if (Failures.hasCode(e, USER_CANCELED, ADMINISTRATIVELY_KILLED, PERMISSION_DENIED, QUERY_QUEUE_FULL, QUERY_REJECTED, INVALID_SESSION_PROPERTY, EXCEEDED_TIME_LIMIT, OPENIVM_STATEMENT_QUEUED, OPENIVM_CONNECTION_FAILED)) {
                throw e;
            }
            String where = "query %s, stage %s".formatted(queryId.get(), stage.name());
            throw new StatementFailedException(
                    "%s (%s)".formatted(e.getMessage(), where),
                    "%s (%s). The view's owner can see the details".formatted(e.getErrorCode().getName(), where),
                    e);
        }
    }

    private StageAlias alias(String stage)
    {
        return new StageAlias(plan.view().name(), stage);
    }

    private static CompletableFuture<Void> allOf(Collection<CompletableFuture<Void>> futures)
    {
        return CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new));
    }
}
