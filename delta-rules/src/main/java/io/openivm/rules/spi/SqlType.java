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
package io.openivm.rules.spi;

import com.google.common.cache.CacheBuilder;
import io.trino.sql.parser.SqlParser;
import io.trino.sql.tree.DataType;

import java.util.List;
import java.util.Map;

import static java.util.Locale.ENGLISH;
import static java.util.Objects.requireNonNull;

/**
 * A Trino type, by the text that {@code CAST} accepts for it.
 */
public record SqlType(String text)
{
    public static final SqlType BIGINT = new SqlType("bigint");
    public static final SqlType BOOLEAN = new SqlType("boolean");
    public static final SqlType DOUBLE = new SqlType("double");
    public static final SqlType INTEGER = new SqlType("integer");
    public static final SqlType VARBINARY = new SqlType("varbinary");
    public static final SqlType UNKNOWN = new SqlType("unknown");

    private static final SqlParser PARSER = new SqlParser();
    // Each refresh casts to the same few types many times
    private static final Map<String, DataType> PARSED = CacheBuilder.newBuilder().maximumSize(10_000).<String, DataType>build().asMap();

    public SqlType
    {
        requireNonNull(text, "text is null");
    }

    public static SqlType arrayOf(SqlType element)
    {
        return new SqlType("array(" + element.text() + ")");
    }

    public DataType syntax()
    {
        return PARSED.computeIfAbsent(text, PARSER::createType);
    }

    /**
     * The name without parameters or qualifiers, such as {@code decimal}, {@code timestamp} or {@code row}.
     */
    public String baseName()
    {
        return text.split("[( ]", 2)[0].toLowerCase(ENGLISH);
    }

    public boolean isOneOf(String... baseNames)
    {
        return List.of(baseNames).contains(baseName());
    }

    public boolean isNested()
    {
        return isOneOf("array", "map", "row");
    }

    public boolean isZoned()
    {
        return isOneOf("time", "timestamp") && text.toLowerCase(ENGLISH).endsWith("with time zone");
    }

    /**
     * Whether two values that SQL groups together can still be told apart, as {@code -0.0} and {@code 0.0} can.
     */
    public boolean hasLooseEquality()
    {
        return isNested() || isZoned() || isOneOf("double", "real", "variant");
    }

    /**
     * Whether {@code GROUP BY} takes the type, and puts together only values that cannot be told apart.
     */
    public boolean groupsExactly()
    {
        boolean isNumber = isOneOf("tinyint", "smallint", "integer", "bigint", "decimal");
        return isNumber || (isOneOf("boolean", "varchar", "char", "varbinary", "date", "time", "timestamp", "uuid") && !hasLooseEquality());
    }

    @Override
    public String toString()
    {
        return text;
    }
}
