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

import java.util.List;

final class TestStarOverStructs
        extends AbstractTestInSchema
{
    @Test
    void testStarKeepsItsFields()
    {
        String query =
                """
                SELECT DISTINCT u.*, c.buyer.*
                FROM carts c CROSS JOIN UNNEST(items) u
                """;
        execute("CREATE TABLE carts (items array(row(sku integer)), buyer row(name varchar))",
                "INSERT INTO carts VALUES (ARRAY[ROW(1), NULL], NULL)",
                "CREATE MATERIALIZED VIEW kept WITH (refresh_mode = 'incremental') AS " + query,
                "CREATE MATERIALIZED VIEW rebuilt AS " + query + " WHERE random() < 2",
                "CREATE MATERIALIZED VIEW inlined GRACE PERIOD INTERVAL '0' SECOND AS " + query,
                "CALL system.refresh_schema('${schema}')",
                "ALTER TABLE carts ADD COLUMN items.element.price integer",
                "ALTER TABLE carts ADD COLUMN buyer.age integer",
                "INSERT INTO carts VALUES (ARRAY[ROW(2, 10), ROW(2, 20)], ROW('ann', 30))");
        String expected = "SELECT DISTINCT u.sku, c.buyer.name FROM carts c CROSS JOIN UNNEST(items) u";
        schema.assertSameRows("TABLE inlined", expected);
        for (String view : List.of("kept", "rebuilt")) {
            schema.refresh(view);
            schema.assertSameRows("TABLE " + view, expected);
        }

        execute("DELETE FROM carts WHERE buyer IS NULL");
        schema.refresh("kept", "incremental");
        schema.assertSameRows("TABLE kept", expected);
    }
}
