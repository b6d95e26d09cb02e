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
import io.trino.spi.function.ScalarFunction;
import io.trino.spi.function.SqlNullable;
import io.trino.spi.function.SqlType;

import java.math.BigInteger;

import static io.trino.spi.StandardErrorCode.NUMERIC_VALUE_OUT_OF_RANGE;

/**
 * Scalar functions over sums in {@link SumFormat}, where NULL is zero.
 */
public final class SumFunctions
{
    private SumFunctions() {}

    @ScalarFunction(value = "$ivm_add", hidden = true)
    @SqlNullable
    @SqlType("varbinary")
    public static Slice add(@SqlNullable @SqlType("varbinary") Slice left, @SqlNullable @SqlType("varbinary") Slice right)
    {
        if (left == null || right == null) {
            return left == null ? right : left;
        }
        SumState state = new SumStateFactory.Single();
        state.addEncoded(left);
        state.addEncoded(right);
        return state.encode();
    }

    @ScalarFunction(value = "$ivm_double", hidden = true)
    @SqlType("double")
    public static double toDouble(@SqlNullable @SqlType("varbinary") Slice sum)
    {
        if (sum == null) {
            return 0;
        }
        if (SumFormat.hasCounts(sum) || SumFormat.exponent(sum) < Double.MIN_EXPONENT) {
            return SumFormat.decode(sum).toDouble();
        }
        int size = SumFormat.mantissaSize(sum);
        int kept = Math.min(size, Long.BYTES);
        // The mantissa is odd, so the bytes left out are never all zero: the last bit stands for them when the cast rounds
        return Math.scalb((double) (SumFormat.leadingBytes(sum, kept) | 1), SumFormat.exponent(sum) + (size - kept) * Byte.SIZE);
    }

    @ScalarFunction(value = "$ivm_bigint", hidden = true)
    @SqlType("bigint")
    public static long toBigint(@SqlNullable @SqlType("varbinary") Slice sum)
    {
        if (isSmallInteger(sum)) {
            return smallInteger(sum);
        }
        BigInteger total = SumFormat.decode(sum).toBigInteger();
        if (total.bitLength() >= Long.SIZE) {
            throw new TrinoException(NUMERIC_VALUE_OUT_OF_RANGE, "bigint addition overflow: the sum is " + total);
        }
        return total.longValue();
    }

    @ScalarFunction(value = "$ivm_mean", hidden = true)
    @SqlNullable
    @SqlType("double")
    public static Double mean(@SqlNullable @SqlType("varbinary") Slice sum, @SqlType("bigint") long count)
    {
        if (count == 0) {
            return null;
        }
        return toDouble(sum) / count;
    }

    /**
     * {@code sum(x * y) - sum(x) * sum(y) / count}, rounded only once, so that a large mean costs no accuracy.
     */
    @ScalarFunction(value = "$ivm_comoment", hidden = true)
    @SqlNullable
    @SqlType("double")
    public static Double comoment(
            @SqlType("bigint") long count,
            @SqlNullable @SqlType("varbinary") Slice sumX,
            @SqlNullable @SqlType("varbinary") Slice sumY,
            @SqlNullable @SqlType("varbinary") Slice sumProducts)
    {
        if (count == 0) {
            return null;
        }
        ExactSum x = SumFormat.decode(sumX);
        ExactSum y = SumFormat.decode(sumY);
        ExactSum products = SumFormat.decode(sumProducts);
        if (!x.isFinite() || !y.isFinite() || !products.isFinite()) {
            return Double.NaN;
        }
        return ExactSum.finite(products.mantissa().multiply(BigInteger.valueOf(count)), products.exponent())
                .plus(ExactSum.finite(x.mantissa().multiply(y.mantissa()).negate(), x.exponent() + y.exponent()))
                .divideToDouble(count);
    }

    /**
     * Whether the sum is an integer that clearly fits in a long.
     */
    static boolean isSmallInteger(Slice sum)
    {
        if (sum == null) {
            return true;
        }
        int exponent = SumFormat.exponent(sum);
        return !SumFormat.hasCounts(sum) && exponent >= 0 && SumFormat.mantissaSize(sum) * Byte.SIZE + exponent < Long.SIZE;
    }

    static long smallInteger(Slice sum)
    {
        return sum == null ? 0 : SumFormat.leadingBytes(sum, SumFormat.mantissaSize(sum)) << SumFormat.exponent(sum);
    }
}
