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
package io.openivm.rules.tree;

import com.google.common.collect.ImmutableList;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.IfExpression;
import io.trino.sql.tree.JsonArray;
import io.trino.sql.tree.JsonArrayElement;
import io.trino.sql.tree.JsonExists;
import io.trino.sql.tree.JsonObject;
import io.trino.sql.tree.JsonObjectMember;
import io.trino.sql.tree.JsonPathInvocation;
import io.trino.sql.tree.JsonPathParameter;
import io.trino.sql.tree.JsonQuery;
import io.trino.sql.tree.JsonValue;
import io.trino.sql.tree.StringLiteral;

import java.util.List;
import java.util.Optional;

import static io.openivm.rules.tree.Sql.NOWHERE;

/**
 * Where a JSON function takes a value without a {@code FORMAT}, the value's syntax decides what it is: the result of
 * {@code json_object}, {@code json_array} or {@code json_query} is JSON, and the same text from anywhere else is a string.
 */
final class JsonOperands
{
    private JsonOperands() {}

    /**
     * The operands of the expression whose syntax matters.
     */
    static List<Expression> of(Expression expression)
    {
        return switch (expression) {
            case JsonObject object -> object.getMembers().stream().filter(member -> member.getFormat().isEmpty()).map(JsonObjectMember::getValue).toList();
            case JsonArray array -> array.getElements().stream().filter(element -> element.getFormat().isEmpty()).map(JsonArrayElement::getValue).toList();
            case JsonQuery query -> of(query.getJsonPathInvocation());
            case JsonValue value -> of(value.getJsonPathInvocation());
            case JsonExists exists -> of(exists.getJsonPathInvocation());
            default -> ImmutableList.of();
        };
    }

    private static List<Expression> of(JsonPathInvocation path)
    {
        return path.getPathParameters().stream().filter(parameter -> parameter.getFormat().isEmpty()).map(JsonPathParameter::getParameter).toList();
    }

    /**
     * The replacement of such an operand, in a syntax that means what the operand's did.
     */
    static Expression inPlaceOf(Expression operand, Expression replacement)
    {
        if (isJson(operand) == isJson(replacement)) {
            return replacement;
        }
        return isJson(operand) ? asJson(replacement) : new IfExpression(NOWHERE, Sql.TRUE, replacement, null);
    }

    static boolean isJson(Expression operand)
    {
        return operand instanceof JsonObject || operand instanceof JsonArray || operand instanceof JsonQuery;
    }

    private static Expression asJson(Expression text)
    {
        StringLiteral whole = new StringLiteral(NOWHERE, "strict $");
        return new JsonQuery(
                NOWHERE,
                new JsonPathInvocation(NOWHERE, text, JsonPathParameter.JsonFormat.JSON, whole, Optional.empty(), ImmutableList.of()),
                Optional.empty(),
                Optional.empty(),
                JsonQuery.ArrayWrapperBehavior.WITHOUT,
                Optional.empty(),
                JsonQuery.EmptyOrErrorBehavior.NULL,
                JsonQuery.EmptyOrErrorBehavior.ERROR);
    }
}
