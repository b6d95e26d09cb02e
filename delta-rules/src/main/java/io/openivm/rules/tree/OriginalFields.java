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

import com.google.common.collect.Lists;
import io.openivm.rules.spi.SqlType;
import io.trino.sql.tree.DataType;
import io.trino.sql.tree.DataTypeParameter;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.GenericDataType;
import io.trino.sql.tree.Identifier;
import io.trino.sql.tree.LambdaArgumentDeclaration;
import io.trino.sql.tree.LambdaExpression;
import io.trino.sql.tree.Row;
import io.trino.sql.tree.RowDataType;
import io.trino.sql.tree.SubscriptExpression;
import io.trino.sql.tree.TypeParameter;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

import static io.openivm.rules.tree.Sql.NOWHERE;
import static io.openivm.rules.tree.Sql.call;
import static io.openivm.rules.tree.Sql.isNotNull;
import static io.openivm.rules.tree.Sql.number;
import static io.openivm.rules.tree.Sql.onlyIf;
import static java.util.Locale.ENGLISH;

/**
 * A value without the fields that its structs have gained since the view was created, so that a {@code *} over one keeps its meaning.
 */
public final class OriginalFields
{
    private OriginalFields() {}

    /**
     * The value itself, if it has gained none.
     */
    public static Expression of(Expression value, SqlType present, Optional<SqlType> original)
    {
        return original.map(type -> of(value, present.syntax(), type.syntax())).orElse(value);
    }

    private static Expression of(Expression value, DataType present, DataType original)
    {
        if (present instanceof RowDataType row && original instanceof RowDataType originalRow) {
            return ofRow(value, row.getFields(), originalRow.getFields());
        }
        if (!(present instanceof GenericDataType collection && original instanceof GenericDataType originalCollection)
                || !(last(collection) instanceof TypeParameter elementType && last(originalCollection) instanceof TypeParameter originalElementType)) {
            return value;
        }
        // The body reads nothing but its own argument, so nested lambdas can share the name
        Identifier element = new Identifier("$element", true);
        Expression body = of(element, elementType.getValue(), originalElementType.getValue());
        if (body.equals(element)) {
            return value;
        }
        return collection.getArguments().size() == 1
                ? call("transform", value, lambda(body, element))
                : call("transform_values", value, lambda(body, new Identifier("$key", true), element));
    }

    private static Expression ofRow(Expression value, List<RowDataType.Field> present, List<RowDataType.Field> original)
    {
        List<String> names = Lists.transform(present, OriginalFields::nameOf);
        List<Row.Field> fields = new ArrayList<>();
        boolean isSame = true;
        for (RowDataType.Field field : original) {
            int position = names.indexOf(nameOf(field));
            if (position >= 0) {
                Expression whole = new SubscriptExpression(NOWHERE, value, number(position + 1));
                Expression kept = of(whole, present.get(position).getType(), field.getType());
                isSame &= position == fields.size() && kept.equals(whole);
                fields.add(new Row.Field(NOWHERE, present.get(position).getName(), kept));
            }
        }
        // Only a stored struct can gain fields, and all of those have names
        boolean isUnchanged = (isSame && fields.size() == present.size()) || fields.isEmpty() || names.contains("");
        return isUnchanged ? value : onlyIf(isNotNull(value), new Row(NOWHERE, fields));
    }

    private static String nameOf(RowDataType.Field field)
    {
        return field.getName().map(name -> name.getValue().toLowerCase(ENGLISH)).orElse("");
    }

    private static DataTypeParameter last(GenericDataType type)
    {
        return type.getArguments().isEmpty() ? null : type.getArguments().getLast();
    }

    private static Expression lambda(Expression body, Identifier... arguments)
    {
        return new LambdaExpression(NOWHERE, Stream.of(arguments).map(name -> new LambdaArgumentDeclaration(NOWHERE, name)).toList(), body);
    }
}
