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

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import io.openivm.rules.spi.BindingException;
import io.openivm.rules.spi.ViewQuery;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.NotIncrementalException;
import io.openivm.rules.tree.WithNames;
import io.trino.sql.tree.NodeRef;
import io.trino.sql.tree.QualifiedName;
import io.trino.sql.tree.Query;
import io.trino.sql.tree.Table;
import io.trino.sql.tree.WithQuery;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.tree.Plans.concat;

/**
 * What names mean at one place in a query.
 *
 * @param view the text that the place is in
 * @param queries the {@code WITH} queries, each of which is bound anew at each use
 * @param levels the columns, innermost relation first
 */
record Scope(ViewQuery view, WithNames withNames, Map<NodeRef<WithQuery>, Supplier<BoundRelation>> queries, List<Level> levels)
{
    record Level(List<NamedColumn> fields, ListMultimap<Optional<String>, NamedColumn> byName)
    {
        static Level of(List<NamedColumn> fields)
        {
            return new Level(fields, Multimaps.index(fields, NamedColumn::lowerCaseName));
        }

        List<NamedColumn> candidatesFor(QualifiedName name)
        {
            return byName.get(Optional.of(name.getSuffix()));
        }

        boolean startsWithColumn(QualifiedName name)
        {
            return name.getPrefix()
                    .map(prefix -> candidatesFor(prefix).stream().anyMatch(field -> field.answersTo(prefix)) || startsWithColumn(prefix))
                    .orElse(false);
        }
    }

    static Scope of(ViewQuery view, Query parsed)
    {
        return new Scope(view, WithNames.in(parsed), ImmutableMap.of(), ImmutableList.of());
    }

    Scope with(List<NamedColumn> fields)
    {
        return new Scope(view, withNames, queries, concat(ImmutableList.of(Level.of(fields)), levels));
    }

    Scope withQuery(WithQuery query, Supplier<BoundRelation> rows)
    {
        Map<NodeRef<WithQuery>, Supplier<BoundRelation>> extended = new HashMap<>(queries);
        extended.put(NodeRef.of(query), rows);
        return new Scope(view, withNames, extended, levels);
    }

    /**
     * The same names, for when an operator has put other columns in the place of some.
     */
    Scope replacing(Map<Column, Column> replacements)
    {
        return new Scope(view, withNames, queries, levels.stream()
                .map(level -> Level.of(level.fields().stream()
                        .map(field -> field.withColumn(replacements.getOrDefault(field.column(), field.column())))
                        .collect(toImmutableList())))
                .collect(toImmutableList()));
    }

    Optional<Supplier<BoundRelation>> query(Table table)
    {
        return withNames.queryOf(table).map(query -> queries.get(NodeRef.of(query)));
    }

    /**
     * Empty also where the name is a field within a column.
     */
    Optional<Column> column(QualifiedName name)
    {
        for (Level level : levels) {
            Optional<NamedColumn> match = find(level.candidatesFor(name), name);
            if (match.isPresent() || level.startsWithColumn(name)) {
                return match.map(NamedColumn::column);
            }
        }
        return Optional.empty();
    }

    boolean startsWithColumn(QualifiedName name)
    {
        return levels.stream().anyMatch(level -> level.startsWithColumn(name));
    }

    /**
     * The fields of the relation of that name, or none if there is no such relation.
     */
    List<NamedColumn> fieldsOf(QualifiedName relation)
    {
        for (Level level : levels) {
            List<NamedColumn> matches = level.fields().stream().filter(field -> field.belongsTo(relation)).collect(toImmutableList());
            if (!matches.isEmpty()) {
                return matches;
            }
        }
        return ImmutableList.of();
    }

    static Optional<NamedColumn> find(List<NamedColumn> fields, QualifiedName name)
    {
        List<NamedColumn> matches = fields.stream().filter(field -> field.answersTo(name)).collect(toImmutableList());
        if (matches.size() > 1) {
            throw new BindingException("Column '%s' is ambiguous".formatted(name));
        }
        return matches.stream().findFirst();
    }

    static NamedColumn get(List<NamedColumn> fields, QualifiedName name)
    {
        return find(fields, name).orElseThrow(() -> missing(name));
    }

    static RuntimeException missing(QualifiedName name)
    {
        if (name.getSuffix().startsWith("$")) {
            return new NotIncrementalException("The hidden column \"%s\" can change although the rows of its table do not".formatted(name.getSuffix()));
        }
        return new BindingException("Column '%s' cannot be resolved; it may have been dropped or renamed".formatted(name));
    }
}
