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

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import io.trino.plugin.iceberg.delete.DeleteManager;
import io.trino.plugin.iceberg.delete.PageFilter;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.connector.FixedPageSource;
import io.trino.spi.connector.SourcePage;
import org.apache.iceberg.Schema;

import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.trino.spi.type.BigintType.BIGINT;
import static java.util.Objects.requireNonNull;

/**
 * The equality delete files of one scan that have the same key. Each is read once, and keys are compared as Trino compares them. Thread-safe.
 */
public final class EqualityDeleteFiles
{
    // Iceberg has already told which delete files apply to a data file
    private static final OptionalLong BEFORE_ALL_DELETES = OptionalLong.of(-1);

    private final List<FileColumn> key;
    private final Schema schema;
    private final FileColumn position;
    private final Supplier<DeleteManager> newManager;
    // A manager applies every delete file that it has ever loaded
    private final DeleteManager ofAll;
    private final Map<String, DeleteManager> ofEach = new ConcurrentHashMap<>();
    private final Map<String, List<Page>> rows = new ConcurrentHashMap<>();
    private final AtomicLong rowBytes = new AtomicLong();

    EqualityDeleteFiles(List<FileColumn> key, Schema schema, FileColumn position, Supplier<DeleteManager> newManager)
    {
        this.key = ImmutableList.copyOf(key);
        this.schema = requireNonNull(schema, "schema is null");
        this.position = requireNonNull(position, "position is null");
        this.newManager = requireNonNull(newManager, "newManager is null");
        this.ofAll = newManager.get();
    }

    public void load(List<DeleteFileHandle> deletes, DeleteReader reader)
    {
        reader.atOnce(deletes.stream().filter(delete -> !rows.containsKey(delete.path())).toList(), delete -> rows(delete, reader));
    }

    /**
     * The keys that a file deletes.
     */
    public List<Page> rows(DeleteFileHandle delete, DeleteReader reader)
    {
        return rows.computeIfAbsent(delete.path(), _ -> {
            List<Page> pages = reader.rows(delete, key);
            rowBytes.addAndGet(pages.stream().mapToLong(Page::getRetainedSizeInBytes).sum());
            return pages;
        });
    }

    /**
     * Narrows a page of keys to those that the file deletes. The page has one more column, of positions in ascending order.
     */
    public UnaryOperator<Page> deletedBy(DeleteFileHandle delete, DeleteReader reader)
    {
        return deleted(ofEach.computeIfAbsent(delete.path(), _ -> newManager.get()), ImmutableList.of(delete), reader);
    }

    /**
     * The same for many files at once. Keys that other files delete may be left too.
     */
    public UnaryOperator<Page> perhapsDeletedBy(List<DeleteFileHandle> deletes, DeleteReader reader)
    {
        return deleted(ofAll, deletes, reader);
    }

    private UnaryOperator<Page> deleted(DeleteManager manager, List<DeleteFileHandle> deletes, DeleteReader reader)
    {
        PageFilter filter = manager.getDeletePageFilter(
                        "",
                        BEFORE_ALL_DELETES,
                        Lists.transform(deletes, DeleteFileHandle::file),
                        Stream.concat(key.stream(), Stream.of(position)).map(FileColumn::handle).collect(toImmutableList()),
                        schema,
                        OptionalLong.empty(),
                        OptionalLong.empty(),
                        reader::vector,
                        (file, _, _) -> new FixedPageSource(rows(new DeleteFileHandle(file), reader)))
                .orElseThrow();
        return page -> {
            SourcePage kept = SourcePage.create(page);
            filter.applyFilter(kept);
            return without(page, kept.getBlock(key.size()));
        };
    }

    private Page without(Page page, Block keptPositions)
    {
        int[] others = new int[page.getPositionCount() - keptPositions.getPositionCount()];
        int size = 0;
        for (int row = 0; size < others.length; row++) {
            int next = row - size;
            if (next == keptPositions.getPositionCount() || BIGINT.getLong(keptPositions, next) != BIGINT.getLong(page.getBlock(key.size()), row)) {
                others[size++] = row;
            }
        }
        return page.getPositions(others, 0, size);
    }

    long memoryUsage()
    {
        return rowBytes.get() + ofAll.getEstimatedSizeInBytes() + ofEach.values().stream().mapToLong(DeleteManager::getEstimatedSizeInBytes).sum();
    }
}
