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
import io.trino.spi.block.Block;
import io.trino.spi.block.ValueBlock;
import io.trino.spi.predicate.Domain;
import io.trino.spi.type.Type;

import java.util.List;
import java.util.Optional;

import static com.google.common.collect.ImmutableList.toImmutableList;

/**
 * The values of one column that a dynamic filter admits, and perhaps some more. NULL is not among them.
 */
public abstract sealed class KeySet
        permits ByteKeys, NumberKeys
{
    /**
     * Empty for a domain that cannot be tested quickly.
     */
    public static Optional<KeySet> of(Domain domain)
    {
        if (domain.isNullAllowed() || domain.getValues().isAll() || !supports(domain.getType())) {
            return Optional.empty();
        }
        return Optional.of(NumberKeys.isNumber(domain.getType()) ? new NumberKeys(domain) : new ByteKeys(domain));
    }

    public static boolean supports(Type type)
    {
        return NumberKeys.isNumber(type) || ByteKeys.isBytes(type);
    }

    /**
     * Fills the array with the positions whose value is in the set.
     *
     * @return their number
     */
    abstract int select(ValueBlock block, int[] selected);

    /**
     * Of all values of the block, whether in the set or not. Empty if it has only NULLs.
     */
    public abstract Optional<Span> spanOf(Block block);

    /**
     * The same in a few spans, which leave out the widest gaps.
     */
    final List<Span> spansOf(Block block)
    {
        Optional<Span> whole = spanOf(block);
        List<int[]> clusters = whole.map(span -> ValueClusters.of(ranks(block, span))).orElse(ImmutableList.of());
        if (clusters.size() <= 1) {
            return whole.map(ImmutableList::of).orElse(ImmutableList.of());
        }
        return clusters.stream().flatMap(rows -> spanOf(block.getPositions(rows, 0, rows.length)).stream()).collect(toImmutableList());
    }

    /**
     * For each position a number, by which values that are close stay close. A NULL counts as the least value.
     */
    abstract long[] ranks(Block block, Span span);

    public abstract boolean overlaps(Span span);
}
