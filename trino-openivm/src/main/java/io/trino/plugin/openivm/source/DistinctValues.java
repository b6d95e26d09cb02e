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
package io.trino.plugin.openivm.source;

import com.google.common.collect.ImmutableMap;
import io.airlift.json.JsonCodec;
import io.airlift.json.JsonCodecFactory;
import io.openivm.rules.spi.Field;
import io.openivm.rules.spi.Inputs;
import io.openivm.rules.spi.MaintenancePlan;
import io.openivm.state.record.ViewRecord;
import io.trino.plugin.openivm.scan.SourceStatistics;
import org.apache.iceberg.BaseTable;

import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.function.Function;

import static java.util.Locale.ENGLISH;

/**
 * Counts of distinct values. A view has none of its own, so each refresh records those of the columns that it copies from its sources.
 */
public final class DistinctValues
{
    private static final String ANNOTATION = "distinctValues";
    private static final JsonCodec<Map<String, Long>> CODEC = new JsonCodecFactory().mapJsonCodec(String.class, Long.class);

    private DistinctValues() {}

    public static Function<String, OptionalLong> of(BaseTable table, OptionalLong snapshot)
    {
        if (!ViewRecord.isView(table.properties())) {
            return field -> SourceStatistics.distinctValues(table, snapshot, field);
        }
        Map<String, Long> recorded = ViewRecord.of(table.properties())
                .flatMap(ViewRecord::frontier)
                .map(frontier -> frontier.annotations().get(ANNOTATION))
                .map(CODEC::fromJson)
                .orElse(ImmutableMap.of());
        return field -> recorded.containsKey(field) ? OptionalLong.of(recorded.get(field)) : OptionalLong.empty();
    }

    public static Map<String, String> toAnnotations(MaintenancePlan plan, Inputs inputs)
    {
        Map<String, Long> counts = new TreeMap<>();
        for (Field column : plan.columns()) {
            plan.stages().getLast().distinctValues(inputs, column.name()).ifPresent(count -> counts.put(column.name().toLowerCase(ENGLISH), count));
        }
        return ImmutableMap.of(ANNOTATION, CODEC.toJson(counts));
    }
}
