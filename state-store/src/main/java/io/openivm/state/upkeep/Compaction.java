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
package io.openivm.state.upkeep;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import io.openivm.state.diff.LiveFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.ContentFileUtil;
import org.apache.iceberg.util.PartitionMap;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.lang.Math.max;
import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.partitioningBy;

/**
 * Chooses the files of a view's table or a state table that are worth rewriting.
 */
public final class Compaction
{
    private static final int MIN_FILES = 8;
    private static final long TINY_FILE_BYTES = 256 * 1024;
    private static final long LARGE_FILE_BYTES = 32 * 1024 * 1024;
    private static final double MAX_DELETED_FRACTION = 0.2;
    private static final long MIN_DELETED_ROWS = 1000;

    private Compaction() {}

    public enum Goal
    {
        /**
         * Few files, with few deleted rows.
         */
        SPEED,
        /**
         * No deleted row in any file.
         */
        ERASURE;

        public List<LiveFile> select(Table table, List<LiveFile> files)
        {
            return switch (this) {
                case SPEED -> Compaction.select(table, files);
                case ERASURE -> files.stream().filter(file -> !file.deletes().isEmpty()).collect(toImmutableList());
            };
        }
    }

    /**
     * Empty if the table needs no compaction. The choice depends on nothing but the files.
     */
    public static List<LiveFile> select(Table table, List<LiveFile> files)
    {
        PartitionMap<List<LiveFile>> partitions = PartitionMap.create(table.specs());
        for (LiveFile file : files) {
            // Only another engine writes a delete file for several data files, which hides how many rows each has
            if (file.deletes().stream().allMatch(ContentFileUtil::isFileScoped)) {
                partitions.computeIfAbsent(file.data().specId(), file.data().partition(), ArrayList::new).add(file);
            }
        }
        return partitions.values().stream()
                .flatMap(partition -> Stream.concat(smallFiles(partition).stream(), partition.stream().filter(Compaction::isMostlyWaste)).distinct())
                .collect(toImmutableList());
    }

    // A run joins only if it is no more than twice the size of all smaller ones together, so a row is rewritten a logarithmic number of times
    private static List<LiveFile> smallFiles(List<LiveFile> partition)
    {
        List<Run> small = runs(partition)
                .filter(run -> run.size() < LARGE_FILE_BYTES)
                .sorted(comparingLong(Run::size))
                .collect(toImmutableList());
        int count = 0;
        long total = 0;
        for (int i = 0; i < small.size(); i++) {
            long size = small.get(i).size();
            if (size <= max(TINY_FILE_BYTES, 2 * total)) {
                count = i + 1;
            }
            total += size;
        }
        return count >= MIN_FILES ? small.stream().limit(count).flatMap(run -> run.files().stream()).collect(toImmutableList()) : ImmutableList.of();
    }

    // A write may leave many files, and so would the compaction that wrote them again
    private static Stream<Run> runs(List<LiveFile> partition)
    {
        Map<Boolean, List<LiveFile>> tiny = partition.stream().collect(partitioningBy(file -> sizeOf(file) <= TINY_FILE_BYTES));
        ListMultimap<Optional<Long>, LiveFile> byWrite = Multimaps.index(tiny.get(false), file -> Optional.ofNullable(file.data().dataSequenceNumber()));
        return Stream.concat(tiny.get(true).stream().map(ImmutableList::of), Multimaps.asMap(byWrite).values().stream())
                .map(files -> new Run(files, files.stream().mapToLong(Compaction::sizeOf).sum()));
    }

    // Rows that compress to nothing still take time to rewrite
    private static long sizeOf(LiveFile file)
    {
        return max(file.data().fileSizeInBytes(), file.data().recordCount());
    }

    private record Run(List<LiveFile> files, long size) {}

    private static boolean isMostlyWaste(LiveFile file)
    {
        return file.knownDeletedRows() >= max(MIN_DELETED_ROWS, MAX_DELETED_FRACTION * file.data().recordCount());
    }
}
