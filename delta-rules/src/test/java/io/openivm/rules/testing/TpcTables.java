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

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import io.trino.spi.Page;
import io.trino.spi.block.Block;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * The tables of a TPC query at tiny scale, and random changes to them.
 */
public final class TpcTables
{
    private static final List<String> TPCH = ImmutableList.of("customer", "lineitem", "nation", "orders", "part", "partsupp", "region", "supplier");
    public static final List<String> TPCDS = Splitter.on(' ').splitToList(
            "call_center catalog_page catalog_returns catalog_sales customer customer_address customer_demographics date_dim household_demographics income_band " +
                    "inventory item promotion reason ship_mode store store_returns store_sales time_dim warehouse web_page web_returns web_sales web_site");
    private static final Pattern FACT = Pattern.compile("lineitem|orders|partsupp|inventory|.*_sales|.*_returns");
    // Queries look these up in subqueries that must return one row
    private static final Set<String> FIXED_COLUMNS = ImmutableSet.of("d_date", "d_year", "d_moy", "d_dom", "d_month_seq", "d_week_seq");
    private static final int CHANGED_ONE_IN = 40;

    private final Database database = new Database();
    private final Map<String, Rows> tables = new TreeMap<>();
    private final Random random;

    private TpcTables(TpcQuery query, Function<String, Rows> loader)
    {
        random = new Random(query.number());
        String text = query.setup() + query.sql();
        for (String table : query.catalog().equals("tpch") ? TPCH : TPCDS) {
            if (Pattern.compile("\\b" + table + "\\b").matcher(text).find()) {
                Rows rows = loader.apply(table);
                tables.put(table, rows);
                database.createTable(table, rows);
            }
        }
        query.setup().forEach(database::execute);
    }

    public static TpcTables empty(TpcQuery query)
    {
        return new TpcTables(query, table -> TpcData.empty(query.catalog(), table));
    }

    public static TpcTables filled(TpcQuery query)
    {
        return new TpcTables(query, table -> TpcData.forQuery(query, table));
    }

    public Database database()
    {
        return database;
    }

    public void changeFacts()
    {
        tables.keySet().stream().filter(FACT.asMatchPredicate()).forEach(this::change);
    }

    public void changeDimensions()
    {
        tables.keySet().stream().filter(FACT.asMatchPredicate().negate()).forEach(this::change);
    }

    /**
     * Deletes some rows, updates some, and inserts variants of others. A small table keeps its size, or most joins would come out empty.
     */
    private void change(String table)
    {
        Rows rows = database.rows(table);
        int count = Math.ceilDiv(rows.size(), CHANGED_ONE_IN);
        boolean small = rows.size() < 20;
        int[] positions = random.ints(0, rows.size()).distinct().limit(small ? 1 : 3L * count).toArray();
        database.delete(table, Arrays.stream(positions, 0, small ? 1 : 2 * count));
        database.insert(table, vary(rows.select(Arrays.stream(positions, small ? 0 : count, positions.length)), tables.get(table)));
    }

    /**
     * Gives about a quarter of the columns, but never the first, the values of random rows.
     */
    private Rows vary(Rows rows, Rows donors)
    {
        Rows donated = donors.select(random.ints(rows.size(), 0, donors.size()));
        Block[] blocks = new Block[rows.columns().size()];
        for (int channel = 0; channel < blocks.length; channel++) {
            boolean varies = channel > 0 && random.nextInt(4) == 0 && !FIXED_COLUMNS.contains(rows.columns().get(channel).getName());
            blocks[channel] = (varies ? donated : rows).page().getBlock(channel);
        }
        return new Rows(rows.columns(), new Page(blocks));
    }
}
