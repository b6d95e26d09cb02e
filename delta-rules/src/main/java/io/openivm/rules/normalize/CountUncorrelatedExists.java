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
package io.openivm.rules.normalize;

import com.google.common.collect.ImmutableList;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Plan;

import static io.openivm.rules.tree.Sql.call;
import static io.openivm.rules.tree.Sql.greater;
import static io.openivm.rules.tree.Sql.number;

/**
 * Transforms a mark join without a condition into a join with the one-row count of its right side.
 * Only a change between none and some then reaches the left side.
 */
final class CountUncorrelatedExists
{
    private CountUncorrelatedExists() {}

    static Plan rewrite(Plan plan)
    {
        if (!(plan instanceof Plan.MarkJoin join) || !join.conjuncts().isEmpty()) {
            return plan;
        }
        Assignment count = Assignment.of("count", SqlType.BIGINT, call("count"));
        Plan counted = new Plan.Aggregate(join.right(), ImmutableList.of(), ImmutableList.of(count));
        Plan mark = new Plan.Project(counted, ImmutableList.of(new Assignment(join.mark(), greater(count.column().ref(), number(0)))));
        return new Plan.InnerJoin(ImmutableList.of(join.left(), mark), ImmutableList.of());
    }
}
