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

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.trino.operator.PagesIndex;
import io.trino.operator.PagesIndexPageSorter;
import io.trino.spi.Page;
import io.trino.spi.PageSorter;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.RunLengthEncodedBlock;
import io.trino.spi.connector.SortOrder;
import io.trino.spi.type.Type;
import io.trino.spi.type.UuidType;
import org.junit.jupiter.api.Test;

import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;

import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.DateType.DATE;
import static io.trino.spi.type.DecimalType.createDecimalType;
import static io.trino.spi.type.DoubleType.DOUBLE;
import static io.trino.spi.type.IntegerType.INTEGER;
import static io.trino.spi.type.LongTimestampWithTimeZone.fromEpochMillisAndFraction;
import static io.trino.spi.type.TimeZoneKey.UTC_KEY;
import static io.trino.spi.type.TimestampType.TIMESTAMP_MICROS;
import static io.trino.spi.type.TimestampWithTimeZoneType.TIMESTAMP_TZ_MICROS;
import static io.trino.spi.type.TypeUtils.writeNativeValue;
import static io.trino.spi.type.VarbinaryType.VARBINARY;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

final class TestRadixPageSorter
{
    private static final PageSorter ENGINE = new PagesIndexPageSorter(new PagesIndex.TestingFactory(false));
    private static final PageSorter NEVER = (_, _, _, _, _) -> {
        throw new AssertionError("Left to the engine");
    };
    private static final long[] EXTREMES = {Long.MIN_VALUE, Long.MIN_VALUE + 1, -1, 0, 1, Long.MAX_VALUE - 1, Long.MAX_VALUE};
    private static final Map<Type, Function<Random, Object>> KEYS = ImmutableMap.<Type, Function<Random, Object>>builder()
            .put(BIGINT, random -> random.nextBoolean() ? EXTREMES[random.nextInt(EXTREMES.length)] : random.nextLong() >> random.nextInt(Long.SIZE))
            .put(INTEGER, random -> (long) random.nextInt() >> random.nextInt(Integer.SIZE))
            .put(DATE, random -> random.nextLong(-2, 3))
            .put(createDecimalType(12, 2), random -> random.nextLong(-500, 500))
            .put(TIMESTAMP_MICROS, random -> random.nextLong() >> 8)
            .put(TIMESTAMP_TZ_MICROS, random -> fromEpochMillisAndFraction(random.nextLong(-2, 3), random.nextInt(3) * 1_000_000, UTC_KEY))
            .put(VARCHAR, random -> utf8Slice("a\0é".repeat(random.nextInt(6)) + "\0".repeat(random.nextInt(3)) + "zb".substring(random.nextInt(3))))
            .put(VARBINARY, random -> bytes(random, random.nextInt(15)))
            .put(UuidType.UUID, random -> bytes(random, 16))
            .buildOrThrow();

    @Test
    void testSortsAsTheEngineDoes()
    {
        Random random = new Random(0);
        List<Type> known = ImmutableList.copyOf(KEYS.keySet());
        for (int run = 0; run < 300; run++) {
            List<Type> keys = random.ints(1 + random.nextInt(3), 0, known.size()).mapToObj(known::get).toList();
            List<SortOrder> orders = keys.stream().map(_ -> SortOrder.values()[random.nextInt(4)]).toList();
            List<Page> pages = random.ints(3, 1, 300).mapToObj(rows -> page(random, keys, rows)).toList();
            List<Integer> channels = IntStream.range(0, keys.size()).boxed().toList();

            assertThat(rows(keys, new RadixPageSorter(NEVER).sort(keys, pages, channels, orders, 0)))
                    .as("%s %s", keys, orders)
                    .isEqualTo(rows(keys, ENGINE.sort(keys, pages, channels, orders, 0)));
        }
    }

    @Test
    void testKeepsRowsTogether()
    {
        List<Type> types = ImmutableList.of(VARCHAR, BIGINT);
        Page page = page(new Random(1), types, 20_000);
        List<Page> pages = ImmutableList.of(page, page.getPositions(new int[] {5, 5, 2}, 0, 3));
        List<List<Object>> sorted = rows(types, new RadixPageSorter(NEVER).sort(types, pages, List.of(1), List.of(SortOrder.ASC_NULLS_FIRST), 0));

        assertThat(ImmutableMultiset.copyOf(sorted)).isEqualTo(ImmutableMultiset.copyOf(rows(types, pages.iterator())));
        assertThat(Lists.transform(sorted, row -> (Long) row.getLast())).isSortedAccordingTo(Comparator.nullsFirst(Comparator.naturalOrder()));
    }

    @Test
    void testLeavesOtherKeysAndRepeatedValuesToTheEngine()
    {
        Page doubles = new Page(writeNativeValue(DOUBLE, 1.0));
        Page repeated = new Page(RunLengthEncodedBlock.create(VARCHAR, utf8Slice("x".repeat(300_000)), 8192));
        ImmutableMap.of(DOUBLE, doubles, VARCHAR, repeated).forEach((type, page) ->
                assertThatThrownBy(() -> new RadixPageSorter(NEVER).sort(List.of(type), List.of(page), List.of(0), List.of(SortOrder.ASC_NULLS_LAST), 0))
                        .hasMessage("Left to the engine"));
    }

    private static Slice bytes(Random random, int length)
    {
        Slice bytes = Slices.allocate(length);
        IntStream.range(0, length).forEach(i -> bytes.setByte(i, random.nextInt(8) == 0 ? random.nextInt(-1, 2) : 0));
        return bytes;
    }

    private static Page page(Random random, List<Type> types, int rows)
    {
        boolean hasNulls = random.nextBoolean();
        return new Page(types.stream()
                .map(type -> {
                    BlockBuilder builder = type.createBlockBuilder(null, rows);
                    for (int row = 0; row < rows; row++) {
                        writeNativeValue(type, builder, hasNulls && random.nextInt(5) == 0 ? null : KEYS.get(type).apply(random));
                    }
                    return builder.build();
                })
                .toArray(Block[]::new));
    }

    private static List<List<Object>> rows(List<Type> types, Iterator<Page> pages)
    {
        return Streams.stream(pages)
                .flatMap(page -> IntStream.range(0, page.getPositionCount())
                        .mapToObj(row -> IntStream.range(0, types.size()).mapToObj(i -> types.get(i).getObjectValue(page.getBlock(i), row)).toList()))
                .toList();
    }
}
