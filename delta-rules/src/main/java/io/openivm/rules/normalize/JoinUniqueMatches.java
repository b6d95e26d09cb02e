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

import io.openivm.rules.analysis.Fallibility;
import io.openivm.rules.analysis.Uniqueness;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;

import java.util.List;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.tree.Plans.append;
import static io.openivm.rules.tree.Plans.filter;
import static io.openivm.rules.tree.Plans.identities;
import static io.openivm.rules.tree.Sql.TRUE;

/**
 * Transforms {@code EXISTS} or {@code IN} into an inner join where no row can match twice, as with the keys of a
 * {@code GROUP BY}. A delta can then join the subquery before the other inputs.
 */
final class JoinUniqueMatches
{
    private JoinUniqueMatches() {}

    static Plan rewrite(Plan plan)
    {
        if (!(plan instanceof Plan.Filter filter && filter.input() instanceof Plan.MarkJoin join)
                || !Expressions.conjuncts(filter.predicate()).contains(join.mark().ref())
                || Fallibility.mayFail(join.conjuncts())
                || !Uniqueness.matchesOnce(join.left(), join.right(), join.conjuncts())) {
            return plan;
        }
        List<Expression> others = Expressions.conjuncts(filter.predicate()).stream()
                .filter(conjunct -> !conjunct.equals(join.mark().ref()))
                .collect(toImmutableList());
        Plan matched = new Plan.InnerJoin(join.children(), join.conjuncts());
        return filter(new Plan.Project(matched, append(identities(join.left().outputs()), new Assignment(join.mark(), TRUE))), others);
    }
}
