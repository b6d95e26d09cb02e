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

import io.trino.plugin.openivm.keyfilter.FilePages;
import io.trino.spi.block.Block;
import io.trino.spi.connector.SourcePage;
import org.roaringbitmap.PeekableIntIterator;
import org.roaringbitmap.RoaringBitmap;

import java.util.Arrays;
import java.util.BitSet;
import java.util.Optional;
import java.util.function.Consumer;

import static com.google.common.base.Verify.verify;
import static io.trino.spi.type.BigintType.BIGINT;
import static java.lang.Math.toIntExact;
import static java.util.Objects.requireNonNull;

/**
 * Narrows the pages of a file to the rows of a split. Positions come first, so that a page with no row of interest is never decoded.
 */
final class RowSelector
{
    private final RoaringBitmap candidates;
    private final RoaringBitmap selectedByPosition;
    private final Optional<Consumer<SourcePage>> deletedByKey;
    private final Optional<Consumer<SourcePage>> selectedByKey;
    private final int positionChannel;
    private boolean exhausted;

    /**
     * @param candidates the positions that may belong to the split
     * @param selectedByPosition those of them that belong whatever {@code selectedByKey} says
     * @param deletedByKey drops rows that do not belong
     * @param selectedByKey drops rows that do belong
     */
    RowSelector(
            RoaringBitmap candidates,
            RoaringBitmap selectedByPosition,
            Optional<Consumer<SourcePage>> deletedByKey,
            Optional<Consumer<SourcePage>> selectedByKey,
            int positionChannel)
    {
        this.candidates = requireNonNull(candidates, "candidates is null");
        this.selectedByPosition = requireNonNull(selectedByPosition, "selectedByPosition is null");
        this.deletedByKey = requireNonNull(deletedByKey, "deletedByKey is null");
        this.selectedByKey = requireNonNull(selectedByKey, "selectedByKey is null");
        this.positionChannel = positionChannel;
    }

    /**
     * Whether no later page can have a row of the split.
     */
    boolean isExhausted()
    {
        return exhausted;
    }

    /**
     * @return whether any row is left
     */
    boolean select(SourcePage page)
    {
        if (!selectCandidates(page)) {
            return false;
        }
        if (selectedByKey.isPresent() && !selectDropped(page, selectedByKey.orElseThrow())) {
            return false;
        }
        deletedByKey.ifPresent(filter -> filter.accept(page));
        return page.getPositionCount() > 0;
    }

    private boolean selectCandidates(SourcePage page)
    {
        int count = page.getPositionCount();
        long first = FilePages.firstRow(page, positionChannel);
        exhausted = candidates.nextValue(toIntExact(first + count)) < 0;

        int size = toIntExact(candidates.rangeCardinality(first, first + count));
        if (size > 0 && size < count) {
            PeekableIntIterator iterator = candidates.getIntIterator();
            iterator.advanceIfNeeded(toIntExact(first));
            int[] selected = new int[size];
            for (int i = 0; i < size; i++) {
                selected[i] = (int) (iterator.next() - first);
            }
            page.selectPositions(selected, 0, size);
        }
        return size > 0;
    }

    private boolean selectDropped(SourcePage page, Consumer<SourcePage> filter)
    {
        ProbePage probe = new ProbePage(page);
        filter.accept(probe);
        Block positions = page.getBlock(positionChannel);
        int[] selected = new int[page.getPositionCount()];
        int size = 0;
        for (int i = 0; i < selected.length; i++) {
            if (!probe.isRetained(i) || (!selectedByPosition.isEmpty() && selectedByPosition.contains((int) BIGINT.getLong(positions, i)))) {
                selected[size++] = i;
            }
        }
        if (size > 0 && size < selected.length) {
            page.selectPositions(selected, 0, size);
        }
        return size > 0;
    }

    /**
     * Notes which rows a filter retains, and leaves the page as it is.
     */
    private static final class ProbePage
            extends ForwardingSourcePage
    {
        private Optional<BitSet> retained = Optional.empty();

        ProbePage(SourcePage page)
        {
            super(page);
        }

        boolean isRetained(int position)
        {
            return retained.isEmpty() || retained.orElseThrow().get(position);
        }

        @Override
        public void selectPositions(int[] positions, int offset, int size)
        {
            verify(retained.isEmpty(), "Positions were selected twice");
            BitSet bits = new BitSet(getPositionCount());
            Arrays.stream(positions, offset, offset + size).forEach(bits::set);
            retained = Optional.of(bits);
        }
    }
}
