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
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Plan;
import io.openivm.rules.tree.Sql;
import io.trino.sql.tree.Expression;

import java.util.List;
import java.util.Optional;

import static io.openivm.rules.spi.Version.CURRENT;
import static io.openivm.rules.tree.Plans.refs;
import static io.openivm.rules.tree.Plans.zip;
import static io.openivm.rules.tree.Sql.call;
import static java.lang.Math.max;

/**
 * {@code EXISTS} on keys alone, where only the right side has changed. A left row changes its mark when its key gains a first match or loses the last:
 * <pre>
 * Δ(L ⋉ R) = L ⋈ Δdistinct(R)
 * </pre>
 * This looks all changed keys up in the right side, and few in the left. {@link Matches} does it the other way round, in a longer plan.
 */
final class FlippedKeysRule
{
    private static final long SMALL_RIGHT_ROWS = 500_000;

    private FlippedKeysRule() {}

    static boolean appliesTo(Plan.MarkJoin join, Derivation derivation)
    {
        List<Column> keys = join.right().outputs();
        Estimates estimates = derivation.estimates();
        return !keys.isEmpty()
                && keys.stream().allMatch(key -> key.type().groupsExactly())
                && SingleMatchRule.appliesTo(withDistinctRight(join))
                && estimates.rows(join.right()) <= max(SMALL_RIGHT_ROWS, estimates.rows(join.left()))
                && derivation.delta(join.left()).isEmpty();
    }

    static Optional<Delta> apply(Plan.MarkJoin join, Marks marks, Derivation derivation)
    {
        return derivation.delta(join.right())
                .map(changes -> SingleMatchRule.ofRightRows(withDistinctRight(join), flipped(join.right(), changes, derivation), marks, derivation))
                .map(delta -> delta.withForm(Delta.Form.PHANTOM_FREE));
    }

    // A key with a NULL is not found, and so may seem to flip, but no left row matches it either
    private static Delta flipped(Plan right, Delta rightChanges, Derivation derivation)
    {
        Delta changes = rightChanges.consolidated().detached();
        List<Expression> sameKeys = zip(refs(right.outputs()), refs(changes.columns()), Sql::equal);
        Plan matched = derivation.lookups().matching(right, CURRENT, sameKeys, changes.plan()).outerJoin(changes.plan());
        return DistinctRule.fromCopies(right.outputs(), changes, matched, call("count", right.outputs().getFirst().ref()));
    }

    private static Plan withDistinctRight(Plan.MarkJoin join)
    {
        return join.withChildren(ImmutableList.of(join.left(), new Plan.Aggregate(join.right(), join.right().outputs(), ImmutableList.of())));
    }
}
