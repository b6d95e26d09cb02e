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
package io.openivm.rules.planner;

import com.google.common.collect.Lists;
import io.openivm.rules.aggregate.RunningAggregates;
import io.openivm.rules.spi.StateOption;
import io.openivm.rules.stage.RuleKind;
import io.openivm.rules.tree.Plan;

import java.util.Optional;

/**
 * Decides how each stored operator is kept current: by the most specific rule that applies to it.
 */
final class ChooseRules
{
    private ChooseRules() {}

    static RulePlan apply(StatePlan plan, Choices choices)
    {
        return new RulePlan(Lists.transform(plan.operators(), stored -> new RulePlan.Entry(stored, ruleFor(stored.operator(), choices))));
    }

    /**
     * The running state that an aggregation will be kept as, if any.
     */
    static Optional<RunningAggregates> runningState(Plan.Aggregate aggregate, Choices choices)
    {
        return ruleFor(aggregate, choices).runningState(aggregate);
    }

    private static RuleKind ruleFor(Plan operator, Choices choices)
    {
        return RuleKind.applicableTo(operator).stream().filter(kind -> isAllowed(kind, choices)).findFirst().orElseThrow();
    }

    private static boolean isAllowed(RuleKind kind, Choices choices)
    {
        return switch (kind) {
            case MERGED_SKETCHES -> choices.takes(StateOption.SKETCHES, "approximate aggregates", "added rows merge into a stored sketch");
            case RUNNING_WINDOW -> choices.takes(StateOption.RUNNING_WINDOWS, "running window functions", "they continue from a stored row");
            default -> true;
        };
    }
}
