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

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import io.trino.plugin.openivm.base.Cancellation;
import io.trino.spi.connector.CatalogSchemaName;

import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;

import static java.util.Objects.requireNonNull;

/**
 * The session that a statement runs in.
 *
 * @param view the materialized view that the statement works for, as shown to operators
 * @param credentials extra credentials, which are in no log and no query text
 */
public record StatementContext(
        String user,
        String view,
        ZoneId timeZone,
        Optional<String> catalog,
        Optional<String> schema,
        List<CatalogSchemaName> path,
        Map<String, String> properties,
        Map<String, String> credentials,
        Cancellation cancellation)
{
    public StatementContext
    {
        requireNonNull(user, "user is null");
        requireNonNull(view, "view is null");
        requireNonNull(timeZone, "timeZone is null");
        requireNonNull(catalog, "catalog is null");
        requireNonNull(schema, "schema is null");
        path = ImmutableList.copyOf(path);
        properties = ImmutableMap.copyOf(properties);
        credentials = ImmutableMap.copyOf(credentials);
        requireNonNull(cancellation, "cancellation is null");
    }

    /**
     * Adds the properties that are not set already.
     */
    public StatementContext withDefaultProperties(Map<String, String> defaults)
    {
        Map<String, String> merged = ImmutableMap.<String, String>builder().putAll(defaults).putAll(properties).buildKeepingLast();
        return new StatementContext(user, view, timeZone, catalog, schema, path, merged, credentials, cancellation);
    }

    public StatementContext withCancellation(Cancellation cancellation)
    {
        return new StatementContext(user, view, timeZone, catalog, schema, path, properties, credentials, cancellation);
    }

    public StatementContext withoutPath()
    {
        return new StatementContext(user, view, timeZone, catalog, schema, ImmutableList.of(), properties, credentials, cancellation);
    }

    @Override
    public String toString()
    {
        return user + " for " + view;
    }
}
