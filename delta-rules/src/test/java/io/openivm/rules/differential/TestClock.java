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

import io.openivm.rules.ViewCompiler;
import io.openivm.rules.spi.MaintenancePlan;
import io.openivm.rules.spi.Strategy;
import io.openivm.rules.testing.Database;
import io.openivm.rules.testing.Estimates;
import io.openivm.rules.testing.ViewTester;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.time.ZoneId;

import static io.openivm.rules.testing.ViewTester.given;
import static org.assertj.core.api.Assertions.assertThat;

final class TestClock
{
    @ParameterizedTest
    @ValueSource(strings = {
            "SELECT day FROM loans a WHERE EXISTS (SELECT 1 FROM loans b WHERE b.reader = a.reader AND b.day BETWEEN a.day AND current_date)",
            "SELECT day FROM loans a WHERE NOT EXISTS (SELECT 1 FROM loans b WHERE b.reader = a.reader AND a.day + INTERVAL '1' DAY < now())",
            "SELECT (SELECT count(*) FROM loans b WHERE b.reader = a.reader AND b.day BETWEEN a.day AND current_date) AS n FROM loans a",
            "SELECT (SELECT max(day) FROM loans b WHERE b.reader = a.reader AND a.day <= current_date) AS n FROM loans a",
            "SELECT day FROM loans WHERE current_date IN (SELECT day FROM loans)",
            "SELECT a.day, b.day AS later FROM loans a LEFT JOIN loans b ON b.reader = a.reader AND b.day BETWEEN a.day AND current_date",
            "SELECT a.day, b.day AS later FROM loans a LEFT JOIN loans b ON b.reader = a.reader AND b.day + INTERVAL '1' DAY > current_date",
    })
    void testClockInJoinCondition(String query)
    {
        given("CREATE TABLE loans (reader bigint, day date)", "INSERT INTO loans VALUES (1, DATE '2024-06-15'), (1, DATE '2024-06-17')")
                .view(query)
                .at("2024-06-17T12:00:00Z")
                .refresh("INSERT INTO loans VALUES (2, DATE '2024-06-18'), (NULL, NULL)")
                .at("2024-06-19T12:00:00Z")
                .refresh();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', value = {
            "UTC | CAST(at AS timestamp)",
            "UTC | TRY_CAST(zoned AS timestamp with time zone)",
            "UTC | CAST(ROW(1, ARRAY[at]) AS row(a bigint, b array(timestamp)))",
            "UTC | transform(ARRAY[at], e -> CAST(e AS timestamp))",
            "UTC | zoned AT TIME ZONE 'Europe/Oslo'",
            "Europe/Oslo | CAST(stamp AS time with time zone)",
            "Europe/Oslo | CAST(at AS time with time zone)",
            "Europe/Oslo | at < zoned",
    })
    void testConversionThatReadsClock(String zone, String expression)
    {
        MaintenancePlan plan = compile(zone, expression);
        assertThat(plan.strategy()).isEqualTo(Strategy.FULL);
        assertThat(plan.reason().orElseThrow()).contains("reads the clock");
        assertThat(plan.isVolatile()).isTrue();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', value = {
            "UTC | CAST(at AS time with time zone)",
            "UTC | zoned AT TIME ZONE '+02:00'",
            "Europe/Oslo | CAST(stamp AS time)",
            "Europe/Oslo | stamp AT TIME ZONE 'Asia/Tokyo'",
            "Europe/Oslo | CAST(date(stamp) AS timestamp) + (at - TIME '00:00')",
            "Europe/Oslo | CAST(ROW(at, stamp) AS row(a time, b timestamp))",
    })
    void testConversionThatDoesNot(String zone, String expression)
    {
        assertThat(compile(zone, expression).strategy()).isEqualTo(Strategy.INCREMENTAL);
    }

    @ParameterizedTest
    @ValueSource(strings = {
            "SELECT reader, date_diff('day', day, current_date) AS age FROM loans",
            "SELECT reader, count_if(day > current_date - INTERVAL '2' DAY) AS recent, max(current_date) AS today FROM loans GROUP BY reader",
            "SELECT date_diff('day', day, current_date) / 2 AS age, count(*) AS n FROM loans WHERE day < now() GROUP BY 1 HAVING count(*) < 3",
            "SELECT reader, lag(day, 1, current_date) OVER (PARTITION BY reader ORDER BY day) AS before FROM loans",
            "SELECT a.day, b.day AS later FROM loans a FULL JOIN loans b ON b.reader = a.reader AND b.day BETWEEN a.day AND current_date",
            "SELECT reader, today FROM loans JOIN (VALUES current_date, DATE '2024-06-15') days (today) ON day = today",
    })
    void testDateOutsideFilter(String query)
    {
        loans().checkReads()
                .view(query)
                .refresh("INSERT INTO loans VALUES (2, DATE '2024-06-18'), (NULL, NULL)")
                .at("2024-06-18T00:00:00Z")
                .refresh("DELETE FROM loans WHERE day = DATE '2024-06-15'")
                .at("2024-06-21T12:00:00Z")
                .refresh("DROP STATE 0");
    }

    @Test
    void testOnlyStagesThatReadTheDateAreRecomputed()
    {
        String query = "SELECT reader, date_diff('day', max(day), current_date) AS idle%s FROM loans GROUP BY reader";
        ViewTester view = loans().estimates(Estimates.EXACT).view(query.formatted(""));
        assertThat(view.at("2024-06-17T23:59:59Z").refresh().statements()).isEmpty();
        assertThat(view.at("2024-06-18T00:00:00Z").refresh().statements()).singleElement().asString().doesNotContain("loans");

        view.edit(query.formatted(", reader + 1 AS next")).at("2024-06-19T00:00:00Z").refresh();
        assertThat(view.statements()).singleElement().asString().doesNotContain("loans");
    }

    private static ViewTester loans()
    {
        return given("CREATE TABLE loans (reader bigint, day date)", "INSERT INTO loans VALUES (1, DATE '2024-06-15'), (1, DATE '2024-06-17')")
                .at("2024-06-17T12:00:00Z");
    }

    @Test
    void testTrinoGivesTimeTodaysDate()
    {
        ViewTester view = given().strategy(Strategy.FULL).view("SELECT CAST(TIME '01:00:00' AS timestamp(0)) AS x");
        assertThat(view.at("2025-01-02T12:00:00Z").refresh().rows().value(0, 0)).hasToString("2025-01-02 01:00:00");
    }

    private static MaintenancePlan compile(String zone, String expression)
    {
        Database database = new Database().execute("CREATE TABLE t (at time, zoned time with time zone, stamp timestamp)");
        database.setTimeZone(ZoneId.of(zone));
        return ViewCompiler.compile(Database.viewQuery("SELECT %s AS x FROM t".formatted(expression)), database);
    }
}
