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

import io.trino.plugin.openivm.engine.RowRange;
import io.trino.spi.block.Block;
import io.trino.spi.block.LongArrayBlock;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.EmptyPageSource;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.metrics.Metrics;

import java.io.IOException;
import java.util.Optional;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;
import java.util.stream.LongStream;

import static com.google.common.base.Verify.verify;
import static io.trino.spi.type.BigintType.BIGINT;
import static java.lang.Math.min;
import static java.lang.Math.toIntExact;
import static java.util.Objects.requireNonNull;

/**
 * The pages of a row group, as its reader would cut them. The file is opened only when a column is asked for,
 * so a lookup that finds all it needs in the {@link LookupCache} sends no request to storage.
 * Rows cannot be selected in these pages, which is left to a {@link CachedPage}.
 */
final class UnopenedGroup
        implements ConnectorPageSource
{
    private final RowRange rows;
    private final IntUnaryOperator nextPageRows;
    private final int channels;
    private final int positionChannel;
    private final Supplier<ConnectorPageSource> opener;

    private ConnectorPageSource file = new EmptyPageSource();
    private boolean isOpen;
    private long next;
    private int lastPageRows;

    /**
     * @param nextPageRows from the rows of the page before, or 0
     * @param opener must not prune
     */
    UnopenedGroup(RowRange rows, IntUnaryOperator nextPageRows, int channels, int positionChannel, Supplier<ConnectorPageSource> opener)
    {
        this.rows = requireNonNull(rows, "rows is null");
        this.nextPageRows = requireNonNull(nextPageRows, "nextPageRows is null");
        this.channels = channels;
        this.positionChannel = positionChannel;
        this.opener = requireNonNull(opener, "opener is null");
        this.next = rows.first();
    }

    @Override
    public SourcePage getNextSourcePage()
    {
        if (isOpen || isFinished()) {
            return file.getNextSourcePage();
        }
        lastPageRows = toIntExact(min(nextPageRows.applyAsInt(lastPageRows), rows.end() - next));
        next += lastPageRows;
        return new UnreadPage(next - lastPageRows, lastPageRows);
    }

    @Override
    public boolean isFinished()
    {
        return isOpen ? file.isFinished() : next == rows.end();
    }

    @Override
    public long getCompletedBytes()
    {
        return file.getCompletedBytes();
    }

    @Override
    public long getReadTimeNanos()
    {
        return file.getReadTimeNanos();
    }

    @Override
    public Metrics getMetrics()
    {
        return file.getMetrics();
    }

    @Override
    public void close()
            throws IOException
    {
        file.close();
    }

    private SourcePage openAt(long first, int count)
    {
        verify(!isOpen && next == first + count, "Only the last page can be read");
        file = opener.get();
        isOpen = true;
        SourcePage page = file.getNextSourcePage();
        for (long position = rows.first(); position < first; page = file.getNextSourcePage()) {
            position += page.getPositionCount();
        }
        verify(page.getPositionCount() == count && BIGINT.getLong(page.getBlock(positionChannel), 0) == first, "The reader cuts its pages in another way");
        return page;
    }

    private final class UnreadPage
            extends ForwardingSourcePage
    {
        private final long first;
        // Null until a column is asked for
        private SourcePage read;

        UnreadPage(long first, int count)
        {
            super(SourcePage.create(count));
            this.first = first;
        }

        @Override
        public int getChannelCount()
        {
            return channels;
        }

        @Override
        public Block getBlock(int channel)
        {
            if (channel == positionChannel) {
                return new LongArrayBlock(getPositionCount(), Optional.empty(), LongStream.range(first, first + getPositionCount()).toArray());
            }
            if (read == null) {
                read = openAt(first, getPositionCount());
            }
            return read.getBlock(channel);
        }

        @Override
        public void selectPositions(int[] positions, int offset, int size)
        {
            throw new UnsupportedOperationException();
        }
    }
}
