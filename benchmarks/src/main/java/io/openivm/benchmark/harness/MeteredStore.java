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
package io.openivm.benchmark.harness;

import com.google.common.base.Splitter;
import io.openivm.server.Loopback;
import io.openivm.server.Moto;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.ConnectException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

import static com.google.common.collect.ImmutableList.toImmutableList;

/**
 * Glue and S3 in a process of moto, which records each request and can add time to it. It keeps everything in memory, and ends with this process.
 */
public final class MeteredStore
{
    private static final Duration POLL_INTERVAL = Duration.ofMillis(200);

    private final Moto moto = new Moto(Loopback.freePort());

    public record Request(long arrivalMillis, String operation, String subject) {}

    public MeteredStore()
            throws IOException, InterruptedException
    {
        List<String> command = new ArrayList<>(Moto.command("metered_server.py")
                .orElseThrow(() -> new IOException("moto is not installed. Run: product-tests/programs/install moto")));
        command.add(String.valueOf(moto.port()));
        ProcessBuilder builder = new ProcessBuilder(command).redirectOutput(Redirect.DISCARD).redirectError(Redirect.INHERIT);
        builder.environment().put("AWS_EC2_METADATA_DISABLED", "true");
        Process process = builder.start();
        while (!process.waitFor(POLL_INTERVAL)) {
            try {
                moto.createBucket();
                return;
            }
            catch (ConnectException _) {
                // It is still starting
            }
        }
        throw new IOException("moto did not start");
    }

    public Map<String, String> catalogProperties()
    {
        return moto.catalogProperties(moto.port());
    }

    public void delayRequests(int millis)
    {
        put("_delay?" + millis);
    }

    /**
     * Those that have arrived since the last call.
     */
    public List<Request> takeRequests()
    {
        return put("_requests").lines()
                .map(Splitter.on('\t')::splitToList)
                .map(fields -> new Request(Long.parseLong(fields.getFirst()), fields.get(1), fields.getLast()))
                .collect(toImmutableList());
    }

    private String put(String path)
    {
        try {
            return moto.put(path);
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new RuntimeException(e);
        }
    }
}
