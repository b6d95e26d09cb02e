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
package io.openivm.tests.services;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Maps;
import io.openivm.server.Loopback;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.rest.RESTCatalogAdapter;
import org.apache.iceberg.rest.RESTCatalogServlet;
import org.eclipse.jetty.ee11.servlet.ServletContextHandler;
import org.eclipse.jetty.ee11.servlet.ServletHolder;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import static jakarta.servlet.http.HttpServletResponse.SC_GATEWAY_TIMEOUT;

/**
 * Iceberg's own test server for the REST protocol. It runs in this process, so a test can step in at a commit.
 */
public final class RestCatalogServer
{
    private static final Pattern TABLE = Pattern.compile("/v1/namespaces/([^/]+)/tables/([^/]+)");

    private final int port = Loopback.freePort();
    private final Server server = new Server(new InetSocketAddress(InetAddress.ofLiteral(Loopback.ADDRESS), port));
    private final JdbcCatalog catalog;
    private final Map<String, Interception> interceptions = new ConcurrentHashMap<>();
    private final Map<String, Set<String>> opened = new ConcurrentHashMap<>();

    public enum Outcome
    {
        ANSWERED,
        APPLIED_WITHOUT_ANSWER,
        LOST,
    }

    private record Interception(Pattern table, Runnable action, Outcome outcome) {}

    /**
     * @param root the directory that locations are relative to
     * @param namespacesHaveLocations without them, as on S3 Tables, the server chooses where each table goes
     */
    public RestCatalogServer(Path root, String warehouse, boolean namespacesHaveLocations)
            throws Exception
    {
        catalog = new JdbcCatalog(_ -> new LocalFileIo(root.toFile()), null, true)
        {
            @Override
            public Map<String, String> loadNamespaceMetadata(Namespace namespace)
            {
                return Maps.filterKeys(super.loadNamespaceMetadata(namespace), name -> namespacesHaveLocations || !name.equals("location"));
            }
        };
        catalog.initialize("rest", ImmutableMap.of(
                "uri", "jdbc:h2:mem:rest_%s;DB_CLOSE_DELAY=-1;MODE=PostgreSQL;DATABASE_TO_LOWER=TRUE".formatted(port),
                "jdbc.schema-version", "V1",
                "warehouse", warehouse));
        ServletContextHandler context = new ServletContextHandler();
        context.addServlet(new ServletHolder(new InterceptingServlet()), "/*");
        server.setHandler(context);
        // A test may hold a request back for longer than the default
        ((ServerConnector) server.getConnectors()[0]).setIdleTimeout(0);
        server.start();
    }

    public int port()
    {
        return port;
    }

    public Catalog catalog()
    {
        return catalog;
    }

    /**
     * Runs the action when the next commit to a matching table of the schema arrives, before it is applied.
     */
    public void onNextCommit(String schema, String tablePattern, Runnable action, Outcome outcome)
    {
        interceptions.put(schema, new Interception(Pattern.compile(tablePattern), action, outcome));
    }

    public boolean isAwaitingCommit(String schema)
    {
        return interceptions.containsKey(schema);
    }

    /**
     * The tables of a schema that any client has asked for.
     */
    public Set<String> openedTables(String schema)
    {
        return ImmutableSet.copyOf(opened.getOrDefault(schema, ImmutableSet.of()));
    }

    void stop()
            throws Exception
    {
        server.stop();
        catalog.close();
    }

    Map<String, String> catalogProperties()
    {
        return ImmutableMap.of("iceberg.catalog.type", "rest", "iceberg.rest-catalog.uri", "http://%s:%s".formatted(Loopback.ADDRESS, port));
    }

    @SuppressWarnings("serial")
    private final class InterceptingServlet
            extends RESTCatalogServlet
    {
        InterceptingServlet()
        {
            super(new RESTCatalogAdapter(catalog));
        }

        @Override
        protected void service(HttpServletRequest request, HttpServletResponse response)
                throws ServletException, IOException
        {
            Outcome outcome = intercept(request);
            if (outcome != Outcome.LOST) {
                super.service(request, response);
            }
            if (outcome != Outcome.ANSWERED) {
                response.reset();
                response.setStatus(SC_GATEWAY_TIMEOUT);
            }
        }

        private Outcome intercept(HttpServletRequest request)
        {
            Matcher path = TABLE.matcher(request.getRequestURI());
            if (!path.matches()) {
                return Outcome.ANSWERED;
            }
            String schema = path.group(1);
            opened.computeIfAbsent(schema, _ -> ConcurrentHashMap.newKeySet()).add(path.group(2));
            Interception next = interceptions.get(schema);
            if (next == null || !request.getMethod().equals("POST") || !next.table().matcher(path.group(2)).matches() || !interceptions.remove(schema, next)) {
                return Outcome.ANSWERED;
            }
            next.action().run();
            return next.outcome();
        }
    }
}
