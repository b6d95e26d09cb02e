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
import io.openivm.rules.spi.Carryover;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.MaintenancePlan;
import io.openivm.rules.spi.Stage;
import io.openivm.rules.spi.StageEstimate;
import io.openivm.rules.spi.StageStatement;
import io.openivm.rules.spi.StoredStage;
import io.openivm.rules.spi.Version;
import io.openivm.state.commit.StateCommits;
import io.openivm.state.diff.SnapshotDiffs;
import io.openivm.state.record.StatePosition;
import io.openivm.state.record.StorageNames;
import io.openivm.state.record.StoredColumn;
import io.opentelemetry.context.Context;
import io.trino.plugin.openivm.base.Cancellation;
import io.trino.plugin.openivm.base.Failures;
import io.trino.plugin.openivm.client.TrinoClient;
import io.trino.plugin.openivm.cost.AssumedInputs;
import io.trino.plugin.openivm.cost.Method;
import io.trino.plugin.openivm.cost.StageChoice;
import io.trino.plugin.openivm.refresh.StageStatements.Written;
import io.trino.plugin.openivm.source.PlanInputs;
import io.trino.plugin.openivm.source.TableChange;
import io.trino.plugin.openivm.storage.Colocation;
import io.trino.plugin.openivm.storage.StageLayouts;
import io.trino.plugin.openivm.storage.StageTables;
import io.trino.plugin.openivm.view.Grant;
import io.trino.plugin.openivm.view.MaterializedView;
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
import java.util.function.Function;
import java.util.function.Supplier;

import static com.google.common.base.Throwables.throwIfUnchecked;
import static io.trino.spi.StandardErrorCode.CLUSTER_OUT_OF_MEMORY;
import static io.trino.spi.StandardErrorCode.EXCEEDED_CPU_LIMIT;
import static io.trino.spi.StandardErrorCode.EXCEEDED_GLOBAL_MEMORY_LIMIT;
import static io.trino.spi.StandardErrorCode.EXCEEDED_LOCAL_MEMORY_LIMIT;
import static io.trino.spi.StandardErrorCode.EXCEEDED_TIME_LIMIT;
import static java.util.Objects.requireNonNull;

/**
 * Runs the stages of one attempt, each as soon as those that it reads have finished, and by the method that suits what they wrote.
 * State is committed on the way, and counts for nothing until the view's own commit names it.
 */
