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

import com.google.common.primitives.Ints;
import io.airlift.slice.DynamicSliceOutput;
import io.airlift.slice.Slice;
import io.airlift.slice.SliceOutput;

import java.util.HashMap;
import java.util.Map;

/**
 * A signed count for each of some integers. As bytes it is a value and its count after another, in ascending order and without
 * counts of zero, or NULL if that leaves none.
 */
final class ValueCounts
{
    static final int ENTRY_SIZE = 2 * Long.BYTES;

    private static final int RETAINED_ENTRY_SIZE = 80;

    // An array, so that counting a row allocates no count
    private final Map<Long, long[]> counts = new HashMap<>();

    static ValueCounts decode(Slice bytes)
    {
        ValueCounts result = new ValueCounts();
        for (int offset = 0; offset < bytes.length(); offset += ENTRY_SIZE) {
            result.add(bytes.getLong(offset), bytes.getLong(offset + Long.BYTES));
        }
        return result;
    }

    void add(long value, long count)
    {
        counts.computeIfAbsent(value, _ -> new long[1])[0] += count;
    }

    void addAll(ValueCounts other)
    {
        other.counts.forEach((value, count) -> add(value, count[0]));
    }

    int retainedSize()
    {
        return Ints.saturatedCast((counts.size() + 1L) * RETAINED_ENTRY_SIZE);
    }

    Slice encode()
    {
        SliceOutput output = new DynamicSliceOutput(counts.size() * ENTRY_SIZE);
        counts.entrySet().stream()
                .filter(entry -> entry.getValue()[0] != 0)
                .sorted(Map.Entry.comparingByKey())
                .forEach(entry -> output.appendLong(entry.getKey()).appendLong(entry.getValue()[0]));
        return output.size() == 0 ? null : output.slice();
    }
}
