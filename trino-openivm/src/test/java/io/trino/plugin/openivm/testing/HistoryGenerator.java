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
package io.trino.plugin.openivm.testing;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static java.util.stream.Collectors.joining;

/**
 * Makes up a table, views over it, and the statements that then change it. The same seed gives the same history.
 */
public final class HistoryGenerator
{
    private static final List<String> FORMATS = ImmutableList.of("PARQUET", "ORC", "AVRO");
    private static final int COLUMNS = 3;
    private static final int KEYS = 12;

    private final Random random;
    // Of its own, so that a seed gives the table the same history whatever is done to the frozen view
    private final Random freezes;
    private final int formatVersion;
    private final List<SourceType> available;
    private final List<SourceType> types = new ArrayList<>();
    // The type of a column that no view reads, while the table has one
    private Optional<SourceType> spare = Optional.empty();
    private boolean widened;
    private boolean required;

    public record View(String name, String properties, String query) {}

    /**
     * @param mayRebuild whether the views cannot be expected to follow it by a delta
     */
    public record Change(List<String> statements, boolean mayRebuild) {}

    /**
     * What happens to a view with frozen rows at one refresh.
     *
     * @param argument the new {@code frozen_where}, or the rows to thaw
     */
    public record FreezeStep(Kind kind, String argument)
    {
        public enum Kind
        {
            REFRESH, FULL_REFRESH, SET_PREDICATE, THAW, EDIT, LOSE_STATE
        }
    }

    public HistoryGenerator(long seed)
    {
        // The first numbers of Random are alike for neighboring seeds
        random = new Random(new SplittableRandom(seed).nextLong());
        freezes = new Random(new SplittableRandom(~seed).nextLong());
        formatVersion = random.nextInt(2, 4);
        available = SourceType.ALL.stream().filter(type -> formatVersion == 3 || !type.name().contains("(9)")).toList();
        for (int column = 0; column < COLUMNS; column++) {
            types.add(pick(available));
        }
    }

    public List<String> createTable()
    {
        return ImmutableList.of(create("CREATE"), insert(8));
    }

    /**
     * The first column of each is named {@code k}. The last reads the first.
     */
    public List<View> views()
    {
        int column = random.nextInt(COLUMNS);
        SourceType type = types.get(column);
        String value = "c" + column;
        String derived = pick(type.derivations()).replace("#", value);
        List<String> queries = Lists.newArrayList(
                "SELECT k, %s x FROM t WHERE %s IS NULL OR k < 3".formatted(derived, value),
                "SELECT k FROM t WHERE %s IS NULL".formatted(value),
                "SELECT min(k) k, count(*) n FROM t GROUP BY " + value,
                "SELECT a.k, a.%s x, b.c0 y FROM t a LEFT JOIN t b ON a.k = b.k + 1".formatted(value),
                "SELECT k, %s x, count(*) OVER (PARTITION BY k %% 3) n FROM t".formatted(derived));
        if (type.isPrimitive()) {
            queries.add("SELECT a.k, b.k x FROM t a JOIN t b ON a.%s = b.%s".formatted(value, value));
            queries.add("SELECT k FROM t WHERE %s NOT IN (SELECT %s FROM t WHERE k < 3)".formatted(value, value));
            queries.add("SELECT k, c0 FROM t WHERE %s %s %s".formatted(value, pick(ImmutableList.of("=", "<", ">=", "<>")), literal(type)));
        }
        String rows = "SELECT k, c0, c1, c2, %s x FROM t".formatted(derived);
        boolean hasMap = types.stream().anyMatch(SourceType::hasMap);
        String layout = "format = '%s', format_version = %s, partitioning = %s, sorted_by = %s".formatted(
                pick(hasMap ? FORMATS.subList(0, 2) : FORMATS),
                random.nextInt(2, 4),
                partitioning(),
                type.isPrimitive() && random.nextBoolean() ? "ARRAY['%s']".formatted(value) : "ARRAY[]");
        return ImmutableList.of(
                new View("all_rows", layout, rows),
                new View("operator", "format = '%s'".formatted(pick(FORMATS.subList(0, 2))), pick(queries)),
                new View("stacked", "partitioning = ARRAY['k']", "SELECT k, %s, x FROM all_rows WHERE k > 1".formatted(value)));
    }

    /**
     * A query with the columns {@code k} and {@code n} among others, for a view with frozen rows.
     */
    public String freezableQuery()
    {
        String value = "c" + freezes.nextInt(COLUMNS);
        List<String> queries = ImmutableList.of(
                "SELECT k, k % 3 n, # FROM t",
                "SELECT k, count(*) n, count(#) x FROM t GROUP BY k",
                "SELECT k / 2 k, max(k) n FROM t GROUP BY k / 2, k % 3",
                "SELECT k, count(*) n FROM (SELECT DISTINCT k, # FROM t) GROUP BY k",
                "SELECT a.k, b.n, a.# FROM t a LEFT JOIN (SELECT k, count(*) n FROM t GROUP BY k) b ON a.k = b.k",
                "SELECT a.k, b.k n FROM t a FULL JOIN t b ON a.k = b.k + 2",
                "SELECT k, #, count(*) OVER (PARTITION BY k) n FROM t",
                "SELECT k, #, rank() OVER (PARTITION BY k % 2 ORDER BY k) n FROM t",
                "SELECT k, count(*) n FROM t WHERE k IN (SELECT k FROM t WHERE # IS NOT NULL) GROUP BY k UNION ALL SELECT k + 1, 0 FROM t");
        return queries.get(freezes.nextInt(queries.size())).replace("#", value);
    }

