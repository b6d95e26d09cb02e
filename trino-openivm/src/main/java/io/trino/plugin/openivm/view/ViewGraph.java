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
import com.google.common.collect.ImmutableSet;
import io.openivm.rules.spi.TableName;
import io.openivm.rules.spi.ViewQuery;
import io.openivm.state.record.ViewDefinition;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorViewDefinition;
import io.trino.spi.connector.SchemaTableName;
import io.trino.sql.parser.SqlParser;
import io.trino.sql.tree.Node;
import io.trino.sql.tree.QualifiedName;
import io.trino.sql.tree.Query;
import io.trino.sql.tree.Table;
import io.trino.sql.tree.With;
import io.trino.sql.tree.WithQuery;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.trino.spi.StandardErrorCode.VIEW_IS_RECURSIVE;
import static java.util.Locale.ENGLISH;

/**
 * Which views read which, from their text alone.
 */
public final class ViewGraph
{
    private static final SqlParser PARSER = new SqlParser();

    private ViewGraph() {}

    public static ViewQuery queryOf(ViewDefinition definition)
    {
        return new ViewQuery(definition.sql(), definition.catalog(), definition.schema());
    }

    public static ViewQuery queryOf(ConnectorViewDefinition definition)
    {
        return new ViewQuery(definition.getOriginalSql(), definition.getCatalog(), definition.getSchema());
    }

    /**
     * The materialized views that a view reads, itself or through ordinary views.
     */
    public static Set<SchemaTableName> upstream(ViewCatalog catalog, ViewDefinition definition)
    {
        return reachable(catalog, queryOf(definition), false).stream()
                .filter(catalog::isMaterializedView)
                .collect(toImmutableSet());
    }

    /**
     * Refuses a definition that would read, at any depth, the name that it is to have.
     */
    public static void checkNoCycle(ViewCatalog catalog, SchemaTableName name, ViewDefinition definition)
    {
        if (reachable(catalog, queryOf(definition), true).contains(name)) {
            throw cycle(name);
        }
    }

    public static TrinoException cycle(SchemaTableName name)
    {
        return new TrinoException(VIEW_IS_RECURSIVE, "Materialized view '%s' would read itself through the views under it. Replace one of them to break the cycle".formatted(name));
    }

    /**
     * The tables and views in the text of a query.
     */
    public static Set<TableName> namedRelations(ViewQuery query)
    {
        return references(query).stream().map(Reference::relation).collect(toImmutableSet());
    }

    record Reference(QualifiedName written, TableName relation) {}

    static List<Reference> references(ViewQuery query)
    {
        List<Reference> references = new ArrayList<>();
        collect(query, PARSER.createStatement(query.sql()), ImmutableSet.of(), references);
        return references;
    }

    private static Set<SchemaTableName> reachable(ViewCatalog catalog, ViewQuery start, boolean throughMaterializedViews)
    {
        Set<SchemaTableName> found = new LinkedHashSet<>();
        Deque<ViewQuery> pending = new ArrayDeque<>(ImmutableList.of(start));
        while (!pending.isEmpty()) {
            for (TableName relation : namedRelations(pending.remove())) {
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

    private static void collect(ViewQuery view, Node node, Set<String> withNames, List<Reference> references)
    {
        if (node instanceof Table table) {
            List<String> parts = table.getName().getParts().reversed();
            Optional<String> schema = parts.stream().skip(1).findFirst().or(view::schema);
            Optional<String> catalog = parts.stream().skip(2).findFirst().or(view::catalog);
            if (schema.isPresent() && catalog.isPresent() && !(parts.size() == 1 && withNames.contains(parts.getFirst()))) {
                references.add(new Reference(table.getName(), new TableName(catalog.get(), schema.get(), parts.getFirst())));
            }
            return;
        }
        Set<String> visible = withNames;
        if (node instanceof Query query && query.getWith().isPresent()) {
            With with = query.getWith().get();
            for (WithQuery named : with.getQueries()) {
                Set<String> extended = ImmutableSet.<String>builder().addAll(visible).add(named.getName().getValue().toLowerCase(ENGLISH)).build();
                collect(view, named.getQuery(), with.isRecursive() ? extended : visible, references);
                visible = extended;
            }
        }
        for (Node child : node.getChildren()) {
            if (!(child instanceof With)) {
                collect(view, child, visible, references);
            }
        }
    }
}
