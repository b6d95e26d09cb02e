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
import io.openivm.state.upkeep.ConsumerOffset;
import io.trino.plugin.openivm.view.UserSessions;
import io.trino.plugin.openivm.view.ViewCatalog;
import io.trino.plugin.openivm.view.ViewCatalogFactory;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.TupleDomain;

import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

/**
 * {@code system.consumers}. Offsets are kept by the tables that they belong to, so this opens every table that the query may select.
 */
public class ConsumersTable
        extends ListedTable<ConsumersTable.Row>
{
    private static final Logger log = Logger.get(ConsumersTable.class);
    private static final String RELATION = "relation";
    private static final Pattern NEEDS_QUOTES = Pattern.compile("[\".\\s]");

    private final ViewCatalogFactory catalogs;
    private final UserSessions sessions;

    record Row(SchemaTableName relation, ConsumerOffset offset) {}

    @Inject
    public ConsumersTable(ViewCatalogFactory catalogs, UserSessions sessions)
    {
        super(new SchemaTableName("system", "consumers"), ImmutableList.of(
                Column.text(RELATION, row -> asArgument(row.relation())),
                Column.text("consumer", row -> row.offset().consumer()),
                Column.number("snapshot", row -> Optional.of(row.offset().snapshotId())),
                Column.time("acknowledged_at", row -> row.offset().receipt().map(receipt -> Instant.ofEpochMilli(receipt.timeMillis()))),
                Column.optionalText("acknowledged_by", row -> row.offset().receipt().map(ConsumerOffset.Receipt::user)),
                Column.text(VisibleViews.SCHEMA_NAME, row -> row.relation().getSchemaName())));
        this.catalogs = requireNonNull(catalogs, "catalogs is null");
        this.sessions = requireNonNull(sessions, "sessions is null");
    }

    @Override
    Stream<Row> rows(ConnectorSession session, ConnectorAccessControl accessControl, TupleDomain<String> constraint)
    {
        ConnectorSession withProperties = sessions.forIdentity(session.getIdentity());
        Domain schemas = constraint.getDomain(VisibleViews.SCHEMA_NAME, VARCHAR);
        Domain relations = constraint.getDomain(RELATION, VARCHAR);
        Set<SchemaTableName> matching = catalogs.open(withProperties).listAll(Optional.empty()).stream()
                .filter(name -> schemas.includesNullableValue(utf8Slice(name.getSchemaName())) && relations.includesNullableValue(utf8Slice(asArgument(name))))
                .collect(toImmutableSet());
        // A catalog for each table, since a catalog keeps what it has loaded
        return accessControl.filterTables(null, matching).stream()
                .sorted(Comparator.comparing(SchemaTableName::toString))
                .flatMap(name -> offsets(catalogs.openIgnoringUnreadable(withProperties), name).stream().map(offset -> new Row(name, offset)));
    }

    private static List<ConsumerOffset> offsets(ViewCatalog catalog, SchemaTableName name)
    {
        try {
            return catalog.table(name).map(ConsumerOffset::all).orElse(ImmutableList.of());
        }
        catch (RuntimeException e) {
            log.warn(e, "Leaving the consumers of %s out of a listing", name);
            return ImmutableList.of();
        }
    }

    /**
     * The name as {@code changes} and {@code acknowledge} take it.
     */
    private static String asArgument(SchemaTableName name)
    {
        return Stream.of(name.getSchemaName(), name.getTableName())
                .map(part -> NEEDS_QUOTES.matcher(part).find() ? '"' + part.replace("\"", "\"\"") + '"' : part)
                .collect(joining("."));
    }
}
