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
import io.openivm.rules.analysis.Clock;
import io.openivm.rules.analysis.Fallibility;
import io.openivm.rules.decorrelate.Subqueries;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.NotIncrementalException;
import io.openivm.rules.tree.Plan;
import io.openivm.rules.tree.Plan.OuterJoin.Side;
import io.trino.sql.tree.AliasedRelation;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.Identifier;
import io.trino.sql.tree.Join;
import io.trino.sql.tree.JoinCriteria;
import io.trino.sql.tree.JoinOn;
import io.trino.sql.tree.JoinUsing;
import io.trino.sql.tree.JsonTable;
import io.trino.sql.tree.Lateral;
import io.trino.sql.tree.Nearest;
import io.trino.sql.tree.QualifiedName;
import io.trino.sql.tree.Relation;
import io.trino.sql.tree.Unnest;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.tree.Plans.concat;
import static io.openivm.rules.tree.Plans.extend;
import static io.openivm.rules.tree.Plans.namesOf;
import static io.openivm.rules.tree.Sql.TRUE;
import static io.openivm.rules.tree.Sql.and;
import static io.openivm.rules.tree.Sql.coalesce;
import static io.openivm.rules.tree.Sql.equal;
import static java.util.Objects.requireNonNull;

final class JoinBinder
{
    private final RelationBinder binder;
    private final Scope outer;

    JoinBinder(RelationBinder binder, Scope outer)
    {
        this.binder = requireNonNull(binder, "binder is null");
        this.outer = requireNonNull(outer, "outer is null");
    }

    BoundRelation bind(Join join)
    {
        BoundRelation left = binder.bind(join.getLeft(), outer);
        Relation unaliased = join.getRight() instanceof AliasedRelation aliased ? aliased.getRelation() : join.getRight();
        if (unaliased instanceof Unnest || unaliased instanceof JsonTable) {
            return unnest(left, join, unaliased);
        }
        boolean lateral = unaliased instanceof Lateral || unaliased instanceof Nearest;
        BoundRelation right = binder.bind(join.getRight(), lateral ? outer.with(left.fields()) : outer);
        JoinCriteria criteria = join.getCriteria().orElse(new JoinOn(TRUE));
        if (criteria instanceof JoinUsing using) {
            return using(join.getType(), left, right, using.getColumns());
        }
        if (!(criteria instanceof JoinOn on)) {
            throw new NotIncrementalException("The query has NATURAL JOIN; use USING instead");
        }
        List<NamedColumn> fields = concat(left.fields(), right.fields());
        Scope scope = outer.with(fields);
        Expression condition = new NameResolver(binder, scope).resolve(on.getExpression());
        return new BoundRelation(join(join.getType(), left.plan(), right.plan(), condition, lateral, scope), fields);
    }

    private BoundRelation unnest(BoundRelation left, Join join, Relation unnest)
    {
        if (join.getCriteria().filter(criteria -> !criteria.equals(new JoinOn(TRUE))).isPresent()) {
            throw new NotIncrementalException("A join with UNNEST or JSON_TABLE has a condition other than ON TRUE; move it to WHERE");
        }
        boolean keepsEmpty = join.getType() == Join.Type.LEFT || join.getType() == Join.Type.FULL;
        BoundRelation elements = UnnestBinder.bind(binder, left.plan(), unnest, keepsEmpty, outer.with(left.fields()));
        if (join.getRight() instanceof AliasedRelation aliased) {
            elements = RelationBinder.alias(elements, aliased);
        }
        return new BoundRelation(elements.plan(), concat(left.fields(), elements.fields()));
    }

