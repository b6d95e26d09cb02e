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
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import com.google.common.graph.Graph;
import com.google.common.graph.GraphBuilder;
import com.google.common.graph.Graphs;
import com.google.common.graph.MutableGraph;
import com.google.common.graph.Traverser;
import io.airlift.log.Logger;
import io.trino.plugin.openivm.view.ViewCatalog;
import io.trino.plugin.openivm.view.ViewGraph;
import io.trino.spi.connector.SchemaTableName;

import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

import static java.util.Objects.requireNonNull;

/**
 * Which materialized views read which, at one moment. Not thread-safe.
 */
public final class Lineage
{
    private static final Logger log = Logger.get(Lineage.class);

    private final ViewCatalog catalog;
    private final Map<SchemaTableName, Inputs> inputs = new HashMap<>();

    private record Inputs(Set<SchemaTableName> all, Set<SchemaTableName> views) {}

    public Lineage(ViewCatalog catalog)
    {
        this.catalog = requireNonNull(catalog, "catalog is null");
    }

    /**
     * The views that are refreshed with one.
     *
     * @param candidates the views among which to look for those downstream
     */
    public Set<SchemaTableName> cascade(SchemaTableName view, Cascade cascade, Supplier<Set<SchemaTableName>> candidates)
    {
        return switch (cascade) {
            case NONE -> ImmutableSet.of(view);
            case UPSTREAM -> withUpstream(ImmutableSet.of(view));
            case DOWNSTREAM -> withSiblings(view, withDownstream(view, candidates.get()));
            case BOTH -> withUpstream(withDownstream(view, candidates.get()));
        };
    }

    public Set<SchemaTableName> withUpstream(Set<SchemaTableName> views)
    {
        return ImmutableSet.copyOf(Traverser.<SchemaTableName>forGraph(this::upstream).breadthFirst(views));
    }

    /**
     * The views under one, at any depth, each before those that read it.
     */
    public List<SchemaTableName> under(SchemaTableName view)
    {
        return ImmutableList.copyOf(Traverser.<SchemaTableName>forGraph(this::upstream).depthFirstPostOrder(upstream(view)));
    }

    /**
     * The tables and views of any kind that a view reads, itself or through ordinary views.
     */
    public Set<SchemaTableName> reads(SchemaTableName view)
    {
        return inputs(view).all();
    }

    /**
     * Has an edge from each of the views to those of them that read it.
     */
    Graph<SchemaTableName> graph(Set<SchemaTableName> views)
    {
        MutableGraph<SchemaTableName> graph = GraphBuilder.directed().allowsSelfLoops(true).build();
        for (SchemaTableName view : views) {
            graph.addNode(view);
            Sets.intersection(upstream(view), views).forEach(source -> graph.putEdge(source, view));
        }
        return graph;
    }

    private Set<SchemaTableName> withDownstream(SchemaTableName view, Set<SchemaTableName> candidates)
    {
        return Graphs.reachableNodes(graph(Sets.union(candidates, ImmutableSet.of(view))), view);
    }

    // Another path from one of the view's inputs comes along, or a view downstream would join two moments of that input
    private Set<SchemaTableName> withSiblings(SchemaTableName view, Set<SchemaTableName> downstream)
    {
        Set<SchemaTableName> others = Sets.difference(withUpstream(downstream), Sets.union(downstream, withUpstream(ImmutableSet.of(view))));
        return Sets.union(downstream, Sets.filter(others, other -> withUpstream(ImmutableSet.of(other)).stream()
                .anyMatch(reader -> !Collections.disjoint(inputs(reader).all(), inputs(view).all())))).immutableCopy();
    }

    private Set<SchemaTableName> upstream(SchemaTableName view)
    {
        return inputs(view).views();
    }

    private Inputs inputs(SchemaTableName view)
    {
        return inputs.computeIfAbsent(view, _ -> {
            try {
                Set<SchemaTableName> all = catalog.find(view).map(found -> ViewGraph.inputs(catalog, found.definition())).orElse(ImmutableSet.of());
                return new Inputs(all, ViewGraph.viewsAmong(catalog, all));
            }
            catch (RuntimeException e) {
                // It must not stop views that have nothing to do with it. Its own refresh reports the error
                log.debug(e, "Cannot tell what materialized view %s reads", view);
                return new Inputs(ImmutableSet.of(), ImmutableSet.of());
            }
        });
    }
}
