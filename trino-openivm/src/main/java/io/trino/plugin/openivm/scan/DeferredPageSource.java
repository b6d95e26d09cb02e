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

import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.DynamicFilter;
import io.trino.spi.connector.EmptyPageSource;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.metrics.Metrics;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Iterator;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

/**
 * Opens some splits, one after the other, once their dynamic filter is complete or the wait has run out.
 */
final class DeferredPageSource
        implements ConnectorPageSource
{
    private final DynamicFilter dynamicFilter;
    private final long deadline;
    private final Supplier<Iterator<ConnectorSplit>> lister;
    private final Function<ConnectorSplit, ConnectorPageSource> opener;
    private final Metrics.Accumulator closedMetrics = Metrics.accumulator();
    private final ReadCounts closed = new ReadCounts();
    // Null while it waits
    private Iterator<ConnectorSplit> splits;
    private ConnectorPageSource current = new EmptyPageSource();

    /**
     * @param opener gives a source that never blocks
     */
    DeferredPageSource(
            DynamicFilter dynamicFilter,
            Duration maxWait,
            Supplier<Iterator<ConnectorSplit>> lister,
            Function<ConnectorSplit, ConnectorPageSource> opener)
    {
        this.dynamicFilter = requireNonNull(dynamicFilter, "dynamicFilter is null");
        this.deadline = System.nanoTime() + maxWait.toNanos();
        this.lister = requireNonNull(lister, "lister is null");
        this.opener = requireNonNull(opener, "opener is null");
    }

    @Override
    public CompletableFuture<?> isBlocked()
    {
        return isWaiting() ? dynamicFilter.isBlocked().copy().completeOnTimeout(null, deadline - System.nanoTime(), NANOSECONDS) : NOT_BLOCKED;
    }

    @Override
    public SourcePage getNextSourcePage()
    {
        if (isWaiting()) {
            return null;
        }
        if (splits == null) {
            splits = lister.get();
        }
        while (current.isFinished() && splits.hasNext()) {
            closeCurrent();
            current = opener.apply(splits.next());
        }
        return current.isFinished() ? null : current.getNextSourcePage();
    }

    private boolean isWaiting()
    {
        return splits == null && dynamicFilter.isAwaitable() && deadline - System.nanoTime() > 0;
    }

    @Override
    public boolean isFinished()
    {
        return splits != null && current.isFinished() && !splits.hasNext();
    }

    @Override
    public long getCompletedBytes()
    {
        return closed.closedBytes() + current.getCompletedBytes();
    }

    @Override
    public OptionalLong getCompletedPositions()
    {
        return OptionalLong.of(closed.decodedRows() + current.getCompletedPositions().orElse(0));
    }

    @Override
    public long getReadTimeNanos()
    {
        return closed.closedNanos() + current.getReadTimeNanos();
    }

    @Override
    public Metrics getMetrics()
    {
        return closedMetrics.get().mergeWith(current.getMetrics());
    }

    @Override
    public void close()
            throws IOException
    {
        current.close();
    }

    private void closeCurrent()
    {
        closed.closed(current);
        closed.decoded(current.getCompletedPositions().orElse(0));
        closedMetrics.add(current.getMetrics());
        try (ConnectorPageSource _ = current) {
            current = new EmptyPageSource();
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
