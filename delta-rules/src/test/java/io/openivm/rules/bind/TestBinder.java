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
package io.openivm.rules.bind;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Lists;
import com.google.common.io.Resources;
import io.openivm.rules.print.PlanPrinter;
import io.openivm.rules.spi.BindingException;
import io.openivm.rules.spi.Field;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.TableName;
import io.openivm.rules.testing.Database;
import io.openivm.rules.testing.Rows;
import io.openivm.rules.testing.ViewTester;
import io.openivm.rules.tree.BoundQuery;
import io.openivm.rules.tree.NotIncrementalException;
import io.trino.sql.tree.Query;
import io.trino.sql.tree.Table;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static io.openivm.rules.testing.Bags.assertSameRows;
import static io.openivm.rules.testing.Database.viewQuery;
import static io.openivm.rules.tree.Plans.zip;
import static io.trino.sql.SqlFormatter.formatSql;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Locale.ENGLISH;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

final class TestBinder
{
    private final Database database = new Database().execute(
            "CREATE TABLE t (k integer, v integer, s varchar)",
            "INSERT INTO t VALUES (1, 10, 'a'), (1, 20, 'b'), (1, 20, 'b'), (2, 30, 'a'), (2, NULL, NULL), (4, 5, 'c'), (NULL, 40, 'a'), (NULL, NULL, NULL)",
            "CREATE TABLE u (k bigint, w double)",
            "INSERT INTO u VALUES (1, 10), (1, 15), (2, 30), (2, NULL), (3, -1), (NULL, 20)",
            "CREATE TABLE n (k integer, r row(a integer, b varchar), xs array(integer), rs array(row(a integer, b varchar)), m map(varchar, integer))",
            "INSERT INTO n VALUES (1, ROW(1, 'x'), ARRAY[1, 2], ARRAY[ROW(1, 'p'), NULL], MAP(ARRAY['a'], ARRAY[1]))",
            "INSERT INTO n VALUES (2, NULL, ARRAY[], ARRAY[], NULL), (3, ROW(NULL, 'y'), NULL, NULL, MAP())",
            "CREATE VIEW v AS WITH u AS (SELECT k, v FROM t) SELECT k, sum(v) AS total FROM u GROUP BY k");

    static Stream<String> queries()
            throws IOException
    {
        return Resources.readLines(Resources.getResource(TestBinder.class, "queries.sql"), UTF_8).stream()
                .filter(line -> !line.isEmpty() && !line.startsWith("--"));
    }

    @ParameterizedTest
    @MethodSource("queries")
    void testPlanEqualsQuery(String sql)
    {
        assertEquivalent(sql, sql);
    }

