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
import com.google.common.collect.Sets;
import io.openivm.rules.analysis.Clock;
import io.openivm.rules.analysis.Fallibility;
import io.openivm.rules.analysis.Origin;
import io.openivm.rules.spi.Input;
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
import java.util.Set;
import java.util.stream.Stream;

import static io.openivm.rules.tree.Plans.concat;
import static io.openivm.rules.tree.Plans.namesOf;
import static io.openivm.rules.tree.Plans.nodesOf;
import static io.openivm.rules.tree.Sql.FALSE;
import static io.openivm.rules.tree.Sql.argumentsOf;
import static io.openivm.rules.tree.Sql.call;
import static io.openivm.rules.tree.Sql.coalesce;
import static io.openivm.rules.tree.Sql.greater;
import static io.openivm.rules.tree.Sql.less;
import static io.openivm.rules.tree.Sql.not;
import static io.openivm.rules.tree.Sql.or;
import static java.util.Objects.requireNonNull;

/**
 * Finds which rows of a stage can matter to its readers, by taking what their operators ask of a row down to their scans.
 */
final class Readings
{
    // The readers that aggregate all rows into one
    private final Map<Input, Cutoff> totals = new HashMap<>();
    private final Partners partners;

    /**
     * A row that does not satisfy it makes no difference.
     */
    private record Condition(Expression predicate, Optional<Cutoff> cutoff)
    {
        boolean readsOnly(Set<String> columns)
        {
            Set<String> given = cutoff.map(values -> namesOf(values.columns().values())).orElse(Set.of());
            return columns.containsAll(Sets.difference(Expressions.references(predicate), given));
        }
    }

    private Readings(List<CompiledStage> readers, Partners partners)
    {
        this.partners = requireNonNull(partners, "partners is null");
        readers.stream()
                .filter(reader -> reader.operator() instanceof Plan.Aggregate aggregate && aggregate.keys().isEmpty())
                .forEach(reader -> totals.put(new Input.State(reader.name()), Cutoff.onlyRow(reader.layout())));
    }

    static List<Reading> of(Input stage, List<CompiledStage> readers, Partners partners)
    {
        Readings readings = new Readings(readers, partners);
        return readers.stream().flatMap(readings::of).filter(reading -> reading.scan().input().equals(stage)).toList();
    }

    private Stream<Reading> of(CompiledStage reader)
    {
        Stream<Reading> readings = switch (reader.operator()) {
            case Plan.TopN topN -> within(topN.input(), reachesLimit(topN, reader.layout()).stream().toList());
            case Plan.Aggregate aggregate when aggregate.keys().isEmpty() -> reachesExtreme(aggregate, reader.layout())
                    .map(condition -> within(aggregate.input(), ImmutableList.of(condition)).map(Reading::countingRows))
                    .orElseGet(() -> within(aggregate, ImmutableList.of()));
            default -> within(reader.operator(), ImmutableList.of());
        };
        return partners.maySpare(reader) ? readings : readings.map(Reading::withoutPartners);
    }

    private Stream<Reading> within(Plan plan, List<Condition> conditions)
    {
        return within(plan, conditions, ImmutableList.of());
    }

    private Stream<Reading> within(Plan plan, List<Condition> above, List<Partner> joined)
    {
        List<Condition> conditions = above.stream().filter(condition -> condition.readsOnly(namesOf(plan.outputs()))).toList();
        if (plan instanceof Plan.Scan scan) {
            List<Condition> safe = conditions.stream()
                    .filter(condition -> !Fallibility.mayFailEvenIfTried(condition.predicate()) && !Clock.isReadBy(condition.predicate()))
                    .toList();
            List<Cutoff> cutoffs = safe.stream().flatMap(condition -> condition.cutoff().stream()).toList();
            return Stream.of(new Reading(scan, safe.stream().map(Condition::predicate).toList(), cutoffs, joined, false));
        }
        List<Condition> below = switch (plan) {
            case Plan.Project project -> throughCopies(conditions, project);
            case Plan.Filter filter -> concat(conditions, Expressions.conjuncts(filter.predicate()).stream()
                    .map(conjunct -> new Condition(conjunct, Optional.empty()))
                    .toList());
            case Plan.InnerJoin join -> concat(conditions, join.children().stream().flatMap(input -> joinsWithTotal(join, input)).toList());
            default -> ImmutableList.of();
        };
        return plan.children().stream().flatMap(child -> within(child, below, partners.below(plan, child, joined)));
    }

