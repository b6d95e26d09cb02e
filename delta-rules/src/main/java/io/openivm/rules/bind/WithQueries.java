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
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.Union;
import io.trino.sql.tree.With;
import io.trino.sql.tree.WithQuery;

import java.util.ArrayList;
import java.util.List;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.tree.Plans.copiesOf;
import static io.openivm.rules.tree.Plans.rename;
import static io.openivm.rules.tree.Sql.FALSE;
import static io.openivm.rules.tree.Sql.call;
import static io.openivm.rules.tree.Sql.cast;
import static io.openivm.rules.tree.Sql.greater;
import static io.openivm.rules.tree.Sql.ifElse;
import static io.openivm.rules.tree.Sql.nullOf;
import static io.openivm.rules.tree.Sql.number;
import static io.openivm.rules.tree.Sql.string;

/**
 * Binds {@code WITH} queries, where they are used.
 */
final class WithQueries
{
    /**
     * The default of Trino's {@code max_recursion_depth}.
     */
    private static final int MAX_RECURSION_DEPTH = 10;

    private WithQueries() {}

    static Scope declare(RelationBinder binder, With with, Scope outer)
    {
        Scope scope = outer;
        for (WithQuery query : with.getQueries()) {
            Scope before = scope;
            scope = scope.withQuery(query, () -> named(
                    outer.withNames().isRecursive(query) && query.getQuery().getQueryBody() instanceof Union union
                            ? unroll(binder, query, union, before)
                            : binder.bindQuery(query.getQuery(), before),
                    query));
        }
        return scope;
    }

    private static BoundRelation named(BoundRelation relation, WithQuery query)
    {
        return relation.as(query.getName(), query.getColumnNames().orElse(ImmutableList.of()));
    }

    /**
     * The union of the anchor and of the step applied to it up to the depth limit. One step more must give no rows.
     */
    private static BoundRelation unroll(RelationBinder binder, WithQuery query, Union union, Scope scope)
    {
        BoundRelation anchor = named(binder.bind(union.getRelations().getFirst(), scope), query);
        List<Plan> levels = new ArrayList<>();
        Plan level = anchor.visible();
        for (int depth = 0; depth <= MAX_RECURSION_DEPTH; depth++) {
            Plan shared = binder.share("recursion", level);
            levels.add(copyOf(shared));
            Scope stepScope = scope.withQuery(query, () -> anchor.withOutputsOf(copyOf(shared)));
            level = binder.bind(union.getRelations().getLast(), stepScope).coerce(anchor.types()).visible();
        }
        levels.add(failIfAny(level));
        Plan all = new Plan.UnionAll(levels, copiesOf(anchor.columns()));
        return anchor.withOutputsOf(union.isDistinct() ? SetOperations.distinct(all) : all);
    }

    private static Plan copyOf(Plan plan)
    {
        return rename(plan, copiesOf(plan.outputs()));
    }

    private static Plan failIfAny(Plan rows)
    {
        Assignment count = Assignment.of("count", SqlType.BIGINT, call("count"));
        Expression failure = cast(call("fail", string("Recursion depth limit exceeded (%s)".formatted(MAX_RECURSION_DEPTH))), SqlType.BOOLEAN);
        Plan none = new Plan.Filter(
                new Plan.Aggregate(rows, ImmutableList.of(), ImmutableList.of(count)),
                ifElse(greater(count.column().ref(), number(0)), failure, FALSE));
        return new Plan.Project(none, rows.outputs().stream().map(column -> new Assignment(column.copy(), nullOf(column.type()))).collect(toImmutableList()));
    }
}
