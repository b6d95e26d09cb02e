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
package io.openivm.server.client;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.airlift.units.DataSize;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URLConnection;
import java.time.Duration;
import java.util.List;
import java.util.Set;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static com.google.common.collect.MoreCollectors.onlyElement;
import static com.google.common.util.concurrent.Uninterruptibles.sleepUninterruptibly;
import static java.util.Objects.requireNonNull;

/**
 * The statements that a coordinator remembers, with their statistics. It does not rely on anything that the plugin reports.
 */
public final class QueryLog
{
    private static final JsonMapper JSON = new JsonMapper();
    private static final String REFRESH_SOURCE = "openivm";

    private final URI server;

    public QueryLog(URI server)
    {
        this.server = requireNonNull(server, "server is null");
    }

    /**
     * Runs the work, and adds up every statement that the server began meanwhile.
     */
    public Cost measure(Runnable work)
    {
        Set<String> earlier = statements().stream()
                .map(LoggedStatement::id)
                .collect(toImmutableSet());
        long start = System.nanoTime();
        work.run();
        Duration elapsed = Duration.ofNanos(System.nanoTime() - start);

        List<LoggedStatement> statements = statements().stream()
                .filter(statement -> !earlier.contains(statement.id()))
                .collect(toImmutableList());
        return new Cost(
                elapsed,
                statements.stream().map(LoggedStatement::cpu).reduce(Duration.ZERO, Duration::plus),
                statements.stream().mapToLong(LoggedStatement::rowsRead).sum(),
                statements.stream().mapToLong(LoggedStatement::bytesRead).sum(),
                statements.stream().mapToLong(LoggedStatement::peakMemory).max().orElse(0),
                (int) statements.stream().filter(statement -> statement.source().equals(REFRESH_SOURCE)).count());
    }

    public int failedTasks(String statementId)
    {
        return statements().stream().filter(statement -> statement.id().equals(statementId)).collect(onlyElement()).failedTasks();
    }

    /**
     * Waits until no statement is running, such as the upkeep that may follow a refresh.
     */
    public void awaitIdle()
    {
        while (!statements().stream().allMatch(LoggedStatement::done)) {
            sleepUninterruptibly(Duration.ofMillis(200));
        }
    }

    private List<LoggedStatement> statements()
    {
        try {
            URLConnection connection = server.resolve("/v1/query").toURL().openConnection();
            connection.setRequestProperty("X-Trino-User", SqlClient.USER);
            connection.setRequestProperty("Accept", "application/json");
            try (InputStream input = connection.getInputStream()) {
                return JSON.readTree(input).valueStream()
                        .map(LoggedStatement::fromJson)
                        .collect(toImmutableList());
            }
        }
        catch (IOException e) {
            throw new UncheckedIOException("Could not list the queries of " + server, e);
        }
    }

    private record LoggedStatement(String id, String source, boolean done, Duration cpu, long rowsRead, long bytesRead, long peakMemory, int failedTasks)
    {
        static LoggedStatement fromJson(JsonNode query)
        {
            JsonNode statistics = query.required("queryStats");
            return new LoggedStatement(
                    query.required("queryId").asText(),
                    query.required("session").path("source").asText(),
                    Set.of("FINISHED", "FAILED").contains(query.required("state").asText()),
                    io.airlift.units.Duration.valueOf(statistics.required("totalCpuTime").asText()).toJavaTime(),
                    statistics.required("processedInputPositions").asLong(),
                    DataSize.valueOf(statistics.required("physicalInputDataSize").asText()).toBytes(),
                    DataSize.valueOf(statistics.required("peakUserMemoryReservation").asText()).toBytes(),
                    statistics.required("failedTasks").asInt());
        }
    }
}
