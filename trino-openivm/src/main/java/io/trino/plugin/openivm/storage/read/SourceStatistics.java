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
package io.trino.plugin.openivm.storage.read;

import com.google.common.cache.CacheBuilder;
import com.google.common.collect.ImmutableSet;
import com.google.inject.Inject;
import io.openivm.state.diff.SnapshotDiffs;
import io.openivm.state.diff.Snapshots;
import io.trino.cache.NonEvictableCache;
import io.trino.plugin.iceberg.ForIcebergPlanning;
import io.trino.plugin.openivm.storage.handle.ScanHandle;
import io.trino.plugin.openivm.storage.handle.StorageColumn;
import io.trino.plugin.openivm.storage.handle.TableVersion;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.statistics.ColumnStatistics;
import io.trino.spi.statistics.Estimate;
import io.trino.spi.statistics.TableStatistics;
import io.trino.spi.type.TypeManager;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;

import java.util.OptionalLong;
import java.util.UUID;
import java.util.concurrent.ExecutorService;

import static io.trino.cache.CacheUtils.uncheckedCacheGet;
import static io.trino.cache.SafeCaches.buildNonEvictableCache;
import static io.trino.plugin.iceberg.IcebergUtil.getTopLevelColumns;
import static io.trino.plugin.iceberg.TableStatisticsReader.makeTableStatistics;
import static io.trino.plugin.iceberg.TableStatisticsReader.readNdvs;
import static java.lang.Math.max;
import static java.lang.Math.min;
import static java.util.Objects.requireNonNull;

/**
 * Estimates for the versions of a table, from metadata alone.
 */
public class SourceStatistics
{
    private final NonEvictableCache<Key, TableStatistics> cache = buildNonEvictableCache(CacheBuilder.newBuilder().maximumSize(1000));
    private final SnapshotDiffs diffs;
    private final TypeManager typeManager;
    private final ExecutorService executor;

    @Inject
    public SourceStatistics(SnapshotDiffs diffs, TypeManager typeManager, @ForIcebergPlanning ExecutorService executor)
    {
        this.diffs = requireNonNull(diffs, "diffs is null");
        this.typeManager = requireNonNull(typeManager, "typeManager is null");
        this.executor = requireNonNull(executor, "executor is null");
    }

    public static long rows(Table table, OptionalLong snapshotId)
    {
        return snapshotId.isEmpty() ? 0 : Snapshots.estimateRows(table, snapshotId.orElseThrow());
    }

    public static OptionalLong distinctValues(Table table, OptionalLong snapshotId, String field)
    {
        Types.NestedField column = table.schema().asStruct().caseInsensitiveField(field);
        if (snapshotId.isEmpty() || column == null) {
            return OptionalLong.empty();
        }
        Long values = readNdvs(table, snapshotId.orElseThrow(), ImmutableSet.of(column.fieldId())).get(column.fieldId());
        return values == null ? OptionalLong.empty() : OptionalLong.of(values);
    }

    /**
     * Leaves the predicate out, since the engine applies it on top. Changed rows are taken to be like the rest of the table.
     */
    public TableStatistics of(ScanHandle scan)
    {
        BaseTable table = scan.table();
        return switch (scan.tableVersion()) {
            case TableVersion.Snapshot(OptionalLong id) -> scaled(scan, id, rows(table, id));
            case TableVersion.Changes(OptionalLong from, OptionalLong to) -> scaled(scan, to.isPresent() ? to : from, diffs.diff(table, from, to).estimatedRows());
            case TableVersion.Fragments _ -> TableStatistics.empty();
        };
    }

    private TableStatistics scaled(ScanHandle scan, OptionalLong snapshotId, long rows)
    {
        BaseTable table = scan.table();
        TableStatistics whole = uncheckedCacheGet(cache, new Key(table.uuid(), table.schema().schemaId(), snapshotId, table.statisticsFiles().hashCode()), () -> makeTableStatistics(
                typeManager,
                table,
                snapshotId,
                TupleDomain.all(),
                TupleDomain.all(),
                ImmutableSet.copyOf(getTopLevelColumns(table.schema(), typeManager)),
                executor));
        double fraction = rows / max(1, whole.getRowCount().getValue());

        TableStatistics.Builder statistics = TableStatistics.builder().setRowCount(Estimate.of(rows));
        for (StorageColumn column : scan.columns()) {
            ColumnStatistics stored = column.fields().isEmpty() ? null : whole.getColumnStatistics().get(column.fields().getFirst());
            if (stored != null) {
                statistics.setColumnStatistics(column, new ColumnStatistics(
                        stored.getNullsFraction(),
                        estimate(min(stored.getDistinctValuesCount().getValue(), rows)),
                        estimate(stored.getDataSize().getValue() * fraction),
                        stored.getRange().filter(_ -> column.kind() == StorageColumn.Kind.PLAIN)));
            }
        }
        return statistics.build();
    }

    private static Estimate estimate(double value)
    {
        return Double.isFinite(value) ? Estimate.of(value) : Estimate.unknown();
    }

    private record Key(UUID table, int schemaId, OptionalLong snapshotId, int statisticsFiles) {}
}
