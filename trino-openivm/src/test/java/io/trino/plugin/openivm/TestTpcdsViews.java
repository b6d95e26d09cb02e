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
package io.trino.plugin.openivm;

import com.google.common.collect.ImmutableMap;
import io.openivm.rules.testing.TpcQuery;
import io.openivm.rules.testing.TpcTables;
import io.trino.plugin.openivm.refresh.Decision;
import io.trino.plugin.openivm.testing.TestingSchema;
import io.trino.testing.MaterializedRow;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;
import static org.junit.jupiter.api.parallel.ExecutionMode.SAME_THREAD;

/**
 * The queries of TPC-DS as views over Iceberg, refreshed incrementally after changes to facts and dimensions.
 * Each takes seconds, so only those run that {@code -Dopenivm.tpcds-views} names by a regular expression.
 */
@EnabledIfSystemProperty(named = "openivm.tpcds-views", matches = ".+")
@TestInstance(PER_CLASS)
@Execution(SAME_THREAD)
final class TestTpcdsViews
{
    private static final Map<String, String> FACTS = ImmutableMap.of(
            "store_sales", "ss_ticket_number",
            "store_returns", "sr_ticket_number",
            "catalog_sales", "cs_order_number",
            "catalog_returns", "cr_order_number",
            "web_sales", "ws_order_number",
            "web_returns", "wr_order_number",
            "inventory", "inv_item_sk");
    private static final Map<String, String> RESTRICTIONS = ImmutableMap.of(
            "customer_demographics", "cd_demo_sk % 10 < 1",
            // Query 12 divides by a sum of these
            "web_sales", "ws_ext_sales_price IS DISTINCT FROM 0");

    // Its 100th and 101st rows tie, so it has two right answers
    private static final int TIED_AT_LIMIT = 47;

    private TestingSchema schema;

    @BeforeAll
    void createViewsAndChangeTables()
    {
        schema = TestingSchema.create().with(session -> session.setCatalogSessionProperty("openivm", "collect_extended_statistics_on_write", "true"));
        for (String table : TpcTables.TPCDS) {
            schema.execute("CREATE TABLE %s AS %s".formatted(table, rows(table, "<>")));
        }
        // Query 90 divides by the sales of such pages
        schema.execute("UPDATE web_page SET wp_char_count = 5100");
        queries().forEach(query -> schema.execute(
                "CREATE MATERIALIZED VIEW %s WITH (refresh_mode = 'incremental') AS %s".formatted(query, query.sql()),
                "REFRESH MATERIALIZED VIEW " + query));

        FACTS.forEach((table, key) -> schema.execute(
                "INSERT INTO %s %s".formatted(table, rows(table, "=")),
                "DELETE FROM %s WHERE %s %% 29 = 0".formatted(table, key)));
        schema.execute(
                "UPDATE store_sales SET ss_quantity = ss_quantity + 1, ss_sales_price = ss_list_price, ss_sold_date_sk = ss_sold_date_sk + 9 WHERE ss_item_sk % 17 = 0",
                "UPDATE catalog_sales SET cs_quantity = cs_quantity + 1, cs_sales_price = cs_list_price, cs_sold_date_sk = cs_sold_date_sk + 9 WHERE cs_item_sk % 17 = 0",
                "UPDATE web_sales SET ws_quantity = ws_quantity + 1, ws_sales_price = ws_list_price, ws_sold_date_sk = ws_sold_date_sk + 9 WHERE ws_item_sk % 17 = 0",
                "UPDATE item SET i_category = 'Books', i_manager_id = 1, i_current_price = i_current_price + 1 WHERE i_item_sk % 13 = 0",
                "UPDATE customer SET c_current_addr_sk = c_customer_sk, c_birth_month = 1 WHERE c_customer_sk % 11 = 0",
                "UPDATE customer_address SET ca_state = 'GA', ca_gmt_offset = -5 WHERE ca_address_sk % 7 = 0",
                "DELETE FROM date_dim WHERE d_dom = 28",
                "DELETE FROM household_demographics WHERE hd_demo_sk % 31 = 0");
    }

    @AfterAll
    void dropSchema()
    {
        schema.close();
    }

    @ParameterizedTest
    @MethodSource("queries")
    void testIncrementalRefresh(TpcQuery query)
    {
        assertThat(schema.refresh(query.toString(), "incremental").decision().method()).isEqualTo(Decision.Method.INCREMENTAL);
        if (query.number() != TIED_AT_LIMIT) {
            schema.assertMatchesQuery(query.toString());
            return;
        }
        List<MaterializedRow> candidates = schema.query(query.sql().replace("LIMIT 100", "FETCH FIRST 100 ROWS WITH TIES")).getMaterializedRows();
        assertThat(candidates).hasSize(101);
        assertThat(schema.query("TABLE " + query).getMaterializedRows())
                .hasSize(100)
                .doesNotHaveDuplicates()
                .isSubsetOf(candidates)
                .containsAll(candidates.subList(0, 99));
    }

    static Stream<TpcQuery> queries()
    {
        return TpcQuery.tpcds().stream().filter(query -> String.valueOf(query.number()).matches(System.getProperty("openivm.tpcds-views")));
    }

    // Some facts are held back, to be inserted later
    private static String rows(String table, String comparison)
    {
        return "SELECT * FROM tpcds.tiny.%s WHERE %s AND %s %% 23 %s 4".formatted(table, RESTRICTIONS.getOrDefault(table, "true"), FACTS.getOrDefault(table, "0"), comparison);
    }
}
