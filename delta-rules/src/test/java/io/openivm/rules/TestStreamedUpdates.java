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
package io.openivm.rules;

import io.openivm.rules.testing.Estimates;
import io.openivm.rules.testing.ViewTester;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static io.openivm.rules.spi.MaintenancePlan.VIEW_STAGE;
import static io.openivm.rules.testing.ViewTester.given;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * The plans for a change that reaches too many rows to hold.
 */
final class TestStreamedUpdates
{
    @ParameterizedTest
    @ValueSource(strings = {
            "SELECT v, name, kind FROM shops s JOIN sales f ON f.shop = s.shop JOIN kinds k ON f.v % 2 = k.kind",
            "SELECT v, name FROM sales f LEFT JOIN shops s ON f.shop = s.shop AND v < 5",
            "SELECT name, count(v) AS c, max(v) AS high FROM shops s LEFT JOIN sales f ON f.shop = s.shop GROUP BY name",
            "SELECT v, upper(name) AS name FROM sales f FULL JOIN shops s ON f.shop = s.shop",
            "SELECT sum(v) AS total FROM sales f WHERE NOT EXISTS (SELECT 1 FROM shops s WHERE s.shop > f.shop AND name <> 'c')",
            "SELECT v % 2 AS r, shop FROM sales UNION ALL SELECT 0, shop FROM shops",
    })
    void testSameRows(String query)
    {
        view(query)
                .refresh("UPDATE shops SET name = 'c' WHERE shop = 1", "INSERT INTO shops VALUES (3, NULL)", "DELETE FROM shops WHERE name = 'b'")
                .refresh("DELETE FROM sales WHERE v = 6", "INSERT INTO sales VALUES (2, 7), (NULL, 8)")
                .refresh("DELETE FROM sales WHERE v = 1", "UPDATE shops SET shop = 2 WHERE shop = 3");
    }

    @Test
    void testOnlyTheGroupsOfChangedRowsAreReplaced()
    {
        ViewTester view = view("SELECT v, name FROM sales f LEFT JOIN shops s ON f.shop = s.shop").refresh("UPDATE shops SET name = 'c' WHERE shop = 1");
        assertThat(view.written(VIEW_STAGE).removed()).isEqualTo(3);
        assertThat(view.written(VIEW_STAGE).added()).isEqualTo(3);
    }

    @Test
    void testRowsThatNeverMetAreNotEvaluated()
    {
        view("SELECT sum(100 / (v - s.shop - 1)) AS total FROM sales f JOIN shops s ON f.shop = s.shop WHERE v > 3")
                .refresh("DELETE FROM sales WHERE v = 4", "INSERT INTO shops VALUES (3, 'c')");
    }

    private static ViewTester view(String query)
    {
        return given(
                "CREATE TABLE sales (shop bigint, v bigint)",
                "CREATE TABLE shops (shop bigint, name varchar)",
                "CREATE TABLE kinds (kind bigint)",
                "INSERT INTO sales VALUES (1, 1), (1, 1), (1, 6), (2, 2), (3, 4), (NULL, 5)",
                "INSERT INTO shops VALUES (1, 'a'), (2, 'b'), (2, 'd'), (NULL, 'e')",
                "INSERT INTO kinds VALUES 0, 1, 1")
                .estimates(Estimates.EXACT)
                .streaming()
                .view(query);
    }
}
