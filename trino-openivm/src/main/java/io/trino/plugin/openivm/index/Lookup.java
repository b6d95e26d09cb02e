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
package io.trino.plugin.openivm.index;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import io.openivm.state.diff.SnapshotFiles;
import io.openivm.state.diff.Snapshots;
import io.openivm.state.record.StorageNames;
import io.trino.plugin.openivm.engine.FileColumn;
import io.trino.plugin.openivm.handle.ScanHandle;
import io.trino.plugin.openivm.handle.StorageColumn;
import io.trino.plugin.openivm.handle.TableVersion;
import io.trino.plugin.openivm.keyfilter.KeySet;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.TupleDomain;
import org.apache.iceberg.BaseTable;

import java.util.List;
import java.util.OptionalLong;
import java.util.Set;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Comparator.comparingInt;

/**
 * A scan of a large table for a few values of a key.
 *
 * @param filters all dynamic filters of the scan, of which one has the key's values
 * @param columnIds the columns of the table that it reads
 */
record Lookup(
        SchemaTableName source,
        String sourceUuid,
        int schemaId,
        long tableRows,
        FileColumn key,
        Domain values,
        TupleDomain<StorageColumn> predicate,
        TupleDomain<StorageColumn> filters,
        Set<Integer> columnIds)
{
    /**
     * How many times fewer rows an index has to read than the table, since its own are dearer.
     */
    static final int MIN_GAIN = 3;

    private static final long MIN_TABLE_ROWS = 100_000;
    // A lookup that goes through less of its table is served well enough
    private static final double MIN_WASTED_SHARE = 0.1;

    /**
     * One for each column that the scan could be served by, with the most values first: that is the likeliest to be selective.
     */
    static List<Lookup> of(ScanHandle scan, TupleDomain<StorageColumn> filters)
    {
        BaseTable table = scan.table();
        if (!(scan.tableVersion() instanceof TableVersion.Snapshot(OptionalLong id)) || id.isEmpty() || StorageNames.isReserved(scan.name().getTableName())) {
            return ImmutableList.of();
        }
        long rows = Snapshots.estimateRows(table, id.orElseThrow());
        if (rows < MIN_TABLE_ROWS || !SnapshotFiles.isListedWhole(table, id.orElseThrow())) {
            return ImmutableList.of();
        }
        Set<Integer> columnIds = scan.projected().stream().flatMap(column -> column.fields().stream()).map(FileColumn::baseId).collect(toImmutableSet());
        String uuid = table.uuid().toString();
        int schemaId = table.schema().schemaId();
        return StorageColumn.toStorage(filters).getDomains().orElse(ImmutableMap.of()).entrySet().stream()
                .filter(key -> KeySet.supports(key.getKey().type()) && !key.getValue().isNullAllowed() && key.getValue().getValues().isDiscreteSet())
                .map(key -> new Lookup(scan.name(), uuid, schemaId, rows, key.getKey(), key.getValue(), scan.predicate(), filters, columnIds))
                .filter(lookup -> lookup.leastRowsInIndex() * MIN_GAIN <= rows)
                .sorted(comparingInt(Lookup::valueCount).reversed())
                .collect(toImmutableList());
    }

    KeySet keys()
    {
        return KeySet.of(values).orElseThrow();
    }

    long leastRowsInIndex()
    {
        return (long) valueCount() * Index.ROW_GROUP_ROWS;
    }

    boolean isWasteful(long rowsRead)
    {
        return rowsRead >= MIN_WASTED_SHARE * tableRows;
    }

    boolean isByKeyOf(Index index)
    {
        return index.sourceUuid().equals(sourceUuid) && index.keyId() == key.id();
    }

    private int valueCount()
    {
        return values.getValues().getRanges().getRangeCount();
    }
}
