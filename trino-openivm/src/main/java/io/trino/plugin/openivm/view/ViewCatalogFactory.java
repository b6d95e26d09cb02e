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
import io.trino.plugin.openivm.base.OpenIvmConfig;
import io.trino.plugin.openivm.engine.Metastores;
import io.trino.spi.catalog.CatalogName;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.type.TypeManager;

import java.util.Set;

import static java.util.Objects.requireNonNull;

public class ViewCatalogFactory
{
    private final String catalogName;
    private final Set<String> sourceCatalogs;
    private final Metastores catalogFactory;
    private final UserSessions sessions;
    private final TypeManager typeManager;

    @Inject
    public ViewCatalogFactory(CatalogName catalogName, OpenIvmConfig config, Metastores catalogFactory, UserSessions sessions, TypeManager typeManager)
    {
        this.typeManager = requireNonNull(typeManager, "typeManager is null");
        this.catalogName = catalogName.toString();
        this.sourceCatalogs = config.getSourceCatalogs();
        this.catalogFactory = requireNonNull(catalogFactory, "catalogFactory is null");
        this.sessions = requireNonNull(sessions, "sessions is null");
    }

    public ViewCatalog open(ConnectorSession session)
    {
        return new ViewCatalog(catalogName, sourceCatalogs, catalogFactory.create(session.getIdentity()), session, typeManager, false);
    }

    /**
     * For statements that pass a table on to the embedded connector. To this catalog, a table whose metadata cannot be read is missing.
     */
    public ViewCatalog openIgnoringUnreadable(ConnectorSession session)
    {
        return new ViewCatalog(catalogName, sourceCatalogs, catalogFactory.create(session.getIdentity()), session, typeManager, true);
    }

    public ViewCatalog openAs(String user)
    {
        return open(sessions.forUser(user));
    }
}
