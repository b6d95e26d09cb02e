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

import io.trino.spi.function.Convention;
import io.trino.spi.function.OperatorDependency;
import io.trino.spi.function.ScalarFunction;
import io.trino.spi.function.SqlType;
import io.trino.spi.function.TypeParameter;

import java.lang.invoke.MethodHandle;

import static io.trino.spi.function.InvocationConvention.InvocationArgumentConvention.NEVER_NULL;
import static io.trino.spi.function.InvocationConvention.InvocationReturnConvention.FAIL_ON_NULL;
import static io.trino.spi.function.OperatorType.XX_HASH_64;

/**
 * The hash by which {@code approx_distinct} knows a value.
 */
@ScalarFunction(value = "$ivm_hash", hidden = true)
public final class HashFunction
{
    private HashFunction() {}

    @TypeParameter("T")
    @SqlType("bigint")
    public static long ofLong(
            @OperatorDependency(operator = XX_HASH_64, argumentTypes = "T", convention = @Convention(arguments = NEVER_NULL, result = FAIL_ON_NULL))
            MethodHandle hash,
            @SqlType("T") long value)
            throws Throwable
    {
        return (long) hash.invokeExact(value);
    }

    @TypeParameter("T")
    @SqlType("bigint")
    public static long ofDouble(
            @OperatorDependency(operator = XX_HASH_64, argumentTypes = "T", convention = @Convention(arguments = NEVER_NULL, result = FAIL_ON_NULL))
            MethodHandle hash,
            @SqlType("T") double value)
            throws Throwable
    {
        return (long) hash.invokeExact(value);
    }

    @TypeParameter("T")
    @SqlType("bigint")
    public static long ofBoolean(
            @OperatorDependency(operator = XX_HASH_64, argumentTypes = "T", convention = @Convention(arguments = NEVER_NULL, result = FAIL_ON_NULL))
            MethodHandle hash,
            @SqlType("T") boolean value)
            throws Throwable
    {
        return (long) hash.invokeExact(value);
    }

    @TypeParameter("T")
    @SqlType("bigint")
    public static long ofObject(
            @OperatorDependency(operator = XX_HASH_64, argumentTypes = "T", convention = @Convention(arguments = NEVER_NULL, result = FAIL_ON_NULL))
            MethodHandle hash,
            @SqlType("T") Object value)
            throws Throwable
    {
        return (long) hash.invoke(value);
    }
}
