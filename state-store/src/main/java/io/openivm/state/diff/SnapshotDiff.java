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

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Range;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.types.Types.NestedField;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

import static java.lang.Math.min;

/**
 * Signed rows that sum to the rows of one snapshot minus those of another. It is found from metadata alone.
 *
 * @param estimatedRows a guess at the number of signed rows
 * @param hasTransients whether a row that neither snapshot has may be there, with both signs, because the range was split at compactions
 */
public record SnapshotDiff(List<WeightedRows> parts, long estimatedRows, boolean hasTransients)
{
    public static final SnapshotDiff NONE = new SnapshotDiff(ImmutableList.of(), 0, false);

    public SnapshotDiff
    {
        parts = ImmutableList.copyOf(parts);
    }

    public boolean isEmpty()
    {
        return parts.isEmpty();
    }

    /**
     * An upper bound on the rows of weight +1.
     */
    public long maxAddedRows()
    {
        return maxRows(1);
    }

    /**
     * An upper bound on the rows of weight -1.
     */
    public long maxRemovedRows()
    {
        return maxRows(-1);
    }

    /**
     * The data files that have to be opened.
     */
    public FileTotals changedFiles()
    {
        return FileTotals.of(parts.stream().map(part -> part.file().data()));
    }

    /**
     * Whether the bounds of the files put all added rows to one side of all removed rows, or there are only rows of one sign.
     */
    public boolean isDisjointIn(NestedField field)
    {
        return span(1, field).flatMap(added -> span(-1, field).filter(added::isConnected)).isEmpty();
    }

    private Optional<Range<Long>> span(int weight, NestedField field)
    {
        return parts.stream()
                .filter(part -> part.weight() == weight)
                .map(part -> FileMetrics.rangeOfNumbers(part.file().data(), field))
                .reduce(Range::span);
    }

    private long maxRows(int weight)
    {
        long rows = 0;
        long selectableRows = 0;
        // One position delete file can serve many data files
        Map<String, Long> positions = new HashMap<>();
        for (WeightedRows part : parts) {
            if (part.weight() != weight) {
                continue;
            }
            if (part.selectors().isEmpty() || part.selectors().stream().anyMatch(delete -> delete.content() == FileContent.EQUALITY_DELETES)) {
                rows += part.file().maxRows();
                continue;
            }
            selectableRows += part.file().maxRows();
            part.selectors().forEach(delete -> positions.put(part.snapshotId() + LiveFile.identity(delete), delete.recordCount()));
        }
        return rows + min(selectableRows, positions.values().stream().mapToLong(Long::longValue).sum());
    }
}
