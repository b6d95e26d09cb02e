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
package io.openivm.benchmark.harness;

import com.google.common.collect.ImmutableList;
import io.openivm.server.client.SqlClient;

import java.util.Map;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.partitioningBy;

/**
 * Compares a view with its baseline as bags. A column whose name starts with {@code approximate_} depends on the order of rows,
 * even in the query itself. It may differ a little between rows that agree in all other columns.
 */
final class Differences
{
    private static final String APPROXIMATE = "approximate_";
    private static final double TOLERANCE = 0.02;
    // Half the work of an EXCEPT ALL each way
    private static final String UNMATCHED_ROWS =
            """
            SELECT coalesce(sum(abs(surplus)), 0) FROM (
                SELECT sum("$side") AS surplus
                FROM (SELECT %1$s, 1 AS "$side" FROM %2$s UNION ALL SELECT %1$s, -1 FROM %3$s)
                GROUP BY %1$s)""";

    private Differences() {}

    static long count(SqlClient client, String view, String baseline)
    {
        Map<Boolean, ImmutableList<String>> columns = client.query("TABLE %s LIMIT 0".formatted(baseline)).columns().stream()
                .collect(partitioningBy(column -> column.startsWith(APPROXIMATE), mapping("\"%s\""::formatted, toImmutableList())));
        String exact = String.join(", ", columns.get(false));
        long differences = client.query(UNMATCHED_ROWS.formatted(exact, view, baseline)).onlyValue(Long.class);
        if (columns.get(true).isEmpty()) {
            return differences;
        }
        String isClose = columns.get(true).stream()
                .map(column -> "abs(v.%1$s - b.%1$s) <= %2$s * abs(b.%1$s)".formatted(column, TOLERANCE))
                .collect(joining(" AND "));
        String farApart = "SELECT 1 FROM %s v JOIN %s b USING (%s) WHERE NOT coalesce(%s, false)".formatted(view, baseline, exact, isClose);
        return differences + client.execute(farApart);
    }
}