    public String frozenWhere()
    {
        List<String> predicates = ImmutableList.of("k < #", "k >= #", "k BETWEEN 2 AND #", "k % 2 = 0", "n > 1", "k < # AND n <= 1", "k = # OR k IS NULL");
        return predicates.get(freezes.nextInt(predicates.size())).replace("#", String.valueOf(freezes.nextInt(2, KEYS - 2)));
    }

    public FreezeStep nextFreezeStep()
    {
        FreezeStep.Kind[] kinds = FreezeStep.Kind.values();
        return new FreezeStep(freezes.nextInt(4) == 0 ? FreezeStep.Kind.REFRESH : kinds[freezes.nextInt(kinds.length)], frozenWhere());
    }

    public Change nextChange()
    {
        String keys = "k %% 4 = %s".formatted(random.nextInt(4));
        int column = random.nextInt(COLUMNS);
        return switch (random.nextInt(12)) {
            case 0, 1 -> followed(insert(random.nextInt(1, 5)));
            case 2, 3 -> followed("DELETE FROM t WHERE " + keys);
            case 4 -> followed("UPDATE t SET c%s = %s WHERE %s".formatted(column, value(types.get(column)), keys));
            case 5 -> followed(insert(2), "ALTER TABLE t SET PROPERTIES format = '%s'".formatted(pick(FORMATS)), "ALTER TABLE t EXECUTE optimize");
            case 6 -> followed(insert(2), "ALTER TABLE t SET PROPERTIES partitioning = " + partitioning(), "ALTER TABLE t EXECUTE optimize");
            case 7 -> changeSpareColumn();
            case 8 -> replaceTable();
            case 9 -> widen();
            case 10 -> followed("CALL system.tidy('${schema}.all_rows')", "DELETE FROM t WHERE k = " + random.nextInt(KEYS));
            default -> new Change(ImmutableList.of("ALTER TABLE iceberg.${schema}.all_rows EXECUTE optimize", "DELETE FROM t WHERE " + keys), true);
        };
    }

    private Change changeSpareColumn()
    {
        if (spare.isPresent()) {
            spare = Optional.empty();
            return followed("ALTER TABLE t DROP COLUMN spare");
        }
        spare = Optional.of(pick(available));
        return followed("ALTER TABLE t ADD COLUMN spare " + spare.get().name(), insert(2));
    }

    private Change replaceTable()
    {
        spare = Optional.of(pick(available)).filter(_ -> random.nextBoolean());
        required = random.nextBoolean();
        // The fields within a column may get new ids
        boolean mayRebuild = !types.stream().allMatch(SourceType::isPrimitive);
        return new Change(ImmutableList.of(create("CREATE OR REPLACE"), insert(5)), mayRebuild);
    }

    private Change widen()
    {
        widened = true;
        return new Change(ImmutableList.of("ALTER TABLE t ALTER COLUMN k SET DATA TYPE bigint", insert(2)), true);
    }

    private String create(String verb)
    {
        String columns = IntStream.range(0, COLUMNS)
                .mapToObj(column -> "c%s %s%s".formatted(column, types.get(column).name(), required ? " NOT NULL" : ""))
                .collect(joining(", "));
        return "%s TABLE t (k %s, %s%s) WITH (format = '%s', format_version = %s, partitioning = %s)".formatted(
                verb,
                widened ? "bigint" : "integer",
                columns,
                spare.map(type -> ", spare " + type.name()).orElse(""),
                pick(FORMATS),
                formatVersion,
                partitioning());
    }

    private String partitioning()
    {
        List<String> fields = new ArrayList<>();
        for (int column = 0; column < COLUMNS; column++) {
            if (types.get(column).isPrimitive() && random.nextInt(3) == 0) {
                fields.add(pick(types.get(column).transforms()).replace("#", "c" + column));
            }
        }
        return fields.stream().map(field -> "'" + field + "'").collect(joining(", ", "ARRAY[", "]"));
    }

    private String insert(int rows)
    {
        return Stream.generate(this::row).limit(rows).collect(joining(", ", "INSERT INTO t VALUES ", ""));
    }

    private String row()
    {
        return Stream.concat(types.stream(), spare.stream())
                .map(this::value)
                .collect(joining(", ", "(" + random.nextInt(KEYS) + ", ", ")"));
    }

    private String value(SourceType type)
    {
        return !required && random.nextInt(6) == 0 ? "CAST(NULL AS %s)".formatted(type.name()) : literal(type);
    }

    private String literal(SourceType type)
    {
        return "CAST(%s AS %s)".formatted(pick(type.values()), type.name());
    }

    private static Change followed(String... statements)
    {
        return new Change(ImmutableList.copyOf(statements), false);
    }

    private <T> T pick(List<T> choices)
    {
        return choices.get(random.nextInt(choices.size()));
    }
}
