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
import com.google.common.collect.ImmutableSet;
import io.openivm.rules.analysis.Ambiguity;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.FrameBound;
import io.trino.sql.tree.FunctionCall;
import io.trino.sql.tree.IntervalLiteral;
import io.trino.sql.tree.LongLiteral;
import io.trino.sql.tree.SortItem;
import io.trino.sql.tree.WindowFrame;
import io.trino.sql.tree.WindowSpecification;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.tree.Plans.append;
import static io.openivm.rules.tree.Plans.concat;
import static io.openivm.rules.tree.Sql.argumentsOf;
import static io.openivm.rules.tree.Sql.number;
import static io.trino.sql.tree.WindowFrame.Type.RANGE;
import static io.trino.sql.tree.WindowFrame.Type.ROWS;
import static java.lang.Integer.parseInt;

/**
 * How far the functions of a window look from a row, towards lower and towards higher values of their first sort key.
 *
 * @param lower the offsets that they look down by: counts of rows or of peer groups, or distances for {@code RANGE}
 */
record Reach(SortItem order, WindowFrame.Type unit, List<Expression> lower, List<Expression> higher)
{
    // The most values that min(x, n) keeps
    private static final long MAX_ROWS = 10_000;
    private static final Pattern DECIMAL = Pattern.compile("decimal\\((\\d+), ?(\\d+)\\)");
    private static final int MAX_DIGITS = 38;
    private static final int BIGINT_DIGITS = 19;
    private static final int KEPT_SCALE = 6;
    private static final long TYPICAL_RANGE_ROWS = 30;
    private static final Set<String> RANKINGS = ImmutableSet.of("row_number", "rank", "dense_rank", "percent_rank", "cume_dist", "ntile");

    /**
     * Empty if some function can see arbitrarily far, or if they disagree on the order.
     */
    static Optional<Reach> of(Plan.Window window)
    {
        List<Reach> reaches = window.expressions().stream().flatMap(function -> of(function).stream()).collect(toImmutableList());
        if (reaches.size() < window.functions().size() || reaches.stream().map(reach -> ImmutableList.of(reach.order(), reach.unit())).distinct().count() > 1) {
            return Optional.empty();
        }
        Reach reach = new Reach(
                reaches.getFirst().order(),
                reaches.getFirst().unit(),
                reaches.stream().flatMap(part -> part.lower().stream()).distinct().collect(toImmutableList()),
                reaches.stream().flatMap(part -> part.higher().stream()).distinct().collect(toImmutableList()));
        boolean isNear = reach.unit() == RANGE || count(reach.lower()) + count(reach.higher()) <= MAX_ROWS;
        return Optional.of(reach).filter(_ -> isNear && !reach.key(window).type().hasLooseEquality());
    }

    private static Optional<Reach> of(Expression function)
    {
        if (!(function instanceof FunctionCall call && call.getWindow().orElseThrow() instanceof WindowSpecification window) || window.getOrderBy().isEmpty()) {
            return Optional.empty();
        }
        String name = call.getName().toString();
        SortItem order = window.getOrderBy().orElseThrow().getSortItems().getFirst();
        List<Expression> preceding = new ArrayList<>();
        List<Expression> following = new ArrayList<>();
        WindowFrame.Type unit = window.getFrame().map(WindowFrame::getType).orElse(ROWS);
        if (name.equals("lag") || name.equals("lead")) {
            if (call.getNullTreatment().equals(Optional.of(FunctionCall.NullTreatment.IGNORE))) {
                return Optional.empty();
            }
            (name.equals("lag") ? preceding : following).add(call.getArguments().size() > 1 ? argumentsOf(call).get(1) : number(1));
        }
        else {
            // Where the frame takes whole peer groups, no order can be imposed on ties
            if (RANKINGS.contains(name) || window.getFrame().isEmpty() || (unit != ROWS && !Ambiguity.isOrderFree(call))) {
                return Optional.empty();
            }
            WindowFrame frame = window.getFrame().orElseThrow();
            for (FrameBound bound : append(frame.getEnd().stream().toList(), frame.getStart())) {
                switch (bound.getType()) {
                    case PRECEDING -> preceding.add(bound.getValue().orElseThrow());
                    case FOLLOWING -> following.add(bound.getValue().orElseThrow());
                    case CURRENT_ROW -> {}
                    case UNBOUNDED_PRECEDING, UNBOUNDED_FOLLOWING -> {
                        return Optional.empty();
                    }
                }
            }
        }
        if (!concat(preceding, following).stream().allMatch(offset -> isFixed(offset, unit))) {
            return Optional.empty();
        }
        boolean ascending = order.getOrdering() == SortItem.Ordering.ASCENDING;
        return Optional.of(new Reach(order, unit, ascending ? preceding : following, ascending ? following : preceding));
    }

    // Adding months cannot be undone by subtracting them
    private static boolean isFixed(Expression offset, WindowFrame.Type unit)
    {
        if (offset instanceof LongLiteral count) {
            return count.getParsedValue() >= 0 && (unit == RANGE || count.getParsedValue() <= MAX_ROWS);
        }
        return offset instanceof IntervalLiteral && !offset.toString().matches(".*(YEAR|MONTH).*");
    }

    /**
     * How many rows a frame spans, which for a range of values is a guess.
     */
    long typicalRows()
    {
        return unit == RANGE ? TYPICAL_RANGE_ROWS : count(lower) + count(higher);
    }

    /**
     * Whether a row's results depend only on a count of the rows before it.
     */
    boolean looksOnlyBack()
    {
        return unit == ROWS && count(order.getOrdering() == SortItem.Ordering.ASCENDING ? higher : lower) == 0;
    }

    static long count(List<Expression> offsets)
    {
        return offsets.stream().mapToLong(offset -> ((LongLiteral) offset).getParsedValue()).max().orElse(0);
    }

    Column key(Plan.Window window)
    {
        return window.input().outputs().stream().filter(column -> column.ref().equals(order.getSortKey())).findFirst().orElseThrow();
    }

    /**
     * Whether the rows within reach of a value of the key are one range around it. If not, a change reaches its whole partition.
     */
    boolean isRangeOf(SqlType key)
    {
        // A number may be NaN, which sorts but does not compare
        if (key.isOneOf("number", "unknown")) {
            return false;
        }
        boolean addsDistances = unit == RANGE && !(lower.isEmpty() && higher.isEmpty());
        // A time of day wraps around at midnight
        return !addsDistances || !(key.isOneOf("time") || losesDigits(key));
    }

    // Where a sum with a bigint would need more digits than a decimal has, Trino drops those past the sixth of its fraction
    private static boolean losesDigits(SqlType type)
    {
        Matcher decimal = DECIMAL.matcher(type.text());
        if (!decimal.matches()) {
            return false;
        }
        int scale = parseInt(decimal.group(2));
        int wholeDigits = Math.max(parseInt(decimal.group(1)) - scale, BIGINT_DIGITS);
        // A bound is moved twice
        return scale > KEPT_SCALE && wholeDigits + scale + 2 > MAX_DIGITS;
    }

    boolean nullsAreLowest()
    {
        return (order.getNullOrdering() == SortItem.NullOrdering.FIRST) == (order.getOrdering() == SortItem.Ordering.ASCENDING);
    }
}
