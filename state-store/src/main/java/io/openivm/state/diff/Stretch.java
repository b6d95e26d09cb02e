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
package io.openivm.state.diff;

import com.google.common.hash.Hashing;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Comparators;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.util.PartitionSet;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.LongStream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;

/**
 * What adjacent entries of a manifest have in common, in a small part of the memory that they would take.
 */
final class Stretch
{
    private static final int MAX_PARTITIONS = 32;

    private final DataFile bounds;
    // A file of each partition, unless there are many
    private final Optional<List<DataFile>> partitions;
    // Ascending. The first half of each stands for the path alone
    private final long[] fingerprints;

    Stretch(Table table, Map<Integer, Comparator<ByteBuffer>> orders, List<DataFile> files)
    {
        Metrics metrics = new Metrics(
                files.stream().mapToLong(file -> file.recordCount() < 0 ? Integer.MAX_VALUE : file.recordCount()).sum(),
                null,
                sum(files, orders.keySet(), DataFile::valueCounts),
                sum(files, orders.keySet(), DataFile::nullValueCounts),
                null,
                mergeBounds(files, orders, DataFile::lowerBounds, BinaryOperator::minBy),
                mergeBounds(files, orders, DataFile::upperBounds, BinaryOperator::maxBy));
        bounds = DataFiles.builder(PartitionSpec.unpartitioned()).withPath("").withFormat(FileFormat.AVRO).withFileSizeInBytes(0).withMetrics(metrics).build();
        partitions = partitions(table, files);
        fingerprints = files.stream().mapToLong(Stretch::fingerprint).sorted().toArray();
    }

    /**
     * The order of the bounds of each field that has a reliable one, and has had its type or a narrower one in all files.
     */
    static Map<Integer, Comparator<ByteBuffer>> orders(Table table)
    {
        Map<Integer, Comparator<ByteBuffer>> orders = new HashMap<>();
        TypeUtil.indexById(table.schema().asStruct()).forEach((id, field) -> {
            if (hasOrder(table, id)) {
                orders.put(id, order(field.type()).orElseThrow());
            }
        });
        return orders;
    }

    static boolean hasOrder(Table table, int fieldId)
    {
        Type type = table.schema().findType(fieldId);
        return type != null && order(type).isPresent() && table.schemas().values().stream()
                .map(schema -> schema.findType(fieldId))
                .allMatch(past -> past == null || TypeUtil.isPromotionAllowed(past, type.asPrimitiveType()));
    }

    static int pathHash(String path)
    {
        return Hashing.murmur3_32_fixed().hashString(path, UTF_8).asInt();
    }

    static int pathHash(long fingerprint)
    {
        return (int) (fingerprint >> Integer.SIZE);
    }

    /**
     * One imaginary file with the rows of all, and no partition.
     */
    DataFile bounds()
    {
        return bounds;
    }

    boolean mayHavePartition(Predicate<DataFile> test)
    {
        return partitions.map(files -> files.stream().anyMatch(test)).orElse(true);
    }

    boolean mayHavePath(Set<Integer> pathHashes)
    {
        if (pathHashes.size() > fingerprints.length) {
            return fingerprints().anyMatch(fingerprint -> pathHashes.contains(pathHash(fingerprint)));
        }
        return pathHashes.stream().anyMatch(hash -> {
            int found = Arrays.binarySearch(fingerprints, (long) hash << Integer.SIZE);
            return found >= 0 || (-found - 1 < fingerprints.length && pathHash(fingerprints[-found - 1]) == hash);
        });
    }

    /**
     * One for each entry. They differ for entries that {@link FileSetComparison} tells apart.
     */
    LongStream fingerprints()
    {
        return Arrays.stream(fingerprints);
    }

    long estimatedBytes()
    {
        return MetadataCache.bytesOf(bounds)
                + partitions.stream().flatMap(List::stream).mapToLong(MetadataCache::bytesOf).sum()
                + (long) fingerprints.length * Long.BYTES;
    }

    private static long fingerprint(DataFile file)
    {
        int entry = Hashing.murmur3_128().newHasher()
                .putUnencodedChars(file.location())
                .putInt(file.specId())
                .putLong(requireNonNullElse(file.dataSequenceNumber(), -1L))
                .hash()
                .asInt();
        return (long) pathHash(file.location()) << Integer.SIZE | Integer.toUnsignedLong(entry);
    }

    private static Optional<List<DataFile>> partitions(Table table, List<DataFile> files)
    {
        PartitionSet seen = PartitionSet.create(table.specs());
        List<DataFile> distinct = files.stream()
                .filter(file -> seen.add(file.specId(), file.partition()))
                .limit(MAX_PARTITIONS + 1)
                .map(DataFile::copyWithoutStats)
                .collect(toImmutableList());
        return distinct.size() > MAX_PARTITIONS ? Optional.empty() : Optional.of(distinct);
    }

    private static Optional<Comparator<ByteBuffer>> order(Type type)
    {
        return switch (type.typeId()) {
            case STRING -> Optional.of(Comparators.unsignedBytes());
            case INTEGER, LONG, DATE, DECIMAL, TIMESTAMP -> Optional.of(
                    comparing(bytes -> Conversions.fromByteBuffer(type, bytes), Comparators.forType(type.asPrimitiveType())));
            default -> Optional.empty();
        };
    }

    private static Map<Integer, ByteBuffer> mergeBounds(
            List<DataFile> files,
            Map<Integer, Comparator<ByteBuffer>> orders,
            Function<DataFile, Map<Integer, ByteBuffer>> bounds,
            Function<Comparator<ByteBuffer>, BinaryOperator<ByteBuffer>> extreme)
    {
        Map<Integer, ByteBuffer> merged = new HashMap<>();
        orders.forEach((field, order) -> {
            List<DataFile> withValues = files.stream().filter(file -> !FileMetrics.hasOnlyNulls(file, field)).collect(toImmutableList());
            merge(withValues, bounds, field, extreme.apply(order)).ifPresent(bound -> merged.put(field, bound));
        });
        return merged;
    }

    private static Map<Integer, Long> sum(List<DataFile> files, Set<Integer> fields, Function<DataFile, Map<Integer, Long>> counts)
    {
        Map<Integer, Long> sums = new HashMap<>();
        fields.forEach(field -> merge(files, counts, field, Long::sum).ifPresent(sum -> sums.put(field, sum)));
        return sums;
    }

    /**
     * Empty unless every file has the metric.
     */
    private static <T> Optional<T> merge(List<DataFile> files, Function<DataFile, Map<Integer, T>> metric, int field, BinaryOperator<T> combine)
    {
        List<T> values = files.stream()
                .map(file -> FileMetrics.of(metric.apply(file), field))
                .takeWhile(Optional::isPresent)
                .map(Optional::orElseThrow)
                .collect(toImmutableList());
        return values.size() < files.size() ? Optional.empty() : values.stream().reduce(combine);
    }
}
