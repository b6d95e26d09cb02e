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
import io.openivm.rules.derive.RowIdentity;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Generator;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;

import java.util.function.BinaryOperator;

import static io.openivm.rules.tree.Plans.concat;
import static io.openivm.rules.tree.Plans.extend;
import static io.openivm.rules.tree.Plans.identities;
import static io.openivm.rules.tree.Plans.select;
import static io.openivm.rules.tree.Plans.unionAll;
import static io.openivm.rules.tree.Sql.TRUE;
import static io.openivm.rules.tree.Sql.and;
import static io.openivm.rules.tree.Sql.bigint;
import static io.openivm.rules.tree.Sql.call;
import static io.openivm.rules.tree.Sql.coalesce;
import static io.openivm.rules.tree.Sql.filtered;
import static io.openivm.rules.tree.Sql.ifElse;
import static io.openivm.rules.tree.Sql.isNotNull;
import static io.openivm.rules.tree.Sql.isNull;
import static io.openivm.rules.tree.Sql.less;
import static io.openivm.rules.tree.Sql.negate;
import static io.openivm.rules.tree.Sql.notEqual;
import static io.openivm.rules.tree.Sql.nullOf;
import static io.openivm.rules.tree.Sql.number;

/**
 * New rows less stored rows, as writes. A row that is in both is left alone.
 */
final class RowDiff
{
    private RowDiff() {}

    static Plan between(Plan operatorRows, Plan storedRows, Layout layout)
    {
        Plan added = layout.of(extend(operatorRows, new Assignment(layout.storedRow(), nullOf(SqlType.BIGINT))), layout.storedRow());
        return of(unionAll(ImmutableList.of(added, select(storedRows, added.outputs()))), layout);
    }

    /**
     * @param rows the layout's columns and a stored row, which is NULL for a new row
     */
    static Plan of(Plan rows, Layout layout)
    {
        return netted(rows, ifElse(isNull(layout.storedRow().ref()), bigint(1), bigint(-1)), layout, (_, _) -> TRUE);
    }

    /**
     * The writes of a delta, for which all stored rows are read.
     */
    static Plan applying(Delta delta, Layout layout)
    {
        Plan changes = extend(delta.plan(), new Assignment(layout.storedRow(), nullOf(SqlType.BIGINT)));
        Plan stored = extend(layout.stored(layout.columns()), new Assignment(delta.weight(), bigint(0)));
        return netted(unionAll(ImmutableList.of(changes, select(stored, changes.outputs()))), delta.weight().ref(), layout, (count, storedRows) ->
                ifElse(less(coalesce(call("cardinality", storedRows), bigint(0)), negate(count)), BagRule.missingRow(), TRUE));
    }

    /**
     * @param check is given the net weight of a row, and the stored rows that are identical to it
     */
    private static Plan netted(Plan rows, Expression weight, Layout layout, BinaryOperator<Expression> check)
    {
        Expression storedRow = layout.storedRow().ref();
        Assignment surplus = Assignment.of("surplus", SqlType.BIGINT, call("sum", weight));
        Assignment stored = Assignment.of("stored_rows", SqlType.arrayOf(SqlType.BIGINT), filtered(call("array_agg", storedRow), isNotNull(storedRow)));
        Expression count = surplus.column().ref();
        Plan differing = new Plan.Filter(
                RowIdentity.group(rows, layout.columns(), ImmutableList.of(surplus, stored)),
                and(notEqual(count, number(0)), check.apply(count, stored.column().ref())));
        Expression removed = call("slice", stored.column().ref(), number(1), call("greatest", negate(count), bigint(0)));
        return new Plan.Project(
                new Plan.Unnest(differing, ImmutableList.of(removed), ImmutableList.of(layout.storedRow()), Generator.ELEMENTS, true),
                concat(
                        identities(layout.columns()),
                        ImmutableList.of(new Assignment(layout.copies(), call("greatest", count, bigint(0))), Assignment.identity(layout.storedRow()))));
    }
}
