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
import io.openivm.rules.analysis.Fallibility;
import io.openivm.rules.analysis.Uniqueness;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

import static io.openivm.rules.spi.Version.CURRENT;
import static io.openivm.rules.spi.Version.PREVIOUS;
import static io.openivm.rules.tree.Plans.append;
import static io.openivm.rules.tree.Plans.assignEach;
import static io.openivm.rules.tree.Plans.concat;
import static io.openivm.rules.tree.Plans.extend;
import static io.openivm.rules.tree.Plans.identities;
import static io.openivm.rules.tree.Sql.FALSE;
import static io.openivm.rules.tree.Sql.TRUE;
import static io.openivm.rules.tree.Sql.coalesce;
import static io.openivm.rules.tree.Sql.ifElse;
import static io.openivm.rules.tree.Sql.negate;
import static io.openivm.rules.tree.Sql.onlyIf;

/**
 * A left join or {@code EXISTS} in which no left row has two matches, as when the right side is grouped by the key.
 * A left row is then alone exactly when it is in no pair, so nothing has to be counted:
 * <pre>
 * Δ(L ⟕ R) = ΔL ⟕ R' + L ⋈ ΔR - (L ⋈ ΔR with NULL for the right row)
 * </pre>
 */
public final class SingleMatchRule
{
    private final Plan left;
    private final Plan right;
    private final List<Expression> conjuncts;
    private final List<Column> outputs;
    private final Marks marks;
    private final Derivation derivation;
    private final Column matched = Column.create("matched", SqlType.BOOLEAN);
    // Over a right row and whether the left row has it
    private final List<Assignment> added;

    private SingleMatchRule(Plan join, Marks marks, Derivation derivation)
    {
        this.left = join.children().getFirst();
        this.right = join.children().getLast();
        this.conjuncts = join.expressions();
        this.outputs = join.outputs();
        this.marks = marks;
        this.derivation = derivation;
        this.added = join instanceof Plan.MarkJoin exists
                ? ImmutableList.of(new Assignment(exists.mark(), coalesce(matched.ref(), FALSE)))
                : assignEach(right.outputs(), column -> onlyIf(matched.ref(), column.ref()));
    }

    // An old left row meets new right ones, on which a condition must not fail
    public static boolean appliesTo(Plan join)
    {
        return (join instanceof Plan.MarkJoin || (join instanceof Plan.OuterJoin outer && outer.preserved() == Plan.OuterJoin.Side.LEFT))
                && Uniqueness.matchesOnce(join.children().getFirst(), join.children().getLast(), join.expressions())
                && join.expressions().stream().noneMatch(Fallibility::mayFailEvenIfTried);
    }

    static Optional<Delta> apply(Plan join, Marks marks, Derivation derivation)
    {
        return new SingleMatchRule(join, marks, derivation).derive();
    }

    static Delta ofRightRows(Plan join, Delta changes, Marks marks, Derivation derivation)
    {
        return new SingleMatchRule(join, marks, derivation).ofRightRows(changes);
    }

    private Optional<Delta> derive()
    {
        List<Delta> terms = Stream.concat(
                        derivation.delta(left).map(Delta::cancelled).map(this::ofLeftRows).stream(),
                        derivation.delta(right).map(Delta::cancelled).map(this::ofRightRows).stream())
                .toList();
        return terms.isEmpty() ? Optional.empty() : Optional.of(Delta.sum(terms, outputs));
    }

    private Delta ofLeftRows(Delta changes)
    {
        Probe probe = derivation.lookups().matchingWithSources(right, CURRENT, conjuncts, changes.plan());
        Plan pairs = new Probe(extend(probe.rows(), new Assignment(matched, TRUE)), probe.conjuncts()).outerJoin(changes.plan());
        return changes.map(withAdded(pairs, Assignment.identity(changes.weight())), outputs);
    }

    private Delta ofRightRows(Delta changes)
    {
        Plan pairs = derivation.lookups().matchingWithSources(left, PREVIOUS, conjuncts, changes.plan()).join(changes.plan());
        Expression weight = changes.weight().ref();
        Assignment signed = new Assignment(Delta.newWeight(), ifElse(matched.ref(), weight, negate(weight)));
        return new Delta(withAdded(marks.versionsOf(pairs, matched), signed), false, Delta.Form.MAY_HAVE_PHANTOMS);
    }

    private Plan withAdded(Plan rows, Assignment weight)
    {
        return new Plan.Project(rows, append(concat(identities(left.outputs()), added), weight));
    }
}
