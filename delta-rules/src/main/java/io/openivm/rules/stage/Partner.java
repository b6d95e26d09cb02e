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
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Plan;

import static io.openivm.rules.tree.Plans.rename;
import static io.openivm.rules.tree.Sql.cast;
import static io.openivm.rules.tree.Sql.equal;

/**
 * Rows that a reader joins a column with. A row whose value is none of their keys makes no difference.
 *
 * @param share of the column's values that are among the keys
 */
record Partner(Column column, Plan rows, Column key, double share)
{
    Partner of(Column equalColumn)
    {
        return new Partner(equalColumn, rows, key, share);
    }

    /**
     * The writes, followed by their value where it is one of the keys.
     */
    Plan addTo(Plan writes, Column value)
    {
        Column found = key.copy();
        Plan keys = rename(new Plan.Aggregate(rows, ImmutableList.of(key), ImmutableList.of()), ImmutableList.of(found));
        return new Plan.OuterJoin(Plan.OuterJoin.Side.LEFT, writes, keys, ImmutableList.of(equal(cast(value.ref(), key.type()), found.ref())));
    }
}
