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

import io.openivm.rules.spi.TableName;
import io.openivm.state.record.ViewDefinition;
import io.trino.spi.connector.ConnectorMaterializedViewDefinition.WhenStaleBehavior;
import io.trino.sql.SqlFormatter;
import io.trino.sql.tree.Identifier;
import io.trino.sql.tree.NodeLocation;

import java.util.Comparator;
import java.util.List;

import static io.trino.sql.SqlFormatter.formatSql;
import static java.util.stream.Collectors.joining;

/**
 * The query that the engine runs in place of a stale view. A source catalog sees an upstream view as a plain table, with
 * Iceberg's types and perhaps no rows yet, so such a name is changed to this catalog's. The rest stays as it was written.
 */
public final class InlineQuery
{
    private InlineQuery() {}

    public static String of(ViewCatalog catalog, MaterializedView view)
    {
        ViewDefinition definition = view.definition();
        boolean neverInlined = !definition.whenStale().equals(WhenStaleBehavior.INLINE.name()) || (view.frontier().isPresent() && definition.gracePeriod().isEmpty());
        if (neverInlined) {
            return definition.sql();
        }

        // The parser's trees cannot be rewritten, so each name is replaced where the parser found it, the last first
        StringBuilder sql = new StringBuilder(definition.sql());
        ViewGraph.references(ViewGraph.queryOf(definition)).stream()
                .filter(reference -> !reference.relation().catalog().equals(catalog.name()) && catalog.localName(reference.relation()).filter(catalog::isMaterializedView).isPresent())
                .sorted(Comparator.comparing(reference -> -offset(definition.sql(), reference.written().getOriginalParts().getFirst())))
                .forEachOrdered(reference -> {
                    List<Identifier> written = reference.written().getOriginalParts();
                    TableName local = new TableName(catalog.name(), reference.relation().schema(), reference.relation().table());
                    sql.replace(
                            offset(definition.sql(), written.getFirst()),
                            offset(definition.sql(), written.getLast()) + formatSql(written.getLast()).length(),
                            local.toQualifiedName().getOriginalParts().stream().map(SqlFormatter::formatSql).collect(joining(".")));
                });
        return sql.toString();
    }

    private static int offset(String sql, Identifier identifier)
    {
        NodeLocation location = identifier.getLocation().orElseThrow();
        int lineStart = 0;
        for (int line = 1; line < location.getLineNumber(); line++) {
            lineStart = sql.indexOf('\n', lineStart) + 1;
        }
        return sql.offsetByCodePoints(lineStart, location.getColumnNumber() - 1);
    }
}
