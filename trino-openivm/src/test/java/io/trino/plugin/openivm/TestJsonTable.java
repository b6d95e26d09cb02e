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
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Here rather than beside the rules, whose engine cannot run table functions.
 */
final class TestJsonTable
        extends AbstractTestInSchema
{
    @Test
    void testJoins()
    {
        execute("CREATE TABLE documents AS SELECT * FROM (VALUES (1, '[1, 20]'), (2, '[]'), (NULL, NULL)) t (k, body)",
                """
                CREATE MATERIALIZED VIEW mv WITH (refresh_mode = 'incremental') AS
                SELECT k, j.*, fixed.a
                FROM documents
                LEFT JOIN JSON_TABLE(body, 'lax $[*] ? (@ > $least)' PASSING k * 2 AS "least" COLUMNS (
                    n FOR ORDINALITY, x integer PATH 'lax $', y varchar PATH 'lax $.y' DEFAULT 'none' ON EMPTY)) j ON true
                CROSS JOIN JSON_TABLE('{"a": [1, 2]}', 'lax $' COLUMNS (NESTED PATH 'lax $.a[*]' COLUMNS (a bigint PATH 'lax $'))) fixed
                """);
        schema.check("mv");
        execute("UPDATE documents SET body = '[3, 5, 5]' WHERE k = 2", "DELETE FROM documents WHERE k = 1");
        assertIncremental("mv");
    }

    @Test
    void testParameterThatIsJson()
    {
        execute("CREATE TABLE pets AS SELECT 'rex' AS name",
                """
                CREATE MATERIALIZED VIEW mv WITH (refresh_mode = 'incremental') AS
                SELECT x FROM pets, JSON_TABLE('1', 'lax $p.type()' PASSING json_array(name) AS "p" COLUMNS (x varchar PATH 'lax $'))
                """);
        schema.check("mv");
        assertThat(schema.value("TABLE mv")).isEqualTo("array");
    }

    @Test
    void testSeesOnlyRowsThatExisted()
    {
        execute("CREATE TABLE documents (k integer, body varchar)",
                "INSERT INTO documents VALUES (1, '[1, 2]')",
                "CREATE MATERIALIZED VIEW mv AS SELECT k, x FROM documents, JSON_TABLE(body, 'lax $[*]' COLUMNS (x integer PATH 'lax $') ERROR ON ERROR)");
        schema.check("mv");
        // The diff is split at the compaction, so it has the broken row with both signs
        execute("INSERT INTO documents VALUES (2, 'broken')", "ALTER TABLE documents EXECUTE optimize", "UPDATE documents SET body = '[5]' WHERE k = 2");
        assertIncremental("mv");
    }
}
