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
import io.airlift.units.DataSize;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.plugin.hive.FileWriter;
import io.trino.plugin.hive.RollbackAction;
import io.trino.plugin.hive.SortingFileWriter;
import io.trino.spi.Page;
import io.trino.spi.PageSorter;
import io.trino.spi.connector.SortOrder;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeOperators;

import java.util.List;
import java.util.function.Consumer;

/**
 * Sorts more rows than fit in memory, as Trino does for a sorted table. They pass through temporary ORC files.
 */
public final class Sorter
{
    private static final long HEAP_BYTES = Runtime.getRuntime().maxMemory();
    private static final DataSize BUFFER_SIZE = DataSize.ofBytes(Math.clamp(HEAP_BYTES / 64, 16 << 20, 256 << 20));
    // Each holds some megabytes for each of its columns
    private static final int MAX_OPEN_FILES = Math.clamp(HEAP_BYTES >> 28, 4, 32);

    private final SortingFileWriter writer;

    Sorter(TrinoFileSystem fileSystem, Location prefix, List<Type> types, Consumer<Page> sorted, PageSorter sorter, TypeOperators operators)
    {
        List<Integer> keys = ImmutableList.of(types.size() - 1);
        List<SortOrder> orders = ImmutableList.of(SortOrder.ASC_NULLS_LAST);
        writer = new SortingFileWriter(fileSystem, prefix, new Output(sorted), BUFFER_SIZE, MAX_OPEN_FILES, types, keys, orders, sorter, operators);
    }

    public void add(Page page)
    {
        writer.appendRows(page);
    }

    /**
     * Hands over all rows, and deletes the temporary files.
     */
    public void finish()
    {
        writer.commit();
    }

    private record Output(Consumer<Page> sorted)
            implements FileWriter
    {
        @Override
        public void appendRows(Page page)
        {
            sorted.accept(page);
        }

        @Override
        public RollbackAction commit()
        {
            return this::rollback;
        }

        @Override
        public void rollback() {}

        @Override
        public long getWrittenBytes()
        {
            return 0;
        }

        @Override
        public long getMemoryUsage()
        {
            return 0;
        }

        @Override
        public long getValidationCpuNanos()
        {
            return 0;
        }
    }
}
