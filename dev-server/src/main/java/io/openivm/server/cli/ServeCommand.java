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
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

import java.nio.file.Path;
import java.util.concurrent.Callable;

@Command(name = "serve", description = "Runs Trino with the plugin on loopback, in the foreground", showDefaultValues = true)
final class ServeCommand
        implements Callable<Integer>
{
    @Option(names = "--port", paramLabel = "N", description = "The HTTP port")
    int port = 8080;

    @Option(names = "--data", paramLabel = "DIR", description = "Where tables and views are kept")
    Path data = Commands.defaultDataDirectory("serve");

    @Override
    public Integer call()
            throws InterruptedException
    {
        try (DevServer server = Progress.call("Starting Trino", () -> DevServer.builder()
                .port(port)
                .dataDirectory(data)
                .jvmOption("-XX:MaxRAMPercentage=50")
                .start()
                .closeOnExit())) {
            System.out.printf(
                    """
                    Trino is ready at %s. Stop it with Ctrl-C.
                      SQL shell  bin/openivm sql --port %s
                      Catalogs   openivm, iceberg, tpch, tpcds
                      Data       %s
                      Log        %s
                    """,
                    server.uri(),
                    server.uri().getPort(),
                    data.toAbsolutePath(),
                    server.coordinator().log());
            int status = server.coordinator().awaitExit();
            System.out.println("Trino has stopped.");
            return status;
        }
    }
}
