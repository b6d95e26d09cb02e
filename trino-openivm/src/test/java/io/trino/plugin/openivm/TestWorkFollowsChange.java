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
package io.trino.plugin.openivm;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import io.trino.operator.OperatorStats;
import io.trino.plugin.openivm.testing.TestingSchema;
import io.trino.server.BasicQueryInfo;
import io.trino.spi.QueryId;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;
import static org.junit.jupiter.api.parallel.ExecutionMode.SAME_THREAD;

/**
 * After a change to one key, a refresh decodes a fraction of the rows that a recompute does, and few enter its joins, aggregations and windows.
 * A page counts whole, whatever the connector's own filter leaves of it.
 * A few operators are tested, unless {@code -Dopenivm.operators} names others by a regular expression, such as {@code .*} for all.
 */
@TestInstance(PER_CLASS)
@Execution(SAME_THREAD)
final class TestWorkFollowsChange
{
    private static final Pattern COUNTED_OPERATOR = Pattern.compile("Join|Build|Aggregation|Window|RowNumber|TopN|Distinct|PatternRecognition|OrderBy");
    private static final int RECOMPUTE_FRACTION = 20;
    // A scan decodes a page or two of 8,192 rows, however large its table
    private static final int DECODED_FRACTION = 3;
    private static final String SELECTED = System.getProperty("openivm.operators", "left join|all|extremes|bounded window");
    private static final String QUERIES =
            """
            inner join          | SELECT f.k, v, w FROM facts f JOIN dims d ON f.k = d.k
            left join           | SELECT f.k, v, w FROM facts f LEFT JOIN dims d ON f.k = d.k AND v < w
            right join          | SELECT d.k, v, w FROM facts f RIGHT JOIN dims d ON f.k = d.k
            full join           | SELECT k, v, w FROM facts FULL JOIN dims USING (k)
            lateral join        | SELECT k, v FROM dims d, LATERAL (SELECT v FROM facts f WHERE f.k = d.k ORDER BY v LIMIT 2)
            unnest              | SELECT k, sum(x) AS total FROM facts, UNNEST(ARRAY[n, v]) u (x) GROUP BY k
            exists              | SELECT k, w FROM dims d WHERE EXISTS (SELECT 1 FROM facts f WHERE f.k = d.k AND v > w)
            in                  | SELECT k, v FROM facts WHERE v = 1 OR k IN (SELECT k FROM dims WHERE w > 5)
            not in              | SELECT k, v FROM facts WHERE k NOT IN (SELECT k FROM dims WHERE w > 500)
            all                 | SELECT k, w FROM dims WHERE w >= ALL (SELECT n FROM facts)
            scalar subquery     | SELECT k, w + (SELECT sum(v) FROM facts f WHERE f.k = d.k) AS total FROM dims d
            distinct            | SELECT DISTINCT k, v % 3 AS r FROM facts
            union               | SELECT k, v FROM facts UNION SELECT k, w FROM dims
            intersect           | SELECT k, v % 2 AS r FROM facts INTERSECT ALL SELECT k, w % 2 FROM dims
            except              | SELECT k, v FROM facts EXCEPT SELECT k, w FROM dims
            running aggregates  | SELECT k, count(*) AS c, avg(v) AS a, stddev(v) AS s, bool_or(v > 500) AS b FROM facts GROUP BY k
            global aggregate    | SELECT count(*) AS c, sum(v) AS s FROM facts
            distinct aggregate  | SELECT n, count(DISTINCT v) AS c FROM facts GROUP BY n
            extremes            | SELECT k, min(v) AS low, max_by(n, v) AS n FROM facts GROUP BY k
            other aggregates    | SELECT k, array_agg(v ORDER BY v) AS all_values FROM facts GROUP BY k
            nested aggregates   | SELECT total, count(*) AS c FROM (SELECT k, sum(v) AS total FROM facts GROUP BY k) GROUP BY total
            aggregate over join | SELECT w, sum(v) AS total FROM dims d LEFT JOIN facts f ON f.k = d.k GROUP BY w
            grouping sets       | SELECT k, n, sum(v) AS total FROM facts GROUP BY CUBE (k, n)
            window              | SELECT k, n, sum(v) OVER (PARTITION BY k ORDER BY n) AS total FROM facts
            bounded window      | SELECT k, n, lag(v) OVER (PARTITION BY k % 500 ORDER BY k, n) AS previous FROM facts
            latest row          | SELECT k, v FROM (SELECT *, row_number() OVER (PARTITION BY k ORDER BY n DESC) AS r FROM facts) WHERE r = 1
            pattern             | SELECT * FROM facts MATCH_RECOGNIZE (PARTITION BY k ORDER BY n MEASURES count(*) AS c PATTERN (a b+) DEFINE b AS v > PREV(v))
            limit               | SELECT k, n, v FROM facts ORDER BY v DESC, k, n LIMIT 10
            recursion           | WITH RECURSIVE r (k, depth) AS (SELECT k, 0 FROM facts UNION ALL SELECT w, depth + 1 FROM r JOIN dims d ON r.k = d.w + 4000 AND d.k < 1000 WHERE depth < 1) SELECT k, count(*) AS c FROM r GROUP BY k
            """;

