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
import io.trino.spi.connector.DynamicFilter;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.metrics.Metrics;

import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

/**
 * Opens a split once its dynamic filter is complete, or the wait has run out.
 */
final class DeferredPageSource
        implements ConnectorPageSource
{
    private final DynamicFilter dynamicFilter;
    private final long deadline;
    private final Supplier<ConnectorPageSource> opener;
    private Optional<ConnectorPageSource> opened = Optional.empty();

    DeferredPageSource(DynamicFilter dynamicFilter, Duration maxWait, Supplier<ConnectorPageSource> opener)
    {
        this.dynamicFilter = requireNonNull(dynamicFilter, "dynamicFilter is null");
        this.deadline = System.nanoTime() + maxWait.toNanos();
        this.opener = requireNonNull(opener, "opener is null");
    }

    @Override
    public CompletableFuture<?> isBlocked()
    {
        if (isWaiting()) {
            return dynamicFilter.isBlocked().copy().completeOnTimeout(null, deadline - System.nanoTime(), NANOSECONDS);
        }
        return opened.isPresent() ? opened.orElseThrow().isBlocked() : NOT_BLOCKED;
    }

    @Override
    public SourcePage getNextSourcePage()
    {
        if (isWaiting()) {
            return null;
        }
        if (opened.isEmpty()) {
            opened = Optional.of(opener.get());
        }
        return opened.orElseThrow().getNextSourcePage();
    }

    private boolean isWaiting()
    {
        return opened.isEmpty() && dynamicFilter.isAwaitable() && deadline - System.nanoTime() > 0;
    }

    @Override
    public boolean isFinished()
    {
        return opened.filter(ConnectorPageSource::isFinished).isPresent();
    }

    @Override
    public long getCompletedBytes()
    {
        return opened.map(ConnectorPageSource::getCompletedBytes).orElse(0L);
    }

    @Override
    public OptionalLong getCompletedPositions()
    {
        return opened.map(ConnectorPageSource::getCompletedPositions).orElse(OptionalLong.of(0));
    }

    @Override
    public long getReadTimeNanos()
    {
        return opened.map(ConnectorPageSource::getReadTimeNanos).orElse(0L);
    }

    @Override
    public Metrics getMetrics()
    {
        return opened.map(ConnectorPageSource::getMetrics).orElse(Metrics.EMPTY);
    }

    @Override
    public void close()
            throws IOException
    {
        if (opened.isPresent()) {
            opened.orElseThrow().close();
        }
    }
}
