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

import com.google.common.collect.Lists;
import io.openivm.rules.spi.Inputs;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

import static io.openivm.rules.tree.Plans.append;
import static io.openivm.rules.tree.Plans.extend;
import static io.openivm.rules.tree.Plans.opaqueOne;
import static io.openivm.rules.tree.Plans.select;
import static io.openivm.rules.tree.Sql.TRUE;
import static io.openivm.rules.tree.Sql.bigint;
import static io.openivm.rules.tree.Sql.onlyIf;

/**
 * A startup filter, made of a join key that is 1 on both sides.
 * Its dynamic filter is empty when the small side is, which stops the scans of the large side.
 */
final class StartupFilters
{
    private StartupFilters() {}

    /**
     * The plan with one more column, which reads the hidden weight of a scan that every row depends on.
     */
    static Plan expose(Plan plan, Column startup, Estimates estimates)
    {
        Plan exposed = switch (plan) {
            case Plan.Scan scan -> {
                Map<Column, String> fields = new LinkedHashMap<>(scan.fields());
                fields.put(startup, Inputs.WEIGHT);
                yield new Plan.Scan(scan.input(), scan.version(), fields);
            }
            case Plan.Project project -> {
                Plan input = expose(project.input(), startup, estimates);
                yield new Plan.Project(input, append(project.assignments(), Assignment.identity(startup)));
            }
            case Plan.UnionAll union -> {
                List<Plan> branches = Lists.transform(union.children(), child -> expose(child, startup, estimates));
                yield new Plan.UnionAll(branches, append(union.outputs(), startup));
            }
            case Plan.InnerJoin join -> {
                int smallest = Collections.min(JoinOrder.allInputs(join), Comparator.comparingLong(input -> estimates.rows(join.children().get(input))));
                yield throughChild(join, smallest, startup, estimates);
            }
            case Plan.OuterJoin join when join.preserved() == Plan.OuterJoin.Side.LEFT -> throughChild(join, 0, startup, estimates);
            case Plan.Filter _, Plan.Unnest _, Plan.MarkJoin _ -> throughChild(plan, 0, startup, estimates);
            case Plan.Values _, Plan.OuterJoin _, Plan.Aggregate _, Plan.Window _, Plan.TopN _, Plan.MatchRecognize _, Plan.Shared _ -> {
                yield extend(plan, new Assignment(startup, bigint(1)));
            }
        };
        return select(exposed, append(plan.outputs(), startup));
    }

    /**
     * The small side's key.
     */
    static Expression open(Expression condition, Plan small)
    {
        return condition.equals(TRUE) ? opaqueOne(small) : onlyIf(condition, bigint(1));
    }

    private static Plan throughChild(Plan plan, int child, Column startup, Estimates estimates)
    {
        List<Plan> children = new ArrayList<>(plan.children());
        children.set(child, expose(children.get(child), startup, estimates));
        return plan.withChildren(children);
    }
}
