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
package io.openivm.tests.conformance;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.openivm.server.InstalledPrograms;
import io.openivm.server.Loopback;
import io.openivm.tests.services.Programs;
import io.openivm.tests.services.Services;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

import static com.fasterxml.jackson.databind.DeserializationFeature.USE_LONG_FOR_INTS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Another engine, in a Python process that answers each line of input with a line of rows.
 */
final class Engine
        implements AutoCloseable
{
    private static final String ANSWER = "rows:";
    private static final ObjectReader ROWS = new JsonMapper().readerFor(new TypeReference<List<List<Object>>>() {}).with(USE_LONG_FOR_INTS);

    private final Process process;
    private final Path log;

    Engine(String name, int restPort)
            throws Exception
    {
        Path home = Programs.require(InstalledPrograms.home("engines"), "engines");
        List<String> command = new ArrayList<>(List.of(
                home + "/bin/python",
                InstalledPrograms.launcher("engines/run_%s.py".formatted(name)),
                "http://%s:%s".formatted(Loopback.ADDRESS, restPort),
                home + "/jars/*"));
        ProcessBuilder program = new ProcessBuilder(command);
        program.environment().putAll(Map.of(
                "JAVA_HOME", home + "/lib/jvm",
                "PYSPARK_PYTHON", command.getFirst(),
                "SPARK_LOCAL_IP", Loopback.ADDRESS,
                "SPARK_LOCAL_HOSTNAME", "localhost",
                "AWS_EC2_METADATA_DISABLED", "true"));
        process = Services.get().launch(name, program);
        log = Services.get().log(name);
    }

    List<List<Object>> run(String line)
            throws IOException
    {
        process.outputWriter(UTF_8).append(line).append('\n').flush();
        Optional<String> answer = process.inputReader(UTF_8).lines().filter(output -> output.startsWith(ANSWER)).findFirst();
        assertThat(answer).as("The answer to %s. The engine printed: %s", line, Files.readString(log)).isPresent();
        return ROWS.readValue(answer.get().substring(ANSWER.length()));
    }

    @Override
    public void close()
            throws IOException
    {
        process.getOutputStream().close();
        process.onExit().join();
    }
}
