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
package io.openivm.rules.aggregate;

import com.google.common.collect.ImmutableList;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Column;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.FunctionCall;
import io.trino.sql.tree.Predicated;

import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.spi.SqlType.BIGINT;
import static io.openivm.rules.spi.SqlType.VARBINARY;
import static io.openivm.rules.tree.Plans.append;
import static io.openivm.rules.tree.Plans.assign;
import static io.openivm.rules.tree.Plans.columnsOf;
import static io.openivm.rules.tree.Plans.concat;
import static io.openivm.rules.tree.Plans.copiesOf;
import static io.openivm.rules.tree.Plans.expressionsOf;
import static io.openivm.rules.tree.Plans.refs;
import static io.openivm.rules.tree.Sql.TRUE;
import static io.openivm.rules.tree.Sql.and;
import static io.openivm.rules.tree.Sql.bigint;
import static io.openivm.rules.tree.Sql.call;
import static io.openivm.rules.tree.Sql.cast;
import static io.openivm.rules.tree.Sql.coalesce;
import static io.openivm.rules.tree.Sql.filtered;
import static io.openivm.rules.tree.Sql.greater;
import static io.openivm.rules.tree.Sql.identityOf;
import static io.openivm.rules.tree.Sql.ifElse;
import static io.openivm.rules.tree.Sql.isNotNull;
import static io.openivm.rules.tree.Sql.isNull;
import static io.openivm.rules.tree.Sql.less;
import static io.openivm.rules.tree.Sql.notDistinct;
import static io.openivm.rules.tree.Sql.notEqual;
import static io.openivm.rules.tree.Sql.number;
import static io.openivm.rules.tree.Sql.or;
import static io.openivm.rules.tree.Sql.plus;

/**
 * Running state of a group, which can take in the group's signed rows without seeing its other rows.
 */
public sealed interface Accumulator
{
    /**
     * The aggregates that give the state of a bag of rows.
     */
    List<Assignment> ofRows();

    /**
     * The aggregates that summarize signed rows.
     */
    List<Assignment> ofChanges(Expression weight);

    /**
     * The new state from the old, which is all NULL for a new group, and from the summary.
     */
    List<Expression> merge(List<Expression> state, List<Expression> summary);

    /**
     * When the new state cannot be trusted, so that the group must be read again. It never holds if no row was removed.
     */
    default Optional<Expression> isLost(List<Expression> merged, List<Expression> summary)
    {
        return Optional.empty();
    }

    default boolean isLinear()
    {
        return this instanceof Linear;
    }

    /**
     * Removing a row is just adding its negation, so the state is never lost, and the summary alone tells whether it changes.
     */
    sealed interface Linear
            extends Accumulator
    {
        default Expression changesState(List<Expression> summary)
        {
            // The encoded forms of zero are NULL
            return isNotNull(summary.getFirst());
        }
    }

    record Count(Column count, Expression filter)
            implements Linear
    {
        @Override
        public Expression changesState(List<Expression> summary)
        {
            return notEqual(summary.getFirst(), bigint(0));
        }

        @Override
        public List<Assignment> ofRows()
        {
            // Counting the values spares Trino a mask
            if (filter instanceof Predicated test && filter.equals(isNotNull(test.getValue()))) {
                return ImmutableList.of(new Assignment(count, call("count", test.getValue())));
            }
            return ImmutableList.of(new Assignment(count, where(call("count"), filter)));
        }

        @Override
        public List<Assignment> ofChanges(Expression weight)
        {
            return ImmutableList.of(new Assignment(count.copy(), where(call("sum", weight), filter)));
        }

        @Override
        public List<Expression> merge(List<Expression> state, List<Expression> summary)
        {
            return ImmutableList.of(plus(coalesce(state.getFirst(), bigint(0)), coalesce(summary.getFirst(), bigint(0))));
        }
    }

    /**
     * The exact sum of one factor, or of the product of two. It cannot overflow or drift.
     */
    record Sum(Column sum, List<Expression> factors, Expression filter)
            implements Linear
    {
        @Override
        public List<Assignment> ofRows()
        {
            return ImmutableList.of(new Assignment(sum, weighted(bigint(1))));
        }

        @Override
        public List<Assignment> ofChanges(Expression weight)
        {
            return ImmutableList.of(new Assignment(sum.copy(), weighted(weight)));
        }

        private Expression weighted(Expression weight)
        {
            return where(call(factors.size() == 1 ? "$ivm_sum" : "$ivm_sum_product", append(factors, weight)), filter);
        }

        @Override
        public List<Expression> merge(List<Expression> state, List<Expression> summary)
        {
            return ImmutableList.of(call("$ivm_add", state.getFirst(), summary.getFirst()));
        }
    }

    /**
     * How many rows have each value of an integer or a double.
     */
    record ValueCounts(Column counts, Expression value, Expression filter)
            implements Linear
    {
        @Override
        public List<Assignment> ofRows()
        {
            return ImmutableList.of(new Assignment(counts, where(call("$ivm_value_counts", value, bigint(1)), filter)));
        }

        @Override
        public List<Assignment> ofChanges(Expression weight)
        {
            return ImmutableList.of(new Assignment(counts.copy(), where(call("$ivm_value_counts", value, weight), filter)));
        }

        @Override
        public List<Expression> merge(List<Expression> state, List<Expression> summary)
        {
            return ImmutableList.of(call("$ivm_add_counts", state.getFirst(), summary.getFirst()));
        }
    }

