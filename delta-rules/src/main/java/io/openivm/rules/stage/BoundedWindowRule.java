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
import com.google.common.collect.Lists;
import io.openivm.rules.derive.Delta;
import io.openivm.rules.derive.Derivation;
import io.openivm.rules.derive.Lookups;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.FunctionCall;
import io.trino.sql.tree.SortItem;
import io.trino.sql.tree.TryExpression;
import io.trino.sql.tree.WindowFrame;
import io.trino.sql.tree.WindowSpecification;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.spi.Version.CURRENT;
import static io.openivm.rules.spi.Version.PREVIOUS;
import static io.openivm.rules.tree.Plans.append;
import static io.openivm.rules.tree.Plans.assign;
import static io.openivm.rules.tree.Plans.columnsOf;
import static io.openivm.rules.tree.Plans.concat;
import static io.openivm.rules.tree.Plans.identities;
import static io.openivm.rules.tree.Plans.refs;
import static io.openivm.rules.tree.Sql.NOWHERE;
import static io.openivm.rules.tree.Sql.TRUE;
import static io.openivm.rules.tree.Sql.and;
import static io.openivm.rules.tree.Sql.array;
import static io.openivm.rules.tree.Sql.ascending;
import static io.openivm.rules.tree.Sql.atMost;
import static io.openivm.rules.tree.Sql.call;
import static io.openivm.rules.tree.Sql.coalesce;
import static io.openivm.rules.tree.Sql.filtered;
import static io.openivm.rules.tree.Sql.greater;
import static io.openivm.rules.tree.Sql.identityOf;
import static io.openivm.rules.tree.Sql.ifElse;
import static io.openivm.rules.tree.Sql.isNotNull;
import static io.openivm.rules.tree.Sql.isNull;
import static io.openivm.rules.tree.Sql.less;
import static io.openivm.rules.tree.Sql.minus;
import static io.openivm.rules.tree.Sql.nullOf;
import static io.openivm.rules.tree.Sql.number;
import static io.openivm.rules.tree.Sql.onlyIf;
import static io.openivm.rules.tree.Sql.over;
import static io.openivm.rules.tree.Sql.plus;
import static io.openivm.rules.tree.Sql.windowOf;

/**
 * {@link RecomputeRule} for bounded frames, {@code lag} and {@code lead}, narrowed within each partition. Only the rows that can
 * see a changed row are recomputed, from the rows that those can see. Both are ranges of the sort key around the changed rows.
 * Ties are ordered by the rows' identity, so that rows computed at different times agree on one order.
 */
