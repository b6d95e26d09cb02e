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
import io.airlift.stats.cardinality.HyperLogLog;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.function.AccumulatorStateFactory;
import io.trino.spi.function.AccumulatorStateMetadata;
import io.trino.spi.function.AccumulatorStateSerializer;
import io.trino.spi.function.GroupedAccumulatorState;
import io.trino.spi.type.Type;

import java.util.Arrays;

import static io.airlift.slice.SizeOf.sizeOf;
import static io.trino.spi.type.VarbinaryType.VARBINARY;

/**
 * A HyperLogLog for each group, or null where it has no rows. Without grouping there is just the first.
 */
@AccumulatorStateMetadata(stateFactoryClass = HllState.Factory.class, stateSerializerClass = HllState.Serializer.class, serializedType = "varbinary")
public final class HllState
        implements GroupedAccumulatorState
{
    private HyperLogLog[] sketches = new HyperLogLog[1];
    private int[] sizes = new int[1];
    private long totalSize;
    private int group;

    HyperLogLog get()
    {
        return sketches[group];
    }

    /**
     * Also to be called when the sketch has changed, to account for its memory.
     */
    void set(HyperLogLog sketch)
    {
        int size = sketch == null ? 0 : sketch.estimatedInMemorySize();
        totalSize += size - sizes[group];
        sizes[group] = size;
        sketches[group] = sketch;
    }

    void writeTo(BlockBuilder output)
    {
        if (get() == null) {
            output.appendNull();
            return;
        }
        VARBINARY.writeSlice(output, get().serialize());
    }

    @Override
    public void setGroupId(int groupId)
    {
        group = groupId;
    }

    @Override
    public void ensureCapacity(int size)
    {
        if (size > sketches.length) {
            sizes = Ints.ensureCapacity(sizes, size, size / 2);
            sketches = Arrays.copyOf(sketches, sizes.length);
        }
    }

    @Override
    public long getEstimatedSize()
    {
        return sizeOf(sketches) + sizeOf(sizes) + totalSize;
    }

    public static final class Factory
            implements AccumulatorStateFactory<HllState>
    {
        @Override
        public HllState createSingleState()
        {
            return new HllState();
        }

        @Override
        public HllState createGroupedState()
        {
            return new HllState();
        }
    }

    public static final class Serializer
            implements AccumulatorStateSerializer<HllState>
    {
        @Override
        public Type getSerializedType()
        {
            return VARBINARY;
        }

        @Override
        public void serialize(HllState state, BlockBuilder output)
        {
            state.writeTo(output);
        }

        @Override
        public void deserialize(Block block, int index, HllState state)
        {
            state.set(block.isNull(index) ? null : HyperLogLog.newInstance(VARBINARY.getSlice(block, index)));
        }
    }
}
