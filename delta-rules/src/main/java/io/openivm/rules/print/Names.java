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
package io.openivm.rules.print;

import com.google.common.collect.ImmutableList;
import io.openivm.rules.tree.Column;
import io.trino.sql.tree.Identifier;

import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.Locale.ENGLISH;

/**
 * Hands out readable identifiers that are unique among themselves.
 */
public final class Names
{
    private final Set<String> used = new HashSet<>();
    private final Map<String, Integer> lastSuffixes = new HashMap<>();

    public Names(Collection<String> taken)
    {
        taken.forEach(name -> used.add(name.toLowerCase(ENGLISH)));
    }

    public String unique(String hint)
    {
        String name = hint;
        while (!used.add(name)) {
            name = hint + "_" + lastSuffixes.merge(hint, 2, (last, _) -> last + 1);
        }
        return name;
    }

    static List<Identifier> of(List<Column> columns)
    {
        Names names = new Names(ImmutableList.of());
        return columns.stream()
                .map(column -> identifier(names.unique(Column.hintOf(column.name()))))
                .collect(toImmutableList());
    }

    /**
     * Always quoted, since many words that are not reserved still have a meaning in some position.
     */
    static Identifier identifier(String name)
    {
        return new Identifier(name, true);
    }
}
