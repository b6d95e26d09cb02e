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
import io.trino.sql.tree.Identifier;

import java.util.concurrent.atomic.AtomicLong;

import static java.util.Locale.ENGLISH;
import static java.util.Objects.requireNonNull;

/**
 * A value that a plan node produces. Expressions refer to it by an identifier of its name.
 */
public record Column(String name, SqlType type)
{
    private static final AtomicLong NEXT_ID = new AtomicLong();
    private static final int MAX_HINT_LENGTH = 24;

    public Column
    {
        requireNonNull(name, "name is null");
        requireNonNull(type, "type is null");
    }

    /**
     * A column that is like no other. The printer drops the number again, so printed SQL does not depend on it.
     */
    public static Column create(String hint, SqlType type)
    {
        String plain = hint.toLowerCase(ENGLISH).replaceAll("[^a-z0-9_]", "");
        plain = plain.substring(0, Math.min(plain.length(), MAX_HINT_LENGTH));
        return new Column((plain.isEmpty() ? "expr" : plain) + "#" + NEXT_ID.incrementAndGet(), type);
    }

    /**
     * Tells column references from the other identifiers of an expression: lambda arguments and pattern variables.
     */
    public static boolean isColumnName(String name)
    {
        return name.indexOf('#') >= 0;
    }

    public static String hintOf(String name)
    {
        return name.substring(0, name.indexOf('#'));
    }

    public Column copy()
    {
        return create(hintOf(name), type);
    }

    public Identifier ref()
    {
        return new Identifier(name, true);
    }
}
