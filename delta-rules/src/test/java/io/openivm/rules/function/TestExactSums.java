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
import org.junit.jupiter.api.Test;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Random;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

final class TestExactSums
{
    private static final double[] EDGES = {0, -0.0, Double.MIN_VALUE, Double.MIN_NORMAL, Double.MAX_VALUE, 1, 0.1, 0x1p53, 0x1p-1022 - Double.MIN_VALUE};
    private static final long[] WEIGHTS = {1, 1, 1, -1, -1, 0, 2, 1000, Long.MAX_VALUE, Long.MIN_VALUE};
    private static final int RUNS = 3000;

    private final Random random = new Random(1);

    @Test
    void testDoublesAndProducts()
    {
        for (int run = 0; run < RUNS; run++) {
            SumState[] parts = {new SumStateFactory.Single(), new SumStateFactory.Single()};
            BigDecimal expected = BigDecimal.ZERO;
            int spread = new int[] {1, 20, 70, 1000}[run % 4];
            int center = run % 7 == 0 ? -530 : 0;
            for (int term = random.nextInt(8); term > 0; term--) {
                double left = nextDouble(center, spread);
                double right = run % 3 == 0 ? nextDouble(center, spread) : 1;
                long weight = WEIGHTS[random.nextInt(WEIGHTS.length)];
                if (right == 1) {
                    parts[term % 2].addDouble(left, weight);
                }
                else {
                    parts[term % 2].addDoubleProduct(left, right, weight);
                }
                expected = expected.add(new BigDecimal(left).multiply(new BigDecimal(right)).multiply(BigDecimal.valueOf(weight)));
            }
            Slice sum = SumFunctions.add(parts[0].encode(), parts[1].encode());
            parts[0].addState(parts[1]);

            assertThat(parts[0].encode()).isEqualTo(sum).isEqualTo(SumFormat.encode(SumFormat.decode(sum)));
            assertThat(value(sum)).isEqualByComparingTo(expected);
            assertThat(sum == null).isEqualTo(expected.signum() == 0);
            assertThat(SumFunctions.toDouble(sum)).isEqualTo(expected.doubleValue());
        }
    }

    @Test
    void testIntegers()
    {
        for (int run = 0; run < RUNS; run++) {
            SumState state = new SumStateFactory.Single();
            BigInteger expected = BigInteger.ZERO;
            for (int term = random.nextInt(6); term > 0; term--) {
                BigInteger value = new BigInteger(1 + random.nextInt(run % 2 == 0 ? 63 : 126), random).multiply(BigInteger.valueOf(random.nextBoolean() ? 1 : -1));
                long weight = WEIGHTS[random.nextInt(WEIGHTS.length)];
                if (run % 2 == 0) {
                    state.addLong(value.longValueExact(), weight);
                }
                else {
                    state.addInt128(value.shiftRight(Long.SIZE).longValueExact(), value.longValue(), weight);
                }
                expected = expected.add(value.multiply(BigInteger.valueOf(weight)));
            }
            Slice sum = state.encode();
            assertThat(value(sum)).isEqualByComparingTo(new BigDecimal(expected));
            if (expected.bitLength() < Long.SIZE) {
                assertThat(SumFunctions.toBigint(sum)).isEqualTo(expected.longValueExact());
            }
            else {
                assertThatThrownBy(() -> SumFunctions.toBigint(sum)).isInstanceOf(TrinoException.class).hasMessageContaining("overflow");
            }

            long divisor = 1 + random.nextInt(8);
            BigDecimal quotient = new BigDecimal(expected).divide(BigDecimal.valueOf(divisor), RoundingMode.HALF_UP);
            int precision = 1 + random.nextInt(38);
            if (quotient.precision() <= precision) {
                assertThat(DecimalFunction.longDecimal(precision, sum, divisor, null).toBigInteger()).isEqualTo(quotient.toBigIntegerExact());
            }
            else {
                assertThatThrownBy(() -> DecimalFunction.longDecimal(precision, sum, divisor, null)).hasMessage("Decimal overflow");
            }
        }
    }

    @Test
    void testComomentWithLargeMean()
    {
        for (int run = 0; run < RUNS / 10; run++) {
            SumState values = new SumStateFactory.Single();
            SumState squares = new SumStateFactory.Single();
            int count = 1 + random.nextInt(20);
            for (int term = 0; term < count; term++) {
                double value = 1e15 + random.nextGaussian();
                values.addDouble(value, 1);
                squares.addDoubleProduct(value, value, 1);
            }
            BigDecimal expected = value(squares.encode()).subtract(value(values.encode()).pow(2).divide(BigDecimal.valueOf(count), new MathContext(200)));
            assertThat(SumFunctions.comoment(count, values.encode(), values.encode(), squares.encode())).isEqualTo(expected.doubleValue());
        }
    }

    @Test
    void testNonFiniteTermsAreForgotten()
    {
        Slice sum = SumFunctions.add(term(0.5, 1), term(Double.POSITIVE_INFINITY, 2));
        assertThat(SumFunctions.toDouble(sum)).isEqualTo(Double.POSITIVE_INFINITY);
        assertThat(SumFunctions.comoment(3, sum, null, null)).isNaN();
        sum = SumFunctions.add(sum, term(Double.NEGATIVE_INFINITY, 1));
        assertThat(SumFunctions.toDouble(sum)).isNaN();
        sum = SumFunctions.add(sum, term(Double.POSITIVE_INFINITY, -2));
        assertThat(SumFunctions.toDouble(sum)).isEqualTo(Double.NEGATIVE_INFINITY);
        sum = SumFunctions.add(SumFunctions.add(sum, term(Double.NEGATIVE_INFINITY, -1)), term(Double.NaN, 1));
        assertThat(SumFunctions.toDouble(sum)).isNaN();
        assertThat(SumFunctions.add(sum, term(Double.NaN, -1))).isEqualTo(term(0.5, 1));
    }

    @Test
    void testStoredFormat()
    {
        assertThat(term(12, 1).getBytes()).containsExactly(4, 0, 3);
        assertThat(term(-64.5, 1).getBytes()).containsExactly(-2, -1, -1, 0x7F);
        assertThat(term(Double.POSITIVE_INFINITY, 3).getBytes()).containsExactly(1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 3, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
    }

    private double nextDouble(int center, int spread)
    {
        double magnitude = spread > 100 && random.nextInt(3) == 0 ? EDGES[random.nextInt(EDGES.length)] : Math.scalb(random.nextDouble(), center + random.nextInt(-spread, spread));
        return random.nextBoolean() ? magnitude : -magnitude;
    }

    private static Slice term(double value, long weight)
    {
        SumState state = new SumStateFactory.Single();
        state.addDouble(value, weight);
        return state.encode();
    }

    private static BigDecimal value(Slice sum)
    {
        ExactSum exact = SumFormat.decode(sum);
        return new BigDecimal(exact.mantissa()).multiply(BigDecimal.valueOf(exact.exponent() < 0 ? 0.5 : 2).pow(Math.abs(exact.exponent())));
    }
}
