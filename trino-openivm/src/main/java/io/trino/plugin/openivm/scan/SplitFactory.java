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
import com.google.common.collect.Lists;
import io.openivm.state.diff.WeightedRows;
import io.trino.filesystem.cache.SplitAffinityProvider;
import io.trino.plugin.iceberg.IcebergFileFormat;
import io.trino.plugin.iceberg.IcebergSplit.ParquetFileDecryptionData;
import io.trino.plugin.iceberg.PartitionData;
import io.trino.plugin.iceberg.delete.DeleteFile;
import io.trino.spi.SplitWeight;
import io.trino.spi.TrinoException;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.PartitionSpecParser;
import org.apache.iceberg.Table;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.trino.plugin.iceberg.IcebergSplitSource.parquetFileDecryptionData;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static java.util.Objects.requireNonNull;

/**
 * Cuts files into splits. Small row groups, which are good for pruning, share a split.
 */
final class SplitFactory
{
    private final Table table;
    private final long targetSize;
    private final double minimumWeight;
    private final Map<String, Integer> ordinals;
    private final boolean awaitsFilter;
    private final SplitAffinityProvider affinity;

    SplitFactory(Table table, long targetSize, double minimumWeight, Map<String, Integer> ordinals, boolean awaitsFilter, SplitAffinityProvider affinity)
    {
        this.table = requireNonNull(table, "table is null");
        this.targetSize = targetSize;
        this.minimumWeight = minimumWeight;
        this.ordinals = requireNonNull(ordinals, "ordinals is null");
        this.awaitsFilter = awaitsFilter;
        this.affinity = requireNonNull(affinity, "affinity is null");
    }

    Stream<StorageSplit> split(WeightedRows rows)
    {
        DataFile file = rows.file().data();
        if (file.recordCount() > Integer.MAX_VALUE) {
            throw new TrinoException(NOT_SUPPORTED, "Data file has more than %s rows: %s".formatted(Integer.MAX_VALUE, file.location()));
        }
        PartitionSpec spec = table.specs().get(file.specId());
        // The reader cannot bind a partition field whose column was dropped
        boolean bindable = spec.fields().stream().allMatch(field -> table.schema().findField(field.sourceId()) != null);
        String specJson = PartitionSpecParser.toJson(bindable ? spec : PartitionSpec.builderFor(table.schema()).withSpecId(spec.specId()).build());
        String partitionJson = PartitionData.toJson(file.partition());
        StorageSplit.Deletes deletes = deletes(rows.snapshotId(), rows.file().deletes());
        StorageSplit.Deletes selectors = deletes(rows.selectorSnapshotId(), rows.selectors());
        Optional<ParquetFileDecryptionData> decryption = decryption(table, file);

        List<Long> bounds = bounds(file);
        return IntStream.range(1, bounds.size()).mapToObj(i -> {
            long start = bounds.get(i - 1);
            long length = bounds.get(i) - start;
            return new StorageSplit(
                    file.location(),
                    start,
                    length,
                    file.fileSizeInBytes(),
                    file.recordCount(),
                    IcebergFileFormat.fromIceberg(file.format()),
                    specJson,
                    partitionJson,
                    Objects.requireNonNullElse(file.dataSequenceNumber(), 0L),
                    decryption,
                    deletes,
                    selectors,
                    rows.weight(),
                    ordinals.getOrDefault(file.location(), -1),
                    awaitsFilter,
                    SplitWeight.fromProportion(Math.clamp((double) length / targetSize, minimumWeight, 1)),
                    affinity.getKey(file.location(), start, length));
        });
    }

    private List<Long> bounds(DataFile file)
    {
        // Trino's Avro reader counts positions from the start of its split, and deletes need them from the start of the file
        if (file.format() == FileFormat.AVRO) {
            return ImmutableList.of(0L, file.fileSizeInBytes());
        }
        List<Long> offsets = file.splitOffsets();
        if (offsets == null || offsets.isEmpty()) {
            offsets = Stream.iterate(0L, offset -> offset < file.fileSizeInBytes(), offset -> offset + targetSize).collect(toImmutableList());
        }
        List<Long> bounds = Lists.newArrayList(0L);
        for (long offset : offsets) {
            if (offset - bounds.getLast() >= targetSize && offset < file.fileSizeInBytes()) {
                bounds.add(offset);
            }
        }
        bounds.add(file.fileSizeInBytes());
        return bounds;
    }

    private StorageSplit.Deletes deletes(long snapshotId, List<org.apache.iceberg.DeleteFile> files)
    {
        return new StorageSplit.Deletes(snapshotId, files.stream()
                .map(file -> DeleteFile.fromIceberg(file, decryption(table, file)))
                .collect(toImmutableList()));
    }

    private static Optional<ParquetFileDecryptionData> decryption(Table table, ContentFile<?> file)
    {
        return parquetFileDecryptionData(file.format(), file.location(), file.fileSizeInBytes(), file.keyMetadata(), table.io(), table.encryption());
    }
}
