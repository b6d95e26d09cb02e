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
import io.trino.spi.block.LongArrayBlock;
import io.trino.spi.predicate.Domain;
import org.junit.jupiter.api.Test;

import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;

import static io.trino.spi.type.BigintType.BIGINT;
import static org.assertj.core.api.Assertions.assertThat;

final class TestZoneMap
{
    private static final int ROWS = 600_000;
    // Some of these pages lie across the end of a region
    private static final int PAGE_ROWS = 5_000;
    private static final int UNSEEN_PAGE = 20 * PAGE_ROWS;
    private static final int NULL_PAGES = 50 * PAGE_ROWS;
    private static final int END_OF_NULL_PAGES = 80 * PAGE_ROWS;

    @Test
    void testMatchesEndWithTheLastPageThatMayHaveTheKey()
    {
        ZoneMap zones = new ZoneMap(ROWS);
        for (int first = 0; first < ROWS; first += PAGE_ROWS) {
            if (first != UNSEEN_PAGE) {
                zones.learn(first, first + PAGE_ROWS, spansOfPage(first));
            }
        }
        for (long key = 0; key < ROWS + PAGE_ROWS; key += 997) {
            long endOfPage = (key / PAGE_ROWS + 1) * PAGE_ROWS;
            long endOfKey = key >= ROWS || isNull(key) ? 0 : endOfPage;
            assertThat(zones.endOfMatches(0, ROWS, keys(key))).as("key %s", key).isEqualTo(Math.max(endOfKey, UNSEEN_PAGE + PAGE_ROWS));
            assertThat(zones.endOfMatches(3, UNSEEN_PAGE, keys(key))).as("key %s", key).isEqualTo(key < UNSEEN_PAGE ? endOfPage : 3);
        }

        assertThat(zones.excludes(keys(ROWS))).isFalse();
        zones.learn(UNSEEN_PAGE, UNSEEN_PAGE + PAGE_ROWS, spansOfPage(UNSEEN_PAGE));
        assertThat(zones.excludes(keys(ROWS))).isTrue();
        assertThat(zones.excludes(keys(0))).isFalse();
    }

    // A row's key is its position
    private static List<Span> spansOfPage(long first)
    {
        long[] values = LongStream.range(first, first + PAGE_ROWS).toArray();
        return isNull(first) ? ImmutableList.of() : keys(0).spansOf(new LongArrayBlock(PAGE_ROWS, Optional.empty(), values));
    }

    private static boolean isNull(long position)
    {
        return position >= NULL_PAGES && position < END_OF_NULL_PAGES;
    }

    private static KeySet keys(long key)
    {
        return KeySet.of(Domain.singleValue(BIGINT, key)).orElseThrow();
    }
}
