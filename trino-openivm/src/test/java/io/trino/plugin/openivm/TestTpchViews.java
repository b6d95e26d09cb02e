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
import io.trino.plugin.openivm.testing.AbstractTestInSchema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

import java.util.Map;

/**
 * The 22 queries of TPC-H as views over Iceberg, refreshed incrementally after changes to every table.
 * It takes minutes, so it runs only with {@code -Dopenivm.tpch-views=true}.
 */
@EnabledIfSystemProperty(named = "openivm.tpch-views", matches = "true")
final class TestTpchViews
        extends AbstractTestInSchema
{
    private static final Map<String, String> KEYS = ImmutableMap.of(
            "lineitem", "l_orderkey",
            "orders", "o_orderkey",
            "customer", "c_custkey",
            "part", "p_partkey",
            "partsupp", "ps_partkey",
            "supplier", "s_suppkey",
            "nation", "n_nationkey",
            "region", "r_regionkey");

    @Test
    void testIncrementalRefresh()
    {
        schema.trino().queryRunner().createCatalog("tpch_standard", "tpch", ImmutableMap.of("tpch.column-naming", "STANDARD", "tpch.double-type-mapping", "DECIMAL"));
        KEYS.forEach((table, key) -> execute("CREATE TABLE %1$s AS SELECT * FROM tpch_standard.tiny.%1$s WHERE %2$s %% 23 <> 4".formatted(table, key)));
        for (TpcQuery query : TpcQuery.tpch()) {
            query.setup().forEach(this::execute);
            execute("CREATE MATERIALIZED VIEW %s WITH (refresh_mode = 'incremental') AS %s".formatted(query, query.sql()));
            schema.refresh(query.toString());
        }

        KEYS.forEach((table, key) -> execute(
                "INSERT INTO %1$s SELECT * FROM tpch_standard.tiny.%1$s WHERE %2$s %% 23 = 4".formatted(table, key),
                "DELETE FROM %s WHERE %s %% 29 = 0".formatted(table, key)));
        execute("UPDATE lineitem SET l_quantity = l_quantity + 5, l_discount = 0.06, l_receiptdate = l_receiptdate + INTERVAL '30' DAY WHERE l_partkey % 17 = 0",
                "UPDATE orders SET o_orderdate = o_orderdate - INTERVAL '1' YEAR, o_custkey = o_custkey + 1 WHERE o_orderkey % 19 = 0",
                "UPDATE customer SET c_mktsegment = 'BUILDING', c_nationkey = 7, c_acctbal = c_acctbal + 1000 WHERE c_custkey % 13 = 0",
                "UPDATE part SET p_brand = 'Brand#23', p_container = 'MED BOX', p_size = 15 WHERE p_partkey % 11 = 0",
                "UPDATE partsupp SET ps_supplycost = ps_supplycost / 2 WHERE ps_suppkey % 7 = 0",
                "UPDATE supplier SET s_nationkey = s_suppkey % 25 WHERE s_suppkey % 3 = 0",
                "UPDATE nation SET n_regionkey = 3 WHERE n_name = 'INDIA'",
                "UPDATE region SET r_name = 'ASIA' WHERE r_regionkey = 4");
        TpcQuery.tpch().forEach(query -> assertIncremental(query.toString()));
    }
}
