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
package io.trino.plugin.openivm.engine;

import io.trino.spi.Page;
import io.trino.spi.PageBuilder;
import io.trino.spi.block.Block;
import io.trino.spi.block.DictionaryBlock;
import io.trino.spi.block.ValueBlock;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.SourcePage;

import java.util.stream.Stream;

public final class Pages
{
    private Pages() {}

    /**
     * The pages of a file that have any rows. The readers of files never block.
     */
    public static Stream<Page> of(ConnectorPageSource source)
    {
        return Stream.generate(() -> source)
                .takeWhile(open -> !open.isFinished())
                .map(ConnectorPageSource::getNextSourcePage)
                .filter(page -> page != null && page.getPositionCount() > 0)
                .map(SourcePage::getPage);
    }

    /**
     * The block's values, without the other entries of its dictionary.
     */
    public static ValueBlock flatten(DictionaryBlock block)
    {
        return block.getDictionary().copyPositions(block.getRawIds(), block.getRawIdsOffset(), block.getPositionCount());
    }

    public static void append(Page page, PageBuilder builder)
    {
        builder.declarePositions(page.getPositionCount());
        for (int channel = 0; channel < page.getChannelCount(); channel++) {
            Block block = page.getBlock(channel);
            for (int row = 0; row < page.getPositionCount(); row++) {
                builder.getBlockBuilder(channel).append(block.getUnderlyingValueBlock(), block.getUnderlyingValuePosition(row));
            }
        }
    }
}
