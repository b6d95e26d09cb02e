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

import com.google.common.collect.ImmutableList;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.DictionaryBlock;
import io.trino.spi.block.LongArrayBlock;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.predicate.Domain;
import io.trino.spi.type.Type;
import org.junit.jupiter.api.Test;

import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.TypeUtils.readNativeValue;
import static io.trino.spi.type.TypeUtils.writeNativeValue;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static org.assertj.core.api.Assertions.assertThat;

final class TestKeyFilter
{
    private static final int ENTRIES = 1_000;

    @Test
    void testNumbersInDictionaries()
    {
        assertKeepsExactlyTheKeys(BIGINT, entry -> entry * 7L);
    }

    @Test
    void testTextInDictionaries()
    {
        assertKeepsExactlyTheKeys(VARCHAR, entry -> utf8Slice("key " + entry));
    }

    private static <T> void assertKeepsExactlyTheKeys(Type type, IntFunction<T> valueOf)
    {
        List<T> keys = IntStream.range(0, ENTRIES / 3).mapToObj(key -> valueOf.apply(key * 3)).toList();
        KeyFilter filter = new KeyFilter(KeySet.of(Domain.multipleValues(type, keys)).orElseThrow(), 0, Optional.empty());
        Random random = new Random(1);
        // Each dictionary serves several pages, of which the first has few of its entries or most
        for (List<Integer> pageSizes : ImmutableList.of(ImmutableList.of(20, 20, 2_000), ImmutableList.of(2_000, 20), ImmutableList.of(1, 1))) {
            BlockBuilder entries = type.createBlockBuilder(null, ENTRIES);
            random.ints(ENTRIES, 0, ENTRIES).forEach(entry -> writeNativeValue(type, entries, entry % 10 == 0 ? null : valueOf.apply(entry)));
            Block dictionary = entries.build();
            for (int size : pageSizes) {
                Block block = DictionaryBlock.create(size + 5, dictionary, random.ints(size + 5, 0, ENTRIES).toArray()).getRegion(5, size);
                List<Long> expected = IntStream.range(0, size)
                        .filter(row -> !block.isNull(row) && keys.contains(readNativeValue(type, block, row)))
                        .mapToObj(row -> (long) row)
                        .toList();
                assertThat(rowsLeft(filter, block)).isEqualTo(expected);
            }
        }
    }

    private static List<Long> rowsLeft(KeyFilter filter, Block keys)
    {
        SourcePage page = SourcePage.create(new Page(keys, new LongArrayBlock(keys.getPositionCount(), Optional.empty(), LongStream.range(0, keys.getPositionCount()).toArray())));
        if (!filter.select(page)) {
            return ImmutableList.of();
        }
        return IntStream.range(0, page.getPositionCount()).mapToObj(row -> BIGINT.getLong(page.getBlock(1), row)).toList();
    }
}
