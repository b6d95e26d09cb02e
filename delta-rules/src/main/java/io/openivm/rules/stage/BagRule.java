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
package io.openivm.rules.stage;

import com.google.common.collect.ImmutableList;
import io.openivm.rules.derive.Delta;
import io.openivm.rules.derive.Derivation;
import io.openivm.rules.derive.Estimates;
import io.openivm.rules.derive.RowIdentity;
import io.openivm.rules.derive.RowLimits;
import io.openivm.rules.spi.MaintenancePlan;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;

import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;

import static io.openivm.rules.spi.Version.PREVIOUS;
import static io.openivm.rules.tree.Plans.append;
import static io.openivm.rules.tree.Plans.assign;
import static io.openivm.rules.tree.Plans.concat;
import static io.openivm.rules.tree.Plans.refs;
import static io.openivm.rules.tree.Plans.select;
import static io.openivm.rules.tree.Sql.TRUE;
import static io.openivm.rules.tree.Sql.atMost;
import static io.openivm.rules.tree.Sql.bigint;
import static io.openivm.rules.tree.Sql.call;
import static io.openivm.rules.tree.Sql.greater;
import static io.openivm.rules.tree.Sql.ifElse;
import static io.openivm.rules.tree.Sql.less;
import static io.openivm.rules.tree.Sql.negate;
import static io.openivm.rules.tree.Sql.not;
import static io.openivm.rules.tree.Sql.number;
import static io.openivm.rules.tree.Sql.or;
import static io.openivm.rules.tree.Sql.over;
import static io.openivm.rules.tree.Sql.string;

/**
 * Stores the rows of a stateless plan: {@code R' = R + ΔR}. A row of weight {@code -k} removes k of the stored rows that are identical to it.
 */
record BagRule(Plan definition)
        implements StreamingRule
{
    // Holding this many rows takes about the memory of a rebuild's writers. Beyond this share, a rebuild is not much slower
    private static final long MIN_HELD_ROWS = 400_000;
    private static final long ROWS_PER_HELD_ROW = 16;
    // Grouping this many stored values is quicker than planning how to look some up
    private static final long MAX_REGROUPED_VALUES = 10_000;

    @Override
    public String name()
    {
        return "apply delta";
    }

    @Override
    public List<Column> retained()
    {
        return ImmutableList.of();
    }

    @Override
    public List<Column> keys(Layout layout)
    {
        return layout.columns();
    }

    @Override
    public Optional<Delta> changes(Derivation derivation, Layout layout)
    {
        return derivation.delta(layout.of(definition));
    }

    @Override
    public Optional<Plan> writes(Derivation derivation, Layout layout)
    {
        return changes(derivation, layout).map(delta -> apply(delta, derivation, layout, (rows, _) -> rows));
    }

    @Override
    public Optional<Plan> limitedWrites(Derivation derivation, Layout layout)
    {
        Estimates estimates = derivation.estimates();
        long allowance = Math.max(MIN_HELD_ROWS, estimates.rows(definition) / ROWS_PER_HELD_ROW);
        RowLimits limits = new RowLimits(definition, allowance, estimates);
        return changes(derivation, layout).map(delta -> apply(limits.limit(delta, !delta.appendOnly()), derivation, layout, limits::limitRepeats));
    }

    @Override
    public Optional<Plan> streamedWrites(Derivation derivation, Layout layout)
    {
        return GroupReplacement.writes(definition, derivation, layout);
    }

    private static Plan apply(Delta changes, Derivation derivation, Layout layout, BiFunction<Plan, Expression, Plan> limitRepeats)
    {
        if (changes.appendOnly()) {
            return changes.plan();
        }
        if (derivation.estimates().rows(layout.stored(layout.columns())) * layout.columns().size() <= MAX_REGROUPED_VALUES) {
            return RowDiff.applying(changes, layout);
        }
        Delta delta = changes.consolidated().detached();
        Expression weight = delta.weight().ref();
        Expression removes = less(weight, number(0));
        Plan rows = RowIdentity.numbered(delta.plan());
        Column row = rows.outputs().getLast();
        Plan matched = derivation.lookups()
                .identicalTo(layout.stored(layout.columns()), PREVIOUS, layout.columns(), layout.lookupKeys(), rows, delta.columns(), removes)
                .outerJoin(rows);

        Assignment nth = Assignment.of("nth", SqlType.BIGINT, over(call("row_number"), ImmutableList.of(row.ref())));
        Assignment found = Assignment.of("found", SqlType.BIGINT, over(call("count", layout.storedRow().ref()), ImmutableList.of(row.ref())));
        // Numbering alone holds no rows, so the equal ones that stay are dropped before the others are counted
        Plan numbered = new Plan.Window(select(matched, append(rows.outputs(), layout.storedRow())), ImmutableList.of(row), ImmutableList.of(nth));
        Plan chosen = new Plan.Filter(numbered, or(not(removes), atMost(nth.column().ref(), negate(weight))));
        Plan counted = new Plan.Window(limitRepeats.apply(chosen, greater(nth.column().ref(), number(1))), ImmutableList.of(row), ImmutableList.of(found));
        Expression needed = ifElse(less(found.column().ref(), negate(weight)), missingRow(), TRUE);
        return new Plan.Project(
                new Plan.Filter(counted, needed),
                concat(
                        assign(layout.columns(), refs(delta.columns())),
                        ImmutableList.of(new Assignment(layout.copies(), call("greatest", weight, bigint(0))), Assignment.identity(layout.storedRow()))));
    }

    static Expression missingRow()
    {
        return call("fail", string(MaintenancePlan.MISSING_ROW));
    }
}
