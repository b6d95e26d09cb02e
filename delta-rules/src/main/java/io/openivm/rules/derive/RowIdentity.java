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
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Generator;
import io.openivm.rules.tree.Plan;

import java.util.ArrayList;
import java.util.List;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.tree.Plans.append;
import static io.openivm.rules.tree.Plans.columnsOf;
import static io.openivm.rules.tree.Plans.concat;
import static io.openivm.rules.tree.Plans.extend;
import static io.openivm.rules.tree.Plans.opaqueOne;
import static io.openivm.rules.tree.Plans.refs;
import static io.openivm.rules.tree.Plans.select;
import static io.openivm.rules.tree.Sql.FALSE;
import static io.openivm.rules.tree.Sql.TRUE;
import static io.openivm.rules.tree.Sql.array;
import static io.openivm.rules.tree.Sql.call;
import static io.openivm.rules.tree.Sql.identityOf;
import static io.openivm.rules.tree.Sql.over;

/**
 * Grouping by whole rows. SQL's own grouping merges values that differ, such as {@code -0.0} and {@code 0.0},
 * and refuses types without equality, so such columns are grouped by their identity and carried along.
 */
public final class RowIdentity
{
    private RowIdentity() {}

    /**
     * One row for each set of rows that cannot be told apart by the columns: those columns, then the aggregates.
     */
    public static Plan group(Plan input, List<Column> columns, List<Assignment> aggregates)
    {
        List<Column> carried = columns.stream().filter(column -> !column.type().groupsExactly()).collect(toImmutableList());
        List<Column> keys = new ArrayList<>(columns);
        keys.removeAll(carried);
        Plan keyed = input;
        if (!carried.isEmpty() || keys.isEmpty()) {
            Assignment identity = Assignment.of("identity", SqlType.VARBINARY, identityOf(refs(carried)));
            keyed = extend(input, identity);
            keys.add(identity.column());
        }
        return select(new Plan.Aggregate(keyed, keys, concat(carry(carried), aggregates)), concat(columns, columnsOf(aggregates)));
    }

    /**
     * Aggregates that keep columns whose value is the same throughout a group.
     */
    public static List<Assignment> carry(List<Column> columns)
    {
        return columns.stream().map(column -> new Assignment(column, call("any_value", column.ref()))).collect(toImmutableList());
    }

    /**
     * The rows, with a number of their own as the last column. It takes a single stream, so it is for the small side of a join.
     */
    public static Plan numbered(Plan input)
    {
        Assignment all = Assignment.of("all", SqlType.BIGINT, opaqueOne(input));
        Assignment number = Assignment.of("row", SqlType.BIGINT, over(call("row_number"), ImmutableList.of(all.column().ref())));
        return select(new Plan.Window(extend(input, all), ImmutableList.of(all.column()), ImmutableList.of(number)), append(input.outputs(), number.column()));
    }

    /**
     * Each row twice, told apart by the column. This evaluates the input once, where a union would evaluate it twice.
     */
    public static Plan twice(Plan input, Column first)
    {
        return new Plan.Unnest(input, ImmutableList.of(array(ImmutableList.of(TRUE, FALSE))), ImmutableList.of(first), Generator.ELEMENTS, false);
    }
}
