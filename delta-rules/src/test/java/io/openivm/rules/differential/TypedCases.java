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
package io.openivm.rules.differential;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.openivm.rules.differential.GeneratedCase.Create;
import io.openivm.rules.differential.GeneratedCase.Insert;
import io.openivm.rules.differential.GeneratedCase.Modify;
import io.openivm.rules.differential.GeneratedCase.Refresh;
import io.openivm.rules.differential.GeneratedCase.Step;
import io.trino.spi.function.FunctionMetadata;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SequencedMap;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

import static java.util.stream.Collectors.joining;

/**
 * Cases over one table, whose columns are {@code id}, which is unique, a key {@code k}, and others of any type.
 */
final class TypedCases
{
    private static final String TABLE = "t";
    private static final int SCALARS_PER_CASE = 5;
    // An extreme argument asks these for a huge result, or takes them for ever
    private static final Pattern TAKES_SIZE = Pattern.compile("repeat|sequence|[lr]pad|bar|combinations|ngrams|.*_cdf|round|truncate");
    // Their rounding follows the order of the rows, and at the ends of a type it decides the result
    private static final Pattern ROUNDS = Pattern.compile("avg|var.*|stddev.*|covar_.*|corr|regr_.*");
    private static final Pattern CHOOSES = Pattern.compile("m(in|ax)_by|any_value|arbitrary");
    private static final Pattern IGNORES_ORDER = Pattern.compile("count|count_if|bool_and|bool_or|every|sum|min|max|approx_distinct|approx_set");
    private static final List<String> BEYOND_REAL = ImmutableList.of("16777217", "16777219", "16777222", "16777229");

    private final Random random;
    private final List<Step> steps = new ArrayList<>();
    private int rowCount;

    private TypedCases(Random random)
    {
        this.random = random;
    }

    /**
     * An operator over values of one type.
     */
    static GeneratedCase ofType(Random random)
    {
        SampleType sample = Grammar.pick(SampleType.ALL, random);
        List<String> rules = Lists.newArrayList("any_type");
        if (sample.type().isComparable()) {
            rules.addAll(Collections.nCopies(2, "comparable_type"));
        }
        if (sample.type().isOrderable()) {
            rules.addAll(Collections.nCopies(2, "orderable_type"));
        }
        if (!sample.distances().isEmpty()) {
            rules.addAll(Collections.nCopies(2, "measurable_type"));
        }
        if (sample.name().matches("date|timestamp.*")) {
            rules.addAll(Collections.nCopies(3, "time_type"));
        }
        String query = Pattern.compile("\\$d").matcher(Grammar.expand(Grammar.pick(rules, random), random))
                .replaceAll(_ -> Grammar.pick(sample.distances(), random));
        return new TypedCases(random).history(query, ImmutableMap.of("x", sample), UnaryOperator.identity());
    }

    /**
     * Either some calls under {@code TRY} on any values, or a bare one whose extreme values come and go between refreshes.
     */
    static GeneratedCase ofScalars(long turn, Random random)
    {
        boolean isTried = random.nextInt(3) > 0;
        List<String> items = Lists.newArrayList("k");
        Map<String, SampleType> columns = new LinkedHashMap<>();
        for (int position = 0; position < (isTried ? SCALARS_PER_CASE : 1); position++) {
            FunctionMetadata overload = Overloads.SCALARS.get(Math.floorMod(turn * SCALARS_PER_CASE + position, Overloads.SCALARS.size()));
            Overloads.call(overload, "c%s_".formatted(position), random).filter(call -> !readsClock(call)).ifPresent(call -> {
                items.add((isTried ? "TRY(%s) AS y%s" : "%s AS y%s").formatted(call.sql(""), items.size()));
                call.columns().forEach((name, type) -> columns.put(name, TAKES_SIZE.matcher(call.function()).matches() ? type.withoutExtremes() : type));
            });
        }
        String query = "SELECT %s FROM $1".formatted(String.join(", ", items));
        return new TypedCases(random).history(query, columns, isTried ? UnaryOperator.identity() : SampleType::withoutExtremes);
    }

