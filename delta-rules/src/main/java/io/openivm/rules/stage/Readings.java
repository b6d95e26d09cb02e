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
import io.trino.sql.tree.FunctionCall;
import io.trino.sql.tree.SortItem;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableBiMap.toImmutableBiMap;
import static io.openivm.rules.tree.Plans.extend;
import static io.openivm.rules.tree.Plans.namesOf;
import static io.openivm.rules.tree.Plans.nodesOf;
import static io.openivm.rules.tree.Plans.opaqueOne;
import static io.openivm.rules.tree.Sql.FALSE;
import static io.openivm.rules.tree.Sql.argumentsOf;
import static io.openivm.rules.tree.Sql.atMost;
import static io.openivm.rules.tree.Sql.call;
import static io.openivm.rules.tree.Sql.coalesce;
import static io.openivm.rules.tree.Sql.greater;
import static io.openivm.rules.tree.Sql.less;
import static io.openivm.rules.tree.Sql.not;
import static io.openivm.rules.tree.Sql.number;
import static io.openivm.rules.tree.Sql.onlyIf;
import static io.openivm.rules.tree.Sql.or;
import static java.util.Collections.disjoint;

/**
 * Finds which rows of a stage can matter to its readers, by their filters and by what they have stored.
 */
final class Readings
{
    // The readers that aggregate all rows into one. They run after the stage, so their tables are still as the other readers last saw them
    private final Map<Input, OnlyRow> totals = new HashMap<>();

    /**
     * @param columns by their fields
     */
    private record OnlyRow(Plan plan, Map<String, Column> columns)
    {
        static OnlyRow of(Layout layout)
        {
            ImmutableBiMap<String, Column> columns = layout.fieldNames().stream().collect(toImmutableBiMap(field -> field, field -> layout.columnOf(field).copy()));
            Plan stored = new Plan.Scan(new Input.State(layout.stage()), Version.PREVIOUS, columns.inverse());
            return new OnlyRow(extend(stored, Assignment.of("all", SqlType.BIGINT, opaqueOne(stored))), columns);
        }
    }

    private Readings(List<CompiledStage> readers)
    {
        readers.stream()
                .filter(reader -> reader.operator() instanceof Plan.Aggregate aggregate && aggregate.keys().isEmpty())
                .forEach(reader -> totals.put(new Input.State(reader.name()), OnlyRow.of(reader.layout())));
    }

    static List<Reading> of(Input stage, List<CompiledStage> readers)
    {
        Readings readings = new Readings(readers);
        return readers.stream().flatMap(readings::of).filter(reading -> reading.scan().input().equals(stage)).toList();
    }

    private Stream<Reading> of(CompiledStage reader)
    {
        Plan operator = reader.operator();
        boolean mayFail = nodesOf(operator).stream().flatMap(node -> node.expressions().stream()).anyMatch(Fallibility::mayFailEvenIfTried);
        Optional<Reading> bounded = switch (operator) {
            case Plan.TopN topN when !mayFail -> limited(topN, reader.layout());
            case Plan.Aggregate aggregate when aggregate.keys().isEmpty() -> extremes(aggregate, reader.layout());
            default -> Optional.empty();
        };
        return bounded.map(Stream::of).orElseGet(() -> within(operator));
    }

    private Stream<Reading> within(Plan plan)
    {
        return filtered(plan).map(Stream::of).orElseGet(() -> plan.children().stream().flatMap(child -> plan instanceof Plan.InnerJoin join
                ? filtered(child).map(rows -> Stream.of(joined(rows, child, join))).orElseGet(() -> within(child))
                : within(child)));
    }

    private static Optional<Reading> filtered(Plan plan)
    {
        return switch (plan) {
            case Plan.Scan scan -> Optional.of(new Reading(scan));
            case Plan.Project project -> filtered(project.input());
            case Plan.Filter filter -> filtered(filter.input()).map(below -> below.where(Expressions.conjuncts(filter.predicate()).stream()
                    .filter(Readings::canBeTestedEarly)
                    .flatMap(conjunct -> restate(conjunct, copies(filter.input(), below)).stream())
                    .toList()));
            default -> Optional.empty();
        };
    }

    // A row that does not join with the stored total adds nothing. If the total changes, that change is joined with all rows as they then are
    private Reading joined(Reading rows, Plan input, Plan.InnerJoin join)
    {
        Reading reading = rows;
        for (Plan other : join.children()) {
            Optional<OnlyRow> total = filtered(other).filter(_ -> other != input).map(found -> totals.get(found.scan().input()));
            if (total.isPresent()) {
                Map<String, Expression> both = copies(input, rows);
                both.putAll(copies(other, total.orElseThrow().columns()));
                for (Expression conjunct : join.conjuncts()) {
                    Optional<Expression> test = restate(conjunct, both);
                    if (test.isPresent() && canBeTestedEarly(conjunct) && !disjoint(Expressions.references(conjunct), namesOf(input.outputs()))) {
                        reading = reading.where(test.orElseThrow(), total.orElseThrow().plan());
                    }
                }
            }
        }
        return reading;
    }

