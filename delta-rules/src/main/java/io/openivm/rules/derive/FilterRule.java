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
package io.openivm.rules.derive;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Lists;
import io.openivm.rules.analysis.Clock;
import io.openivm.rules.spi.Version;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.Plan;
import io.openivm.rules.tree.Sql;
import io.trino.sql.tree.Array;
import io.trino.sql.tree.BetweenPredicate;
import io.trino.sql.tree.ComparisonPredicate;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.Predicated;
import io.trino.sql.tree.Row;

import java.util.List;
import java.util.Optional;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.spi.Version.CURRENT;
import static io.openivm.rules.spi.Version.PREVIOUS;
import static io.openivm.rules.tree.Plans.append;
import static io.openivm.rules.tree.Plans.concat;
import static io.openivm.rules.tree.Plans.extend;
import static io.openivm.rules.tree.Sql.FALSE;
import static io.openivm.rules.tree.Sql.and;
import static io.openivm.rules.tree.Sql.bigint;
import static io.openivm.rules.tree.Sql.coalesce;
import static io.openivm.rules.tree.Sql.not;
import static io.openivm.rules.tree.Sql.or;

/**
 * A filter whose predicate went from {@code p} to {@code p'} because the clock moved:
 * <pre>
 * Δσ(R) = σ[p'](ΔR) + σ[p' and not p](R) - σ[p and not p'](R)
 * </pre>
 * The last two terms are the rows that entered and left the window. They have literal bounds, which prune.
 */
final class FilterRule
{
    private FilterRule() {}

    static Optional<Delta> apply(Plan.Filter filter, Derivation derivation)
    {
        Versions versions = derivation.versions();
        Expression now = versions.at(filter.predicate(), CURRENT);
        Optional<Delta> changes = derivation.deltaUnder(now, filter.input()).map(input -> LinearRules.filter(now, input));
        if (now.equals(versions.at(filter.predicate(), PREVIOUS))) {
            return changes;
        }
        Delta entered = onlyAt(CURRENT, PREVIOUS, filter, versions);
        Delta left = onlyAt(PREVIOUS, CURRENT, filter, versions);
        List<Delta> terms = concat(changes.stream().toList(), ImmutableList.of(entered, left));
        return Optional.of(Delta.sum(terms, filter.outputs()).withForm(Delta.Form.MAY_HAVE_PHANTOMS));
    }

    private static Delta onlyAt(Version holds, Version fails, Plan.Filter filter, Versions versions)
    {
        List<Expression> failures = Expressions.conjuncts(filter.predicate()).stream()
                .filter(Clock::isReadBy)
                .map(conjunct -> versions.at(notTrue(conjunct), fails))
                .collect(toImmutableList());
        Plan rows = new Plan.Filter(versions.reducible(filter.input(), PREVIOUS, ImmutableSet.of()), and(versions.at(filter.predicate(), holds), or(failures)));
        return new Delta(extend(rows, new Assignment(Delta.newWeight(), bigint(holds == CURRENT ? 1 : -1))), false, Delta.Form.MAY_HAVE_PHANTOMS);
    }

    // A plain NOT prunes. It is exact if the conjunct, which holds at the other time, can only be NULL through a constant operand.
    private static Expression notTrue(Expression conjunct)
    {
        List<Expression> operands = ImmutableList.of();
        if (conjunct instanceof Predicated predicated) {
            operands = switch (predicated.getPredicate()) {
                case ComparisonPredicate comparison -> ImmutableList.of(predicated.getValue(), comparison.getRight());
                case BetweenPredicate between when !between.isNegated() -> ImmutableList.of(predicated.getValue(), between.getMin(), between.getMax());
                default -> ImmutableList.of();
            };
        }
        List<Expression> clocked = operands.stream().filter(Clock::isReadBy).collect(toImmutableList());
        boolean mayHideNull = clocked.stream().anyMatch(operand -> operand instanceof Row || operand instanceof Array);
        if (clocked.isEmpty() || !Expressions.references(clocked).isEmpty() || mayHideNull) {
            return not(coalesce(conjunct, FALSE));
        }
        return or(append(Lists.transform(clocked, Sql::isNull), not(conjunct)));
    }
}
