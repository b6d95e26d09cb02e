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
package io.trino.plugin.openivm.write;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.io.Closer;
import io.airlift.slice.Slice;
import io.trino.plugin.openivm.engine.WriteTarget;
import io.trino.plugin.openivm.handle.PartitionValue;
import io.trino.spi.Page;
import io.trino.spi.connector.ConnectorPageSink;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.airlift.concurrent.MoreFutures.getFutureValue;
import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

/**
 * Writes rows to any number of partitions, where Trino's own sink fails beyond a limit. The rows of a partition wait in memory.
 * When too many do, the partition with the most gets a writer: for good while the limit allows, and otherwise for one file.
 */
final class DataFileSink
        implements ConnectorPageSink
{
    // Past its buffer, of 64 MB by default, a sort goes through temporary files. A file for each buffer is quicker, but each slows lookups
    private static final long MAX_SORTED_BYTES = 60_000_000;
    private static final int MAX_EARLY_CLOSES = 3;

    private final Partitioner partitioner;
    private final Function<Page, WriteTarget> targetOf;
    private final Function<WriteTarget, ConnectorPageSink> writers;
    private final int maxOpenWriters;
    private final long maxWaitingBytes;

    private final Map<Destination, Waiting> waiting = new HashMap<>();
    private final Map<Destination, ConnectorPageSink> open = new HashMap<>();
    // Kept to delete their files if the statement fails
    private final List<ConnectorPageSink> closed = new ArrayList<>();
    private final List<Slice> fragments = new ArrayList<>();
    private long waitingBytes;
    private long closedBytes;
    private int earlyCloses;

    private record Destination(List<PartitionValue> partition, WriteTarget target) {}

    private static final class Waiting
    {
        private final List<Page> pages = new ArrayList<>();
        private long bytes;
    }

    /**
     * @param targetOf gives a target that keeps the values of a page exactly
     * @param writers makes a sink that never blocks, and does not partition
     */
    DataFileSink(
            Partitioner partitioner,
            Function<Page, WriteTarget> targetOf,
            Function<WriteTarget, ConnectorPageSink> writers,
            int maxOpenWriters,
            long maxWaitingBytes)
    {
        this.partitioner = requireNonNull(partitioner, "partitioner is null");
        this.targetOf = requireNonNull(targetOf, "targetOf is null");
        this.writers = requireNonNull(writers, "writers is null");
        this.maxOpenWriters = maxOpenWriters;
        this.maxWaitingBytes = maxWaitingBytes;
    }

    @Override
    public CompletableFuture<?> appendPage(Page page)
    {
        partitioner.split(page).forEach((partition, rows) -> append(new Destination(partition, targetOf.apply(rows)), rows));
        if (waitingBytes > maxWaitingBytes) {
            makeRoom();
        }
        return NOT_BLOCKED;
    }

    private void append(Destination destination, Page rows)
    {
        if (destination.partition().isEmpty() || open.containsKey(destination)) {
            getFutureValue(writer(destination).appendPage(rows));
            if (destination.target().sorts() && earlyCloses < MAX_EARLY_CLOSES && writer(destination).getMemoryUsage() > MAX_SORTED_BYTES) {
                earlyCloses++;
                close(destination);
            }
            return;
        }
        Waiting queue = waiting.computeIfAbsent(destination, _ -> new Waiting());
        queue.pages.add(rows);
        queue.bytes += rows.getRetainedSizeInBytes();
        waitingBytes += rows.getRetainedSizeInBytes();
    }

    private void makeRoom()
    {
        Iterator<Destination> largestFirst = waiting.keySet().stream()
                .sorted(comparingLong(destination -> -waiting.get(destination).bytes))
                .collect(toImmutableList())
                .iterator();
        while (waitingBytes > maxWaitingBytes / 2) {
            Destination destination = largestFirst.next();
            writeWaiting(destination);
            if (open.size() >= maxOpenWriters) {
                close(destination);
            }
        }
    }

    private void writeWaiting(Destination destination)
    {
        Waiting queue = waiting.remove(destination);
        waitingBytes -= queue.bytes;
        queue.pages.forEach(rows -> getFutureValue(writer(destination).appendPage(rows)));
    }

    private ConnectorPageSink writer(Destination destination)
    {
        return open.computeIfAbsent(destination, _ -> writers.apply(destination.target()));
    }

    private void close(Destination destination)
    {
        ConnectorPageSink writer = open.remove(destination);
        closed.add(writer);
        for (Slice file : getFutureValue(writer.finish())) {
            fragments.add(new WrittenFile(destination.partition(), file.toStringUtf8()).toFragment());
        }
        closedBytes += writer.getCompletedBytes();
    }

    @Override
    public CompletableFuture<Collection<Slice>> finish()
    {
        ImmutableList.copyOf(open.keySet()).forEach(this::close);
        for (Destination destination : ImmutableList.copyOf(waiting.keySet())) {
            writeWaiting(destination);
            close(destination);
        }
        return completedFuture(ImmutableList.copyOf(fragments));
    }

    @Override
    public void abort()
    {
        try (Closer closer = Closer.create()) {
            Iterables.concat(open.values(), closed).forEach(writer -> closer.register(writer::abort));
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void closeIdleWriters()
    {
        open.values().forEach(ConnectorPageSink::closeIdleWriters);
    }

    @Override
    public long getCompletedBytes()
    {
        return closedBytes + open.values().stream().mapToLong(ConnectorPageSink::getCompletedBytes).sum();
    }

    @Override
    public long getMemoryUsage()
    {
        return waitingBytes + open.values().stream().mapToLong(ConnectorPageSink::getMemoryUsage).sum();
    }
}
