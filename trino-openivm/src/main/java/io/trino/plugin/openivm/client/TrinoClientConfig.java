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
package io.trino.plugin.openivm.client;

import io.airlift.configuration.Config;
import io.airlift.configuration.ConfigDescription;
import io.airlift.configuration.ConfigSecuritySensitive;
import io.airlift.configuration.validation.FileExists;
import io.airlift.units.Duration;
import io.airlift.units.MinDuration;
import jakarta.validation.constraints.AssertTrue;
import jakarta.validation.constraints.NotNull;

import java.net.URI;
import java.util.Optional;

import static java.util.concurrent.TimeUnit.SECONDS;

public class TrinoClientConfig
{
    private Optional<URI> url = Optional.empty();
    private Optional<String> user = Optional.empty();
    private Optional<String> password = Optional.empty();
    private Optional<String> accessToken = Optional.empty();
    private Optional<String> keyStorePath = Optional.empty();
    private Optional<String> keyStorePassword = Optional.empty();
    private Optional<String> trustStorePath = Optional.empty();
    private Optional<String> trustStorePassword = Optional.empty();
    private Duration maxQueuedTime = new Duration(30, SECONDS);

    public Optional<URI> getUrl()
    {
        return url;
    }

    @Config("openivm.trino.url")
    @ConfigDescription("URL at which the coordinator reaches itself; by default its own address over HTTP")
    public TrinoClientConfig setUrl(URI url)
    {
        this.url = Optional.ofNullable(url);
        return this;
    }

    public Optional<String> getUser()
    {
        return user;
    }

    @Config("openivm.trino.user")
    @ConfigDescription("User that logs in with the password, and then impersonates the owners of views")
    public TrinoClientConfig setUser(String user)
    {
        this.user = Optional.ofNullable(user);
        return this;
    }

    public Optional<String> getPassword()
    {
        return password;
    }

    @Config("openivm.trino.password")
    @ConfigSecuritySensitive
    public TrinoClientConfig setPassword(String password)
    {
        this.password = Optional.ofNullable(password);
        return this;
    }

    public Optional<String> getAccessToken()
    {
        return accessToken;
    }

    @Config("openivm.trino.access-token")
    @ConfigDescription("Bearer token to log in with, instead of a password")
    @ConfigSecuritySensitive
    public TrinoClientConfig setAccessToken(String accessToken)
    {
        this.accessToken = Optional.ofNullable(accessToken);
        return this;
    }

    public Optional<@FileExists String> getKeyStorePath()
    {
        return keyStorePath;
    }

    @Config("openivm.trino.tls.keystore-path")
    @ConfigDescription("PEM or key store file with a client certificate to log in with")
    public TrinoClientConfig setKeyStorePath(String keyStorePath)
    {
        this.keyStorePath = Optional.ofNullable(keyStorePath);
        return this;
    }

    public Optional<String> getKeyStorePassword()
    {
        return keyStorePassword;
    }

    @Config("openivm.trino.tls.keystore-password")
    @ConfigSecuritySensitive
    public TrinoClientConfig setKeyStorePassword(String keyStorePassword)
    {
        this.keyStorePassword = Optional.ofNullable(keyStorePassword);
        return this;
    }

    public Optional<@FileExists String> getTrustStorePath()
    {
        return trustStorePath;
    }

    @Config("openivm.trino.tls.truststore-path")
    @ConfigDescription("PEM or trust store file that vouches for the coordinator's certificate")
    public TrinoClientConfig setTrustStorePath(String trustStorePath)
    {
        this.trustStorePath = Optional.ofNullable(trustStorePath);
        return this;
    }

    public Optional<String> getTrustStorePassword()
    {
        return trustStorePassword;
    }

    @Config("openivm.trino.tls.truststore-password")
    @ConfigSecuritySensitive
    public TrinoClientConfig setTrustStorePassword(String trustStorePassword)
    {
        this.trustStorePassword = Optional.ofNullable(trustStorePassword);
        return this;
    }

    @NotNull
    @MinDuration("1s")
    public Duration getMaxQueuedTime()
    {
        return maxQueuedTime;
    }

    @Config("openivm.trino.max-queued-time")
    @ConfigDescription("How long a statement of a refresh may wait for its resource group")
    public TrinoClientConfig setMaxQueuedTime(Duration maxQueuedTime)
    {
        this.maxQueuedTime = maxQueuedTime;
        return this;
    }

    @AssertTrue(message = "openivm.trino.url must be an http or https URL with a host and without credentials")
    public boolean isUrlValid()
    {
        return url.map(value -> ("http".equals(value.getScheme()) || isHttps()) && value.getHost() != null && value.getUserInfo() == null).orElse(true);
    }

    @AssertTrue(message = "openivm.trino.user and openivm.trino.password must be set together, and not with openivm.trino.access-token")
    public boolean isLoginValid()
    {
        return user.isPresent() == password.isPresent() && (password.isEmpty() || accessToken.isEmpty());
    }

    @AssertTrue(message = "openivm.trino.url must be an https URL when a password or an access token is set")
    public boolean isSecretProtected()
    {
        return isHttps() || (password.isEmpty() && accessToken.isEmpty());
    }

    private boolean isHttps()
    {
        return url.map(value -> "https".equals(value.getScheme())).orElse(false);
    }
}