final class BoundedWindowRule
        implements StageRule
{
    // A NULL bound is no bound
    private record Range(Expression low, Expression high) {}

    private final Plan.Window window;
    private final Reach reach;
    private final Column key;

    BoundedWindowRule(Plan.Window window, Reach reach)
    {
        this.window = reach.unit() == WindowFrame.Type.ROWS ? withoutTies(window) : window;
        this.reach = reach;
        this.key = reach.key(window);
    }

    @Override
    public String name()
    {
        return "recompute rows within reach";
    }

    @Override
    public Plan definition()
    {
        return window;
    }

    @Override
    public List<Column> retained()
    {
        return Stream.concat(window.partition().stream(), Stream.of(key)).distinct().collect(toImmutableList());
    }

    @Override
    public List<Column> keys(Layout layout)
    {
        return window.partition();
    }

    @Override
    public Optional<Plan> writes(Derivation derivation, Layout layout)
    {
        return derivation.delta(window.input()).map(delta -> {
            Lookups lookups = derivation.lookups();
            Plan bounds = new Plan.Shared("reach", bounds(delta, lookups, layout));
            int keyCount = window.partition().size();
            List<Column> groupKeys = bounds.outputs().subList(0, keyCount);
            List<Expression> limits = refs(bounds.outputs().subList(keyCount, keyCount + 4));
            Expression isWritten = contains(new Range(limits.get(0), limits.get(1)));
            Expression isRead = contains(new Range(limits.get(2), limits.get(3)));

            Plan input = new Plan.Filter(lookups.inGroups(window.input(), CURRENT, window.partition(), bounds, groupKeys, TRUE).join(bounds), isRead);
            Assignment written = Assignment.of("written", SqlType.BOOLEAN, isWritten);
            Plan recomputed = window.withInput(new Plan.Project(input, append(identities(window.input().outputs()), written)));
            Plan stored = lookups.inGroups(layout.stored(layout.columns()), PREVIOUS, window.partition(), bounds, groupKeys, TRUE).join(bounds);
            return RowDiff.between(new Plan.Filter(recomputed, written.column().ref()), new Plan.Filter(stored, isWritten), layout);
        });
    }

    // For each affected partition: its keys, the range to write, and the range to read
    private Plan bounds(Delta delta, Lookups lookups, Layout layout)
    {
        Assignment low = Assignment.of("low", key.type(), call("min", key.ref()));
        Assignment high = Assignment.of("high", key.type(), call("max", key.ref()));
        Assignment ordered = Assignment.of("ordered", SqlType.BOOLEAN, call("bool_and", isNotNull(key.ref())));
        Plan rows = RecomputeRule.affectedKeys(delta.cancelled().plan(), window.partition(), ImmutableList.of(low, high, ordered));
        List<Column> groupKeys = rows.outputs().subList(0, window.partition().size());
        Range changed = new Range(onlyIf(ordered.column().ref(), low.column().ref()), onlyIf(ordered.column().ref(), high.column().ref()));

        Range written;
        Range read;
        long lower = reach.unit() == WindowFrame.Type.RANGE ? 0 : Reach.count(reach.lower());
        long higher = reach.unit() == WindowFrame.Type.RANGE ? 0 : Reach.count(reach.higher());
        if (!reach.isRangeOf(key.type())) {
            written = new Range(nullOf(key.type()), nullOf(key.type()));
            read = written;
        }
        else if (reach.unit() == WindowFrame.Type.RANGE) {
            written = new Range(moved(changed.low(), reach.higher(), false), moved(changed.high(), reach.lower(), true));
            read = new Range(moved(written.low(), reach.lower(), false), moved(written.high(), reach.higher(), true));
        }
        else if (lower + higher == 0) {
            written = changed;
            read = changed;
        }
        else {
            // The rows outside the changed range are as they were, so the stored ones can be counted.
            // Looking both ways, a tie at the edge of the written range could use up the count, so values are counted instead.
            boolean countValues = reach.unit() == WindowFrame.Type.GROUPS || (lower > 0 && higher > 0);
            Plan stored = lookups.inGroups(layout.stored(retained()), PREVIOUS, window.partition(), rows, groupKeys, TRUE).outerJoin(rows);
            if (countValues) {
                stored = new Plan.Aggregate(stored, append(rows.outputs(), key), ImmutableList.of());
            }
            SqlType keys = SqlType.arrayOf(key.type());
            Assignment below = Assignment.of("below", keys, filtered(call("max", key.ref(), number(lower + higher)), less(key.ref(), changed.low())));
            Assignment above = Assignment.of("above", keys, filtered(call("min", key.ref(), number(lower + higher)), greater(key.ref(), changed.high())));
            rows = new Plan.Aggregate(stored, rows.outputs(), ImmutableList.of(below, above));
            written = new Range(nth(below, higher, changed.low()), nth(above, lower, changed.high()));
            read = new Range(nth(below, lower + higher, changed.low()), nth(above, lower + higher, changed.high()));
        }
        return new Plan.Project(rows, concat(identities(groupKeys), ImmutableList.of(
                Assignment.of("write_from", key.type(), written.low()),
                Assignment.of("write_to", key.type(), written.high()),
                Assignment.of("read_from", key.type(), read.low()),
                Assignment.of("read_to", key.type(), read.high()))));
    }

    private static Expression nth(Assignment values, long n, Expression edge)
    {
        return n == 0 ? edge : call("element_at", values.column().ref(), number(n));
    }

    // A step past the end of the type, whether it fails or wraps around, leaves no bound
    private static Expression moved(Expression edge, List<Expression> distances, boolean up)
    {
        if (distances.isEmpty()) {
            return edge;
        }
        Expression distance = call("array_max", array(distances));
        Expression moved = new TryExpression(NOWHERE, up ? plus(edge, distance) : minus(edge, distance));
        return onlyIf(up ? atMost(edge, moved) : atMost(moved, edge), moved);
    }

    private Expression contains(Range range)
    {
        return ifElse(
                isNull(key.ref()),
                isNull(reach.nullsAreLowest() ? range.low() : range.high()),
                and(coalesce(atMost(range.low(), key.ref()), TRUE), coalesce(atMost(key.ref(), range.high()), TRUE)));
    }

    private static Plan.Window withoutTies(Plan.Window window)
    {
        SortItem last = ascending(identityOf(refs(window.input().outputs())));
        List<Expression> functions = Lists.transform(window.expressions(), function -> {
            FunctionCall call = (FunctionCall) function;
            WindowSpecification specification = windowOf(call);
            return over(call, specification.getPartitionBy(), append(specification.getOrderBy().orElseThrow().getSortItems(), last), specification.getFrame());
        });
        return new Plan.Window(window.input(), window.partition(), assign(columnsOf(window.functions()), functions));
    }
}
