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

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Range;
import com.google.common.collect.RangeMap;
import com.google.common.collect.TreeRangeMap;
import org.roaringbitmap.RoaringBitmap;

import java.util.List;
import java.util.Map;

import static java.lang.Math.max;
import static java.lang.Math.toIntExact;

/**
 * Where the values lie in each stretch of a column of a file, learnt from the scans that read it. A row group
 * may have millions of rows, and Trino writes no statistics for anything smaller. Thread-safe.
 */
public final class ZoneMap
{
    // Trino's readers give pages of up to this many rows
    private static final int USUAL_ZONE_ROWS = 8192;
    private static final int REGION_ROWS = 16 * USUAL_ZONE_ROWS;
    private static final int ZONE_BYTES = 500;

    private final long rows;
    private final RangeMap<Long, List<Span>> zones = TreeRangeMap.create();
    // What has been seen of each region, so that a file of sorted keys is not searched zone by zone. Null where that is only NULLs
    private final Span[] regions;
    private final RoaringBitmap seen = new RoaringBitmap();

    public ZoneMap(long rows)
    {
        this.rows = rows;
        this.regions = new Span[regionOf(rows) + 1];
    }

    public int estimatedBytes()
    {
        return toIntExact((1 + rows / USUAL_ZONE_ROWS) * ZONE_BYTES);
    }

    /**
     * Whether the whole file is known to have none of the keys.
     */
    boolean excludes(KeySet keys)
    {
        return endOfMatches(0, rows, keys) == 0;
    }

    synchronized boolean hasSeenAny()
    {
        return !seen.isEmpty();
    }

    synchronized boolean hasSeen(long first, long end)
    {
        return seen.contains(first, end);
    }

    /**
     * @param spans cover the values of these rows
     */
    synchronized void learn(long first, long end, List<Span> spans)
    {
        seen.add(first, end);
        for (int region = regionOf(first); region <= regionOf(end - 1); region++) {
            for (Span span : spans) {
                regions[region] = regions[region] == null ? span : regions[region].union(span);
            }
        }
        // A reader begins with pages of one, two and four rows, and keeps to small ones where rows are wide
        Map.Entry<Range<Long>, List<Span>> before = zones.getEntry(first - 1);
        if (before == null || end - before.getKey().lowerEndpoint() > USUAL_ZONE_ROWS) {
            zones.put(Range.closedOpen(first, end), spans);
            return;
        }
        List<Span> both = ImmutableList.copyOf(Iterables.concat(before.getValue(), spans));
        zones.put(
                Range.closedOpen(before.getKey().lowerEndpoint(), end),
                both.size() <= ValueClusters.MAX_CLUSTERS ? both : ImmutableList.of(both.stream().reduce(Span::union).orElseThrow()));
    }

    /**
     * The position from which none of these rows is left that may have one of the keys.
     */
    synchronized long endOfMatches(long first, long end, KeySet keys)
    {
        long position = end;
        while (position > first) {
            int region = regionOf(position - 1);
            long start = max(first, (long) region * REGION_ROWS);
            boolean isExcluded = seen.contains(start, position) && (regions[region] == null || !keys.overlaps(regions[region]));
            position = isExcluded ? start : endOfMatchingZones(start, position, keys);
            if (position > start) {
                break;
            }
        }
        return position;
    }

    private static int regionOf(long position)
    {
        return toIntExact(position / REGION_ROWS);
    }

    private long endOfMatchingZones(long first, long end, KeySet keys)
    {
        long position = end;
        for (Map.Entry<Range<Long>, List<Span>> zone : zones.subRangeMap(Range.closedOpen(first, end)).asDescendingMapOfRanges().entrySet()) {
            if (zone.getKey().upperEndpoint() < position || zone.getValue().stream().anyMatch(keys::overlaps)) {
                break;
            }
            position = zone.getKey().lowerEndpoint();
        }
        return position;
    }
}
