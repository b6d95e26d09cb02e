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

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.graph.Graphs.TransitiveClosureSelfLoopStrategy.ADD_SELF_LOOPS_ALWAYS;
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

    private final Graph<SchemaTableName> graph;
    private final Executor executor;
    private final Consumer<SchemaTableName> work;

    private final Map<SchemaTableName, CompletableFuture<Boolean>> succeeded = new HashMap<>();
    private final Map<SchemaTableName, RuntimeException> failures = new ConcurrentSkipListMap<>(BY_NAME);

    private PipelineRun(Graph<SchemaTableName> graph, Executor executor, Consumer<SchemaTableName> work)
    {
        this.graph = requireNonNull(graph, "graph is null");
        this.executor = requireNonNull(executor, "executor is null");
        this.work = requireNonNull(work, "work is null");
    }

    /**
     * Returns when no work is left, and throws then if any failed.
     *
     * @param graph has an edge from each view to those that read it
     */
    static void run(Graph<SchemaTableName> graph, Executor executor, Consumer<SchemaTableName> work)
    {
        if (Graphs.hasCycle(graph)) {
            Graph<SchemaTableName> closure = Graphs.transitiveClosure(graph, ADD_SELF_LOOPS_ALWAYS);
            Stream<SchemaTableName> inCycle = graph.nodes().stream()
                    .filter(view -> graph.successors(view).stream().anyMatch(reader -> closure.hasEdgeConnecting(reader, view)));
            throw new TrinoException(VIEW_IS_RECURSIVE, "Materialized views depend on themselves: %s. Replace or drop one of them".formatted(names(inCycle)));
        }
        new PipelineRun(graph, executor, work).run();
    }

    private void run()
    {
        // Where not all can start, those that the most views wait for go first
        graph.nodes().stream()
                .sorted(Comparator.<SchemaTableName>comparingInt(view -> -Graphs.reachableNodes(graph, view).size()).thenComparing(BY_NAME))
                .forEach(this::start);
        CompletableFuture.allOf(succeeded.values().toArray(CompletableFuture<?>[]::new)).join();
        if (!failures.isEmpty()) {
            throw failure();
        }
    }

    // A view reaches more views than any that reads it, so those under it have been started
    private void start(SchemaTableName view)
    {
        List<CompletableFuture<Boolean>> upstream = graph.predecessors(view).stream().map(succeeded::get).collect(toImmutableList());
        succeeded.put(view, CompletableFuture.allOf(upstream.toArray(CompletableFuture<?>[]::new))
                .thenApplyAsync(_ -> upstream.stream().allMatch(CompletableFuture::join) && attempt(view), executor));
    }

    private boolean attempt(SchemaTableName view)
    {
        try {
            work.accept(view);
            return true;
        }
        catch (RuntimeException e) {
            failures.put(view, e);
            return false;
        }
    }

    private TrinoException failure()
    {
        RuntimeException first = failures.values().iterator().next();
        String message = failures.values().stream().map(Throwable::getMessage).distinct().collect(joining("\n"));
        String skipped = names(graph.nodes().stream().filter(view -> !succeeded.get(view).join() && !failures.containsKey(view)));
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
