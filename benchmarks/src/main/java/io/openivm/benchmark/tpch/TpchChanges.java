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
import io.openivm.benchmark.harness.StockTables;
import io.openivm.server.DevServer;
import io.openivm.server.client.SqlClient;

import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.UnaryOperator;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

/**
 * Changes to TPC-H, each sized as a percentage of the rows. An update changes some column that each query reads,
 * so that no view can pass it by.
 */
public final class TpchChanges
{
    // TPC-H uses the first 8 of every 32 keys
    private static final long KEYS_PER_ORDER = 4;
    private static final int UPSERT_COMMITS = 100;
    private static final long BUCKETS = 1_000_003;

    private final DevServer server;
    private final SqlClient client;
    private final Tpch tpch;
    private final Random random = new Random(0);
    private final long keyRange;
    private final List<FactTable> facts;

    private long lastDeletedKey;
    private long nextBucket;

    public TpchChanges(DevServer server, SqlClient client, Tpch tpch)
    {
        this.server = requireNonNull(server, "server is null");
        this.client = requireNonNull(client, "client is null");
        this.tpch = requireNonNull(tpch, "tpch is null");
        this.keyRange = tpch.scaled(6_000_000);
        this.facts = ImmutableList.of(
                new FactTable("orders", ImmutableList.of("o_orderkey"), ImmutableMap.of(
                        // A step of three keeps the third of customers who have no orders
                        "o_custkey", "(o_custkey + 2) %% %s + 1".formatted(tpch.scaled(150_000)),
                        "o_totalprice", "CAST(o_totalprice + 1 AS decimal(12, 2))",
                        "o_orderdate", "o_orderdate + INTERVAL '1' DAY")),
                new FactTable("lineitem", ImmutableList.of("l_orderkey", "l_linenumber"), ImmutableMap.of(
                        "l_quantity", "CAST(l_quantity % 50 + 1 AS decimal(12, 2))",
                        "l_extendedprice", "CAST(l_extendedprice + 1 AS decimal(12, 2))",
                        "l_shipdate", "l_shipdate + INTERVAL '1' DAY",
                        "l_receiptdate", "l_receiptdate + INTERVAL '1' DAY")));
    }

    /**
     * Deletes the orders with the lowest keys, with their lines, and inserts as many with keys above all others.
     */
    public void clustered(double percent)
    {
        replaceLowestKeys(Math.max(8 * KEYS_PER_ORDER, Math.round(keyRange * percent / 100)));
    }

    /**
     * The clustered change with 100 orders, at any scale.
     */
    public void trickle()
    {
        replaceLowestKeys(100 * KEYS_PER_ORDER);
    }

    private void replaceLowestKeys(long keys)
    {
        long first = lastDeletedKey + 1;
        lastDeletedKey += keys;
        for (FactTable table : facts) {
            // Copies of the deleted rows would cancel them in most views, and leave nothing to write
            long half = keyRange / 2;
            String columns = columns(table, column -> column.equals(table.orderKey()) ? column + " + " + half : column);
            String copied = "%s BETWEEN %s AND %s".formatted(table.orderKey(), first + half, lastDeletedKey + half);
            client.execute("INSERT INTO %1$s SELECT %2$s FROM %1$s WHERE %3$s".formatted(table.qualifiedName(), columns, copied));
            client.execute("DELETE FROM %s WHERE %s BETWEEN %s AND %s".formatted(table.qualifiedName(), table.orderKey(), first, lastDeletedKey));
        }
    }

    /**
     * Updates orders that are spread over all keys, with their lines.
     */
    public void scattered(double percent)
    {
        UnaryOperator<String> sample = nextSample(percent);
        for (FactTable table : facts) {
            update(table, sample.apply(table.orderKey()));
        }
    }

