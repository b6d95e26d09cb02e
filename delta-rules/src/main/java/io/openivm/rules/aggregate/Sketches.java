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

import com.google.common.collect.Range;
import com.google.common.math.IntMath;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.tree.Expressions;
import io.trino.sql.tree.Array;
import io.trino.sql.tree.DecimalLiteral;
import io.trino.sql.tree.DoubleLiteral;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.FunctionCall;

import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.UnaryOperator;

import static io.openivm.rules.tree.Sql.array;
import static io.openivm.rules.tree.Sql.bigint;
import static io.openivm.rules.tree.Sql.call;
import static io.openivm.rules.tree.Sql.cast;
import static io.openivm.rules.tree.Sql.coalesce;
import static io.openivm.rules.tree.Sql.isNotNull;
import static io.openivm.rules.tree.Sql.onlyIf;

/**
 * Expresses approximate functions in terms of the sketches that the engine itself computes them from.
 */
final class Sketches
{
    private static final SqlType HYPER_LOG_LOG = new SqlType("HyperLogLog");
    private static final SqlType TDIGEST = new SqlType("tdigest");

    // As approx_distinct has them
    private static final double DEFAULT_ERROR = 0.023;
    private static final Range<Double> ERRORS = Range.closed(0.0040625, 0.26);

    private Sketches() {}

    /**
     * @param typeOf the type of an argument, if it is a column
     * @param state keeps the aggregate of that type, and gives a reference to it
     */
    static Optional<Expression> decompose(
            String name,
            List<Expression> arguments,
            Function<Expression, Optional<SqlType>> typeOf,
            SqlType result,
            BiFunction<SqlType, FunctionCall, Expression> state)
    {
        if (arguments.isEmpty() || typeOf.apply(arguments.getFirst()).filter(type -> !type.equals(SqlType.UNKNOWN)).isEmpty()) {
            return Optional.empty();
        }
        return switch (name) {
            case "approx_distinct" -> errorOf(arguments).filter(ERRORS::contains).map(error -> {
                Expression sketch = state.apply(SqlType.VARBINARY, call("$ivm_hll", call("$ivm_hash", arguments.getFirst()), bigint(buckets(error))));
                return coalesce(call("cardinality", cast(sketch, HYPER_LOG_LOG)), bigint(0));
            });
            case "approx_percentile" -> percentiles(arguments, result, state);
            // The accuracy of a quantile digest is that of its first row, and must be the same for two that are merged
            case "approx_set", "tdigest_agg", "qdigest_agg", "merge" -> Optional.of(result)
                    .filter(type -> type.isOneOf("hyperloglog", "tdigest", "qdigest") && arguments.stream().skip(2).allMatch(Sketches::isConstant))
                    .map(type -> state.apply(type, call(name, arguments)));
            default -> Optional.empty();
        };
    }

    // With a fourth argument it is another algorithm
    private static Optional<Expression> percentiles(List<Expression> arguments, SqlType result, BiFunction<SqlType, FunctionCall, Expression> state)
    {
        Expression wanted = arguments.getLast();
        if (arguments.size() > 3 || !isConstant(wanted) || result.isOneOf("array") != wanted instanceof Array) {
            return Optional.empty();
        }
        SqlType type = result.isOneOf("array") ? new SqlType(result.text().substring("array(".length(), result.text().length() - 1)) : result;
        Expression value = cast(cast(arguments.getFirst(), type), SqlType.DOUBLE);
        Expression digest = state.apply(TDIGEST, arguments.size() == 2 ? call("tdigest_agg", value) : call("tdigest_agg", value, arguments.get(1)));
        UnaryOperator<Expression> valueAt = percentile -> {
            Expression estimate = call("value_at_quantile", digest, percentile);
            return type.equals(SqlType.BIGINT) ? call("$ivm_round", estimate) : cast(estimate, type);
        };
        return Optional.of(wanted instanceof Array list
                ? onlyIf(isNotNull(digest), cast(array(list.getValues().stream().map(valueAt).toList()), result))
                : valueAt.apply(wanted));
    }

    private static int buckets(double error)
    {
        return IntMath.ceilingPowerOfTwo((int) Math.ceil(1.0816 / (error * error)));
    }

    private static Optional<Double> errorOf(List<Expression> arguments)
    {
        if (arguments.size() == 1) {
            return Optional.of(DEFAULT_ERROR);
        }
        return switch (arguments.getLast()) {
            case DecimalLiteral literal -> Optional.of(Double.parseDouble(literal.getValue()));
            case DoubleLiteral literal -> Optional.of(literal.getValue());
            default -> Optional.empty();
        };
    }

    private static boolean isConstant(Expression value)
    {
        return Expressions.references(value).isEmpty();
    }
}
