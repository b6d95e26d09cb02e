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
package io.openivm.rules.differential;

import io.airlift.log.Logger;
import io.openivm.rules.ViewCompiler;
import io.openivm.rules.spi.MaintenancePlan;
import io.openivm.rules.spi.Strategy;
import io.openivm.rules.testing.Database;
import io.openivm.rules.testing.Estimates;
import io.openivm.rules.testing.TpcQuery;
import io.openivm.rules.testing.TpcTables;
import io.openivm.rules.testing.ViewTester;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

import java.util.List;
import java.util.stream.Stream;

import static io.openivm.rules.spi.MaintenancePlan.VIEW_STAGE;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Every TPC query is compiled. A few are also refreshed, unless
 * {@code -Dopenivm.tpc} names others by a regular expression, such as {@code tpcds1.} or {@code .*} for all.
 */
final class TestTpcQueries
{
    private static final Logger log = Logger.get(TestTpcQueries.class);
    private static final String SELECTED = System.getProperty("openivm.tpc", "tpch0?(2|3|11|15|17|18|20|22)|tpcds12");

    @ParameterizedTest
    @MethodSource("allQueries")
    void testStrategy(TpcQuery query)
    {
        MaintenancePlan plan = ViewCompiler.compile(Database.viewQuery(query.sql()), TpcTables.empty(query).database());
        // Query 49 ranks without partitions, under a condition that bounds neither rank
        Strategy expected = query.toString().equals("tpcds49") ? Strategy.PARTIAL : Strategy.INCREMENTAL;
        assertThat(plan.strategy()).as(plan.reason().orElse("strategy")).isEqualTo(expected);
    }

    @ParameterizedTest
    @MethodSource("selectedQueries")
    void testRefresh(TpcQuery query)
    {
        TpcTables tables = TpcTables.filled(query);
        ViewTester view = new ViewTester(tables.database()).view(query.sql());
        int initialRows = view.rows().size();
        assertFindsSomething(view);

        tables.changeFacts();
        long written = view.estimates(Estimates.HUGE).refresh().written(VIEW_STAGE).rows();
        tables.changeFacts();
        tables.changeDimensions();
        written += view.estimates(Estimates.EXACT).refresh().written(VIEW_STAGE).rows();
        assertFindsSomething(view);
        log.info("%s: %s stages, %s rows at first, %s written", query, view.plan().stages().size(), initialRows, written);
    }

    // A total of no rows is still a row
    private static void assertFindsSomething(ViewTester view)
    {
        assertThat(view.rows().toList().stream().flatMap(List::stream))
                .as("values of the view")
                .anyMatch(value -> value != null && !value.equals(0L));
    }

    static Stream<TpcQuery> allQueries()
    {
        return Stream.concat(TpcQuery.tpch().stream(), TpcQuery.tpcds().stream());
    }

    static Stream<TpcQuery> selectedQueries()
    {
        return allQueries().filter(query -> query.toString().matches(SELECTED));
    }
}
