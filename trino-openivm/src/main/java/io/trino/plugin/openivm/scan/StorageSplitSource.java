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

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterators;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.connector.DynamicFilterSnapshot;

import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.function.Function;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.supplyAsync;

/**
 * Plans its files when it is first asked, which is once the dynamic filters have arrived.
 */
final class StorageSplitSource
        implements ConnectorSplitSource
{
    private final Function<DynamicFilterSnapshot, Iterator<ConnectorSplit>> planner;
    private final long dynamicFilterWaitMillis;
    private final ExecutorService executor;
    private Iterator<ConnectorSplit> splits;
    private volatile boolean finished;

    StorageSplitSource(Function<DynamicFilterSnapshot, Iterator<ConnectorSplit>> planner, long dynamicFilterWaitMillis, ExecutorService executor)
    {
        this.planner = requireNonNull(planner, "planner is null");
        this.dynamicFilterWaitMillis = dynamicFilterWaitMillis;
        this.executor = requireNonNull(executor, "executor is null");
    }

    @Override
    public CompletableFuture<List<ConnectorSplit>> getNextBatch(int maxSize, DynamicFilterSnapshot dynamicFilter)
    {
        return supplyAsync(() -> nextBatch(maxSize, dynamicFilter), executor);
    }

    private synchronized List<ConnectorSplit> nextBatch(int maxSize, DynamicFilterSnapshot dynamicFilter)
    {
        if (dynamicFilter.currentPredicate().isNone()) {
            splits = Collections.emptyIterator();
        }
        else if (splits == null) {
            splits = planner.apply(dynamicFilter);
        }
        List<ConnectorSplit> batch = ImmutableList.copyOf(Iterators.limit(splits, maxSize));
        finished = !splits.hasNext();
        return batch;
    }

    @Override
    public boolean isFinished()
    {
        return finished;
    }

    @Override
    public long getRequestedDynamicFilterWaitTimeoutMillis()
    {
        return dynamicFilterWaitMillis;
    }

    @Override
    public void close() {}
}
