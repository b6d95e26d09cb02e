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
package io.trino.plugin.openivm.keyfilter;

import com.google.common.collect.Comparators;
import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.trino.spi.block.Block;
import io.trino.spi.block.ValueBlock;
import io.trino.spi.block.VariableWidthBlock;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.Range;
import io.trino.spi.type.Type;
import io.trino.spi.type.UuidType;
import io.trino.spi.type.VarbinaryType;
import io.trino.spi.type.VarcharType;

import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.lang.Math.max;

/**
 * Keys that are ordered by their bytes. Rows are tested only against a list of values: a range stands for too many keys to drop much.
 */
final class ByteKeys
        extends KeySet
{
    private static final int MAX_BOUND_BYTES = 64;
    private static final int RANKED_BYTES = 4;
    private static final Slice GREATEST = Slices.wrappedBuffer(HexFormat.of().parseHex("ff".repeat(MAX_BOUND_BYTES)));

    private final Type type;
    // Ascending ranges, each with both of its bounds
    private final Slice[] lows;
    private final Slice[] highs;
    private final boolean discrete;
    private final Set<Slice> values;
    private final Sieve sieve;

    ByteKeys(Domain domain)
    {
        type = domain.getType();
        List<Range> ranges = domain.getValues().getRanges().getOrderedRanges();
        lows = ranges.stream().map(range -> range.isLowUnbounded() ? Slices.EMPTY_SLICE : bound((Slice) range.getLowBoundedValue())).toArray(Slice[]::new);
        highs = ranges.stream().map(range -> range.isHighUnbounded() ? GREATEST : bound((Slice) range.getHighBoundedValue())).toArray(Slice[]::new);
        discrete = ranges.stream().allMatch(Range::isSingleValue);
        values = ranges.stream().filter(_ -> discrete).map(range -> (Slice) range.getSingleValue()).collect(toImmutableSet());
        sieve = new Sieve(values.stream().mapToLong(value -> ends(value, 0, value.length())).toArray());
    }

    static boolean isBytes(Type type)
    {
        return type instanceof VarcharType || type instanceof VarbinaryType || type instanceof UuidType;
    }

    @Override
    int select(ValueBlock block, int[] selected)
    {
        int size = 0;
        for (int position = 0; position < block.getPositionCount(); position++) {
            if (!block.isNull(position) && contains(block, position)) {
                selected[size++] = position;
            }
        }
        return size;
    }

    private boolean contains(ValueBlock block, int position)
    {
        if (!discrete) {
            return true;
        }
        if (block instanceof VariableWidthBlock text) {
            return sieve.mayContain(ends(text.getRawSlice(), text.getRawSliceOffset(position), text.getSliceLength(position)))
                    && values.contains(text.getSlice(position));
        }
        Slice value = type.getSlice(block, position);
        return sieve.mayContain(ends(value, 0, value.length())) && values.contains(value);
    }

    @Override
    public Optional<Span> spanOf(Block block)
    {
        Slice low = GREATEST;
        Slice high = Slices.EMPTY_SLICE;
        for (int position = 0; position < block.getPositionCount(); position++) {
            if (!block.isNull(position)) {
                Slice value = bound(type.getSlice(block, position));
                low = Comparators.min(low, value);
                high = Comparators.max(high, value);
            }
        }
        return low.compareTo(high) <= 0 ? Optional.of(new Span(low.copy(), high.copy())) : Optional.empty();
    }

    @Override
    long[] ranks(Block block, Span span)
    {
        int common = max(0, Arrays.mismatch(span.low().getBytes(), span.high().getBytes()));
        long[] ranks = new long[block.getPositionCount()];
        for (int position = 0; position < ranks.length; position++) {
            Slice value = block.isNull(position) ? span.low() : type.getSlice(block, position);
            for (int i = common; i < common + RANKED_BYTES; i++) {
                ranks[position] = (ranks[position] << Byte.SIZE) | (i < value.length() ? value.getUnsignedByte(i) : 0);
            }
        }
        return ranks;
    }

    @Override
    public boolean overlaps(Span span)
    {
        int found = Arrays.binarySearch(highs, span.low());
        return found >= 0 || (-found - 1 < lows.length && lows[-found - 1].compareTo(span.high()) <= 0);
    }

    private static Slice bound(Slice value)
    {
        return value.length() <= MAX_BOUND_BYTES ? value : value.slice(0, MAX_BOUND_BYTES);
    }

    /**
     * Mixes the first and last bytes of a value, where hashes, names and serial numbers differ.
     */
    private static long ends(Slice bytes, int offset, int length)
    {
        long mixed = length;
        if (length >= Long.BYTES) {
            mixed += Long.rotateLeft(bytes.getLong(offset) * Sieve.GOLDEN_RATIO, Integer.SIZE) + bytes.getLong(offset + length - Long.BYTES);
        }
        else {
            for (int i = 0; i < length; i++) {
                mixed = (mixed << Byte.SIZE) | bytes.getUnsignedByte(offset + i);
            }
        }
        return mixed ^ (mixed >>> Integer.SIZE);
    }
}
