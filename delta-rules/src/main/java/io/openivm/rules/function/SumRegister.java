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

import static java.lang.Long.numberOfLeadingZeros;
import static java.lang.Long.numberOfTrailingZeros;

/**
 * Arithmetic on a 192-bit two's complement mantissa and its binary exponent, held in four longs of an array.
 * That is room for any sum of bigints, and for doubles or their products unless their sizes differ wildly.
 */
final class SumRegister
{
    static final int WORDS = 4;
    static final int MANTISSA_BYTES = 3 * Long.BYTES;

    private static final int LOW = 0;
    private static final int MIDDLE = 1;
    private static final int HIGH = 2;
    private static final int EXPONENT = 3;
    // Two numbers of this many bits besides the sign add up without overflow
    private static final int SAFE_BITS = 3 * Long.SIZE - 2;

    private SumRegister() {}

    /**
     * Adds a term, or changes nothing and returns false if the result might not fit. An empty register takes any term.
     */
    static boolean tryAdd(long[] words, int at, long high, long middle, long low, int exponent)
    {
        long sumHigh = words[at + HIGH];
        long sumMiddle = words[at + MIDDLE];
        long sumLow = words[at + LOW];
        // Integers and decimals are always aligned
        if (exponent == words[at + EXPONENT] && hasHeadroom(sumHigh) && hasHeadroom(high)) {
            setSum(words, at, sumHigh, sumMiddle, sumLow, high, middle, low, exponent);
            return true;
        }
        if ((sumHigh | sumMiddle | sumLow) == 0) {
            set(words, at, high, middle, low, exponent);
            return true;
        }
        int sumExponent = (int) words[at + EXPONENT];
        if (exponent >= sumExponent) {
            return tryAlignAndAdd(words, at, sumHigh, sumMiddle, sumLow, sumExponent, high, middle, low, exponent - sumExponent);
        }
        return tryAlignAndAdd(words, at, high, middle, low, exponent, sumHigh, sumMiddle, sumLow, sumExponent - exponent);
    }

    private static boolean tryAlignAndAdd(
            long[] words,
            int at,
            long baseHigh,
            long baseMiddle,
            long baseLow,
            int exponent,
            long high,
            long middle,
            long low,
            int shift)
    {
        if (bitLength(high, middle, low) + shift > SAFE_BITS || bitLength(baseHigh, baseMiddle, baseLow) > SAFE_BITS) {
            return false;
        }
        for (; shift >= Long.SIZE; shift -= Long.SIZE) {
            high = middle;
            middle = low;
            low = 0;
        }
        // Two steps, because Java takes a shift by 64 for a shift by 0
        high = (high << shift) | (middle >>> 1 >>> (63 - shift));
        middle = (middle << shift) | (low >>> 1 >>> (63 - shift));
        low <<= shift;

        setSum(words, at, baseHigh, baseMiddle, baseLow, high, middle, low, exponent);
        return true;
    }

    private static boolean hasHeadroom(long high)
    {
        return high >> (SAFE_BITS - 2 * Long.SIZE) == high >> 63;
    }

    private static void setSum(long[] words, int at, long baseHigh, long baseMiddle, long baseLow, long high, long middle, long low, int exponent)
    {
        long sumLow = baseLow + low;
        long sumMiddle = baseMiddle + middle + carry(baseLow, low, sumLow);
        set(words, at, baseHigh + high + carry(baseMiddle, middle, sumMiddle), sumMiddle, sumLow, exponent);
    }

    static long carry(long left, long right, long sum)
    {
        return ((left & right) | ((left | right) & ~sum)) >>> 63;
    }

    static void set(long[] words, int at, long high, long middle, long low, int exponent)
    {
        words[at + HIGH] = high;
        words[at + MIDDLE] = middle;
        words[at + LOW] = low;
        words[at + EXPONENT] = exponent;
    }

    static long high(long[] words, int at)
    {
        return words[at + HIGH];
    }

    static long middle(long[] words, int at)
    {
        return words[at + MIDDLE];
    }

    static long low(long[] words, int at)
    {
        return words[at + LOW];
    }

    static int exponent(long[] words, int at)
    {
        return (int) words[at + EXPONENT];
    }

    /**
     * The register in {@link SumFormat}.
     */
    static Slice encode(long[] words, int at)
    {
        long high = words[at + HIGH];
        long middle = words[at + MIDDLE];
        long low = words[at + LOW];
        int exponent = exponent(words, at);
        if ((high | middle | low) == 0) {
            return null;
        }
        while (low == 0) {
            low = middle;
            middle = high;
            high >>= 63;
            exponent += Long.SIZE;
        }
        int shift = numberOfTrailingZeros(low);
        low = (low >>> shift) | (middle << 1 << (63 - shift));
        middle = (middle >>> shift) | (high << 1 << (63 - shift));
        high >>= shift;

        Slice sum = SumFormat.allocate(exponent + shift, bitLength(high, middle, low) / Byte.SIZE + 1);
        for (int index = sum.length() - 1; index >= SumFormat.HEADER_SIZE; index--) {
            sum.setByte(index, (int) low);
            low = (low >>> 8) | (middle << 56);
            middle = (middle >>> 8) | (high << 56);
            high >>= 8;
        }
        return sum;
    }

    private static int bitLength(long high, long middle, long low)
    {
        long sign = high >> 63;
        if (high != sign) {
            return 3 * Long.SIZE - numberOfLeadingZeros(high ^ sign);
        }
        if (middle != sign) {
            return 2 * Long.SIZE - numberOfLeadingZeros(middle ^ sign);
        }
        return Long.SIZE - numberOfLeadingZeros(low ^ sign);
    }
}
