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
package io.openivm.rules.normalize;

import com.google.common.collect.ImmutableList;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.DistinctFromPredicate;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.Predicated;

import java.util.List;
import java.util.Optional;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.tree.Plans.withExpressions;
import static io.openivm.rules.tree.Sql.not;
import static io.openivm.rules.tree.Sql.sameGroup;

/**
 * Transforms {@code a IS [NOT] DISTINCT FROM b} in conditions into a comparison of group keys. As a join condition, the operator
 * loses rows in Trino 483 when the build side has only NULLs, which a small delta often does. The group key is also a hash key.
 */
final class NullSafeEqualities
{
    private NullSafeEqualities() {}

    static Plan rewrite(Plan plan)
    {
        return switch (plan) {
            case Plan.Filter _, Plan.InnerJoin _, Plan.OuterJoin _, Plan.MarkJoin _ -> withExpressions(plan, conditions(plan));
            default -> plan;
        };
    }

    private static List<Expression> conditions(Plan plan)
    {
        List<Column> columns = plan.children().stream().flatMap(child -> child.outputs().stream()).collect(toImmutableList());
        return plan.expressions().stream()
                .map(condition -> Expressions.replace(condition, node -> asGroupKeys(node, columns)))
                .collect(toImmutableList());
    }

    private static Optional<Expression> asGroupKeys(Expression node, List<Column> columns)
    {
        if (!(node instanceof Predicated predicated && predicated.getPredicate() instanceof DistinctFromPredicate distinct)) {
            return Optional.empty();
        }
        Expression left = predicated.getValue();
        Expression right = distinct.getRight();
        if (Expressions.references(left).isEmpty() || Expressions.references(right).isEmpty()) {
            return Optional.empty();
        }
        Expression leftKey = Expressions.inCommonType(left, right, columns);
        Expression rightKey = Expressions.inCommonType(right, left, columns);
        Expression same = sameGroup(ImmutableList.of(leftKey), ImmutableList.of(rightKey));
        return Optional.of(distinct.isNegated() ? same : not(same));
    }
}
