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

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import io.trino.plugin.openivm.engine.FileRange;
import io.trino.spi.connector.SchemaTableName;

import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;

import static java.util.Comparator.comparingLong;

/**
 * The lookups by one key of a table that no index has spared.
 *
 * @param rows in the files that they went through
 * @param largestFile of the first lookup. If a later one lacks it, an index would not have lasted
 */
record Demand(Lookup latest, Set<Integer> columnIds, Set<SchemaTableName> views, long rows, String largestFile)
{
    static Demand of(Optional<Demand> earlier, Lookup lookup, SchemaTableName view, List<FileRange> files)
    {
        long rows = rowsOf(files);
        Optional<Demand> lasting = earlier.filter(demand -> files.stream().anyMatch(file -> file.path().equals(demand.largestFile())));
        return new Demand(
                lookup,
                ImmutableSet.copyOf(Sets.union(lookup.columnIds(), earlier.map(Demand::columnIds).orElse(ImmutableSet.of()))),
                ImmutableSet.copyOf(Sets.union(ImmutableSet.of(view), earlier.map(Demand::views).orElse(ImmutableSet.of()))),
                rows + lasting.map(Demand::rows).orElse(0L),
                lasting.map(Demand::largestFile).orElseGet(() -> Collections.max(files, comparingLong(FileRange::fileSize)).path()));
    }

    static long rowsOf(List<FileRange> files)
    {
        return files.stream().mapToLong(file -> Math.max(0, file.recordCount())).sum();
    }
}