    private static boolean readsClock(Overloads.Call call)
    {
        return call.function().equals("at_timezone") && call.columns().values().stream().anyMatch(type -> type.name().startsWith("time("));
    }

    static GeneratedCase ofAggregate(long turn, Random random)
    {
        FunctionMetadata overload = Overloads.AGGREGATES.get(Math.floorMod(turn, Overloads.AGGREGATES.size()));
        Overloads.Call call = Overloads.call(overload, "c", random).orElseThrow(() -> new AssertionError("No call of " + overload));
        String name = call.function();
        boolean rounds = ROUNDS.matcher(name).matches();
        // Trino drops an ORDER BY in these, so it breaks no tie
        boolean chooses = CHOOSES.matcher(name).matches();
        // Without weights, a digest holds each of a few rows
        boolean isExact = name.equals("approx_percentile") && call.arguments().size() == 2;
        boolean needsOrder = !rounds && !chooses && !isExact && !IGNORES_ORDER.matcher(name).matches();

        SequencedMap<String, SampleType> columns = new LinkedHashMap<>(Maps.transformValues(call.columns(), type -> valuesFor(name, type)));
        String value = call.sql(needsOrder ? " ORDER BY id" : "");
        if (rounds && columns.values().stream().anyMatch(type -> type.plain().equals(BEYOND_REAL))) {
            value = "CAST(%s AS real)".formatted(value);
        }
        // Grouped by the value, or else by the row, any choice among the rows gives the same
        String chosen = chooses && columns.firstEntry().getValue().type().isComparable() ? "c0" : "id";
        String keys = chooses ? "k, " + chosen : "k";
        return new TypedCases(random).history("SELECT k, %s AS y FROM $1 GROUP BY %s".formatted(value, keys), columns, UnaryOperator.identity());
    }

    private static SampleType valuesFor(String aggregate, SampleType type)
    {
        if (ROUNDS.matcher(aggregate).matches()) {
            boolean isWide = ImmutableSet.of("integer", "bigint", "decimal(38,0)").contains(type.name());
            return (isWide && !aggregate.equals("regr_intercept") ? type.withPlain(BEYOND_REAL) : type).withoutExtremes();
        }
        boolean sumsExactly = type.name().matches(".*int|integer|decimal.*");
        boolean takesExtremes = aggregate.equals("sum") ? sumsExactly : !aggregate.matches("approx_.*|numeric_histogram|.*digest.*");
        return takesExtremes ? type.withoutTwins() : type.withoutExtremes();
    }

    /**
     * @param lasting the values of a type that the rows which a refresh sees may have
     */
    private GeneratedCase history(String query, Map<String, SampleType> columns, UnaryOperator<SampleType> lasting)
    {
        List<SampleType> types = columns.values().stream().map(lasting).toList();
        steps.add(insert(4 + random.nextInt(6), types));
        steps.add(new Create());
        for (int refresh = random.nextInt(2); refresh >= 0; refresh--) {
            int passing = rowCount + 1;
            steps.add(new Modify(TABLE, "INSERT INTO t VALUES %s;\nDELETE FROM t WHERE id >= %s OR id %% 5 = %s".formatted(
                    String.join(", ", insert(3, ImmutableList.copyOf(columns.values())).rows()),
                    passing,
                    random.nextInt(7))));
            steps.add(insert(1 + random.nextInt(3), types));
            steps.add(Refresh.of(random));
        }
        String definitions = columns.entrySet().stream().map(column -> ", " + column.getKey() + " " + column.getValue().name()).collect(joining());
        return new GeneratedCase("id bigint, k bigint" + definitions, new QueryTree(query, ImmutableList.of(QueryTree.table(TABLE))), steps);
    }

    private Insert insert(int count, List<SampleType> types)
    {
        List<String> rows = new ArrayList<>();
        while (rows.size() < count) {
            rowCount++;
            String values = types.stream().map(type -> ", " + type.anyValue(random)).collect(joining());
            rows.add("(%s, %s%s)".formatted(rowCount, Grammar.expand("dense_key", random), values));
        }
        return new Insert(TABLE, rows);
    }
}
