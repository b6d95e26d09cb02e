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
package io.openivm.rules.stage;

import io.openivm.rules.derive.Delta;
import io.openivm.rules.derive.Derivation;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Plan;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * How one stored operator is kept current.
 */
interface StageRule
{
    String name();

    /**
     * The operator over stateless inputs, with whatever state the rule adds to its outputs.
     */
    Plan definition();

    /**
     * The outputs that must be stored whether or not anyone reads them.
     */
    List<Column> retained();

    /**
     * The stored columns that the rule finds rows by.
     */
    List<Column> keys(Layout layout);

    /**
     * The layout's columns, how many copies to add, and perhaps a stored row to remove. Empty if no input changed.
     */
    Optional<Plan> writes(Derivation derivation, Layout layout);

    /**
     * The writes of an update in which each row takes the place of at most one stored row, and ends with some of that one's values.
     * Empty if the rule does not write so, or no input changed.
     *
     * @param replaced the columns for those values, each with its field
     */
    default Optional<Plan> replacingWrites(Derivation derivation, Layout layout, Map<Column, String> replaced)
    {
        return Optional.empty();
    }

    /**
     * Whether the writes evaluate the whole operator, and are best planned like any other query.
     */
    default boolean readsEverything()
    {
        return false;
    }

    /**
     * The change of the stored rows without writing them, if every evaluation of it gives the same rows.
     */
    default Optional<Delta> changes(Derivation derivation, Layout layout)
    {
        return Optional.empty();
    }

    /**
     * The stage's rows after the change, from one evaluation of it. Empty if applying the writes does as well.
     */
    default Optional<Plan> current(Derivation derivation, Layout layout)
    {
        return Optional.empty();
    }
}
