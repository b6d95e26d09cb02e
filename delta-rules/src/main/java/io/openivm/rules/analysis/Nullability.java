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
package io.openivm.rules.analysis;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.ArithmeticBinaryExpression;
import io.trino.sql.tree.BetweenPredicate;
import io.trino.sql.tree.Cast;
import io.trino.sql.tree.ComparisonPredicate;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.InPredicate;
import io.trino.sql.tree.IsNullPredicate;
import io.trino.sql.tree.LikePredicate;
import io.trino.sql.tree.Predicated;

import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

/**
 * Which columns cannot be NULL.
 */
public final class Nullability
{
    private Nullability() {}

    /**
     * The columns that are not NULL wherever all the conjuncts hold.
     */
    public static Set<String> rejectedBy(List<Expression> conjuncts)
    {
        return conjuncts.stream().flatMap(Nullability::rejectedBy).collect(toImmutableSet());
    }

    private static Stream<String> rejectedBy(Expression conjunct)
    {
        if (!(conjunct instanceof Predicated predicated)) {
            return strictIn(conjunct);
        }
        Stream<String> value = strictIn(predicated.getValue());
        return switch (predicated.getPredicate()) {
            case ComparisonPredicate comparison -> Stream.concat(value, strictIn(comparison.getRight()));
            case BetweenPredicate _, InPredicate _, LikePredicate _ -> value;
            case IsNullPredicate isNull when isNull.isNegated() -> value;
            default -> Stream.empty();
        };
    }

    // The columns whose NULL makes the expression NULL
    private static Stream<String> strictIn(Expression expression)
    {
        return switch (expression) {
            case ArithmeticBinaryExpression arithmetic -> Stream.concat(strictIn(arithmetic.getLeft()), strictIn(arithmetic.getRight()));
            case Cast cast -> strictIn(cast.getExpression());
            default -> Expressions.asColumn(expression).stream();
        };
    }

    public static Set<String> neverNull(Plan plan)
    {
        return switch (plan) {
            case Plan.Filter filter -> Sets.union(neverNull(filter.input()), rejectedBy(Expressions.conjuncts(filter.predicate())));
            case Plan.InnerJoin join -> {
                Stream<String> ofInputs = join.children().stream().flatMap(child -> neverNull(child).stream());
                yield Stream.concat(rejectedBy(join.conjuncts()).stream(), ofInputs).collect(toImmutableSet());
            }
            case Plan.Project project -> {
                Set<String> input = neverNull(project.input());
                yield project.assignments().stream()
                        .filter(assignment -> Expressions.asColumn(assignment.expression()).filter(input::contains).isPresent())
                        .map(assignment -> assignment.column().name())
                        .collect(toImmutableSet());
            }
            case Plan.OuterJoin join -> join.preserved() == Plan.OuterJoin.Side.LEFT ? neverNull(join.left()) : ImmutableSet.of();
            case Plan.MarkJoin join -> neverNull(join.left());
            case Plan.Unnest unnest -> neverNull(unnest.input());
            case Plan.Leaf _, Plan.UnionAll _, Plan.Aggregate _, Plan.Window _, Plan.TopN _, Plan.MatchRecognize _, Plan.Shared _ -> ImmutableSet.of();
        };
    }
}
