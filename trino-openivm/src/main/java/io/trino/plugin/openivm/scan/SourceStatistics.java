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

import com.google.common.cache.CacheBuilder;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Lists;
import com.google.inject.Inject;
import io.airlift.units.DataSize;
import io.openivm.state.diff.SchemaHistory;
import io.openivm.state.diff.SnapshotDiffs;
import io.openivm.state.diff.Snapshots;
import io.openivm.state.upkeep.DistinctCounts;
import io.trino.cache.NonEvictableCache;
import io.trino.plugin.openivm.engine.IcebergValues;
import io.trino.plugin.openivm.handle.ScanHandle;
import io.trino.plugin.openivm.handle.StorageColumn;
import io.trino.plugin.openivm.handle.TableVersion;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.statistics.Estimate;
import io.trino.spi.statistics.TableStatistics;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;

import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;

import static io.airlift.units.DataSize.Unit.MEGABYTE;
import static io.trino.cache.CacheUtils.uncheckedCacheGet;
import static io.trino.cache.SafeCaches.buildNonEvictableCache;
import static java.util.Objects.requireNonNull;

/**
 * Estimates for the versions of a table, from the same lists of files that their scans use.
 */
public class SourceStatistics
{
    private static final long MAX_CACHED_BYTES = DataSize.of(32, MEGABYTE).toBytes();
    private static final int COLUMN_BYTES = 1000;

    private final NonEvictableCache<Key, TableStatistics> cache = buildNonEvictableCache(CacheBuilder.newBuilder()
            .concurrencyLevel(1)
            .maximumWeight(MAX_CACHED_BYTES)
            .<Key, TableStatistics>weigher((key, _) -> key.columns().size() * COLUMN_BYTES));
    private final SnapshotDiffs diffs;
    private final VersionFiles versionFiles;

    @Inject
    public SourceStatistics(SnapshotDiffs diffs, VersionFiles versionFiles)
    {
        this.diffs = requireNonNull(diffs, "diffs is null");
        this.versionFiles = requireNonNull(versionFiles, "versionFiles is null");
    }

    public static long rows(Table table, OptionalLong snapshotId)
    {
        return snapshotId.isEmpty() ? 0 : Snapshots.estimateRows(table, snapshotId.orElseThrow());
    }

    public static OptionalLong distinctValues(Table table, OptionalLong snapshotId, String field)
    {
        return distinctValues(table, snapshotId, table.schema().asStruct().caseInsensitiveField(field));
    }

    private static OptionalLong distinctValues(Table table, OptionalLong snapshotId, Types.NestedField column)
    {
        if (snapshotId.isEmpty() || column == null) {
            return OptionalLong.empty();
        }
        OptionalLong counted = DistinctCounts.of(table, column.fieldId());
        return counted.isPresent() ? counted : IcebergValues.distinctValues(table, snapshotId.orElseThrow(), column.fieldId());
    }

    /**
     * Leaves the predicate out, since the engine applies it on top.
     */
    public TableStatistics of(ScanHandle scan)
    {
        BaseTable table = scan.table();
        Key key = new Key(table.uuid(), scan.tableVersion(), columns(scan), table.statisticsFiles().hashCode(), DistinctCounts.of(table));
        return uncheckedCacheGet(cache, key, () -> switch (scan.tableVersion()) {
            case TableVersion.Snapshot(OptionalLong id) -> estimate(scan, id, rows(table, id));
            case TableVersion.Changes(OptionalLong from, OptionalLong to) -> estimate(scan, to, diffs.diff(table, from, to).estimatedRows());
            case TableVersion.Fragments _ -> TableStatistics.empty();
        });
    }

    private TableStatistics estimate(ScanHandle scan, OptionalLong snapshotId, long rows)
    {
        BaseTable table = scan.table();
        Optional<List<DataFile>> sample = versionFiles.sample(table, scan.tableVersion());
        List<DataFile> files = sample.orElseGet(
                () -> Lists.transform(versionFiles.matching(table, scan.tableVersion(), TupleDomain.all()), part -> part.file().data()));
        TableStatistics.Builder statistics = TableStatistics.builder().setRowCount(Estimate.of(rows));
        for (StorageColumn column : columns(scan)) {
            if (!column.fields().isEmpty() && !files.isEmpty()) {
                Types.NestedField field = table.schema().findField(column.fields().getFirst().id());
                // The bounds in older files may be of another type
                if (scan.tableVersion().snapshotIds().allMatch(id -> SchemaHistory.hasTypeIn(table, id, field))) {
                    OptionalLong distinct = distinctValues(table, snapshotId, field);
                    statistics.setColumnStatistics(column, ColumnEstimates.of(column, field, files, sample.isEmpty(), rows, distinct));
                }
            }
        }
        return statistics.build();
    }

    // All of them, so that the scans of a version share their entry
    private static Set<StorageColumn> columns(ScanHandle scan)
    {
        return ImmutableSet.<StorageColumn>builder().addAll(scan.columns()).addAll(scan.projected()).build();
    }

    private record Key(UUID table, TableVersion version, Set<StorageColumn> columns, int statisticsFiles, Optional<DistinctCounts> counted) {}
}
