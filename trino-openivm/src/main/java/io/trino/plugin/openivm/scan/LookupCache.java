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
import jakarta.annotation.PreDestroy;

import javax.management.ListenerNotFoundException;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;

import static com.google.common.primitives.Ints.saturatedCast;

/**
 * The stretches of columns that lookups on this node have decoded. To find one row, a reader decompresses a page of tens of thousands,
 * and the next refresh or the next view wants another row of the same page.
 */
public final class LookupCache
{
    private static final int ENTRY_BYTES = 300;
    // Every lookup by a key tests all of its stretches. Of other columns it wants a few, which the next may never want
    private static final int SHARE_OF_SCAN = 32;
    // By default, what queries and the cache may take together
    private static final double MAX_LIVE_SHARE = 0.8;

    private final long maxBytes;
    // Caffeine admits by frequency. By recency alone, one lookup through a large table would push out all the rest
    private final Cache<Stretch, CompactBlock> stretches;
    private final HeapPressure pressure;

    private record Stretch(FileFacts.Contents file, FileColumn column, long first, int rows) {}

    @Inject
    public LookupCache(LookupCacheConfig config)
    {
        maxBytes = config.getMaxSize().toBytes();
        stretches = Caffeine.newBuilder()
                .executor(Runnable::run)
                .maximumWeight(maxBytes)
                .<Stretch, CompactBlock>weigher((_, block) -> saturatedCast(ENTRY_BYTES + block.retainedBytes()))
                .build();
        // Trino's memory pool does not count it, so it must give way to queries
        pressure = new HeapPressure((long) (Runtime.getRuntime().maxMemory() * MAX_LIVE_SHARE), stretches::invalidateAll);
    }

    @PreDestroy
    public void close()
            throws ListenerNotFoundException
    {
        pressure.close();
    }

    ForScan forScan()
    {
        return new ForScan();
    }

    /**
     * What the splits of one scan share.
     */
    final class ForScan
    {
        private final AtomicLong allowedBytes = new AtomicLong(maxBytes / SHARE_OF_SCAN);

        /**
         * Empty if the cache is turned off.
         */
        Optional<Columns> columns(FileFacts.Contents file, List<FileColumn> channels)
        {
            return maxBytes == 0 ? Optional.empty() : Optional.of(new Columns(file, channels, allowedBytes));
        }
    }

    /**
     * The columns of one file, by the channels of its reader.
     */
    final class Columns
    {
        private final FileFacts.Contents file;
        private final List<FileColumn> channels;
        private final AtomicLong allowedBytes;

        private Columns(FileFacts.Contents file, List<FileColumn> channels, AtomicLong allowedBytes)
        {
            this.file = file;
            this.channels = channels;
            this.allowedBytes = allowedBytes;
        }

        Optional<CompactBlock> find(int channel, long first, int rows)
        {
            return Optional.ofNullable(stretches.getIfPresent(new Stretch(file, channels.get(channel), first, rows)));
        }

        void rememberKeys(int channel, long first, Block block)
        {
            put(channel, first, block);
        }

        void rememberValues(int channel, long first, Block block)
        {
            if (allowedBytes.get() > 0) {
                allowedBytes.addAndGet(-put(channel, first, block).retainedBytes());
            }
        }

        private CompactBlock put(int channel, long first, Block block)
        {
            CompactBlock compact = CompactBlock.of(block);
            stretches.put(new Stretch(file, channels.get(channel), first, block.getPositionCount()), compact);
            return compact;
        }
    }
}
