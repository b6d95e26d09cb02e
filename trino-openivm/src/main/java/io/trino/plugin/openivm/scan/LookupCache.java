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

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.inject.Inject;
import io.trino.plugin.openivm.engine.FileColumn;
import io.trino.spi.block.Block;

import java.util.List;
import java.util.Optional;

import static com.google.common.primitives.Ints.saturatedCast;

/**
 * The stretches of columns that lookups on this node have decoded. To find one row, a reader decompresses a page of tens of thousands,
 * and the next refresh or the next view wants another row of the same page.
 */
public final class LookupCache
{
    private static final int ENTRY_BYTES = 300;

    // Caffeine admits by frequency. By recency alone, one lookup through a large table would push out all the rest
    private final Optional<Cache<Stretch, CompactBlock>> stretches;

    private record Stretch(FileFacts.Contents file, FileColumn column, long first, int rows) {}

    @Inject
    public LookupCache(LookupCacheConfig config)
    {
        stretches = Optional.of(config.getMaxSize().toBytes())
                .filter(bytes -> bytes > 0)
                .map(bytes -> Caffeine.newBuilder()
                        .executor(Runnable::run)
                        // Trino's memory pool does not count it, so it must give way to queries
                        .softValues()
                        .maximumWeight(bytes)
                        .<Stretch, CompactBlock>weigher((_, block) -> saturatedCast(ENTRY_BYTES + block.retainedBytes()))
                        .build());
    }

    /**
     * Empty if the cache is turned off.
     */
    Optional<Columns> columns(FileFacts.Contents file, List<FileColumn> channels)
    {
        return stretches.map(cache -> new Columns(cache, file, channels));
    }

    /**
     * The columns of one file, by the channels of its reader.
     */
    static final class Columns
    {
        private final Cache<Stretch, CompactBlock> cache;
        private final FileFacts.Contents file;
        private final List<FileColumn> channels;

        private Columns(Cache<Stretch, CompactBlock> cache, FileFacts.Contents file, List<FileColumn> channels)
        {
            this.cache = cache;
            this.file = file;
            this.channels = channels;
        }

        Optional<Block> find(int channel, long first, int rows)
        {
            return Optional.ofNullable(cache.getIfPresent(new Stretch(file, channels.get(channel), first, rows))).map(CompactBlock::expand);
        }

        void remember(int channel, long first, Block block)
        {
            cache.put(new Stretch(file, channels.get(channel), first, block.getPositionCount()), CompactBlock.of(block));
        }
    }
}