    // A row that lies strictly within the stored extremes neither gives one nor takes one away
    private Optional<Reading> extremes(Plan.Aggregate aggregate, Layout layout)
    {
        Plan input = aggregate.input();
        boolean keepsAllRows = nodesOf(input).stream().noneMatch(node -> node instanceof Plan.Filter || Fallibility.mayFail(node.expressions()));
        Optional<Reading> rows = filtered(input).filter(_ -> keepsAllRows && !aggregate.aggregates().isEmpty());
        if (rows.isEmpty()) {
            return Optional.empty();
        }
        OnlyRow stored = totals.get(new Input.State(layout.stage()));
        Map<String, Expression> copies = copies(input, rows.orElseThrow());
        List<Expression> reaches = new ArrayList<>();
        for (Assignment function : aggregate.aggregates()) {
            Optional<Expression> value = restate(function.expression(), copies).map(FunctionCall.class::cast).filter(Readings::isExtreme).map(call -> argumentsOf(call).getFirst());
            if (value.isEmpty() || !isComparable(function.column()) || !layout.columns().contains(function.column())) {
                return Optional.empty();
            }
            boolean isMax = ((FunctionCall) function.expression()).getName().getSuffix().equals("max");
            reaches.add(reaches(value.orElseThrow(), stored.columns().get(layout.fieldOf(function.column())), isMax));
        }
        return Optional.of(rows.orElseThrow().where(or(reaches), stored.plan()).countingRows());
    }

    private static boolean isExtreme(FunctionCall function)
    {
        List<Expression> arguments = argumentsOf(function);
        return arguments.size() == 1 && canBeTestedEarly(arguments.getFirst()) && (function.equals(call("min", arguments)) || function.equals(call("max", arguments)));
    }

    // A row that comes strictly after as many stored rows as the limit is not among the first, whatever the other keys say
    private static Optional<Reading> limited(Plan.TopN topN, Layout layout)
    {
        if (!topN.partition().isEmpty() || topN.order().isEmpty() || topN.ranking() == Plan.TopN.Ranking.DENSE_RANK) {
            return Optional.empty();
        }
        SortItem first = topN.order().getFirst();
        boolean descends = first.getOrdering() == SortItem.Ordering.DESCENDING;
        return layout.columns().stream()
                .filter(key -> key.ref().equals(first.getSortKey()) && isComparable(key))
                .findFirst()
                .flatMap(key -> filtered(topN.input()).flatMap(rows -> restate(key.ref(), copies(topN.input(), rows)).map(value -> {
                    Plan cutoff = lastKept(layout, key, descends, topN.count());
                    return rows.where(reaches(value, cutoff.outputs().getFirst(), descends), cutoff);
                })));
    }

    private static Plan lastKept(Layout layout, Column storedKey, boolean descends, long limit)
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

    // It also holds if either is NULL or NaN
    private static Expression reaches(Expression value, Column bound, boolean fromBelow)
    {
        return not(coalesce(fromBelow ? less(value, bound.ref()) : greater(value, bound.ref()), FALSE));
    }

    private static boolean canBeTestedEarly(Expression conjunct)
    {
        return !Fallibility.mayFailEvenIfTried(conjunct) && !Clock.isReadBy(conjunct);
    }

    private static boolean isComparable(Column column)
    {
        return column.type().groupsExactly() || isFloating(column) || column.type().isZoned();
    }

    private static boolean isFloating(Column column)
    {
        return column.type().isOneOf("double", "real");
    }

    private static Map<String, Expression> copies(Plan rows, Reading reading)
    {
        Map<String, Column> byField = new HashMap<>();
        reading.scan().fields().forEach((column, field) -> byField.put(field, column));
        return copies(rows, byField);
    }

    // For each output that is a copy of a field, the column that stands for that field
    private static Map<String, Expression> copies(Plan rows, Map<String, Column> byField)
    {
        Map<String, Expression> copies = new HashMap<>();
        rows.outputs().forEach(column -> Origin.of(rows, column.name()).ifPresent(origin -> copies.put(column.name(), byField.get(origin.field()).ref())));
        return copies;
    }

    // Empty if it reads any other column
    private static Optional<Expression> restate(Expression expression, Map<String, Expression> copies)
    {
        return Optional.of(expression)
                .filter(_ -> copies.keySet().containsAll(Expressions.references(expression)))
                .map(_ -> Expressions.substitute(expression, copies));
    }
}
