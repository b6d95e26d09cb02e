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
import com.google.common.collect.Maps;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.QuerySpecification;
import io.trino.sql.tree.SortItem;

import java.util.List;
import java.util.Map;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.tree.Plans.append;
import static io.openivm.rules.tree.Plans.assign;
import static io.openivm.rules.tree.Plans.concat;
import static io.openivm.rules.tree.Plans.refs;
import static io.openivm.rules.tree.Plans.select;
import static io.openivm.rules.tree.Plans.zip;
import static io.openivm.rules.tree.Sql.TRUE;

/**
 * Binds one {@code SELECT}, clause by clause in the order of evaluation.
 */
final class SelectBinder
{
    private SelectBinder() {}

    static BoundRelation bind(RelationBinder binder, QuerySpecification query, Scope outer)
    {
        BoundRelation from = query.getFrom().map(relation -> binder.bind(relation, outer)).orElseGet(BoundRelation::singleRow);
        Scope scope = outer.with(from.fields());
        NameResolver resolver = new NameResolver(binder, scope).withWindows(query.getWindows());
        PlanBuilder builder = new PlanBuilder(binder, from.plan(), scope);
        query.getWhere().map(resolver::resolve).ifPresent(builder::where);

        SelectList items = SelectList.expand(query.getSelect(), from.fields(), resolver, builder);
        List<Expression> values = items.values();
        Expression having = query.getHaving().map(resolver::resolve).orElse(TRUE);
        // ORDER BY may hold aggregates, so it is resolved before the outputs that it can name exist
        List<Column> placeholders = items.hints().stream().map(hint -> Column.create(hint, SqlType.UNKNOWN)).collect(toImmutableList());
        List<SortItem> order = RowLimit.resolveOrder(query.getOrderBy(), placeholders, resolver.in(scope.with(items.named(placeholders))));
        List<Expression> sortKeys = Syntax.sortKeys(order).stream()
                .map(key -> Syntax.indexOf(items.values(), key).map(placeholders::get).<Expression>map(Column::ref).orElse(key))
                .collect(toImmutableList());

        RowLimit limit = RowLimit.of(query.getOffset(), query.getLimit());
        boolean groups = query.getGroupBy().isPresent() || query.getHaving().isPresent();
        boolean aggregates = groups || !Aggregation.callsIn(concat(values, sortKeys), binder).isEmpty();
        if (limit.keepsAll()) {
            sortKeys = ImmutableList.of();
        }
        if (aggregates) {
            Grouping grouping = Grouping.of(query.getGroupBy(), values, resolver, binder);
            Aggregation aggregation = Aggregation.plan(builder, grouping, append(concat(values, sortKeys), having));
            values = aggregation.rewrite(values);
            sortKeys = aggregation.rewrite(sortKeys);
            builder.where(aggregation.rewrite(having));
        }

        List<Column> outputs = builder.compute(Windows.plan(builder, values), items.hints());
        if (query.getSelect().isDistinct()) {
            builder.setPlan(SetOperations.distinct(select(builder.plan(), outputs)));
        }
        if (!limit.keepsAll()) {
            builder.setScope(builder.scope().with(items.named(outputs)));
            List<Assignment> actual = assign(placeholders, refs(outputs));
            limit.apply(builder, zip(order, Expressions.substitute(sortKeys, actual), Syntax::withKey));
        }
        return new BoundRelation(narrow(builder.plan(), outputs), items.named(outputs));
    }

    private static Plan narrow(Plan plan, List<Column> outputs)
    {
        if (plan instanceof Plan.Project project) {
            Map<Column, Assignment> assignments = Maps.uniqueIndex(project.assignments(), Assignment::column);
            return new Plan.Project(project.input(), outputs.stream().map(assignments::get).collect(toImmutableList()));
        }
        return select(plan, outputs);
    }
}
