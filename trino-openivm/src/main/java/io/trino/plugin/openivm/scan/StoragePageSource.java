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
import io.trino.plugin.openivm.engine.Pages;
import io.trino.spi.block.Block;
import io.trino.spi.block.DictionaryBlock;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.metrics.Metrics;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

import static java.lang.Math.max;
import static java.util.Objects.requireNonNull;

/**
 * Turns the pages of a data file into the rows and columns of a split. A column is decoded only when the engine asks for it.
 */
final class StoragePageSource
        implements ConnectorPageSource
{
    private static final int SPARSE_RATIO = 4;
    // Where more of a page is wanted, decoding it is no longer most of the work
    private static final int LOOKUP_RATIO = 16;
    // A reader begins with pages of one, two and four rows, and one that is missing costs as much as all
    private static final int FEW_ROWS = 128;
    // The engine takes longer over an empty page than a lookup does, but must get its turn to yield
    private static final int MAX_SKIPPED_PAGES = 32;

    private final ConnectorPageSource file;
    private final RowSelector selector;
    private final List<Function<SourcePage, Block>> columns;
    private final int positionChannel;
    private final Optional<LookupCache.Columns> cache;
    private final ReadCounts counts;
    private boolean closed;

    /**
     * @param positionChannel negative if the file's pages have no positions
     * @param cache only for pages that have positions
     */
    StoragePageSource(
            ConnectorPageSource file,
            int positionChannel,
            Optional<LookupCache.Columns> cache,
            RowSelector selector,
            List<Function<SourcePage, Block>> columns,
            ReadCounts counts)
    {
        this.cache = requireNonNull(cache, "cache is null");
        this.counts = requireNonNull(counts, "counts is null");
        this.positionChannel = positionChannel;
        this.file = requireNonNull(file, "file is null");
        this.selector = requireNonNull(selector, "selector is null");
        this.columns = ImmutableList.copyOf(columns);
    }

    @Override
    public SourcePage getNextSourcePage()
    {
        SourcePage page = nextPage();
        for (int skipped = 0; page != null && page.getPositionCount() == 0 && skipped < MAX_SKIPPED_PAGES && !isFinished(); skipped++) {
            page = nextPage();
        }
        return page;
    }

    private SourcePage nextPage()
    {
        SourcePage next = file.getNextSourcePage();
        if (next == null || next.getPositionCount() == 0) {
            return null;
        }
        int rows = next.getPositionCount();
        long first = selector.advance(next);
        Optional<CachedPage> cached = cache.map(known -> new CachedPage(next, first, known, positionChannel));
        SourcePage page = new CountedPage(cached.isPresent() ? cached.orElseThrow() : next);
        boolean isReached = selector.reaches(page, first);
        if (!isReached || !selector.select(page, first)) {
            // An empty page, since the engine takes none at all as a reason to yield
            page.selectPositions(new int[0], 0, 0);
        }
        if (isReached && page.getPositionCount() <= max(rows / LOOKUP_RATIO, FEW_ROWS)) {
            cached.ifPresent(CachedPage::remember);
        }
        return new DecodedPage(page, columns, page.getPositionCount() * SPARSE_RATIO < rows);
    }

    @Override
    public boolean isFinished()
    {
        return file.isFinished() || selector.isExhausted();
    }

    @Override
    public long getCompletedBytes()
    {
        return counts.closedBytes() + (closed ? 0 : file.getCompletedBytes());
    }

    /**
     * The rows of the pages that any column was decoded of, however few of them were wanted.
     */
    @Override
    public OptionalLong getCompletedPositions()
    {
        return OptionalLong.of(counts.decodedRows());
    }

    @Override
    public long getReadTimeNanos()
    {
        return counts.closedNanos() + (closed ? 0 : file.getReadTimeNanos());
    }

    @Override
    public CompletableFuture<?> isBlocked()
    {
        return file.isBlocked();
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
        if (!closed) {
            closed = true;
            counts.closed(file);
            file.close();
        }
    }

    private final class CountedPage
            extends ForwardingSourcePage
    {
        private int uncounted;

        CountedPage(SourcePage page)
        {
            super(page);
            uncounted = page.getPositionCount();
        }

        @Override
        public Block getBlock(int channel)
        {
            if (channel != positionChannel) {
                counts.decoded(uncounted);
                uncounted = 0;
            }
            return super.getBlock(channel);
        }
    }

    private static final class DecodedPage
            extends ForwardingSourcePage
    {
        private final SourcePage stored;
        private final List<Function<SourcePage, Block>> columns;
        private final boolean isSparse;
        private final Block[] blocks;

        DecodedPage(SourcePage stored, List<Function<SourcePage, Block>> columns, boolean isSparse)
        {
            super(stored);
            this.isSparse = isSparse;
            this.stored = stored;
            this.columns = columns;
            this.blocks = new Block[columns.size()];
        }

        @Override
        public int getChannelCount()
        {
            return blocks.length;
        }

        @Override
        public Block getBlock(int channel)
        {
            if (blocks[channel] == null) {
                Block block = columns.get(channel).apply(stored);
                // The engine would evaluate its expressions for every entry of the dictionary, which has the dropped rows too
                blocks[channel] = isSparse && block instanceof DictionaryBlock picked ? Pages.flatten(picked) : block;
            }
            return blocks[channel];
        }

        @Override
        public void selectPositions(int[] positions, int offset, int size)
        {
            super.selectPositions(positions, offset, size);
            Arrays.fill(blocks, null);
        }
    }
}
