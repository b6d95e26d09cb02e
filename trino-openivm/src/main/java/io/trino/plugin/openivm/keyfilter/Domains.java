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
import io.trino.plugin.openivm.engine.EngineProfile;
import io.trino.plugin.openivm.engine.FileColumn;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.Range;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.predicate.ValueSet;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

import static java.lang.Math.max;

final class Domains
{
    private static final int MAX_RANGES = 100;

    private Domains() {}

    /**
     * Widens a long list of keys to a few ranges, keeping its widest gaps. Trino's reader would take its whole span, and prune no row group.
     */
    static TupleDomain<FileColumn> coarsen(TupleDomain<FileColumn> predicate)
    {
        return predicate.transformDomains((_, domain) -> coarsen(domain));
    }

    private static Domain coarsen(Domain domain)
    {
        if (!KeySet.supports(domain.getType()) || domain.getValues().getRanges().getRangeCount() <= EngineProfile.MAX_PRUNING_RANGES) {
            return domain;
        }
        List<Range> ranges = domain.getValues().getRanges().getOrderedRanges();
        double[] gaps = new double[ranges.size() - 1];
        Arrays.setAll(gaps, i -> gap(ranges.get(i).getHighBoundedValue(), ranges.get(i + 1).getLowBoundedValue()));
        double[] sorted = gaps.clone();
        Arrays.sort(sorted);
        double threshold = sorted[sorted.length - MAX_RANGES];

        List<Range> merged = new ArrayList<>();
        int start = 0;
        for (int i = 0; i < ranges.size(); i++) {
            if (i == gaps.length || gaps[i] > threshold) {
                merged.add(ranges.get(start).span(ranges.get(i)));
                start = i + 1;
            }
        }
        return Domain.create(ValueSet.ofRanges(merged), domain.isNullAllowed());
    }

    private static double gap(Object lower, Object higher)
    {
        if (!(lower instanceof Slice from && higher instanceof Slice to)) {
            return (double) NumberKeys.rank(higher) - NumberKeys.rank(lower);
        }
        // Bytes as the digits of a fraction
        double gap = 0;
        for (int i = max(from.length(), to.length()) - 1; i >= 0; i--) {
            gap = Math.scalb(gap + digit(to, i) - digit(from, i), -Byte.SIZE);
        }
        return gap;
    }

    private static int digit(Slice bytes, int index)
    {
        return index < bytes.length() ? bytes.getUnsignedByte(index) : 0;
    }
}
