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

import com.google.inject.Inject;
import io.opentelemetry.context.Context;
import io.trino.plugin.openivm.base.Cancellation;
import io.trino.plugin.openivm.source.SourceSnapshots;
import io.trino.plugin.openivm.view.Rights;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import jakarta.annotation.PreDestroy;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.function.Consumer;

import static io.airlift.concurrent.Threads.daemonThreadsNamed;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.Executors.newCachedThreadPool;

/**
 * {@code REFRESH MATERIALIZED VIEW}, which the engine authorizes and then waits for without a thread.
 */
public class RefreshStatement
{
    private final Refresher refresher;
    private final Rights rights;
    private final ExecutorService executor = newCachedThreadPool(daemonThreadsNamed("openivm-refresh-%s"));

    @Inject
    public RefreshStatement(Refresher refresher, Rights rights)
    {
        this.refresher = requireNonNull(refresher, "refresher is null");
        this.rights = requireNonNull(rights, "rights is null");
    }

    @PreDestroy
    public void stop()
    {
        executor.shutdownNow();
    }

    /**
     * Cancelling the future cancels the refresh.
     */
    public CompletableFuture<RefreshResult> start(ConnectorSession session, SchemaTableName view)
    {
        Cancellation cancellation = new Cancellation();
        CompletableFuture<RefreshResult> result = new CompletableFuture<>();
        Consumer<SchemaTableName> upstreamCheck = upstream -> rights.checkCanRefresh(session, upstream);
        RefreshRequest request = new RefreshRequest(session, view, Optional.empty(), Trigger.MANUAL, new SourceSnapshots(), upstreamCheck, cancellation);
        Context.current().wrap(executor).execute(() -> {
            try {
                result.complete(refresher.refresh(request));
            }
            catch (RuntimeException | Error e) {
                result.completeExceptionally(e);
            }
        });
        result.whenComplete((_, _) -> cancellation.cancel());
        return result;
    }
}
