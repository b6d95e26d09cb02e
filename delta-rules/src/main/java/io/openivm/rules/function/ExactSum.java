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

import java.math.BigInteger;

import static com.google.common.base.Preconditions.checkArgument;

/**
 * A sum of any size, {@code mantissa * 2^exponent}, beside the net counts of its non-finite terms.
 * This is the general and slow form; {@link SumState} keeps it only for what does not fit in its registers.
 */
record ExactSum(BigInteger mantissa, int exponent, long nans, long positiveInfinities, long negativeInfinities)
{
    static final ExactSum ZERO = finite(BigInteger.ZERO, 0);

    private static final int MIN_EXPONENT = Double.MIN_EXPONENT - Double.PRECISION + 1;

    ExactSum
    {
        if (mantissa.signum() == 0) {
            exponent = 0;
        }
        else {
            int zeros = mantissa.getLowestSetBit();
            mantissa = mantissa.shiftRight(zeros);
            exponent += zeros;
        }
    }

    static ExactSum finite(BigInteger mantissa, int exponent)
    {
        return new ExactSum(mantissa, exponent, 0, 0, 0);
    }

    static ExactSum nonFinite(double value, long weight)
    {
        return new ExactSum(
                BigInteger.ZERO,
                0,
                Double.isNaN(value) ? weight : 0,
                value == Double.POSITIVE_INFINITY ? weight : 0,
                value == Double.NEGATIVE_INFINITY ? weight : 0);
    }

    boolean isFinite()
    {
        return (nans | positiveInfinities | negativeInfinities) == 0;
    }

    boolean isZero()
    {
        return mantissa.signum() == 0 && isFinite();
    }

    ExactSum plus(ExactSum other)
    {
        int lowest = Math.min(exponent, other.exponent);
        return new ExactSum(
                mantissa.shiftLeft(exponent - lowest).add(other.mantissa.shiftLeft(other.exponent - lowest)),
                lowest,
                nans + other.nans,
                positiveInfinities + other.positiveInfinities,
                negativeInfinities + other.negativeInfinities);
    }

    BigInteger toBigInteger()
    {
        checkArgument(isFinite() && exponent >= 0, "Not a sum of integers");
        return mantissa.shiftLeft(exponent);
    }

    double toDouble()
    {
        if (nans != 0 || (positiveInfinities != 0 && negativeInfinities != 0)) {
            return Double.NaN;
        }
        if (positiveInfinities != 0) {
            return Double.POSITIVE_INFINITY;
        }
        if (negativeInfinities != 0) {
            return Double.NEGATIVE_INFINITY;
        }
        BigInteger magnitude = mantissa.abs();
        int dropped = Math.max(0, Math.max(magnitude.bitLength() - Double.PRECISION, MIN_EXPONENT - exponent));
        long kept = magnitude.shiftRight(dropped).longValueExact();
        // The mantissa is odd, so the only tie is when just its last bit is dropped
        if (dropped > 0 && magnitude.testBit(dropped - 1) && (dropped > 1 || (kept & 1) == 1)) {
            kept++;
        }
        return Math.scalb((double) kept, exponent + dropped) * mantissa.signum();
    }

    /**
     * The finite part over a divisor, correctly rounded.
     */
    double divideToDouble(long divisor)
    {
        int extraBits = 2 * Long.SIZE;
        BigInteger[] division = mantissa.shiftLeft(extraBits).divideAndRemainder(BigInteger.valueOf(divisor));
        // One more bit stands for the remainder, so that an inexact quotient never looks like a tie
        BigInteger quotient = division[0].shiftLeft(1).add(BigInteger.valueOf((long) division[1].signum() * Long.signum(divisor)));
        return finite(quotient, exponent - extraBits - 1).toDouble();
    }
}
