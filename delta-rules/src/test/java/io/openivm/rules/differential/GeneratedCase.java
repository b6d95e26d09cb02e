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
import com.google.common.collect.Streams;
import io.openivm.rules.testing.Estimates;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.stream.Collectors.joining;

/**
 * A query with the rows it starts from and the changes before each refresh.
 *
 * @param columns those of each table
 */
record GeneratedCase(String columns, QueryTree query, List<Step> steps)
{
    private static final List<String> TABLES = ImmutableList.of("t1", "t2", "t3");
    // Planning takes most of the time, so large cases are the rarer ones
    private static final int[] OPERATORS = {1, 1, 1, 2, 2, 2, 2, 3, 3, 4};
    private static final int[] REFRESHES = {1, 1, 1, 2};

    sealed interface Step {}

    record Insert(String table, List<String> rows)
            implements Step {}

    record Modify(String table, String sql)
            implements Step {}

    record Create()
            implements Step {}

    /**
     * @param template the new query, in which {@code $1} stands for the first one
     */
    record Edit(String template)
            implements Step {}

    record LoseState(int stage)
            implements Step {}

    record Refresh(Estimates estimates)
            implements Step
    {
        static Refresh of(Random random)
        {
            return new Refresh(Grammar.pick(ImmutableList.copyOf(Estimates.values()), random));
        }
    }

    static GeneratedCase generate(long seed)
    {
        // Random's first values are alike for neighboring seeds
        Random random = new Random(new SplittableRandom(seed).nextLong());
        // Neighboring seeds go through the overloads in turn
        long turn = seed / 6;
        return switch (Math.floorMod(seed, 6)) {
            case 0, 1 -> ofOperators(random);
            case 2, 3 -> TypedCases.ofType(random);
            case 4 -> TypedCases.ofScalars(turn, random);
            default -> TypedCases.ofAggregate(turn, random);
        };
    }

    private static GeneratedCase ofOperators(Random random)
    {
        QueryTree query = tree(OPERATORS[random.nextInt(OPERATORS.length)], random);
        List<Step> steps = new ArrayList<>();
        for (String table : query.tables()) {
            if (random.nextInt(12) > 0) {
                steps.add(insert(table, 2 + random.nextInt(8), random));
            }
        }
        steps.add(new Create());
        boolean isEdited = random.nextInt(4) == 0;
        for (int refresh = isEdited ? 2 : REFRESHES[random.nextInt(REFRESHES.length)]; refresh > 0; refresh--) {
            if (isEdited) {
                steps.add(new Edit(Grammar.expand("edit", random)));
            }
            if (random.nextInt(5) == 0) {
                steps.add(new LoseState(random.nextInt(6)));
            }
            List<String> tables = ImmutableList.copyOf(query.tables());
            for (String table : random.nextInt(3) > 0 ? tables : ImmutableList.of(tables.get(random.nextInt(tables.size())))) {
                addChanges(table, steps, random);
            }
            steps.add(Refresh.of(random));
        }
        return new GeneratedCase("k bigint, v bigint, s varchar, d double", query, steps);
    }

    String script()
    {
        Stream<String> tables = query.tables().stream().map(table -> "CREATE TABLE %s (%s)".formatted(table, columns));
        return Stream.concat(tables, steps.stream().map(this::sql)).collect(joining(";\n", "", ";\n"));
    }

    /**
     * The cases that lack one operator, one step or one row.
     */
    Stream<GeneratedCase> smaller()
    {
        Stream<GeneratedCase> fewerOperators = query.smaller().map(tree -> new GeneratedCase(
                columns,
                tree,
                steps.stream().filter(step -> table(step).map(tree.tables()::contains).orElse(true)).toList()));
        Stream<GeneratedCase> fewerSteps = IntStream.range(0, steps.size())
                .map(index -> steps.size() - 1 - index)
                .filter(index -> !(steps.get(index) instanceof Create))
                .mapToObj(index -> new GeneratedCase(columns, query, without(steps, index)));
        return Streams.concat(fewerOperators, fewerSteps, IntStream.range(0, steps.size()).boxed().flatMap(this::withFewerRows));
    }

    private Stream<GeneratedCase> withFewerRows(int step)
    {
        if (!(steps.get(step) instanceof Insert(String table, List<String> rows)) || rows.size() == 1) {
            return Stream.empty();
        }
        return IntStream.range(0, rows.size()).mapToObj(row -> {
            List<Step> changed = new ArrayList<>(steps);
            changed.set(step, new Insert(table, without(rows, row)));
            return new GeneratedCase(columns, query, changed);
        });
    }

    private String sql(Step step)
    {
        return switch (step) {
            case Insert insert -> "INSERT INTO %s VALUES %s".formatted(insert.table(), String.join(", ", insert.rows()));
            case Modify modify -> modify.sql();
            case Create _ -> "CREATE MATERIALIZED VIEW mv AS\n" + query.sql();
            case Edit edit -> "CREATE OR REPLACE MATERIALIZED VIEW mv AS\n" + new QueryTree(edit.template(), ImmutableList.of(query)).sql();
            case LoseState lost -> "DROP STATE " + lost.stage();
            case Refresh refresh -> "NEXT DAY;\nREFRESH MATERIALIZED VIEW mv /* %s */".formatted(refresh.estimates());
        };
    }

    private static Optional<String> table(Step step)
    {
        return switch (step) {
            case Insert insert -> Optional.of(insert.table());
            case Modify modify -> Optional.of(modify.table());
            case Create _, Edit _, LoseState _, Refresh _ -> Optional.empty();
        };
    }

    private static QueryTree tree(int operators, Random random)
    {
        if (operators == 0) {
            return QueryTree.table(TABLES.get(random.nextInt(TABLES.size())));
        }
        String template = Grammar.expand("query", random);
        int[] shares = new int[template.contains("$3") ? 3 : (template.contains("$2") ? 2 : 1)];
        for (int operator = 1; operator < operators; operator++) {
            shares[random.nextInt(shares.length)]++;
        }
        return new QueryTree(template, Arrays.stream(shares).mapToObj(share -> tree(share, random)).collect(toImmutableList()));
    }

    private static void addChanges(String table, List<Step> steps, Random random)
    {
        int kind = random.nextInt(8);
        if (kind == 0) {
            // A row that comes and goes, on which some expressions of the grammar fail
            steps.add(new Modify(table, "INSERT INTO %1$s VALUES (%2$s, 777, 'a', 1e0);\nDELETE FROM %1$s WHERE v = 777".formatted(table, random.nextInt(3))));
        }
        if (kind != 1 && kind != 2) {
            steps.add(new Modify(table, Grammar.expand("modification", random).replace("$1", table)));
        }
        if (kind != 3 && kind != 4) {
            steps.add(insert(table, 1 + random.nextInt(4), random));
        }
    }

    private static Insert insert(String table, int count, Random random)
    {
        List<String> rows = new ArrayList<>();
        while (rows.size() < count) {
            rows.add(!rows.isEmpty() && random.nextInt(4) == 0 ? rows.getLast() : Grammar.expand("row", random));
        }
        return new Insert(table, rows);
    }

    private static <T> List<T> without(List<T> list, int index)
    {
        List<T> result = new ArrayList<>(list);
        result.remove(index);
        return result;
    }
}
