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
package io.openivm.tests.tools;

import io.openivm.server.InstalledPrograms;
import io.openivm.server.client.SqlClient;
import io.openivm.tests.SharedCluster;
import io.openivm.tests.services.Programs;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

import java.net.URI;
import java.nio.file.Path;
import java.util.List;

import static org.assertj.core.api.Assertions.assertThat;

@EnabledIfSystemProperty(named = "openivm.tools", matches = "true")
final class TestPythonClients
{
    @Test
    void testListDescribeAndRead(@TempDir Path directory)
            throws Exception
    {
        Path python = Programs.require(InstalledPrograms.home("clients"), "clients").resolve("bin/python");
        URI server = SharedCluster.get().uri();
        try (SqlClient client = SqlClient.connect(server)) {
            client.execute("CREATE SCHEMA openivm.python");
            client.execute("USE openivm.python");
            client.execute("CREATE TABLE sales AS SELECT * FROM (VALUES ('north', 10), ('north', 5), ('south', 7)) AS t (region, amount)");
            // It has a state table and helper columns, which no client may see
            client.execute("CREATE MATERIALIZED VIEW totals COMMENT 'By region' AS SELECT region, count(DISTINCT amount) AS sales, avg(amount) AS mean FROM sales GROUP BY region");
            client.execute("REFRESH MATERIALIZED VIEW totals");
        }

        String script = InstalledPrograms.launcher("clients/read_views.py");
        List<String> command = List.of(python.toString(), script, server.getHost(), String.valueOf(server.getPort()), "openivm", "python");
        assertThat(Programs.run(directory, command, "").lines()).contains(
                "client tables: ['sales', 'totals']",
                "client columns: [('region', 'varchar'), ('sales', 'bigint'), ('mean', 'double')]",
                "client rows: [['north', 2, 7.5]]",
                "sqlalchemy relations: ['sales', 'totals']",
                "sqlalchemy comment: By region",
                "sqlalchemy columns: [('region', 'VARCHAR'), ('sales', 'BIGINT'), ('mean', 'DOUBLE')]",
                "sqlalchemy rows: [('north', 2, 7.5), ('south', 1, 7.0)]");
    }
}
