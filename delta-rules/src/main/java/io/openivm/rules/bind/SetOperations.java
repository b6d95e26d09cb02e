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
import com.google.common.collect.Maps;
import io.openivm.rules.spi.BindingException;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.Intersect;
import io.trino.sql.tree.SetOperation;
import io.trino.sql.tree.Union;

import java.util.List;
import java.util.Map;
import java.util.Optional;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.tree.Plans.concat;
import static io.openivm.rules.tree.Plans.copiesOf;
import static io.openivm.rules.tree.Plans.extend;
import static io.openivm.rules.tree.Plans.repeat;
import static io.openivm.rules.tree.Plans.select;
import static io.openivm.rules.tree.Sql.FALSE;
import static io.openivm.rules.tree.Sql.TRUE;
import static io.openivm.rules.tree.Sql.and;
import static io.openivm.rules.tree.Sql.call;
import static io.openivm.rules.tree.Sql.equal;
import static io.openivm.rules.tree.Sql.filtered;
import static io.openivm.rules.tree.Sql.greater;
import static io.openivm.rules.tree.Sql.minus;
import static io.openivm.rules.tree.Sql.number;

final class SetOperations
{
    private SetOperations() {}

    static BoundRelation bind(RelationBinder binder, SetOperation operation, Scope scope)
    {
        BoundRelation left = binder.bind(operation.getRelations().getFirst(), scope);
        BoundRelation right = binder.bind(operation.getRelations().getLast(), scope);
        if (operation.getCorresponding().isPresent()) {
            Map<Optional<String>, NamedColumn> others = Maps.uniqueIndex(right.fields(), NamedColumn::lowerCaseName);
            left = new BoundRelation(left.plan(), left.fields().stream().filter(field -> others.containsKey(field.lowerCaseName())).collect(toImmutableList()));
            right = new BoundRelation(right.plan(), left.fields().stream().map(field -> others.get(field.lowerCaseName())).collect(toImmutableList()));
        }
        if (left.fields().size() != right.fields().size()) {
            throw new BindingException("The sides of a set operation have %s and %s columns".formatted(left.fields().size(), right.fields().size()));
        }
        List<SqlType> types = binder.types().commonTypes(left.columns(), right.columns());
        Plan first = left.coerce(types).visible();
        Plan second = right.coerce(types).visible();
        if (operation instanceof Union) {
            Plan all = new Plan.UnionAll(ImmutableList.of(first, second), copiesOf(first.outputs()));
            return left.withOutputsOf(operation.isDistinct() ? distinct(all) : all);
        }
        return left.withOutputsOf(byCounts(first, second, operation instanceof Intersect, operation.isDistinct()));
    }

    static Plan distinct(Plan plan)
    {
        return new Plan.Aggregate(plan, plan.outputs(), ImmutableList.of());
    }

    /**
     * {@code INTERSECT} and {@code EXCEPT}, from how often each side has each row.
     */
    private static Plan byCounts(Plan first, Plan second, boolean intersect, boolean distinct)
    {
        List<Column> columns = copiesOf(first.outputs());
        Column isLeft = Column.create("is_left", SqlType.BOOLEAN);
        Column isRight = Column.create("is_right", SqlType.BOOLEAN);
        List<Plan> sides = ImmutableList.of(tag(first, TRUE, FALSE), tag(second, FALSE, TRUE));
        Plan tagged = new Plan.UnionAll(sides, concat(columns, ImmutableList.of(isLeft, isRight)));
        Assignment leftCount = Assignment.of("left_count", SqlType.BIGINT, filtered(call("count"), isLeft.ref()));
        Assignment rightCount = Assignment.of("right_count", SqlType.BIGINT, filtered(call("count"), isRight.ref()));
        Plan counts = new Plan.Aggregate(tagged, columns, ImmutableList.of(leftCount, rightCount));

        Expression left = leftCount.column().ref();
        Expression right = rightCount.column().ref();
        if (distinct) {
            return select(new Plan.Filter(counts, and(greater(left, number(0)), intersect ? greater(right, number(0)) : equal(right, number(0)))), columns);
        }
        return repeat(counts, intersect ? call("least", left, right) : minus(left, right), columns);
    }

    private static Plan tag(Plan side, Expression isLeft, Expression isRight)
    {
        return extend(side, Assignment.of("is_left", SqlType.BOOLEAN, isLeft), Assignment.of("is_right", SqlType.BOOLEAN, isRight));
    }
}
