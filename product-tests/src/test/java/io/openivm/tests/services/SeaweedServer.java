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

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import io.openivm.server.Loopback;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

import static io.openivm.tests.services.Eventually.eventually;

/**
 * SeaweedFS, serving one S3 bucket.
 */
public final class SeaweedServer
{
    public static final String BUCKET = "warehouse";

    private static final String ACCESS_KEY = "test-access-key";
    private static final String SECRET_KEY = "test-secret-key";

    private final Path weed;
    private final Path directory;
    private final int masterPort = Loopback.freePort();
    private final int masterGrpcPort = Loopback.freePort();
    private final int s3Port = Loopback.freePort();
    private final Process process;

    SeaweedServer(Path weed, Path directory)
            throws IOException
    {
        this.weed = weed;
        this.directory = directory;
        Files.writeString(
                directory.resolve("s3.json"),
                """
                {"identities": [{"name": "trino", "credentials": [{"accessKey": "%s", "secretKey": "%s"}], "actions": ["Admin", "Read", "List", "Write"]}]}
                """.formatted(ACCESS_KEY, SECRET_KEY));
        process = new ProcessBuilder(
                weed.toString(),
                "server",
                "-dir=" + directory,
                "-ip=" + Loopback.ADDRESS,
                "-ip.bind=" + Loopback.ADDRESS,
                "-master.telemetry=false",
                "-master.volumeSizeLimitMB=64",
                "-master.port=" + masterPort,
                "-master.port.grpc=" + masterGrpcPort,
                "-volume.max=30",
                "-volume.port=" + Loopback.freePort(),
                "-volume.port.grpc=" + Loopback.freePort(),
                "-filer.port=" + Loopback.freePort(),
                "-filer.port.grpc=" + Loopback.freePort(),
                "-s3",
                "-s3.config=s3.json",
                "-s3.port=" + s3Port,
                "-s3.port.grpc=" + Loopback.freePort(),
                "-s3.port.iceberg=0")
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .redirectOutput(directory.resolve("server.log").toFile())
                .start();
    }

    public void createBucket()
            throws IOException, InterruptedException
    {
        eventually(() -> new Socket(InetAddress.ofLiteral(Loopback.ADDRESS), s3Port).close());
        shell("s3.bucket.create -name " + BUCKET);
    }

    /**
     * Refuses writes under a path of the bucket, as SeaweedFS does when a quota is used up. Reads go on.
     */
    public void refuseWrites(String path)
            throws IOException, InterruptedException
    {
        shell("fs.configure -locationPrefix=/buckets/%s/%s -readOnly -apply".formatted(BUCKET, path));
    }

    public void allowWrites(String path)
            throws IOException, InterruptedException
    {
        shell("fs.configure -locationPrefix=/buckets/%s/%s -delete -apply".formatted(BUCKET, path));
    }

    void stop()
    {
        process.destroyForcibly().onExit().join();
    }

    Map<String, String> fileSystemProperties()
    {
        return ImmutableMap.<String, String>builder()
                .put("fs.s3.enabled", "true")
                .put("s3.endpoint", "http://%s:%s".formatted(Loopback.ADDRESS, s3Port))
                .put("s3.region", "us-east-1")
                .put("s3.path-style-access", "true")
                .put("s3.aws-access-key", ACCESS_KEY)
                .put("s3.aws-secret-key", SECRET_KEY)
                .put("s3.max-error-retries", "2")
                .buildOrThrow();
    }

    private void shell(String command)
            throws IOException, InterruptedException
    {
        Programs.run(directory, ImmutableList.of(weed.toString(), "shell", "-master=%s:%s.%s".formatted(Loopback.ADDRESS, masterPort, masterGrpcPort)), command + "\n");
    }
}
