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

import io.trino.spi.block.Block;
import io.trino.spi.type.Type;
import org.roaringbitmap.RoaringBitmap;

import java.util.Arrays;

import static java.lang.Math.max;
import static java.lang.Math.min;
import static java.lang.Math.toIntExact;

/**
 * The least and greatest value in each stretch of a column of a file, learnt from the scans that read it. A row group
 * may have millions of rows, and Trino writes no statistics for anything smaller. Thread-safe.
 */
public final class ZoneMap
{
    private static final int ZONE_ROWS = 8192;

    private final long[] lows;
    private final long[] highs;
    private final RoaringBitmap seen = new RoaringBitmap();

    public ZoneMap(long rows)
    {
        lows = new long[zoneOf(rows) + 1];
        highs = new long[lows.length];
        Arrays.fill(lows, Long.MAX_VALUE);
        Arrays.fill(highs, Long.MIN_VALUE);
    }

    public int zones()
    {
        return lows.length;
    }

    synchronized boolean hasSeen(long first, int count)
    {
        return seen.contains(first, first + count);
    }

    /**
     * @param values of adjacent rows, from the first
     */
    void learn(long first, Type type, Block values)
    {
        long low = Long.MAX_VALUE;
        long high = Long.MIN_VALUE;
        for (int position = 0; position < values.getPositionCount(); position++) {
            if (!values.isNull(position)) {
                long value = type.getLong(values, position);
                low = min(low, value);
                high = max(high, value);
            }
        }
        widen(first, values.getPositionCount(), low, high);
    }

    /**
     * Only for rows that have been seen.
     */
    synchronized boolean mayMatch(long first, int count, KeySet.Numbers keys)
    {
        for (int zone = zoneOf(first); zone <= zoneOf(first + count - 1); zone++) {
            if (lows[zone] <= highs[zone] && keys.overlaps(lows[zone], highs[zone])) {
                return true;
            }
        }
        return false;
    }

    private synchronized void widen(long first, int count, long low, long high)
    {
        for (int zone = zoneOf(first); zone <= zoneOf(first + count - 1); zone++) {
            lows[zone] = min(lows[zone], low);
            highs[zone] = max(highs[zone], high);
        }
        seen.add(first, first + count);
    }

    private static int zoneOf(long row)
    {
        return toIntExact(row / ZONE_ROWS);
    }
}
