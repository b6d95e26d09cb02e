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

import io.trino.metadata.QualifiedObjectName;
import io.trino.plugin.openivm.testing.AbstractTestInSchema;
import io.trino.spi.security.ViewExpression;
import io.trino.testing.TestingAccessControlManager;
import org.junit.jupiter.api.Test;

import static io.trino.plugin.openivm.base.OpenIvmErrorCode.OPENIVM_NOT_VERIFIABLE;
import static io.trino.plugin.openivm.base.OpenIvmErrorCode.OPENIVM_VERIFICATION_FAILED;

final class TestVerify
        extends AbstractTestInSchema
{
    private static final String VERIFY = "CALL system.verify('${schema}.mv')";

    @Test
    void testAtTheFrontier()
    {
        execute("CREATE TABLE t AS SELECT * FROM (VALUES (1, 1e0), (1, 1e0), (2, nan()), (NULL, NULL)) t (k, v)", "CREATE MATERIALIZED VIEW mv AS SELECT k, v, ARRAY[k] AS a FROM t");
        schema.assertFails(VERIFY).hasErrorCode(OPENIVM_NOT_VERIFIABLE).hasMessageContaining("no stored rows");
        execute("REFRESH MATERIALIZED VIEW mv", "DELETE FROM t WHERE k = 2", VERIFY);

        execute("INSERT INTO iceberg.${schema}.mv SELECT * FROM iceberg.${schema}.mv WHERE k = 1 LIMIT 1");
        schema.assertFails(VERIFY).hasErrorCode(OPENIVM_VERIFICATION_FAILED).hasMessageContaining("stored: (1, 1.0, [1]), query: no row");
        schema.asUser("other").assertFails(VERIFY).hasErrorCode(OPENIVM_VERIFICATION_FAILED).hasMessageNotContaining("stored: (");
        execute("REFRESH MATERIALIZED VIEW mv", VERIFY);
    }

    @Test
    void testRounding()
    {
        execute("CREATE TABLE t AS SELECT * FROM (VALUES (1, 1e0), (2, infinity())) t (k, v)", "CREATE MATERIALIZED VIEW mv AS SELECT k, v FROM t", "REFRESH MATERIALIZED VIEW mv");
        execute("UPDATE iceberg.${schema}.mv SET v = v + 1e-13", VERIFY);
        execute("UPDATE iceberg.${schema}.mv SET v = 1.00001");
        schema.assertFails(VERIFY).hasErrorCode(OPENIVM_VERIFICATION_FAILED).hasMessageContaining("differ from its query: 2");
    }

    @Test
    void testTies()
    {
        execute("CREATE TABLE t AS SELECT k % 20 AS k, 1 AS time, k AS v FROM UNNEST(sequence(1, 100)) t (k)",
                "CREATE MATERIALIZED VIEW mv AS SELECT k, time, v FROM (SELECT *, row_number() OVER (PARTITION BY k ORDER BY time DESC) AS n FROM t) WHERE n = 1",
                "REFRESH MATERIALIZED VIEW mv",
                "INSERT INTO t SELECT k, time, -v FROM t",
                "REFRESH MATERIALIZED VIEW mv",
                VERIFY);
    }

    @Test
    void testTiesDoNotExcuseWrongRows()
    {
        // A row filter that has changed makes the query give other rows, with the view's table untouched
        execute("CREATE TABLE t AS SELECT * FROM (VALUES (1, 1, 10), (1, 1, 11), (2, 1, 20)) t (k, time, v)",
                "CREATE MATERIALIZED VIEW mv AS SELECT k, v FROM (SELECT *, row_number() OVER (PARTITION BY k ORDER BY time DESC) AS n FROM t) WHERE n = 1");
        withFilter("v <> 10", () -> schema.refresh("mv"));
        execute(VERIFY);
        withFilter("v <> 11", () -> schema.assertFails(VERIFY).hasErrorCode(OPENIVM_VERIFICATION_FAILED).hasMessageContaining("stored: (1, 11)"));

        withFilter("v <> 11", () -> schema.refresh("mv", "full"));
        execute(VERIFY);
        withFilter("k <> 2", () -> schema.refresh("mv", "full"));
        schema.assertFails(VERIFY).hasErrorCode(OPENIVM_VERIFICATION_FAILED).hasMessageContaining("query: (2, 20)");
    }

    private void withFilter(String filter, Runnable action)
    {
        TestingAccessControlManager accessControl = schema.trino().queryRunner().getAccessControl();
        accessControl.rowFilter(new QualifiedObjectName("openivm", schema.name(), "t"), schema.session().getUser(), ViewExpression.builder().expression(filter).build());
        try {
            action.run();
        }
        finally {
            accessControl.reset();
        }
    }
}
