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

import io.airlift.slice.Slice;
import io.trino.spi.block.Block;
import io.trino.spi.block.LongArrayBlock;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.Range;
import io.trino.spi.type.BigintType;
import io.trino.spi.type.DateType;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.IntegerType;
import io.trino.spi.type.TimestampType;
import io.trino.spi.type.Type;
import io.trino.spi.type.UuidType;
import io.trino.spi.type.VarcharType;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

/**
 * The values of one column that a dynamic filter admits. NULL is not among them.
 */
public sealed interface KeySet
{
    /**
     * Empty for a domain that cannot be tested quickly.
     */
    static Optional<KeySet> of(Domain domain)
    {
        if (domain.isNullAllowed() || domain.getValues().isAll()) {
            return Optional.empty();
        }
        return switch (domain.getType()) {
            case BigintType _, IntegerType _, DateType _ -> Optional.of(new Numbers(domain));
            case DecimalType type when type.isShort() -> Optional.of(new Numbers(domain));
            case TimestampType type when type.isShort() -> Optional.of(new Numbers(domain));
            case VarcharType _, UuidType _ when domain.getValues().isDiscreteSet() -> Optional.of(new Strings(
                    domain.getType(),
                    domain.getValues().getDiscreteSet().stream().map(Slice.class::cast).collect(toImmutableSet())));
            default -> Optional.empty();
        };
    }

    /**
     * Fills the array with the positions whose value is in the set.
     *
     * @return their number
     */
    int select(Block block, int[] selected);

    record Strings(Type type, Set<Slice> values)
            implements KeySet
    {
        @Override
        public int select(Block block, int[] selected)
        {
            int size = 0;
            for (int position = 0; position < block.getPositionCount(); position++) {
                if (!block.isNull(position) && values.contains(type.getSlice(block, position))) {
                    selected[size++] = position;
                }
            }
            return size;
        }
    }

    /**
     * Of a type that is held as a long, and ordered as one.
     */
    final class Numbers
            implements KeySet
    {
        private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

        private final Type type;
        // Ascending ranges, each with both of its bounds
        private final long[] lows;
        private final long[] highs;
        // Whether each range is one value. Most other values then miss a bit of the sieve, and need no search
        private final boolean discrete;
        private final long[] sieve;

        private Numbers(Domain domain)
        {
            type = domain.getType();
            List<Range> ranges = domain.getValues().getRanges().getOrderedRanges();
            lows = ranges.stream().mapToLong(range -> range.isLowUnbounded() ? Long.MIN_VALUE : (long) range.getLowBoundedValue()).toArray();
            highs = ranges.stream().mapToLong(range -> range.isHighUnbounded() ? Long.MAX_VALUE : (long) range.getHighBoundedValue()).toArray();
            discrete = Arrays.equals(lows, highs);
            sieve = new long[Integer.highestOneBit(lows.length + 1) * 2];
            if (discrete) {
                for (long value : lows) {
                    sieve[word(value)] |= bits(value);
                }
            }
        }

        Type type()
        {
            return type;
        }

        @Override
        public int select(Block block, int[] selected)
        {
            int size = 0;
            if (block instanceof LongArrayBlock longs) {
                // The usual kind of key, in a loop of its own that is quick whatever other blocks have passed
                for (int position = 0; position < longs.getPositionCount(); position++) {
                    if (contains(longs.getLong(position)) && !longs.isNull(position)) {
                        selected[size++] = position;
                    }
                }
                return size;
            }
            for (int position = 0; position < block.getPositionCount(); position++) {
                if (!block.isNull(position) && contains(type.getLong(block, position))) {
                    selected[size++] = position;
                }
            }
            return size;
        }

        boolean overlaps(long low, long high)
        {
            int found = Arrays.binarySearch(highs, low);
            int first = found >= 0 ? found : -found - 1;
            return first < lows.length && lows[first] <= high;
        }

        private boolean contains(long value)
        {
            return (!discrete || (~sieve[word(value)] & bits(value)) == 0) && overlaps(value, value);
        }

        private int word(long value)
        {
            return (int) ((value * GOLDEN_RATIO) >>> 28) & (sieve.length - 1);
        }

        private static long bits(long value)
        {
            long hash = value * GOLDEN_RATIO;
            return (1L << (hash >>> 58)) | (1L << (hash >>> 52));
        }
    }
}
