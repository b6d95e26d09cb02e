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

import com.google.common.collect.Lists;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.SortItem;

import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;

import static io.openivm.rules.tree.Sql.NOWHERE;
import static io.openivm.rules.tree.Sql.coalesce;
import static io.openivm.rules.tree.Sql.greater;
import static io.openivm.rules.tree.Sql.isNotNull;
import static io.openivm.rules.tree.Sql.less;

/**
 * For functions that only look back: the rows before a partition's first change keep their results, and the last few of them
 * stand for all.
 *
 * @param order the sort keys that tell which rows are the last
 * @param ranking whether rows that tie with the last needed one are needed too
 */
record WindowHistory(List<SortItem> order, Plan.TopN.Ranking ranking, long neededRows, Continuation continuation)
{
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

    Plan lastRows(Plan rows, List<Column> partition)
    {
        return new Plan.TopN(rows, partition, Lists.transform(order, WindowHistory::reversed), ranking, neededRows, Column.create("recency", SqlType.BIGINT));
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
