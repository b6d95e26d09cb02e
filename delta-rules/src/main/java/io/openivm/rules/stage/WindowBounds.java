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
import io.openivm.rules.derive.KeyRange;
import io.openivm.rules.derive.Lookups;
import io.openivm.rules.derive.Probe;
import io.openivm.rules.derive.RowIdentity;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.spi.Version;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.TryExpression;
import io.trino.sql.tree.WindowFrame;

import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.spi.Version.PREVIOUS;
import static io.openivm.rules.tree.Plans.append;
import static io.openivm.rules.tree.Plans.concat;
import static io.openivm.rules.tree.Sql.NOWHERE;
import static io.openivm.rules.tree.Sql.TRUE;
import static io.openivm.rules.tree.Sql.and;
import static io.openivm.rules.tree.Sql.array;
import static io.openivm.rules.tree.Sql.atMost;
import static io.openivm.rules.tree.Sql.bigint;
import static io.openivm.rules.tree.Sql.call;
import static io.openivm.rules.tree.Sql.coalesce;
import static io.openivm.rules.tree.Sql.filtered;
import static io.openivm.rules.tree.Sql.greater;
import static io.openivm.rules.tree.Sql.isNotNull;
import static io.openivm.rules.tree.Sql.less;
import static io.openivm.rules.tree.Sql.minus;
import static io.openivm.rules.tree.Sql.nullOf;
import static io.openivm.rules.tree.Sql.number;
import static io.openivm.rules.tree.Sql.onlyIf;
import static io.openivm.rules.tree.Sql.plus;
import static io.openivm.rules.tree.Sql.string;
import static java.util.Objects.requireNonNull;

/**
 * For each partition that has changed, the ranges of the sort key that a bounded window has to go over.
 */
final class WindowBounds
{
    // Rows a day apart, with weekends and holidays in between
    private static final double GUESSED_DISTANCE_PER_ROW = 1.5;
    private static final long GUESSED_SLACK = 7;

    /**
     * A NULL bound is no bound.
     */
    record Range(Expression low, Expression high) {}

    /**
     * @param partitions a row for each, which begins with its keys
     * @param written the rows that can see a changed row
     * @param read the rows that those can see
     */
    record Bounds(Plan partitions, Range written, Range read) {}

    private final Plan.Window window;
    private final Reach reach;
    private final Column key;
    private final Plan stored;
    private final Lookups lookups;
    private final boolean prunesByRange;
    private final Plan partitions;
    private final Range changed;

    /**
     * @param stored the partition keys and the sort key of the stored rows
     */
    WindowBounds(Plan.Window window, Reach reach, Delta delta, Plan stored, Lookups lookups, boolean prunesByRange)
    {
        this.window = requireNonNull(window, "window is null");
        this.reach = requireNonNull(reach, "reach is null");
        this.key = reach.key(window);
        this.stored = requireNonNull(stored, "stored is null");
        this.lookups = requireNonNull(lookups, "lookups is null");
        this.prunesByRange = prunesByRange;

        Assignment low = Assignment.of("low", key.type(), call("min", key.ref()));
        Assignment high = Assignment.of("high", key.type(), call("max", key.ref()));
        Assignment ordered = Assignment.of("ordered", SqlType.BOOLEAN, call("bool_and", isNotNull(key.ref())));
        this.partitions = RecomputeRule.affectedKeys(delta.cancelled().plan(), window.partition(), ImmutableList.of(low, high, ordered));
        this.changed = new Range(onlyIf(ordered.column().ref(), low.column().ref()), onlyIf(ordered.column().ref(), high.column().ref()));
    }

