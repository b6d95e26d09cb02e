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

import com.google.common.collect.ImmutableList;
import io.trino.plugin.openivm.engine.FileColumn;
import io.trino.plugin.openivm.handle.StorageColumn;
import io.trino.plugin.openivm.handle.StoredRow;
import io.trino.plugin.openivm.keyfilter.ScanFilter;
import io.trino.spi.Page;
import io.trino.spi.TrinoException;
import io.trino.spi.block.Block;
import io.trino.spi.classloader.ThreadContextClassLoader;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.type.TypeManager;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.roaringbitmap.RoaringBitmap;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Supplier;
import java.util.stream.IntStream;

import static com.google.common.base.Verify.verify;
import static io.trino.plugin.openivm.base.OpenIvmErrorCode.OPENIVM_STORAGE_ERROR;
import static io.trino.spi.type.BigintType.BIGINT;
import static java.util.Objects.requireNonNull;

/**
 * The copies in an index whose originals the scan would have read. Pages are decoded here, so that any fault is known as the index's.
 */
final class IndexPageSource
        implements ConnectorPageSource
{
    private final IndexSplit split;
    private final SplitReader reader;
    private final ConnectorPageSource copies;
    private final int[] outputs;
    private final RoaringBitmap files;
    private final Map<Integer, RoaringBitmap> liveRows = new HashMap<>();

    IndexPageSource(IndexSplit split, List<StorageColumn> columns, ScanFilter filter, SplitReader reader, TypeManager typeManager)
    {
        this.split = requireNonNull(split, "split is null");
        this.reader = requireNonNull(reader, "reader is null");
        this.outputs = IntStream.range(0, columns.size()).toArray();
        this.files = split.files().toBitmap();
        StorageColumn origin = StorageColumn.plain(FileColumn.of(IndexSplit.ORIGIN, typeManager));
        this.copies = guarded(() -> {
            // The reader would give NULL for a column that the file lacks
            Schema schema = SchemaParser.fromJson(split.schemaJson());
            columns.stream().flatMap(column -> column.fields().stream())
                    .forEach(field -> verify(schema.findField(field.id()) != null, "It lacks column %s", field.name()));
            return reader.open(split.copies(), ImmutableList.<StorageColumn>builder().addAll(columns).add(origin).build(), filter);
        });
    }

    @Override
    public SourcePage getNextSourcePage()
    {
        return guarded(() -> {
            SourcePage next = copies.getNextSourcePage();
            if (next == null || next.getPositionCount() == 0) {
                return null;
            }
            Page page = next.getPage();
            Block origins = page.getBlock(outputs.length);
            int[] live = IntStream.range(0, page.getPositionCount()).filter(row -> isLive(BIGINT.getLong(origins, row))).toArray();
            return SourcePage.create(page.getColumns(outputs).getPositions(live, 0, live.length));
        });
    }

    private boolean isLive(long origin)
    {
        int file = StoredRow.file(origin);
        if (!files.contains(file)) {
            return false;
        }
        return !split.withDeletes().containsKey(file) || liveRows.computeIfAbsent(file, this::findLiveRows).contains(StoredRow.position(origin));
    }

    private RoaringBitmap findLiveRows(int file)
    {
        return split.withDeletes().get(file).stream().map(reader::rowsOf).reduce((first, second) -> RoaringBitmap.and(first, second)).orElseThrow();
    }

    private <T> T guarded(Supplier<T> read)
    {
        try (ThreadContextClassLoader _ = new ThreadContextClassLoader(getClass().getClassLoader())) {
            return read.get();
        }
        catch (RuntimeException e) {
            throw new TrinoException(OPENIVM_STORAGE_ERROR, "Cannot read index file " + split.file().path(), e);
        }
    }

    @Override
    public boolean isFinished()
    {
        return copies.isFinished();
    }

    @Override
    public long getCompletedBytes()
    {
        return copies.getCompletedBytes();
    }

    @Override
    public OptionalLong getCompletedPositions()
    {
        return copies.getCompletedPositions();
    }

    @Override
    public long getReadTimeNanos()
    {
        return copies.getReadTimeNanos();
    }

    @Override
    public void close()
            throws IOException
    {
        copies.close();
    }
}