    /**
     * The least or greatest key, and perhaps a value from a row that has it. It is lost when a removed row is as extreme.
     */
    record Extreme(boolean least, Assignment key, Optional<Assignment> value, Expression filter)
            implements Accumulator
    {
        @Override
        public List<Assignment> ofRows()
        {
            return extremeOf(filter);
        }

        @Override
        public List<Assignment> ofChanges(Expression weight)
        {
            List<Assignment> added = extremeOf(and(filter, greater(weight, number(0))));
            Assignment removed = extremeOf(and(filter, less(weight, number(0)))).getFirst();
            return append(added, removed).stream()
                    .map(assignment -> new Assignment(assignment.column().copy(), assignment.expression()))
                    .collect(toImmutableList());
        }

        private List<Assignment> extremeOf(Expression rows)
        {
            Assignment extreme = new Assignment(key.column(), where(call(least ? "min" : "max", key.expression()), rows));
            return value
                    .map(carried -> new Assignment(carried.column(), where(call(least ? "min_by" : "max_by", carried.expression(), key.expression()), rows)))
                    .map(carried -> ImmutableList.of(extreme, carried))
                    .orElse(ImmutableList.of(extreme));
        }

        @Override
        public List<Expression> merge(List<Expression> state, List<Expression> summary)
        {
            Expression keep = or(isNull(summary.getFirst()), isAsExtreme(state.getFirst(), summary.getFirst()));
            return IntStream.range(0, state.size())
                    .mapToObj(i -> ifElse(keep, state.get(i), summary.get(i)))
                    .collect(toImmutableList());
        }

        @Override
        public Optional<Expression> isLost(List<Expression> merged, List<Expression> summary)
        {
            return Optional.of(isAsExtreme(summary.getLast(), merged.getFirst()));
        }

        // Through least and greatest, which order NaN as min and max do
        private Expression isAsExtreme(Expression candidate, Expression other)
        {
            return and(isNotNull(candidate), notDistinct(call(least ? "least" : "greatest", candidate, other), candidate));
        }
    }

    /**
     * A group's key, where equal keys can be told apart, as instants in different zones can. The bounds are of the identities
     * of all keys seen. While they coincide, every row has the stored key; otherwise a removal may have taken the last such row.
     */
    record Representative(List<Assignment> keys, Column lowest, Column highest)
            implements Accumulator
    {
        static Representative of(List<Column> keys)
        {
            return new Representative(assign(copiesOf(keys), refs(keys)), Column.create("lowest_key", VARBINARY), Column.create("highest_key", VARBINARY));
        }

        @Override
        public List<Assignment> ofRows()
        {
            Expression identity = identityOf(expressionsOf(keys));
            return concat(
                    ImmutableList.of(new Assignment(lowest, call("min", identity)), new Assignment(highest, call("max", identity))),
                    keys.stream().map(key -> new Assignment(key.column(), call("any_value", key.expression()))).collect(toImmutableList()));
        }

        @Override
        public List<Assignment> ofChanges(Expression weight)
        {
            return append(assign(copiesOf(columnsOf(ofRows())), expressionsOf(ofRows())), Assignment.of("least_weight", BIGINT, call("min", weight)));
        }

        @Override
        public List<Expression> merge(List<Expression> state, List<Expression> summary)
        {
            Expression isNew = isNull(state.getFirst());
            return IntStream.range(0, state.size())
                    .mapToObj(i -> ifElse(isNew, summary.get(i), i < 2 ? call(i == 0 ? "least" : "greatest", state.get(i), summary.get(i)) : state.get(i)))
                    .collect(toImmutableList());
        }

        @Override
        public Optional<Expression> isLost(List<Expression> merged, List<Expression> summary)
        {
            return Optional.of(and(less(summary.getLast(), number(0)), notEqual(merged.get(0), merged.get(1))));
        }
    }

    /**
     * A summary that can take in rows but not give them back. A digest is lost with any of its rows, and a HyperLogLog only with
     * one that may have set a register.
     *
     * @param function gives the sketch of some rows
     * @param counted holds for the rows that it takes in
     */
    record Sketch(Column sketch, FunctionCall function, Expression counted)
            implements Accumulator
    {
        /**
         * Whether a value counts once, however many rows have it.
         */
        public boolean isOfSet()
        {
            return !sketch.type().isOneOf("tdigest", "qdigest");
        }

        @Override
        public List<Assignment> ofRows()
        {
            return ImmutableList.of(new Assignment(sketch, function));
        }

        /**
         * Unless it is of a set, the weights must be 1 and -1.
         */
        @Override
        public List<Assignment> ofChanges(Expression weight)
        {
            Expression isRemoved = less(weight, number(0));
            return ImmutableList.of(
                    new Assignment(sketch.copy(), filtered(function, greater(weight, number(0)))),
                    isOfSet()
                            ? Assignment.of("removed", sketch.type(), filtered(function, isRemoved))
                            : Assignment.of("removed", BIGINT, filtered(call("count"), and(counted, isRemoved))));
        }

        @Override
        public List<Expression> merge(List<Expression> state, List<Expression> summary)
        {
            String merge = "$ivm_merge_" + (isOfSet() ? "hll" : sketch.type().baseName());
            return ImmutableList.of(cast(call(merge, cast(state.getFirst(), VARBINARY), cast(summary.getFirst(), VARBINARY)), sketch.type()));
        }

        @Override
        public Optional<Expression> isLost(List<Expression> merged, List<Expression> summary)
        {
            return Optional.of(isOfSet()
                    ? call("$ivm_hll_depends_on", cast(merged.getFirst(), VARBINARY), cast(summary.getLast(), VARBINARY))
                    : greater(summary.getLast(), number(0)));
        }
    }

    private static FunctionCall where(FunctionCall call, Expression filter)
    {
        return filter.equals(TRUE) ? call : filtered(call, filter);
    }
}
