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

import com.google.common.collect.ImmutableBiMap;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.spi.Version;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;

import java.util.Map;

import static com.google.common.collect.ImmutableBiMap.toImmutableBiMap;
import static io.openivm.rules.tree.Plans.extend;
import static io.openivm.rules.tree.Plans.opaqueOne;
import static io.openivm.rules.tree.Sql.atMost;
import static io.openivm.rules.tree.Sql.call;
import static io.openivm.rules.tree.Sql.equal;
import static io.openivm.rules.tree.Sql.not;
import static io.openivm.rules.tree.Sql.number;
import static io.openivm.rules.tree.Sql.onlyIf;

/**
 * Values from the table of a stage's reader, which the stage's writes are compared with. The reader runs later, so its table is still the previous one.
 *
 * @param row at most one, which ends with the number 1
 * @param columns the outputs of the row, by the reader's fields
 */
record Cutoff(Plan row, Map<String, Column> columns)
{
    /**
     * For a reader that aggregates all rows into one.
     */
    static Cutoff onlyRow(Layout reader)
    {
        ImmutableBiMap<String, Column> columns = reader.fieldNames().stream().collect(toImmutableBiMap(field -> field, field -> reader.columnOf(field).copy()));
        Plan stored = new Plan.Scan(new Input.State(reader.stage()), Version.PREVIOUS, columns.inverse());
        return new Cutoff(extend(stored, one(stored)), columns);
    }

    /**
     * The last sort key that a {@code LIMIT} has kept, or NULL while it has room for more.
     */
    static Cutoff lastKept(Layout reader, String field, boolean descends, long limit)
    {
        Column key = reader.columnOf(field).copy();
        Plan stored = new Plan.Scan(new Input.State(reader.stage()), Version.PREVIOUS, ImmutableMap.of(key, field));
        // NaN is sorted last, but is no maximum
        Plan ordered = key.type().isOneOf("double", "real") ? new Plan.Filter(stored, not(call("is_nan", key.ref()))) : stored;
        Assignment all = one(ordered);
        Assignment last = new Assignment(key.copy(), call(descends ? "min" : "max", key.ref()));
        Assignment count = Assignment.of("count", SqlType.BIGINT, call("count", key.ref()));
        Plan summary = new Plan.Aggregate(extend(ordered, all), ImmutableList.of(all.column()), ImmutableList.of(last, count));
        Assignment ifFull = new Assignment(last.column(), onlyIf(atMost(number(limit), count.column().ref()), last.column().ref()));
        return new Cutoff(new Plan.Project(summary, ImmutableList.of(ifFull, Assignment.identity(all.column()))), ImmutableMap.of(field, last.column()));
    }

    Expression valueOf(String field)
    {
        return columns.get(field).ref();
    }

    // Only a join with a key can stay in the task of its rows
    Plan addTo(Plan rows)
    {
        Assignment one = one(rows);
        Expression always = equal(one.column().ref(), row.outputs().getLast().ref());
        return new Plan.OuterJoin(Plan.OuterJoin.Side.LEFT, extend(rows, one), row, ImmutableList.of(always));
    }

    private static Assignment one(Plan rows)
    {
        return Assignment.of("all", SqlType.BIGINT, opaqueOne(rows));
    }
}
