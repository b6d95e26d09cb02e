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
package io.trino.plugin.openivm.metadata;

import com.google.common.collect.ImmutableList;
import com.google.inject.Inject;
import io.openivm.rules.spi.Input;
import io.openivm.state.record.ViewDefinition;
import io.trino.filesystem.Location;
import io.trino.plugin.openivm.base.Cancellation;
import io.trino.plugin.openivm.base.Failures;
import io.trino.plugin.openivm.client.TrinoClient;
import io.trino.plugin.openivm.engine.TableFileSystems;
import io.trino.plugin.openivm.plan.CompiledView;
import io.trino.plugin.openivm.view.Grant;
import io.trino.plugin.openivm.view.Grants;
import io.trino.plugin.openivm.view.Rights;
import io.trino.plugin.openivm.view.ViewCatalog;
import io.trino.plugin.openivm.view.ViewOptions;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;

import java.util.Map;

import static io.trino.plugin.openivm.engine.IcebergProperties.DATA_LOCATION_PROPERTY;
import static io.trino.plugin.openivm.engine.IcebergProperties.LOCATION_PROPERTY;
import static io.trino.spi.StandardErrorCode.CATALOG_NOT_FOUND;
import static io.trino.spi.StandardErrorCode.INVALID_MATERIALIZED_VIEW_PROPERTY;
import static io.trino.spi.StandardErrorCode.INVALID_SESSION_PROPERTY;
import static java.util.Objects.requireNonNull;

/**
 * Finds the mistakes in a view's properties that their declarations cannot, so that none waits for the next refresh.
 */
public class PropertyChecks
{
    private final Grants grants;
    private final TrinoClient client;
    private final Rights rights;
    private final TableFileSystems fileSystems;

    @Inject
    public PropertyChecks(Grants grants, TrinoClient client, Rights rights, TableFileSystems fileSystems)
    {
        this.grants = requireNonNull(grants, "grants is null");
        this.client = requireNonNull(client, "client is null");
        this.rights = requireNonNull(rights, "rights is null");
        this.fileSystems = requireNonNull(fileSystems, "fileSystems is null");
    }

    void checkSessionProperties(SchemaTableName view, ViewDefinition definition, Cancellation cancellation)
    {
        if (new ViewOptions(definition.properties()).refreshSessionProperties().isEmpty()) {
            return;
        }
        try (Grant grant = grants.open(view, definition, cancellation)) {
            client.execute(grant.context(), "DESCRIBE OUTPUT (SELECT 1)");
        }
        catch (TrinoException e) {
            if (Failures.hasCode(e, INVALID_SESSION_PROPERTY, CATALOG_NOT_FOUND)) {
                throw new TrinoException(INVALID_MATERIALIZED_VIEW_PROPERTY, "Invalid refresh_session_properties: " + e.getMessage(), e);
            }
            throw e;
        }
    }

    void checkRetention(ViewCatalog catalog, SchemaTableName view, ViewDefinition definition, CompiledView compiled)
    {
        if (new ViewOptions(definition.properties()).retainSources().isEmpty()) {
            return;
        }
        for (Input.Source source : compiled.sources().keySet()) {
            try {
                rights.checkOwnerCanWrite(view, definition, source.name(), catalog.localName(source.name()).flatMap(catalog::table).orElseThrow());
            }
            catch (TrinoException e) {
                throw Failures.explain("With retain_sources, its owner writes a tag to " + source.name(), e);
            }
        }
    }

    void checkLocations(ConnectorSession session, Map<String, Object> properties)
    {
        for (String name : ImmutableList.of(LOCATION_PROPERTY, DATA_LOCATION_PROPERTY)) {
            if (properties.get(name) instanceof String location) {
                try {
                    fileSystems.ofCatalog(session).newInputFile(Location.of(location).appendPath("file"));
                }
                catch (IllegalArgumentException e) {
                    throw new TrinoException(INVALID_MATERIALIZED_VIEW_PROPERTY, "Invalid %s: %s".formatted(name, e.getMessage()), e);
                }
            }
        }
    }
}
