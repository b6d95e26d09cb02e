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
package io.openivm.rules.tree;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import io.trino.sql.tree.Node;
import io.trino.sql.tree.QualifiedName;
import io.trino.sql.tree.Query;
import io.trino.sql.tree.Table;
import io.trino.sql.tree.With;
import io.trino.sql.tree.WithQuery;
import io.trino.sql.util.AstUtils;

import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Which of the table names in a query stand for {@code WITH} queries, and for which.
 */
public final class WithNames
{
    private final Map<Table, WithQuery> queries = new IdentityHashMap<>();

    private WithNames() {}

    public static WithNames in(Node root)
    {
        WithNames names = new WithNames();
        names.resolve(root, ImmutableMap.of());
        return names;
    }

    /**
     * Empty if it names a table or a view.
     *
     * @param table a node of the tree that this was made from
     */
    public Optional<WithQuery> queryOf(Table table)
    {
        return Optional.ofNullable(queries.get(table));
    }

    public boolean isRecursive(WithQuery query)
    {
        return AstUtils.preOrder(query).anyMatch(node -> node instanceof Table table && queries.get(table) == query);
    }

    private void resolve(Node node, Map<QualifiedName, WithQuery> outer)
    {
        if (node instanceof Table table && outer.containsKey(table.getName())) {
            queries.put(table, outer.get(table.getName()));
        }
        Map<QualifiedName, WithQuery> visible = outer;
        if (node instanceof Query query && query.getWith().orElse(null) instanceof With with) {
            for (WithQuery named : with.getQueries()) {
                Map<QualifiedName, WithQuery> extended = new HashMap<>(visible);
                extended.put(QualifiedName.of(ImmutableList.of(named.getName())), named);
                resolve(named.getQuery(), with.isRecursive() ? extended : visible);
                visible = extended;
            }
        }
        for (Node child : node.getChildren()) {
            if (!(child instanceof With)) {
                resolve(child, visible);
            }
        }
    }
}
