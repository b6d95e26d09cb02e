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
package io.openivm.rules.decorrelate;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import io.openivm.rules.analysis.Ambiguity;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.NotIncrementalException;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;

import java.util.List;
import java.util.Optional;
import java.util.Set;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.tree.Plans.append;
import static io.openivm.rules.tree.Plans.assign;
import static io.openivm.rules.tree.Plans.columnsOf;
import static io.openivm.rules.tree.Plans.copiesOf;
import static io.openivm.rules.tree.Plans.expressionsOf;
import static io.openivm.rules.tree.Plans.identities;
import static io.openivm.rules.tree.Plans.mapChildren;
import static io.openivm.rules.tree.Plans.refs;
import static io.openivm.rules.tree.Sql.identityOf;
import static io.openivm.rules.tree.Sql.sameGroup;
import static java.util.Objects.requireNonNull;

/**
 * The distinct values of the outer columns that a subquery reads. Joined to it, the subquery is evaluated for all outer rows at once.
 */
final class Domain
{
    private static final Set<String> WITHOUT_EQUALITY = ImmutableSet.of(
            "geometry", "hyperloglog", "p4hyperloglog", "qdigest", "setdigest", "sphericalgeography", "tdigest");

    private final Plan outer;
    private final List<Column> columns;
    private final List<Assignment> values;
    private Optional<Plan> sharedOuter = Optional.empty();

    Domain(Plan outer, List<Column> columns)
    {
        this.outer = requireNonNull(outer, "outer is null");
        this.columns = ImmutableList.copyOf(columns);
        // Grouping merges values that the subquery can tell apart, such as -0.0 and 0.0
        List<Column> loose = columns.stream().filter(column -> column.type().hasLooseEquality()).collect(toImmutableList());
        this.values = loose.isEmpty()
                ? identities(columns)
                : append(identities(columns), Assignment.of("identity", SqlType.VARBINARY, identityOf(refs(loose))));
    }

    /**
     * The plan to join the subquery to, once it has been decorrelated.
     */
    Plan outer()
    {
        return sharedOuter.orElse(outer);
    }

    /**
     * The domain evaluates the outer plan a second time, so an operator with several right answers has to give one answer to both.
     */
    private static Plan shareChoices(Plan plan)
    {
        if (!Ambiguity.isPossibleIn(plan)) {
            return plan;
        }
        return switch (plan) {
            case Plan.Shared _ -> plan;
            case Plan.Aggregate _, Plan.Window _, Plan.TopN _, Plan.MatchRecognize _ -> new Plan.Shared("outer", plan);
            default -> mapChildren(plan, Domain::shareChoices);
        };
    }

    /**
     * Skips the subqueries that were attached before, or each would double the size of the next.
     */
    private static Plan sourceOf(Plan plan, List<Column> columns)
    {
        boolean keepsValues = switch (plan) {
            case Plan.Project _, Plan.MarkJoin _ -> true;
            case Plan.OuterJoin join -> join.preserved() == Plan.OuterJoin.Side.LEFT;
            case Plan.InnerJoin join -> join.conjuncts().isEmpty() && Cardinality.isOne(join.children().getLast());
            default -> false;
        };
        if (keepsValues && plan.children().getFirst().outputs().containsAll(columns)) {
            return sourceOf(plan.children().getFirst(), columns);
        }
        return plan;
    }

    /**
     * The domain's rows, under new columns.
     */
    Plan newCopy()
    {
        for (Column column : columns) {
            if (WITHOUT_EQUALITY.contains(column.type().baseName())) {
                throw new NotIncrementalException("A subquery is evaluated for each value of %s, but values of type %s cannot be grouped; use a join instead"
                        .formatted(Column.hintOf(column.name()), column.type()));
            }
        }
        if (sharedOuter.isEmpty()) {
            sharedOuter = Optional.of(shareChoices(outer));
        }
        Plan source = sourceOf(outer(), columns);
        List<Column> copy = copiesOf(columnsOf(values));
        return new Plan.Aggregate(new Plan.Project(source, assign(copy, expressionsOf(values))), copy, ImmutableList.of());
    }

    /**
     * The expression, reading a copy of the domain where it read the outer row.
     */
    Expression substitute(Expression expression, List<Column> copy)
    {
        return Expressions.substitute(expression, assign(columns, refs(copy.subList(0, columns.size()))));
    }

    List<Expression> substitute(List<Expression> expressions, List<Column> copy)
    {
        return expressions.stream().map(expression -> substitute(expression, copy)).collect(toImmutableList());
    }

    Expression matchesOuterRow(List<Column> copy)
    {
        return sameGroup(expressionsOf(values), refs(copy));
    }
}
