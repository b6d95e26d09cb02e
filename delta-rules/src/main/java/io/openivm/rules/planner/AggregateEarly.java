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
package io.openivm.rules.planner;

import com.google.common.collect.Lists;
import io.openivm.rules.aggregate.PartialAggregate;
import io.openivm.rules.planner.Choices.Candidate;
import io.openivm.rules.spi.StateOption;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.Plan;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.tree.Plans.concat;
import static io.openivm.rules.tree.Plans.expressionsOf;
import static io.openivm.rules.tree.Plans.extend;
import static io.openivm.rules.tree.Plans.identities;
import static java.util.Objects.requireNonNull;

/**
 * Where the functions above a join read just one of its inputs, that input is first aggregated by whatever else is read of it:
 * <pre>
 * sum(x) over L ⋈ R = sum(s) over L ⋈ (sum(x) AS s over R, by key)
 * </pre>
 */
final class AggregateEarly
{
    // The right side of a left join is looked up whenever it changes. Any other only when another input does, so it must gain more
    private static final double MIN_PADDED_ROWS_PER_GROUP = 5;
    private static final double MIN_ROWS_PER_GROUP = 50;
    private static final double MIN_SAVED_STATEMENTS = 3;

    private final Sizes sizes;
    private final Choices choices;

    AggregateEarly(Sizes sizes, Choices choices)
    {
        this.sizes = requireNonNull(sizes, "sizes is null");
        this.choices = requireNonNull(choices, "choices is null");
    }

    Plan rewrite(Plan plan)
    {
        if (!(plan instanceof Plan.Aggregate aggregate)) {
            return plan;
        }
        Plan rows = aggregate.input();
        Plan.Project project = rows instanceof Plan.Project given ? given : new Plan.Project(rows, identities(rows.outputs()));
        Plan join = project.input();
        if (!(join instanceof Plan.InnerJoin || (join instanceof Plan.OuterJoin outer && outer.preserved() == Plan.OuterJoin.Side.LEFT))) {
            return plan;
        }
        return choices.rewrite(StateOption.EARLY_AGGREGATION, plan, IntStream.range(0, join.children().size())
                .mapToObj(input -> candidate(aggregate, project, input))
                .flatMap(Optional::stream)
                .collect(toImmutableList()));
    }

    private Optional<Candidate> candidate(Plan.Aggregate aggregate, Plan.Project project, int position)
    {
        Plan join = project.input();
        Plan input = join.children().get(position);
        boolean isPadded = join instanceof Plan.OuterJoin && position > 0;
        List<Assignment> groupKeys = project.assignments().stream().filter(value -> aggregate.keys().contains(value.column())).collect(toImmutableList());
        Set<String> read = Expressions.references(concat(join.expressions(), expressionsOf(groupKeys)));
        List<Column> keys = input.outputs().stream().filter(column -> read.contains(column.name())).collect(toImmutableList());
        List<PartialAggregate> parts = aggregate.aggregates().stream()
                .map(function -> new Assignment(function.column(), Expressions.substitute(function.expression(), project.assignments())))
                .flatMap(function -> PartialAggregate.of(function, input.outputs(), isPadded).stream())
                .collect(toImmutableList());
        if (keys.isEmpty() || parts.size() < aggregate.aggregates().size() || !RewriteByCost.canBeStoredApart(input)
                || !keys.stream().allMatch(key -> key.type().groupsExactly())) {
            return Optional.empty();
        }

        Plan early = new Plan.Aggregate(extend(input, all(parts, PartialAggregate::arguments)), keys, all(parts, PartialAggregate::partials));
        List<Plan> inputs = new ArrayList<>(join.children());
        inputs.set(position, early);
        Plan joined = new Plan.Project(join.withChildren(inputs), concat(groupKeys, all(parts, PartialAggregate::joined)));
        Plan totals = new Plan.Aggregate(joined, aggregate.keys(), all(parts, PartialAggregate::totals));
        return Optional.of(new Candidate(
                early,
                new Plan.Project(totals, concat(identities(aggregate.keys()), Lists.transform(parts, PartialAggregate::result))),
                "the rows of %s before their join".formatted(Sizes.tablesOf(input)),
                isPadded
                        ? CountKeys.estimate(sizes, early, MIN_PADDED_ROWS_PER_GROUP, Sizes.STATEMENT_WORK)
                        : CountKeys.estimate(sizes, early, MIN_ROWS_PER_GROUP, MIN_SAVED_STATEMENTS * Sizes.STATEMENT_WORK)));
    }

    private static List<Assignment> all(List<PartialAggregate> parts, Function<PartialAggregate, List<Assignment>> step)
    {
        return parts.stream().flatMap(part -> step.apply(part).stream()).collect(toImmutableList());
    }
}
