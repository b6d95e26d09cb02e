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
import com.google.common.collect.Lists;
import io.openivm.rules.analysis.Equality;
import io.openivm.rules.analysis.Fallibility;
import io.openivm.rules.analysis.Uniqueness;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.spi.SqlType.BIGINT;
import static io.openivm.rules.spi.Version.CURRENT;
import static io.openivm.rules.spi.Version.PREVIOUS;
import static io.openivm.rules.tree.Plans.append;
import static io.openivm.rules.tree.Plans.assign;
import static io.openivm.rules.tree.Plans.assignEach;
import static io.openivm.rules.tree.Plans.concat;
import static io.openivm.rules.tree.Plans.identities;
import static io.openivm.rules.tree.Plans.unionAll;
import static io.openivm.rules.tree.Sql.and;
import static io.openivm.rules.tree.Sql.bigint;
import static io.openivm.rules.tree.Sql.call;
import static io.openivm.rules.tree.Sql.negate;
import static io.openivm.rules.tree.Sql.notEqual;
import static io.openivm.rules.tree.Sql.nullOf;
import static io.openivm.rules.tree.Sql.number;
import static io.openivm.rules.tree.Sql.onlyIf;
import static io.openivm.rules.tree.Sql.or;

/**
 * What the rules for joins that keep every left row have in common. With {@code f(l, R)} the output for one left row:
 * <pre>
 * Δ = Σ after(l) f(l, R') - before(l) f(l, R)
 * </pre>
 * over the rows of {@code ΔL}, with {@code before = 0} and {@code after} their weight, and the old rows that {@code ΔR} may touch,
 * with both 1. Since {@code R = R' - ΔR}, one join with {@code R'} and {@code ΔR} gives the matches in both versions.
 *
 * @param pairs each left row with each of its matches or with NULLs
 * @param leftRow numbers the left rows. Empty only in a test for existence where each has one pair
 * @param left the left row's factors
 * @param right how many times the right row is in each version
 */
record Matches(Plan pairs, Optional<Column> leftRow, Counts left, Counts right, boolean rightChanged, boolean appendOnly, Delta.Form form)
{
    record Counts(Column before, Column after)
    {
        static Counts create(String side)
        {
            return new Counts(Column.create(side + "_before", BIGINT), Column.create(side + "_after", BIGINT));
        }

        List<Column> columns()
        {
            return ImmutableList.of(before, after);
        }

        Plan attach(Plan rows, List<Column> columns, Expression beforeValue, Expression afterValue)
        {
            return new Plan.Project(rows, concat(identities(columns), assign(columns(), ImmutableList.of(beforeValue, afterValue))));
        }

        Plan sum(Plan rows)
        {
            List<Column> others = rows.outputs().stream().filter(column -> !columns().contains(column)).collect(toImmutableList());
            return RowIdentity.group(rows, others, assign(columns(), ImmutableList.of(call("sum", before.ref()), call("sum", after.ref()))));
        }
    }

