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
import io.trino.spi.connector.SourcePage;
import org.roaringbitmap.PeekableIntIterator;
import org.roaringbitmap.RoaringBitmap;

import static java.lang.Math.toIntExact;
import static java.util.Objects.requireNonNull;

/**
 * Narrows the pages of a file to some positions, so that a page with no row of interest is never decoded.
 */
final class RowSelector
{
    private final RoaringBitmap rows;
    private final int positionChannel;
    private boolean exhausted;

    RowSelector(RoaringBitmap rows, int positionChannel)
    {
        this.rows = requireNonNull(rows, "rows is null");
        this.positionChannel = positionChannel;
    }

    /**
     * Whether no later page can have one of the rows.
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
        int count = page.getPositionCount();
        long first = FilePages.firstRow(page, positionChannel);
        exhausted = rows.nextValue(toIntExact(first + count)) < 0;
        int size = toIntExact(rows.rangeCardinality(first, first + count));
        if (size > 0 && size < count) {
            PeekableIntIterator iterator = rows.getIntIterator();
            iterator.advanceIfNeeded(toIntExact(first));
            int[] selected = new int[size];
            for (int i = 0; i < size; i++) {
                selected[i] = (int) (iterator.next() - first);
            }
            page.selectPositions(selected, 0, size);
        }
        return size > 0;
    }
}
