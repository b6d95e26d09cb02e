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
import com.google.common.primitives.Doubles;
import io.openivm.rules.aggregate.RunningAggregates;
import io.openivm.rules.cost.TimeKey;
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
import java.util.Optional;
import java.util.Set;

import static io.openivm.rules.tree.Plans.expressionsOf;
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
 * Takes {@code approx_percentile} from a count of each value. Unlike a digest, counts can give a row back.
 */
final class CountValues
{
    private static final List<SqlType> COUNTED_TYPES = ImmutableList.of(SqlType.BIGINT, SqlType.DOUBLE, new SqlType("real"));
    // An append writes the counts of each group that it reaches anew: of the latest period, if groups are periods, and else of all
    private static final double MAX_REWRITTEN_COUNTS = 250_000;
    // A rebuild holds them all, in about 250 MB
    private static final double MAX_COUNTS = 6_000_000;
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
            Optional<SqlType> type = countedType(call, function.column().type(), input);
            if (type.isEmpty()) {
                functions.add(function);
                results.add(Assignment.identity(function.column()));
                continue;
            }
            Expression value = argumentsOf(call).getFirst();
            boolean isInteger = type.orElseThrow().equals(SqlType.BIGINT);
            FunctionCall all = call("$ivm_value_counts", isInteger ? value : cast(cast(value, type.orElseThrow()), SqlType.DOUBLE), bigint(1));
            Assignment counts = Assignment.of("counts", SqlType.VARBINARY, call.getFilter().map(filter -> filtered(all, filter)).orElse(all));
            functions.add(counts);
            results.add(new Assignment(function.column(), percentiles(counts.column().ref(), argumentsOf(call).getLast(), type.orElseThrow())));
            counted.addAll(Expressions.references(value));
        }
        Plan.Aggregate rewritten = new Plan.Aggregate(input, aggregate.keys(), functions);
        if (counted.isEmpty() || RunningAggregates.withSketches(rewritten).isEmpty()) {
            return plan;
        }
        Candidate candidate = new Candidate(rewritten, new Plan.Project(rewritten, results), "the percentiles in " + Sizes.tablesOf(input), estimate(aggregate, counted));
        return choices.rewrite(StateOption.VALUE_COUNTS, plan, ImmutableList.of(candidate));
    }

    private Estimate estimate(Plan.Aggregate aggregate, Set<String> counted)
    {
        Plan input = aggregate.input();
        Optional<TimeKey> time = TimeKey.among(aggregate.keys(), input).filter(key -> sizes.spanOf(key).isPresent());
        Set<String> otherKeys = Sets.difference(namesOf(aggregate.keys()), namesOf(time.map(TimeKey::key).stream().toList()));
        double perPeriod = counted.stream().mapToDouble(value -> mostGroups(input, Sets.union(otherKeys, ImmutableSet.of(value)))).sum();
        double periods = time.map(key -> key.periodsIn(sizes.spanOf(key).orElseThrow())).orElse(1.0);
        double rows = sizes.rows(input);
        double counts = min(perPeriod * periods, rows * counted.size());
        return new Estimate(
                Doubles.min(rows / MIN_INPUT_ROWS, MAX_REWRITTEN_COUNTS / max(perPeriod, 1), MAX_COUNTS / max(counts, 1)),
                "it takes about %s counts for %s rows, and an append may rewrite %s".formatted(Sizes.text(counts), Sizes.text(rows), Sizes.text(min(perPeriod, counts))));
    }

    // A computed value has no more distinct values than what it is computed from
    private double mostGroups(Plan rows, Set<String> columns)
    {
        if (!(rows instanceof Plan.Project project)) {
            return sizes.groups(rows, columns);
        }
        List<Assignment> values = project.assignments().stream().filter(value -> columns.contains(value.column().name())).toList();
        return mostGroups(project.input(), Expressions.references(expressionsOf(values)));
    }

    // Empty unless it is a percentile that counts can give
    private static Optional<SqlType> countedType(FunctionCall call, SqlType result, Plan input)
    {
        if (!call.getName().toString().equals("approx_percentile") || call.isDistinct() || call.getOrderBy().isPresent()
                || call.getArguments().size() != 2 || call.getArguments().stream().anyMatch(argument -> argument.getName().isPresent())) {
            return Optional.empty();
        }
        Expression wanted = argumentsOf(call).getLast();
        if (!refs(input.outputs()).contains(argumentsOf(call).getFirst()) || !Expressions.references(wanted).isEmpty()) {
            return Optional.empty();
        }
        return COUNTED_TYPES.stream().filter(type -> result.equals(wanted instanceof Array ? SqlType.arrayOf(type) : type)).findFirst();
    }

    private static Expression percentiles(Expression counts, Expression wanted, SqlType type)
    {
        if (wanted instanceof Array list) {
            Expression values = array(list.getValues().stream().map(percentile -> percentiles(counts, percentile, type)).toList());
            return onlyIf(isNotNull(counts), cast(values, SqlType.arrayOf(type)));
        }
        return type.equals(SqlType.BIGINT) ? call("$ivm_percentile", counts, wanted) : cast(call("$ivm_double_percentile", counts, wanted), type);
    }
}
