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

import com.google.common.graph.Graph;
import com.google.common.graph.Graphs;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.SchemaTableName;

import java.time.Duration;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import java.util.stream.Stream;

import static com.google.common.graph.Graphs.TransitiveClosureSelfLoopStrategy.ADD_SELF_LOOPS_ALWAYS;
import static com.google.common.util.concurrent.Uninterruptibles.takeUninterruptibly;
import static io.trino.plugin.openivm.base.OpenIvmErrorCode.OPENIVM_INTERNAL_ERROR;
import static io.trino.spi.StandardErrorCode.VIEW_IS_RECURSIVE;
import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

/**
 * Does some work for each view of a graph, as soon as that of the views under it has succeeded.
 */
final class PipelineRun
{
    private static final Comparator<SchemaTableName> BY_NAME = comparing(SchemaTableName::toString);

    private final Agenda agenda;
    private final Executor executor;
    private final Consumer<SchemaTableName> work;

    private final BlockingQueue<Ending> endings = new LinkedBlockingQueue<>();
    private final Map<SchemaTableName, Throwable> failures = new TreeMap<>(BY_NAME);

    private record Ending(SchemaTableName view, Optional<Throwable> failure) {}

    private PipelineRun(Agenda agenda, Executor executor, Consumer<SchemaTableName> work)
    {
        this.agenda = requireNonNull(agenda, "agenda is null");
        this.executor = requireNonNull(executor, "executor is null");
        this.work = requireNonNull(work, "work is null");
    }

    /**
     * Returns when no work is left, and throws then if any failed.
     *
     * @param graph has an edge from each view to those that read it
     */
    static void run(Graph<SchemaTableName> graph, Map<SchemaTableName, Duration> times, int concurrency, Executor executor, Consumer<SchemaTableName> work)
    {
        if (Graphs.hasCycle(graph)) {
            Graph<SchemaTableName> closure = Graphs.transitiveClosure(graph, ADD_SELF_LOOPS_ALWAYS);
            Stream<SchemaTableName> inCycle = graph.nodes().stream()
                    .filter(view -> graph.successors(view).stream().anyMatch(reader -> closure.hasEdgeConnecting(reader, view)));
            throw new TrinoException(VIEW_IS_RECURSIVE, "Materialized views depend on themselves: %s. Replace or drop one of them".formatted(names(inCycle)));
        }
        new PipelineRun(new Agenda(graph, times, concurrency), executor, work).run();
    }

    private void run()
    {
        while (!agenda.isOver()) {
            agenda.start().forEach(this::start);
            Ending ending = takeUninterruptibly(endings);
            ending.failure().ifPresent(failure -> failures.put(ending.view(), failure));
            agenda.end(ending.view(), ending.failure().isEmpty());
        }
        if (!failures.isEmpty()) {
            throw failure();
        }
    }

    private void start(SchemaTableName view)
    {
        try {
            executor.execute(() -> endings.add(attempt(view)));
        }
        catch (RejectedExecutionException e) {
            endings.add(new Ending(view, Optional.of(e)));
        }
    }

    private Ending attempt(SchemaTableName view)
    {
        try {
            work.accept(view);
            return new Ending(view, Optional.empty());
        }
        catch (Throwable e) {
            return new Ending(view, Optional.of(e));
        }
    }

    private TrinoException failure()
    {
        Throwable first = failures.values().iterator().next();
        String message = failures.values().stream().map(Throwable::getMessage).distinct().collect(joining("\n"));
        String skipped = names(agenda.unfinished().stream().filter(view -> !failures.containsKey(view)));
        if (!skipped.isEmpty()) {
            message += "\nNot refreshed as a result: " + skipped;
        }
        return first instanceof TrinoException known
                ? new TrinoException(known::getErrorCode, message, first)
                : new TrinoException(OPENIVM_INTERNAL_ERROR, message, first);
    }

    private static String names(Stream<SchemaTableName> views)
    {
        return views.sorted(BY_NAME).map(SchemaTableName::toString).collect(joining(", "));
    }
}
