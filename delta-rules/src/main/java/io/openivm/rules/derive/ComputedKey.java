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

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.DereferenceExpression;
import io.trino.sql.tree.Expression;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

import static io.openivm.rules.tree.Plans.append;
import static io.openivm.rules.tree.Plans.namesOf;

/**
 * A key that is computed from one stored column.
 *
 * @param rows the plan that has the key, with that column among its outputs
 * @param value the key, over that column
 */
public record ComputedKey(Plan rows, Column source, Expression value)
{
    /**
     * Empty also where an outer join adds NULLs, to the column or to the key.
     */
    public static Optional<ComputedKey> of(Plan plan, Expression key)
    {
        Optional<String> column = Expressions.asColumn(key);
        if (column.isPresent()) {
            return ofColumn(plan, column.orElseThrow());
        }
        Set<String> read = Expressions.references(key);
        return Lookups.storedKeys(plan, plan.outputs().stream().filter(output -> read.equals(ImmutableSet.of(output.name()))).toList()).stream()
                .findFirst()
                .map(source -> new ComputedKey(plan, source, key));
    }

    boolean isFieldOfStruct()
    {
        Expression base = value;
        while (base instanceof DereferenceExpression field) {
            base = field.getBase();
        }
        return base.equals(source.ref());
    }

    private static Optional<ComputedKey> ofColumn(Plan plan, String column)
    {
        return switch (plan) {
            case Plan.Project project -> of(project.input(), Expressions.byName(project.assignments()).get(column)).map(key -> key.through(project));
            case Plan.OuterJoin join when join.preserved() == Plan.OuterJoin.Side.LEFT -> inChild(join, 0, column);
            case Plan.Filter _, Plan.Unnest _, Plan.MarkJoin _ -> inChild(plan, 0, column);
            case Plan.InnerJoin join -> JoinOrder.allInputs(join).stream().flatMap(child -> inChild(join, child, column).stream()).findFirst();
            case Plan.Leaf _, Plan.OuterJoin _, Plan.UnionAll _, Plan.Aggregate _, Plan.Window _, Plan.TopN _, Plan.MatchRecognize _, Plan.Shared _ -> {
                yield Optional.empty();
            }
        };
    }

    private static Optional<ComputedKey> inChild(Plan plan, int child, String column)
    {
        List<Plan> children = new ArrayList<>(plan.children());
        if (!namesOf(children.get(child).outputs()).contains(column)) {
            return Optional.empty();
        }
        return ofColumn(children.get(child), column).map(key -> {
            children.set(child, key.rows());
            return new ComputedKey(plan.withChildren(children), key.source(), key.value());
        });
    }

    private ComputedKey through(Plan.Project project)
    {
        Assignment copy = new Assignment(source.copy(), source.ref());
        Expression overCopy = Expressions.substitute(value, ImmutableMap.of(source.name(), copy.column().ref()));
        return new ComputedKey(new Plan.Project(rows, append(project.assignments(), copy)), copy.column(), overCopy);
    }
}
