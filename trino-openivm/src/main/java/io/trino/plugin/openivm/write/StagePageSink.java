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
package io.trino.plugin.openivm.write;

import com.google.common.collect.ImmutableList;
import io.airlift.slice.Slice;
import io.trino.plugin.openivm.handle.StorageColumn;
import io.trino.plugin.openivm.type.ColumnCodec;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.connector.ConnectorPageSink;

import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static com.google.common.base.Verify.verify;
import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.airlift.concurrent.MoreFutures.getFutureValue;
import static io.trino.spi.type.BigintType.BIGINT;
import static java.util.Objects.requireNonNull;

/**
 * Stores each row as many times as it asks for, and notes the stored rows that it names for removal and its flags.
 */
final class StagePageSink
        implements ConnectorPageSink
{
    private static final int MAX_COPIES_PER_PAGE = 8192;

    private final ConnectorPageSink files;
    private final int copiesChannel;
    private final int storedRowChannel;
    private final int flagsChannel;
    private final int[] dataChannels;
    private final List<Function<Block, List<Block>>> encoders;
    private final Removals removals = new Removals();
    private final FlagCounts flags = new FlagCounts();

    StagePageSink(ConnectorPageSink files, List<StorageColumn> columns)
    {
        this.files = requireNonNull(files, "files is null");
        copiesChannel = columns.indexOf(StorageColumn.COPIES.visible());
        storedRowChannel = columns.indexOf(StorageColumn.STORED_ROW.visible());
        flagsChannel = columns.indexOf(FlagCounts.COLUMN);
        dataChannels = IntStream.range(0, columns.size()).filter(channel -> !columns.get(channel).fields().isEmpty()).toArray();
        encoders = Arrays.stream(dataChannels).mapToObj(columns::get).map(StagePageSink::encoder).collect(toImmutableList());
    }

    private static Function<Block, List<Block>> encoder(StorageColumn column)
    {
        if (column.kind() == StorageColumn.Kind.PLAIN) {
            return ImmutableList::of;
        }
        ColumnCodec codec = new ColumnCodec(column.type());
        return block -> codec.encode(block, column.fields().getFirst().type());
    }

    @Override
    public CompletableFuture<?> appendPage(Page page)
    {
        Block storedRows = page.getBlock(storedRowChannel);
        Block copies = page.getBlock(copiesChannel);
        boolean onceEach = true;
        for (int position = 0; position < page.getPositionCount(); position++) {
            if (!storedRows.isNull(position)) {
                removals.add(BIGINT.getLong(storedRows, position));
            }
            if (flagsChannel >= 0) {
                flags.add(page.getBlock(flagsChannel), position, copies(copies, position));
            }
            onceEach &= copies(copies, position) == 1;
        }

        Page rows = page.getColumns(dataChannels);
        if (onceEach) {
            write(rows);
            return NOT_BLOCKED;
        }
        int[] positions = new int[MAX_COPIES_PER_PAGE];
        int size = 0;
        for (int position = 0; position < page.getPositionCount(); position++) {
            for (long copy = copies(copies, position); copy > 0; copy--) {
                positions[size++] = position;
                if (size == positions.length) {
                    write(rows.copyPositions(positions, 0, size));
                    size = 0;
                }
            }
        }
        write(rows.copyPositions(positions, 0, size));
        return NOT_BLOCKED;
    }

    private static long copies(Block block, int position)
    {
        long copies = block.isNull(position) ? 1 : BIGINT.getLong(block, position);
        verify(copies >= 0, "A row has a negative number of copies");
        return copies;
    }

    // The sink of files never blocks
    private void write(Page rows)
    {
        if (rows.getPositionCount() > 0) {
            Block[] blocks = IntStream.range(0, encoders.size()).boxed()
                    .flatMap(channel -> encoders.get(channel).apply(rows.getBlock(channel)).stream())
                    .toArray(Block[]::new);
            getFutureValue(files.appendPage(new Page(rows.getPositionCount(), blocks)));
        }
    }

    @Override
    public CompletableFuture<Collection<Slice>> finish()
    {
        return files.finish().thenApply(fragments -> Stream.of(fragments, removals.toFragments(), flags.toFragments())
                .flatMap(Collection::stream)
                .collect(toImmutableList()));
    }

    @Override
    public void abort()
    {
        files.abort();
    }

    @Override
    public void closeIdleWriters()
    {
        files.closeIdleWriters();
    }

    @Override
    public long getCompletedBytes()
    {
        return files.getCompletedBytes();
    }

    @Override
    public long getMemoryUsage()
    {
        return files.getMemoryUsage() + removals.sizeInBytes();
    }
}
