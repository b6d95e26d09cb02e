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
package io.trino.plugin.openivm.pipeline;

import com.google.inject.Inject;
import io.opentelemetry.context.Context;
import io.trino.plugin.openivm.base.BackgroundConfig;
import io.trino.spi.connector.SchemaTableName;
import jakarta.annotation.PreDestroy;

import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.function.Consumer;

import static com.google.common.collect.Iterables.getOnlyElement;
import static io.airlift.concurrent.Threads.daemonThreadsNamed;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.Executors.newCachedThreadPool;

/**
 * Runs work on several views in dependency order, on independent views at once.
 */
public class Pipelines
{
    private final RefreshTimes times;
    private final int concurrency;
    private final ExecutorService executor = newCachedThreadPool(daemonThreadsNamed("openivm-pipeline-%s"));

    @Inject
    public Pipelines(RefreshTimes times, BackgroundConfig config)
    {
        this.times = requireNonNull(times, "times is null");
        this.concurrency = config.getMaxPipelineConcurrency();
    }

    @PreDestroy
    public void stop()
    {
        executor.shutdown();
    }

    /**
     * A failure stops only the views above the one that failed, and is thrown when the others are done.
     */
    public void run(Lineage lineage, Set<SchemaTableName> views, Consumer<SchemaTableName> work)
    {
        if (views.size() == 1) {
            work.accept(getOnlyElement(views));
            return;
        }
        PipelineRun.run(lineage.graph(views), times.of(views), concurrency, Context.current().wrap(executor), work);
    }
}
