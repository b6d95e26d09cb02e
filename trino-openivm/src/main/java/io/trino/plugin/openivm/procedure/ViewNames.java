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
package io.trino.plugin.openivm.procedure;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import com.google.inject.Inject;
import io.trino.plugin.openivm.view.ViewCatalog;
import io.trino.plugin.openivm.view.ViewCatalogFactory;
import io.trino.plugin.openivm.view.ViewDirectory;
import io.trino.spi.TrinoException;
import io.trino.spi.catalog.CatalogName;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;

import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static com.google.common.collect.Iterables.getOnlyElement;
import static io.trino.spi.StandardErrorCode.AMBIGUOUS_NAME;
import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;
import static io.trino.spi.StandardErrorCode.SCHEMA_NOT_FOUND;
import static io.trino.spi.StandardErrorCode.TABLE_NOT_FOUND;
import static java.util.Locale.ENGLISH;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

/**
 * Finds the view, table or schema that the argument of a procedure or function names.
 */
public class ViewNames
{
    private static final String PART = "\\s*(?:\"((?:[^\"]|\"\")++)\"|([^\".\\s]+))\\s*";
    private static final Pattern NAME = Pattern.compile("%s(?:\\.%s)?(?:\\.%s)?".formatted(PART, PART, PART));

    private final String catalogName;
    private final ViewCatalogFactory catalogs;
    private final ViewDirectory directory;

    @Inject
    public ViewNames(CatalogName catalogName, ViewCatalogFactory catalogs, ViewDirectory directory)
    {
        this.catalogName = catalogName.toString();
        this.catalogs = requireNonNull(catalogs, "catalogs is null");
        this.directory = requireNonNull(directory, "directory is null");
    }

    /**
     * A bare name is looked up among the views that the caller may see. A qualified one is not checked.
     */
    public SchemaTableName resolve(ConnectorSession session, ConnectorAccessControl accessControl, String argument)
    {
        return resolve(argument, "materialized view", accessControl, () -> directory.list(catalogs.open(session), Optional.empty()));
    }

    SchemaTableName resolveRelation(ConnectorSession session, ConnectorAccessControl accessControl, String argument)
    {
        Supplier<Set<SchemaTableName>> relations = () -> Sets.filter(catalogs.open(session).listAll(Optional.empty()), ViewCatalog::isUserName);
        return resolve(argument, "materialized view or table", accessControl, relations);
    }

    private SchemaTableName resolve(String argument, String kind, ConnectorAccessControl accessControl, Supplier<Set<SchemaTableName>> listing)
    {
        List<String> parts = parse(argument, kind);
        if (parts.size() == 1) {
            return findBareName(parts.getFirst(), kind, accessControl, listing.get());
        }
        if (parts.size() == 3 && !parts.getFirst().equals(catalogName)) {
            throw new TrinoException(
                    INVALID_PROCEDURE_ARGUMENT,
                    "%s '%s' is not in catalog %s: call the procedure of its own catalog".formatted(capitalized(kind), argument, catalogName));
        }
        return new SchemaTableName(parts.get(parts.size() - 2), parts.getLast());
    }

    String resolveSchema(ConnectorSession session, ConnectorAccessControl accessControl, String argument)
    {
        Matcher matcher = Pattern.compile(PART).matcher(argument == null ? "" : argument);
        if (!matcher.matches()) {
            throw new TrinoException(
                    INVALID_PROCEDURE_ARGUMENT,
                    "'%s' is not the name of a schema: write it without the catalog, with double quotes as in SQL".formatted(argument));
        }
        String name = parse(argument, "schema").getFirst();
        if (accessControl.filterSchemas(null, ImmutableSet.of(name)).isEmpty() || !catalogs.open(session).iceberg().namespaceExists(session, name)) {
            throw new TrinoException(
                    SCHEMA_NOT_FOUND,
                    "Schema '%s' does not exist in catalog %s. SHOW SCHEMAS lists those that do".formatted(name, catalogName));
        }
        return name;
    }

    private SchemaTableName findBareName(String name, String kind, ConnectorAccessControl accessControl, Set<SchemaTableName> listing)
    {
        Set<SchemaTableName> matches = accessControl.filterTables(null, listing.stream()
                .filter(view -> view.getTableName().equals(name))
                .collect(toImmutableSet()));
        if (matches.isEmpty()) {
            throw new TrinoException(
                    TABLE_NOT_FOUND,
                    "%s '%s' does not exist in any schema of catalog %s. system.metadata.materialized_views lists the views that do"
                            .formatted(capitalized(kind), name, catalogName));
        }
        if (matches.size() > 1) {
            throw new TrinoException(AMBIGUOUS_NAME, "Several schemas have a %s named '%s'. Name one of: %s"
                    .formatted(kind, name, matches.stream().map(SchemaTableName::toString).sorted().collect(joining(", "))));
        }
        return getOnlyElement(matches);
    }

    private static String capitalized(String text)
    {
        return Character.toUpperCase(text.charAt(0)) + text.substring(1);
    }

    private static List<String> parse(String argument, String kind)
    {
        Matcher matcher = NAME.matcher(argument == null ? "" : argument);
        if (!matcher.matches()) {
            throw new TrinoException(
                    INVALID_PROCEDURE_ARGUMENT,
                    "'%s' is not the name of a %s: write 'schema.name' or 'name', with double quotes as in SQL".formatted(argument, kind));
        }
        return IntStream.rangeClosed(1, matcher.groupCount())
                .mapToObj(matcher::group)
                .filter(Objects::nonNull)
                .map(part -> part.replace("\"\"", "\"").toLowerCase(ENGLISH))
                .collect(toImmutableList());
    }
}
