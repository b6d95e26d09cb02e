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
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.CoalesceExpression;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.Values;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.tree.Plans.assign;
import static io.openivm.rules.tree.Plans.copiesOf;
import static io.openivm.rules.tree.Plans.rename;
import static io.openivm.rules.tree.Plans.unionAll;
import static io.openivm.rules.tree.Plans.zip;
import static io.openivm.rules.tree.Sql.NOWHERE;
import static io.openivm.rules.tree.Sql.cast;
import static io.openivm.rules.tree.Sql.nullOf;

final class ValuesBinder
{
    private ValuesBinder() {}

    static BoundRelation bind(RelationBinder binder, Values values, Scope scope)
    {
        TypeResolver types = binder.types();
        NameResolver resolver = new NameResolver(binder, scope);
        List<Plan> inputs = new ArrayList<>();
        List<Expression> expressions = new ArrayList<>();
        for (Expression written : values.getRows()) {
            PlanBuilder builder = new PlanBuilder(binder, BoundRelation.singleRow().plan(), scope);
            expressions.addAll(builder.withoutSubqueries(ImmutableList.of(resolver.resolve(written))));
            inputs.add(builder.plan());
        }
        List<Column> subqueries = inputs.stream().flatMap(input -> input.outputs().stream()).collect(toImmutableList());

        SqlType rowType = types.typeOf(anyOf(expressions), subqueries);
        boolean isRow = rowType.isOneOf("row");
        List<Optional<String>> names = isRow ? Syntax.fieldNames(rowType) : ImmutableList.of(Optional.empty());
        List<SqlType> columnTypes = isRow ? types.typesOf(Syntax.fieldsOf(nullOf(rowType), rowType), subqueries) : ImmutableList.of(rowType);
        List<NamedColumn> fields = zip(names, columnTypes, (name, type) -> NamedColumn.create(name, "value", type));
        List<Column> columns = fields.stream().map(NamedColumn::column).collect(toImmutableList());

        List<List<Expression>> rows = new ArrayList<>();
        for (Expression expression : expressions) {
            List<Expression> cells = isRow ? Syntax.fieldsOf(expression, rowType) : ImmutableList.of(expression);
            rows.add(zip(cells, columnTypes, (cell, type) -> types.obviousType(cell).equals(Optional.of(type)) ? cell : cast(cell, type)));
        }
        if (Expressions.references(expressions).isEmpty()) {
            return new BoundRelation(new Plan.Values(columns, ImmutableList.copyOf(rows)), fields);
        }
        List<Plan> branches = zip(inputs, rows, (input, cells) -> new Plan.Project(input, assign(copiesOf(columns), cells)));
        return new BoundRelation(rename(unionAll(branches), columns), fields);
    }

    /**
     * An expression of the common type of the expressions.
     */
    private static Expression anyOf(List<Expression> expressions)
    {
        return expressions.size() == 1 ? expressions.getFirst() : new CoalesceExpression(NOWHERE, expressions);
    }
}
