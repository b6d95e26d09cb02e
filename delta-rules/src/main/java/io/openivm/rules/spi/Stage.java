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
import java.util.Optional;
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

    /**
     * The fields that updates look stored rows up by, so the ones to sort files by.
     */
    List<String> lookupFields();

    Set<Input> inputs();

    List<String> operators();

    List<String> rules();

    /**
     * Whether an update goes over all rows with the key of a changed one, which makes a large change costly.
     */
    boolean rereadsKeys();

    /**
     * Every row of the stage, from the current version of its inputs.
     */
    StageStatement rebuild(Inputs inputs);

    /**
     * The writes that take the stage from its previous version to the current one, or empty if no input changed.
     * The query fails, with {@link MaintenancePlan#MISSING_ROW} in its message, if a row to retract is not stored.
     */
    Optional<StageStatement> update(Inputs inputs);
}
