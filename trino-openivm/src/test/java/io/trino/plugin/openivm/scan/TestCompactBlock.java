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

import io.airlift.slice.Slice;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.DictionaryBlock;
import io.trino.spi.block.LongArrayBlock;
import io.trino.spi.block.VariableWidthBlock;
import org.junit.jupiter.api.Test;

import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static org.assertj.core.api.Assertions.assertThat;

final class TestCompactBlock
{
    @Test
    void testValuesOfEveryWidth()
    {
        Random random = new Random(0);
        for (int width = 0; width <= Long.SIZE; width++) {
            long mask = width == 0 ? 0 : -1L >>> (Long.SIZE - width);
            for (long least : List.of(Long.MIN_VALUE, -mask / 2, Long.MAX_VALUE - mask)) {
                for (int count : List.of(1, 2, 63, 64, 65, 1000)) {
                    long[] values = LongStream.concat(LongStream.of(mask, 0), random.longs(count)).limit(count).map(bits -> least + (bits & mask)).toArray();
                    assertKeepsValues(longs(values));
                }
            }
        }
    }

    @Test
    void testNullsRegionsAndDictionaries()
    {
        BlockBuilder withNull = BIGINT.createFixedSizeBlockBuilder(2).appendNull();
        BIGINT.writeLong(withNull, 5);
        assertKeepsValues(withNull.build());
        assertKeepsValues(longs(1, 2, 30, 400).getRegion(1, 2));
        assertKeepsValues(DictionaryBlock.create(4, longs(1, 20, 300, 4000), new int[] {3, 0, 3, 1}).getRegion(1, 3));
        assertKeepsValues(DictionaryBlock.create(4, longs(1, 20), new int[] {1, 0, 0, 1}));
    }

    @Test
    void testSize()
    {
        Block keys = longs(LongStream.range(0, 8192).map(n -> 5_000_000_000L + n).toArray());
        assertThat(CompactBlock.of(keys).retainedBytes()).isLessThan(keys.getRetainedSizeInBytes() / 4);
        assertThat(CompactBlock.of(DictionaryBlock.create(2, keys, new int[] {7, 9})).retainedBytes()).isLessThan(200);
    }

    @Test
    void testTextDoesNotKeepItsPage()
    {
        Slice page = utf8Slice("abc".repeat(100_000));
        CompactBlock compact = CompactBlock.of(new VariableWidthBlock(2, page.slice(3, 5), new int[] {0, 2, 5}, Optional.empty()));
        assertThat(compact.retainedBytes()).isLessThan(200);
        assertThat(VARCHAR.getSlice(compact.expand(), 1)).isEqualTo(utf8Slice("cab"));
    }

    private static void assertKeepsValues(Block block)
    {
        assertThat(valuesOf(CompactBlock.of(block).expand())).isEqualTo(valuesOf(block));
        int[] positions = IntStream.iterate(block.getPositionCount() - 1, position -> position >= 0, position -> position - 3).toArray();
        assertThat(valuesOf(CompactBlock.of(block).pick(positions))).isEqualTo(valuesOf(block.copyPositions(positions, 0, positions.length)));
    }

    private static List<Long> valuesOf(Block block)
    {
        return IntStream.range(0, block.getPositionCount()).mapToObj(position -> block.isNull(position) ? null : BIGINT.getLong(block, position)).toList();
    }

    private static Block longs(long... values)
    {
        return new LongArrayBlock(values.length, Optional.empty(), values);
    }
}
