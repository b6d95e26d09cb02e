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
package io.openivm.tests.faults;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.io.Resources;
import io.openivm.server.BuildOutput;
import io.openivm.server.DevServer;
import io.openivm.server.DevServerBuilder;
import io.openivm.server.Loopback;
import io.openivm.server.StockPlugin;
import io.openivm.server.client.SqlClient;
import io.openivm.tests.conformance.Metastores;
import io.openivm.tests.services.Programs;
import io.openivm.tests.services.Services;

import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.HexFormat;
import java.util.Map;
import java.util.UUID;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * A second cluster on the metastores of the shared one, started when a test first needs it.
 */
public final class Clusters
{
    static final String SERVICE_USER = "refresher";
    static final String MISTYPED = "on_mistyped";
    static final String WRONG_PASSWORD = UUID.randomUUID().toString();
    static final String KEY_STORE_PASSWORD = UUID.randomUUID().toString();

    private static final int HASH_ITERATIONS = 1000;

    private static Secured secured;

    private Clusters() {}

    /**
     * One node with passwords over TLS, file-based access rules, resource groups and {@code retry-policy=TASK}.
     */
    public static synchronized Secured secured()
            throws Exception
    {
        if (secured == null) {
            secured = startSecured(Services.get().newDirectory("secured"));
        }
        return secured;
    }

    /**
     * Sets {@code retry-policy=TASK}, with the exchanges spooled under the directory.
     */
    public static void retryTasks(DevServerBuilder builder, Path directory)
    {
        builder.config("retry-policy", "TASK")
                .config("fault-tolerant-execution-task-memory", "256MB")
                .plugin(plugin("exchange-filesystem", "io.trino.plugin.exchange.filesystem.FileSystemExchangePlugin"))
                .etcFile("exchange-manager.properties", "exchange-manager.name=filesystem\nexchange.base-directories=%s\n".formatted(directory.resolve("exchange")));
    }

    static String passwordOf(String user)
    {
        return "password-of-" + user;
    }

    private static Secured startSecured(Path directory)
            throws Exception
    {
        Path keyStore = createKeyStore(directory);
        int port = Loopback.freePort();
        URI uri = URI.create("https://%s:%s".formatted(Loopback.ADDRESS, port));
        DevServerBuilder builder = DevServer.builder()
                .withoutDefaultCatalogs()
                .shortLived()
                .config("http-server.https.enabled", "true")
                .config("http-server.https.port", String.valueOf(port))
                .config("http-server.https.keystore.path", keyStore.toString())
                .config("http-server.https.keystore.key", KEY_STORE_PASSWORD)
                .config("http-server.authentication.type", "PASSWORD")
                .config("internal-communication.shared-secret", UUID.randomUUID().toString())
                .plugin(plugin("password-authenticators", "io.trino.plugin.password.PasswordAuthenticatorPlugin"))
                .plugin(plugin("resource-group-managers", "io.trino.plugin.resourcegroups.ResourceGroupManagerPlugin"))
                .etcFile("password-authenticator.properties", "password-authenticator.name=file\nfile.password-file=etc/passwords\n")
                .etcFile("passwords", passwordFile(SERVICE_USER, "admin", "alice", "bob", "carol", "cramped", "single"))
                .etcFile("group-provider.properties", "group-provider.name=file\nfile.group-file=etc/groups\n")
                .etcFile("groups", "keepers:admin\n")
                .etcFile("access-control.properties", "access-control.name=file\nsecurity.config-file=etc/rules.json\n")
                .etcFile("rules.json", resource("rules.json"))
                .etcFile("resource-groups.properties", "resource-groups.configuration-manager=file\nresource-groups.config-file=etc/resource-groups.json\n")
                .etcFile("resource-groups.json", resource("resource-groups.json"));
        retryTasks(builder, directory);
        Map<String, String> login = ImmutableMap.of(
                "openivm.trino.url", uri.toString(),
                "openivm.trino.user", SERVICE_USER,
                "openivm.trino.password", passwordOf(SERVICE_USER),
                "openivm.trino.tls.truststore-path", keyStore.toString(),
                "openivm.trino.tls.truststore-password", KEY_STORE_PASSWORD,
                "openivm.trino.max-queued-time", "5s");
        Services.get().addSharedCatalogs(builder, login);
        Services.get().addRestCatalog(builder, MISTYPED, login);
        builder.catalog(MISTYPED, ImmutableMap.of("openivm.trino.password", WRONG_PASSWORD));
        Metastores.get().addRivalCatalogs(builder, login, "keepers");
        return new Secured(builder.start().closeOnExit(), uri, keyStore);
    }

    private static StockPlugin plugin(String name, String pluginClass)
    {
        return new StockPlugin(BuildOutput.stockPluginJars("product-tests", name), pluginClass);
    }

    private static Path createKeyStore(Path directory)
            throws IOException, InterruptedException
    {
        String keytool = Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
        Programs.run(
                directory,
                ImmutableList.of(keytool, "-genkeypair", "-keyalg", "EC", "-dname", "CN=localhost", "-ext", "SAN=ip:" + Loopback.ADDRESS, "-keystore", "server.p12", "-storepass", KEY_STORE_PASSWORD),
                "");
        return directory.resolve("server.p12");
    }

    private static String passwordFile(String... users)
            throws GeneralSecurityException
    {
        StringBuilder file = new StringBuilder();
        for (String user : users) {
            byte[] salt = user.getBytes(UTF_8);
            byte[] hash = SecretKeyFactory.getInstance("PBKDF2WithHmacSHA1")
                    .generateSecret(new PBEKeySpec(passwordOf(user).toCharArray(), salt, HASH_ITERATIONS, 160))
                    .getEncoded();
            file.append("%s:%s:%s:%s\n".formatted(user, HASH_ITERATIONS, HexFormat.of().formatHex(salt), HexFormat.of().formatHex(hash)));
        }
        return file.toString();
    }

    private static String resource(String name)
            throws IOException
    {
        return Resources.toString(Resources.getResource("secured/" + name), UTF_8);
    }

    public record Secured(DevServer server, URI uri, Path keyStore)
    {
        public SqlClient connect(String user)
        {
            return connect(user, passwordOf(user));
        }

        SqlClient connect(String user, String password)
        {
            return SqlClient.connect(uri, ImmutableMap.of(
                    "user", user,
                    "password", password,
                    "SSL", "true",
                    "SSLTrustStorePath", keyStore.toString(),
                    "SSLTrustStorePassword", KEY_STORE_PASSWORD));
        }
    }
}
