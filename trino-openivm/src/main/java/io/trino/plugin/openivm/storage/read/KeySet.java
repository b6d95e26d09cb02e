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
package io.trino.plugin.openivm.storage.read;

import io.airlift.slice.Slice;
import io.trino.spi.block.Block;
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
import it.unimi.dsi.fastutil.Hash;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

/**
 * The values of one column that a dynamic filter admits. NULL is not among them.
 */
sealed interface KeySet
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

    boolean contains(Block block, int position);

    record Strings(Type type, Set<Slice> values)
            implements KeySet
    {
        @Override
        public boolean contains(Block block, int position)
        {
            return !block.isNull(position) && values.contains(type.getSlice(block, position));
        }
    }

    /**
     * Of a type that is held as a long, and ordered as one.
     */
    final class Numbers
            implements KeySet
    {
        private final Type type;
        // Ascending ranges, each with both of its bounds
        private final long[] lows;
        private final long[] highs;
        private final Optional<LongSet> points;

        private Numbers(Domain domain)
        {
            type = domain.getType();
            List<Range> ranges = domain.getValues().getRanges().getOrderedRanges();
            lows = ranges.stream().mapToLong(range -> range.isLowUnbounded() ? Long.MIN_VALUE : (long) range.getLowBoundedValue()).toArray();
            highs = ranges.stream().mapToLong(range -> range.isHighUnbounded() ? Long.MAX_VALUE : (long) range.getHighBoundedValue()).toArray();
            points = Arrays.equals(lows, highs) ? Optional.of(new LongOpenHashSet(lows, Hash.VERY_FAST_LOAD_FACTOR)) : Optional.empty();
        }

        Type type()
        {
            return type;
        }

        @Override
        public boolean contains(Block block, int position)
        {
            if (block.isNull(position)) {
                return false;
            }
            long value = type.getLong(block, position);
            return points.isPresent() ? points.orElseThrow().contains(value) : overlaps(value, value);
        }

        boolean overlaps(long low, long high)
        {
            int found = Arrays.binarySearch(highs, low);
            int first = found >= 0 ? found : -found - 1;
            return first < lows.length && lows[first] <= high;
        }
    }
}
