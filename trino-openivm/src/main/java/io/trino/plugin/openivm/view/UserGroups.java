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

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.util.concurrent.UncheckedExecutionException;
import com.google.inject.Inject;
import io.airlift.configuration.ConfigurationFactory;
import io.trino.plugin.openivm.base.Cancellation;
import io.trino.plugin.openivm.base.Failures;
import io.trino.plugin.openivm.client.StatementContext;
import io.trino.plugin.openivm.client.TrinoClient;
import io.trino.spi.TrinoException;

import java.time.Duration;
import java.time.ZoneOffset;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;

import static com.google.common.base.Throwables.throwIfUnchecked;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;
import static java.util.Objects.requireNonNull;

/**
 * The groups that a query of a user has. The engine gives a refresh's statements theirs, but the coordinator also reads and
 * commits table metadata for the owner outside any query, and S3's security mapping may choose its credentials by group.
 */
public class UserGroups
{
    private static final Duration MAX_AGE = Duration.ofMinutes(1);

    private final TrinoClient client;
    private final boolean needed;
    private final Cache<String, Set<String>> groups = CacheBuilder.newBuilder().expireAfterWrite(MAX_AGE).build();

    @Inject
    public UserGroups(TrinoClient client, ConfigurationFactory configuration)
    {
        this.client = requireNonNull(client, "client is null");
        // Nothing else in the connector goes by groups, and asking takes a statement, which even a plain read would have to wait for
        this.needed = Boolean.parseBoolean(configuration.getProperties().get("s3.security-mapping.enabled"));
    }

    Set<String> of(String user)
    {
        if (!needed) {
            return ImmutableSet.of();
        }
        try {
            return groups.get(user, () -> ask(user));
        }
        catch (ExecutionException | UncheckedExecutionException e) {
            throwIfUnchecked(e.getCause());
            throw new IllegalStateException(e.getCause());
        }
    }

    /**
     * A connector is not shown the group provider.
     */
    private Set<String> ask(String user)
    {
        StatementContext context = new StatementContext(
                user,
                "groups",
                ZoneOffset.UTC,
                Optional.empty(),
                Optional.empty(),
                ImmutableList.of(),
                ImmutableMap.of(),
                ImmutableMap.of(),
                new Cancellation());
        try {
            return client.execute(context, "SELECT * FROM UNNEST(current_groups())").rows().stream()
                    .map(row -> (String) row.getFirst())
                    .collect(toImmutableSet());
        }
        catch (TrinoException e) {
            // The background user runs no statement otherwise, and need not be one that the coordinator may impersonate
            if (Failures.hasCode(e, PERMISSION_DENIED)) {
                return ImmutableSet.of();
            }
            throw e;
        }
    }
}
