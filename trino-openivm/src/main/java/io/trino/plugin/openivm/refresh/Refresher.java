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

import com.google.common.collect.ImmutableSet;
import com.google.inject.Inject;
import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import io.openivm.state.commit.LostRaceException;
import io.openivm.state.record.StoredView;
import io.trino.plugin.openivm.base.Failures;
import io.trino.plugin.openivm.storage.StageTables;
import io.trino.plugin.openivm.view.MaterializedView;
import io.trino.plugin.openivm.view.ViewCatalog;
import io.trino.plugin.openivm.view.ViewCatalogFactory;
import io.trino.plugin.openivm.view.ViewDirectory;
import io.trino.plugin.openivm.view.ViewGraph;
import io.trino.spi.TrinoException;
import io.trino.spi.classloader.ThreadContextClassLoader;
import io.trino.spi.connector.SchemaTableName;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import java.util.function.Supplier;

import static io.trino.plugin.openivm.base.OpenIvmErrorCode.OPENIVM_CONCURRENT_CHANGE;
import static io.trino.plugin.openivm.base.OpenIvmErrorCode.OPENIVM_INTERNAL_ERROR;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static java.util.Objects.requireNonNull;

/**
 * Refreshes one view. When it returns, the view reflects the snapshots of the request, or later ones.
 */
public class Refresher
{
    private static final int MAX_ATTEMPTS = 10;
    private static final int MAX_NODE_FAILURES = 3;
    private static final Duration NODE_FAILURE_DELAY = Duration.ofSeconds(1);
    private static final Duration MAX_RACE_DELAY = Duration.ofMillis(250);

    private final ViewCatalogFactory catalogs;
    private final RefreshAttempts attempts;
    private final Set<RefreshListener> listeners;
    private final ViewLocks locks;
    private final ViewDirectory directory;

    @Inject
    public Refresher(ViewCatalogFactory catalogs, RefreshAttempts attempts, Set<RefreshListener> listeners, ViewLocks locks, ViewDirectory directory)
    {
        this.catalogs = requireNonNull(catalogs, "catalogs is null");
        this.attempts = requireNonNull(attempts, "attempts is null");
        this.listeners = ImmutableSet.copyOf(listeners);
        this.locks = requireNonNull(locks, "locks is null");
        this.directory = requireNonNull(directory, "directory is null");
    }

    /**
     * Blocks until the refresh has ended, after any other of the same view in this process.
     *
     * @throws TrinoException that names the view, and that the user of the request's session may see
     */
    public RefreshResult refresh(RefreshRequest request)
    {
        try (ThreadContextClassLoader _ = new ThreadContextClassLoader(getClass().getClassLoader())) {
            // A caller who owned the view a moment ago loads it only once
            String owner = directory.find(request.view())
                    .map(ViewDirectory.Entry::owner)
                    .filter(request.session().getUser()::equals)
                    .orElseGet(() -> catalogs.open(request.session()).get(request.view()).owner());
            return refreshAs(request, owner, (_, view) -> view);
        }
    }

    /**
     * Refreshes the view as an edit would leave it, and commits the edit together with the rows or not at all.
     *
     * @param expectedOwner the view's after the edit, as far as is known
     */
    public RefreshResult refreshAs(RefreshRequest request, String expectedOwner, BiFunction<ViewCatalog, MaterializedView, MaterializedView> edit)
    {
        try (ThreadContextClassLoader _ = new ThreadContextClassLoader(getClass().getClassLoader())) {
            String action = "Cannot refresh materialized view " + request.view();
            Progress progress = new Progress(listeners, request);
            AtomicReference<String> owner = new AtomicReference<>(expectedOwner);
            try {
                Supplier<RefreshAttempts.Outcome> refresh = () -> refreshWithRetries(request, owner, edit, progress);
                RefreshAttempts.Outcome outcome = locks.withLock(request.view(), request.cancellation(), refresh);
                return progress.finished(outcome.decision(), outcome.rowsAdded(), outcome.rowsRemoved());
            }
            catch (StatementFailedException e) {
                TrinoException redacted = Failures.explain(action, e.redacted());
                StatementFailedException detailed = new StatementFailedException(Failures.explain(action, e).getMessage(), redacted.getMessage(), e);
                progress.failed(detailed);
                throw request.session().getUser().equals(owner.get()) ? detailed : redacted;
            }
            catch (RuntimeException e) {
                throw failed(progress, Failures.explain(action, e));
            }
            catch (StackOverflowError e) {
                throw failed(progress, new TrinoException(NOT_SUPPORTED, action + ": Its query is nested too deeply. Split it into several views", e));
            }
            catch (Error e) {
                throw failed(progress, new TrinoException(OPENIVM_INTERNAL_ERROR, action + ": " + e, e));
            }
        }
    }

    private static TrinoException failed(Progress progress, TrinoException failure)
    {
        progress.failed(failure);
        return failure;
    }

