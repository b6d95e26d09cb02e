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
package io.openivm.rules.spi;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;

import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Locale.ENGLISH;
import static java.util.stream.Collectors.joining;

/**
 * The kinds of choice that the planner makes about state. A plan that takes none of them is the one that the shape of the query gives.
 */
public enum StateOption
{
    /**
     * Approximate aggregates are kept as sketches that an append merges into.
     */
    SKETCHES,
    /**
     * Percentiles of a number with few values are taken from a count of each, which also lets rows be removed.
     */
    VALUE_COUNTS,
    /**
     * Running sums and ranks store their arguments and totals, and continue from the last row that a change leaves alone.
     */
    RUNNING_WINDOWS,
    /**
     * An aggregation keeps no state that is nearly as large as its input, and reads the changed groups again.
     */
    RECOMPUTED_GROUPS,
    /**
     * Groups by a period of time or a field of a struct are looked up in their source, and not in a stored copy of it.
     */
    COMPUTED_KEYS,
    /**
     * An operator keeps state only for the keys that a filtered table lets the query use.
     */
    RESTRICTED_GROUPS,
    /**
     * A join that keeps few rows of a large table is stored, and looked up in place of that table.
     */
    STORED_JOINS,
    /**
     * A table that is joined by a computed key is stored with that key, and looked up by it.
     */
    STORED_KEYS,
    /**
     * A test for existence looks up a count for each key, in place of the rows.
     */
    KEY_COUNTS,
    /**
     * One input of a join is aggregated before the join.
     */
    EARLY_AGGREGATION;

    private static final Pattern SETTING = Pattern.compile("(\\w+)\\s*=\\s*(always|never)");

    public static Optional<StateOption> ofCode(String code)
    {
        return Stream.of(values()).filter(option -> option.code().equals(code)).findFirst();
    }

    /**
     * Whether to take each option that a text such as {@code sketches=never, key_counts=always} names.
     *
     * @throws IllegalArgumentException with a message for the user
     */
    public static Map<StateOption, Boolean> parseForced(String text)
    {
        Map<StateOption, Boolean> forced = new EnumMap<>(StateOption.class);
        for (String setting : Splitter.on(',').trimResults().omitEmptyStrings().split(text.toLowerCase(ENGLISH))) {
            Matcher parts = SETTING.matcher(setting);
            checkArgument(parts.matches(), "'%s' is not a choice of state: write its name and always or never, such as 'sketches=never'", setting);
            StateOption option = ofCode(parts.group(1)).orElseThrow(() -> new IllegalArgumentException("'%s' is not a choice of state: use one of %s"
                    .formatted(parts.group(1), Stream.of(values()).map(StateOption::code).collect(joining(", ")))));
            checkArgument(forced.put(option, parts.group(2).equals("always")) == null, "The choice of state '%s' is given twice", option.code());
        }
        return ImmutableMap.copyOf(forced);
    }

    /**
     * Whether its estimate goes by {@link Statistics#timeSpans}.
     */
    public boolean weighsTimeSpans()
    {
        return this == VALUE_COUNTS || this == RECOMPUTED_GROUPS;
    }

    /**
     * The name that users write and that is stored.
     */
    public String code()
    {
        return name().toLowerCase(ENGLISH);
    }
}
