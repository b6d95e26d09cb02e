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
import io.trino.spi.TrinoException;
import io.trino.spi.function.LiteralParameter;
import io.trino.spi.function.LiteralParameters;
import io.trino.spi.function.ScalarFunction;
import io.trino.spi.function.SqlNullable;
import io.trino.spi.function.SqlType;
import io.trino.spi.type.Decimals;
import io.trino.spi.type.Int128;

import java.math.BigDecimal;

import static io.openivm.rules.function.SumFunctions.isSmallInteger;
import static io.openivm.rules.function.SumFunctions.smallInteger;
import static io.trino.spi.StandardErrorCode.NUMERIC_VALUE_OUT_OF_RANGE;
import static java.math.RoundingMode.HALF_UP;

/**
 * A sum of unscaled values over a divisor, rounded half up as {@code avg} does. The last argument only names the result's type.
 */
@ScalarFunction(value = "$ivm_decimal", hidden = true)
public final class DecimalFunction
{
    private DecimalFunction() {}

    @LiteralParameters({"p", "s"})
    @SqlNullable
    @SqlType("decimal(p,s)")
    public static Long shortDecimal(
            @LiteralParameter("p") long precision,
            @SqlNullable @SqlType("varbinary") Slice sum,
            @SqlType("bigint") long divisor,
            @SqlNullable @SqlType("decimal(p,s)") Long resultType)
    {
        return divisor == 0 ? null : divide(sum, divisor, (int) precision).toLongExact();
    }

    @LiteralParameters({"p", "s"})
    @SqlNullable
    @SqlType("decimal(p,s)")
    public static Int128 longDecimal(
            @LiteralParameter("p") long precision,
            @SqlNullable @SqlType("varbinary") Slice sum,
            @SqlType("bigint") long divisor,
            @SqlNullable @SqlType("decimal(p,s)") Int128 resultType)
    {
        return divisor == 0 ? null : divide(sum, divisor, (int) precision);
    }

    private static Int128 divide(Slice sum, long divisor, int precision)
    {
        if (divisor > 0 && isSmallInteger(sum)) {
            long total = smallInteger(sum);
            long remainder = Math.abs(total % divisor);
            Int128 quotient = Int128.valueOf(total / divisor + (remainder >= divisor - remainder ? Long.signum(total) : 0));
            checkFits(!Decimals.overflows(quotient, precision));
            return quotient;
        }
        BigDecimal quotient = new BigDecimal(SumFormat.decode(sum).toBigInteger()).divide(BigDecimal.valueOf(divisor), 0, HALF_UP);
        checkFits(quotient.precision() <= precision);
        return Int128.valueOf(quotient.unscaledValue());
    }

    private static void checkFits(boolean fits)
    {
        if (!fits) {
            throw new TrinoException(NUMERIC_VALUE_OUT_OF_RANGE, "Decimal overflow");
        }
    }
}