    private RefreshAttempts.Outcome refreshWithRetries(
            RefreshRequest request,
            AtomicReference<String> owner,
            BiFunction<ViewCatalog, MaterializedView, MaterializedView> edit,
            Progress progress)
    {
        RetryPolicy<Optional<RefreshAttempts.Outcome>> afterRaces = RetryPolicy.<Optional<RefreshAttempts.Outcome>>builder()
                .handleIf((outcome, failure) -> failure == null && outcome.isEmpty())
                .withMaxAttempts(MAX_ATTEMPTS)
                .withDelay(Duration.ofMillis(1), MAX_RACE_DELAY)
                .build();
        RetryPolicy<Optional<RefreshAttempts.Outcome>> afterNodeFailures = RetryPolicy.<Optional<RefreshAttempts.Outcome>>builder()
                .handleIf((_, failure) -> failure instanceof StatementFailedException statement && statement.isNodeFailure())
                .withMaxRetries(MAX_NODE_FAILURES)
                .withBackoff(NODE_FAILURE_DELAY, NODE_FAILURE_DELAY.multipliedBy(MAX_NODE_FAILURES))
                .build();
        return Failsafe.with(afterRaces, afterNodeFailures)
                .get(() -> attempt(request, owner, edit, progress))
                .orElseThrow(() -> new TrinoException(
                        OPENIVM_CONCURRENT_CHANGE,
                        "It was changed by others during each of %s attempts. Refresh it again".formatted(MAX_ATTEMPTS)));
    }

    // Empty if the view or one under it has changed meanwhile
    private Optional<RefreshAttempts.Outcome> attempt(
            RefreshRequest request,
            AtomicReference<String> owner,
            BiFunction<ViewCatalog, MaterializedView, MaterializedView> edit,
            Progress progress)
    {
        request.cancellation().throwIfCancelled();
        ViewCatalog catalog = catalogs.openAs(owner.get());
        MaterializedView view = edit.apply(catalog, catalog.get(request.view()));
        if (!owner.getAndSet(view.owner()).equals(view.owner())) {
            return Optional.empty();
        }
        progress.loaded(catalog, view);
        CompletableFuture<Void> listed = CompletableFuture.runAsync(() -> directory.keepListed(catalog, view.name()), Thread::startVirtualThread);
        try {
            Optional<RefreshAttempts.Outcome> outcome = attempts.attempt(catalog, view, request, progress, () -> refreshEmptyUpstream(catalog, view, request));
            outcome.ifPresent(done -> request.snapshots().refreshed(view.stored().table(), done.snapshotId()));
            return outcome;
        }
        catch (RuntimeException e) {
            // Whatever broke, it does not matter if the view has been refreshed, replaced or dropped meanwhile
            if (request.cancellation().isCancelled() || !(hasChanged(view, e) || e instanceof LostRaceException)) {
                throw e;
            }
            return Optional.empty();
        }
        finally {
            listed.join();
        }
    }

    private boolean hasChanged(MaterializedView view, RuntimeException failure)
    {
        try {
            ViewCatalog catalog = catalogs.openAs(view.owner());
            Optional<StoredView> now = catalog.find(view.name()).map(MaterializedView::stored).filter(stored -> stored.uuid().equals(view.stored().uuid()));
            if (now.isEmpty()) {
                dropLeftoverState(catalog, view);
            }
            return now.map(stored -> stored.record().generation() != view.stored().record().generation()).orElse(true);
        }
        catch (RuntimeException e) {
            failure.addSuppressed(e);
            return false;
        }
    }

    /**
     * A refresh may create state tables after a drop has listed them, and nothing else would find them.
     */
    private static void dropLeftoverState(ViewCatalog catalog, MaterializedView view)
    {
        String schema = view.name().getSchemaName();
        String uuid = view.stored().uuid();
        boolean renamed = catalog.list(Optional.of(schema)).stream()
                .flatMap(name -> catalog.table(name).stream())
                .anyMatch(table -> table.uuid().toString().equals(uuid));
        if (!renamed) {
            StageTables.stateTables(catalog.session(), catalog.iceberg(), schema, uuid).forEach(table -> catalog.iceberg().dropTable(catalog.session(), table));
        }
    }

    private boolean refreshEmptyUpstream(ViewCatalog catalog, MaterializedView view, RefreshRequest request)
    {
        List<SchemaTableName> empty = ViewGraph.upstream(catalog, view.definition()).stream()
                .filter(upstream -> catalog.get(upstream).frontier().isEmpty())
                .toList();
        if (empty.isEmpty()) {
            return false;
        }
        ViewGraph.checkNoCycle(catalog, view.name(), view.definition());
        empty.forEach(request.upstreamCheck());
        for (SchemaTableName upstream : empty) {
            try {
                refresh(request.forUpstream(upstream));
            }
            catch (StatementFailedException e) {
                throw catalog.get(upstream).owner().equals(view.owner()) ? e : e.redacted();
            }
        }
        return true;
    }
}