    private static List<Condition> throughCopies(List<Condition> conditions, Plan.Project project)
    {
        List<Assignment> copies = project.assignments().stream().filter(value -> Expressions.asColumn(value.expression()).isPresent()).toList();
        Set<String> copied = namesOf(copies.stream().map(Assignment::column).toList());
        return conditions.stream()
                .filter(condition -> condition.readsOnly(copied))
                .map(condition -> new Condition(Expressions.substitute(condition.predicate(), copies), condition.cutoff()))
                .toList();
    }

    // A row that does not join with the stored total adds nothing. If the total changes, that change is joined with the rows as they then are
    private Stream<Condition> joinsWithTotal(Plan.InnerJoin join, Plan input)
    {
        Optional<Cutoff> total = onlyScan(input).map(scan -> totals.get(scan.input()));
        if (total.isEmpty()) {
            return Stream.empty();
        }
        Map<String, Expression> stored = new HashMap<>();
        for (Column column : input.outputs()) {
            Origin.of(input, column.name()).ifPresent(origin -> stored.put(column.name(), total.orElseThrow().valueOf(origin.field())));
        }
        return join.conjuncts().stream()
                .filter(conjunct -> Expressions.references(conjunct).stream().anyMatch(stored::containsKey))
                .map(conjunct -> new Condition(Expressions.substitute(conjunct, stored), total));
    }

    // A row that lies strictly within the stored extremes neither gives one nor takes one away
    private Optional<Condition> reachesExtreme(Plan.Aggregate aggregate, Layout layout)
    {
        // Under a filter or a join, a row that stays could still change how many are aggregated
        if (aggregate.aggregates().isEmpty() || onlyScan(aggregate.input()).isEmpty() || mayFail(aggregate.input())) {
            return Optional.empty();
        }
        Cutoff stored = totals.get(new Input.State(layout.stage()));
        List<Expression> reaches = new ArrayList<>();
        for (Assignment function : aggregate.aggregates()) {
            List<Expression> arguments = argumentsOf((FunctionCall) function.expression());
            boolean isMax = function.expression().equals(call("max", arguments));
            boolean isExtreme = arguments.size() == 1 && (isMax || function.expression().equals(call("min", arguments)));
            if (!isExtreme || !isComparable(function.column()) || !layout.columns().contains(function.column())) {
                return Optional.empty();
            }
            reaches.add(reaches(arguments.getFirst(), stored.valueOf(layout.fieldOf(function.column())), isMax));
        }
        return Optional.of(new Condition(or(reaches), Optional.of(stored)));
    }

    // A row that comes strictly after as many stored rows as the limit is not among the first, whatever the other keys say
    private static Optional<Condition> reachesLimit(Plan.TopN topN, Layout layout)
    {
        if (mayFail(topN) || !topN.partition().isEmpty() || topN.order().isEmpty() || topN.ranking() == Plan.TopN.Ranking.DENSE_RANK) {
            return Optional.empty();
        }
        SortItem first = topN.order().getFirst();
        boolean descends = first.getOrdering() == SortItem.Ordering.DESCENDING;
        return layout.columns().stream()
                .filter(key -> key.ref().equals(first.getSortKey()) && isComparable(key))
                .findFirst()
                .map(key -> {
                    Cutoff last = Cutoff.lastKept(layout, layout.fieldOf(key), descends, topN.count());
                    return new Condition(reaches(key.ref(), last.valueOf(layout.fieldOf(key)), descends), Optional.of(last));
                });
    }

    // It also holds if either is NULL or NaN
    private static Expression reaches(Expression value, Expression bound, boolean fromBelow)
    {
        return not(coalesce(fromBelow ? less(value, bound) : greater(value, bound), FALSE));
    }

    private static Optional<Plan.Scan> onlyScan(Plan plan)
    {
        return switch (plan) {
            case Plan.Scan scan -> Optional.of(scan);
            case Plan.Project project -> onlyScan(project.input());
            default -> Optional.empty();
        };
    }

    private static boolean mayFail(Plan plan)
    {
        return nodesOf(plan).stream().flatMap(node -> node.expressions().stream()).anyMatch(Fallibility::mayFailEvenIfTried);
    }

    private static boolean isComparable(Column column)
    {
        return column.type().groupsExactly() || column.type().isOneOf("double", "real") || column.type().isZoned();
    }
}