final class StageRunner
        implements AutoCloseable
{
    private final Services services;
    private final ViewCatalog catalog;
    private final Grant grant;
    private final RefreshPlan plan;
    private final PlanInputs inputs;
    private final Cancellation cancellation = new Cancellation();
    private final Executor executor;
    private final StageStatements statements;

    private final Map<String, StatePosition> states = new ConcurrentHashMap<>();
    private final Map<String, StageChoice> choices = new ConcurrentHashMap<>();
    private final AtomicReference<StageWrite> viewWrite = new AtomicReference<>();
    private final AtomicReference<Throwable> firstFailure = new AtomicReference<>();

    record Services(TrinoClient client, StageLayouts layouts, StageTables tables, SnapshotDiffs diffs, Colocation colocation, Executor executor) {}

    /**
     * @param viewWrite empty if no input of the last stage changed
     */
    record Outcome(Decision decision, Map<String, StatePosition> states, Optional<StageWrite> viewWrite) {}

    StageRunner(Services services, ViewCatalog catalog, Grant grant, RefreshPlan plan, Progress progress)
    {
        this.services = requireNonNull(services, "services is null");
        this.catalog = requireNonNull(catalog, "catalog is null");
        this.grant = requireNonNull(grant, "grant is null");
        this.plan = requireNonNull(plan, "plan is null");
        this.inputs = plan.inputs(catalog.name());
        this.executor = Context.current().wrap(services.executor());
        this.statements = new StageStatements(services.client(), catalog.name(), grant, plan, progress, cancellation, executor);
    }

    Outcome run()
    {
        try (Cancellation.Registration _ = grant.context().cancellation().onCancel(cancellation::cancel)) {
            plan.stages().forEach((name, start) -> start.table().ifPresent(table -> statements.allowRead(name, table.table())));
            Map<Input, CompletableFuture<Void>> finished = new HashMap<>();
            for (Stage stage : plan.freeze().stages()) {
                List<CompletableFuture<Void>> before = stage.inputs().stream().map(finished::get).filter(Objects::nonNull).toList();
                finished.put(new Input.State(stage.name()), allOf(before).thenRunAsync(() -> runOrRecordFailure(stage), executor));
            }
            allOf(finished.values()).join();
        }
        if (firstFailure.get() != null) {
            throwIfUnchecked(firstFailure.get());
        }
        return new Outcome(plan.decision(choices), ImmutableMap.copyOf(states), Optional.ofNullable(viewWrite.get()));
    }

    /**
     * Waits for the last statements, which the view's commit need not.
     */
    @Override
    public void close()
    {
        statements.awaitEnds();
    }

    private void runOrRecordFailure(Stage stage)
    {
        try (ThreadContextClassLoader _ = new ThreadContextClassLoader(getClass().getClassLoader())) {
            cancellation.throwIfCancelled();
            run(stage, plan.stages().get(stage.name()));
        }
        catch (RuntimeException | Error e) {
            firstFailure.compareAndSet(null, e);
            cancellation.cancel();
        }
    }

    private void run(Stage stage, StageStart start)
    {
        switch (start.carryover()) {
            case Carryover.None _ -> build(stage, StageChoice.of(Method.REBUILD));
            case Carryover.Kept _, Carryover.Outdated _ -> {
                start.position().ifPresent(position -> states.put(stage.name(), position));
                update(stage, start.table().orElseThrow());
            }
            // The view's table is committed only once, so it gets its earlier rows and their changes in one statement
            case Carryover.Converted(StoredStage origin) when stage.stored().isView() -> {
                Optional<StageChoice> choice = stage.update(inputs).map(_ -> plan.choose(stage, inputs, statements::survey));
                if (choice.filter(StageChoice::computesAllRows).isPresent()) {
                    build(stage, new StageChoice(Method.REBUILD, choice.get().costs()));
                }
                else {
                    fill(stage, StageChoice.of(Method.CONVERT), stage.convert(inputs, origin, Version.CURRENT));
                }
            }
            case Carryover.Converted(StoredStage origin) -> refill(stage, Method.CONVERT, stage.convert(inputs, origin, Version.PREVIOUS));
            case Carryover.Restored _ -> refill(stage, Method.RESTORE, stage.rebuild(inputs, Version.PREVIOUS));
        }
    }

    private void build(Stage stage, StageChoice choice)
    {
        fill(stage, choice, stage.rebuild(inputs, Version.CURRENT));
    }

    private void refill(Stage stage, Method method, StageStatement earlierRows)
    {
        fill(stage, StageChoice.of(method), earlierRows);
        update(stage, inputs.table(new Input.State(stage.name())));
    }

    // Writes all rows of a stage whose readers are told of no earlier ones
    private void fill(Stage stage, StageChoice choice, StageStatement statement)
    {
        MaterializedView view = plan.view();
        List<StoredColumn> columns = plan.compiled().stageColumns().get(stage.name());
        List<String> lookupFields = plan.compiled().lookupFields(stage);
        if (stage.stored().isView()) {
            StageWrite write = StageWrite.rebuild(view.stored().table(), services.layouts().layout(columns, lookupFields, view.tableProperties()));
            execute(stage, choice, statement, write, () -> viewWrite.set(write));
            return;
        }
        String name = StorageNames.stateTable(view.stored().uuid(), stage.name(), stage.stored().signature(), columns, lookupFields);
        BaseTable table = services.tables().loadOrCreateState(catalog.session(), catalog.iceberg(), view.name(), view.stored(), name, columns, lookupFields);
        StageWrite write = StageWrite.rebuild(table);
        execute(stage, choice, statement, write, () -> {
            inputs.setStage(stage.name(), TableChange.none(table, commitState(stage, name, table, write)));
            statements.allowRead(stage.name(), table);
        });
    }

    private void update(Stage stage, TableChange stored)
    {
        boolean hasDelta = plan.stages().get(stage.name()).carryover().allowsDelta();
        Optional<StageStatement> delta = hasDelta ? stage.update(inputs, plan.keptReaders(stage)) : Optional.empty();
        if (hasDelta && delta.isEmpty()) {
            return;
        }
        StageChoice choice = plan.choose(stage, inputs, statements::survey);
        try {
            update(stage, stored, choice, () -> switch (choice.method()) {
                case REBUILD -> stage.rebuild(inputs, Version.CURRENT);
                case RECOMPUTE -> stage.recompute(inputs);
                default -> statements.narrow(stage, delta.orElseThrow());
            });
        }
        catch (StatementFailedException e) {
            if (choice.method() != Method.DELTA || !e.getMessage().startsWith(MaintenancePlan.TOO_MANY_ROWS)) {
                throw e;
            }
            if (plan.choosesByCost() && stage.streamsEveryRow(inputs)) {
                update(stage, stored, new StageChoice(Method.REBUILD, choice.costs()), () -> stage.rebuild(inputs, Version.CURRENT));
            }
            else {
                update(stage, stored, new StageChoice(Method.STREAM, choice.costs()), () -> stage.streamedUpdate(inputs).orElseThrow());
            }
        }
    }

    private void update(Stage stage, TableChange stored, StageChoice choice, Supplier<StageStatement> statement)
    {
        boolean rebuilds = choice.method() == Method.REBUILD;
        if (rebuilds && stage.stored().isView()) {
            fill(stage, choice, statement.get());
            return;
        }

        BaseTable table = stored.table();
        StageWrite write = rebuilds ? StageWrite.rebuild(table) : StageWrite.update(table, stored.current().orElseThrow());
        StageStatement writes = statement.get();
        execute(stage, choice, writes, write, () -> {
            if (stage.stored().isView()) {
                viewWrite.set(write);
            }
            else if (rebuilds || write.rowsAdded() > 0 || write.rowsRemoved() > 0) {
                OptionalLong written = commitState(stage, states.get(stage.name()).table(), table, write);
                boolean isNoticed = !writes.hasFlags() || write.flaggedRows(0) > 0;
                inputs.setStage(stage.name(), isNoticed
                        ? new TableChange(table, stored.current(), written, services.diffs().diff(table, stored.current(), written))
                        : TableChange.none(table, written));
            }
        });
    }

    private OptionalLong commitState(Stage stage, String name, BaseTable table, StageWrite write)
    {
        StatePosition position = StateCommits.commit(plan.view().stored(), name, table, write.result());
        states.put(stage.name(), position);
        return OptionalLong.of(position.snapshot().id());
    }

    private void execute(Stage stage, StageChoice choice, StageStatement statement, StageWrite write, Runnable afterwards)
    {
        choices.put(stage.name(), choice);
        Optional<StageEstimate> estimated = choice.costs().map(StageChoice.Costs::work);
        Function<StageStatement, Written> runner = placed -> statements.write(stage, choice, checked(stage, placed, write), write, afterwards);
        try {
            Written written = estimated.filter(_ -> choice.method() == Method.DELTA)
                    .map(work -> services.colocation().run(statement, work, write, runner))
                    .orElseGet(() -> runner.apply(statement));
            Optional<StageEstimate> work = switch (choice.method()) {
                case DELTA, RECOMPUTE -> estimated;
                case REBUILD -> estimateWith(stage, write.rowsAdded());
                case SURVEY, STREAM, CONVERT, RESTORE -> Optional.empty();
            };
            work.ifPresent(known -> plan.timings().finished(stage, choice, known, written.elapsed(), written.cpu()));
        }
        catch (TrinoException e) {
            boolean wasTooLarge = Failures.hasCode(
                    e,
                    EXCEEDED_LOCAL_MEMORY_LIMIT,
                    EXCEEDED_GLOBAL_MEMORY_LIMIT,
                    CLUSTER_OUT_OF_MEMORY,
                    EXCEEDED_CPU_LIMIT,
                    EXCEEDED_TIME_LIMIT);
            if (wasTooLarge && choice.method() == Method.DELTA) {
                estimated.ifPresent(work -> plan.timings().failed(stage, work));
            }
            throw e;
        }
    }

    private StageStatement checked(Stage stage, StageStatement statement, StageWrite write)
    {
        StageStatement checked = stage.stored().isView() ? plan.expectations().addTo(statement, stage, inputs) : statement;
        if (checked.hasFlags()) {
            write.countFlags();
        }
        return checked;
    }

    private Optional<StageEstimate> estimateWith(Stage stage, long storedRows)
    {
        AssumedInputs built = new AssumedInputs(inputs);
        built.assumeRows(new Input.State(stage.name()), storedRows);
        return stage.estimate(built, ImmutableMap.of());
    }

    private static CompletableFuture<Void> allOf(Collection<CompletableFuture<Void>> futures)
    {
        return CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new));
    }
}
