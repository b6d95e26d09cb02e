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

import io.trino.plugin.openivm.engine.Pages;
import io.trino.spi.block.Block;
import io.trino.spi.block.DictionaryBlock;
import io.trino.spi.block.ValueBlock;
import io.trino.spi.connector.SourcePage;

import java.util.Arrays;
import java.util.Optional;

import static java.util.Objects.requireNonNull;

/**
 * Drops the rows that a dynamic filter on one column excludes. The engine can do this too, but compiles the keys anew
 * for each scan, and ignores them beside a predicate that it cannot evaluate by column.
 */
public final class KeyFilter
{
    private static final int SAMPLE_ROWS = 100_000;
    private static final int SPARSE_RATIO = 4;

    private final KeySet keys;
    private final int channel;
    private final Optional<ZoneMap> zones;

    private long tested;
    private long passed;
    // The pages of a row group share their dictionary, so each of its entries is tested once
    private ValueBlock dictionary;
    private boolean[] keptEntries;

    public KeyFilter(KeySet keys, int channel, Optional<ZoneMap> zones)
    {
        this.keys = requireNonNull(keys, "keys is null");
        this.channel = channel;
        this.zones = requireNonNull(zones, "zones is null");
    }

    /**
     * Tells without opening the file, if earlier scans have read all of it.
     */
    public boolean excludesFile()
    {
        return zones.isPresent() && zones.orElseThrow().excludes(keys);
    }

    /**
     * Whether earlier scans have read any row of the file.
     */
    public boolean hasSeenAny()
    {
        return zones.filter(ZoneMap::hasSeenAny).isPresent();
    }

    public boolean hasSeen(long position)
    {
        return zones.filter(known -> known.hasSeen(position, position + 1)).isPresent();
    }

    /**
     * The position from which earlier scans have found none of the keys in these rows.
     */
    public long endOfMatches(long first, long end)
    {
        return zones.map(known -> known.endOfMatches(first, end, keys)).orElse(end);
    }

    /**
     * Tells without decoding the page, if an earlier scan has.
     *
     * @param page as the file gave it
     * @param first the position of its first row
     */
    public boolean mayMatch(SourcePage page, long first)
    {
        if (zones.isEmpty()) {
            return true;
        }
        ZoneMap known = zones.orElseThrow();
        long end = first + page.getPositionCount();
        if (!known.hasSeen(first, end)) {
            known.learn(first, end, keys.spansOf(page.getBlock(channel)));
        }
        return known.endOfMatches(first, end, keys) > first;
    }

    /**
     * @return whether any row is left
     */
    public boolean select(SourcePage page)
    {
        // The join drops the same rows, so a filter that keeps most is wasted
        if (tested > SAMPLE_ROWS && passed > tested / 2) {
            return true;
        }
        int[] selected = new int[page.getPositionCount()];
        Block block = page.getBlock(channel);
        int size = block instanceof ValueBlock values ? keys.select(values, selected) : selectByDictionary(block, selected);
        tested += selected.length;
        passed += size;
        if (size > 0 && size < selected.length) {
            page.selectPositions(selected, 0, size);
        }
        return size > 0;
    }

    private int selectByDictionary(Block block, int[] selected)
    {
        ValueBlock entries = block.getUnderlyingValueBlock();
        if (entries != dictionary) {
            dictionary = entries;
            keptEntries = null;
            // It may be just the rest of this page, which earlier filters have dropped
            if (block instanceof DictionaryBlock few && selected.length * SPARSE_RATIO < entries.getPositionCount()) {
                return keys.select(Pages.flatten(few), selected);
            }
        }
        if (keptEntries == null) {
            int[] kept = new int[entries.getPositionCount()];
            keptEntries = new boolean[kept.length];
            Arrays.stream(kept, 0, keys.select(entries, kept)).forEach(entry -> keptEntries[entry] = true);
        }
        int size = 0;
        for (int position = 0; position < selected.length; position++) {
            if (keptEntries[block.getUnderlyingValuePosition(position)]) {
                selected[size++] = position;
            }
        }
        return size;
    }
}
