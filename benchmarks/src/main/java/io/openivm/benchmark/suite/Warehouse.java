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
package io.openivm.benchmark.suite;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Maps;
import com.google.common.graph.Traverser;
import io.openivm.benchmark.harness.Script;
import io.openivm.benchmark.harness.View;

import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static java.util.stream.Collectors.joining;

/**
 * The SQL of the warehouse suite: its sources, its models, and the batches that change them.
 */
final class Warehouse
{
    static final String SCHEMA = "landing";

    private static final Script FEEDS = new Script("warehouse/feeds.sql");
    private static final Script REFERENCES = new Script("warehouse/references.sql");
    private static final Script EXTRACTS = new Script("warehouse/extracts.sql");
    private static final Script CORRECTIONS = new Script("warehouse/corrections.sql");
    private static final Script MODELS = new Script("warehouse/models.sql");

    private static final int DAYS_OF_HISTORY = 730;
    private static final Map<String, Integer> DAILY_ROWS = ImmutableMap.of(
            "symbols", 3_000,
            "trades", 1_500,
            "payments", 1_300,
            "watches", 900,
            "accounts", 140,
            "filings", 100,
            "customers", 70);
    private static final Map<String, Integer> EXTRACT_ROWS = ImmutableMap.of("employees", 5_000, "prospects", 10_000);
    private static final Pattern CORRECTED_TABLE = Pattern.compile(SCHEMA + "\\.(\\w+)");

    private final BigDecimal scale;
    private final int batches;
    private final List<View> models;

    /**
     * @param chosen the models to keep, with what they read, or none to keep all
     */
    Warehouse(BigDecimal scale, int batches, List<String> chosen)
    {
        this.scale = scale;
        this.batches = batches;
        List<View> all = MODELS.views(FEEDS.definitions(variables(0)).keySet().stream().collect(toImmutableMap(feed -> feed + ".batches", this::allBatches)));
        this.models = chosen.isEmpty() ? all : withUpstream(all, chosen);
    }

    List<View> models()
    {
        return models;
    }

    /**
     * The sources before the first batch.
     */
    SequencedMap<String, String> tables()
    {
        SequencedMap<String, String> tables = new LinkedHashMap<>();
        tables.putAll(sources(REFERENCES, 0));
        tables.putAll(sources(EXTRACTS, 0));
        sources(FEEDS, 0).forEach((feed, query) -> {
            tables.put(feed, query);
            for (int batch = 1; batch <= batches; batch++) {
                tables.put(batchTable(feed, batch), "SELECT * FROM %s WITH NO DATA".formatted(feed));
            }
        });
        return tables;
    }

    List<String> load(int batch)
    {
        ImmutableList.Builder<String> statements = ImmutableList.builder();
        sources(FEEDS, batch).forEach((feed, query) -> statements.add("INSERT INTO %s.%s %s".formatted(SCHEMA, batchTable(feed, batch), query)));
        sources(EXTRACTS, batch).forEach((table, query) -> statements.add("CREATE OR REPLACE TABLE %s.%s AS %s".formatted(SCHEMA, table, query)));
        return statements.build();
    }

    List<String> corrections()
    {
        return CORRECTIONS.statements(ImmutableMap.of()).stream()
                .filter(statement -> CORRECTED_TABLE.matcher(statement).results().allMatch(table -> isRead(table.group(1))))
                .collect(toImmutableList());
    }

    private Map<String, String> sources(Script script, int batch)
    {
        return Maps.filterKeys(script.definitions(variables(batch)), this::isRead);
    }

    private boolean isRead(String table)
    {
        return models.stream().anyMatch(model -> reads(model, SCHEMA + "." + table));
    }

    // Batch 0 is the history
    private Map<String, String> variables(int batch)
    {
        int endDay = DAYS_OF_HISTORY + batch;
        int firstDay = batch == 0 ? 0 : endDay - 1;
        ImmutableMap.Builder<String, String> variables = ImmutableMap.<String, String>builder().put("batch", String.valueOf(batch));
        EXTRACT_ROWS.forEach((name, rows) -> variables.put(name, String.valueOf(scaled(rows))));
        DAILY_ROWS.forEach((name, rows) -> variables
                .put(name, String.valueOf(scaled(rows)))
                .put(name + ".rows", numberedRows(scaled(rows), firstDay, endDay)));
        return variables.buildOrThrow();
    }

    private long scaled(int rows)
    {
        return Math.max(2, scale.multiply(BigDecimal.valueOf(rows)).longValue());
    }

    private static String numberedRows(long daily, int firstDay, int endDay)
    {
        return """
               (SELECT n, n / %1$s AS day, date_add('second', n * 86400 / %1$s, TIMESTAMP '2023-01-01 00:00:00.000000') AS moment,
                   bitwise_right_shift(from_big_endian_64(xxhash64(to_big_endian_64(n))), 1) AS r
               FROM TABLE(sequence(start => %2$s, stop => %3$s)) AS numbers (n))""".formatted(daily, daily * firstDay, daily * endDay - 1);
    }

    private String allBatches(String feed)
    {
        return IntStream.rangeClosed(0, batches)
                .mapToObj(batch -> "SELECT *, %s AS batch_id FROM %s.%s".formatted(batch, SCHEMA, batchTable(feed, batch)))
                .collect(joining(" UNION ALL ", "(", ")"));
    }

    private static String batchTable(String feed, int batch)
    {
        return batch == 0 ? feed : feed + "_" + batch;
    }

    private static List<View> withUpstream(List<View> all, List<String> chosen)
    {
        Map<String, View> byName = Maps.uniqueIndex(all, View::name);
        chosen.forEach(name -> checkArgument(byName.containsKey(name), "The warehouse has no model %s, only %s", name, byName.keySet()));
        Set<View> needed = ImmutableSet.copyOf(Traverser.<View>forGraph(model -> all.stream().filter(input -> reads(model, input.name())).toList())
                .breadthFirst(chosen.stream().map(byName::get).toList()));
        return all.stream().filter(needed::contains).collect(toImmutableList());
    }

    private static boolean reads(View model, String table)
    {
        return Pattern.compile("\\b" + Pattern.quote(table) + "\\b").matcher(model.query()).find();
    }
}
