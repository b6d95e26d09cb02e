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
package io.openivm.rules.function;

import io.airlift.slice.Slice;
import io.trino.spi.function.IsNull;
import io.trino.spi.function.ScalarFunction;
import io.trino.spi.function.SqlNullable;
import io.trino.spi.function.SqlType;
import io.trino.spi.function.TypeParameter;
import io.trino.spi.type.Type;

import static io.openivm.rules.function.ValueEncoder.IDENTITY;

/**
 * Bytes, never NULL, that are equal exactly when nothing can tell two values apart.
 */
@ScalarFunction(value = "$ivm_identity", hidden = true, neverFails = true)
public final class IdentityFunction
{
    private IdentityFunction() {}

    @TypeParameter("T")
    @SqlType("varbinary")
    public static Slice ofLong(@TypeParameter("T") Type type, @SqlType("T") long value, @IsNull boolean isNull)
    {
        return IDENTITY.encodeLong(type, value, isNull);
    }

    @TypeParameter("T")
    @SqlType("varbinary")
    public static Slice ofDouble(@SqlType("T") double value, @IsNull boolean isNull)
    {
        return IDENTITY.encodeDouble(value, isNull);
    }

    @TypeParameter("T")
    @SqlType("varbinary")
    public static Slice ofBoolean(@SqlType("T") boolean value, @IsNull boolean isNull)
    {
        return IDENTITY.encodeBoolean(value, isNull);
    }

    @TypeParameter("T")
    @SqlType("varbinary")
    public static Slice ofObject(@TypeParameter("T") Type type, @SqlNullable @SqlType("T") Object value)
    {
        return IDENTITY.encodeObject(type, value);
    }
}
