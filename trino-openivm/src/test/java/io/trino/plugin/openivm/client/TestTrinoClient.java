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
package io.trino.plugin.openivm.client;

import com.sun.net.httpserver.HttpServer;
import io.trino.node.InternalNode;
import io.trino.spi.NodeVersion;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.Iterator;
import java.util.List;

import static io.trino.plugin.openivm.base.OpenIvmErrorCode.OPENIVM_CONNECTION_FAILED;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static java.net.HttpURLConnection.HTTP_FORBIDDEN;
import static java.net.HttpURLConnection.HTTP_GONE;
import static java.net.HttpURLConnection.HTTP_OK;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

final class TestTrinoClient
{
    @Test
    void testQueryThatIsNotListedYet()
            throws IOException
    {
        assertThat(statementAfter(List.of(HTTP_GONE, HTTP_GONE, HTTP_OK))).isEqualTo("TABLE t");
    }

    @Test
    void testRefusalIsFinal()
    {
        assertTrinoExceptionThrownBy(() -> statementAfter(List.of(HTTP_FORBIDDEN, HTTP_OK)))
                .hasErrorCode(OPENIVM_CONNECTION_FAILED)
                .hasMessageContaining("Status 403 for the details of query some_query");
    }

    private static String statementAfter(List<Integer> statuses)
            throws IOException
    {
        Iterator<Integer> status = statuses.iterator();
        HttpServer coordinator = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        coordinator.createContext("/v1/query/some_query", exchange -> {
            try (exchange) {
                exchange.sendResponseHeaders(status.next(), 0);
                exchange.getResponseBody().write("{\"query\": \"TABLE t\"}".getBytes(UTF_8));
            }
        });
        coordinator.start();
        URI url = URI.create("http://127.0.0.1:" + coordinator.getAddress().getPort());
        TrinoClient client = new TrinoClient(new TrinoClientConfig(), new InternalNode("coordinator", url, NodeVersion.UNKNOWN, true));
        try {
            return client.statementOf("user", "some_query");
        }
        finally {
            client.close();
            coordinator.stop(0);
        }
    }
}
