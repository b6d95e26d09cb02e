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
package io.trino.plugin.openivm.keyfilter;

/**
 * A Bloom filter of one word for each lookup, which spares most values that are no key the search for them.
 */
final class Sieve
{
    static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

    private final long[] words;

    Sieve(long[] values)
    {
        words = new long[Integer.highestOneBit(values.length + 1) * 2];
        for (long value : values) {
            long hash = value * GOLDEN_RATIO;
            words[word(hash)] |= bits(hash);
        }
    }

    boolean mayContain(long value)
    {
        long hash = value * GOLDEN_RATIO;
        return (~words[word(hash)] & bits(hash)) == 0;
    }

    private int word(long hash)
    {
        return (int) (hash >>> 28) & (words.length - 1);
    }

    private static long bits(long hash)
    {
        return (1L << (hash >>> 58)) | (1L << (hash >>> 52));
    }
}
