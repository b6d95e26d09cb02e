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
package io.openivm.rules.bind;

import com.google.common.collect.ImmutableSet;
import io.openivm.rules.spi.Catalog;
import io.openivm.rules.spi.CatalogRelation;
import io.openivm.rules.spi.FunctionTraits;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.spi.TableName;
import io.openivm.rules.spi.ViewQuery;
import io.openivm.rules.tree.QueryText;
import io.openivm.rules.tree.WithNames;
import io.trino.sql.tree.CurrentDate;
import io.trino.sql.tree.FunctionCall;
import io.trino.sql.tree.Node;
import io.trino.sql.tree.QualifiedName;
import io.trino.sql.tree.Query;
import io.trino.sql.tree.Table;
import io.trino.sql.tree.With;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

import static java.util.Objects.requireNonNull;

final class DependencyCollector
{
    private static final FunctionTraits INLINE_FUNCTION = new FunctionTraits(false, true);

    private final Catalog catalog;
    private final Map<Input.Source, Set<String>> sources = new LinkedHashMap<>();
    private final Set<Input.External> externals = new LinkedHashSet<>();
    private final Map<QualifiedName, FunctionTraits> functions = new LinkedHashMap<>();
    private final Set<QualifiedName> inlineFunctions = new HashSet<>();
    private final Set<ViewQuery> views = new HashSet<>();
    private final Deque<Visit> pending = new ArrayDeque<>();
    private final Map<TableName, CatalogRelation> unversioned = new HashMap<>();
    private final List<Node> visited = new ArrayList<>();
    private final Set<SqlType> columnTypes = new HashSet<>();
    private boolean readsDate;
    private boolean isVolatile;

    DependencyCollector(Catalog catalog)
    {
        this.catalog = requireNonNull(catalog, "catalog is null");
    }

    QueryDependencies collect(ViewQuery view)
    {
        addView(view);
        while (!pending.isEmpty()) {
            visit(pending.removeFirst());
        }
        isVolatile |= !externals.isEmpty() || ClockConversions.mayBeAmong(visited, columnTypes, catalog.timeZone());
        return new QueryDependencies(sources, externals, unversioned, readsDate, isVolatile);
    }

    private void addView(ViewQuery view)
    {
        if (views.add(view)) {
            // A compaction changes it, and is no change to the table
            isVolatile |= new QueryText(view).readsHiddenColumn();
            Query query = Syntax.parse(view);
            pending.add(new Visit(query, view, WithNames.in(query)));
        }
    }

    private void visit(Visit visit)
    {
        Node node = visit.node();
        visited.add(node);
        // No catalog can be asked about what may be a column
        boolean isUnknown = node instanceof FunctionCall call && JsonAccessors.mayBeMethod(call);
        isVolatile |= isUnknown || Volatility.reason(node, this::traitsOf).isPresent() || (Volatility.isClock(node) && !(node instanceof CurrentDate));
        readsDate |= node instanceof CurrentDate;
        switch (node) {
            case Query query -> visitQuery(query, visit);
            case Table table -> visitTable(table, visit);
            default -> node.getChildren().forEach(child -> pending.add(visit.at(child)));
        }
    }

    private void visitQuery(Query query, Visit visit)
    {
        query.getFunctions().forEach(function -> inlineFunctions.add(function.getName()));
        query.getWith().ifPresent(with -> with.getQueries().forEach(named -> pending.add(visit.at(named.getQuery()))));
        query.getChildren().stream().filter(child -> !(child instanceof With)).forEach(child -> pending.add(visit.at(child)));
    }

    private void visitTable(Table table, Visit visit)
    {
        if (visit.withNames().queryOf(table).isPresent()) {
            return;
        }
        // A period such as "an hour ago" names another snapshot each time
        table.getQueryPeriod().ifPresent(period -> pending.add(visit.at(period)));
        TableName name = Syntax.qualify(table.getName(), visit.view());
        CatalogRelation relation = catalog.resolve(name, table.getQueryPeriod());
        relation.fields().forEach(field -> columnTypes.add(field.type()));
        if (table.getQueryPeriod().isEmpty()) {
            unversioned.put(name, relation);
        }
        switch (relation) {
            case CatalogRelation.Tracked tracked -> sources.put(tracked.source(), ImmutableSet.copyOf(tracked.fieldNames()));
            case CatalogRelation.Untracked untracked -> externals.add(untracked.external());
            case CatalogRelation.View view -> addView(view.query());
        }
    }

    private FunctionTraits traitsOf(QualifiedName name)
    {
        // The body of an inline function is visited like the rest of the query
        return inlineFunctions.contains(name) ? INLINE_FUNCTION : functions.computeIfAbsent(name, catalog::function);
    }

    private record Visit(Node node, ViewQuery view, WithNames withNames)
    {
        Visit at(Node other)
        {
            return new Visit(other, view, withNames);
        }
    }
}
