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

import org.roaringbitmap.RoaringBitmap;

import java.util.Optional;

import static java.lang.Math.toIntExact;

/**
 * The least and greatest value in each stretch of a column of a file, learnt from the scans that read it. A row group
 * may have millions of rows, and Trino writes no statistics for anything smaller. Thread-safe.
 */
public final class ZoneMap
{
    public static final int ZONE_ROWS = 8192;
    private static final int ZONE_BYTES = 200;

    private final long rows;
    // Null where no value has been seen
    private final Span[] spans;
    private final RoaringBitmap seen = new RoaringBitmap();

    public ZoneMap(long rows)
    {
        this.rows = rows;
        spans = new Span[zoneOf(rows) + 1];
    }

    public int estimatedBytes()
    {
        return spans.length * ZONE_BYTES;
    }

    /**
     * Whether the whole file is known to have none of the keys.
     */
    boolean excludes(KeySet keys)
    {
        return hasSeen(0, rows) && !mayMatch(0, rows, keys);
    }

    synchronized boolean hasSeen(long first, long count)
    {
        return seen.contains(first, first + count);
    }

    /**
     * @param span of the values of adjacent rows, from the first
     */
    synchronized void learn(long first, int count, Optional<Span> span)
    {
        for (int zone = zoneOf(first); span.isPresent() && zone <= zoneOf(first + count - 1); zone++) {
            spans[zone] = spans[zone] == null ? span.orElseThrow() : spans[zone].union(span.orElseThrow());
        }
        seen.add(first, first + count);
    }

    /**
     * Only for rows that have been seen.
     */
    synchronized boolean mayMatch(long first, long count, KeySet keys)
    {
        for (int zone = zoneOf(first); zone <= zoneOf(first + count - 1); zone++) {
            if (spans[zone] != null && keys.overlaps(spans[zone])) {
                return true;
            }
        }
        return false;
    }

    private static int zoneOf(long row)
    {
        return toIntExact(row / ZONE_ROWS);
    }
}
