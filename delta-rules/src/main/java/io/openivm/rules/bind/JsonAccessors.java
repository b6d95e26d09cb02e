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
package io.openivm.rules.bind;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Lists;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.tree.Column;
import io.trino.sql.tree.CallArgument;
import io.trino.sql.tree.DereferenceExpression;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.FunctionCall;
import io.trino.sql.tree.Identifier;
import io.trino.sql.tree.JsonPathInvocation;
import io.trino.sql.tree.JsonPathParameter;
import io.trino.sql.tree.JsonQuery;
import io.trino.sql.tree.JsonValue;
import io.trino.sql.tree.LongLiteral;
import io.trino.sql.tree.MethodCall;
import io.trino.sql.tree.QualifiedName;
import io.trino.sql.tree.StringLiteral;
import io.trino.sql.tree.SubscriptExpression;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;

import static io.openivm.rules.tree.Sql.NOWHERE;
import static io.openivm.rules.tree.Sql.call;
import static java.util.Locale.ENGLISH;
import static java.util.Objects.requireNonNull;

/**
 * Turns simplified JSON accessors, such as {@code j.a[0]} and {@code j.a.bigint()}, into the {@code json_query} or {@code json_value}
 * that Trino takes them for. An accessor works only on a column, and a plan may put the column's expression in its place.
 */
final class JsonAccessors
{
    private static final String EVERY_MEMBER = ".*";

    private final Function<QualifiedName, Optional<Column>> columns;
    private final Set<String> lambdaArguments;
    private final UnaryOperator<Expression> resolver;

    /**
     * @param root the expression that gives the JSON value
     */
    private record Access(Expression root, String path) {}

    JsonAccessors(Function<QualifiedName, Optional<Column>> columns, Set<String> lambdaArguments, UnaryOperator<Expression> resolver)
    {
        this.columns = requireNonNull(columns, "columns is null");
        this.lambdaArguments = ImmutableSet.copyOf(lambdaArguments);
        this.resolver = requireNonNull(resolver, "resolver is null");
    }

    /**
     * Empty if the expression is no accessor.
     */
    Optional<Expression> bind(Expression expression)
    {
        if (expression instanceof MethodCall method) {
            return returnedType(method.getMethod(), method.getArguments()).flatMap(type -> access(method.getReceiver(), "").map(access -> value(access, type)));
        }
        return access(expression, "").filter(access -> !access.path().isEmpty()).map(this::query);
    }

    /**
     * Whether the call has the form of {@code j.a.bigint()}. Only the columns in scope tell that from a function of a catalog.
     */
    static boolean mayBeMethod(FunctionCall call)
    {
        QualifiedName name = call.getName();
        return name.getPrefix().isPresent() && returnedType(name.getOriginalParts().getLast(), call.getArguments()).isPresent();
    }

    /**
     * The one value that {@code target.*} stands for in a select list, if the target is JSON.
     */
    Optional<Expression> everyMember(Expression target)
    {
        return access(target, EVERY_MEMBER).map(this::query);
    }

    // The longest name that is a column's is the root
    private Optional<Access> access(Expression expression, String path)
    {
        Optional<QualifiedName> name = Syntax.asName(expression);
        if (name.filter(found -> lambdaArguments.contains(found.getParts().getFirst())).isEmpty()) {
            Optional<Column> column = name.flatMap(columns);
            if (column.isPresent()) {
                return column.filter(found -> found.type().isOneOf("json")).map(_ -> new Access(expression, path));
            }
        }
        return switch (expression) {
            case DereferenceExpression step -> access(step.getBase(), step.getField().map(JsonAccessors::member).orElse(EVERY_MEMBER) + path);
            case SubscriptExpression step when step.getIndex() instanceof LongLiteral index -> access(step.getBase(), element(index) + path);
            default -> Optional.empty();
        };
    }

    private static String element(LongLiteral index)
    {
        return "[" + index.getParsedValue() + "]";
    }

    private static String member(Identifier name)
    {
        return ".\"" + name.getValue().replace("\"", "\"\"") + "\"";
    }

    private Expression query(Access access)
    {
        return new JsonQuery(
                NOWHERE,
                invocation(access),
                Optional.empty(),
                Optional.empty(),
                JsonQuery.ArrayWrapperBehavior.CONDITIONAL,
                Optional.empty(),
                JsonQuery.EmptyOrErrorBehavior.NULL,
                JsonQuery.EmptyOrErrorBehavior.NULL);
    }

    private Expression value(Access access, SqlType type)
    {
        JsonValue.EmptyOrErrorBehavior orNull = JsonValue.EmptyOrErrorBehavior.NULL;
        return new JsonValue(NOWHERE, invocation(access), Optional.of(type.syntax()), orNull, Optional.empty(), orNull, Optional.empty());
    }

    private JsonPathInvocation invocation(Access access)
    {
        return new JsonPathInvocation(
                NOWHERE,
                call("json_format", resolver.apply(access.root())),
                JsonPathParameter.JsonFormat.JSON,
                new StringLiteral(NOWHERE, "lax $" + access.path()),
                Optional.empty(),
                ImmutableList.of());
    }

    private static Optional<SqlType> returnedType(Identifier method, List<CallArgument> callArguments)
    {
        List<Expression> arguments = Lists.transform(callArguments, CallArgument::getValue);
        if (method.isDelimited() || !arguments.stream().allMatch(LongLiteral.class::isInstance)) {
            return Optional.empty();
        }
        String name = method.getValue().toLowerCase(ENGLISH);
        List<String> numbers = Lists.transform(arguments, value -> String.valueOf(((LongLiteral) value).getParsedValue()));
        String parameters = numbers.isEmpty() ? "" : "(" + String.join(", ", numbers) + ")";
        return Optional.ofNullable(switch (name) {
            case "bigint", "boolean", "date", "integer", "decimal", "time", "timestamp" -> new SqlType(name + parameters);
            case "number" -> SqlType.DOUBLE;
            case "string" -> new SqlType("varchar");
            case "time_tz" -> new SqlType("time" + parameters + " with time zone");
            case "timestamp_tz" -> new SqlType("timestamp" + parameters + " with time zone");
            default -> null;
        });
    }
}
