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
package io.openivm.benchmark.tpch;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.io.Resources;
import io.openivm.benchmark.harness.View;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.regex.Pattern;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * The TPC-H tables and queries at one scale factor.
 */
public record Tpch(BigDecimal scale)
{
    public static final int QUERY_COUNT = 22;
    public static final String SCHEMA = "tpch";
    public static final String GENERATOR_CATALOG = "generator";
    public static final Map<String, String> GENERATOR_PROPERTIES = ImmutableMap.of(
            "connector.name", "tpch",
            "tpch.column-naming", "STANDARD",
            "tpch.double-type-mapping", "DECIMAL");

    private static final List<String> TABLES = ImmutableList.of("region", "nation", "supplier", "customer", "part", "partsupp", "orders", "lineitem");
    // Table names are looked for only here, since some queries also call a column "nation"
    private static final Pattern FROM_CLAUSE = Pattern.compile("(?is)(?<!YEAR )\\bFROM\\b.*?(?=\\b(?:SELECT|WHERE|GROUP|ORDER)\\b|\\z)");
    private static final Pattern TABLE_NAME = Pattern.compile("\\b(" + String.join("|", TABLES) + ")\\b");

    public SequencedMap<String, String> tables()
    {
        SequencedMap<String, String> tables = new LinkedHashMap<>();
        TABLES.forEach(table -> tables.put(table, "SELECT * FROM %s.\"sf%s\".%s".formatted(GENERATOR_CATALOG, scale.toPlainString(), table)));
        return tables;
    }

    /**
     * The query with its validation parameters, changed only as far as a view's definition requires.
     */
    public View view(int number)
    {
        checkArgument(number >= 1 && number <= QUERY_COUNT, "TPC-H has queries 1 to %s, not %s", QUERY_COUNT, number);
        String text = read(number).replaceAll("(?m)^--.*$", "").strip().replaceFirst(";$", "");
        String query = switch (number) {
            // The specification divides this fraction by the scale factor
            case 11 -> text.replace("0.0001", new BigDecimal("0.0001").divide(scale, new MathContext(4)).toPlainString());
            case 15 -> text.replaceFirst("(?s)CREATE OR REPLACE VIEW (\\w+) AS(.*?);", "WITH $1 AS ($2)");
            case 18 -> text.replaceFirst("sum\\(l_quantity\\)", "$0 AS quantity");
            default -> text;
        };
        return new View("q%02d".formatted(number), qualifyTables(query));
    }

    public static boolean readsOrdersOrLines(View view)
    {
        return view.query().contains(SCHEMA + ".orders") || view.query().contains(SCHEMA + ".lineitem");
    }

    long scaled(long rowsAtScaleOne)
    {
        return scale.multiply(BigDecimal.valueOf(rowsAtScaleOne)).longValue();
    }

    private static String qualifyTables(String query)
    {
        return FROM_CLAUSE.matcher(query).replaceAll(from -> TABLE_NAME.matcher(from.group()).replaceAll(SCHEMA + ".$1"));
    }

    private static String read(int number)
    {
        try {
            return Resources.toString(Resources.getResource("io/trino/tpch/queries/q%s.sql".formatted(number)), UTF_8);
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
