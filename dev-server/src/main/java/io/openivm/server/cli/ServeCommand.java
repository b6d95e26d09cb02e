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
package io.openivm.server.cli;

import io.openivm.server.DevServer;
import io.openivm.server.DevServerBuilder;
import io.openivm.server.client.SqlClient;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;

@Command(name = "serve", description = "Runs Trino with the plugin on loopback, in the foreground", showDefaultValues = true)
final class ServeCommand
        implements Callable<Integer>
{
    @Option(names = "--port", paramLabel = "N", description = "The HTTP port")
    int port = 8080;

    @Option(names = "--data", paramLabel = "DIR", description = "Where tables and views are kept")
    Path data = Commands.defaultDataDirectory("serve");

    @Option(names = "--workers", paramLabel = "N", description = "Worker processes beside the coordinator; with none, one node does all the work")
    int workers;

    @Option(names = "--heap", paramLabel = "SIZE", description = "The heap of each node, such as 2g (default: the nodes share half of the memory)")
    String heap;

    @Option(names = "--catalogs", paramLabel = "DIR", description = "Catalog files to use instead of those in etc/catalog")
    Path catalogs;

    @Override
    public Integer call()
            throws InterruptedException
    {
        DevServerBuilder builder = configure();
        try (DevServer server = Progress.call("Starting Trino", () -> builder.start().closeOnExit())) {
            System.out.printf(
                    """
                    Trino is ready at %s. Stop it with Ctrl-C.
                      SQL shell  bin/openivm sql --port %s
                      Catalogs   %s
                      Data       %s
                      Log        %s
                    """,
                    server.uri(),
                    server.uri().getPort(),
                    String.join(", ", catalogNames(server)),
                    data.toAbsolutePath(),
                    server.coordinator().log());
            int status = server.coordinator().awaitExit();
            System.out.println("Trino has stopped.");
            return status;
        }
    }

    private DevServerBuilder configure()
    {
        DevServerBuilder builder = DevServer.builder()
                .port(port)
                .dataDirectory(data)
                .workers(workers);
        if (catalogs != null) {
            builder.catalogDirectory(catalogs);
        }
        return heap == null ? builder.jvmOption("-XX:MaxRAMPercentage=%.2f".formatted(50.0 / (workers + 1))) : builder.heap(heap);
    }

    private static List<String> catalogNames(DevServer server)
    {
        try (SqlClient client = server.connect()) {
            return client.query("SHOW CATALOGS").onlyColumn(String.class);
        }
    }
}
