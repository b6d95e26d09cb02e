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
package io.openivm.rules.testing;

import com.google.common.collect.ImmutableList;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.type.BigintType;
import io.trino.spi.type.Type;

import java.util.List;
import java.util.stream.IntStream;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.collect.ImmutableList.toImmutableList;

/**
 * The result of a query or the content of a table.
 */
public record Rows(List<ColumnMetadata> columns, Page page)
{
    public Rows
    {
        columns = ImmutableList.copyOf(columns);
        checkArgument(page.getChannelCount() == columns.size(), "page does not match columns");
    }

    static Rows of(List<ColumnMetadata> columns, List<Page> pages)
    {
        int size = pages.stream().mapToInt(Page::getPositionCount).sum();
        Block[] blocks = new Block[columns.size()];
        for (int channel = 0; channel < blocks.length; channel++) {
            BlockBuilder builder = columns.get(channel).getType().createBlockBuilder(null, size);
            for (Page page : pages) {
                builder.appendBlockRange(page.getBlock(channel), 0, page.getPositionCount());
            }
            blocks[channel] = builder.build();
        }
        return new Rows(columns, new Page(size, blocks));
    }

    public int size()
    {
        return page.getPositionCount();
    }

    public List<Type> types()
    {
        return columns.stream().map(ColumnMetadata::getType).collect(toImmutableList());
    }

    /**
     * A value as a client would see it, or null.
     */
    public Object value(int position, int channel)
    {
        return columns.get(channel).getType().getObjectValue(page.getBlock(channel), position);
    }

    public List<Object> row(int position)
    {
        return IntStream.range(0, columns.size()).mapToObj(channel -> value(position, channel)).toList();
    }

    public List<List<Object>> toList()
    {
        return IntStream.range(0, size()).mapToObj(this::row).collect(toImmutableList());
    }

    Rows select(IntStream positions)
    {
        int[] selected = positions.toArray();
        return new Rows(columns, page.copyPositions(selected, 0, selected.length));
    }

    Rows firstColumns(int count)
    {
        return new Rows(columns.subList(0, count), page.getColumns(IntStream.range(0, count).toArray()));
    }

    Rows concat(Rows other)
    {
        return of(columns, ImmutableList.of(page, other.page));
    }

    Rows withHidden(String name, long[] values)
    {
        ColumnMetadata column = ColumnMetadata.builder().setName(name).setType(BigintType.BIGINT).setHidden(true).build();
        BlockBuilder builder = BigintType.BIGINT.createFixedSizeBlockBuilder(values.length);
        for (long value : values) {
            BigintType.BIGINT.writeLong(builder, value);
        }
        return new Rows(ImmutableList.<ColumnMetadata>builder().addAll(columns).add(column).build(), page.appendColumn(builder.build()));
    }
}
