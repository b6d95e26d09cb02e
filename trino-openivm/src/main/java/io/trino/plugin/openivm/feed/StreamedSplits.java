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
package io.trino.plugin.openivm.feed;

import com.google.common.collect.ImmutableList;
import io.trino.plugin.openivm.base.Cancellation;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.connector.DynamicFilterSnapshot;

import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;

import static io.trino.spi.StandardErrorCode.USER_CANCELED;

/**
 * The splits of a producer that runs in a thread of its own, and waits at each until the engine asks for it.
 */
final class StreamedSplits
        implements ConnectorSplitSource
{
    private final BlockingQueue<CompletableFuture<List<ConnectorSplit>>> requests = new LinkedBlockingQueue<>();
    private final Cancellation cancellation = new Cancellation();
    private final Future<?> task;
    private volatile boolean finished;

    interface Producer
    {
        /**
         * @param output takes every split but the last
         */
        ConnectorSplit produce(Consumer<ConnectorSplit> output, Cancellation cancellation);
    }

    StreamedSplits(Producer producer, ExecutorService executor)
    {
        task = executor.submit(() -> run(producer));
    }

    @Override
    public CompletableFuture<List<ConnectorSplit>> getNextBatch(int maxSize, DynamicFilterSnapshot dynamicFilter)
    {
        CompletableFuture<List<ConnectorSplit>> request = new CompletableFuture<>();
        requests.add(request);
        return request;
    }

    @Override
    public boolean isFinished()
    {
        return finished;
    }

    @Override
    public void close()
    {
        if (!finished) {
            cancellation.cancel();
            task.cancel(true);
        }
    }

    private void run(Producer producer)
    {
        try {
            ConnectorSplit last = producer.produce(split -> nextRequest().complete(ImmutableList.of(split)), cancellation);
            CompletableFuture<List<ConnectorSplit>> request = nextRequest();
            finished = true;
            request.complete(ImmutableList.of(last));
        }
        catch (Throwable e) {
            nextRequest().completeExceptionally(e);
        }
    }

    private CompletableFuture<List<ConnectorSplit>> nextRequest()
    {
        cancellation.throwIfCancelled();
        try {
            return requests.take();
        }
        catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new TrinoException(USER_CANCELED, "The query has ended", e);
        }
    }
}
