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
package io.openivm.tests;

import io.openivm.server.DevServer;
import io.openivm.server.client.SqlClient;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.nio.file.Path;
import java.util.List;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * An installation as the README describes it: the archive, unpacked into a Trino outside the clone, and one catalog file.
 */
final class TestPluginArchive
{
    @Test
    void testArchiveAndOneCatalogFile(@TempDir Path warehouse)
            throws Exception
    {
        try (DevServer server = DevServer.builder()
                .withoutDefaultCatalogs()
                .catalog("lake", FileMetastoreCatalog.properties("openivm", warehouse.toString()).buildOrThrow())
                .shortLived()
                .start();
                SqlClient client = server.connect()) {
            assertThat(client.query("SHOW CATALOGS").onlyColumn(String.class)).containsExactly("lake", "system");
            client.execute("CREATE SCHEMA lake.shop");
            client.execute("USE lake.shop");
            client.execute("CREATE TABLE customers (id, country) AS VALUES (1, 'NL'), (2, 'NL'), (3, 'PL')");
            client.execute("CREATE TABLE orders (customer_id, amount) AS VALUES (1, 10), (2, 20), (3, 30)");
            client.execute("CREATE MATERIALIZED VIEW revenue AS SELECT country, sum(amount) AS total FROM orders JOIN customers ON customer_id = id GROUP BY country");
            client.execute("CALL openivm.refresh('revenue')");

            client.execute("INSERT INTO orders VALUES (3, 5)");
            client.execute("UPDATE customers SET country = 'DE' WHERE id = 2");
            client.execute("DELETE FROM orders WHERE customer_id = 1");
            client.execute("CALL lake.system.refresh(view => 'shop.revenue', mode => 'incremental')");

            assertThat(client.query("SELECT is_fresh FROM lake.system.views").onlyValue(Boolean.class)).isTrue();
            assertThat(client.query("TABLE revenue").values()).containsExactlyInAnyOrder(List.of("DE", 20L), List.of("PL", 35L));
        }
    }
}
