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
import com.google.common.collect.Lists;
import io.openivm.rules.analysis.Equality;
import io.openivm.rules.analysis.Fallibility;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.BetweenPredicate;
import io.trino.sql.tree.ComparisonPredicate;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.Predicated;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.tree.Plans.columnsOf;
import static io.openivm.rules.tree.Plans.concat;
import static io.openivm.rules.tree.Plans.namesOf;
import static io.openivm.rules.tree.Plans.zip;
import static io.openivm.rules.tree.Sql.atMost;
import static io.openivm.rules.tree.Sql.call;
import static io.openivm.rules.tree.Sql.equal;

/**
 * The join keys in the change of a join's right input, each once, and the span of any range that the join puts on the left rows.
 *
 * @param conjuncts match a left row to at most one of them
 */
record ChangedKeys(Plan rows, List<Expression> conjuncts)
{
    /**
     * Empty if the join has no keys.
     */
    static Optional<ChangedKeys> of(Plan left, Delta right, List<Expression> conjuncts)
    {
        List<Equality> keys = Equality.between(Inverses.withImplied(left, conjuncts, right.plan()), left, right.plan());
        if (keys.isEmpty()) {
            return Optional.empty();
        }
        // Keys are made distinct in the type that they are compared in, or a left row could match two of them
        List<Assignment> values = keys.stream()
                .map(key -> Assignment.of("key", SqlType.UNKNOWN, Expressions.inCommonType(key.right(), key.left(), left.outputs())))
                .collect(toImmutableList());
        List<Span> spans = conjuncts.stream().flatMap(conjunct -> spansOf(conjunct, left, right.plan())).collect(toImmutableList());
        Plan rows = new Plan.Project(right.plan(), concat(values, Lists.transform(spans, Span::bound)));
        return Optional.of(new ChangedKeys(
                new Plan.Aggregate(rows, columnsOf(values), Lists.transform(spans, Span::widest)),
                concat(zip(keys, values, (key, value) -> equal(key.left(), value.column().ref())), Lists.transform(spans, Span::condition))));
    }

    /**
     * One end of a range that a value of the left rows must be in.
     */
    private record Span(Expression value, boolean isLower, Assignment bound)
    {
        Assignment widest()
        {
            return new Assignment(bound.column(), call(isLower ? "min" : "max", bound.column().ref()));
        }

        Expression condition()
        {
            return isLower ? atMost(bound.column().ref(), value) : atMost(value, bound.column().ref());
        }
    }

    private static Stream<Span> spansOf(Expression conjunct, Plan left, Plan right)
    {
        Set<String> read = Expressions.references(conjunct);
        List<Column> columns = concat(left.outputs(), right.outputs()).stream().filter(column -> read.contains(column.name())).collect(toImmutableList());
        // Other types have values, such as NaN, that min and max order differently from a comparison
        boolean isOrdered = columns.stream().allMatch(column -> column.type().isOneOf("date", "timestamp", "bigint", "integer", "smallint", "decimal"));
        if (!(conjunct instanceof Predicated test) || !isOrdered || Fallibility.mayFail(conjunct)) {
            return Stream.empty();
        }
        List<Ascending> pairs = switch (test.getPredicate()) {
            case BetweenPredicate between when !between.isNegated() && !between.isSymmetric() -> ImmutableList.of(
                    new Ascending(Expressions.inCommonType(between.getMin(), between.getMax(), columns), test.getValue()),
                    new Ascending(test.getValue(), Expressions.inCommonType(between.getMax(), between.getMin(), columns)));
            case ComparisonPredicate comparison -> switch (comparison.getOperator()) {
                case LESS_THAN, LESS_THAN_OR_EQUAL -> ImmutableList.of(new Ascending(test.getValue(), comparison.getRight()));
                case GREATER_THAN, GREATER_THAN_OR_EQUAL -> ImmutableList.of(new Ascending(comparison.getRight(), test.getValue()));
                case EQUAL, NOT_EQUAL -> ImmutableList.of();
            };
            default -> ImmutableList.of();
        };
        return pairs.stream().flatMap(pair -> Stream.concat(
                span(pair.greater(), true, pair.lesser(), left, right, columns).stream(),
                span(pair.lesser(), false, pair.greater(), left, right, columns).stream()));
    }

    private record Ascending(Expression lesser, Expression greater) {}

    private static Optional<Span> span(Expression value, boolean isLower, Expression bound, Plan left, Plan right, List<Column> columns)
    {
        if (!Equality.readsOnly(value, namesOf(left.outputs())) || !Equality.readsOnly(bound, namesOf(right.outputs()))) {
            return Optional.empty();
        }
        return Optional.of(new Span(value, isLower, Assignment.of("bound", SqlType.UNKNOWN, Expressions.inCommonType(bound, value, columns))));
    }
}
