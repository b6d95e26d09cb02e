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
package io.openivm.rules.signature;

import com.google.common.collect.ImmutableList;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;

import java.util.List;

import static io.openivm.rules.tree.Plans.concat;

final class Hashes
{
    private static final int LENGTH = 32;

    private Hashes() {}

    static String of(String kind, String... parts)
    {
        return of(kind, ImmutableList.copyOf(parts));
    }

    static String of(String kind, List<String> parts)
    {
        Hasher hasher = Hashing.sha256().newHasher();
        concat(ImmutableList.of(kind), parts).forEach(part -> hasher.putInt(part.length()).putUnencodedChars(part));
        return hasher.hash().toString().substring(0, LENGTH);
    }

    static String ofUnordered(String kind, List<String> parts)
    {
        return of(kind, ImmutableList.sortedCopyOf(parts));
    }
}
