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

import io.trino.plugin.openivm.handle.StorageColumn;
import io.trino.spi.statistics.ColumnStatistics;
import io.trino.spi.statistics.DoubleRange;
import io.trino.spi.statistics.Estimate;
import io.trino.spi.type.FixedWidthType;
import io.trino.spi.type.Type;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;

import java.nio.ByteBuffer;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.trino.plugin.openivm.engine.IcebergValues.convertIcebergValueToTrino;
import static io.trino.spi.statistics.StatsUtil.toStatsRepresentation;
import static java.lang.Math.max;
import static java.lang.Math.min;

/**
 * The statistics of a column in some of the rows of some files, taking those rows to be like the others.
 */
final class ColumnEstimates
{
    // Text is about this much larger in memory than in a file
    private static final double COMPRESSION_RATIO = 2.7;

    private ColumnEstimates() {}

    /**
     * @param areAll false for a sample of the files, whose range says nothing
     */
    static ColumnStatistics of(StorageColumn column, Types.NestedField field, List<DataFile> files, boolean areAll, long rows, OptionalLong distinctValues)
    {
        double fileRows = max(1, files.stream().mapToLong(DataFile::recordCount).sum());
        ColumnStatistics.Builder statistics = ColumnStatistics.builder();
        distinctValues.ifPresent(values -> statistics.setDistinctValuesCount(Estimate.of(min(values, rows))));
        metric(files, DataFile::nullValueCounts, field).ifPresent(nulls -> statistics.setNullsFraction(Estimate.of(min(1, sum(nulls) / fileRows))));
        if (!(column.type() instanceof FixedWidthType)) {
            Optional<List<Long>> columnSizes = metric(files, DataFile::columnSizes, field);
            columnSizes.ifPresent(sizes -> statistics.setDataSize(Estimate.of(sum(sizes) * COMPRESSION_RATIO * rows / fileRows)));
        }
        else if (areAll && column.kind() == StorageColumn.Kind.PLAIN && field.type().isPrimitiveType()) {
            Optional<List<ByteBuffer>> upperBounds = metric(files, DataFile::upperBounds, field);
            metric(files, DataFile::lowerBounds, field)
                    .flatMap(lower -> upperBounds.flatMap(upper -> range(column.type(), field, Stream.concat(lower.stream(), upper.stream()))))
                    .ifPresent(statistics::setRange);
        }
        return statistics.build();
    }

    /**
     * Empty unless every file has it.
     */
    private static <T> Optional<List<T>> metric(List<DataFile> files, Function<DataFile, Map<Integer, T>> metric, Types.NestedField field)
    {
        List<T> values = files.stream()
                .flatMap(file -> Optional.ofNullable(metric.apply(file)).map(byField -> byField.get(field.fieldId())).stream())
                .collect(toImmutableList());
        return values.size() == files.size() ? Optional.of(values) : Optional.empty();
    }

    private static Optional<DoubleRange> range(Type type, Types.NestedField field, Stream<ByteBuffer> bounds)
    {
        DoubleSummaryStatistics values = bounds
                .map(bound -> convertIcebergValueToTrino(field.type(), Conversions.fromByteBuffer(field.type(), bound)))
                .flatMapToDouble(value -> toStatsRepresentation(type, value).stream())
                .summaryStatistics();
        return values.getMin() <= values.getMax() ? Optional.of(new DoubleRange(values.getMin(), values.getMax())) : Optional.empty();
    }

    private static long sum(List<Long> values)
    {
        return values.stream().mapToLong(Long::longValue).sum();
    }
}
