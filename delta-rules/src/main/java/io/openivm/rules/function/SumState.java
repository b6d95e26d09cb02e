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
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.VariableWidthBlockBuilder;
import io.trino.spi.function.AccumulatorState;
import io.trino.spi.function.AccumulatorStateMetadata;

import static java.lang.Math.multiplyHigh;
import static java.lang.Math.unsignedMultiplyHigh;

/**
 * An exact sum in the making: a {@link SumRegister}, plus an {@link ExactSum} for the rare terms that it has no room for.
 */
@AccumulatorStateMetadata(stateFactoryClass = SumStateFactory.class, stateSerializerClass = SumStateSerializer.class, serializedType = "varbinary")
public abstract class SumState
        implements AccumulatorState
{
    private static final int FRACTION_BITS = Double.PRECISION - 1;

    abstract long[] words();

    abstract int offset();

    abstract ExactSum spill();

    abstract void setSpill(ExactSum spill);

    final void addLong(long value, long weight)
    {
        addProduct(value, weight, 0);
    }

    final void addInt128(long high, long low, long weight)
    {
        addWideProduct(high, low, weight, 0);
    }

    final void addDouble(double value, long weight)
    {
        if (!Double.isFinite(value)) {
            addToSpill(ExactSum.nonFinite(value, weight));
            return;
        }
        addProduct(mantissa(value), weight, exponent(value));
    }

    final void addDoubleProduct(double left, double right, long weight)
    {
        if (!Double.isFinite(left) || !Double.isFinite(right)) {
            addToSpill(ExactSum.nonFinite(left * right, weight));
            return;
        }
        long leftMantissa = mantissa(left);
        long rightMantissa = mantissa(right);
        addWideProduct(multiplyHigh(leftMantissa, rightMantissa), leftMantissa * rightMantissa, weight, exponent(left) + exponent(right));
    }

    final void addState(SumState other)
    {
        long[] words = other.words();
        int at = other.offset();
        add(SumRegister.high(words, at), SumRegister.middle(words, at), SumRegister.low(words, at), SumRegister.exponent(words, at));
        addToSpill(other.spill());
    }

    final void addEncoded(Slice sum)
    {
        if (SumFormat.hasCounts(sum) || SumFormat.mantissaSize(sum) > SumRegister.MANTISSA_BYTES) {
            addToSpill(SumFormat.decode(sum));
            return;
        }
        long low = sum.getByte(SumFormat.HEADER_SIZE);
        long middle = low >> 63;
        long high = middle;
        for (int index = SumFormat.HEADER_SIZE + 1; index < sum.length(); index++) {
            high = (high << 8) | (middle >>> 56);
            middle = (middle << 8) | (low >>> 56);
            low = (low << 8) | sum.getUnsignedByte(index);
        }
        add(high, middle, low, SumFormat.exponent(sum));
    }

    final void clear()
    {
        SumRegister.set(words(), offset(), 0, 0, 0, 0);
        setSpill(ExactSum.ZERO);
    }

    /**
     * The sum in {@link SumFormat}.
     */
    final Slice encode()
    {
        Slice register = SumRegister.encode(words(), offset());
        if (spill().isZero()) {
            return register;
        }
        return SumFormat.encode(spill().plus(SumFormat.decode(register)));
    }

    final void writeTo(BlockBuilder output)
    {
        Slice sum = encode();
        if (sum == null) {
            output.appendNull();
            return;
        }
        ((VariableWidthBlockBuilder) output).writeEntry(sum);
    }

    private void addProduct(long value, long weight, int exponent)
    {
        long middle = multiplyHigh(value, weight);
        add(middle >> 63, middle, value * weight, exponent);
    }

    private void addWideProduct(long high, long low, long weight, int exponent)
    {
        // The low word is unsigned and the weight is signed
        long lowCarry = unsignedMultiplyHigh(low, weight) - (low & (weight >> 63));
        long lowCarrySign = low == 0 ? 0 : weight >> 63;
        long partial = high * weight;
        long middle = partial + lowCarry;
        add(multiplyHigh(high, weight) + lowCarrySign + SumRegister.carry(partial, lowCarry, middle), middle, low * weight, exponent);
    }

    private void add(long high, long middle, long low, int exponent)
    {
        if ((high | middle | low) != 0 && !SumRegister.tryAdd(words(), offset(), high, middle, low, exponent)) {
            addToSpill(SumFormat.decode(SumRegister.encode(words(), offset())));
            SumRegister.set(words(), offset(), high, middle, low, exponent);
        }
    }

    private void addToSpill(ExactSum term)
    {
        if (!term.isZero()) {
            setSpill(spill().plus(term));
        }
    }

    private static long mantissa(double value)
    {
        long bits = Double.doubleToRawLongBits(value);
        long fraction = bits & ((1L << FRACTION_BITS) - 1);
        long magnitude = Math.getExponent(value) < Double.MIN_EXPONENT ? fraction : fraction | (1L << FRACTION_BITS);
        return bits < 0 ? -magnitude : magnitude;
    }

    private static int exponent(double value)
    {
        return Math.max(Math.getExponent(value), Double.MIN_EXPONENT) - FRACTION_BITS;
    }
}
