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

import io.trino.plugin.openivm.testing.AbstractTestInSchema;
import io.trino.server.BasicQueryInfo;
import org.junit.jupiter.api.Test;

import java.util.List;

import static org.assertj.core.api.Assertions.assertThat;

final class TestSparedWork
        extends AbstractTestInSchema
{
    @Test
    void testStageThatCannotNoticeTheChange()
    {
        execute("CREATE TABLE t AS SELECT n AS k, n * 10 AS x FROM TABLE(sequence(1, 2000)) AS t (n)",
                "CREATE MATERIALIZED VIEW v AS SELECT k, sum(x) AS total FROM t GROUP BY k ORDER BY total DESC LIMIT 3");
        schema.check("v");

        assertThat(statementsAfter("INSERT INTO t VALUES (1, 19000), (5000, 1)", "DELETE FROM t WHERE k = 7")).hasSize(1);
        // Only a row that removes one is flagged
        assertThat(statementsAfter("DELETE FROM t WHERE k > 1900")).hasSize(2);
        assertThat(statementsAfter("INSERT INTO t VALUES (2, 19000)")).hasSize(2);
        schema.assertSameRows("SELECT k FROM v", "VALUES BIGINT '1', 2, 1900");
    }

    @Test
    void testRowsThatExpireAreNotComparedWithThoseThatArrive()
    {
        execute("CREATE TABLE t AS SELECT n AS k, n % 5 AS d, 0 AS unread FROM TABLE(sequence(1, 100)) AS t (n)",
                "CREATE TABLE d AS SELECT n AS d, n * 2 AS x FROM TABLE(sequence(0, 4)) AS t (n)",
                "CREATE MATERIALIZED VIEW v AS SELECT x, sum(k) AS total FROM t JOIN d USING (d) GROUP BY x");
        schema.check("v");

        String netted = "sum(\"$weight\") \"weight\"";
        assertThat(statementsAfter("DELETE FROM t WHERE k < 10", "INSERT INTO t VALUES (101, 1, 0)")).singleElement().asString().doesNotContain(netted);
        assertThat(statementsAfter("UPDATE t SET unread = 1 WHERE k = 50")).singleElement().asString().contains(netted);
    }

    private List<String> statementsAfter(String... changes)
    {
        execute(changes);
        List<BasicQueryInfo> statements = schema.statementsDuring("v", () -> schema.refresh("v", "incremental"));
        schema.check("v");
        return statements.stream().map(statement -> statement.getQuery().replaceAll("\\bt(_\\d+)?\\.", "")).toList();
    }
}
