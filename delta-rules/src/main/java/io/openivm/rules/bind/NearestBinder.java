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
import io.openivm.rules.tree.Expressions;
import io.trino.sql.tree.ComparisonPredicate;
import io.trino.sql.tree.ComparisonPredicate.Operator;
import io.trino.sql.tree.Nearest;
import io.trino.sql.tree.Predicated;
import io.trino.sql.tree.SortItem;

import java.util.Collections;
import java.util.OptionalLong;

import static io.openivm.rules.tree.Plans.namesOf;
import static io.openivm.rules.tree.Sql.NOWHERE;
import static io.openivm.rules.tree.Sql.TRUE;
import static io.openivm.rules.tree.Sql.and;

/**
 * Binds {@code NEAREST} as a lateral subquery that keeps the first of the matching rows, closest first.
 */
final class NearestBinder
{
    private NearestBinder() {}

    /**
     * @param left has the left side of the join as its innermost relation
     */
    static BoundRelation bind(RelationBinder binder, Nearest nearest, Scope left)
    {
        BoundRelation candidates = binder.bind(nearest.getRelation(), left);
        PlanBuilder builder = new PlanBuilder(binder, candidates.plan(), left.with(candidates.fields()));
        NameResolver resolver = new NameResolver(binder, builder.scope());
        Predicated match = (Predicated) resolver.resolve(nearest.getMatch());
        builder.where(and(nearest.getWhere().map(resolver::resolve).orElse(TRUE), match));

        ComparisonPredicate comparison = (ComparisonPredicate) match.getPredicate();
        boolean candidateFirst = !Collections.disjoint(Expressions.references(match.getValue()), namesOf(candidates.columns()));
        boolean less = comparison.getOperator() == Operator.LESS_THAN || comparison.getOperator() == Operator.LESS_THAN_OR_EQUAL;
        SortItem closest = new SortItem(
                NOWHERE,
                candidateFirst ? match.getValue() : comparison.getRight(),
                less == candidateFirst ? SortItem.Ordering.DESCENDING : SortItem.Ordering.ASCENDING,
                SortItem.NullOrdering.LAST);
        new RowLimit(0, OptionalLong.of(1), false).apply(builder, ImmutableList.of(closest));
        return new BoundRelation(builder.plan(), candidates.fields());
    }
}
