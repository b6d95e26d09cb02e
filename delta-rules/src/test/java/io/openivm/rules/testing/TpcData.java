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
import io.trino.spi.connector.ColumnMetadata;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

import static java.util.stream.Collectors.joining;

/**
 * Rows on which a TPC query finds something. At tiny scale a third of TPC-DS returns nothing, because few rows have the
 * constants that its filters name. So most rows of a filtered column are given one of those constants.
 */
final class TpcData
{
    private static final String LITERAL = "(?:'[^']*'|(?:DECIMAL )?'?-?[\\d.]+'?)";
    private static final int DEMOGRAPHICS = 5600;
    // Queries that need a coincidence, such as one customer in every channel on one day, get fewer distinct values
    private static final List<Rewrite> REWRITES = ImmutableList.of(
            new Rewrite("tpcds(16|94|95)", ".s_warehouse_sk", "n % 2"),
            new Rewrite("tpcds(23|38|54)", ".s_.*customer_sk", "$ % 8 + 1"),
            new Rewrite("tpcds(23|54|58|83)", ".[sr]_item_sk", "$ % 8 + 1"),
            new Rewrite("tpcds31", ".s_.*addr_sk", "$ % 30 + 1"),
            new Rewrite("tpcds31", ".s_sold_date_sk", "2451545 + n % 271"),
            new Rewrite("tpcds39", "inv_quantity_on_hand", "IF($ > 800, $, 1)"),
            new Rewrite("tpcds8", "ca_zip|s_zip", "'24128'"),
            new Rewrite("tpcds54", "ca_county|s_county|ca_state|s_state", "'TN'"),
            new Rewrite("tpcds54", ".s_sold_date_sk", "2451149 + $ % 120"),
            new Rewrite("tpcds58", ".s_sold_date_sk", "2451545 + $ % 20"),
            new Rewrite("tpcds58", "ss_ext_sales_price", "100"),
            new Rewrite("tpcds58", "cs_ext_sales_price", "134"),
            new Rewrite("tpcds58", "ws_ext_sales_price", "1015"),
            new Rewrite("tpcds64", "i_current_price", "70"),
            new Rewrite("tpcds83", ".r_returned_date_sk", "2451720 + $ % 20"));
    private static final Map<String, Rows> GENERATED = new ConcurrentHashMap<>();

    private TpcData() {}

    static Rows empty(String catalog, String table)
    {
        return GENERATED.computeIfAbsent("SELECT * FROM %s.tiny.%s LIMIT 0".formatted(catalog, table), new Database()::query);
    }

    static Rows forQuery(TpcQuery query, String table)
    {
        Database database = new Database();
        Rows rows = GENERATED.computeIfAbsent("SELECT * FROM %s.tiny.%s %s".formatted(query.catalog(), table, restriction(table)), database::query);
        if (table.endsWith("_dim")) {
            return rows;
        }
        database.createTable("generated", rows.withHidden("n", IntStream.range(0, rows.size()).asLongStream().toArray()));
        return database.cast(rows.columns().stream().map(column -> value(query, column)).collect(joining(", ", "SELECT ", " FROM generated")), rows.columns());
    }

    private static String restriction(String table)
    {
        return switch (table) {
            case "date_dim" -> "WHERE d_year BETWEEN 1998 AND 2003";
            case "customer_demographics" -> "LIMIT " + DEMOGRAPHICS;
            // Query 12 divides by a sum of these
            case "web_sales" -> "WHERE ws_ext_sales_price IS DISTINCT FROM 0";
            default -> "";
        };
    }

    private static String value(TpcQuery query, ColumnMetadata column)
    {
        String name = column.getName();
        if (name.endsWith("cdemo_sk")) {
            return "%s %% %s + 1".formatted(name, DEMOGRAPHICS);
        }
        for (Rewrite rewrite : REWRITES) {
            if (query.toString().matches(rewrite.queries()) && name.matches(rewrite.columns())) {
                return rewrite.expression().replace("$", name);
            }
        }
        List<String> constants = Pattern.compile("\\b%s\"?\\s+(?:=|IN|BETWEEN)\\s+\\(?(%2$s(?:\\s*,\\s*%2$s)*)".formatted(name, LITERAL))
                .matcher(query.sql())
                .results()
                .flatMap(filter -> Pattern.compile(LITERAL).matcher(filter.group(1)).results())
                .map(constant -> "CAST(%s AS %s)".formatted(constant.group(), column.getType().getDisplayName()))
                .distinct()
                .limit(30)
                .toList();
        if (constants.isEmpty()) {
            return name;
        }
        String random = "abs(from_big_endian_64(xxhash64(to_big_endian_64(n + %s))))".formatted(name.hashCode());
        return "IF(n > 0 AND %1$s %% 4 = 0, %2$s, ARRAY[%3$s][1 + %1$s / 4 %% %4$s])".formatted(random, name, String.join(", ", constants), constants.size());
    }

    /**
     * @param expression the new value, where {@code $} is the generated one and {@code n} is the row's number
     */
    private record Rewrite(String queries, String columns, String expression) {}
}
