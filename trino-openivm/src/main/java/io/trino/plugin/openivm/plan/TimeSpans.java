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
package io.trino.plugin.openivm.plan;

import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Range;
import io.openivm.rules.spi.Spread;
import io.openivm.rules.spi.Statistics.TimeSpan;
import io.openivm.state.diff.FileMetrics;
import io.openivm.state.diff.LiveFile;
import io.openivm.state.diff.SnapshotFiles;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Tells from the bounds of a table's files whether it is in the order of time, and how much of that time a change covers.
 */
public final class TimeSpans
{
    // Such a change is not worth reading the table's manifests for
    private static final double FEW_DAYS = 3;
    private static final int MAX_SAMPLED_FILES = 10_000;
    private static final Map<Type.TypeID, Long> UNITS_PER_DAY = ImmutableMap.of(
            Type.TypeID.DATE, 1L,
            Type.TypeID.TIMESTAMP, Duration.ofDays(1).toNanos() / 1000,
            Type.TypeID.TIMESTAMP_NANO, Duration.ofDays(1).toNanos());

    private TimeSpans() {}

    static Map<String, TimeSpan> of(Table table, Set<String> fields)
    {
        Supplier<List<DataFile>> files = Suppliers.memoize(() -> sample(table));
        ImmutableMap.Builder<String, TimeSpan> spans = ImmutableMap.builder();
        for (String name : fields) {
            timeField(table, name).flatMap(field -> spanOf(field, files.get())).ifPresent(span -> spans.put(name, span));
        }
        return spans.buildOrThrow();
    }

    /**
     * @param changedFiles none stands for a change that may be anywhere
     */
    public static Optional<Spread> spreadOf(BaseTable table, String name, List<DataFile> changedFiles, SnapshotFiles files)
    {
        return timeField(table, name).flatMap(field -> {
            double days = spanOf(field, changedFiles).map(TimeSpan::days).orElse(Double.POSITIVE_INFINITY);
            if (days <= FEW_DAYS) {
                return Optional.empty();
            }
            long id = table.currentSnapshot().snapshotId();
            List<DataFile> some = SnapshotFiles.isListedWhole(table, id) ? Lists.transform(files.all(table, id), LiveFile::data) : sample(table);
            return spanOf(field, some).map(all -> new Spread(Math.min(days, all.days()), all.days()));
        });
    }

    private static Optional<Types.NestedField> timeField(Table table, String name)
    {
        return Optional.ofNullable(table.schema().asStruct().caseInsensitiveField(name))
                .filter(field -> UNITS_PER_DAY.containsKey(field.type().typeId()) && table.currentSnapshot() != null);
    }

    private static Optional<TimeSpan> spanOf(Types.NestedField field, List<DataFile> files)
    {
        DoubleSummaryStatistics days = new DoubleSummaryStatistics();
        double unitsPerDay = UNITS_PER_DAY.get(field.type().typeId());
        double rowDays = 0;
        long rows = 0;
        for (DataFile file : files) {
            Range<Long> times = FileMetrics.rangeOfNumbers(file, field);
            if (times.hasLowerBound() && file.recordCount() > 0) {
                double first = times.lowerEndpoint() / unitsPerDay;
                double last = times.upperEndpoint() / unitsPerDay;
                days.accept(first);
                days.accept(last);
                rowDays += file.recordCount() * (last - first);
                rows += file.recordCount();
            }
        }
        return rows == 0 ? Optional.empty() : Optional.of(new TimeSpan(days.getMax() - days.getMin(), rowDays / rows));
    }

    private static List<DataFile> sample(Table table)
    {
        List<DataFile> files = new ArrayList<>();
        for (ManifestFile manifest : table.currentSnapshot().dataManifests(table.io())) {
            if (files.size() < MAX_SAMPLED_FILES) {
                try (ManifestReader<DataFile> reader = ManifestFiles.read(manifest, table.io(), table.specs())) {
                    Iterables.addAll(files, Iterables.limit(reader, MAX_SAMPLED_FILES - files.size()));
                }
                catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            }
        }
        return files;
    }
}
