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
package io.trino.plugin.openivm.write;

import com.google.common.collect.ImmutableList;
import io.airlift.slice.DynamicSliceOutput;
import io.airlift.slice.Slice;
import io.airlift.slice.SliceInput;
import io.openivm.rules.spi.Inputs;
import io.trino.plugin.openivm.handle.StorageColumn;
import io.trino.spi.block.Block;
import io.trino.spi.type.ArrayType;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.trino.spi.type.BooleanType.BOOLEAN;
import static java.lang.Math.max;

/**
 * How many of the rows that a statement writes have each of their {@link Inputs#FLAGS} set. Workers send their counts to the coordinator as a fragment.
 */
final class FlagCounts
{
    private static final ArrayType FLAGS = new ArrayType(BOOLEAN);
    static final StorageColumn COLUMN = new StorageColumn(Inputs.FLAGS, FLAGS, StorageColumn.Kind.PLAIN, false, ImmutableList.of());

    // Removals have 0, and the other fragments are JSON
    private static final byte MARKER = 1;

    private final Map<Integer, Long> counts = new HashMap<>();

    static boolean isFlagCounts(Slice fragment)
    {
        return fragment.getByte(0) == MARKER;
    }

    void add(Block column, int position, long copies)
    {
        if (column.isNull(position)) {
            return;
        }
        Block flags = FLAGS.getObject(column, position);
        for (int flag = 0; flag < flags.getPositionCount(); flag++) {
            if (BOOLEAN.getBoolean(flags, flag)) {
                counts.merge(flag, max(copies, 1), Long::sum);
            }
        }
    }

    void addFragment(Slice fragment)
    {
        SliceInput input = fragment.getInput();
        input.readByte();
        counts.merge(input.readInt(), input.readLong(), Long::sum);
    }

    List<Slice> toFragments()
    {
        return counts.entrySet().stream()
                .map(count -> new DynamicSliceOutput(Byte.BYTES + Integer.BYTES + Long.BYTES)
                        .appendByte(MARKER)
                        .appendInt(count.getKey())
                        .appendLong(count.getValue())
                        .slice())
                .collect(toImmutableList());
    }

    long count(int flag)
    {
        return counts.getOrDefault(flag, 0L);
    }
}
