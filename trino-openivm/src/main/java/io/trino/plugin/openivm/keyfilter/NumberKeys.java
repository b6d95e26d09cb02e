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

import com.google.common.primitives.Longs;
import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.trino.spi.block.Block;
import io.trino.spi.block.LongArrayBlock;
import io.trino.spi.block.ValueBlock;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.Range;
import io.trino.spi.type.BigintType;
import io.trino.spi.type.DateType;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.Int128;
import io.trino.spi.type.IntegerType;
import io.trino.spi.type.LongTimestamp;
import io.trino.spi.type.LongTimestampWithTimeZone;
import io.trino.spi.type.TimestampType;
import io.trino.spi.type.TimestampWithTimeZoneType;
import io.trino.spi.type.Type;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;

import static java.lang.Math.max;
import static java.lang.Math.min;

/**
 * Keys that are compared by a long. That of a wider type is coarser than the value, but ordered as it is.
 */
final class NumberKeys
        extends KeySet
{
    private final Type type;
    private final boolean isLong;
    // Ascending ranges, each with both of its bounds
    private final long[] lows;
    private final long[] highs;
    // Whether each range is one value
    private final boolean discrete;
    private final Sieve sieve;

    NumberKeys(Domain domain)
    {
        type = domain.getType();
        isLong = type.getJavaType() == long.class;
        List<Range> ranges = domain.getValues().getRanges().getOrderedRanges();
        lows = ranges.stream().mapToLong(range -> range.isLowUnbounded() ? Long.MIN_VALUE : rank(range.getLowBoundedValue())).toArray();
        highs = ranges.stream().mapToLong(range -> range.isHighUnbounded() ? Long.MAX_VALUE : rank(range.getHighBoundedValue())).toArray();
        discrete = Arrays.equals(lows, highs);
        sieve = new Sieve(lows);
    }

    static boolean isNumber(Type type)
    {
        return switch (type) {
            case BigintType _, IntegerType _, DateType _, DecimalType _, TimestampType _ -> true;
            case TimestampWithTimeZoneType zoned -> !zoned.isShort();
            default -> false;
        };
    }

    /**
     * @param value as the engine holds it
     */
    static long rank(Object value)
    {
        return switch (value) {
            case LongTimestamp timestamp -> timestamp.getEpochMicros();
            case LongTimestampWithTimeZone timestamp -> timestamp.getEpochMillis();
            case Int128 decimal when decimal.getHigh() == decimal.getLow() >> (Long.SIZE - 1) -> decimal.getLow();
            case Int128 decimal -> decimal.isNegative() ? Long.MIN_VALUE : Long.MAX_VALUE;
            default -> (long) value;
        };
    }

    @Override
    int select(ValueBlock block, int[] selected)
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
            if (!block.isNull(position) && contains(rankAt(block, position))) {
                selected[size++] = position;
            }
        }
        return size;
    }

    @Override
    public Optional<Span> spanOf(Block block)
    {
        long low = Long.MAX_VALUE;
        long high = Long.MIN_VALUE;
        for (int position = 0; position < block.getPositionCount(); position++) {
            if (!block.isNull(position)) {
                long value = rankAt(block, position);
                low = min(low, value);
                high = max(high, value);
            }
        }
        return low <= high ? Optional.of(new Span(toBytes(low), toBytes(high))) : Optional.empty();
    }

    @Override
    long[] ranks(Block block, Span span)
    {
        long least = fromBytes(span.low());
        long[] ranks = new long[block.getPositionCount()];
        for (int position = 0; position < ranks.length; position++) {
            ranks[position] = block.isNull(position) ? least : rankAt(block, position);
        }
        return ranks;
    }

    @Override
    public boolean overlaps(Span span)
    {
        return overlaps(fromBytes(span.low()), fromBytes(span.high()));
    }

    private boolean contains(long value)
    {
        return (!discrete || sieve.mayContain(value)) && overlaps(value, value);
    }

    private boolean overlaps(long low, long high)
    {
        int found = Arrays.binarySearch(highs, low);
        return found >= 0 || (-found - 1 < lows.length && lows[-found - 1] <= high);
    }

    private long rankAt(Block block, int position)
    {
        if (block instanceof LongArrayBlock longs) {
            return longs.getLong(position);
        }
        return isLong ? type.getLong(block, position) : rank(type.getObject(block, position));
    }

    private static Slice toBytes(long value)
    {
        return Slices.wrappedBuffer(Longs.toByteArray(value ^ Long.MIN_VALUE));
    }

    private static long fromBytes(Slice bytes)
    {
        return Long.reverseBytes(bytes.getLong(0)) ^ Long.MIN_VALUE;
    }
}
