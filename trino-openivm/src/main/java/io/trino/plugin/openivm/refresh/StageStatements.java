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

import io.openivm.rules.spi.Stage;
import io.openivm.rules.spi.StageStatement;
import io.trino.plugin.openivm.base.Cancellation;
import io.trino.plugin.openivm.base.Failures;
import io.trino.plugin.openivm.client.StatementContext;
import io.trino.plugin.openivm.client.StatementProgress;
import io.trino.plugin.openivm.client.StatementResult;
import io.trino.plugin.openivm.client.TrinoClient;
import io.trino.plugin.openivm.cost.Method;
import io.trino.plugin.openivm.cost.StageChoice;
import io.trino.plugin.openivm.refresh.Progress.RunningStep;
import io.trino.plugin.openivm.view.Grant;
import io.trino.plugin.openivm.view.StageAlias;
import io.trino.plugin.openivm.write.StageWrite;
import io.trino.spi.TrinoException;
import io.trino.spi.classloader.ThreadContextClassLoader;
import io.trino.sql.tree.Query;
import org.apache.iceberg.BaseTable;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

import static io.airlift.concurrent.MoreFutures.getFutureValue;
import static io.trino.plugin.openivm.base.OpenIvmErrorCode.OPENIVM_CONNECTION_FAILED;
import static io.trino.plugin.openivm.base.OpenIvmErrorCode.OPENIVM_STATEMENT_QUEUED;
import static io.trino.spi.StandardErrorCode.ADMINISTRATIVELY_KILLED;
import static io.trino.spi.StandardErrorCode.EXCEEDED_TIME_LIMIT;
import static io.trino.spi.StandardErrorCode.INVALID_SESSION_PROPERTY;
import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;
import static io.trino.spi.StandardErrorCode.QUERY_QUEUE_FULL;
import static io.trino.spi.StandardErrorCode.QUERY_REJECTED;
import static io.trino.spi.StandardErrorCode.USER_CANCELED;
import static io.trino.sql.SqlFormatter.formatSql;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.anyOf;
import static java.util.concurrent.CompletableFuture.runAsync;

/**
 * Runs the statements of one attempt as the view's owner, each as a step of the refresh.
 */
final class StageStatements
{
    private final TrinoClient client;
    private final String catalogName;
    private final Grant grant;
    private final RefreshPlan plan;
    private final Progress progress;
    private final Cancellation cancellation;
    private final Executor executor;
    private final Queue<CompletableFuture<Void>> windingDown = new ConcurrentLinkedQueue<>();

    /**
     * @param cpu waits for the statement's end
     */
    record Written(Duration elapsed, Supplier<Duration> cpu) {}

    StageStatements(TrinoClient client, String catalogName, Grant grant, RefreshPlan plan, Progress progress, Cancellation cancellation, Executor executor)
    {
        this.client = requireNonNull(client, "client is null");
        this.catalogName = requireNonNull(catalogName, "catalogName is null");
        this.grant = requireNonNull(grant, "grant is null");
        this.plan = requireNonNull(plan, "plan is null");
        this.progress = requireNonNull(progress, "progress is null");
        this.cancellation = requireNonNull(cancellation, "cancellation is null");
        this.executor = requireNonNull(executor, "executor is null");
    }

    void allowRead(String stage, BaseTable table)
    {
        grant.allowRead(alias(stage).name(), table);
    }

    /**
     * Returns as soon as the files are written and used, while the statement winds down. If it fails in that, no row is the worse.
     *
     * @param afterwards is part of the step
     */
    Written write(Stage stage, StageChoice choice, StageStatement statement, StageWrite write, Runnable afterwards)
    {
        StageAlias alias = alias(stage.name());
        grant.allowWrite(alias, write);
        String sql = AccessChecks.addTo(statement, stage, plan.compiled(), catalogName).insertInto(alias.in(catalogName));
        StatementContext context = grant.context().withDefaultProperties(statement.sessionProperties());

        RunningStep step = start(stage, choice);
        CompletableFuture<Void> ended = runAsync(() -> execute(stage, context, sql, step), executor);
        getFutureValue(anyOf(write.written(), ended));
        CompletableFuture<Void> woundDown = ended.exceptionally(_ -> null);
        windingDown.add(woundDown);
        afterwards.run();
        Duration elapsed = step.elapsed();
        CompletableFuture<Void> recorded = woundDown.thenRun(() -> step.finish(elapsed));
        windingDown.add(recorded);
        return new Written(elapsed, () -> recorded.thenApply(_ -> step.statement().orElseThrow().cpu()).join());
    }

    /**
     * Waits until the statements that have written their files have ended.
     */
    void awaitEnds()
    {
        windingDown.forEach(CompletableFuture::join);
    }

    Optional<List<Long>> survey(Stage stage, Query query)
    {
        return Optional.of(survey(stage, query, grant.context()).onlyRowOfLongs());
    }

    StageStatement narrow(Stage stage, StageStatement statement)
    {
        return statement.narrowed((query, properties) -> survey(stage, query, grant.context().withDefaultProperties(properties)).onlyColumnOfLongs());
    }

    private StatementResult survey(Stage stage, Query query, StatementContext context)
    {
        RunningStep step = start(stage, StageChoice.of(Method.SURVEY));
        StatementResult result = execute(stage, context, formatSql(query), step);
        step.finish(step.elapsed());
        return result;
    }

    // An earlier statement may hold the only slot of the resource group, or be a step of the same name
    private RunningStep start(Stage stage, StageChoice choice)
    {
        awaitEnds();
        return progress.start(stage.name(), Optional.of(choice));
    }

    private StatementResult execute(Stage stage, StatementContext context, String sql, RunningStep step)
    {
        try (ThreadContextClassLoader _ = new ThreadContextClassLoader(getClass().getClassLoader())) {
            StatementResult result = client.execute(context.withCancellation(cancellation), sql, step::progressed);
            step.progressed(result.statistics());
            return result;
        }
        catch (TrinoException e) {
            // These say nothing about the rows, and a rebuild would fare no better
            if (Failures.hasCode(
                    e,
                    USER_CANCELED,
                    ADMINISTRATIVELY_KILLED,
                    PERMISSION_DENIED,
                    QUERY_QUEUE_FULL,
                    QUERY_REJECTED,
                    INVALID_SESSION_PROPERTY,
                    EXCEEDED_TIME_LIMIT,
                    OPENIVM_STATEMENT_QUEUED,
                    OPENIVM_CONNECTION_FAILED)) {
                throw e;
            }
            String where = "query %s, stage %s".formatted(step.statement().map(StatementProgress::queryId).orElse(null), stage.name());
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
}
