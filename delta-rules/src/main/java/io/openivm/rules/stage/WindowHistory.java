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
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.SortItem;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;

import static io.openivm.rules.tree.Plans.concat;
import static io.openivm.rules.tree.Plans.refs;
import static io.openivm.rules.tree.Sql.NOWHERE;
import static io.openivm.rules.tree.Sql.ascending;
import static io.openivm.rules.tree.Sql.atMost;
import static io.openivm.rules.tree.Sql.coalesce;
import static io.openivm.rules.tree.Sql.greater;
import static io.openivm.rules.tree.Sql.isNotNull;
import static io.openivm.rules.tree.Sql.less;
import static io.openivm.rules.tree.Sql.not;
import static io.openivm.rules.tree.Sql.number;
import static io.openivm.rules.tree.Sql.or;
import static io.openivm.rules.tree.Sql.over;

/**
 * For functions that only look back: the rows before a partition's first change keep their results, and the last few of them
 * stand for all.
 *
 * @param order the sort keys that tell which rows are the last
 * @param ranking whether rows that tie with the last needed one are needed too
 */
record WindowHistory(List<SortItem> order, Plan.TopN.Ranking ranking, long neededRows, Continuation continuation)
{
    // The engine's heap of more rows than this costs several times what sorting all of them does
    private static final long MAX_HEAP_ROWS = 8;

    interface Continuation
    {
        /**
         * The window's outputs for the rows that follow the kept ones.
         *
         * @param stored what a kept row has stored for a function
         */
        Plan of(Plan.Window window, Expression isKept, Function<Column, Expression> stored);
    }

    /**
     * Whether {@code <} agrees with the order that the type is sorted in.
     */
    static boolean comparesAsItSorts(SqlType type)
    {
        return !type.isNested() && !type.isOneOf("double", "real", "number", "variant", "unknown");
    }

    SortItem firstKey(UnaryOperator<Expression> inChangedRow)
    {
        SortItem first = order.getFirst();
        return new SortItem(NOWHERE, inChangedRow.apply(first.getSortKey()), first.getOrdering(), first.getNullOrdering());
    }

    /**
     * Whether a stored row sorts before a changed one by the first key alone. Never NULL.
     */
    Expression isBefore(UnaryOperator<Expression> inChangedRow)
    {
        SortItem first = order.getFirst();
        Expression stored = first.getSortKey();
        Expression changed = inChangedRow.apply(stored);
        return coalesce(
                first.getOrdering() == SortItem.Ordering.ASCENDING ? less(stored, changed) : greater(stored, changed),
                first.getNullOrdering() == SortItem.NullOrdering.FIRST ? isNotNull(changed) : isNotNull(stored));
    }

    /**
     * The rows, less the kept ones that are not needed.
     *
     * @param apart columns that differ between any two rows that are not kept, and are NULL in the others
     */
    Plan withoutOldRows(Plan rows, List<Column> partition, Expression isKept, List<Column> apart)
    {
        List<SortItem> latestFirst = Lists.transform(order, WindowHistory::reversed);
        Column recency = Column.create("recency", SqlType.BIGINT);
        if (neededRows <= MAX_HEAP_ROWS) {
            // Every other row is a partition of its own here, and so passes
            return new Plan.TopN(rows, concat(partition, apart), latestFirst, ranking, neededRows, recency);
        }
        List<SortItem> keptFirst = concat(ImmutableList.of(reversed(ascending(isKept))), latestFirst);
        Expression rank = over(ranking.function(), refs(partition), keptFirst, Optional.empty());
        Plan ranked = new Plan.Window(rows, partition, ImmutableList.of(new Assignment(recency, rank)));
        return new Plan.Filter(ranked, or(not(isKept), atMost(recency.ref(), number(neededRows))));
    }

    private static SortItem reversed(SortItem item)
    {
        return new SortItem(
                NOWHERE,
                item.getSortKey(),
                item.getOrdering() == SortItem.Ordering.ASCENDING ? SortItem.Ordering.DESCENDING : SortItem.Ordering.ASCENDING,
                item.getNullOrdering() == SortItem.NullOrdering.FIRST ? SortItem.NullOrdering.LAST : SortItem.NullOrdering.FIRST);
    }
}
