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
package io.openivm.rules.testing;

import com.google.common.collect.ImmutableList;

import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import static io.openivm.rules.testing.Bags.assertSameRows;
import static io.openivm.rules.testing.Bags.subtract;
import static java.util.Locale.ENGLISH;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Judges the rows of a view by its query. Where ties under a final {@code LIMIT} allow several answers, it accepts each of them and no other.
 */
final class Oracle
{
    private static final Pattern FINAL_LIMIT = Pattern.compile("(?is)(.*\\bORDER\\s+BY\\b[^;]*)\\bLIMIT\\s+(\\d+)\\s*");

    private final Database database;
    private final String query;
    private final Optional<String> summary;
    private final Rows expected;

    Oracle(Database database, String query, Optional<String> summary)
    {
        this.database = database;
        this.query = query;
        this.summary = summary;
        try {
            expected = database.query(query);
        }
        catch (RuntimeException e) {
            throw new RejectedQueryException(e);
        }
    }

    Rows expected()
    {
        return expected;
    }

    void check(String subject, Rows actual)
    {
        assertThat(actual.types()).as("types of %s", subject).isEqualTo(expected.types());
        if (summary.isPresent()) {
            assertSameRows(subject, summarize(actual), summarize(expected));
            return;
        }
        if (actual.size() == expected.size() && !subtract(actual.toList(), expected.toList()).isEmpty() && differsOnlyInTies(actual.toList())) {
            return;
        }
        assertSameRows(subject, actual, expected);
    }

    private Rows summarize(Rows rows)
    {
        database.putTemporary("result", () -> new Rows(expected.columns(), rows.page()));
        return database.query(summary.orElseThrow());
    }

    private boolean differsOnlyInTies(List<List<Object>> actual)
    {
        Matcher limit = FINAL_LIMIT.matcher(query);
        if (!limit.matches() || query.toUpperCase(ENGLISH).contains("OFFSET")) {
            return false;
        }
        IntFunction<Rows> withTies = count -> database.query(limit.group(1) + " FETCH FIRST " + count + " ROWS WITH TIES");
        Rows allowed = withTies.apply(actual.size());

        // The rows that every answer has are the longest prefix that stops short of the last group of ties
        List<List<Object>> required = ImmutableList.of();
        int low = 1;
        int high = actual.size() - 1;
        while (low <= high) {
            int middle = (low + high) / 2;
            Rows prefix = withTies.apply(middle);
            if (prefix.size() < allowed.size()) {
                required = prefix.toList();
                low = middle + 1;
            }
            else {
                high = middle - 1;
            }
        }
        return subtract(actual, allowed.toList()).isEmpty() && subtract(required, actual).isEmpty();
    }
}
