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

import io.airlift.slice.Slice;
import io.airlift.slice.SliceOutput;
import io.airlift.slice.Slices;
import it.unimi.dsi.fastutil.longs.Long2LongOpenHashMap;

import java.util.Arrays;

import static com.google.common.primitives.Ints.saturatedCast;

/**
 * A signed count for each of some integers. As bytes it is a value and its count after another, in ascending order and without
 * counts of zero, or NULL if that leaves none.
 */
final class ValueCounts
{
    static final int ENTRY_SIZE = 2 * Long.BYTES;
    // The table is at least three eighths full
    private static final int RETAINED_ENTRY_SIZE = ENTRY_SIZE * 8 / 3;
    private static final int EMPTY_RETAINED_SIZE = 128;

    private final Long2LongOpenHashMap counts;

    ValueCounts(int expectedValues)
    {
        counts = new Long2LongOpenHashMap(expectedValues);
    }

    static ValueCounts decode(Slice bytes)
    {
        ValueCounts result = new ValueCounts(bytes.length() / ENTRY_SIZE);
        for (int offset = 0; offset < bytes.length(); offset += ENTRY_SIZE) {
            result.add(bytes.getLong(offset), bytes.getLong(offset + Long.BYTES));
        }
        return result;
    }

    /**
     * Turns the bits of a double into an integer that sorts as it does, and back.
     */
    static long flipNegative(long bits)
    {
        return bits < 0 ? bits ^ Long.MAX_VALUE : bits;
    }

    void add(long value, long count)
    {
        counts.addTo(value, count);
    }

    void addAll(ValueCounts other)
    {
        // Filling a smaller table in the order of a larger one takes quadratic time
        counts.ensureCapacity(other.counts.size());
        other.counts.long2LongEntrySet().fastForEach(entry -> add(entry.getLongKey(), entry.getLongValue()));
    }

    int retainedSize()
    {
        return saturatedCast(EMPTY_RETAINED_SIZE + (long) counts.size() * RETAINED_ENTRY_SIZE);
    }

    Slice encode()
    {
        long[] values = counts.keySet().toLongArray();
        Arrays.sort(values);
        SliceOutput output = Slices.allocate(values.length * ENTRY_SIZE).getOutput();
        for (long value : values) {
            long count = counts.get(value);
            if (count != 0) {
                output.appendLong(value).appendLong(count);
            }
        }
        return output.size() == 0 ? null : output.slice();
    }
}