    /**
     * @param forReading whether the range to read is needed. Without it, an append at the end of a partition looks no rows up
     */
    Bounds find(boolean forReading)
    {
        if (!reach.isRangeOf(key.type())) {
            Range all = new Range(nullOf(key.type()), nullOf(key.type()));
            return new Bounds(partitions, all, all);
        }
        if (reach.unit() == WindowFrame.Type.RANGE) {
            Range written = new Range(moved(changed.low(), reach.higher(), false), moved(changed.high(), reach.lower(), true));
            return new Bounds(partitions, written, new Range(moved(written.low(), reach.lower(), false), moved(written.high(), reach.higher(), true)));
        }
        long lower = Reach.count(reach.lower());
        long higher = Reach.count(reach.higher());
        if (lower + higher == 0) {
            return new Bounds(partitions, changed, changed);
        }

        // The rows outside the changed range are as they were, so the stored ones can be counted
        long countBelow = forReading ? lower + higher : higher;
        long countAbove = forReading ? lower + higher : lower;
        Expression floor = prunesByRange && countBelow > 0 ? guessBelow(countBelow) : nullOf(key.type());
        Assignment below = nearest("below", "max", countBelow, and(less(key.ref(), changed.low()), coalesce(atMost(floor, key.ref()), TRUE)));
        Assignment above = nearest("above", "min", countAbove, greater(key.ref(), changed.high()));
        List<Assignment> needed = Stream.of(below, above).filter(side -> (side.equals(below) ? countBelow : countAbove) > 0).collect(toImmutableList());

        Range searched = new Range(countBelow > 0 ? floor : changed.high(), countAbove > 0 ? nullOf(key.type()) : changed.low());
        Plan rows = summarize(partitions, searched, TRUE, needed);
        if (prunesByRange && countBelow > 0) {
            rows = completeBelow(rows, below, countBelow);
        }
        Range written = new Range(nth(below, higher, changed.low()), nth(above, lower, changed.high()));
        return new Bounds(rows, written, new Range(nth(below, countBelow, changed.low()), nth(above, countAbove, changed.high())));
    }

    /**
     * Rows of the affected partitions, each joined to the row of its partition. All those in the range are among them.
     */
    Plan join(Plan large, Version version, Plan affected, Range range)
    {
        return lookUp(large, version, affected, range, TRUE, Probe::join);
    }

    // Partitions that have too few rows within the guess are read again, whole
    private Plan completeBelow(Plan rows, Assignment below, long count)
    {
        Expression isShort = and(isNotNull(changed.low()), less(coalesce(call("cardinality", below.column().ref()), bigint(0)), number(count)));
        Assignment all = nearest("below", "max", count, less(key.ref(), changed.low()));
        Plan reread = summarize(rows, new Range(nullOf(key.type()), changed.low()), isShort, ImmutableList.of(all));
        return new Plan.Project(reread, Lists.transform(rows.outputs(), column ->
                new Assignment(column, column.equals(below.column()) ? coalesce(all.column().ref(), column.ref()) : column.ref())));
    }

    private Assignment nearest(String name, String extreme, long count, Expression among)
    {
        return Assignment.of(name, SqlType.arrayOf(key.type()), filtered(call(extreme, key.ref(), number(count)), among));
    }

    private Plan summarize(Plan affected, Range range, Expression condition, List<Assignment> aggregates)
    {
        Plan rows = lookUp(stored, PREVIOUS, affected, range, condition, Probe::outerJoin);
        List<Column> keys = affected.outputs().subList(0, partitions.outputs().size());
        List<Assignment> carried = RowIdentity.carry(affected.outputs().subList(keys.size(), affected.outputs().size()));
        // Looking both ways, a tie at the edge of the written range could use up the count, so values are counted instead
        if (reach.unit() == WindowFrame.Type.GROUPS || (Reach.count(reach.lower()) > 0 && Reach.count(reach.higher()) > 0)) {
            rows = new Plan.Aggregate(rows, append(keys, key), carried);
        }
        return new Plan.Aggregate(rows, keys, concat(carried, aggregates));
    }

    private Plan lookUp(Plan large, Version version, Plan affected, Range range, Expression condition, BiFunction<Probe, Plan, Plan> join)
    {
        List<Column> groupKeys = affected.outputs().subList(0, window.partition().size());
        Function<Plan, Probe> inPartitions = rows -> lookups.inGroups(rows, version, window.partition(), affected, groupKeys, condition);
        if (!prunesByRange || !KeyRange.prunes(large, key)) {
            return join.apply(inPartitions.apply(large), affected);
        }
        KeyRange keys = new KeyRange(key, range.low(), range.high());
        return join.apply(keys.narrow(large, inPartitions), keys.withBounds(affected));
    }

    private Expression guessBelow(long rows)
    {
        long distance = Math.round(rows * GUESSED_DISTANCE_PER_ROW) + GUESSED_SLACK;
        Expression step = key.type().isOneOf("date", "timestamp") ? call("parse_duration", string(distance + "d")) : number(distance);
        return moved(changed.low(), ImmutableList.of(step), false);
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
}
