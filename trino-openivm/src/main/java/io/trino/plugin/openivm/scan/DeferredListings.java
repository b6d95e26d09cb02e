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
package io.trino.plugin.openivm.scan;

import com.google.common.cache.CacheBuilder;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ListMultimap;
import com.google.inject.Inject;
import io.trino.spi.Node;
import io.trino.spi.NodeManager;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.predicate.TupleDomain;

import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.IntStream;

import static com.google.common.base.Preconditions.checkState;
import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.Objects.requireNonNull;

/**
 * Trino wants the splits of a scan within its join's task before the keys are known. Where the coordinator is the only worker,
 * the task lists them itself once it has the keys, and so can prune files and use indexes as the coordinator would.
 */
public class DeferredListings
{
    private static final long ROWS_PER_PART = 100_000;

    private final Node node;
    private final NodeManager nodes;
    // A query that is cancelled while it starts may add one after its release
    private final Map<String, Listing> listings = CacheBuilder.newBuilder().expireAfterAccess(Duration.ofDays(1)).<String, Listing>build().asMap();

    @Inject
    public DeferredListings(Node node, NodeManager nodes)
    {
        this.node = requireNonNull(node, "node is null");
        this.nodes = requireNonNull(nodes, "nodes is null");
    }

    public boolean arePossible()
    {
        return nodes.getWorkerNodes().stream().map(Node::getNodeIdentifier).toList().equals(ImmutableList.of(node.getNodeIdentifier()));
    }

    /**
     * @param rows of the table
     * @param lister is given the dynamic filter
     */
    List<ConnectorSplit> defer(String queryId, long rows, Function<TupleDomain<ColumnHandle>, List<ConnectorSplit>> lister)
    {
        String id = UUID.randomUUID().toString();
        listings.put(id, new Listing(queryId, lister));
        int parts = Math.clamp(rows / ROWS_PER_PART, 1, Runtime.getRuntime().availableProcessors());
        return IntStream.range(0, parts).mapToObj(part -> new DeferredSplit(id, part, node.getHostAndPort())).collect(toImmutableList());
    }

    Iterator<ConnectorSplit> resolve(DeferredSplit split, TupleDomain<ColumnHandle> dynamicFilter)
    {
        Listing listing = listings.get(split.listing());
        checkState(listing != null, "The query has ended, or is that of another node");
        return IntStream.iterate(0, index -> index + 1)
                .mapToObj(index -> listing.take(split.part(), index, dynamicFilter))
                .takeWhile(Optional::isPresent)
                .map(Optional::orElseThrow)
                .iterator();
    }

    public void release(String queryId)
    {
        listings.values().removeIf(listing -> listing.queryId.equals(queryId));
    }

    private static final class Listing
    {
        private final String queryId;
        private final Function<TupleDomain<ColumnHandle>, List<ConnectorSplit>> lister;
        // A part that is run again must get the same splits
        private final ListMultimap<Integer, ConnectorSplit> taken = ArrayListMultimap.create();
        private Iterator<ConnectorSplit> splits;

        Listing(String queryId, Function<TupleDomain<ColumnHandle>, List<ConnectorSplit>> lister)
        {
            this.queryId = queryId;
            this.lister = lister;
        }

        // All parts must share one list, whichever filter and indexes each would find
        synchronized Optional<ConnectorSplit> take(int part, int index, TupleDomain<ColumnHandle> dynamicFilter)
        {
            if (splits == null) {
                splits = lister.apply(dynamicFilter).iterator();
            }
            List<ConnectorSplit> ofPart = taken.get(part);
            if (index == ofPart.size() && splits.hasNext()) {
                ofPart.add(splits.next());
            }
            return index < ofPart.size() ? Optional.of(ofPart.get(index)) : Optional.empty();
        }
    }
}
