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

import com.google.common.base.Splitter;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.airlift.slice.Slice;
import io.trino.plugin.openivm.engine.WriteTarget;
import io.trino.spi.Page;
import io.trino.spi.block.LongArrayBlock;
import io.trino.spi.connector.ConnectorPageSink;
import io.trino.spi.connector.SchemaTableName;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.LongStream;

import static io.airlift.concurrent.MoreFutures.getFutureValue;
import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.type.InternalTypeManager.TESTING_TYPE_MANAGER;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.SAME_THREAD;

@Execution(SAME_THREAD)
final class TestDataFileSink
{
    private static final int PARTITIONS = 20;
    private static final int MAX_WRITERS = 3;
    private static final long MAX_BYTES = 10_000;

    private int openWriters;

    @Test
    void testMoreRowsAndPartitionsThanFit()
    {
        Schema schema = new Schema(Types.NestedField.optional(1, "k", Types.LongType.get()));
        PartitionSpec spec = PartitionSpec.builderFor(schema).identity("k").build();
        WriteTarget target = WriteTarget.of(new SchemaTableName("s", "t"), TableMetadata.newTableMetadata(schema, spec, "local:///t", Map.of()), schema);
        DataFileSink sink = new DataFileSink(new Partitioner(spec, TESTING_TYPE_MANAGER), _ -> target, _ -> new ListingWriter(0), MAX_WRITERS, MAX_BYTES);
        long[] keys = LongStream.range(0, 5 * PARTITIONS).map(row -> row % PARTITIONS).toArray();
        for (int page = 0; page < 100; page++) {
            getFutureValue(sink.appendPage(new Page(new LongArrayBlock(keys.length, Optional.empty(), keys))));
            assertThat(sink.getMemoryUsage()).isLessThanOrEqualTo(MAX_BYTES);
        }

        List<WrittenFile> files = getFutureValue(sink.finish()).stream().map(WrittenFile::fromFragment).toList();
        Multiset<String> written = HashMultiset.create();
        for (WrittenFile file : files) {
            List<String> rows = Splitter.on(' ').splitToList(file.description());
            assertThat(rows).containsOnly(file.partition().getFirst().decode(Types.LongType.get()).toString());
            written.addAll(rows);
        }
        assertThat(files).hasSizeGreaterThan(PARTITIONS);
        assertThat(written.entrySet()).hasSize(PARTITIONS).allMatch(partition -> partition.getCount() == 500);
        assertThat(openWriters).isZero();
    }

    @Test
    void testFirstSortBuffersBecomeFiles()
    {
        Schema schema = new Schema(Types.NestedField.optional(1, "k", Types.LongType.get()));
        PartitionSpec spec = PartitionSpec.unpartitioned();
        TableMetadata table = TableMetadata.newTableMetadata(schema, spec, SortOrder.builderFor(schema).asc("k").build(), "local:///t", Map.of());
        WriteTarget target = WriteTarget.of(new SchemaTableName("s", "t"), table, schema);
        Function<WriteTarget, ConnectorPageSink> fullAfterTwoRows = _ -> new ListingWriter(40_000_000);
        DataFileSink sink = new DataFileSink(new Partitioner(spec, TESTING_TYPE_MANAGER), _ -> target, fullAfterTwoRows, MAX_WRITERS, MAX_BYTES);
        LongStream.range(0, 10).forEach(key -> getFutureValue(sink.appendPage(new Page(new LongArrayBlock(1, Optional.empty(), new long[] {key})))));
        assertThat(getFutureValue(sink.finish()))
                .extracting(file -> WrittenFile.fromFragment(file).description())
                .containsExactly("0 1", "2 3", "4 5", "6 7 8 9");
    }

    /**
     * Describes its file by the rows in it.
     */
    private final class ListingWriter
            implements ConnectorPageSink
    {
        private final StringJoiner rows = new StringJoiner(" ");
        private final long bytesPerRow;
        private long bytes;

        ListingWriter(long bytesPerRow)
        {
            this.bytesPerRow = bytesPerRow;
            openWriters++;
            assertThat(openWriters).isLessThanOrEqualTo(MAX_WRITERS);
        }

        @Override
        public CompletableFuture<?> appendPage(Page page)
        {
            for (int position = 0; position < page.getPositionCount(); position++) {
                rows.add(String.valueOf(BIGINT.getLong(page.getBlock(0), position)));
            }
            bytes += bytesPerRow * page.getPositionCount();
            return NOT_BLOCKED;
        }

        @Override
        public long getMemoryUsage()
        {
            return bytes;
        }

        @Override
        public CompletableFuture<Collection<Slice>> finish()
        {
            openWriters--;
            return completedFuture(List.of(utf8Slice(rows.toString())));
        }

        @Override
        public void abort() {}
    }
}
