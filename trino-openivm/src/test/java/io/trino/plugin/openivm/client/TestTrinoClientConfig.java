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

import org.junit.jupiter.api.Test;

import java.net.URI;

import static io.airlift.testing.ValidationAssertions.assertValidates;
import static org.assertj.core.api.Assertions.assertThat;

final class TestTrinoClientConfig
{
    @Test
    void testValidation()
    {
        assertValidates(new TrinoClientConfig());
        assertValidates(config("https://localhost:8443").setUser("openivm").setPassword("secret"));

        assertThat(config("localhost:8080").isUrlValid()).isFalse();
        assertThat(config("https://openivm:secret@localhost").isUrlValid()).isFalse();
        assertThat(config("https://localhost").setPassword("secret").isLoginValid()).isFalse();
        assertThat(config("https://localhost").setUser("openivm").setPassword("secret").setAccessToken("token").isLoginValid()).isFalse();
        assertThat(config("http://localhost").setUser("openivm").setPassword("secret").isSecretProtected()).isFalse();
        assertThat(new TrinoClientConfig().setAccessToken("token").isSecretProtected()).isFalse();
    }

    private static TrinoClientConfig config(String url)
    {
        return new TrinoClientConfig().setUrl(URI.create(url));
    }
}