    private TestingSchema schema;
    private int changedKey = 201;

    @BeforeAll
    void createTables()
    {
        schema = TestingSchema.create();
        schema.execute(
                """
                CREATE TABLE facts WITH (sorted_by = ARRAY['k']) AS SELECT k, n, (k * 31 + n * 17) % 1000 AS v
                FROM TABLE(sequence(1, 64000)) a (k), UNNEST(sequence(1, 8)) b (n)
                WHERE k % 50 <> 0
                """,
                "CREATE TABLE dims WITH (sorted_by = ARRAY['k']) AS SELECT k + 9 AS k, (k + 9) % 1000 AS w FROM TABLE(sequence(1, 64000)) a (k)");
    }

    @AfterAll
    void dropTables()
    {
        schema.close();
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("selectedOperators")
    void testOperator(String operator, String query)
    {
        String view = operator.replace(' ', '_') + "_view";
        schema.execute("CREATE MATERIALIZED VIEW %s AS %s".formatted(view, query));
        schema.refresh(view);
        // The first refresh that reads a file decodes its key column, to learn where each key lies
        changeOneKey(query);
        schema.refresh(view, "incremental");
        changeOneKey(query);

        List<QueryId> refresh = Lists.transform(schema.statementsDuring(view, () -> schema.refresh(view, "incremental")), BasicQueryInfo::getQueryId);
        QueryId recompute = schema.trino().queryRunner()
                .executeWithPlan(schema.session(), "CREATE TABLE recomputed_%s AS %s".formatted(view, query))
                .queryId();
        assertThat(refresh.stream().mapToLong(this::rowsDecoded).sum()).isPositive().isLessThan(rowsDecoded(recompute) / DECODED_FRACTION);
        assertThat(refresh.stream().mapToLong(this::rowsProcessed).sum()).isPositive().isLessThan(rowsProcessed(recompute) / RECOMPUTE_FRACTION);

        schema.execute("CALL system.verify('${schema}.%s')".formatted(view));
    }

    private void changeOneKey(String query)
    {
        changedKey += 2;
        schema.execute("UPDATE facts SET v = v + 1 WHERE k = " + changedKey);
        if (query.contains("dims")) {
            schema.execute("UPDATE dims SET w = w + 1 WHERE k = " + changedKey);
        }
    }

    private long rowsDecoded(QueryId queryId)
    {
        return schema.trino().finalStatistics(queryId).getPhysicalInputPositions();
    }

    static Stream<Arguments> selectedOperators()
    {
        return QUERIES.lines()
                .map(Splitter.on('|').trimResults()::splitToList)
                .filter(line -> line.getFirst().matches(SELECTED))
                .map(line -> Arguments.of(line.toArray()));
    }

    private long rowsProcessed(QueryId queryId)
    {
        return schema.trino().finalStatistics(queryId).getOperatorSummaries().stream()
                .filter(operator -> COUNTED_OPERATOR.matcher(operator.getOperatorType()).find())
                .mapToLong(OperatorStats::getInputPositions)
                .sum();
    }
}
