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
import com.google.inject.Inject;
import io.openivm.state.diff.Snapshots;
import io.openivm.state.diff.WeightedRows;
import io.trino.filesystem.cache.SplitAffinityProvider;
import io.trino.plugin.openivm.engine.Pages;
import io.trino.plugin.openivm.engine.TableFileSystems;
import io.trino.plugin.openivm.handle.ScanHandle;
import io.trino.plugin.openivm.handle.StorageColumn;
import io.trino.plugin.openivm.handle.TableVersion;
import io.trino.plugin.openivm.keyfilter.ScanFilter;
import io.trino.spi.Page;
import io.trino.spi.classloader.ThreadContextClassLoader;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.predicate.TupleDomain;
import org.apache.iceberg.BaseTable;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.trino.memory.context.AggregatedMemoryContext.newSimpleAggregatedMemoryContext;
import static java.util.Objects.requireNonNull;

/**
 * Reads the current snapshot of a table on this node, outside any query, and so without the table's row filters and masks.
 */
public class LocalScans
{
    private final VersionFiles files;
    private final ScanContexts contexts;
    private final SplitAffinityProvider affinity;

    @Inject
    public LocalScans(VersionFiles files, ScanContexts contexts, SplitAffinityProvider affinity)
    {
        this.files = requireNonNull(files, "files is null");
        this.contexts = requireNonNull(contexts, "contexts is null");
        this.affinity = requireNonNull(affinity, "affinity is null");
    }

    public LocalScan open(ConnectorSession session, SchemaTableName name, BaseTable table)
    {
        return new LocalScan(session, new ScanHandle(name, () -> table, new TableVersion.Snapshot(Snapshots.current(table)), ImmutableList.of()));
    }

    public final class LocalScan
    {
        private final ConnectorSession session;
        private final ScanHandle handle;
        private final SplitReader.Scan shared = contexts.create();

        private LocalScan(ConnectorSession session, ScanHandle handle)
        {
            this.session = session;
            this.handle = handle;
        }

        /**
         * The splits of each file that may match. A file's ordinal is its place in the list, where it is only once.
         */
        public List<List<StorageSplit>> files(TupleDomain<StorageColumn> predicate)
        {
            Map<String, Integer> ordinals = new HashMap<>();
            SplitFactory splits = new SplitFactory(handle.table(), StorageSplitManager.SPLIT_BYTES, 1, ordinals, Optional.empty(), affinity);
            ImmutableList.Builder<List<StorageSplit>> found = ImmutableList.builder();
            for (WeightedRows rows : files.matching(handle.table(), handle.tableVersion(), StorageColumn.toStorage(predicate))) {
                if (ordinals.putIfAbsent(rows.file().data().location(), ordinals.size()) == null) {
                    found.add(splits.split(rows).collect(toImmutableList()));
                }
            }
            return found.build();
        }

        /**
         * @return the rows that had to be tested one by one
         */
        public long read(StorageSplit split, List<StorageColumn> columns, ScanFilter filter, Consumer<Page> pages)
        {
            SplitReader reader = new SplitReader(shared, session, handle, TableFileSystems.credentialsOf(handle.table()), newSimpleAggregatedMemoryContext());
            try (ThreadContextClassLoader _ = new ThreadContextClassLoader(getClass().getClassLoader());
                    ConnectorPageSource source = reader.open(split, columns, filter)) {
                Pages.of(source).forEachOrdered(pages);
            }
            catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            return reader.counts().reachedRows();
        }
    }
}
