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
import io.openivm.rules.tree.QueryText;
import io.openivm.state.record.ViewDefinition;
import io.trino.spi.connector.ConnectorMaterializedViewDefinition.WhenStaleBehavior;
import io.trino.sql.tree.SelectItem;
import io.trino.sql.tree.Table;

import java.util.List;
import java.util.Optional;

/**
 * The query that the engine runs in place of a stale view. A source catalog sees an upstream view as a plain table, with Iceberg's types
 * and perhaps no rows yet, so such a name is changed to this catalog's. A relation that has gained a column or a field is read without it.
 */
public final class InlineQuery
{
    private InlineQuery() {}

    /**
     * The query as it was written, if no read can ever run it.
     */
    public static String ifNeeded(ViewCatalog catalog, MaterializedView view)
    {
        return mayRun(view) ? of(catalog, view) : view.definition().sql();
    }

    public static boolean mayRun(MaterializedView view)
    {
        ViewDefinition definition = view.definition();
        boolean isAlwaysFresh = view.frontier().isPresent() && definition.gracePeriod().isEmpty();
        return definition.whenStale().equals(WhenStaleBehavior.INLINE.name()) && !isAlwaysFresh;
    }

    public static String of(ViewCatalog catalog, MaterializedView view)
    {
        QueryText text = new QueryText(ViewGraph.queryOf(view.definition()));
        boolean seesNewColumns = text.selectsAllColumns() && !text.readsHiddenColumn();
        return text.replace(name -> catalog.localName(name).flatMap(local -> {
            boolean isUpstreamView = !name.catalog().equals(catalog.name()) && catalog.isMaterializedView(local);
            TableName readAs = isUpstreamView ? new TableName(catalog.name(), name.schema(), name.table()) : name;
            Optional<List<SelectItem>> columns = Optional.of(local)
                    .filter(_ -> seesNewColumns)
                    .flatMap(catalog::fields)
                    .filter(present -> text.hasChanged(name, present))
                    .map(present -> text.originalColumns(name, present))
                    .filter(original -> !original.isEmpty());
            return Optional.of(new QueryText.Replacement(new Table(readAs.toQualifiedName()), columns)).filter(_ -> columns.isPresent() || isUpstreamView);
        }));
    }
}
