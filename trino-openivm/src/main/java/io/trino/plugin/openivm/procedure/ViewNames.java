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

import com.google.inject.Inject;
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
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static com.google.common.collect.Iterables.getOnlyElement;
import static io.trino.spi.StandardErrorCode.AMBIGUOUS_NAME;
import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;
import static io.trino.spi.StandardErrorCode.TABLE_NOT_FOUND;
import static java.util.Locale.ENGLISH;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

/**
 * Finds the view that the argument of a procedure names.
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
        List<String> parts = parse(argument);
        if (parts.size() == 1) {
            return findBareName(session, accessControl, parts.getFirst());
        }
        if (parts.size() == 3 && !parts.getFirst().equals(catalogName)) {
            throw new TrinoException(
                    INVALID_PROCEDURE_ARGUMENT,
                    "Materialized view '%s' is not in catalog %s: call the procedure of its own catalog".formatted(argument, catalogName));
        }
        return new SchemaTableName(parts.get(parts.size() - 2), parts.getLast());
    }

    static String schemaName(String argument)
    {
        Matcher matcher = Pattern.compile(PART).matcher(argument == null ? "" : argument);
        if (!matcher.matches()) {
            throw new TrinoException(
                    INVALID_PROCEDURE_ARGUMENT,
                    "'%s' is not the name of a schema: write it without the catalog, with double quotes as in SQL".formatted(argument));
        }
        return parse(argument).getFirst();
    }

    private SchemaTableName findBareName(ConnectorSession session, ConnectorAccessControl accessControl, String name)
    {
        Set<SchemaTableName> matches = accessControl.filterTables(null, directory.list(catalogs.open(session), Optional.empty()).stream()
                .filter(view -> view.getTableName().equals(name))
                .collect(toImmutableSet()));
        if (matches.isEmpty()) {
            throw new TrinoException(
                    TABLE_NOT_FOUND,
                    "Materialized view '%s' does not exist in any schema of catalog %s. system.metadata.materialized_views lists those that do"
                            .formatted(name, catalogName));
        }
        if (matches.size() > 1) {
            throw new TrinoException(AMBIGUOUS_NAME, "Several schemas have a materialized view named '%s'. Name one of: %s"
                    .formatted(name, matches.stream().map(SchemaTableName::toString).sorted().collect(joining(", "))));
        }
        return getOnlyElement(matches);
    }

    private static List<String> parse(String argument)
    {
        Matcher matcher = NAME.matcher(argument == null ? "" : argument);
        if (!matcher.matches()) {
            throw new TrinoException(
                    INVALID_PROCEDURE_ARGUMENT,
                    "'%s' is not the name of a materialized view: write 'schema.name' or 'name', with double quotes as in SQL".formatted(argument));
        }
        return IntStream.rangeClosed(1, matcher.groupCount())
                .mapToObj(matcher::group)
                .filter(Objects::nonNull)
                .map(part -> part.replace("\"\"", "\"").toLowerCase(ENGLISH))
                .collect(toImmutableList());
    }
}
