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
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Column;
import io.trino.sql.tree.FunctionCall;
import io.trino.sql.tree.LongLiteral;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

import static io.openivm.rules.tree.Plans.concat;
import static io.openivm.rules.tree.Sql.argumentsOf;
import static io.openivm.rules.tree.Sql.bigint;
import static io.openivm.rules.tree.Sql.call;
import static io.openivm.rules.tree.Sql.cast;
import static io.openivm.rules.tree.Sql.coalesce;
import static io.openivm.rules.tree.Sql.divide;

/**
 * An aggregate function in two steps, with a join between them. Each list is in terms of the one before it.
 * The first step also sees rows that the join drops, so it must not be able to fail.
 *
 * @param partials the functions of the first step
 * @param totals those of the second
 */
public record PartialAggregate(List<Assignment> arguments, List<Assignment> partials, List<Assignment> joined, List<Assignment> totals, Assignment result)
{
    private static final SqlType WIDE_INTEGER = new SqlType("decimal(19,0)");
    private static final SqlType WIDE_SUM = new SqlType("decimal(38,0)");
    // Leaves ten digits for a sum to grow by
    private static final Pattern NARROW_DECIMAL = Pattern.compile("decimal\\((1?\\d|2[0-8]),.*");

    /**
     * Empty unless the function can be split, and reads nothing but one of these columns.
     *
     * @param isPadded whether the join adds rows in which they are NULL
     */
    public static Optional<PartialAggregate> of(Assignment function, List<Column> columns, boolean isPadded)
    {
        FunctionCall call = (FunctionCall) function.expression();
        if (call.isDistinct() || call.getOrderBy().isPresent() || call.getFilter().isPresent() || call.getArguments().size() > 1) {
            return Optional.empty();
        }
        Column result = function.column();
        String name = call.getName().toString();
        if (argumentsOf(call).stream().allMatch(LongLiteral.class::isInstance)) {
            return Optional.of(call).filter(_ -> name.equals("count")).map(_ -> count(result, call, isPadded));
        }
        return columns.stream().filter(column -> argumentsOf(call).contains(column.ref())).findFirst().flatMap(value -> switch (name) {
            case "count", "count_if" -> Optional.of(count(result, call, false));
            case "min", "max" -> Optional.of(value).filter(_ -> !value.type().isNested()).map(_ -> twice(result, name, value));
            case "bool_and", "bool_or", "every" -> Optional.of(twice(result, name, value));
            case "sum" -> sum(result, value);
            case "avg" -> Optional.of(value).filter(_ -> result.type().isOneOf("double", "real")).map(_ -> average(result, value));
            default -> Optional.empty();
        });
    }

    private static Optional<PartialAggregate> sum(Column result, Column value)
    {
        return switch (result.type().baseName()) {
            case "bigint" -> Optional.of(sum(result, value, WIDE_INTEGER, WIDE_SUM));
            case "double", "real" -> Optional.of(sum(result, value, SqlType.DOUBLE, SqlType.DOUBLE));
            case "decimal" -> Optional.of(value).filter(_ -> NARROW_DECIMAL.matcher(value.type().text()).matches()).map(_ -> twice(result, "sum", value));
            default -> Optional.empty();
        };
    }

    private static PartialAggregate sum(Column result, Column value, SqlType argumentType, SqlType sumType)
    {
        Assignment argument = Assignment.of("value", argumentType, cast(value.ref(), argumentType));
        PartialAggregate sum = twice(Column.create("sum", sumType), "sum", argument.column());
        Assignment narrowed = new Assignment(result, cast(sum.result().expression(), result.type()));
        return new PartialAggregate(ImmutableList.of(argument), sum.partials(), sum.joined(), sum.totals(), narrowed);
    }

    private static PartialAggregate average(Column result, Column value)
    {
        PartialAggregate sum = sum(Column.create("sum", SqlType.DOUBLE), value, SqlType.DOUBLE, SqlType.DOUBLE);
        PartialAggregate count = count(Column.create("count", SqlType.BIGINT), call("count", value.ref()), false);
        return new PartialAggregate(
                sum.arguments(),
                concat(sum.partials(), count.partials()),
                concat(sum.joined(), count.joined()),
                concat(sum.totals(), count.totals()),
                new Assignment(result, cast(divide(sum.result().expression(), count.result().expression()), result.type())));
    }

    private static PartialAggregate count(Column result, FunctionCall call, boolean countsPadding)
    {
        Assignment partial = Assignment.of("count", SqlType.BIGINT, call);
        Assignment joined = new Assignment(partial.column().copy(), coalesce(partial.column().ref(), bigint(countsPadding ? 1 : 0)));
        Assignment total = new Assignment(result.copy(), call("sum", joined.column().ref()));
        return new PartialAggregate(
                ImmutableList.of(),
                ImmutableList.of(partial),
                ImmutableList.of(joined),
                ImmutableList.of(total),
                new Assignment(result, coalesce(total.column().ref(), bigint(0))));
    }

    private static PartialAggregate twice(Column result, String function, Column value)
    {
        Assignment partial = new Assignment(result.copy(), call(function, value.ref()));
        Assignment total = new Assignment(result.copy(), call(function, partial.column().ref()));
        return new PartialAggregate(
                ImmutableList.of(),
                ImmutableList.of(partial),
                ImmutableList.of(Assignment.identity(partial.column())),
                ImmutableList.of(total),
                new Assignment(result, total.column().ref()));
    }
}
