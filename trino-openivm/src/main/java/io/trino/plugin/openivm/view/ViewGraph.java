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

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import io.openivm.rules.spi.TableName;
import io.openivm.rules.spi.ViewQuery;
import io.openivm.rules.tree.QueryText;
import io.openivm.state.record.ViewDefinition;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorViewDefinition;
import io.trino.spi.connector.SchemaTableName;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.Set;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.trino.spi.StandardErrorCode.VIEW_IS_RECURSIVE;

/**
 * Which views read which, from their text alone.
 */
public final class ViewGraph
{
    private ViewGraph() {}

    public static ViewQuery queryOf(ViewDefinition definition)
    {
        return new ViewQuery(definition.sql(), definition.catalog(), definition.schema(), definition.sourceColumns());
    }

    public static ViewQuery queryOf(ConnectorViewDefinition definition)
    {
        return new ViewQuery(definition.getOriginalSql(), definition.getCatalog(), definition.getSchema(), ImmutableMap.of());
    }

    /**
     * The tables and views of the metastore that a view reads, itself or through ordinary views.
     */
    public static Set<SchemaTableName> inputs(ViewCatalog catalog, ViewDefinition definition)
    {
        return reachable(catalog, queryOf(definition), false);
    }

    /**
     * The materialized views among its inputs.
     */
    public static Set<SchemaTableName> upstream(ViewCatalog catalog, ViewDefinition definition)
    {
        return viewsAmong(catalog, inputs(catalog, definition));
    }

    public static Set<SchemaTableName> viewsAmong(ViewCatalog catalog, Set<SchemaTableName> names)
    {
        return names.stream().filter(catalog::isMaterializedView).collect(toImmutableSet());
    }

    /**
     * Refuses a definition that would read, at any depth, the name that it is to have.
     */
    public static void checkNoCycle(ViewCatalog catalog, SchemaTableName name, ViewDefinition definition)
    {
        if (reachable(catalog, queryOf(definition), true).contains(name)) {
            throw new TrinoException(
                    VIEW_IS_RECURSIVE,
                    "Materialized view '%s' would read itself through the views under it. Replace one of them to break the cycle".formatted(name));
        }
    }

    private static Set<SchemaTableName> reachable(ViewCatalog catalog, ViewQuery start, boolean throughMaterializedViews)
    {
        Set<SchemaTableName> found = new LinkedHashSet<>();
        Deque<ViewQuery> pending = new ArrayDeque<>(ImmutableList.of(start));
        while (!pending.isEmpty()) {
            for (TableName relation : new QueryText(pending.remove()).relations()) {
                catalog.localName(relation).filter(found::add).ifPresent(name -> {
                    if (catalog.table(name).isEmpty()) {
                        catalog.ordinaryView(name).map(ViewGraph::queryOf).ifPresent(pending::add);
                    }
                    else if (throughMaterializedViews) {
                        catalog.find(name).map(view -> queryOf(view.definition())).ifPresent(pending::add);
                    }
                });
            }
        }
        return found;
    }
}
