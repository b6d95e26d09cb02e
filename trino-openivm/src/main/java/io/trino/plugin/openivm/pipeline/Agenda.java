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

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import com.google.common.graph.Graph;
import com.google.common.graph.Traverser;
import io.trino.spi.connector.SchemaTableName;

import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;

import static java.util.Comparator.comparingDouble;
import static java.util.Objects.requireNonNull;

/**
 * Which view of a graph to start next. Of those whose inputs are done, it is the one at the head of the longest path.
 * But long views do not take every slot while a much shorter one is ready. Not thread-safe.
 */
final class Agenda
{
    private static final int TIMES_SHORTER = 4;

    private final Graph<SchemaTableName> graph;
    private final int slots;
    private final Map<SchemaTableName, Double> times;
    private final Map<SchemaTableName, Double> paths = new HashMap<>();

    private final NavigableSet<SchemaTableName> ready;
    private final Set<SchemaTableName> running = new HashSet<>();
    private final Set<SchemaTableName> succeeded = new HashSet<>();

    /**
     * @param graph has an edge from each view to those that read it, and no cycle
     * @param knownTimes a view without one is taken to be average
     */
    Agenda(Graph<SchemaTableName> graph, Map<SchemaTableName, Duration> knownTimes, int slots)
    {
        this.graph = requireNonNull(graph, "graph is null");
        this.slots = slots;
        Map<SchemaTableName, Double> known = Maps.transformValues(knownTimes, time -> Math.max(1.0, time.toMillis()));
        double average = known.values().stream().mapToDouble(Double::doubleValue).average().orElse(1);
        this.times = Maps.toMap(graph.nodes(), view -> known.getOrDefault(view, average));

        for (SchemaTableName view : Traverser.forGraph(graph).depthFirstPostOrder(graph.nodes())) {
            paths.put(view, times.get(view) + graph.successors(view).stream().mapToDouble(paths::get).max().orElse(0));
        }
        Comparator<SchemaTableName> longestFirst = comparingDouble(view -> -paths.get(view));
        this.ready = new TreeSet<>(longestFirst.thenComparing(SchemaTableName::getSchemaName).thenComparing(SchemaTableName::getTableName));
        addReady(graph.nodes());
    }

    /**
     * Gives a slot to each view that is to start now.
     */
    List<SchemaTableName> start()
    {
        ImmutableList.Builder<SchemaTableName> started = ImmutableList.builder();
        while (running.size() < slots && !ready.isEmpty()) {
            SchemaTableName view = next();
            ready.remove(view);
            running.add(view);
            started.add(view);
        }
        return started.build();
    }

    void end(SchemaTableName view, boolean success)
    {
        running.remove(view);
        if (success) {
            succeeded.add(view);
            addReady(graph.successors(view));
        }
    }

    boolean isOver()
    {
        return running.isEmpty() && ready.isEmpty();
    }

    Set<SchemaTableName> unfinished()
    {
        return Sets.difference(graph.nodes(), succeeded);
    }

    // A view becomes ready only when another frees a slot, so none has to be kept idle for short ones
    private SchemaTableName next()
    {
        SchemaTableName first = ready.first();
        if (running.isEmpty() || running.size() < slots - 1) {
            return first;
        }
        double soonestFree = running.stream().mapToDouble(times::get).reduce(times.get(first), Math::min);
        return ready.stream().filter(view -> times.get(view) * TIMES_SHORTER <= soonestFree).findFirst().orElse(first);
    }

    private void addReady(Set<SchemaTableName> views)
    {
        views.stream().filter(view -> succeeded.containsAll(graph.predecessors(view))).forEach(ready::add);
    }
}
