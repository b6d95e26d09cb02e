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
package io.openivm.server;

import com.google.common.collect.ImmutableList;
import io.openivm.server.client.QueryLog;
import io.openivm.server.client.SqlClient;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

import static java.util.Objects.requireNonNull;

/**
 * A real Trino cluster on loopback, each node a process that loads the packaged plugin from its plugin directory.
 */
public final class DevServer
        implements AutoCloseable
{
    private static final Duration JOIN_TIMEOUT = Duration.ofMinutes(2);
    private static final Duration POLL_INTERVAL = Duration.ofMillis(200);

    private final LocalMetastore metastore;
    private final Path warehouse;
    private final List<TrinoNode> nodes;
    private final Optional<Path> temporaryDirectory;

    private boolean closed;

    DevServer(LocalMetastore metastore, Path warehouse, List<TrinoNode> nodes, Optional<Path> temporaryDirectory)
    {
        this.metastore = requireNonNull(metastore, "metastore is null");
        this.warehouse = requireNonNull(warehouse, "warehouse is null");
        this.nodes = ImmutableList.copyOf(nodes);
        this.temporaryDirectory = requireNonNull(temporaryDirectory, "temporaryDirectory is null");
    }

    public static DevServerBuilder builder()
    {
        return new DevServerBuilder();
    }

    public URI uri()
    {
        return coordinator().uri();
    }

    public TrinoNode coordinator()
    {
        return nodes.getFirst();
    }

    public List<TrinoNode> workers()
    {
        return nodes.subList(1, nodes.size());
    }

    public LocalMetastore metastore()
    {
        return metastore;
    }

    /**
     * The directory that {@code local:///} stands for in the catalogs of {@code etc/catalog}.
     */
    public Path warehouse()
    {
        return warehouse;
    }

    public SqlClient connect()
    {
        return SqlClient.connect(uri());
    }

    public QueryLog queryLog()
    {
        return new QueryLog(uri());
    }

    /**
     * Starts every node that is not running, on the port that it had, and waits for them.
     */
    public void startStoppedNodes()
            throws IOException, InterruptedException
    {
        for (TrinoNode node : nodes) {
            if (!node.isRunning()) {
                node.launch();
            }
        }
        for (TrinoNode node : nodes) {
            node.awaitStarted();
        }
        awaitWorkers();
    }

    /**
     * A worker that has started gets no work until the coordinator has heard of it.
     */
    private void awaitWorkers()
            throws IOException, InterruptedException
    {
        Instant deadline = Instant.now().plus(JOIN_TIMEOUT);
        while (!workers().isEmpty() && activeWorkers() < workers().size()) {
            if (Instant.now().isAfter(deadline)) {
                throw new IOException("Not all workers have joined. Their logs are under " + coordinator().directory().getParent());
            }
            Thread.sleep(POLL_INTERVAL);
        }
    }

    private long activeWorkers()
    {
        try (SqlClient client = connect()) {
            return client.execute("SELECT node_id FROM system.runtime.nodes WHERE state = 'active' AND NOT coordinator");
        }
    }

    /**
     * Stops the cluster when this process ends, whether by itself or on a signal.
     */
    public DevServer closeOnExit()
    {
        Runtime.getRuntime().addShutdownHook(new Thread(this::close));
        return this;
    }

    @Override
    public synchronized void close()
    {
        if (closed) {
            return;
        }
        closed = true;
        try (metastore) {
            for (TrinoNode node : nodes) {
                if (temporaryDirectory.isPresent()) {
                    node.kill();
                }
                else {
                    node.stop();
                }
            }
        }
        catch (InterruptedException _) {
            nodes.forEach(TrinoNode::kill);
            Thread.currentThread().interrupt();
        }
        catch (SQLException e) {
            throw new IllegalStateException("Could not close the metastore", e);
        }
        temporaryDirectory.ifPresent(Directories::deleteIfExists);
    }
}
