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

import io.trino.plugin.openivm.engine.Pages;
import io.trino.spi.block.Block;
import io.trino.spi.block.DictionaryBlock;
import io.trino.spi.block.LongArrayBlock;

import java.util.Arrays;
import java.util.Optional;

import static io.airlift.slice.SizeOf.sizeOf;
import static java.lang.Math.ceilDiv;
import static java.lang.Math.max;
import static java.lang.Math.min;

/**
 * A block in a form that takes little memory, and far less time to expand than the file's page takes to decode.
 */
sealed interface CompactBlock
{
    static CompactBlock of(Block block)
    {
        return switch (block) {
            case LongArrayBlock longs when !longs.hasNull() -> PackedLongs.pack(longs);
            // The dictionary is that of a whole row group
            case DictionaryBlock ids when ids.getDictionary().getPositionCount() > ids.getPositionCount() -> new Unchanged(Pages.flatten(ids));
            // Text still lies in the buffer of the file's whole page
            default -> new Unchanged(block.copyRegion(0, block.getPositionCount()));
        };
    }

    Block expand();

    default Block pick(int[] positions)
    {
        return expand().getPositions(positions, 0, positions.length);
    }

    long retainedBytes();

    record Unchanged(Block expand)
            implements CompactBlock
    {
        @Override
        public long retainedBytes()
        {
            return expand.getRetainedSizeInBytes();
        }
    }

    /**
     * Each value as its distance from the least, in as many bits as the greatest needs.
     */
    final class PackedLongs
            implements CompactBlock
    {
        private final int count;
        private final long least;
        private final int width;
        private final long[] words;

        private PackedLongs(int count, long least, int width)
        {
            this.count = count;
            this.least = least;
            this.width = width;
            // With one to spare, so that every value may run over into the next
            this.words = new long[ceilDiv(count * width, Long.SIZE) + 1];
        }

        private static PackedLongs pack(LongArrayBlock block)
        {
            long least = Long.MAX_VALUE;
            long greatest = Long.MIN_VALUE;
            for (int position = 0; position < block.getPositionCount(); position++) {
                least = min(least, block.getLong(position));
                greatest = max(greatest, block.getLong(position));
            }
            PackedLongs packed = new PackedLongs(block.getPositionCount(), least, Long.SIZE - Long.numberOfLeadingZeros((greatest - least) | 1));
            for (int position = 0; position < packed.count; position++) {
                packed.set(position * packed.width, block.getLong(position) - least);
            }
            return packed;
        }

        // Java shifts by the distance modulo 64, so the part in the next word is shifted in two steps, which leave none of an aligned value
        private void set(int bit, long distance)
        {
            words[bit >>> 6] |= distance << bit;
            words[(bit >>> 6) + 1] = (distance >>> 1) >>> ~bit;
        }

        private long get(int bit)
        {
            return ((words[bit >>> 6] >>> bit) | ((words[(bit >>> 6) + 1] << 1) << ~bit)) & (-1L >>> -width);
        }

        @Override
        public Block expand()
        {
            long[] values = new long[count];
            for (int position = 0; position < count; position++) {
                values[position] = least + get(position * width);
            }
            return new LongArrayBlock(count, Optional.empty(), values);
        }

        @Override
        public Block pick(int[] positions)
        {
            return new LongArrayBlock(positions.length, Optional.empty(), Arrays.stream(positions).mapToLong(position -> least + get(position * width)).toArray());
        }

        @Override
        public long retainedBytes()
        {
            return sizeOf(words);
        }
    }
}
