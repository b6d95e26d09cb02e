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
package io.openivm.rules.print;

import com.google.common.collect.ImmutableList;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Expressions;
import io.trino.sql.tree.DereferenceExpression;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.GroupBy;
import io.trino.sql.tree.Identifier;
import io.trino.sql.tree.QuerySpecification;
import io.trino.sql.tree.Relation;
import io.trino.sql.tree.Select;
import io.trino.sql.tree.SelectItem;
import io.trino.sql.tree.SingleColumn;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

import static com.google.common.base.Preconditions.checkState;
import static io.openivm.rules.tree.Plans.concat;
import static io.openivm.rules.tree.Sql.NOWHERE;
import static io.openivm.rules.tree.Sql.TRUE;
import static io.openivm.rules.tree.Sql.and;

/**
 * One {@code SELECT} under construction.
 *
 * @param columns what each column of the plan is, in terms of the {@code FROM} clause
 * @param closed whether grouping or a window has been applied, so that only a choice of columns can follow
 */
record Block(Relation from, List<Expression> where, Optional<GroupBy> groupBy, boolean closed, Map<String, Expression> columns)
{
    static Block over(Relation from, Map<String, Expression> columns)
    {
        return new Block(from, ImmutableList.of(), Optional.empty(), false, columns);
    }

    Expression translate(Expression expression)
    {
        return Expressions.replace(expression, node -> Expressions.asColumn(node).map(this::column));
    }

    Expression column(String name)
    {
        Expression column = columns.get(name);
        checkState(column != null, "column %s is not among %s", name, columns.keySet());
        return column;
    }

    /**
     * Whether the expressions can be added without evaluating anything twice or in another order.
     */
    boolean canEvaluate(List<Expression> expressions)
    {
        return !closed && Expressions.references(expressions).stream().map(this::column).allMatch(Block::isField);
    }

    boolean isBareRelation()
    {
        return !closed && where.isEmpty() && columns.values().stream().allMatch(Block::isField);
    }

    Block withColumns(Map<String, Expression> columns)
    {
        return new Block(from, where, groupBy, closed, columns);
    }

    Block withFilter(Expression predicate)
    {
        return new Block(from, concat(where, Expressions.conjuncts(predicate)), groupBy, closed, columns);
    }

    Block close(Optional<GroupBy> groupBy, Map<String, Expression> columns)
    {
        return new Block(from, where, groupBy, true, columns);
    }

    QuerySpecification select(List<Column> outputs, List<Identifier> names)
    {
        List<SelectItem> items = new ArrayList<>();
        for (int i = 0; i < outputs.size(); i++) {
            Expression value = column(outputs.get(i).name());
            boolean named = value instanceof DereferenceExpression field && field.getField().equals(Optional.of(names.get(i)));
            items.add(new SingleColumn(NOWHERE, value, named ? Optional.empty() : Optional.of(names.get(i))));
        }
        if (items.isEmpty()) {
            items.add(new SingleColumn(NOWHERE, TRUE, Optional.of(new Identifier("unit"))));
        }
        return new QuerySpecification(
                new Select(NOWHERE, false, items),
                Optional.of(from),
                where.isEmpty() ? Optional.empty() : Optional.of(and(where)),
                groupBy,
                Optional.empty(),
                ImmutableList.of(),
                Optional.empty(),
                Optional.empty(),
                Optional.empty());
    }

    private static boolean isField(Expression expression)
    {
        return expression instanceof DereferenceExpression field && field.getBase() instanceof Identifier;
    }
}
