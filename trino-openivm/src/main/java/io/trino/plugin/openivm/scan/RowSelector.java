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
import io.trino.plugin.openivm.engine.RowRange;
import io.trino.plugin.openivm.keyfilter.KeyFilter;
import io.trino.spi.block.Block;
import io.trino.spi.connector.SourcePage;
import org.roaringbitmap.PeekableIntIterator;
import org.roaringbitmap.RoaringBitmap;

import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

import static com.google.common.base.Verify.verify;
import static io.trino.spi.type.BigintType.BIGINT;
import static java.lang.Math.min;
import static java.lang.Math.toIntExact;
import static java.util.Objects.requireNonNull;

/**
 * Narrows the pages of a file to the rows that are wanted, so that a page with none is never decoded.
 */
final class RowSelector
{
    private final Optional<RoaringBitmap> rows;
    private final List<KeyFilter> filters;
    private final int positionChannel;
    private final Optional<RowRange> group;
    private final long end;
    private final ReadCounts counts;
    // Negative before the first page
    private long next = -1;

    /**
     * @param rows empty for all
     * @param range of the pages, if it is known
     */
    RowSelector(Optional<RoaringBitmap> rows, List<KeyFilter> filters, Optional<RowRange> range, int positionChannel, ReadCounts counts)
    {
        this.rows = requireNonNull(rows, "rows is null");
        this.filters = ImmutableList.copyOf(filters);
        this.positionChannel = positionChannel;
        this.group = range.filter(RowRange::isOneGroup);
        this.counts = requireNonNull(counts, "counts is null");

        long first = range.map(RowRange::first).orElse(0L);
        long end = rows.map(wanted -> wanted.isEmpty() ? 0 : wanted.last() + 1L).orElse(Long.MAX_VALUE);
        for (KeyFilter filter : filters) {
            end = min(end, range.map(known -> filter.endOfMatches(first, known.end())).orElse(end));
        }
        this.end = end > first ? end : -1;
    }

    /**
     * For pages without positions, whose filters know no zones.
     */
    static RowSelector byKeys(List<KeyFilter> filters, ReadCounts counts)
    {
        return new RowSelector(Optional.empty(), filters, Optional.empty(), -1, counts);
    }

    /**
     * Whether it picks rows by their keys or positions, and so knows where each page lies.
     */
    boolean picksRows()
    {
        return positionChannel >= 0;
    }

    /**
     * The rows of the pages, if they are one row group that an earlier lookup has read.
     */
    Optional<RowRange> knownGroup()
    {
        return group.filter(range -> filters.stream().anyMatch(filter -> filter.hasSeen(range.first())));
    }

    /**
     * Whether no later page can have a wanted row.
     */
    boolean isExhausted()
    {
        return next >= end;
    }

    /**
     * Whether the page is not ruled out by the bounds of its keys.
     *
     * @param page with all its rows
     */
    boolean reaches(SourcePage page, long first)
    {
        return filters.stream().allMatch(filter -> filter.mayMatch(page, first));
    }

    /**
     * @param page one that is reached, with all its rows
     * @return whether any row is left
     */
    boolean select(SourcePage page, long first)
    {
        counts.reached(page.getPositionCount());
        int count = page.getPositionCount();
        int wanted = rows.map(positions -> toIntExact(positions.rangeCardinality(first, first + count))).orElse(count);
        if (wanted == 0 || wanted == count) {
            return wanted > 0 && selectByKeys(page);
        }
        // Whichever leaves fewer goes first: keys are tested fastest in a whole page, and positions cost as much as they are many
        if (wanted > count / 2 && !filters.isEmpty()) {
            return selectByKeys(page) && dropUnwanted(page, rows.orElseThrow());
        }
        selectWanted(page, first, rows.orElseThrow(), wanted);
        return selectByKeys(page);
    }

    /**
     * Moves on to the file's next page.
     *
     * @return the position of its first row, or 0 if pages have no positions
     */
    long advance(SourcePage page)
    {
        if (positionChannel < 0) {
            return 0;
        }
        // Asking the reader costs an array with the position of each row
        long first = next;
        if (first < 0 || group.isEmpty()) {
            Block positions = page.getBlock(positionChannel);
            first = BIGINT.getLong(positions, 0);
            long last = BIGINT.getLong(positions, page.getPositionCount() - 1);
            verify(last == first + page.getPositionCount() - 1, "Rows of a page are not adjacent in their file");
        }
        next = first + page.getPositionCount();
        return first;
    }

    private boolean selectByKeys(SourcePage page)
    {
        return filters.stream().allMatch(filter -> filter.select(page));
    }

    private boolean dropUnwanted(SourcePage page, RoaringBitmap wanted)
    {
        Block positions = page.getBlock(positionChannel);
        int[] selected = IntStream.range(0, page.getPositionCount()).filter(row -> wanted.contains(toIntExact(BIGINT.getLong(positions, row)))).toArray();
        page.selectPositions(selected, 0, selected.length);
        return selected.length > 0;
    }

    private static void selectWanted(SourcePage page, long first, RoaringBitmap wanted, int size)
    {
        PeekableIntIterator iterator = wanted.getIntIterator();
        iterator.advanceIfNeeded(toIntExact(first));
        int[] selected = new int[size];
        for (int i = 0; i < size; i++) {
            selected[i] = (int) (iterator.next() - first);
        }
        page.selectPositions(selected, 0, size);
    }
}
