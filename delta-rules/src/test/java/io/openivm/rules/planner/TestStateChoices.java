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
package io.openivm.rules.planner;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import io.openivm.rules.ViewCompiler;
import io.openivm.rules.spi.ChoicePolicy;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.MaintenancePlan;
import io.openivm.rules.spi.StateChoice;
import io.openivm.rules.spi.StateOption;
import io.openivm.rules.spi.Statistics;
import io.openivm.rules.spi.StoredPlan;
import io.openivm.rules.testing.Database;
import io.openivm.rules.testing.TpcQuery;
import io.openivm.rules.testing.TpcTables;
import io.openivm.rules.testing.ViewTester;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;

import static com.google.common.collect.Iterables.getOnlyElement;
import static io.openivm.rules.testing.ViewTester.given;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Each option gives the query's rows, and is taken where statistics speak for it.
 */
final class TestStateChoices
{
    private static final Map<String, Long> TPCH_ROWS = ImmutableMap.of(
            "lineitem", 6_000_000L, "orders", 1_500_000L, "partsupp", 800_000L, "part", 200_000L, "customer", 150_000L, "supplier", 10_000L);
    private static final Map<String, Long> TPCH_KEYS = ImmutableMap.of("orderkey", 1_500_000L, "partkey", 200_000L, "custkey", 100_000L, "suppkey", 10_000L);
    private static final Map<String, Long> TPCH_CODES = ImmutableMap.<String, Long>builder()
            .putAll(ImmutableMap.of("nationkey", 25L, "regionkey", 5L, "brand", 25L, "container", 40L, "type", 150L, "size", 50L))
            .putAll(ImmutableMap.of("mktsegment", 5L, "returnflag", 3L, "orderstatus", 3L, "shipmode", 7L, "orderpriority", 5L))
            .buildOrThrow();

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', value = {
            "restricted_groups | SELECT d.k, g.n FROM d JOIN (SELECT k, max(v) n FROM f GROUP BY k) g ON d.k = g.k WHERE d.s = 'a'",
            "restricted_groups | SELECT k, (SELECT count(*) FROM f WHERE f.k = d.k) n FROM d WHERE s = 'a'",
            "restricted_groups | SELECT e.v, r FROM f e JOIN (SELECT k, rank() OVER (PARTITION BY k ORDER BY v) r FROM f) w ON e.k = w.k WHERE e.k IN (SELECT k FROM d)",
            "stored_joins | SELECT f.v, e.s FROM f, d, d e WHERE f.k = d.k AND f.v = e.k AND d.s = 'a'",
            "stored_keys | SELECT d.k, e.s FROM d JOIN d e ON lower(trim(d.s)) = lower(e.s)",
            "stored_keys | SELECT d.k, e.k AS other FROM d LEFT JOIN (SELECT k, upper(s) u FROM d WHERE k > 1) e ON upper(d.s) = e.u",
            "stored_keys | SELECT k, s FROM d WHERE NOT EXISTS (SELECT 1 FROM f WHERE rtrim(d.s) = IF(v > 3, 'a', 'c'))",
            "stored_keys | SELECT d.k, e.s FROM d FULL JOIN d e ON CAST(d.s AS char(3)) = lower(e.s)",
            "key_counts | SELECT k, s FROM d WHERE NOT EXISTS (SELECT 1 FROM f WHERE f.k = d.k AND f.v > d.k)",
            "key_counts | SELECT d.s, f.v FROM d LEFT JOIN f ON d.k = f.k WHERE f.k IS NULL",
            "early_aggregation | SELECT s, count(*) a, count(v) b, sum(v) c, avg(v) m, min(v) l FROM d LEFT JOIN f ON d.k = f.k GROUP BY s",
            "early_aggregation | SELECT count(1) a, sum(v) c FROM d JOIN f ON d.k = f.k",
            "value_counts | SELECT k, approx_percentile(v, 0.5) a, approx_percentile(v, ARRAY[1, 0.67, 0]) FILTER (WHERE v > 1) b FROM f WHERE v < 9 GROUP BY k",
            "computed_keys | SELECT year(day) y, bitwise_or_agg(v) a FROM f GROUP BY 1",
            "recomputed_groups | SELECT k, count(DISTINCT v) a, count(*) b, approx_distinct(v) c FROM f GROUP BY k",
            "recomputed_groups | SELECT k, count(DISTINCT v) a, count(*) b, sum(DISTINCT v) FILTER (WHERE v < 9) c FROM f GROUP BY k",
            "recomputed_groups | SELECT s, count(DISTINCT v) a, count(*) b FROM f JOIN d ON f.k = d.k GROUP BY s",
            "recomputed_groups | SELECT year(day) y, count(DISTINCT v) a FROM f GROUP BY 1",
    })
    void testOptionKeepsTheRows(String option, String query)
    {
        ViewTester view = given(
                "CREATE TABLE d (k bigint, s varchar)",
                "CREATE TABLE f (k bigint, v bigint, day date)",
                "INSERT INTO d VALUES (1, 'a'), (1, 'a'), (2, 'b'), (3, 'a'), (NULL, 'a')",
                rowsOfFacts("(1, 1), (1, 2), (1, 2), (2, 3), (2, NULL), (NULL, 1), (9, 9223372036854775807), (9, 9223372036854775807)"))
                .choose(option + "=always")
                .view(query);
        assertThat(view.plan().choices()).anyMatch(choice -> choice.option().code().equals(option) && choice.isTaken());
        view.refresh("UPDATE d SET s = 'a' WHERE k = 2", "DELETE FROM d WHERE k = 1", rowsOfFacts("(3, 4), (3, 2), (1, 5)"), "DELETE FROM f WHERE v = 3");

        StoredPlan taken = view.plan().stored();
        view.choose(option + "=never").refresh("INSERT INTO d VALUES (1, 'a')");
        assertThat(view.plan().stored().hasTablesOf(taken)).isFalse();
    }

    @Test
    void testOutOfReachOfOptions()
    {
        Database database = new Database().execute("CREATE TABLE d (k bigint, x double)", "CREATE TABLE f (k bigint, v bigint, x double)");
        assertThat(List.of(
                // The join keeps every group
                "SELECT g.n FROM (SELECT k, count(*) n FROM f GROUP BY k) g LEFT JOIN d ON d.k = g.k",
                // Two values of the key may be equal
                "SELECT g.n FROM d JOIN (SELECT x, count(*) n FROM f GROUP BY x) g ON d.x = g.x",
                // Matched rows are kept too
                "SELECT d.k FROM d LEFT JOIN f ON d.k = f.k WHERE f.v IS NULL",
                // The key can be solved for its column
                "SELECT d.k FROM d JOIN (SELECT k + 1 AS next FROM f) ON d.k = next",
                // It could fail on a row that the join drops
                "SELECT sum(1 / v) n FROM d JOIN f ON d.k = f.k"))
                .allSatisfy(query -> assertThat(ViewCompiler.compile(Database.viewQuery(query), database).choices()).isEmpty());
    }

    @Test
    void testOnlyTheSmallerOfTwoLargeTablesIsStoredByItsKey()
    {
        Database database = new Database().execute("CREATE TABLE users (email varchar, name varchar)", "CREATE TABLE visits (email varchar)");
        MaintenancePlan plan = ViewCompiler.compile(Database.viewQuery("SELECT name FROM visits v JOIN users u ON lower(u.email) = lower(v.email)"), database);
        ImmutableMap.of(100_000L, 0, 5_000_000L, 1, 50_000_000L, 0).forEach((users, stored) -> {
            Map<Input.Source, Long> rows = Maps.toMap(plan.sources().keySet(), source -> source.name().table().equals("users") ? users : 100_000_000L);
            assertThat(plan.replan(StoredPlan.NONE, new Statistics(rows, ImmutableMap.of())).choices())
                    .filteredOn(StateChoice::isTaken)
                    .hasSize(stored)
                    .allMatch(choice -> choice.subject().equals("the computed key of users"));
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {
            "SELECT v.id FROM visits v JOIN codes c ON lower(v.email) = c.email WHERE v.email LIKE 'a%'",
            "SELECT v.id FROM visits v JOIN users u ON v.id = u.id JOIN codes c ON lower(u.email) = c.email",
            "SELECT v.id FROM visits v JOIN users u ON v.id = u.id JOIN visits w ON lower(u.email) = w.email",
    })
    void testKeyIsNotStoredAtTheCostOfOtherLookups(String query)
    {
        Map<String, Long> tables = ImmutableMap.of("visits", 100_000_000L, "users", 5_000_000L, "codes", 10L);
        Database database = new Database();
        tables.keySet().forEach(table -> database.execute("CREATE TABLE %s (id bigint, email varchar)".formatted(table)));
        MaintenancePlan plan = ViewCompiler.compile(Database.viewQuery(query), database);
        Statistics statistics = new Statistics(Maps.toMap(plan.sources().keySet(), source -> tables.get(source.name().table())), ImmutableMap.of());
        assertThat(plan.replan(StoredPlan.NONE, statistics).choices())
                .filteredOn(choice -> choice.option() == StateOption.STORED_KEYS)
                .isNotEmpty()
                .noneMatch(StateChoice::isTaken);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', value = {
            "millis / 1e3 | app | true",
            "millis | date(at), app | true",
            "millis | date_trunc('hour', at) | true",
            "millis | date_trunc('minute', at) | false",
            "millis | page | false",
            "id | date(at) | false",
    })
    void testValuesAreCountedWhereTheyAreFew(String value, String keys, boolean isTaken)
    {
        Database database = new Database().execute("CREATE TABLE t (id bigint, at timestamp(6), app varchar, page varchar, millis bigint)");
        String query = "SELECT approx_percentile(%s, 0.5) p FROM t GROUP BY %s".formatted(value, keys);
        MaintenancePlan plan = ViewCompiler.compile(Database.viewQuery(query), database);
        Input.Source table = getOnlyElement(plan.sources().keySet());
        long rows = 20_000_000;
        Statistics statistics = new Statistics(
                ImmutableMap.of(table, rows),
                ImmutableMap.of(table, ImmutableMap.of("id", rows, "at", rows, "app", 6L, "page", 1000L, "millis", 2000L)),
                ImmutableMap.of(table, ImmutableMap.of("at", new Statistics.TimeSpan(90, 1))));
        assertThat(plan.replan(StoredPlan.NONE, statistics).choices())
                .filteredOn(choice -> choice.option() == StateOption.VALUE_COUNTS)
                .extracting(StateChoice::isTaken)
                .containsExactly(isTaken);
    }

    @Test
    void testTpch()
    {
        Map<Integer, String> taken = new TreeMap<>();
        for (TpcQuery query : TpcQuery.tpch()) {
            MaintenancePlan plan = compile(query);
            MaintenancePlan large = plan.replan(StoredPlan.NONE, tpch(plan, 10));
            if (!taken(large).isEmpty()) {
                taken.put(query.number(), taken(large));
            }
            assertThat(taken(plan.replan(StoredPlan.NONE, tpch(plan, 0.001)))).isEmpty();
            assertThat(plan.replan(large.stored(), Statistics.NONE).stored()).isEqualTo(large.stored());
        }
        assertThat(taken).isEqualTo(ImmutableMap.builder()
                .put(2, "restricted_groups stored_joins stored_joins")
                .put(8, "stored_joins")
                .put(13, "early_aggregation")
                .put(17, "restricted_groups stored_joins")
                .put(20, "restricted_groups stored_joins")
                .put(21, "stored_joins")
                .put(22, "key_counts")
                .buildOrThrow());
    }

    @Test
    void testOnlyFarDriftOverturnsAChoice()
    {
        MaintenancePlan plan = compile(TpcQuery.tpch().get(21));
        ChoicePolicy again = new ChoicePolicy(ImmutableMap.of(), true);
        StoredPlan small = plan.replan(StoredPlan.NONE, tpch(plan, 4)).stored();
        StoredPlan large = plan.replan(StoredPlan.NONE, tpch(plan, 6)).stored();
        assertThat(large.hasTablesOf(small)).isFalse();

        assertThat(plan.replan(small, tpch(plan, 100)).stored()).isEqualTo(small);
        assertThat(plan.replan(small, tpch(plan, 6), again).stored()).isEqualTo(small);
        assertThat(plan.replan(small, tpch(plan, 100), again).stored().hasTablesOf(large)).isTrue();
        assertThat(plan.replan(large, tpch(plan, 4), again).stored()).isEqualTo(large);
        assertThat(plan.replan(large, tpch(plan, 1), again).stored().hasTablesOf(small)).isTrue();

        StoredPlan withoutChoices = new StoredPlan(small.stages());
        StoredPlan upgraded = plan.replan(withoutChoices, tpch(plan, 6)).stored();
        assertThat(upgraded.hasTablesOf(small)).isTrue();
        assertThat(plan.replan(upgraded, tpch(plan, 6), again).stored().hasTablesOf(large)).isTrue();
    }

    private static String rowsOfFacts(String values)
    {
        return "INSERT INTO f SELECT k, v, date_add('year', k, DATE '2020-01-01') FROM (VALUES %s) t (k, v)".formatted(values);
    }

    private static MaintenancePlan compile(TpcQuery query)
    {
        return ViewCompiler.compile(Database.viewQuery(query.sql()), TpcTables.empty(query).database());
    }

    private static String taken(MaintenancePlan plan)
    {
        return plan.choices().stream().filter(StateChoice::isTaken).map(choice -> choice.option().code()).collect(joining(" "));
    }

    private static Statistics tpch(MaintenancePlan plan, double scale)
    {
        Map<Input.Source, Long> rows = Maps.toMap(plan.sources().keySet(), source -> switch (source.name().table()) {
            case "nation" -> 25L;
            case "region" -> 5L;
            default -> Math.round(TPCH_ROWS.get(source.name().table()) * scale);
        });
        return new Statistics(rows, Maps.transformEntries(plan.sources(), (source, fields) -> Maps.toMap(fields, field -> {
            String name = field.substring(field.indexOf('_') + 1);
            return TPCH_KEYS.containsKey(name) ? Math.round(TPCH_KEYS.get(name) * scale) : TPCH_CODES.getOrDefault(name, rows.get(source));
        })));
    }
}