    /**
     * Trino accepts these subqueries but cannot decorrelate them, so each is paired with a query that it can run.
     */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock =
            """
            SELECT k, x FROM t, LATERAL (SELECT t.v UNION ALL VALUES t.k, 7) l (x) | SELECT k, x FROM t, UNNEST(ARRAY[v, k, 7]) l (x)
            SELECT k, (SELECT count(*) FROM (SELECT t.k INTERSECT SELECT k FROM u)) FROM t | SELECT k, IF(k IS NULL OR k < 3, BIGINT '1', 0) FROM t
            SELECT (SELECT max(u.k + t.v) FROM u WHERE u.k > t.k) FROM t | SELECT (SELECT max(u.k) FROM u WHERE u.k > t.k) + v FROM t
            SELECT (SELECT w FROM u WHERE w < t.v ORDER BY w DESC LIMIT 1) FROM t | SELECT (SELECT max(w) FROM u WHERE w < t.v) FROM t
            SELECT k, c FROM t, LATERAL (SELECT count(*) OVER () c FROM u WHERE u.k = t.k) \
                | SELECT t.k, c FROM t JOIN (SELECT k, count(*) OVER (PARTITION BY k) c FROM u) u ON u.k = t.k
            SELECT (SELECT count(u.k) FROM n LEFT JOIN (SELECT k FROM u WHERE u.k = t.k) u ON u.k = n.k) FROM t \
                | SELECT (SELECT count(*) FROM u WHERE u.k = t.k) FROM t
            SELECT (SELECT count(*) FROM (SELECT t.k) a FULL JOIN (SELECT 1 k) b USING (k)) FROM t | SELECT IF(k = 1, BIGINT '1', 2) FROM t
            SELECT EXISTS (SELECT 1 FROM u WHERE EXISTS (SELECT 1 FROM n WHERE n.k = u.k AND n.k = t.k)) FROM t | SELECT coalesce(k < 3, false) FROM t
            SELECT (SELECT sum(a + b) FROM (SELECT t.k a), (SELECT t.v b)) FROM t | SELECT CAST(k + v AS bigint) FROM t
            SELECT v >= ALL (SELECT w FROM u WHERE u.k = t.k) FROM t | VALUES false, true, true, NULL, NULL, true, true, true
            SELECT t.k, u.k FROM t LEFT JOIN u ON t.k + u.k IN (VALUES 2, 5) | SELECT t.k, u.k FROM t LEFT JOIN u ON t.k + u.k IN (2, 5)
            SELECT (SELECT r.a + t.v FROM n WHERE n.k = t.k) FROM t | SELECT r.a + t.v FROM t LEFT JOIN n ON n.k = t.k
            SELECT (SELECT count(*) FROM u WHERE u.k = t.k HAVING count(*) <> 2) FROM t | SELECT nullif((SELECT count(*) FROM u WHERE u.k = t.k), 2) FROM t
            VALUES (SELECT max(k) FROM t), 1 | VALUES 4, 1
            SELECT (SELECT max(CAST(d AS varchar)) FROM u) FROM (VALUES 0e0, -0e0, nan()) x (d) | SELECT CAST(d AS varchar) FROM (VALUES 0e0, -0e0, nan()) x (d)
            SELECT (SELECT count(*) FROM (VALUES 9007199254740992, 9007199254740993) y (i) WHERE i = d) FROM (VALUES 9007199254740992e0) x (d) \
                | VALUES BIGINT '2'
            SELECT sum(10 / (k - 1)) FILTER (WHERE k > 1), count(*) FROM t | VALUES (BIGINT '23', BIGINT '8')
            """)
    void testPlanEqualsRewrite(String sql, String rewrite)
    {
        assertEquivalent(sql, rewrite);
    }

    @Test
    void testSubqueryOverAnyRowsOfLimit()
    {
        ViewTester tester = ViewTester.given("CREATE TABLE t (k integer, v integer)")
                .execute("INSERT INTO t SELECT i, 100 - i FROM UNNEST(sequence(1, 20)) numbers (i)")
                .comparing("SELECT v + smaller FROM result")
                .view("SELECT v, (SELECT count(*) + 1 FROM t WHERE t.k < few.k) AS smaller FROM (SELECT * FROM t LIMIT 3) few")
                .refresh("DELETE FROM t WHERE k > 10")
                .refresh("INSERT INTO t SELECT i, 100 - i FROM UNNEST(sequence(11, 40)) numbers (i)");
        // Two stages could each pick their own three rows
        assertThat(tester.plan().stages()).filteredOn(stage -> stage.name().startsWith("top")).hasSize(1);
    }

    @Test
    void testFailsWhereQueryFails()
    {
        assertThatThrownBy(() -> run(bind("SELECT (SELECT w FROM u WHERE u.k = t.k) FROM t")))
                .hasMessageContaining("Scalar sub-query has returned multiple rows");
        assertThatThrownBy(() -> run(bind("WITH RECURSIVE r (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM r WHERE i < 12) TABLE r")))
                .hasMessageContaining("Recursion depth limit exceeded (10)");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock =
            """
            SELECT k FROM t WHERE EXISTS (SELECT 1 FROM u WHERE w > random()) | random()
            SELECT transform(xs, x -> uuid()) FROM n | uuid()
            SELECT * FROM t TABLESAMPLE BERNOULLI (10) | TABLESAMPLE
            SELECT * FROM TABLE(sequence(1, 3)) | table function sequence
            SELECT current_user | current_user
            SELECT localtime | localtime
            WITH FUNCTION sign(x bigint) RETURNS bigint RETURN x SELECT sign(k) FROM t | hides a built-in
            WITH FUNCTION f() RETURNS date RETURN current_date SELECT f() FROM t | reads the clock
            WITH FUNCTION f() RETURNS double NOT DETERMINISTIC RETURN random() SELECT f() FROM t | NOT DETERMINISTIC
            WITH FUNCTION f() RETURNS boolean RETURN true SELECT count(*) OVER (ORDER BY k ROWS CURRENT ROW PATTERN (a) DEFINE a AS f()) FROM t | row pattern
            SELECT first_value(current_date) OVER (ORDER BY k ROWS CURRENT ROW PATTERN (a) DEFINE a AS v > 1) FROM t | row pattern
            SELECT "$path" FROM t | $path
            SELECT * FROM t, JSON_TABLE(s, 'lax $' COLUMNS (a integer DEFAULT k ON EMPTY)) | JSON_TABLE
            SELECT count(*) OVER (ORDER BY k ROWS CURRENT ROW PATTERN (a) DEFINE a AS v > (SELECT 1)) FROM t | row pattern
            """)
    void testNotIncremental(String sql, String reason)
    {
        assertThatThrownBy(() -> bind(sql)).isInstanceOf(NotIncrementalException.class).hasMessageContaining(reason);
    }

    @Test
    void testMissingColumn()
    {
        assertThatThrownBy(() -> bind("SELECT t.gone FROM t")).isInstanceOf(BindingException.class).hasMessageContaining("'t.gone'");
        assertThatThrownBy(() -> bind("SELECT 1 FROM t JOIN u USING (v)")).isInstanceOf(BindingException.class).hasMessageContaining("'v'");
    }

    @Test
    void testSizeLimits()
    {
        String doubling = IntStream.range(0, 30)
                .mapToObj(level -> "q%s AS (TABLE q%s UNION ALL TABLE q%s)".formatted(level + 1, level, level))
                .collect(joining(", ", "WITH q0 AS (TABLE t), ", " TABLE q30"));
        assertThatThrownBy(() -> bind(doubling)).isInstanceOf(NotIncrementalException.class).hasMessageContaining("more than 2000 tables");
        assertThatThrownBy(() -> bind("SELECT * FROM (".repeat(70) + "TABLE t" + ")".repeat(70)))
                .isInstanceOf(NotIncrementalException.class)
                .hasMessageContaining("more than 64 levels");
    }

    @Test
    void testDependencies()
    {
        QueryDependencies stable = dependencies("WITH n AS (SELECT abs(k) k FROM u), u AS (TABLE n) SELECT (SELECT count(*) FROM v) FROM u");
        assertThat(stable.sources()).isEqualTo(ImmutableMap.of(source("t"), ImmutableSet.of("k", "v", "s"), source("u"), ImmutableSet.of("k", "w")));
        assertThat(stable.isVolatile()).isFalse();

        assertThat(dependencies("SELECT * FROM TABLE(exclude_columns(TABLE(t), DESCRIPTOR(k)))").sources()).containsOnlyKeys(source("t"));
        assertThat(dependencies("WITH RECURSIVE t (i) AS (SELECT 1 UNION ALL SELECT i FROM t WHERE false) TABLE t").sources()).isEmpty();
        assertThat(dependencies("WITH FUNCTION f() RETURNS integer RETURN 1 SELECT f()").isVolatile()).isFalse();
        assertThat(dependencies("TABLE tpch.tiny.region").externals()).hasSize(1);
        assertThat(ImmutableList.of(
                "TABLE tpch.tiny.region",
                "SELECT now()",
                "SELECT 1 FROM t GROUP BY k ORDER BY random()",
                "SELECT * FROM t TABLESAMPLE SYSTEM (1)",
                "WITH FUNCTION f() RETURNS double NOT DETERMINISTIC RETURN random() SELECT f()"))
                .allMatch(sql -> dependencies(sql).isVolatile());
    }

    private void assertEquivalent(String sql, String reference)
    {
        Rows expected = database.query(reference);
        BoundQuery bound = bind(sql);
        assertSameRows(sql, run(bound), expected);
        List<Field> declared = zip(bound.names(), bound.plan().outputs(), (name, column) -> new Field(name, column.type()));
        assertThat(declared).isEqualTo(Lists.transform(database.describe(sql), field -> new Field(field.name().toLowerCase(ENGLISH), field.type())));
    }

    private BoundQuery bind(String sql)
    {
        return Binder.bind(viewQuery(sql), database);
    }

    private Rows run(BoundQuery bound)
    {
        Query query = PlanPrinter.print(bound.plan(), bound.names(), (input, _) -> new Table(((Input.Source) input).name().toQualifiedName()));
        return database.query(formatSql(query));
    }

    private QueryDependencies dependencies(String sql)
    {
        return QueryDependencies.of(viewQuery(sql), database);
    }

    private static Input.Source source(String table)
    {
        return new Input.Source(new TableName(Database.CATALOG, Database.SCHEMA, table), Optional.empty());
    }
}
