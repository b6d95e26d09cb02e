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

import io.openivm.rules.derive.Derivation;
import io.openivm.rules.spi.MaintenancePlan;
import io.openivm.rules.tree.Plan;

import java.util.Optional;

/**
 * A rule with two ways to write a change. The first suits a change that reaches few rows, and gives up when it finds that it does not.
 */
interface StreamingRule
        extends StageRule
{
    /**
     * As {@link #writes}, but the statement fails with {@link MaintenancePlan#TOO_MANY_ROWS} rather than hold much of a large table.
     */
    Optional<Plan> limitedWrites(Derivation derivation, Layout layout);

    /**
     * Writes with the same effect, in about the memory of a rebuild.
     */
    Optional<Plan> streamedWrites(Derivation derivation, Layout layout);
}
