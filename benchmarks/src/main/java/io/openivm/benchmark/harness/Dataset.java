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

import com.google.common.collect.ImmutableMap;
import io.openivm.server.DevServer;
import io.openivm.server.cli.Progress;
import io.openivm.server.client.SqlClient;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;

/**
 * Source tables that are loaded once through the stock catalog, and rolled back to that state for each later run.
 */
public final class Dataset
{
    private static final String LOADED = "loaded_snapshots";
    private static final String CURRENT_SNAPSHOT = "SELECT snapshot_id FROM \"%s$refs\" WHERE name = 'main'";

    private Dataset() {}

    /**
     * @param tables each table's name and query, in the order to load them
     */
    public static void prepare(DevServer server, String schema, SequencedMap<String, String> tables)
    {
        prepare(server, schema, tables, ImmutableMap.of());
    }

    /**
     * @param properties the {@code WITH} list of each table that has one
     */
    public static void prepare(DevServer server, String schema, SequencedMap<String, String> tables, Map<String, String> properties)
    {
        try (SqlClient client = server.connect()) {
            client.execute("CREATE SCHEMA IF NOT EXISTS iceberg." + schema);
            client.execute("USE iceberg." + schema);
            client.execute("CREATE TABLE IF NOT EXISTS %s (table_name varchar, query varchar, snapshot_id bigint)".formatted(LOADED));
            client.execute("SET SESSION iceberg.expire_snapshots_min_retention = '0s'");
            for (Map.Entry<String, String> table : tables.entrySet()) {
                prepare(client, table.getKey(), table.getValue(), Optional.ofNullable(properties.get(table.getKey())));
            }
        }
    }

    private static void prepare(SqlClient client, String table, String query, Optional<String> properties)
    {
        String queryLiteral = "'" + query.replace("'", "''") + "'";
        List<Long> loaded = client.query("SELECT snapshot_id FROM %s WHERE table_name = '%s' AND query = %s".formatted(LOADED, table, queryLiteral))
                .onlyColumn(Long.class);
        if (loaded.isEmpty()) {
            Progress.run("Loading " + table, () -> {
                client.execute("DELETE FROM %s WHERE table_name = '%s'".formatted(LOADED, table));
                client.execute("DROP TABLE IF EXISTS " + table);
                client.execute("CREATE TABLE %s %s AS %s".formatted(table, properties.map("WITH (%s)"::formatted).orElse(""), query));
                client.execute("INSERT INTO %s SELECT '%s', %s, (%s)".formatted(LOADED, table, queryLiteral, CURRENT_SNAPSHOT.formatted(table)));
            });
        }
        else if (!loaded.equals(client.query(CURRENT_SNAPSHOT.formatted(table)).onlyColumn(Long.class))) {
            Progress.run("Rolling back " + table, () -> {
                client.execute("ALTER TABLE %s EXECUTE rollback_to_snapshot(%s)".formatted(table, loaded.getFirst()));
                client.execute("ALTER TABLE %s EXECUTE expire_snapshots(retention_threshold => '0s')".formatted(table));
            });
        }
    }
}
