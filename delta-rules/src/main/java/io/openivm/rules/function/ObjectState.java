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
import io.airlift.slice.SizeOf;
import io.airlift.slice.Slice;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.function.AccumulatorStateFactory;
import io.trino.spi.function.AccumulatorStateSerializer;
import io.trino.spi.function.GroupedAccumulatorState;
import io.trino.spi.type.Type;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.BiConsumer;

import static io.airlift.slice.SizeOf.sizeOf;
import static io.trino.spi.type.VarbinaryType.VARBINARY;

/**
 * The state of an aggregate that is an object for each group, or null where it has no rows. Without grouping there is just the first.
 */
public abstract class ObjectState<T>
        implements GroupedAccumulatorState
{
    private final List<T> values = new ArrayList<>(Collections.nCopies(1, null));
    private int[] sizes = new int[1];
    private long totalSize;
    private int group;

    abstract int retainedSize(T value);

    /**
     * Null stands for no rows.
     */
    abstract Slice encode(T value);

    abstract T decode(Slice bytes);

    final T get()
    {
        return values.get(group);
    }

    /**
     * Also to be called when the value has changed, to account for its memory.
     */
    final void set(T value)
    {
        int size = value == null ? 0 : retainedSize(value);
        totalSize += size - sizes[group];
        sizes[group] = size;
        values.set(group, value);
    }

    final void combine(T other, BiConsumer<T, T> mergeWith)
    {
        T value = get();
        if (value != null && other != null) {
            mergeWith.accept(value, other);
        }
        set(value == null ? other : value);
    }

    final void writeTo(BlockBuilder output)
    {
        Slice bytes = get() == null ? null : encode(get());
        if (bytes == null) {
            output.appendNull();
            return;
        }
        VARBINARY.writeSlice(output, bytes);
    }

    @Override
    public final void setGroupId(int groupId)
    {
        group = groupId;
    }

    @Override
    public final void ensureCapacity(int size)
    {
        sizes = Ints.ensureCapacity(sizes, size, size / 2);
        values.addAll(Collections.nCopies(sizes.length - values.size(), null));
    }

    @Override
    public final long getEstimatedSize()
    {
        return sizeOf(sizes) + SizeOf.sizeOfObjectArray(values.size()) + totalSize;
    }

    public abstract static class Factory<S extends ObjectState<?>>
            implements AccumulatorStateFactory<S>
    {
        @Override
        public final S createSingleState()
        {
            return createGroupedState();
        }
    }

    public static final class Serializer
            implements AccumulatorStateSerializer<ObjectState<?>>
    {
        @Override
        public Type getSerializedType()
        {
            return VARBINARY;
        }

        @Override
        public void serialize(ObjectState<?> state, BlockBuilder output)
        {
            state.writeTo(output);
        }

        @Override
        public void deserialize(Block block, int index, ObjectState<?> state)
        {
            read(block, index, state);
        }

        private static <T> void read(Block block, int index, ObjectState<T> state)
        {
            state.set(block.isNull(index) ? null : state.decode(VARBINARY.getSlice(block, index)));
        }
    }
}
