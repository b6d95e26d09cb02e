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

import com.google.common.collect.Maps;
import com.google.inject.Inject;
import io.openivm.state.commit.LostRaceException;
import io.openivm.state.commit.ViewCommits;
import io.openivm.state.diff.SnapshotDiffs;
import io.openivm.state.record.Frontier;
import io.openivm.state.record.StoredView;
import io.openivm.state.record.ViewRecord;
import io.trino.plugin.openivm.base.Failures;
import io.trino.plugin.openivm.client.TrinoClient;
import io.trino.plugin.openivm.index.Indexes;
import io.trino.plugin.openivm.plan.CompiledView;
import io.trino.plugin.openivm.plan.PlanCache;
import io.trino.plugin.openivm.source.Inspection;
import io.trino.plugin.openivm.source.Inspector;
import io.trino.plugin.openivm.source.ReasonCode;
import io.trino.plugin.openivm.storage.Colocation;
import io.trino.plugin.openivm.storage.StageLayouts;
import io.trino.plugin.openivm.storage.StageTables;
import io.trino.plugin.openivm.view.Grant;
import io.trino.plugin.openivm.view.Grants;
import io.trino.plugin.openivm.view.MaterializedView;
import io.trino.plugin.openivm.view.RefreshMode;
import io.trino.plugin.openivm.view.SourceRetention;
import io.trino.plugin.openivm.view.ViewCatalog;
import io.trino.plugin.openivm.view.ViewOptions;
import io.trino.plugin.openivm.write.StageWrite;
import io.trino.spi.TrinoException;
import jakarta.annotation.PreDestroy;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

import static io.airlift.concurrent.Threads.daemonThreadsNamed;
import static io.trino.plugin.openivm.base.OpenIvmErrorCode.OPENIVM_EXPECTATION_FAILED;
import static io.trino.plugin.openivm.base.OpenIvmErrorCode.OPENIVM_NOT_INCREMENTAL;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.Executors.newCachedThreadPool;

/**
 * Makes one attempt to refresh a view, from the record that it was loaded with.
 */
public class RefreshAttempts
{
    private final Inspector inspector;
    private final PlanCache plans;
    private final RefreshPlanner planner;
    private final Grants grants;
    private final Indexes indexes;
    private final Frontiers frontiers;
    private final SourceRetention retention;
    private final ExecutorService executor = newCachedThreadPool(daemonThreadsNamed("openivm-stage-%s"));
    private final StageRunner.Services services;

    record Outcome(Decision decision, long snapshotId, long rowsAdded, long rowsRemoved) {}

    @Inject
    public RefreshAttempts(
            Inspector inspector,
            PlanCache plans,
            RefreshPlanner planner,
            Grants grants,
            Indexes indexes,
            Frontiers frontiers,
            SourceRetention retention,
            TrinoClient client,
            StageLayouts layouts,
            StageTables tables,
            SnapshotDiffs diffs,
            Colocation colocation)
    {
        this.inspector = requireNonNull(inspector, "inspector is null");
        this.plans = requireNonNull(plans, "plans is null");
        this.planner = requireNonNull(planner, "planner is null");
        this.grants = requireNonNull(grants, "grants is null");
        this.indexes = requireNonNull(indexes, "indexes is null");
        this.frontiers = requireNonNull(frontiers, "frontiers is null");
        this.retention = requireNonNull(retention, "retention is null");
        this.services = new StageRunner.Services(client, layouts, tables, diffs, colocation, executor);
    }

    @PreDestroy
    public void stop()
    {
        executor.shutdownNow();
    }

    /**
     * @param catalog as the view's owner
     * @param refreshUpstream refreshes the views under this one that have no rows, and says whether there were any
     * @return empty if tables have changed since they were loaded, or an index was lost, so that another attempt is needed
     * @throws LostRaceException if the record has changed
     */
    Optional<Outcome> attempt(ViewCatalog catalog, MaterializedView view, RefreshRequest request, Progress progress, BooleanSupplier refreshUpstream)
    {
        boolean forced = request.mode().equals(Optional.of(RefreshMode.FULL));
        Inspection inspection = inspector.inspect(catalog, view, request.snapshots(), request.cancellation());
        if (!forced && request.thaw().isEmpty() && !inspection.mayHaveChanged() && frontiers.isFromThisRelease(view.frontier().orElseThrow())) {
            return Optional.of(catchUp(inspection, progress));
        }
        if (refreshUpstream.getAsBoolean()) {
            return Optional.empty();
        }

        try (Grant grant = grants.open(view.name(), view.definition(), request.cancellation());
                Indexes.Attempt usedIndexes = indexes.allow(grant, view.name())) {
            CompiledView compiled = forced ? plans.compile(catalog, grant, view.definition()) : plans.get(catalog, grant, view.definition());
            RefreshMode mode = request.mode().orElse(view.options().refreshMode());
            RefreshPlan plan = planner.plan(catalog, inspection, compiled, mode, request.snapshots(), request.thaw());
            boolean mayRebuild = !request.mode().equals(Optional.of(RefreshMode.INCREMENTAL)) || view.frontier().isEmpty();
            if (plan.obstacle().isPresent() && !mayRebuild) {
                throw new TrinoException(OPENIVM_NOT_INCREMENTAL, "It needs a full refresh (%s): %s. Refresh it with mode => 'auto' or 'full'"
                        .formatted(plan.obstacle().get().code().code(), plan.obstacle().get().reason()));
            }
            try {
                return Optional.of(run(catalog, grant, plan, inspection.staleSince(), progress));
            }
            catch (StatementFailedException e) {
                if (usedIndexes.discardIfAtFault(e)) {
                    return Optional.empty();
                }
                if (!plan.usesEarlierRows() || !mayRebuild || e.isNodeFailure()) {
                    throw e;
                }
                Decision decision = Decision.full(ReasonCode.INCREMENTAL_FAILED, "The delta plan failed with " + e.redacted().getMessage());
                try {
                    RefreshPlan rebuild = planner.rebuild(catalog, inspection, compiled, decision, request.snapshots(), request.thaw());
                    return Optional.of(run(catalog, grant, rebuild, inspection.staleSince(), progress));
                }
                catch (RuntimeException second) {
                    boolean isNoFault = request.cancellation().isCancelled() || second instanceof LostRaceException
                            || (second instanceof TrinoException known && Failures.hasCode(known, OPENIVM_EXPECTATION_FAILED));
                    throw isNoFault ? second : e.withFailedRebuild(second);
                }
            }
        }
    }

