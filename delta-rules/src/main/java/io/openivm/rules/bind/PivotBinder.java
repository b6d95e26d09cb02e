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
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.Sql;
import io.trino.sql.ExpressionFormatter;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.FunctionCall;
import io.trino.sql.tree.GroupBy;
import io.trino.sql.tree.GroupingElement;
import io.trino.sql.tree.Identifier;
import io.trino.sql.tree.Pivot;
import io.trino.sql.tree.PivotAggregation;
import io.trino.sql.tree.PivotValueGroup;
import io.trino.sql.tree.QualifiedName;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

import static io.openivm.rules.tree.Plans.zip;
import static io.openivm.rules.tree.Sql.and;
import static io.openivm.rules.tree.Sql.filtered;
import static java.util.stream.Collectors.joining;

/**
 * Binds {@code PIVOT} as an aggregation whose aggregates are repeated for each group of values, with a filter.
 */
final class PivotBinder
{
    private PivotBinder() {}

    static BoundRelation bind(RelationBinder binder, Pivot pivot, Scope outer)
    {
        BoundRelation input = binder.bind(pivot.getInput(), outer);
        Scope scope = outer.with(input.fields());
        NameResolver resolver = new NameResolver(binder, scope);
        List<Optional<String>> names = new ArrayList<>();
        List<Expression> values = new ArrayList<>();
        for (GroupingElement element : pivot.getGroupBy().map(GroupBy::getGroupingElements).orElse(ImmutableList.of())) {
            for (Expression key : element.getExpressions()) {
                names.add(Syntax.asName(key).map(QualifiedName::getSuffix));
                values.add(resolver.resolve(key));
            }
        }
        for (PivotValueGroup group : pivot.getValueGroups()) {
            Expression selected = resolver.resolve(and(zip(pivot.getPivotColumns(), group.getValues(), Sql::equal)));
            for (PivotAggregation aggregation : pivot.getAggregations()) {
                Expression value = resolver.resolve(aggregation.getExpression());
                List<FunctionCall> calls = Aggregation.callsIn(ImmutableList.of(value), binder);
                names.add(Optional.of(nameOf(group, aggregation)));
                values.add(Expressions.replace(value, node -> calls.stream().filter(node::equals).findFirst().map(call -> filtered(call, selected))));
            }
        }

        PlanBuilder builder = new PlanBuilder(binder, input.plan(), scope);
        Aggregation aggregation = Aggregation.plan(builder, Grouping.of(pivot.getGroupBy(), ImmutableList.of(), resolver, binder), values);
        SelectList items = new SelectList(names, aggregation.rewrite(values));
        List<Column> outputs = builder.compute(items.values(), items.hints());
        return new BoundRelation(builder.plan(), items.named(outputs));
    }

    private static String nameOf(PivotValueGroup group, PivotAggregation aggregation)
    {
        String prefix = group.getAlias()
                .map(Identifier::getCanonicalValue)
                .orElseGet(() -> group.getValues().stream().map(ExpressionFormatter::formatExpression).collect(joining("_")));
        return prefix + aggregation.getAlias().map(alias -> "_" + alias.getCanonicalValue()).orElse("");
    }
}
