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
package io.openivm.rules.aggregate;

import com.google.common.collect.ImmutableList;
import io.openivm.rules.analysis.Nullability;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.FunctionCall;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static io.openivm.rules.spi.SqlType.BIGINT;
import static io.openivm.rules.spi.SqlType.DOUBLE;
import static io.openivm.rules.spi.SqlType.VARBINARY;
import static io.openivm.rules.tree.Plans.append;
import static io.openivm.rules.tree.Sql.TRUE;
import static io.openivm.rules.tree.Sql.and;
import static io.openivm.rules.tree.Sql.argumentsOf;
import static io.openivm.rules.tree.Sql.bigint;
import static io.openivm.rules.tree.Sql.call;
import static io.openivm.rules.tree.Sql.cast;
import static io.openivm.rules.tree.Sql.divide;
import static io.openivm.rules.tree.Sql.filtered;
import static io.openivm.rules.tree.Sql.greater;
import static io.openivm.rules.tree.Sql.identityOf;
import static io.openivm.rules.tree.Sql.isNotNull;
import static io.openivm.rules.tree.Sql.minus;
import static io.openivm.rules.tree.Sql.not;
import static io.openivm.rules.tree.Sql.nullOf;
import static io.openivm.rules.tree.Sql.number;
import static io.openivm.rules.tree.Sql.onlyIf;
import static io.openivm.rules.tree.Sql.times;

/**
 * Expresses aggregate functions in terms of accumulators, which the functions of one aggregation share.
 */
final class Decomposer
{
    private record Meaning(String kind, List<Expression> arguments, Expression filter) {}

    private final Map<String, SqlType> types;
    private final Set<String> neverNull;
    private final Map<Meaning, Accumulator> accumulators = new LinkedHashMap<>();

    Decomposer(Plan input)
    {
        this.types = input.outputs().stream().collect(toImmutableMap(Column::name, Column::type));
        this.neverNull = Nullability.neverNull(input);
        count(TRUE);
    }

    Collection<Accumulator> accumulators()
    {
        return accumulators.values();
    }

    Optional<Expression> decompose(FunctionCall call, SqlType type)
    {
        if (call.isDistinct() || call.getOrderBy().isPresent() || call.getArguments().stream().anyMatch(argument -> argument.getName().isPresent())) {
            return Optional.empty();
        }
        List<Expression> arguments = argumentsOf(call);
        Expression filter = call.getFilter().orElse(TRUE);
        Expression present = arePresent(arguments, filter);
        String name = call.getName().toString();
        return switch (name) {
            case "count" -> Optional.of(count(present));
            case "count_if" -> Optional.of(count(and(filter, arguments.getFirst())));
            case "bool_or" -> Optional.of(onlyIf(any(count(present)), any(count(and(filter, arguments.getFirst())))));
            case "bool_and", "every" -> Optional.of(onlyIf(any(count(present)), not(any(count(and(filter, not(arguments.getFirst())))))));
            case "sum", "avg" -> total(name.equals("avg"), arguments.getFirst(), filter, count(present), type);
            case "variance", "var_samp", "covar_samp" -> Optional.of(cast(covariance(converted(arguments, type), present, 1), type));
            case "var_pop", "covar_pop" -> Optional.of(cast(covariance(converted(arguments, type), present, 0), type));
            case "stddev", "stddev_samp" -> Optional.of(cast(call("sqrt", covariance(arguments, present, 1)), type));
            case "stddev_pop" -> Optional.of(cast(call("sqrt", covariance(arguments, present, 0)), type));
            case "corr", "regr_slope", "regr_intercept" -> Optional.of(cast(regression(name, converted(arguments, type), present), type));
            case "min", "max" -> Optional.of(type)
                    .filter(key -> arguments.size() == 1 && isPlainlyOrdered(key))
                    .map(key -> extreme(name.equals("min"), Assignment.of(name, key, arguments.getFirst()), Optional.empty(), filter));
            case "min_by", "max_by" -> typeOf(arguments.get(1))
                    .filter(key -> arguments.size() == 2 && isPlainlyOrdered(key))
                    .map(key -> Assignment.of(name + "_key", key, arguments.get(1)))
                    .map(key -> extreme(name.equals("min_by"), key, Optional.of(Assignment.of(name, type, arguments.getFirst())), filter));
            case "any_value", "arbitrary" -> {
                // Any choice is right, and the least identity is one that survives most removals
                Assignment key = Assignment.of("any_key", VARBINARY, identityOf(arguments));
                yield Optional.of(extreme(true, key, Optional.of(Assignment.of("any", type, arguments.getFirst())), present));
            }
            case "$ivm_value_counts" -> Optional.of(arguments.getFirst())
                    .filter(_ -> arguments.getLast().equals(bigint(1)))
                    .map(value -> valueCounts(value, filter));
            default -> Sketches.decompose(name, arguments, this::typeOf, type, (sketchType, function) -> sketch(sketchType, function, filter));
        };
    }

    private Expression sketch(SqlType type, FunctionCall function, Expression filter)
    {
        FunctionCall ofRows = filter.equals(TRUE) ? function : filtered(function, filter);
        return shared(new Meaning("sketch", ImmutableList.of(function), filter), () ->
                new Accumulator.Sketch(Column.create("sketch", type), ofRows, arePresent(argumentsOf(function), filter)));
    }