    private Outcome catchUp(Inspection inspection, Progress progress)
    {
        MaterializedView view = inspection.view();
        Optional<Frontier> moved = Frontiers.caughtUp(inspection);
        ViewRecord record = moved.map(frontier -> commit(progress, () -> ViewCommits.advance(view.stored(), frontier))).orElse(view.stored().record());
        retainSources(view, moved.or(view::frontier).orElseThrow());
        Decision decision = moved.filter(frontier -> !frontier.sources().equals(view.frontier().orElseThrow().sources())).isPresent()
                ? Decision.noop(ReasonCode.COMPACTION, "Sources have new snapshots with the same rows")
                : Decision.noop(ReasonCode.UP_TO_DATE, Decision.UP_TO_DATE);
        return new Outcome(decision, record.snapshot().id(), 0, 0);
    }

    Outcome run(ViewCatalog catalog, Grant grant, RefreshPlan plan, Instant staleSince, Progress progress)
    {
        try (StageRunner runner = new StageRunner(services, catalog, grant, plan, progress)) {
            return finish(catalog, grant, plan, runner.run(), staleSince, progress);
        }
    }

    private Outcome finish(ViewCatalog catalog, Grant grant, RefreshPlan plan, StageRunner.Outcome outcome, Instant staleSince, Progress progress)
    {
        StoredView view = plan.view().stored();
        Frontier frontier = frontiers.after(plan, plan.inputs(catalog.name()), outcome.states());
        long storedRows = Math.max(view.record().snapshot().rows(), 0);

        Optional<StageWrite> write = outcome.viewWrite();
        write.ifPresent(rows -> checkExpectations(plan.view().options(), rows, progress));
        ViewRecord record = commit(progress, () -> {
            grant.context().cancellation().throwIfCancelled();
            return write.map(rows -> ViewCommits.refresh(view, rows.result(), frontier, staleSince)).orElseGet(() -> ViewCommits.advance(view, frontier));
        });
        view.proposal().ifPresent(replacement -> retention.release(new MaterializedView(plan.view().name(), replacement.committed())));
        retainSources(plan.view(), frontier);
        long rowsRemoved = write.map(rows -> rows.isUpdate() ? rows.rowsRemoved() : storedRows).orElse(0L);
        return new Outcome(outcome.decision(), record.snapshot().id(), write.map(StageWrite::rowsAdded).orElse(0L), rowsRemoved);
    }

    private static void checkExpectations(ViewOptions options, StageWrite write, Progress progress)
    {
        Map<String, Long> violations = Maps.toMap(options.expectations(), expectation -> write.flaggedRows(options.expectations().indexOf(expectation)));
        progress.checked(violations);
        List<String> violated = violations.entrySet().stream()
                .filter(count -> count.getValue() > 0)
                .map(count -> describeViolations(count.getKey(), count.getValue()))
                .toList();
        if (options.failsOnViolation() && !violated.isEmpty()) {
            write.discard();
            throw new TrinoException(
                    OPENIVM_EXPECTATION_FAILED,
                    String.join("; ", violated) + ". Nothing was committed. Correct the sources, or set on_violation = 'warn'");
        }
    }

    private static String describeViolations(String expectation, long rows)
    {
        return "%s added %s the expectation %s".formatted(rows, rows == 1 ? "row violates" : "rows violate", expectation);
    }

    private void retainSources(MaterializedView view, Frontier frontier)
    {
        view.options().retainSources().ifPresent(duration -> retention.retain(view, frontier, duration));
    }

    private static ViewRecord commit(Progress progress, Supplier<ViewRecord> commit)
    {
        Progress.RunningStep step = progress.start(RefreshResult.COMMIT_STEP, Optional.empty());
        ViewRecord record = commit.get();
        step.finish(step.elapsed());
        return record;
    }
}
