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

import io.openivm.rules.spi.Carryover;
import io.openivm.rules.spi.Change;
import io.openivm.rules.spi.MaintenancePlan;
import io.openivm.rules.testing.ViewTester;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.List;

import static io.openivm.rules.testing.ViewTester.given;
import static org.assertj.core.api.Assertions.assertThat;

final class TestEdits
{
    private static final String TOTALS = "SELECT k, sum(v) total, max(v) top FROM t GROUP BY k";
    private static final String[] CHANGES = {"DELETE FROM t WHERE v = 30 OR k = 3", "INSERT INTO t VALUES (1, 5), (4, 7)", "INSERT INTO u VALUES (4, 1)"};

    @Test
    void testOtherWindowKeepsTheAggregate()
    {
        ViewTester view = view("SELECT k, rank() OVER (ORDER BY total) n FROM (%s)".formatted(TOTALS))
                .edit("SELECT k AS id, sum(amount) OVER (ORDER BY k) n FROM (SELECT k, sum(v) amount FROM t GROUP BY k)")
                .refresh();
        assertThat(kinds(view)).containsExactly(Carryover.Kept.class, Carryover.None.class);
        assertThat(view.statements()).noneMatch(sql -> sql.contains("\"t$"));
        view.refresh(CHANGES);
    }

    @ParameterizedTest
    @ValueSource(strings = {
            "SELECT k, sum(v) * 2 doubled, max(v) top, count(*) n FROM t GROUP BY k",
            "SELECT sum(v) renamed FROM t GROUP BY k",
            "SELECT k FROM t GROUP BY k HAVING sum(v) > 10",
            "SELECT k, rank() OVER (ORDER BY max(v)) n FROM t GROUP BY k",
    })
    void testAggregateInTheViewsOwnTableIsConverted(String query)
    {
        ViewTester unchanged = view(TOTALS).edit(query).refresh();
        assertThat(kinds(unchanged)).startsWith(Carryover.Converted.class);
        assertThat(unchanged.statements()).noneMatch(sql -> sql.contains("\"t$"));

        ViewTester changed = view(TOTALS).edit(query).refresh(CHANGES);
        assertThat(kinds(changed)).startsWith(Carryover.Converted.class);
        changed.refresh("DELETE FROM t WHERE v = 10");
    }

    @Test
    void testStateBecomesTheView()
    {
        ViewTester view = view(TOTALS + " HAVING max(v) > 10").edit(TOTALS).refresh(CHANGES);
        assertThat(kinds(view)).containsExactly(Carryover.Converted.class);
    }

    @ParameterizedTest
    @ValueSource(strings = {"SELECT k, min(v) low FROM t GROUP BY k", "SELECT sum(v) total FROM t", "SELECT k, sum(v) total FROM t WHERE v > 10 GROUP BY k"})
    void testWhatIsNotStoredIsComputed(String query)
    {
        assertThat(kinds(view(TOTALS).edit(query).refresh(CHANGES))).containsExactly(Carryover.None.class);
    }

    @Test
    void testLostStageIsRestored()
    {
        ViewTester view = view("SELECT total, u.v FROM (%s) JOIN u USING (k)".formatted(TOTALS)).lose("aggregate_1").refresh(CHANGES);
        assertThat(kinds(view)).containsExactly(Carryover.Restored.class, Carryover.Kept.class);
    }

    @Test
    void testReaderOfLostTiesIsComputedAgain()
    {
        ViewTester view = view("SELECT x, u.v FROM (SELECT k, any_value(k) x FROM t GROUP BY k) JOIN u USING (k)").lose("aggregate_1").refresh(CHANGES);
        assertThat(kinds(view)).containsExactly(Carryover.None.class, Carryover.Outdated.class);
    }

    @Test
    void testRecomputingWritesOnlyTheDifference()
    {
        ViewTester view = view(TOTALS).recomputing().refresh("INSERT INTO t VALUES (3, 1)");
        assertThat(view.written(MaintenancePlan.VIEW_STAGE)).extracting(Change::added, Change::removed).containsExactly(1L, 1L);
    }

    private static ViewTester view(String query)
    {
        return given(
                "CREATE TABLE t (k bigint, v bigint)",
                "CREATE TABLE u (k bigint, v bigint)",
                "INSERT INTO t VALUES (1, 10), (1, 20), (2, 30), (2, 1), (3, 2), (NULL, 4)",
                "INSERT INTO u VALUES (1, 1), (2, 2), (3, 3)")
                .view(query);
    }

    private static List<Class<?>> kinds(ViewTester view)
    {
        return view.carryovers().values().stream().<Class<?>>map(Carryover::getClass).toList();
    }
}
