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
package io.openivm.rules.function;

import io.trino.spi.block.BlockBuilder;
import io.trino.spi.function.SqlNullable;
import io.trino.spi.function.WindowFunction;
import io.trino.spi.function.WindowFunctionSignature;
import io.trino.spi.function.WindowIndex;

import java.util.ArrayDeque;
import java.util.Deque;

/**
 * {@code min} and {@code max} over a frame that moves forward, at a constant cost for each row. Trino goes over the whole frame each time.
 * {@code T} must be a type that is held in a {@code long} and sorts as it does.
 */
public abstract class SlidingExtreme
        implements WindowFunction
{
    // The positions in the frame that no later one beats. Of equal values the first wins, as in Trino
    private final Deque<Integer> candidates = new ArrayDeque<>();
    private WindowIndex rows;
    private int start;
    private int end;

    abstract boolean beats(WindowIndex rows, int later, int earlier);

    @Override
    public void reset(WindowIndex rows)
    {
        this.rows = rows;
        restartAt(0);
    }

    @SqlNullable
    @Override
    public void processRow(BlockBuilder output, int peerGroupStart, int peerGroupEnd, int frameStart, int frameEnd)
    {
        if (frameStart < 0) {
            output.appendNull();
            return;
        }
        if (frameStart < start || frameEnd < end || frameStart > end) {
            restartAt(frameStart);
        }
        start = frameStart;
        while (end < frameEnd) {
            add(++end);
        }
        while (!candidates.isEmpty() && candidates.getFirst() < start) {
            candidates.removeFirst();
        }
        if (candidates.isEmpty()) {
            output.appendNull();
        }
        else {
            rows.appendTo(0, candidates.getFirst(), output);
        }
    }

    private void restartAt(int position)
    {
        candidates.clear();
        start = position;
        end = position - 1;
    }

    private void add(int position)
    {
        if (rows.isNull(0, position)) {
            return;
        }
        while (!candidates.isEmpty() && beats(rows, position, candidates.getLast())) {
            candidates.removeLast();
        }
        candidates.addLast(position);
    }

    // Both min and max give NaN only where there is no other value
    private static boolean isBelow(double later, double earlier)
    {
        return later < earlier || (Double.isNaN(earlier) && !Double.isNaN(later));
    }

    @WindowFunctionSignature(name = "$ivm_sliding_min", typeVariable = "T", returnType = "T", argumentTypes = "T")
    public static final class LongMin
            extends SlidingExtreme
    {
        @Override
        boolean beats(WindowIndex rows, int later, int earlier)
        {
            return rows.getLong(0, later) < rows.getLong(0, earlier);
        }
    }

    @WindowFunctionSignature(name = "$ivm_sliding_max", typeVariable = "T", returnType = "T", argumentTypes = "T")
    public static final class LongMax
            extends SlidingExtreme
    {
        @Override
        boolean beats(WindowIndex rows, int later, int earlier)
        {
            return rows.getLong(0, later) > rows.getLong(0, earlier);
        }
    }

    @WindowFunctionSignature(name = "$ivm_sliding_double_min", returnType = "double", argumentTypes = "double")
    public static final class DoubleMin
            extends SlidingExtreme
    {
        @Override
        boolean beats(WindowIndex rows, int later, int earlier)
        {
            return isBelow(rows.getDouble(0, later), rows.getDouble(0, earlier));
        }
    }

    @WindowFunctionSignature(name = "$ivm_sliding_double_max", returnType = "double", argumentTypes = "double")
    public static final class DoubleMax
            extends SlidingExtreme
    {
        @Override
        boolean beats(WindowIndex rows, int later, int earlier)
        {
            return isBelow(-rows.getDouble(0, later), -rows.getDouble(0, earlier));
        }
    }
}
