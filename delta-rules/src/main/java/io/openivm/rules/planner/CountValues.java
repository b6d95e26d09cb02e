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

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import io.openivm.rules.aggregate.RunningAggregates;
import io.openivm.rules.planner.Choices.Candidate;
import io.openivm.rules.planner.Choices.Estimate;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.spi.StateOption;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Array;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.FunctionCall;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

import static io.openivm.rules.tree.Plans.identities;
import static io.openivm.rules.tree.Plans.namesOf;
import static io.openivm.rules.tree.Plans.refs;
import static io.openivm.rules.tree.Sql.argumentsOf;
import static io.openivm.rules.tree.Sql.array;
import static io.openivm.rules.tree.Sql.bigint;
import static io.openivm.rules.tree.Sql.call;
import static io.openivm.rules.tree.Sql.cast;
import static io.openivm.rules.tree.Sql.filtered;
import static io.openivm.rules.tree.Sql.isNotNull;
import static io.openivm.rules.tree.Sql.onlyIf;
import static java.lang.Math.max;
import static java.lang.Math.min;
import static java.util.Objects.requireNonNull;

/**
 * Takes {@code approx_percentile} of an integer from a count of each value. Unlike a digest, counts can give a row back.
 */
final class CountValues
{
    private static final double MAX_COUNTS = 250_000;
    private static final double MIN_INPUT_ROWS = 1_000_000;

    private final Sizes sizes;
    private final Choices choices;

    CountValues(Sizes sizes, Choices choices)
    {
        this.sizes = requireNonNull(sizes, "sizes is null");
        this.choices = requireNonNull(choices, "choices is null");
    }

    Plan rewrite(Plan plan)
    {
        if (!(plan instanceof Plan.Aggregate aggregate)) {
            return plan;
        }
        Plan input = aggregate.input();
        List<Assignment> functions = new ArrayList<>();
        List<Assignment> results = new ArrayList<>(identities(aggregate.keys()));
        Set<String> counted = new LinkedHashSet<>();
        for (Assignment function : aggregate.aggregates()) {
            FunctionCall call = (FunctionCall) function.expression();
            if (!isPercentileOfInteger(call, function.column().type(), input)) {
                functions.add(function);
                results.add(Assignment.identity(function.column()));
                continue;
            }
            Expression value = argumentsOf(call).getFirst();
            FunctionCall all = call("$ivm_value_counts", value, bigint(1));
            Assignment counts = Assignment.of("counts", SqlType.VARBINARY, call.getFilter().map(filter -> filtered(all, filter)).orElse(all));
            functions.add(counts);
            results.add(new Assignment(function.column(), percentiles(counts.column().ref(), argumentsOf(call).getLast())));
            counted.addAll(Expressions.references(value));
        }
        Plan.Aggregate rewritten = new Plan.Aggregate(input, aggregate.keys(), functions);
        if (counted.isEmpty() || RunningAggregates.withSketches(rewritten).isEmpty()) {
            return plan;
        }

        double counts = counted.stream().mapToDouble(value -> sizes.groups(input, Sets.union(namesOf(aggregate.keys()), ImmutableSet.of(value)))).sum();
        Estimate estimate = new Estimate(
                min(sizes.rows(input) / MIN_INPUT_ROWS, MAX_COUNTS / max(counts, 1)),
                "it takes about %s counts for %s rows".formatted(Sizes.text(counts), Sizes.text(sizes.rows(input))));
        Candidate candidate = new Candidate(rewritten, new Plan.Project(rewritten, results), "the percentiles in " + Sizes.tablesOf(input), estimate);
        return choices.rewrite(StateOption.VALUE_COUNTS, plan, ImmutableList.of(candidate));
    }

    private static boolean isPercentileOfInteger(FunctionCall call, SqlType result, Plan input)
    {
        if (!call.getName().toString().equals("approx_percentile") || call.isDistinct() || call.getOrderBy().isPresent()
                || call.getArguments().size() != 2 || call.getArguments().stream().anyMatch(argument -> argument.getName().isPresent())) {
            return false;
        }
        Expression wanted = argumentsOf(call).getLast();
        return refs(input.outputs()).contains(argumentsOf(call).getFirst())
                && Expressions.references(wanted).isEmpty()
                && result.equals(wanted instanceof Array ? SqlType.arrayOf(SqlType.BIGINT) : SqlType.BIGINT);
    }

    private static Expression percentiles(Expression counts, Expression wanted)
    {
        if (wanted instanceof Array list) {
            Expression values = array(list.getValues().stream().map(percentile -> percentiles(counts, percentile)).toList());
            return onlyIf(isNotNull(counts), cast(values, SqlType.arrayOf(SqlType.BIGINT)));
        }
        return call("$ivm_percentile", counts, wanted);
    }
}
