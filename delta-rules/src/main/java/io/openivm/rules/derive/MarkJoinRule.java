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
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;

import java.util.List;
import java.util.Optional;

import static io.openivm.rules.tree.Plans.append;
import static io.openivm.rules.tree.Plans.assignEach;
import static io.openivm.rules.tree.Plans.concat;
import static io.openivm.rules.tree.Plans.identities;
import static io.openivm.rules.tree.Sql.bigint;
import static io.openivm.rules.tree.Sql.call;
import static io.openivm.rules.tree.Sql.coalesce;
import static io.openivm.rules.tree.Sql.equal;
import static io.openivm.rules.tree.Sql.greater;
import static io.openivm.rules.tree.Sql.ifElse;
import static io.openivm.rules.tree.Sql.minus;
import static io.openivm.rules.tree.Sql.number;

/**
 * {@code EXISTS} and {@code IN}. A left row yields itself, marked by whether it has any match: see {@link Matches}.
 */
final class MarkJoinRule
{
    private MarkJoinRule() {}

    static Optional<Delta> apply(Plan.MarkJoin join, Marks marks, Derivation derivation)
    {
        return Matches.of(join.left(), join.right(), join.conjuncts(), true, derivation).map(matches -> marked(join, matches, marks));
    }

    private static Delta marked(Plan.MarkJoin join, Matches matches, Marks marks)
    {
        Matches.Counts left = matches.left();
        Matches.Counts right = matches.right();
        List<Column> columns = join.left().outputs();
        List<Assignment> totals = concat(RowIdentity.carry(concat(columns, left.columns())), assignEach(right.columns(), count -> call("sum", count.ref())));
        Plan counted = matches.leftRow().<Plan>map(row -> new Plan.Aggregate(matches.pairs(), ImmutableList.of(row), totals)).orElse(matches.pairs());
        Expression hadMatch = greater(coalesce(right.before().ref(), bigint(0)), number(0));
        Expression hasMatch = greater(coalesce(right.after().ref(), bigint(0)), number(0));
        if (!matches.rightChanged()) {
            return matches.delta(counted, append(identities(columns), new Assignment(join.mark(), hasMatch)), left.after().ref());
        }
        Expression mark = join.mark().ref();
        Expression weight = minus(ifElse(equal(mark, hasMatch), left.after().ref(), bigint(0)), ifElse(equal(mark, hadMatch), left.before().ref(), bigint(0)));
        return matches.delta(marks.versionsOf(counted, join.mark()), identities(join.outputs()), weight);
    }
}
