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
package io.trino.plugin.openivm.base;

import com.google.common.collect.ImmutableList;
import com.google.inject.Inject;
import io.trino.plugin.base.session.SessionPropertiesProvider;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.session.PropertyMetadata;

import java.util.List;
import java.util.Optional;

import static io.trino.spi.session.PropertyMetadata.booleanProperty;

public final class OpenIvmSessionProperties
        implements SessionPropertiesProvider
{
    private static final String LIVE_READS = "live_reads";
    private static final String REFRESH_ON_CREATE = "refresh_on_create";

    private final List<PropertyMetadata<?>> properties;

    @Inject
    public OpenIvmSessionProperties(OpenIvmConfig config)
    {
        properties = ImmutableList.of(
                booleanProperty(
                        LIVE_READS,
                        "Whether a read of a stale materialized view returns current rows, whatever the view's property of this name",
                        null,
                        false),
                booleanProperty(
                        REFRESH_ON_CREATE,
                        "Whether creating a materialized view also refreshes it, which makes a replacement atomic",
                        config.isRefreshOnCreate(),
                        false));
    }

    @Override
    public List<PropertyMetadata<?>> getSessionProperties()
    {
        return properties;
    }

    public static boolean isRefreshOnCreate(ConnectorSession session)
    {
        return session.getProperty(REFRESH_ON_CREATE, Boolean.class);
    }

    public static Optional<Boolean> getLiveReads(ConnectorSession session)
    {
        return Optional.ofNullable(session.getProperty(LIVE_READS, Boolean.class));
    }
}
