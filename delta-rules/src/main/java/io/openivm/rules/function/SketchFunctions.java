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
import io.airlift.stats.QuantileDigest;
import io.airlift.stats.TDigest;
import io.airlift.stats.cardinality.HyperLogLog;
import io.trino.spi.TrinoException;
import io.trino.spi.function.ScalarFunction;
import io.trino.spi.function.SqlNullable;
import io.trino.spi.function.SqlType;

import java.util.function.BiConsumer;
import java.util.function.Function;

import static io.trino.spi.StandardErrorCode.INVALID_FUNCTION_ARGUMENT;

/**
 * Scalar functions over the bytes of sketches, where NULL is the sketch of no rows.
 */
public final class SketchFunctions
{
    // A dense HyperLogLog is a tag, the logarithm of its number of registers, a baseline, and four bits for each register's excess over that
    private static final int DENSE_TAG = 3;
    private static final int HEADER_SIZE = 3;
    private static final int MAX_EXCESS = 15;

    private SketchFunctions() {}

    @ScalarFunction(value = "$ivm_merge_hll", hidden = true)
    @SqlNullable
    @SqlType("varbinary")
    public static Slice mergeHll(@SqlNullable @SqlType("varbinary") Slice left, @SqlNullable @SqlType("varbinary") Slice right)
    {
        return merge(left, right, HyperLogLog::newInstance, HyperLogLog::mergeWith, HyperLogLog::serialize);
    }

    @ScalarFunction(value = "$ivm_merge_tdigest", hidden = true)
    @SqlNullable
    @SqlType("varbinary")
    public static Slice mergeTDigest(@SqlNullable @SqlType("varbinary") Slice left, @SqlNullable @SqlType("varbinary") Slice right)
    {
        return merge(left, right, TDigest::deserialize, TDigest::mergeWith, TDigest::serialize);
    }

    @ScalarFunction(value = "$ivm_merge_qdigest", hidden = true)
    @SqlNullable
    @SqlType("varbinary")
    public static Slice mergeQDigest(@SqlNullable @SqlType("varbinary") Slice left, @SqlNullable @SqlType("varbinary") Slice right)
    {
        return merge(left, right, QuantileDigest::new, QuantileDigest::merge, QuantileDigest::serialize);
    }

    @ScalarFunction(value = "$ivm_add_counts", hidden = true)
    @SqlNullable
    @SqlType("varbinary")
    public static Slice addCounts(@SqlNullable @SqlType("varbinary") Slice left, @SqlNullable @SqlType("varbinary") Slice right)
    {
        return merge(left, right, ValueCounts::decode, ValueCounts::addAll, ValueCounts::encode);
    }

    /**
     * The exact percentile of {@link ValueCounts}, which is what a digest gives while it holds each row.
     */
    @ScalarFunction(value = "$ivm_percentile", hidden = true)
    @SqlType("bigint")
    public static long percentile(@SqlType("varbinary") Slice counts, @SqlType("double") double percentile)
    {
        if (!(percentile >= 0 && percentile <= 1)) {
            throw new TrinoException(INVALID_FUNCTION_ARGUMENT, "Percentile must be between 0 and 1");
        }
        long rows = 0;
        for (int offset = 0; offset < counts.length(); offset += ValueCounts.ENTRY_SIZE) {
            rows += counts.getLong(offset + Long.BYTES);
        }
        long below = (long) (percentile * rows);
        int offset = 0;
        while (offset + ValueCounts.ENTRY_SIZE < counts.length() && below >= counts.getLong(offset + Long.BYTES)) {
            below -= counts.getLong(offset + Long.BYTES);
            offset += ValueCounts.ENTRY_SIZE;
        }
        return counts.getLong(offset);
    }

    /**
     * The same for the counts of doubles. It refuses what a digest would.
     */
    @ScalarFunction(value = "$ivm_double_percentile", hidden = true)
    @SqlType("double")
    public static double doublePercentile(@SqlType("varbinary") Slice counts, @SqlType("double") double percentile)
    {
        if (!Double.isFinite(toDouble(counts.getLong(0))) || !Double.isFinite(toDouble(counts.getLong(counts.length() - ValueCounts.ENTRY_SIZE)))) {
            throw new TrinoException(INVALID_FUNCTION_ARGUMENT, "value must be finite");
        }
        return toDouble(percentile(counts, percentile));
    }

    /**
     * Whether a HyperLogLog might be another without some of its values. It is not if other values have raised each of their registers higher.
     */
    @ScalarFunction(value = "$ivm_hll_depends_on", hidden = true)
    @SqlType("boolean")
    public static boolean dependsOn(@SqlNullable @SqlType("varbinary") Slice all, @SqlNullable @SqlType("varbinary") Slice some)
    {
        if (some == null) {
            return false;
        }
        HyperLogLog part = HyperLogLog.newInstance(some);
        part.makeDense();
        Slice dense = part.serialize();
        if (all == null || all.getByte(0) != DENSE_TAG || dense.getByte(0) != DENSE_TAG || all.getByte(1) != dense.getByte(1)) {
            return true;
        }
        int registers = 1 << all.getByte(1);
        int used = 0;
        for (int register = 0; register < registers; register++) {
            int own = dense.getByte(2) + excess(dense, register);
            int total = all.getByte(2) + excess(all, register);
            if (own > 0 && (own >= total || excess(dense, register) == MAX_EXCESS)) {
                return true;
            }
            used += Integer.signum(total);
        }
        // With few values left the sketch would be sparse, and count them in another way
        return used < registers / 8 + 32;
    }

    /**
     * Rounds as {@code approx_percentile} does for integers: halves go up, also below zero.
     */
    @ScalarFunction(value = "$ivm_round", hidden = true)
    @SqlType("bigint")
    public static long round(@SqlType("double") double value)
    {
        return Math.round(value);
    }

    private static double toDouble(long counted)
    {
        return Double.longBitsToDouble(ValueCounts.flipNegative(counted));
    }

    private static int excess(Slice sketch, int register)
    {
        return (sketch.getUnsignedByte(HEADER_SIZE + register / 2) >> (register % 2 * 4)) & MAX_EXCESS;
    }

    private static <T> Slice merge(Slice left, Slice right, Function<Slice, T> read, BiConsumer<T, T> mergeWith, Function<T, Slice> write)
    {
        if (left == null || right == null) {
            return left == null ? right : left;
        }
        T merged = read.apply(left);
        mergeWith.accept(merged, read.apply(right));
        return write.apply(merged);
    }
}
