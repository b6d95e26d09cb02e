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
import com.google.common.collect.Streams;
import io.openivm.rules.analysis.Fallibility;
import io.openivm.rules.analysis.JoinGraph;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.NullLiteral;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.tree.Plans.assign;
import static io.openivm.rules.tree.Plans.extend;
import static io.openivm.rules.tree.Plans.filter;
import static io.openivm.rules.tree.Sql.FALSE;
import static java.util.Objects.requireNonNull;

/**
 * Stacks operators on a plan. It takes resolved expressions, and joins in the subqueries that they contain.
 */
final class PlanBuilder
{
    private final RelationBinder binder;
    private Plan plan;
    private Scope scope;

    /**
     * @param scope what the names in subqueries mean
     */
    PlanBuilder(RelationBinder binder, Plan plan, Scope scope)
    {
        this.binder = requireNonNull(binder, "binder is null");
        this.plan = requireNonNull(plan, "plan is null");
        this.scope = requireNonNull(scope, "scope is null");
    }

    RelationBinder binder()
    {
        return binder;
    }

    Plan plan()
    {
        return plan;
    }

    void setPlan(Plan plan)
    {
        this.plan = requireNonNull(plan, "plan is null");
    }

    Scope scope()
    {
        return scope;
    }

    void setScope(Scope scope)
    {
        this.scope = requireNonNull(scope, "scope is null");
    }

    List<SqlType> typesOf(List<Expression> expressions)
    {
        return binder.types().typesOf(expressions, plan.outputs());
    }

    SqlType typeOf(Expression expression)
    {
        return binder.types().typeOf(expression, plan.outputs());
    }

    List<Expression> withoutSubqueries(List<Expression> expressions)
    {
        SubqueryPlanner planner = new SubqueryPlanner(this);
        return expressions.stream().map(planner::value).collect(toImmutableList());
    }

    /**
     * @return whether some row of the subquery satisfies the conjuncts
     */
    Expression joinMark(Plan subquery, List<Expression> conjuncts)
    {
        Column mark = Column.create("mark", SqlType.BOOLEAN);
        plan = SizeLimits.checkOperators(binder.subqueries().mark(plan, subquery, conjuncts, mark));
        return mark.ref();
    }

    Expression joinScalar(Plan subquery)
    {
        plan = SizeLimits.checkOperators(binder.subqueries().scalar(plan, subquery));
        return subquery.outputs().getFirst().ref();
    }

    void joinSingleRow(Plan subquery)
    {
        plan = SizeLimits.checkOperators(binder.subqueries().innerJoin(plan, subquery));
    }

    /**
     * Conjuncts without subqueries go first, so that the subqueries are evaluated for fewer rows, unless they may fail and a subquery guards them.
     */
    void where(Expression predicate)
    {
        List<Expression> first = new ArrayList<>();
        List<Expression> later = new ArrayList<>();
        for (Expression conjunct : Expressions.conjuncts(predicate)) {
            boolean waits = Syntax.hasSubquery(conjunct) || (later.stream().anyMatch(Fallibility::canGuard) && needsGuard(conjunct));
            (waits ? later : first).add(asBoolean(conjunct));
        }
        plan = filter(plan, first);
        SubqueryPlanner planner = new SubqueryPlanner(this);
        List<Expression> planned = later.stream().map(planner::condition).collect(toImmutableList());
        plan = filter(plan, planned);
    }

    private boolean needsGuard(Expression conjunct)
    {
        return Fallibility.mayFail(binder.constants().mark(ImmutableList.of(conjunct))) && !JoinGraph.isKeyWithin(plan, conjunct);
    }

    private static Expression asBoolean(Expression conjunct)
    {
        return conjunct instanceof NullLiteral ? FALSE : conjunct;
    }

    /**
     * An output of the plan for each expression, which is new unless the expression just names one.
     */
    Map<Expression, Column> evaluate(Collection<Expression> expressions)
    {
        Map<Expression, Column> columns = new HashMap<>();
        plan.outputs().forEach(column -> columns.put(column.ref(), column));
        List<Expression> missing = expressions.stream().distinct().filter(expression -> !columns.containsKey(expression)).collect(toImmutableList());
        List<Column> added = compute(missing, Collections.nCopies(missing.size(), "expr"));
        Streams.forEachPair(missing.stream(), added.stream(), columns::put);
        return columns;
    }

    /**
     * A new output of the plan for each expression.
     */
    List<Column> compute(List<Expression> expressions, List<String> hints)
    {
        List<Expression> values = withoutSubqueries(expressions);
        List<Column> columns = Streams.zip(hints.stream(), typesOf(values).stream(), Column::create).collect(toImmutableList());
        plan = extend(plan, assign(columns, values));
        return columns;
    }
}
