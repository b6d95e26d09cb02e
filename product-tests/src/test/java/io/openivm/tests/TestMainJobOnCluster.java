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

import io.openivm.server.client.SqlClient;
import org.junit.jupiter.api.Test;

import java.net.URI;

import static org.assertj.core.api.Assertions.assertThat;

final class TestMainJobOnCluster
        extends BaseMainJobTest
{
    @Override
    protected URI startServer()
            throws Exception
    {
        return SharedCluster.get().uri();
    }

    @Test
    void testRefreshRunsOnTheWorker()
            throws Exception
    {
        try (SqlClient client = SharedCluster.get().connect()) {
            client.execute("CREATE SCHEMA openivm.placed");
            client.execute("USE openivm.placed");
            client.execute("CREATE TABLE nation AS TABLE tpch.tiny.nation");
            client.execute("CREATE MATERIALIZED VIEW names AS SELECT name FROM nation");
            client.execute("REFRESH MATERIALIZED VIEW names");
            client.execute("DELETE FROM nation WHERE nationkey = 3");
            client.execute("CALL openivm.system.refresh(view => 'placed.names', mode => 'incremental')");

            assertThat(client.query(
                            """
                            SELECT DISTINCT node_id FROM system.runtime.tasks
                            WHERE physical_input_bytes > 0
                                AND query_id IN (SELECT query_id FROM openivm.system.refresh_steps WHERE schema_name = 'placed')
                            """)
                    .onlyColumn(String.class))
                    .containsExactly("worker-1");
        }
    }
}