    /**
     * @param distinctRight whether to merge equal right rows first, which keeps a test for existence linear
     */
    static Optional<Matches> of(Plan leftInput, Plan rightInput, List<Expression> conjuncts, boolean distinctRight, Derivation derivation)
    {
        Optional<Delta> leftDelta = derivation.delta(leftInput).map(Delta::cancelled);
        Optional<Delta> rightDelta = derivation.delta(rightInput).map(delta -> delta.cancelled().named("right_changes"));
        if (leftDelta.isEmpty() && rightDelta.isEmpty()) {
            return Optional.empty();
        }
        Counts left = Counts.create("left");
        Counts right = Counts.create("right");

        List<Plan> leftParts = new ArrayList<>();
        leftDelta.ifPresent(delta -> leftParts.add(left.attach(delta.plan(), delta.columns(), bigint(0), delta.weight().ref())));
        rightDelta.ifPresent(delta -> leftParts.add(touched(leftInput, delta, conjuncts, left, derivation)));
        Plan leftRows = unionAll(leftParts);

        List<Expression> fallible = conjuncts.stream()
                .filter(conjunct -> leftParts.size() == 2 && Fallibility.mayFailEvenIfTried(conjunct))
                .filter(conjunct -> Equality.between(ImmutableList.of(conjunct), leftInput, rightInput).isEmpty())
                .collect(toImmutableList());
        List<Expression> condition = new ArrayList<>(conjuncts);
        if (!fallible.isEmpty()) {
            // With true counts on both sides, the condition can be kept from pairs that never existed together
            leftRows = left.sum(leftRows);
            condition.removeAll(fallible);
            condition.add(onlyIf(or(both(left.before(), right.before()), both(left.after(), right.after())), and(conjuncts)));
        }
        Probe probe = derivation.lookups().matching(rightInput, CURRENT, condition, leftRows);
        List<Column> probed = probe.rows().outputs();
        // With the left side as it was, only the rows of ΔR make new pairs, and the others are just counted
        boolean onlyCounted = leftDelta.isEmpty();
        Plan current = onlyCounted ? blanked(probe.rows(), Expressions.references(probe.conjuncts())) : probe.rows();
        List<Plan> rightParts = Lists.newArrayList(right.attach(current, probed, bigint(1), bigint(1)));
        rightDelta.ifPresent(delta -> {
            // Hidden from dynamic filters: Trino holds no scan back for a filter that its own task uses too
            Expression always = notEqual(delta.weight().ref(), number(0));
            List<Assignment> values = assignEach(probed, column -> onlyIf(always, delta.columns().contains(column) ? column.ref() : bigint(1)));
            Plan changes = new Plan.Project(delta.plan(), append(values, Assignment.identity(delta.weight())));
            rightParts.add(right.attach(changes, probed, negate(delta.weight().ref()), bigint(0)));
        });
        Plan rightRows = distinctRight || onlyCounted || !fallible.isEmpty() ? right.sum(unionAll(rightParts)) : unionAll(rightParts);

        boolean matchesOnce = distinctRight && Uniqueness.matchesOnce(leftRows, rightRows, probe.conjuncts());
        Plan numbered = matchesOnce ? leftRows : RowIdentity.numbered(leftRows);
        return Optional.of(new Matches(
                new Probe(rightRows, probe.conjuncts()).outerJoin(numbered),
                matchesOnce ? Optional.empty() : Optional.of(numbered.outputs().getLast()),
                left,
                right,
                rightDelta.isPresent(),
                rightDelta.isEmpty() && leftDelta.orElseThrow().appendOnly(),
                leftParts.size() == 1 ? Delta.Form.PHANTOM_FREE : Delta.Form.MAY_HAVE_PHANTOMS));
    }

    // The old left rows that a changed right row may match. More than those would do no harm.
    private static Plan touched(Plan leftInput, Delta rightDelta, List<Expression> conjuncts, Counts left, Derivation derivation)
    {
        Optional<ChangedKeys> keys = ChangedKeys.of(leftInput, rightDelta, conjuncts);
        if (keys.isEmpty()) {
            List<Expression> condition = Expressions.conjuncts(and(Lists.transform(conjuncts, Fallibility::mayHold)));
            Probe probe = derivation.lookups().matching(leftInput, PREVIOUS, condition, rightDelta.plan());
            Assignment copies = Assignment.of("copies", BIGINT, call("count"));
            Plan distinct = RowIdentity.group(probe.rows(), probe.rows().outputs(), ImmutableList.of(copies));
            Plan pairs = new Probe(distinct, probe.conjuncts()).join(rightDelta.plan());
            Plan matched = RowIdentity.group(pairs, append(leftInput.outputs(), copies.column()), ImmutableList.of());
            return left.attach(matched, leftInput.outputs(), copies.column().ref(), copies.column().ref());
        }

        Plan changedKeys = keys.orElseThrow().rows();
        Plan matched = derivation.lookups().matching(leftInput, PREVIOUS, keys.orElseThrow().conjuncts(), changedKeys).join(changedKeys);
        return left.attach(matched, leftInput.outputs(), bigint(1), bigint(1));
    }

    private static Plan blanked(Plan rows, Set<String> kept)
    {
        return new Plan.Project(rows, assignEach(rows.outputs(), column -> kept.contains(column.name()) ? column.ref() : nullOf(column.type())));
    }

    private static Expression both(Column first, Column second)
    {
        return and(notEqual(first.ref(), number(0)), notEqual(second.ref(), number(0)));
    }

    /**
     * The rows whose weight is not zero.
     */
    Delta delta(Plan rows, List<Assignment> columns, Expression weight)
    {
        Assignment weighted = new Assignment(Delta.newWeight(), weight);
        return new Delta(new Plan.Filter(new Plan.Project(rows, append(columns, weighted)), notEqual(weighted.column().ref(), number(0))), appendOnly, form);
    }
}
