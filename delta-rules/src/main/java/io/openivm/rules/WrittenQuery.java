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
package io.openivm.rules;

import com.google.common.collect.ImmutableMap;
import io.openivm.rules.bind.Syntax;
import io.openivm.rules.spi.CatalogRelation;
import io.openivm.rules.spi.Inputs;
import io.openivm.rules.spi.TableName;
import io.openivm.rules.spi.Version;
import io.openivm.rules.spi.ViewQuery;
import io.openivm.rules.tree.QueryText;
import io.trino.sql.tree.Query;
import io.trino.sql.tree.Relation;
import io.trino.sql.tree.Table;

import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

import static java.util.Objects.requireNonNull;

/**
 * The query of a view as it was written, but for its tables: each has the columns that it had when the view was created.
 */
final class WrittenQuery
{
    private final ViewQuery view;
    private final QueryText text;
    private final Map<TableName, CatalogRelation> relations;

    WrittenQuery(ViewQuery view, Map<TableName, CatalogRelation> relations)
    {
        this.view = requireNonNull(view, "view is null");
        this.text = new QueryText(view);
        this.relations = ImmutableMap.copyOf(relations);
    }

    /**
     * Over whatever rows its sources have when it runs.
     */
    Query unpinned()
    {
        return reading(source -> new Table(source.readAs().toQualifiedName()));
    }

    Query over(Inputs inputs)
    {
        return reading(source -> inputs.read(source.source(), Version.CURRENT));
    }

    private Query reading(Function<CatalogRelation.Tracked, Relation> reader)
    {
        String sql = text.readsHiddenColumn() ? view.sql() : text.replace(name -> Optional.ofNullable(relations.get(name)).map(relation -> {
            Relation read = relation instanceof CatalogRelation.Tracked tracked ? reader.apply(tracked) : new Table(name.toQualifiedName());
            boolean needsColumns = !(read instanceof Table) || text.hasChanged(name, relation.fields());
            return new QueryText.Replacement(read, Optional.of(text.originalColumns(name, relation.fields())).filter(_ -> needsColumns));
        }));
        return Syntax.parse(new ViewQuery(sql, view.catalog(), view.schema(), ImmutableMap.of()));
    }
}
