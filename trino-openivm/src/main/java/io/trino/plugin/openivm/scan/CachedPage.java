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
package io.trino.plugin.openivm.scan;

import io.trino.spi.block.Block;
import io.trino.spi.connector.SourcePage;

import java.util.Arrays;
import java.util.BitSet;
import java.util.Objects;
import java.util.Optional;
import java.util.function.ObjLongConsumer;
import java.util.stream.Stream;

import static java.util.Objects.requireNonNull;

/**
 * A page of a file, whose columns come from the {@link LookupCache} where it has them. The file's own page keeps all its rows,
 * so that what is decoded can serve other keys.
 */
final class CachedPage
        extends ForwardingSourcePage
{
    private final SourcePage file;
    private final long first;
    private final LookupCache.Columns cache;
    private final int positionChannel;
    private final Block[] whole;
    private final BitSet decoded = new BitSet();

    // Null for all
    private int[] selected;
    private boolean remembers;

    /**
     * @param first the position of the page's first row in its file
     */
    CachedPage(SourcePage file, long first, LookupCache.Columns cache, int positionChannel)
    {
        super(file);
        this.file = file;
        this.first = first;
        this.cache = requireNonNull(cache, "cache is null");
        this.positionChannel = positionChannel;
        this.whole = new Block[file.getChannelCount()];
    }

    /**
     * Adds the keys that have been decoded to the cache, and the other columns once they are.
     */
    void remember()
    {
        remembers = true;
        decoded.stream().forEach(channel -> cache.rememberKeys(channel, first, whole[channel]));
    }

    @Override
    public int getPositionCount()
    {
        return selected == null ? file.getPositionCount() : selected.length;
    }

    @Override
    public Block getBlock(int channel)
    {
        if (whole[channel] == null && channel == positionChannel) {
            whole[channel] = file.getBlock(channel);
        }
        if (whole[channel] == null) {
            Optional<CompactBlock> known = cache.find(channel, first, file.getPositionCount());
            if (known.isPresent() && selected != null) {
                return known.orElseThrow().pick(selected);
            }
            whole[channel] = known.map(CompactBlock::expand).orElseGet(() -> decode(channel));
        }
        return selected == null ? whole[channel] : whole[channel].getPositions(selected, 0, selected.length);
    }

    private Block decode(int channel)
    {
        Block block = file.getBlock(channel);
        decoded.set(channel);
        if (remembers) {
            cache.rememberValues(channel, first, block);
        }
        return block;
    }

    @Override
    public void selectPositions(int[] positions, int offset, int size)
    {
        int[] before = selected;
        selected = Arrays.copyOfRange(positions, offset, offset + size);
        if (before != null) {
            Arrays.setAll(selected, index -> before[selected[index]]);
        }
    }

    @Override
    public long getSizeInBytes()
    {
        return loaded().mapToLong(Block::getSizeInBytes).sum() * getPositionCount() / file.getPositionCount();
    }

    @Override
    public long getRetainedSizeInBytes()
    {
        return loaded().mapToLong(Block::getRetainedSizeInBytes).sum();
    }

    @Override
    public void retainedBytesForEachPart(ObjLongConsumer<Object> consumer)
    {
        loaded().forEach(block -> block.retainedBytesForEachPart(consumer));
    }

    private Stream<Block> loaded()
    {
        return Arrays.stream(whole).filter(Objects::nonNull);
    }
}
