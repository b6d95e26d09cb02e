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
package io.trino.plugin.openivm.sort;

import io.trino.spi.Page;
import io.trino.spi.PageSorter;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.ValueBlock;
import io.trino.spi.connector.SortOrder;
import io.trino.spi.type.FixedWidthType;
import io.trino.spi.type.Type;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;

import static io.trino.spi.block.PageBuilderStatus.DEFAULT_MAX_PAGE_SIZE_IN_BYTES;
import static java.lang.Math.max;
import static java.lang.Math.min;
import static java.util.Objects.requireNonNull;

/**
 * Sorts the rows of files by the usual kinds of key. The engine's sorter looks up both pages at each comparison,
 * which is most of what it costs to write a stage or an index.
 */
public final class RadixPageSorter
        implements PageSorter
{
    // It copies the rows once, without their dictionaries
    private static final long MAX_GROWTH = 3;
    private static final long MAX_BYTES = 512 * 1024 * 1024;
    private static final int MAX_PAGE_ROWS = 8192;

    private final PageSorter engine;

    public RadixPageSorter(PageSorter engine)
    {
        this.engine = requireNonNull(engine, "engine is null");
    }

    @Override
    public Iterator<Page> sort(List<Type> types, List<Page> pages, List<Integer> channels, List<SortOrder> orders, int expectedPositions)
    {
        List<Function<ValueBlock, SortKey>> keys = channels.stream().flatMap(channel -> SortKey.forType(types.get(channel)).stream()).toList();
        Optional<Page> whole = keys.size() < channels.size() ? Optional.empty() : concatenate(types, pages);
        if (whole.isEmpty()) {
            return engine.sort(types, pages, channels, orders, expectedPositions);
        }
        Page all = whole.orElseThrow();
        List<RowOrder.Column> columns = new ArrayList<>();
        for (int i = 0; i < keys.size(); i++) {
            ValueBlock values = (ValueBlock) all.getBlock(channels.get(i));
            columns.add(new RowOrder.Column(values, keys.get(i).apply(values), orders.get(i)));
        }
        int[] rows = RowOrder.of(columns, all.getPositionCount());

        int pageRows = Math.clamp((long) rows.length * DEFAULT_MAX_PAGE_SIZE_IN_BYTES / max(1, all.getSizeInBytes()), 1, MAX_PAGE_ROWS);
        return IntStream.iterate(0, offset -> offset < rows.length, offset -> offset + pageRows)
                .mapToObj(offset -> all.copyPositions(rows, offset, min(pageRows, rows.length - offset)))
                .iterator();
    }

    private static Optional<Page> concatenate(List<Type> types, List<Page> pages)
    {
        int rows = pages.stream().mapToInt(Page::getPositionCount).sum();
        long room = min(MAX_BYTES, MAX_GROWTH * pages.stream().mapToLong(Page::getRetainedSizeInBytes).sum());
        Block[] columns = new Block[types.size()];
        for (int channel = 0; channel < columns.length; channel++) {
            Type type = types.get(channel);
            BlockBuilder builder = type.createBlockBuilder(null, type instanceof FixedWidthType ? rows : 1);
            for (Page page : pages) {
                if (builder.getSizeInBytes() + page.getBlock(channel).getSizeInBytes() > room) {
                    return Optional.empty();
                }
                builder.appendBlockRange(page.getBlock(channel), 0, page.getPositionCount());
            }
            room -= builder.getSizeInBytes();
            columns[channel] = builder.buildValueBlock();
        }
        return Optional.of(new Page(rows, columns));
    }
}
