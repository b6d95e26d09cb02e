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
package io.openivm.rules.bind;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Streams;
import com.google.common.math.LongMath;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.AllRows;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.FetchFirst;
import io.trino.sql.tree.Limit;
import io.trino.sql.tree.LongLiteral;
import io.trino.sql.tree.Node;
import io.trino.sql.tree.Offset;
import io.trino.sql.tree.OrderBy;
import io.trino.sql.tree.SortItem;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

import static io.openivm.rules.tree.Sql.call;
import static io.openivm.rules.tree.Sql.greater;
import static io.openivm.rules.tree.Sql.number;
import static io.openivm.rules.tree.Sql.over;
import static io.openivm.rules.tree.Sql.sortItems;

/**
 * {@code OFFSET} with {@code LIMIT} or {@code FETCH}.
 */
record RowLimit(long offset, OptionalLong count, boolean withTies)
{
    static RowLimit of(Optional<Offset> offset, Optional<Node> limit)
    {
        long skipped = offset.map(clause -> rowCount(clause.getRowCount()).orElseThrow()).orElse(0L);
        return switch (limit.orElse(null)) {
            case Limit clause -> new RowLimit(skipped, rowCount(clause.getRowCount()), false);
            case FetchFirst clause -> new RowLimit(skipped, rowCount(clause.getRowCount().orElse(number(1))), clause.isWithTies());
            case null, default -> new RowLimit(skipped, OptionalLong.empty(), false);
        };
    }

    private static OptionalLong rowCount(Expression count)
    {
        return count instanceof AllRows ? OptionalLong.empty() : OptionalLong.of(((LongLiteral) count).getParsedValue());
    }

    /**
     * @param outputs the columns that ordinals stand for
     */
    static List<SortItem> resolveOrder(Optional<OrderBy> orderBy, List<Column> outputs, NameResolver resolver)
    {
        return sortItems(Syntax.mapKeys(orderBy, key -> key instanceof LongLiteral ordinal ? Syntax.atOrdinal(outputs, ordinal).ref() : resolver.resolve(key)));
    }

    boolean keepsAll()
    {
        return offset == 0 && count.isEmpty();
    }

    void apply(PlanBuilder builder, List<SortItem> items)
    {
        List<Expression> keys = Windows.plan(builder, Syntax.sortKeys(items));
        Map<Expression, Column> columns = builder.evaluate(keys);
        // A key that was sorted by before has no say
        Map<Column, SortItem> order = new LinkedHashMap<>();
        Streams.forEachPair(items.stream(), keys.stream().map(columns::get), (item, column) -> order.putIfAbsent(column, Syntax.withKey(item, column.ref())));
        builder.setPlan(limit(builder.plan(), ImmutableList.copyOf(order.values())));
    }

    private Plan limit(Plan input, List<SortItem> order)
    {
        if (count.equals(OptionalLong.of(0))) {
            return new Plan.Values(input.outputs(), ImmutableList.of());
        }
        Plan plan = input;
        Column position = Column.create("position", SqlType.BIGINT);
        if (count.isPresent()) {
            Plan.TopN.Ranking ranking = withTies ? Plan.TopN.Ranking.RANK : Plan.TopN.Ranking.ROW_NUMBER;
            plan = new Plan.TopN(plan, ImmutableList.of(), order, ranking, LongMath.saturatedAdd(offset, count.orElseThrow()), position);
        }
        if (offset == 0) {
            return plan;
        }
        if (count.isEmpty() || withTies) {
            // An offset counts rows, whether they are tied or not
            position = position.copy();
            Expression rowNumber = over(call("row_number"), ImmutableList.of(), order, Optional.empty());
            plan = new Plan.Window(plan, ImmutableList.of(), ImmutableList.of(new Assignment(position, rowNumber)));
        }
        return new Plan.Filter(plan, greater(position.ref(), number(offset)));
    }
}
