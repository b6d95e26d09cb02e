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
package io.openivm.rules.decorrelate;

import com.google.common.collect.ImmutableList;
import io.openivm.rules.analysis.Clock;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.ComparisonPredicate;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.Predicated;

import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.tree.Plans.append;
import static io.openivm.rules.tree.Plans.concat;
import static io.openivm.rules.tree.Plans.extend;
import static io.openivm.rules.tree.Plans.filter;
import static io.openivm.rules.tree.Plans.namesOf;
import static io.openivm.rules.tree.Sql.cast;
import static io.openivm.rules.tree.Sql.coalesce;
import static io.openivm.rules.tree.Sql.equal;
import static java.util.Objects.requireNonNull;

/**
 * How one subquery depends on the rows of the plan that it is evaluated for. Columns of queries further out count as constants.
 */
final class Correlation
{
    private final Plan outer;
    private final Set<String> names;
    private final Domain domain;
    private final ExpressionTypes types;
    private final Map<Plan, Boolean> correlated = new IdentityHashMap<>();

    Correlation(Plan outer, Plan subquery, ExpressionTypes types)
    {
        List<Column> columns = Subqueries.columnsRead(subquery, outer);
        this.outer = outer;
        this.names = namesOf(columns);
        this.domain = new Domain(outer, columns);
        this.types = requireNonNull(types, "types is null");
    }

    Domain domain()
    {
        return domain;
    }

    boolean isIn(Expression expression)
    {
        return !Collections.disjoint(Expressions.references(expression), names);
    }

    boolean isIn(List<Expression> expressions)
    {
        return expressions.stream().anyMatch(this::isIn);
    }

    boolean isIn(Plan plan)
    {
        Boolean result = correlated.get(plan);
        if (result == null) {
            result = isIn(plan.expressions()) || plan.children().stream().anyMatch(this::isIn);
            correlated.put(plan, result);
        }
        return result;
    }

    /**
     * The condition on which to join the outer rows to the subquery.
     */
    List<Expression> joinConjuncts(Uncorrelated subquery)
    {
        return subquery.domain().isEmpty() ? subquery.conjuncts() : append(subquery.conjuncts(), domain.matchesOuterRow(subquery.domain()));
    }

    /**
     * The same subquery, with no conjunct that reads the clock: only a filter can follow it, and no join.
     */
    Uncorrelated withoutClockInConjuncts(Uncorrelated input)
    {
        return input.conjuncts().stream().anyMatch(Clock::isReadBy) ? withDomain(input) : input;
    }

    /**
     * The same subquery, tied to the outer row by a domain alone.
     */
    Uncorrelated withDomain(Uncorrelated input)
    {
        if (!input.domain().isEmpty()) {
            return new Uncorrelated(filter(input.plan(), domain.substitute(input.conjuncts(), input.domain())), ImmutableList.of(), input.domain());
        }
        Plan copy = domain.newCopy();
        Plan join = new Plan.InnerJoin(ImmutableList.of(input.plan(), copy), domain.substitute(input.conjuncts(), copy.outputs()));
        return new Uncorrelated(join, ImmutableList.of(), copy.outputs());
    }

    /**
     * The same subquery, in a form where the rows for an outer row are one group of its {@link Uncorrelated#links links}.
     */
    Uncorrelated partitioned(Uncorrelated input)
    {
        Set<String> inner = namesOf(input.plan().outputs());
        ImmutableList.Builder<Expression> conjuncts = ImmutableList.builder();
        List<Equality> equalities = new ArrayList<>();
        for (Expression conjunct : input.conjuncts()) {
            if (Collections.disjoint(Expressions.references(conjunct), inner)) {
                conjuncts.add(conjunct);
                continue;
            }
            Optional<Equality> equality = asEquality(conjunct, inner);
            if (equality.isEmpty()) {
                return withDomain(input);
            }
            equalities.add(equality.get());
        }

        // Values that differ as they are may be equal in the type that they are compared in
        List<Expression> probes = equalities.stream()
                .flatMap(equality -> Stream.of(equality.inner(), coalesce(equality.inner(), equality.outer())))
                .collect(toImmutableList());
        Iterator<SqlType> probed = types.typesOf(probes, concat(input.plan().outputs(), outer.outputs())).iterator();
        ImmutableList.Builder<Assignment> keys = ImmutableList.builder();
        for (Equality equality : equalities) {
            SqlType own = probed.next();
            SqlType common = probed.next();
            Expression key = own.equals(common) ? equality.inner() : cast(equality.inner(), common);
            if (Expressions.asColumn(key).isEmpty()) {
                Assignment computed = Assignment.of("key", common, key);
                keys.add(computed);
                key = computed.column().ref();
            }
            conjuncts.add(equal(equality.outer(), key));
        }
        return new Uncorrelated(extend(input.plan(), keys.build()), conjuncts.build(), input.domain());
    }

    private Optional<Equality> asEquality(Expression conjunct, Set<String> inner)
    {
        if (conjunct instanceof Predicated predicated
                && predicated.getPredicate() instanceof ComparisonPredicate comparison
                && comparison.getOperator() == ComparisonPredicate.Operator.EQUAL) {
            return Stream.of(new Equality(predicated.getValue(), comparison.getRight()), new Equality(comparison.getRight(), predicated.getValue()))
                    .filter(equality -> !Clock.isReadBy(equality.inner()))
                    .filter(equality -> !isIn(equality.inner()) && Collections.disjoint(Expressions.references(equality.outer()), inner))
                    .findFirst();
        }
        return Optional.empty();
    }

    private record Equality(Expression inner, Expression outer) {}
}
