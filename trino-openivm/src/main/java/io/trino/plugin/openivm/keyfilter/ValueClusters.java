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

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.lang.Math.max;
import static java.util.Comparator.comparingInt;

/**
 * Parts the values of a page where there are wide gaps between them. A writer that is fed by several scans mixes their rows,
 * so even in an ordered table the least and the greatest value of a page may be far apart.
 */
final class ValueClusters
{
    static final int MAX_CLUSTERS = 4;

    private static final int BUCKET_BITS = 6;
    private static final int MIN_EMPTY_BUCKETS = 4;

    private ValueClusters() {}

    /**
     * @param ranks ordered as the values are, at least one
     * @return the indexes of the ranks in each cluster
     */
    static List<int[]> of(long[] ranks)
    {
        long least = Longs.min(ranks);
        int shift = max(0, Long.SIZE - Long.numberOfLeadingZeros(Longs.max(ranks) - least) - BUCKET_BITS);
        long occupied = 0;
        for (long rank : ranks) {
            occupied |= 1L << ((rank - least) >>> shift);
        }
        return bucketsOfClusters(occupied).stream()
                .map(buckets -> indexesIn(buckets, ranks, least, shift))
                .collect(toImmutableList());
    }

    private static List<Long> bucketsOfClusters(long occupied)
    {
        int[] buckets = BitSet.valueOf(new long[] {occupied}).stream().toArray();
        int[] starts = IntStream.range(1, buckets.length).boxed()
                .filter(i -> buckets[i] - buckets[i - 1] > MIN_EMPTY_BUCKETS)
                .sorted(comparingInt(i -> buckets[i - 1] - buckets[i]))
                .limit(MAX_CLUSTERS - 1)
                .mapToInt(i -> buckets[i])
                .sorted()
                .toArray();
        List<Long> clusters = new ArrayList<>();
        long rest = occupied;
        for (int start : starts) {
            clusters.add(rest & ((1L << start) - 1));
            rest &= -1L << start;
        }
        clusters.add(rest);
        return clusters;
    }

    private static int[] indexesIn(long buckets, long[] ranks, long least, int shift)
    {
        int[] indexes = new int[ranks.length];
        int size = 0;
        for (int i = 0; i < ranks.length; i++) {
            indexes[size] = i;
            size += (int) (buckets >>> ((ranks[i] - least) >>> shift)) & 1;
        }
        return Arrays.copyOf(indexes, size);
    }
}
