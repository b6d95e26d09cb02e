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

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.MapMaker;
import io.openivm.state.commit.SharedFiles;
import io.openivm.state.diff.LiveFile;
import org.apache.iceberg.Table;

import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;

import static java.lang.Math.max;

/**
 * About how many distinct values the columns of a view have. They are kept in a table property,
 * since Iceberg's statistics files expire with their snapshot, which may be a minute later.
 *
 * @param sequenceNumber of the snapshot that was counted
 * @param values by field id
 */
public record DistinctCounts(long sequenceNumber, long rows, Map<Integer, Long> values)
{
    private static final String PROPERTY = "openivm.distinct-values";
    private static final JsonMapper JSON = JsonMapper.builder().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES).build();
    private static final double MAX_CHANGED_FRACTION = 0.1;
    private static final double MAX_GROWTH = 1.5;
    // They are asked for column by column
    private static final Map<String, DistinctCounts> PARSED = new MapMaker().weakKeys().makeMap();

    public DistinctCounts
    {
        values = ImmutableMap.copyOf(values);
    }

    public static Optional<DistinctCounts> of(Table table)
    {
        return Optional.ofNullable(table.properties().get(PROPERTY)).map(json -> PARSED.computeIfAbsent(json, DistinctCounts::parse));
    }

    private static DistinctCounts parse(String json)
    {
        try {
            return JSON.readValue(json, DistinctCounts.class);
        }
        catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static OptionalLong of(Table table, int fieldId)
    {
        return of(table).map(counts -> counts.values().get(fieldId)).map(OptionalLong::of).orElse(OptionalLong.empty());
    }

    /**
     * Whether enough rows have been written or removed since, to leave these files, that counting again is worth a scan.
     */
    public boolean isOutdated(List<LiveFile> files)
    {
        long kept = liveRows(files.stream().filter(file -> file.data().fileSequenceNumber() <= sequenceNumber));
        long written = liveRows(files.stream()) - kept;
        return max(written, rows - kept) > MAX_CHANGED_FRACTION * rows;
    }

    /**
     * Whether these files have so many more or fewer rows that the counts would mislead.
     */
    public boolean isOutgrown(List<LiveFile> files)
    {
        long now = liveRows(files.stream());
        return max(now, rows) > MAX_GROWTH * Math.min(now, rows);
    }

    public void commit(Table table)
    {
        // On Glue only this makes the commit conditional
        table.refresh();
        SharedFiles.keepMetadataFiles(table);
        try {
            table.updateProperties().set(PROPERTY, JSON.writeValueAsString(this)).commit();
        }
        catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static long liveRows(Stream<LiveFile> files)
    {
        return files.mapToLong(file -> file.data().recordCount() - file.knownDeletedRows()).sum();
    }
}
