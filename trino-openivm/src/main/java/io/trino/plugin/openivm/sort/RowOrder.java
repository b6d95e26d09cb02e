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
package io.trino.plugin.openivm.sort;

import io.trino.spi.block.ValueBlock;
import io.trino.spi.connector.SortOrder;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.stream.IntStream;

import static java.lang.Math.max;
import static java.lang.Math.min;

/**
 * Orders rows by one digit of their keys at a time. A digit and a row's number share a long, so the work is sorting an array of those.
 */
final class RowOrder
{
    // Before its first digit, a key tells whether it is NULL
    private static final int NULLS = -1;

    private final List<Column> columns;
    private final int[] rows;
    private final long[] packed;
    private final int rowBits;
    private final Deque<Ties> unsorted = new ArrayDeque<>();

    record Column(ValueBlock values, SortKey key, SortOrder order) {}

    /**
     * Adjacent rows that agree in all digits before this one.
     */
    private record Ties(int from, int to, int column, int depth) {}

    private RowOrder(List<Column> columns, int count)
    {
        this.columns = columns;
        this.rows = IntStream.range(0, count).toArray();
        this.packed = new long[count];
        this.rowBits = Integer.SIZE - Integer.numberOfLeadingZeros(count);
    }

    static int[] of(List<Column> columns, int count)
    {
        RowOrder order = new RowOrder(columns, count);
        order.add(0, count, 0, NULLS);
        while (!order.unsorted.isEmpty()) {
            order.sort(order.unsorted.pop());
        }
        return order.rows;
    }

    private void add(int from, int to, int column, int depth)
    {
        if (to - from > 1 && column < columns.size()) {
            unsorted.push(new Ties(from, to, column, depth == NULLS && !columns.get(column).values().mayHaveNull() ? 0 : depth));
        }
    }

    private void sort(Ties ties)
    {
        Column column = columns.get(ties.column());
        long least = Long.MAX_VALUE;
        long greatest = Long.MIN_VALUE;
        for (int i = ties.from(); i < ties.to(); i++) {
            packed[i] = digit(column, rows[i], ties.depth());
            least = min(least, packed[i]);
            greatest = max(greatest, packed[i]);
        }
        // Digits too far apart to fit are sorted by their upper bits, and those that then tie once more
        int droppedBits = max(0, Long.SIZE - Long.numberOfLeadingZeros(greatest - least) + rowBits - (Long.SIZE - 1));
        for (int i = ties.from(); i < ties.to(); i++) {
            packed[i] = (((packed[i] - least) >>> droppedBits) << rowBits) | rows[i];
        }
        if (least < greatest) {
            Arrays.sort(packed, ties.from(), ties.to());
        }

        int start = ties.from();
        for (int i = ties.from(); i < ties.to(); i++) {
            rows[i] = (int) (packed[i] & ((1L << rowBits) - 1));
            if (i + 1 == ties.to() || packed[i + 1] >>> rowBits != packed[i] >>> rowBits) {
                if (droppedBits > 0) {
                    add(start, i + 1, ties.column(), ties.depth());
                }
                else if (isLast(column, rows[i], least + (packed[i] >>> rowBits), ties.depth())) {
                    add(start, i + 1, ties.column() + 1, NULLS);
                }
                else {
                    add(start, i + 1, ties.column(), ties.depth() + 1);
                }
                start = i + 1;
            }
        }
    }

    private static long digit(Column column, int row, int depth)
    {
        if (depth == NULLS) {
            return column.values().isNull(row) == column.order().isNullsFirst() ? 0 : 1;
        }
        long digit = column.key().digit(row, depth);
        return column.order().isAscending() ? digit : ~digit;
    }

    private static boolean isLast(Column column, int row, long digit, int depth)
    {
        return depth == NULLS ? column.values().isNull(row) : column.key().isLast(column.order().isAscending() ? digit : ~digit, depth);
    }
}