    private BoundRelation using(Join.Type type, BoundRelation left, BoundRelation right, List<Identifier> names)
    {
        List<Column> leftKeys = keys(left, names);
        List<Column> rightKeys = keys(right, names);
        List<SqlType> types = binder.types().commonTypes(leftKeys, rightKeys);
        List<Expression> conjuncts = new ArrayList<>();
        List<Assignment> merged = new ArrayList<>();
        List<NamedColumn> fields = new ArrayList<>();
        for (int index = 0; index < names.size(); index++) {
            Expression leftKey = BoundRelation.coerce(leftKeys.get(index), types.get(index)).expression();
            Expression rightKey = BoundRelation.coerce(rightKeys.get(index), types.get(index)).expression();
            conjuncts.add(equal(leftKey, rightKey));
            Expression value = switch (type) {
                case CROSS, IMPLICIT, INNER, LEFT -> leftKey;
                case RIGHT -> types.get(index).hasLooseEquality() ? coalesce(leftKey, rightKey) : rightKey;
                case FULL -> coalesce(leftKey, rightKey);
            };
            String name = names.get(index).getValue();
            merged.add(Assignment.of(name, types.get(index), value));
            fields.add(NamedColumn.unqualified(Optional.of(name), merged.getLast().column()));
        }
        concat(left.fields(), right.fields()).stream()
                .filter(field -> !leftKeys.contains(field.column()) && !rightKeys.contains(field.column()))
                .forEach(fields::add);
        return new BoundRelation(extend(join(type, left.plan(), right.plan(), and(conjuncts), true, outer), merged), fields);
    }

    private static List<Column> keys(BoundRelation relation, List<Identifier> names)
    {
        return names.stream().map(name -> Scope.get(relation.fields(), QualifiedName.of(ImmutableList.of(name))).column()).collect(toImmutableList());
    }

    private Plan join(Join.Type type, Plan left, Plan right, Expression condition, boolean lateral, Scope scope)
    {
        return switch (type) {
            case CROSS, IMPLICIT, INNER -> innerJoin(left, right, condition, lateral, scope);
            case LEFT -> outerJoin(Side.LEFT, left, right, condition, scope);
            case RIGHT -> outerJoin(Side.LEFT, right, left, condition, scope);
            case FULL -> outerJoin(Side.BOTH, left, right, condition, scope);
        };
    }

    private Plan innerJoin(Plan left, Plan right, Expression condition, boolean lateral, Scope scope)
    {
        boolean correlated = lateral && Subqueries.isCorrelated(right, left);
        if (!correlated && !Syntax.hasSubquery(condition)) {
            return new Plan.InnerJoin(ImmutableList.of(left, right), Expressions.conjuncts(condition));
        }
        PlanBuilder builder = new PlanBuilder(binder, binder.subqueries().innerJoin(left, right), scope);
        builder.where(condition);
        return SizeLimits.checkOperators(builder.plan());
    }

    /**
     * A subquery of the condition joins the side that it reads. If it reads both, it makes the right side lateral.
     */
    private Plan outerJoin(Side preserved, Plan leftInput, Plan rightInput, Expression condition, Scope scope)
    {
        Plan left = leftInput;
        Plan right = rightInput;
        List<Expression> conjuncts = new ArrayList<>();
        for (Expression conjunct : Expressions.conjuncts(condition)) {
            if (!Syntax.hasSubquery(conjunct)) {
                conjuncts.add(conjunct);
                continue;
            }
            PlanBuilder onRight = new PlanBuilder(binder, right, scope);
            Expression planned = new SubqueryPlanner(onRight).condition(conjunct);
            if (Subqueries.isCorrelated(onRight.plan(), left)) {
                PlanBuilder onLeft = new PlanBuilder(binder, left, scope);
                Expression alternative = new SubqueryPlanner(onLeft).condition(conjunct);
                if (!Subqueries.isCorrelated(onLeft.plan(), right)) {
                    left = onLeft.plan();
                    conjuncts.add(alternative);
                    continue;
                }
            }
            right = onRight.plan();
            conjuncts.add(planned);
        }
        Set<String> rightColumns = namesOf(right.outputs());
        // A condition on the clock is followed as a filter of the right side, which one that reads the left side makes lateral
        boolean followsClock = preserved == Side.LEFT && conjuncts.stream()
                .filter(Clock::isReadBy)
                .anyMatch(conjunct -> Fallibility.mayFail(conjunct) || !rightColumns.containsAll(Expressions.references(conjunct)));
        if (!followsClock && !Subqueries.isCorrelated(right, left)) {
            return new Plan.OuterJoin(preserved, left, right, ImmutableList.copyOf(conjuncts));
        }
        if (preserved == Side.BOTH) {
            throw new NotIncrementalException("A subquery in the condition of a FULL JOIN reads both sides of the join");
        }
        return SizeLimits.checkOperators(binder.subqueries().leftJoin(left, right, conjuncts));
    }
}
