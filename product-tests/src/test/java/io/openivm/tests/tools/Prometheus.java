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

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.openivm.server.BuildOutput;
import io.openivm.server.InstalledPrograms;
import io.openivm.server.Loopback;
import io.openivm.tests.services.Programs;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * A Prometheus with the project's rules, which scrapes one server.
 */
final class Prometheus
        implements AutoCloseable
{
    private static final String CONFIG =
            """
            global: {scrape_interval: 5s, evaluation_interval: 500ms}
            rule_files: ['%s']
            scrape_configs:
              - job_name: trino
                basic_auth: {username: prometheus}
                static_configs: [{targets: ['%s']}]
            """;

    private final String address = Loopback.ADDRESS + ":" + Loopback.freePort();
    private final Process process;

    Prometheus(URI server, Path directory)
            throws IOException
    {
        Path program = Programs.require(InstalledPrograms.home("prometheus"), "prometheus").resolve("bin/prometheus");
        Path rules = BuildOutput.home().resolve("etc/prometheus/openivm.rules.yml");
        Files.writeString(directory.resolve("prometheus.yml"), CONFIG.formatted(rules, server.getAuthority()));
        process = new ProcessBuilder(program.toString(), "--config.file=prometheus.yml", "--web.listen-address=" + address, "--log.level=warn")
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .redirectOutput(directory.resolve("prometheus.log").toFile())
                .start();
    }

    /**
     * The pending and firing alerts, each as its name and view.
     */
    List<String> alerts()
            throws IOException
    {
        return query("ALERTS").valueStream()
                .map(series -> series.get("metric"))
                .map(labels -> (labels.get("alertname").asText() + " " + labels.path("view").asText()).strip())
                .toList();
    }

    JsonNode query(String expression)
            throws IOException
    {
        URI uri = URI.create("http://%s/api/v1/query?query=%s".formatted(address, URLEncoder.encode(expression, UTF_8)));
        try (InputStream response = uri.toURL().openStream()) {
            return new JsonMapper().readTree(response).at("/data/result");
        }
    }

    @Override
    public void close()
    {
        process.destroyForcibly().onExit().join();
    }
}
