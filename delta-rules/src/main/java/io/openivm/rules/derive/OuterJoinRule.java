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
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;

import java.util.List;
import java.util.Optional;

import static io.openivm.rules.tree.Plan.OuterJoin.Side.LEFT;
import static io.openivm.rules.tree.Plans.assign;
import static io.openivm.rules.tree.Plans.concat;
import static io.openivm.rules.tree.Plans.identities;
import static io.openivm.rules.tree.Plans.nulls;
import static io.openivm.rules.tree.Plans.unionAll;
import static io.openivm.rules.tree.Sql.bigint;
import static io.openivm.rules.tree.Sql.call;
import static io.openivm.rules.tree.Sql.coalesce;
import static io.openivm.rules.tree.Sql.equal;
import static io.openivm.rules.tree.Sql.ifElse;
import static io.openivm.rules.tree.Sql.minus;
import static io.openivm.rules.tree.Sql.not;
import static io.openivm.rules.tree.Sql.number;
import static io.openivm.rules.tree.Sql.onlyIf;
import static io.openivm.rules.tree.Sql.over;
import static io.openivm.rules.tree.Sql.times;

/**
 * In a left join, a left row yields its matches, or itself padded with NULLs if it has none: see {@link Matches}.
 * A full join is the left join plus the right rows without a match.
 */
public final class OuterJoinRule
{
    private OuterJoinRule() {}

    static Optional<Delta> apply(Plan.OuterJoin join, Derivation derivation)
    {
        return switch (join.preserved()) {
            case LEFT -> Matches.of(join.left(), join.right(), join.conjuncts(), false, derivation).map(matches -> padded(join, matches));
            case BOTH -> derivation.delta(asUnion(join));
            case RIGHT -> throw new IllegalArgumentException("a bound query has no right joins");
        };
    }

    public static Plan asUnion(Plan.OuterJoin fullJoin)
    {
        Column matched = Column.create("matched", SqlType.BOOLEAN);
        Plan unmatched = new Plan.Filter(new Plan.MarkJoin(fullJoin.right(), fullJoin.left(), fullJoin.conjuncts(), matched), not(matched.ref()));
        return unionAll(ImmutableList.of(
                new Plan.OuterJoin(LEFT, fullJoin.left(), fullJoin.right(), fullJoin.conjuncts()),
                new Plan.Project(unmatched, concat(nulls(fullJoin.left().outputs()), identities(fullJoin.right().outputs())))));
    }

    private static Delta padded(Plan.OuterJoin join, Matches matches)
    {
        Matches.Counts left = matches.left();
        Matches.Counts right = matches.right();
        if (!matches.rightChanged()) {
            return matches.delta(matches.pairs(), identities(join.outputs()), left.after().ref());
        }

        List<Expression> leftRow = ImmutableList.of(matches.leftRow().orElseThrow().ref());
        Assignment matchesBefore = Assignment.of("matches_before", SqlType.BIGINT, over(call("sum", right.before().ref()), leftRow));
        Assignment matchesAfter = Assignment.of("matches_after", SqlType.BIGINT, over(call("sum", right.after().ref()), leftRow));
        Assignment nth = Assignment.of("nth", SqlType.BIGINT, over(call("row_number"), leftRow));
        Plan counted = new Plan.Window(matches.pairs(), ImmutableList.of(matches.leftRow().orElseThrow()), ImmutableList.of(matchesBefore, matchesAfter, nth));

        Column isPair = Column.create("is_pair", SqlType.BOOLEAN);
        Expression pairWeight = minus(times(left.after().ref(), orZero(right.after())), times(left.before().ref(), orZero(right.before())));
        Expression paddedWeight = minus(ifNone(matchesAfter.column(), left.after()), ifNone(matchesBefore.column(), left.before()));
        List<Column> rightColumns = join.right().outputs();
        return matches.delta(
                RowIdentity.twice(counted, isPair),
                concat(identities(join.left().outputs()), assign(rightColumns, Lists.transform(rightColumns, column -> onlyIf(isPair.ref(), column.ref())))),
                ifElse(isPair.ref(), pairWeight, ifElse(equal(nth.column().ref(), number(1)), paddedWeight, bigint(0))));
    }

    private static Expression ifNone(Column matches, Column weight)
    {
        return ifElse(equal(orZero(matches), number(0)), weight.ref(), bigint(0));
    }

    private static Expression orZero(Column count)
    {
        return coalesce(count.ref(), bigint(0));
    }
}
