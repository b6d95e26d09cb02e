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

import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.ComparisonPredicate;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.Predicated;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.openivm.rules.tree.Plans.namesOf;

/**
 * A conjunct {@code left = right} whose operands each read one side of a join.
 */
public record Equality(Expression left, Expression right)
{
    public static Optional<Equality> of(Expression conjunct)
    {
        if (conjunct instanceof Predicated predicated
                && predicated.getPredicate() instanceof ComparisonPredicate comparison
                && comparison.getOperator() == ComparisonPredicate.Operator.EQUAL) {
            return Optional.of(new Equality(predicated.getValue(), comparison.getRight()));
        }
        return Optional.empty();
    }

    public static Optional<Equality> between(Expression conjunct, Set<String> leftColumns, Set<String> rightColumns)
    {
        return of(conjunct).stream()
                .flatMap(equality -> Stream.of(equality, new Equality(equality.right(), equality.left())))
                .filter(equality -> readsOnly(equality.left(), leftColumns) && readsOnly(equality.right(), rightColumns))
                .findFirst();
    }

    public static List<Equality> between(List<Expression> conjuncts, Plan left, Plan right)
    {
        Set<String> leftColumns = namesOf(left.outputs());
        Set<String> rightColumns = namesOf(right.outputs());
        return conjuncts.stream()
                .flatMap(conjunct -> between(conjunct, leftColumns, rightColumns).stream())
                .collect(toImmutableList());
    }

    /**
     * The columns of the first plan that the conjuncts equate with something of the second.
     */
    public static Set<String> keysOf(Plan plan, List<Expression> conjuncts, Plan other)
    {
        return between(conjuncts, plan, other).stream()
                .flatMap(equality -> Expressions.asColumn(equality.left()).stream())
                .collect(toImmutableSet());
    }

    public static boolean readsOnly(Expression expression, Set<String> columns)
    {
        Set<String> references = Expressions.references(expression);
        return !references.isEmpty() && columns.containsAll(references);
    }
}