    /**
     * Updates one order and its first line.
     */
    public void oneRow()
    {
        long key = client.query("SELECT max(o_orderkey) FROM tpch.orders").onlyValue(Long.class);
        update(facts.getFirst(), "o_orderkey = " + key);
        update(facts.getLast(), "l_linenumber = 1 AND l_orderkey = " + key);
    }

    private void update(FactTable table, String condition)
    {
        String assignments = table.updates().entrySet().stream()
                .map(update -> update.getKey() + " = " + update.getValue())
                .collect(joining(", "));
        client.execute("UPDATE %s SET %s WHERE %s".formatted(table.qualifiedName(), assignments, condition));
    }

    /**
     * Updates customers, suppliers and parts.
     */
    public void dimensions(double percent)
    {
        UnaryOperator<String> sample = nextSample(percent);
        updateDimensions(sample.apply("c_custkey"), sample.apply("s_suppkey"), sample.apply("p_partkey"));
    }

    /**
     * Updates ten customers, ten suppliers and ten parts, at any scale.
     */
    public void tenRows()
    {
        updateDimensions(tenKeys("c_custkey", 150_000), tenKeys("s_suppkey", 10_000), tenKeys("p_partkey", 200_000));
    }

    private String tenKeys(String column, long rowsAtScaleOne)
    {
        return random.longs(1, tpch.scaled(rowsAtScaleOne) + 1).distinct().limit(10)
                .mapToObj(String::valueOf)
                .collect(joining(", ", column + " IN (", ")"));
    }

    private void updateDimensions(String customers, String suppliers, String parts)
    {
        client.execute("UPDATE tpch.customer SET c_nationkey = (c_nationkey + 1) % 25, c_mktsegment = 'BUILDING', c_acctbal = -c_acctbal WHERE " + customers);
        client.execute("UPDATE tpch.supplier SET s_nationkey = (s_nationkey + 1) % 25, s_acctbal = -s_acctbal WHERE " + suppliers);
        client.execute("UPDATE tpch.part SET p_size = p_size % 50 + 1, p_brand = 'Brand#23', p_type = 'PROMO PLATED TIN' WHERE " + parts);
    }

    /**
     * The scattered change as a streaming writer makes it: in many commits, with equality deletes.
     */
    public void upserts(double percent)
    {
        UnaryOperator<String> sample = nextSample(percent);
        for (FactTable table : facts) {
            client.execute("CREATE TABLE tpch.upserts WITH (partitioning = ARRAY['batch']) AS SELECT %s, %s / 32 %% %s AS batch FROM %s WHERE %s".formatted(
                    columns(table, column -> table.updates().getOrDefault(column, column) + " AS " + column),
                    table.orderKey(),
                    UPSERT_COMMITS,
                    table.qualifiedName(),
                    sample.apply(table.orderKey())));
            try (StockTables tables = new StockTables(server)) {
                new UpsertWriter(tables).commitEachFile("upserts", table.name(), table.key());
            }
            finally {
                client.execute("DROP TABLE tpch.upserts");
            }
        }
    }

    public void compact()
    {
        facts.forEach(table -> client.execute("ALTER TABLE %s EXECUTE optimize".formatted(table.qualifiedName())));
    }

    /**
     * Gives, for a key column, a condition that holds for other keys than the last one did.
     */
    private UnaryOperator<String> nextSample(double percent)
    {
        long offset = nextBucket;
        long size = Math.round(BUCKETS * percent / 100);
        nextBucket += size;
        return key -> "(%s * 2654435761 + %s) %% %s < %s".formatted(key, offset, BUCKETS, size);
    }

    private String columns(FactTable table, UnaryOperator<String> expression)
    {
        return client.query("SELECT * FROM %s LIMIT 0".formatted(table.qualifiedName())).columns().stream()
                .map(expression)
                .collect(joining(", "));
    }

    private record FactTable(String name, List<String> key, Map<String, String> updates)
    {
        String qualifiedName()
        {
            return Tpch.SCHEMA + "." + name;
        }

        String orderKey()
        {
            return key.getFirst();
        }
    }
}
