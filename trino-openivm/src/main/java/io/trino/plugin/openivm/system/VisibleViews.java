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
package io.trino.plugin.openivm.system;

import com.google.common.collect.ImmutableList;
import com.google.inject.Inject;
import io.airlift.log.Logger;
import io.airlift.slice.Slice;
import io.trino.plugin.openivm.history.RefreshHistory;
import io.trino.plugin.openivm.history.RefreshRecord;
import io.trino.plugin.openivm.view.MaterializedView;
import io.trino.plugin.openivm.view.UserSessions;
import io.trino.plugin.openivm.view.ViewCatalog;
import io.trino.plugin.openivm.view.ViewCatalogFactory;
import io.trino.plugin.openivm.view.ViewDirectory;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.TupleDomain;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

/**
 * Finds the materialized views that a user may see.
 */
public class VisibleViews
{
    static final String SCHEMA_NAME = "schema_name";
    static final String VIEW_NAME = "view_name";

    private static final Logger log = Logger.get(VisibleViews.class);

    private final ViewCatalogFactory catalogs;
    private final UserSessions sessions;
    private final ViewDirectory directory;

    @Inject
    public VisibleViews(ViewCatalogFactory catalogs, UserSessions sessions, ViewDirectory directory)
    {
        this.catalogs = requireNonNull(catalogs, "catalogs is null");
        this.sessions = requireNonNull(sessions, "sessions is null");
        this.directory = requireNonNull(directory, "directory is null");
    }

    record VisibleView(ViewCatalog catalog, MaterializedView view)
    {
        boolean isOwner()
        {
            return catalog.session().getUser().equals(view.owner());
        }

        /**
         * None if they cannot be read, which must not hide those of other views.
         */
        List<RefreshRecord> refreshes(RefreshHistory history)
        {
            try {
                return history.of(catalog, view);
            }
            catch (RuntimeException e) {
                log.warn(e, "Leaving the history of materialized view %s out of a listing", view.name());
                return ImmutableList.of();
            }
        }

        String schemaName()
        {
            return view.name().getSchemaName();
        }

        String viewName()
        {
            return view.name().getTableName();
        }
    }

    Stream<VisibleView> list(ConnectorSession session, ConnectorAccessControl accessControl, TupleDomain<String> constraint)
    {
        // The session of a system table has none of the catalog's properties
        ViewCatalog catalog = catalogs.openIgnoringUnreadable(sessions.forIdentity(session.getIdentity()));
        Domain schemas = constraint.getDomain(SCHEMA_NAME, VARCHAR);
        Domain names = constraint.getDomain(VIEW_NAME, VARCHAR);
        Optional<String> schema = schemas.isSingleValue() ? Optional.of(((Slice) schemas.getSingleValue()).toStringUtf8()) : Optional.empty();
        if (schema.isPresent() && (schema.get().isEmpty() || !catalog.iceberg().namespaceExists(catalog.session(), schema.get()))) {
            return Stream.empty();
        }
        Set<SchemaTableName> matching = directory.list(catalog, schema).stream()
                .filter(name -> schemas.includesNullableValue(utf8Slice(name.getSchemaName())) && names.includesNullableValue(utf8Slice(name.getTableName())))
                .collect(toImmutableSet());
        return accessControl.filterTables(null, matching).stream()
                .sorted(comparing(SchemaTableName::toString))
                .flatMap(name -> find(catalog, name).stream())
                .map(view -> new VisibleView(catalog, view));
    }

    private static Optional<MaterializedView> find(ViewCatalog catalog, SchemaTableName name)
    {
        try {
            return catalog.find(name);
        }
        catch (RuntimeException e) {
            log.warn(e, "Leaving materialized view %s out of a listing", name);
            return Optional.empty();
        }
    }
}
