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
package io.openivm.rules.testing;

import com.google.common.collect.ImmutableSet;
import io.openivm.rules.spi.Change;
import io.openivm.rules.spi.Inputs;
import io.openivm.rules.spi.Version;

import java.util.HashSet;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

import static com.google.common.base.Verify.verify;

/**
 * A table with what was done to it since the last refresh.
 *
 * @param rows the rows of the previous version, and then every row added since
 * @param removed the positions of the rows removed since
 */
record History(Rows rows, int previousSize, Set<Integer> removed)
{
    static History of(Rows rows)
    {
        return new History(rows, rows.size(), ImmutableSet.of());
    }

    History add(Rows added)
    {
        return new History(rows.concat(added), previousSize, removed);
    }

    /**
     * Removes rows by their positions in the current version.
     */
    History remove(IntStream positions)
    {
        int[] live = live().toArray();
        Set<Integer> all = new HashSet<>(removed);
        positions.forEach(position -> verify(all.add(live[position]), "Stored row removed twice: %s", rows.row(live[position])));
        return new History(rows, previousSize, all);
    }

    History settle()
    {
        return of(current());
    }

    Rows current()
    {
        return removed.isEmpty() ? rows : rows.select(live());
    }

    Rows read(Version version)
    {
        return switch (version) {
            case PREVIOUS -> weighted(rows.select(IntStream.range(0, previousSize)), 1).withHidden(Inputs.STORED_ROW, LongStream.range(0, previousSize).toArray());
            case CURRENT -> weighted(current(), 1);
            case CHANGES -> weighted(rows.select(IntStream.range(previousSize, rows.size())), 1)
                    .concat(weighted(rows.select(removed.stream().mapToInt(Integer::intValue).sorted()), -1));
        };
    }

    Change change()
    {
        return new Change(rows.size() - previousSize, removed.size(), removed.stream().anyMatch(position -> position >= previousSize));
    }

    private IntStream live()
    {
        return IntStream.range(0, rows.size()).filter(position -> !removed.contains(position));
    }

    private static Rows weighted(Rows rows, long weight)
    {
        return rows.withHidden(Inputs.WEIGHT, LongStream.generate(() -> weight).limit(rows.size()).toArray());
    }
}
