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
package io.openivm.benchmark.tpch;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.common.primitives.Ints;
import io.openivm.benchmark.harness.StockTables;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types.NestedField;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;

import static java.util.Objects.requireNonNull;
import static java.util.UUID.randomUUID;

/**
 * Commits upserts as Flink does, which Trino cannot: new rows together with an equality delete of their keys.
 * Trino writes the rows, into a staging table whose leading columns and field IDs are the target's.
 */
final class UpsertWriter
{
    private final StockTables tables;

    UpsertWriter(StockTables tables)
    {
        this.tables = requireNonNull(tables, "tables is null");
    }

    void commitEachFile(String stagingTable, String targetTable, List<String> keyColumns)
    {
        Table target = load(targetTable);
        List<Integer> fieldIds = target.schema().columns().stream().map(NestedField::fieldId).toList();
        List<Integer> keyIds = keyColumns.stream().map(column -> target.schema().findField(column).fieldId()).toList();
        try (CloseableIterable<FileScanTask> tasks = load(stagingTable).newScan().includeColumnStats().planFiles()) {
            for (FileScanTask task : tasks) {
                DataFile rows = task.file();
                target.newRowDelta()
                        .addDeletes(FileMetadata.deleteFileBuilder(target.spec())
                                .ofEqualityDeletes(Ints.toArray(keyIds))
                                .withPath(copyInto(target, rows))
                                .withFileSizeInBytes(rows.fileSizeInBytes())
                                .withMetrics(metrics(rows, keyIds))
                                .build())
                        .addRows(DataFiles.builder(target.spec())
                                .withPath(copyInto(target, rows))
                                .withFileSizeInBytes(rows.fileSizeInBytes())
                                .withMetrics(metrics(rows, fieldIds))
                                .build())
                        .commit();
            }
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Table load(String table)
    {
        return tables.load(Tpch.SCHEMA, table);
    }

    private String copyInto(Table table, DataFile file)
            throws IOException
    {
        String location = table.locationProvider().newDataLocation(file.format().addExtension(randomUUID().toString()));
        Files.copy(tables.path(file.location()), tables.path(location));
        return location;
    }

    private static Metrics metrics(DataFile file, List<Integer> fieldIds)
    {
        return new Metrics(
                file.recordCount(),
                only(file.columnSizes(), fieldIds),
                only(file.valueCounts(), fieldIds),
                only(file.nullValueCounts(), fieldIds),
                null,
                only(file.lowerBounds(), fieldIds),
                only(file.upperBounds(), fieldIds));
    }

    private static <T> Map<Integer, T> only(Map<Integer, T> values, List<Integer> fieldIds)
    {
        return ImmutableMap.copyOf(Maps.filterKeys(values, fieldIds::contains));
    }
}
