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

import io.trino.spi.function.AccumulatorState;
import io.trino.spi.function.AccumulatorStateFactory;
import io.trino.spi.function.GroupedAccumulatorState;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

import static io.airlift.slice.SizeOf.instanceSize;
import static io.airlift.slice.SizeOf.sizeOf;
import static io.airlift.slice.SizeOf.sizeOfLongArray;

public final class SumStateFactory
        implements AccumulatorStateFactory<SumState>
{
    // An ExactSum, its BigInteger and its entry in a map, without the digits
    private static final int SPILL_OVERHEAD = 160;

    @Override
    public SumState createSingleState()
    {
        return new Single();
    }

    @Override
    public SumState createGroupedState()
    {
        return new Grouped();
    }

    private static long spillSize(ExactSum spill)
    {
        return spill == null || spill.isZero() ? 0 : SPILL_OVERHEAD + spill.mantissa().bitLength() / Byte.SIZE;
    }

    static final class Single
            extends SumState
    {
        private static final int INSTANCE_SIZE = instanceSize(Single.class);

        private final long[] words = new long[SumRegister.WORDS];
        private ExactSum spill = ExactSum.ZERO;

        @Override
        long[] words()
        {
            return words;
        }

        @Override
        int offset()
        {
            return 0;
        }

        @Override
        ExactSum spill()
        {
            return spill;
        }

        @Override
        void setSpill(ExactSum spill)
        {
            this.spill = spill;
        }

        @Override
        public AccumulatorState copy()
        {
            Single copy = new Single();
            copy.addState(this);
            return copy;
        }

        @Override
        public long getEstimatedSize()
        {
            return INSTANCE_SIZE + sizeOf(words) + spillSize(spill);
        }
    }

    private static final class Grouped
            extends SumState
            implements GroupedAccumulatorState
    {
        private static final int INSTANCE_SIZE = instanceSize(Grouped.class);
        private static final int PAGE_SHIFT = 10;
        private static final int PAGE_GROUPS = 1 << PAGE_SHIFT;

        private final Map<Integer, ExactSum> spills = new HashMap<>();
        private long[][] pages = new long[1][];
        private int pageCount;
        private long spillsSize;
        private int group;

        @Override
        public void setGroupId(int groupId)
        {
            group = groupId;
        }

        @Override
        public void ensureCapacity(int size)
        {
            while ((long) pageCount * PAGE_GROUPS < size) {
                if (pageCount == pages.length) {
                    pages = Arrays.copyOf(pages, 2 * pageCount);
                }
                pages[pageCount] = new long[PAGE_GROUPS * SumRegister.WORDS];
                pageCount++;
            }
        }

        @Override
        long[] words()
        {
            return pages[group >>> PAGE_SHIFT];
        }

        @Override
        int offset()
        {
            return (group & (PAGE_GROUPS - 1)) * SumRegister.WORDS;
        }

        @Override
        ExactSum spill()
        {
            return spills.isEmpty() ? ExactSum.ZERO : spills.getOrDefault(group, ExactSum.ZERO);
        }

        @Override
        void setSpill(ExactSum spill)
        {
            ExactSum previous = spill.isZero() ? spills.remove(group) : spills.put(group, spill);
            spillsSize += spillSize(spill) - spillSize(previous);
        }

        @Override
        public long getEstimatedSize()
        {
            return INSTANCE_SIZE + sizeOf(pages) + pageCount * sizeOfLongArray(PAGE_GROUPS * SumRegister.WORDS) + spillsSize;
        }
    }
}
