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

import io.trino.spi.block.Block;
import io.trino.spi.connector.SourcePage;

import static com.google.common.base.Verify.verify;
import static io.trino.spi.type.BigintType.BIGINT;

public final class FilePages
{
    private FilePages() {}

    /**
     * The position in its file of a page from which no row has been dropped.
     */
    public static long firstRow(SourcePage page, int positionChannel)
    {
        Block positions = page.getBlock(positionChannel);
        long first = BIGINT.getLong(positions, 0);
        verify(BIGINT.getLong(positions, page.getPositionCount() - 1) == first + page.getPositionCount() - 1, "Rows of a page are not adjacent in their file");
        return first;
    }
}
