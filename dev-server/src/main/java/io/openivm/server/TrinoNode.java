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
import com.google.common.collect.ImmutableMap;

import java.io.File;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;

import static com.google.common.base.Preconditions.checkState;
import static com.google.common.io.MoreFiles.asByteSource;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

/**
 * One server process, which runs in a directory of its own, with its configuration in {@code etc}.
 */
public final class TrinoNode
{
    private static final Duration START_TIMEOUT = Duration.ofMinutes(10);
    private static final Duration STOP_TIMEOUT = Duration.ofSeconds(20);
    private static final Duration POLL_INTERVAL = Duration.ofMillis(200);
    private static final int ERROR_LOG_LENGTH = 6000;
    private static final List<String> REQUIRED_JVM_OPTIONS = ImmutableList.of(
            "--add-modules=jdk.incubator.vector",
            "--enable-native-access=ALL-UNNAMED",
            "--sun-misc-unsafe-memory-access=allow",
            "-XX:+UseG1GC",
            "-XX:G1HeapRegionSize=32M",
            "-XX:+ExitOnOutOfMemoryError",
            "-XX:ReservedCodeCacheSize=512M",
            "-XX:PerMethodRecompilationCutoff=10000",
            "-XX:PerBytecodeRecompilationCutoff=10000",
            "-Djdk.attach.allowAttachSelf=true",
            "-Djdk.nio.maxCachedBufferSize=2000000",
            "-Dconfig=etc/config.properties");

    private final Path directory;
    private final URI uri;
    private final List<String> jvmOptions;
    private final Map<String, String> environment;

    private volatile Process process;
    private volatile long logStart;

    TrinoNode(Path directory, URI uri, List<String> jvmOptions, Map<String, String> environment)
    {
        this.directory = requireNonNull(directory, "directory is null");
        this.uri = requireNonNull(uri, "uri is null");
        this.jvmOptions = ImmutableList.copyOf(jvmOptions);
        this.environment = ImmutableMap.copyOf(environment);
    }

    public URI uri()
    {
        return uri;
    }

    public Path directory()
    {
        return directory;
    }

    public Path log()
    {
        return directory.resolve("server.log");
    }

    public boolean isRunning()
    {
        return process != null && process.isAlive();
    }

    public long pid()
    {
        return process.pid();
    }

    /**
     * Ends the process as {@code kill -9} does.
     */
    public void kill()
    {
        if (process != null) {
            process.destroyForcibly().onExit().join();
        }
    }

    public int awaitExit()
            throws InterruptedException
    {
        return process.waitFor();
    }

    void stop()
            throws InterruptedException
    {
        if (isRunning()) {
            process.destroy();
            process.waitFor(STOP_TIMEOUT);
            kill();
        }
    }

    void launch()
            throws IOException
    {
        checkState(!isRunning(), "Server is already running");
        ProcessBuilder builder = new ProcessBuilder(ImmutableList.<String>builder()
                .add(Path.of(System.getProperty("java.home"), "bin", "java").toString())
                .addAll(REQUIRED_JVM_OPTIONS)
                .addAll(jvmOptions)
                .add("-cp", BuildOutput.serverJars().resolve("*") + File.pathSeparator + BuildOutput.classPathEntryOf(TrinoMain.class))
                .add(TrinoMain.class.getName())
                .build());
        builder.environment().putAll(environment);
        logStart = Files.exists(log()) ? Files.size(log()) : 0;
        process = builder.directory(directory.toFile())
                .redirectErrorStream(true)
                .redirectOutput(Redirect.appendTo(log().toFile()))
                .start();
    }

    void awaitStarted()
            throws IOException, InterruptedException
    {
        Instant deadline = Instant.now().plus(START_TIMEOUT);
        while (!logSinceLaunch().contains("======== SERVER STARTED ========")) {
            if (process.waitFor(POLL_INTERVAL) || Instant.now().isAfter(deadline)) {
                throw new IOException("Trino did not start. From %s:%n%s".formatted(log(), startupError()));
            }
        }
    }

    private String startupError()
            throws IOException
    {
        String log = logSinceLaunch();
        int firstError = log.indexOf("\tERROR\t");
        int start = firstError < 0 ? Math.max(0, log.length() - ERROR_LOG_LENGTH) : firstError + 1;
        return log.substring(start, Math.min(log.length(), start + ERROR_LOG_LENGTH));
    }

    private String logSinceLaunch()
            throws IOException
    {
        return asByteSource(log()).slice(logStart, Long.MAX_VALUE).asCharSource(UTF_8).read();
    }
}
