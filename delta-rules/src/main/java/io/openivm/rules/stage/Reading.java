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
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Maps;
import io.openivm.rules.analysis.Clock;
import io.openivm.rules.analysis.Fallibility;
import io.openivm.rules.analysis.Origin;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.spi.Version;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.SortItem;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

import static io.openivm.rules.tree.Plans.append;
import static io.openivm.rules.tree.Plans.concat;
import static io.openivm.rules.tree.Plans.extend;
import static io.openivm.rules.tree.Plans.nodesOf;
import static io.openivm.rules.tree.Plans.opaqueOne;
import static io.openivm.rules.tree.Sql.FALSE;
import static io.openivm.rules.tree.Sql.and;
import static io.openivm.rules.tree.Sql.atMost;
import static io.openivm.rules.tree.Sql.call;
import static io.openivm.rules.tree.Sql.cast;
import static io.openivm.rules.tree.Sql.coalesce;
import static io.openivm.rules.tree.Sql.greater;
import static io.openivm.rules.tree.Sql.less;
import static io.openivm.rules.tree.Sql.not;
import static io.openivm.rules.tree.Sql.number;
import static io.openivm.rules.tree.Sql.onlyIf;

/**
 * The rows of a stage that can matter to one of the scans that read it: those that pass its filter, and under a
 * {@code LIMIT} do not come after all that the limit has kept.
 *
 * @param conjuncts over the columns of the scan and of the cutoff. They cannot fail, and a row that does not satisfy them makes no difference
 * @param cutoff at most one row, with the last sort key that the reader stores, and then the number 1
 */
record Reading(Plan.Scan scan, List<Expression> conjuncts, Optional<Plan> cutoff)
{
    /**
     * @param operator the reader's
     * @param layout the reader's
     */
    static List<Reading> of(Input stage, Plan operator, Layout layout)
    {
        return within(operator, layout).filter(reading -> reading.scan().input().equals(stage)).toList();
    }

    private static Stream<Reading> within(Plan plan, Layout layout)
    {
        Optional<Reading> limited = plan instanceof Plan.TopN topN ? limited(topN, layout) : Optional.empty();
        return limited.or(() -> filtered(plan))
                .map(Stream::of)
                .orElseGet(() -> plan.children().stream().flatMap(child -> within(child, layout)));
    }

    private static Optional<Reading> filtered(Plan plan)
    {
        return switch (plan) {
            case Plan.Scan scan -> Optional.of(new Reading(scan, ImmutableList.of(), Optional.empty()));
            case Plan.Project project -> filtered(project.input());
            case Plan.Filter filter -> filtered(filter.input()).map(below -> {
                List<Expression> conjuncts = Expressions.conjuncts(filter.predicate()).stream()
                        .filter(conjunct -> !Fallibility.mayFailEvenIfTried(conjunct) && !Clock.isReadBy(conjunct))
                        .flatMap(conjunct -> below.overScan(conjunct, filter.input()).stream())
                        .toList();
                return new Reading(below.scan(), concat(below.conjuncts(), conjuncts), Optional.empty());
            });
            default -> Optional.empty();
        };
    }

    // A row that comes strictly after as many stored rows as the limit is not among the first, whatever the other keys say
    private static Optional<Reading> limited(Plan.TopN topN, Layout layout)
    {
        boolean mayFail = nodesOf(topN).stream().flatMap(node -> node.expressions().stream()).anyMatch(Fallibility::mayFailEvenIfTried);
        if (mayFail || !topN.partition().isEmpty() || topN.order().isEmpty() || topN.ranking() == Plan.TopN.Ranking.DENSE_RANK) {
            return Optional.empty();
        }
        SortItem first = topN.order().getFirst();
        boolean descends = first.getOrdering() == SortItem.Ordering.DESCENDING;
        return layout.columns().stream()
                .filter(key -> key.ref().equals(first.getSortKey()) && (key.type().groupsExactly() || isFloating(key) || key.type().isZoned()))
                .findFirst()
                .flatMap(key -> filtered(topN.input()).flatMap(rows -> rows.overScan(key.ref(), topN.input()).map(value -> {
                    Plan cutoff = cutoff(layout, key, descends, topN.count());
                    Expression last = cutoff.outputs().getFirst().ref();
                    Expression comesAfter = coalesce(descends ? less(value, last) : greater(value, last), FALSE);
                    return new Reading(rows.scan(), append(rows.conjuncts(), not(comesAfter)), Optional.of(cutoff));
                })));
    }

    private static Plan cutoff(Layout layout, Column storedKey, boolean descends, long limit)
    {
        Column key = storedKey.copy();
        Plan stored = new Plan.Scan(new Input.State(layout.stage()), Version.PREVIOUS, ImmutableMap.of(key, layout.fieldOf(storedKey)));
        // NaN is sorted last, but is no maximum
        Plan ordered = isFloating(key) ? new Plan.Filter(stored, not(call("is_nan", key.ref()))) : stored;
        Assignment all = Assignment.of("all", SqlType.BIGINT, opaqueOne(ordered));
        Assignment last = new Assignment(key.copy(), call(descends ? "min" : "max", key.ref()));
        Assignment count = Assignment.of("count", SqlType.BIGINT, call("count", key.ref()));
        Plan summary = new Plan.Aggregate(extend(ordered, all), ImmutableList.of(all.column()), ImmutableList.of(last, count));
        Expression isFull = atMost(number(limit), count.column().ref());
        return new Plan.Project(summary, ImmutableList.of(new Assignment(last.column(), onlyIf(isFull, last.column().ref())), Assignment.identity(all.column())));
    }

    private static boolean isFloating(Column column)
    {
        return column.type().isOneOf("double", "real");
    }

    // Empty if it reads a computed column
    private Optional<Expression> overScan(Expression expression, Plan input)
    {
        Map<String, Column> byField = new HashMap<>();
        scan.fields().forEach((column, field) -> byField.put(field, column));
        Map<String, Expression> copies = new HashMap<>();
        input.outputs().forEach(column -> Origin.of(input, column.name()).ifPresent(origin -> copies.put(column.name(), byField.get(origin.field()).ref())));
        return Optional.of(expression)
                .filter(_ -> copies.keySet().containsAll(Expressions.references(expression)))
                .map(_ -> Expressions.substitute(expression, copies));
    }

    /**
     * The fields that the conjuncts read.
     */
    Set<String> testedFields()
    {
        Set<String> tested = Expressions.references(conjuncts);
        return ImmutableSet.copyOf(Maps.filterKeys(scan.fields(), column -> tested.contains(column.name())).values());
    }

    /**
     * Whether a row can matter, given the values of its {@link #testedFields}. Never NULL.
     */
    Expression admits(Expression exists, Function<String, Column> values)
    {
        Set<String> tested = testedFields();
        Map<String, Expression> row = new HashMap<>();
        // A written value may be of a narrower type than its field
        Maps.filterValues(scan.fields(), tested::contains).forEach((column, field) -> row.put(column.name(), cast(values.apply(field).ref(), column.type())));
        return conjuncts.isEmpty() ? exists : coalesce(and(exists, Expressions.substitute(and(conjuncts), row)), FALSE);
    }
}
