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
 * Windows that take their input from their own stored rows, under changes at the end of a partition, within it, and among ties and NULLs.
 */
final class TestRunningWindows
{
    @ParameterizedTest
    @ValueSource(strings = {
            "sum(v) OVER (PARTITION BY k ORDER BY t) AS a, count(v) OVER (PARTITION BY k ORDER BY t) AS b, count_if(v > 2) OVER (PARTITION BY k ORDER BY t) AS c",
            "v, sum(v * 0.5) OVER (PARTITION BY k ORDER BY t DESC NULLS FIRST, v ROWS UNBOUNDED PRECEDING) AS a",
            "rank() OVER (ORDER BY t NULLS FIRST) AS a, dense_rank() OVER (ORDER BY t NULLS FIRST) AS b, row_number() OVER (ORDER BY t NULLS FIRST) * 0 AS c",
            "100 / row_number() OVER (PARTITION BY k ORDER BY t DESC) AS a, max(k) OVER (PARTITION BY k ORDER BY t DESC) AS b",
    })
    void testRunningFunctions(String functions)
    {
        ViewTester view = changeThroughout(series(), "SELECT k, t, %s FROM series".formatted(functions));
        assertThat(view.plan().stages().getLast().rules()).contains("continue from the last unchanged row");
        assertThat(view.statements()).noneMatch(sql -> sql.contains("series$current"));
    }

    @ParameterizedTest
    @ValueSource(strings = {
            "avg(v) OVER (PARTITION BY k) AS a, upper(k) AS b",
            "min(v) OVER (PARTITION BY k ORDER BY t, v ROWS 2 PRECEDING) AS a, lag(v, 3, -1) OVER (PARTITION BY k ORDER BY t, v) AS b",
    })
    void testOtherFunctionsOfStoredColumns(String functions)
    {
        ViewTester view = changeThroughout(series().estimates(Estimates.EXACT), "SELECT k, t, v, %s FROM series".formatted(functions));
        assertThat(view.statements()).noneMatch(sql -> sql.contains("series$current"));
    }

    @Test
    void testAppendWritesOnlyItsRow()
    {
        ViewTester view = series()
                .view("SELECT k, t, sum(v) OVER (PARTITION BY k ORDER BY t ROWS UNBOUNDED PRECEDING) AS total FROM series WHERE t > 2 AND v > 0")
                .refresh("INSERT INTO series VALUES ('a', 100, 1)");
        assertThat(view.written(VIEW_STAGE).added()).isEqualTo(1);
        assertThat(view.written(VIEW_STAGE).removed()).isZero();
    }

    private static ViewTester changeThroughout(ViewTester tester, String query)
    {
        return tester.view(query)
                .refresh("INSERT INTO series VALUES ('a', 7, 1), ('a', 7, 1), ('a', 8, NULL), (NULL, 9, 2), ('new', 1, 1), ('b', 0, 3)")
                .refresh("DELETE FROM series WHERE t = 2 AND v = 3", "INSERT INTO series VALUES ('a', 2, 3), ('b', NULL, 4)")
                .refresh("UPDATE series SET v = 9 WHERE t IS NULL OR t = 7", "DELETE FROM series WHERE k = 'new'")
                .refresh("DELETE FROM series WHERE t = 8", "INSERT INTO series VALUES ('a', 4, 6)");
    }

    private static ViewTester series()
    {
        return given(
                "CREATE TABLE series (k varchar, t bigint, v integer)",
                "INSERT INTO series VALUES ('a', 1, NULL), ('a', 2, 3), ('a', 2, 3), ('a', 2, 3), ('a', 2, 4), ('a', 3, 1), ('a', 5, 2), ('a', 6, 8), ('a', NULL, 1)",
                "INSERT INTO series VALUES ('b', 1, 5), ('b', 2, 3), ('b', NULL, NULL), (NULL, 1, 1), (NULL, 4, 7)");
    }
}