    private Expression valueCounts(Expression value, Expression filter)
    {
        Meaning meaning = new Meaning("values", ImmutableList.of(value), filter);
        return shared(meaning, () -> new Accumulator.ValueCounts(Column.create("counts", VARBINARY), value, filter));
    }

    private Expression arePresent(List<Expression> arguments, Expression filter)
    {
        return and(append(arguments.stream().map(this::isPresent).collect(toImmutableList()), filter));
    }

    private Optional<Expression> total(boolean average, Expression value, Expression filter, Expression count, SqlType type)
    {
        Optional<Expression> result = switch (type.baseName()) {
            case "bigint" -> Optional.of(call("$ivm_bigint", sum(filter, as(value, BIGINT))));
            case "decimal" -> Optional.of(call("$ivm_decimal", sum(filter, value), average ? count : bigint(1), nullOf(type)));
            case "double", "real" -> {
                Expression sum = sum(filter, as(value, DOUBLE));
                yield Optional.of(cast(average ? call("$ivm_mean", sum, count) : call("$ivm_double", sum), type));
            }
            default -> Optional.empty();
        };
        return result.map(total -> onlyIf(any(count), total));
    }

    // A statistic whose result is a real is the overload for reals, which Trino also picks for integers and decimals, and so rounds them first
    private List<Expression> converted(List<Expression> arguments, SqlType result)
    {
        return arguments.stream()
                .map(value -> result.isOneOf("real") && !isExactAsReal(value) ? cast(value, result) : value)
                .collect(toImmutableList());
    }

    private boolean isExactAsReal(Expression value)
    {
        return typeOf(value).filter(type -> type.isOneOf("real", "tinyint", "smallint")).isPresent();
    }

    private Optional<SqlType> typeOf(Expression value)
    {
        return Expressions.asColumn(value).map(types::get);
    }

    private Expression covariance(List<Expression> arguments, Expression filter, int lostDegrees)
    {
        Expression count = count(filter);
        Expression comoment = comoment(arguments.getFirst(), arguments.getLast(), filter);
        return onlyIf(greater(count, number(lostDegrees)), divide(comoment, minus(count, number(lostDegrees))));
    }

    private Expression regression(String function, List<Expression> arguments, Expression filter)
    {
        Expression y = arguments.getFirst();
        Expression x = arguments.getLast();
        Expression slope = divide(comoment(y, x, filter), comoment(x, x, filter));
        Expression result = switch (function) {
            case "corr" -> divide(divide(comoment(y, x, filter), call("sqrt", comoment(x, x, filter))), call("sqrt", comoment(y, y, filter)));
            case "regr_slope" -> slope;
            default -> minus(mean(y, filter), times(slope, mean(x, filter)));
        };
        return onlyIf(call("is_finite", result), result);
    }

    private Expression mean(Expression value, Expression filter)
    {
        return call("$ivm_mean", sum(filter, as(value, DOUBLE)), count(filter));
    }

    // The sum of (a - mean a) * (b - mean b), from exact sums, so that a large mean costs no accuracy
    private Expression comoment(Expression a, Expression b, Expression filter)
    {
        return call("$ivm_comoment", count(filter), sum(filter, as(a, DOUBLE)), sum(filter, as(b, DOUBLE)), sum(filter, as(a, DOUBLE), as(b, DOUBLE)));
    }

    private Expression count(Expression filter)
    {
        return shared(new Meaning("count", ImmutableList.of(), filter), () -> new Accumulator.Count(Column.create("count", BIGINT), filter));
    }

    private Expression sum(Expression filter, Expression... factors)
    {
        List<Expression> arguments = ImmutableList.copyOf(factors);
        return shared(new Meaning("sum", arguments, filter), () -> new Accumulator.Sum(Column.create("sum", VARBINARY), arguments, filter));
    }

    private Expression extreme(boolean least, Assignment key, Optional<Assignment> value, Expression filter)
    {
        List<Expression> arguments = append(value.map(Assignment::expression).stream().toList(), key.expression());
        return shared(new Meaning(least ? "least" : "greatest", arguments, filter), () -> new Accumulator.Extreme(least, key, value, filter));
    }

    private Expression shared(Meaning meaning, Supplier<Accumulator> accumulator)
    {
        return accumulators.computeIfAbsent(meaning, _ -> accumulator.get()).ofRows().getLast().column().ref();
    }

    private Expression isPresent(Expression value)
    {
        return Expressions.asColumn(value).filter(neverNull::contains).isPresent() ? TRUE : isNotNull(value);
    }

    private Expression as(Expression value, SqlType type)
    {
        return typeOf(value).equals(Optional.of(type)) ? value : cast(value, type);
    }

    private static Expression any(Expression count)
    {
        return greater(count, number(0));
    }

    // Comparing nested values fails on a NULL inside them, which a removed row must not cause
    private static boolean isPlainlyOrdered(SqlType type)
    {
        return !type.isNested() && !type.equals(SqlType.UNKNOWN);
    }
}
