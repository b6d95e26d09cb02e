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

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import java.util.Optional;

import static com.google.common.base.Verify.verify;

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

/**
 * Glue and S3, as moto serves them on a port of loopback.
 */
public record Moto(int port)
{
    public static final String KEY = "test";

    private static final String BUCKET = "warehouse";
    private static final String REGION = "us-east-1";

    /**
     * Runs a script of {@code product-tests/programs/moto}, which takes the port as a further argument. Empty if moto is not installed.
     */
    public static Optional<List<String>> command(String script)
    {
        return InstalledPrograms.home("moto").map(home -> ImmutableList.of(home + "/bin/python", "-B", InstalledPrograms.launcher("moto/" + script)));
    }

    /**
     * @param gluePort this server's, or that of a proxy for it
     */
    public Map<String, String> catalogProperties(int gluePort)
    {
        return ImmutableMap.<String, String>builder()
                .put("iceberg.catalog.type", "glue")
                .put("hive.metastore.glue.endpoint-url", url(gluePort))
                .put("hive.metastore.glue.region", REGION)
                .put("hive.metastore.glue.aws-access-key", KEY)
                .put("hive.metastore.glue.aws-secret-key", KEY)
                .put("hive.metastore.glue.default-warehouse-dir", "s3://%s/glue".formatted(BUCKET))
                .put("fs.s3.enabled", "true")
                .put("s3.endpoint", url(port))
                .put("s3.region", REGION)
                .put("s3.path-style-access", "true")
                .put("s3.aws-access-key", KEY)
                .put("s3.aws-secret-key", KEY)
                .buildOrThrow();
    }

    public void createBucket()
            throws IOException, InterruptedException
    {
        put(BUCKET);
    }

    /**
     * Sends a request without a body, and returns the answer.
     */
    public String put(String path)
            throws IOException, InterruptedException
    {
        try (HttpClient http = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build()) {
            HttpRequest request = HttpRequest.newBuilder(URI.create(url(port) + "/" + path)).PUT(HttpRequest.BodyPublishers.noBody()).build();
            HttpResponse<String> response = http.send(request, HttpResponse.BodyHandlers.ofString());
            verify(response.statusCode() == 200, "moto refused %s: %s", path, response.body());
            return response.body();
        }
    }

    private static String url(int port)
    {
        return "http://%s:%s".formatted(Loopback.ADDRESS, port);
    }
}
