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

import com.google.common.collect.ImmutableMap;
import io.trino.plugin.openivm.testing.AbstractTestInSchema;
import io.trino.server.BasicQueryInfo;
import org.junit.jupiter.api.Test;

import java.util.List;

import static io.trino.plugin.openivm.base.OpenIvmErrorCode.OPENIVM_EXPECTATION_FAILED;
import static org.assertj.core.api.Assertions.assertThat;

final class TestExpectations
        extends AbstractTestInSchema
{
    @Test
    void testFailAndWarn()
    {
        execute("CREATE TABLE t AS SELECT * FROM (VALUES (1, 10), (2, NULL), (3, 30)) t(k, x)",
                "CREATE MATERIALIZED VIEW v WITH (expectations = ARRAY['x > 0', 'k < 9']) AS SELECT k, x FROM t");
        schema.check("v");
        assertThat(lastViolations()).isEqualTo(ImmutableMap.of("x > 0", 0L, "k < 9", 0L));

        // The removal makes the statement write equal rows as one, with a number of copies
        execute("INSERT INTO t VALUES (4, -1), (4, -1), (9, -2), (5, 50)", "DELETE FROM t WHERE k = 1");
        long generation = schema.stored("v").record().generation();
        List<BasicQueryInfo> statements = schema.statementsDuring("v", () -> schema.assertFails("CALL system.refresh('${schema}.v')")
                .hasErrorCode(OPENIVM_EXPECTATION_FAILED)
                .hasMessageContaining("3 added rows violate the expectation x > 0; 1 added row violates the expectation k < 9"));
        assertThat(statements).hasSize(1);
        assertThat(schema.stored("v").record().generation()).isEqualTo(generation);
        assertThat(lastViolations()).isEqualTo(ImmutableMap.of("x > 0", 3L, "k < 9", 1L));

        execute("ALTER MATERIALIZED VIEW v SET PROPERTIES on_violation = 'warn'");
        assertIncremental("v");
        assertThat(lastViolations()).isEqualTo(ImmutableMap.of("x > 0", 3L, "k < 9", 1L));

        execute("ALTER MATERIALIZED VIEW v SET PROPERTIES on_violation = DEFAULT", "DELETE FROM t WHERE k = 9");
        assertIncremental("v");
        schema.assertFails("CALL system.refresh('${schema}.v', 'full')").hasMessageContaining("2 added rows violate");
    }

    @Test
    void testOnlyAddedRowsCount()
    {
        String query = "SELECT k, count(*) n, sum(x) total FROM t GROUP BY k";
        execute("CREATE TABLE t AS SELECT * FROM (VALUES (1, -10), (2, 20), (3, 30)) t(k, x)",
                "CREATE MATERIALIZED VIEW v WITH (frozen_where = 'k = 1') AS " + query);
        schema.check("v");
        execute("ALTER MATERIALIZED VIEW v SET PROPERTIES expectations = ARRAY['total / n > 0']", "DELETE FROM t WHERE k = 2");
        assertIncremental("v");
        schema.refresh("v", "full");

        String negated = query.replace("(x)", "(-x)");
        schema.assertFails("CREATE OR REPLACE MATERIALIZED VIEW v WITH (frozen_where = 'k = 1', expectations = ARRAY['total > 0']) AS " + negated)
                .hasErrorCode(OPENIVM_EXPECTATION_FAILED);
        schema.assertSameRows("TABLE v", query);
    }

    private Object lastViolations()
    {
        return schema.value("SELECT violations FROM system.refresh_history WHERE schema_name = '${schema}' ORDER BY started_at DESC LIMIT 1");
    }
}
