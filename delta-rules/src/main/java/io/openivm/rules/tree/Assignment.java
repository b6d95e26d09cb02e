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

import io.openivm.rules.spi.SqlType;
import io.trino.sql.tree.Expression;

import static java.util.Objects.requireNonNull;

/**
 * The expression has exactly the type of the column.
 */
public record Assignment(Column column, Expression expression)
{
    public Assignment
    {
        requireNonNull(column, "column is null");
        requireNonNull(expression, "expression is null");
    }

    public static Assignment identity(Column column)
    {
        return new Assignment(column, column.ref());
    }

    public static Assignment of(String hint, SqlType type, Expression expression)
    {
        return new Assignment(Column.create(hint, type), expression);
    }
}
