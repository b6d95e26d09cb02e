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
package io.trino.plugin.openivm.view;

import com.google.inject.Inject;
import io.trino.plugin.base.session.SessionPropertiesProvider;
import io.trino.plugin.openivm.client.TrinoClient;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.security.ConnectorIdentity;
import io.trino.spi.session.PropertyMetadata;
import io.trino.spi.type.TimeZoneKey;

import java.time.Instant;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static io.trino.spi.StandardErrorCode.INVALID_SESSION_PROPERTY;
import static java.util.Objects.requireNonNull;

/**
 * Sessions for reading the metastore outside any query, or as another user than the query's.
 */
public class UserSessions
{
    private final Map<String, PropertyMetadata<?>> properties;
    private final UserGroups groups;

    @Inject
    public UserSessions(Set<SessionPropertiesProvider> providers, UserGroups groups)
    {
        this.groups = requireNonNull(groups, "groups is null");
        properties = providers.stream()
                .flatMap(provider -> provider.getSessionProperties().stream())
                .collect(toImmutableMap(PropertyMetadata::getName, Function.identity()));
    }

    /**
     * A session with the user's groups, and every property at its default.
     */
    public ConnectorSession forUser(String user)
    {
        return forIdentity(ConnectorIdentity.forUser(user).withGroups(groups.of(user)).build());
    }

    public ConnectorSession forIdentity(ConnectorIdentity identity)
    {
        return new UserSession("openivm_" + UUID.randomUUID().toString().replace("-", ""), identity, Instant.now(), properties);
    }

    private record UserSession(String queryId, ConnectorIdentity identity, Instant start, Map<String, PropertyMetadata<?>> properties)
            implements ConnectorSession
    {
        @Override
        public String getQueryId()
        {
            return queryId;
        }

        @Override
        public Optional<String> getSource()
        {
            return Optional.of(TrinoClient.SOURCE);
        }

        @Override
        public ConnectorIdentity getIdentity()
        {
            return identity;
        }

        @Override
        public TimeZoneKey getTimeZoneKey()
        {
            return TimeZoneKey.UTC_KEY;
        }

        @Override
        public Locale getLocale()
        {
            return Locale.US;
        }

        @Override
        public Optional<String> getTraceToken()
        {
            return Optional.empty();
        }

        @Override
        public Instant getStart()
        {
            return start;
        }

        @Override
        public <T> T getProperty(String name, Class<T> type)
        {
            PropertyMetadata<?> property = properties.get(name);
            if (property == null) {
                throw new TrinoException(INVALID_SESSION_PROPERTY, "Unknown session property " + name);
            }
            return type.cast(property.getDefaultValue());
        }
    }
}
