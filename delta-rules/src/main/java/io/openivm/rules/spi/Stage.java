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

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;

/**
 * One stored table of a plan, with the statements that keep it.
 */
public interface Stage
{
    /**
     * Lower-case letters, digits and underscores; unique in the plan.
     */
    String name();

    /**
     * In the last stage, the view's columns and then helper columns.
     */
    List<Field> fields();

    StoredStage stored();

    Set<Input> inputs();

    /**
     * How many values a field may have, if it is a copy of an input's field for which that is known.
     */
    OptionalLong distinctValues(Inputs inputs, String field);

    List<String> operators();

    List<String> rules();

    /**
     * Every row of the stage, from one version of its inputs.
     */
    StageStatement rebuild(Inputs inputs, Version version);

    /**
     * Every row of the stage, from the table of an earlier stage that the inputs give as this one's previous version.
     * For the current version, the changes of the inputs are applied on the way.
     *
     * @param origin as {@link Carryover.Converted} names it
     */
    StageStatement convert(Inputs inputs, StoredStage origin, Version version);

    /**
     * The writes that take the stage from its previous version to the current one, by computing it again and comparing.
     */
    StageStatement recompute(Inputs inputs);

    /**
     * The writes that take the stage from its previous version to the current one, or empty if no input changed.
     * The query fails, with {@link MaintenancePlan#MISSING_ROW} in its message, if a row to retract is not stored.
     * It may fail with {@link MaintenancePlan#TOO_MANY_ROWS}, if the change reaches much of a large table.
     */
    Optional<StageStatement> update(Inputs inputs);

    /**
     * The same writes, perhaps with one flag. If no row has it set, the readers may be told that the stage has always had its new rows.
     *
     * @param readers all stages that read this one, each {@link Carryover.Kept} and not yet updated
     */
    default Optional<StageStatement> update(Inputs inputs, List<Stage> readers)
    {
        return update(inputs);
    }

    /**
     * Whether the stage reads the date outside a filter, and the day has turned. It has no delta then, and {@link #update} recomputes it.
     */
    default boolean isOutdated(Inputs inputs)
    {
        return false;
    }

    /**
     * Writes with the effect of {@link #update}, for when that has found too many rows to hold.
     */
    Optional<StageStatement> streamedUpdate(Inputs inputs);

    /**
     * Whether those would replace every stored row, which a rebuild does more cheaply.
     */
    default boolean streamsEveryRow(Inputs inputs)
    {
        return false;
    }

    /**
     * Empty if there is no choice to make, or nothing to make it by.
     *
     * @param sizes for those inputs whose change has been measured
     */
    Optional<StageEstimate> estimate(Inputs inputs, Map<Input, ChangeSize> sizes);

    /**
     * Empty if metadata tells all that there is to know.
     */
    Optional<ChangeSurvey> survey(Inputs inputs);
}
