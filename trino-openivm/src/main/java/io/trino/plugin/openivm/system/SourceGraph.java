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
import com.google.common.collect.ImmutableSet;
import io.airlift.log.Logger;
import io.openivm.rules.spi.TableName;
import io.openivm.rules.spi.ViewQuery;
import io.openivm.rules.tree.QueryText;
import io.trino.plugin.openivm.view.ViewCatalog;
import io.trino.plugin.openivm.view.ViewGraph;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.RelationType;
import io.trino.spi.connector.SchemaTableName;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

import static java.util.Objects.requireNonNull;

/**
 * What views of either kind read, from their text, as far as one user may see it.
 */
final class SourceGraph
{
    private static final Logger log = Logger.get(SourceGraph.class);

    private final ViewCatalog catalog;
    private final ConnectorAccessControl accessControl;
    private final Map<TableName, Relation> relations = new HashMap<>();

    /**
     * @param type empty in another catalog, and for what is missing or hidden from the user
     * @param sources as its query names them
     */
    record Relation(TableName name, Optional<RelationType> type, List<TableName> sources) {}

    record Source(TableName name, Optional<RelationType> type, long depth) {}

    SourceGraph(ViewCatalog catalog, ConnectorAccessControl accessControl)
    {
        this.catalog = requireNonNull(catalog, "catalog is null");
        this.accessControl = requireNonNull(accessControl, "accessControl is null");
    }

    /**
     * Everything under a view, each at its least depth.
     */
    List<Source> under(SchemaTableName view)
    {
        Map<TableName, Source> found = new LinkedHashMap<>();
        Deque<Source> pending = new ArrayDeque<>(ImmutableList.of(new Source(fullName(view), Optional.empty(), 0)));
        while (!pending.isEmpty()) {
            Source reader = pending.remove();
            for (TableName name : relation(reader.name()).sources()) {
                Relation relation = relation(name);
                Source source = new Source(name, relation.type(), reader.depth() + 1);
                if (found.putIfAbsent(relation.name(), source) == null) {
                    pending.add(source);
                }
            }
        }
        return ImmutableList.copyOf(found.values());
    }

    /**
     * Under this catalog's name, if the given one is of a source catalog.
     */
    Relation relation(TableName name)
    {
        return catalog.localName(name)
                .map(local -> relations.computeIfAbsent(fullName(local), _ -> load(local)))
                .orElseGet(() -> unknown(name));
    }

    TableName fullName(SchemaTableName name)
    {
        return new TableName(catalog.name(), name.getSchemaName(), name.getTableName());
    }

    private Relation load(SchemaTableName name)
    {
        TableName fullName = fullName(name);
        if (accessControl.filterTables(null, ImmutableSet.of(name)).isEmpty()) {
            return unknown(fullName);
        }
        try {
            return catalog.find(name).map(view -> view(fullName, RelationType.MATERIALIZED_VIEW, ViewGraph.queryOf(view.definition())))
                    .or(() -> catalog.table(name).map(_ -> new Relation(fullName, Optional.of(RelationType.TABLE), ImmutableList.of())))
                    .or(() -> catalog.ordinaryView(name).map(view -> view(fullName, RelationType.VIEW, ViewGraph.queryOf(view))))
                    .orElseGet(() -> unknown(fullName));
        }
        catch (RuntimeException e) {
            log.warn(e, "Cannot tell what %s reads", name);
            return unknown(fullName);
        }
    }

    private static Relation view(TableName name, RelationType type, ViewQuery query)
    {
        return new Relation(name, Optional.of(type), ImmutableList.copyOf(new QueryText(query).relations()));
    }

    private static Relation unknown(TableName name)
    {
        return new Relation(name, Optional.empty(), ImmutableList.of());
    }
}
