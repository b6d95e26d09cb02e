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
import io.openivm.rules.decorrelate.Subqueries;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Plan;
import io.openivm.rules.tree.Sql;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.Identifier;
import io.trino.sql.tree.Row;
import io.trino.sql.tree.SubqueryExpression;

import java.util.Collections;
import java.util.List;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.tree.Plans.concat;
import static io.openivm.rules.tree.Plans.refs;
import static io.openivm.rules.tree.Plans.zip;
import static io.openivm.rules.tree.Sql.NOWHERE;

/**
 * A new copy of a subquery of an expression, not yet joined to the plan that the expression reads.
 */
final class SubqueryRows
{
    private final PlanBuilder outer;
    private final List<NamedColumn> fields;
    private final Plan plan;

    SubqueryRows(PlanBuilder outer, Expression subquery)
    {
        BoundRelation relation = outer.binder().bindQuery(((SubqueryExpression) subquery).getQuery(), outer.scope());
        this.outer = outer;
        this.fields = relation.fields();
        this.plan = relation.visible();
    }

    Plan plan()
    {
        return plan;
    }

    boolean isCorrelated()
    {
        return Subqueries.isCorrelated(plan, outer.plan());
    }

    /**
     * The only column, or else a row of all.
     */
    Expression value()
    {
        if (fields.size() == 1) {
            return fields.getFirst().column().ref();
        }
        return new Row(NOWHERE, fields.stream()
                .map(field -> new Row.Field(NOWHERE, field.name().map(name -> new Identifier(name, true)), field.column().ref()))
                .collect(toImmutableList()));
    }

    Plan asOneColumn()
    {
        return fields.size() == 1 ? plan : new Plan.Project(plan, ImmutableList.of(Assignment.of("row", typeOf(value()), value())));
    }

    /**
     * The part of an operand that is compared with each column.
     */
    List<Expression> fieldsOf(Expression operand)
    {
        SqlType type = typeOf(operand);
        if (type.isOneOf("row") && (fields.size() > 1 || !fields.getFirst().column().type().isOneOf("row"))) {
            return Syntax.fieldsOf(operand, type);
        }
        return Collections.nCopies(fields.size(), operand);
    }

    /**
     * The types in which an operand is compared with each column.
     */
    List<SqlType> commonTypes(Expression operand)
    {
        List<Expression> either = zip(fieldsOf(operand), refs(plan.outputs()), Sql::coalesce);
        return outer.binder().types().typesOf(either, concat(outer.plan().outputs(), plan.outputs()));
    }

    SqlType typeOf(Expression expression)
    {
        return outer.binder().types().typeOf(expression, concat(outer.plan().outputs(), plan.outputs()));
    }
}
