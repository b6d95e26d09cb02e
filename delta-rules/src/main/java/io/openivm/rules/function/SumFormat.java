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
import io.airlift.slice.SliceOutput;
import io.airlift.slice.Slices;

import java.math.BigInteger;

/**
 * The stored form of an exact sum, {@code mantissa * 2^exponent}. Each sum has just one form, so equal sums have equal bytes.
 * <p>
 * Zero with no non-finite terms is SQL's NULL. Any other sum is:
 * <ol>
 * <li>a signed little-endian 16-bit header: twice the exponent, plus one if counts follow;
 * <li>if any is not zero, the net counts of NaN, +Infinity and -Infinity, each a little-endian 64-bit integer;
 * <li>the mantissa, which is odd, in the fewest bytes of big-endian two's complement. Zero has no bytes and exponent 0.
 * </ol>
 */
final class SumFormat
{
    static final int HEADER_SIZE = Short.BYTES;

    private static final int COUNTS_SIZE = 3 * Long.BYTES;

    private SumFormat() {}

    static boolean hasCounts(Slice sum)
    {
        return (sum.getShort(0) & 1) != 0;
    }

    static int exponent(Slice sum)
    {
        return sum.getShort(0) >> 1;
    }

    static int mantissaSize(Slice sum)
    {
        return sum.length() - HEADER_SIZE - (hasCounts(sum) ? COUNTS_SIZE : 0);
    }

    /**
     * The first bytes of the mantissa of a sum without counts, as a signed number.
     */
    static long leadingBytes(Slice sum, int count)
    {
        long value = sum.getByte(HEADER_SIZE);
        for (int index = 1; index < count; index++) {
            value = (value << Byte.SIZE) | sum.getUnsignedByte(HEADER_SIZE + index);
        }
        return value;
    }

    static Slice allocate(int exponent, int mantissaSize)
    {
        Slice sum = Slices.allocate(HEADER_SIZE + mantissaSize);
        sum.setShort(0, exponent << 1);
        return sum;
    }

    static ExactSum decode(Slice sum)
    {
        if (sum == null) {
            return ExactSum.ZERO;
        }
        int size = mantissaSize(sum);
        BigInteger mantissa = size == 0 ? BigInteger.ZERO : new BigInteger(sum.byteArray(), sum.byteArrayOffset() + sum.length() - size, size);
        if (!hasCounts(sum)) {
            return ExactSum.finite(mantissa, exponent(sum));
        }
        return new ExactSum(
                mantissa,
                exponent(sum),
                sum.getLong(HEADER_SIZE),
                sum.getLong(HEADER_SIZE + Long.BYTES),
                sum.getLong(HEADER_SIZE + 2 * Long.BYTES));
    }

    static Slice encode(ExactSum sum)
    {
        if (sum.isZero()) {
            return null;
        }
        byte[] mantissa = sum.mantissa().signum() == 0 ? new byte[0] : sum.mantissa().toByteArray();
        SliceOutput output = Slices.allocate(HEADER_SIZE + (sum.isFinite() ? 0 : COUNTS_SIZE) + mantissa.length).getOutput();
        output.writeShort((sum.exponent() << 1) | (sum.isFinite() ? 0 : 1));
        if (!sum.isFinite()) {
            output.appendLong(sum.nans()).appendLong(sum.positiveInfinities()).appendLong(sum.negativeInfinities());
        }
        return output.appendBytes(mantissa).getUnderlyingSlice();
    }
}
