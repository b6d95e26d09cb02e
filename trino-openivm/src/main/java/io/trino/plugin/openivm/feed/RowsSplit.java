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
package io.trino.plugin.openivm.feed;

import com.google.common.collect.ImmutableList;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.connector.ConnectorSplit;

import java.util.List;
import java.util.stream.IntStream;

/**
 * Rows of a table function, which the coordinator has worked out and which travel as the split.
 */
public record RowsSplit(int rows, List<Block> columns)
        implements ConnectorSplit
{
    public RowsSplit
    {
        columns = ImmutableList.copyOf(columns);
    }

    public static RowsSplit of(Page page)
    {
        return new RowsSplit(page.getPositionCount(), IntStream.range(0, page.getChannelCount()).mapToObj(page::getBlock).toList());
    }

    @Override
    public long getRetainedSizeInBytes()
    {
        return columns.stream().mapToLong(Block::getRetainedSizeInBytes).sum();
    }
}
