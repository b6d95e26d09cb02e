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
import io.openivm.rules.stage.RuleKind;

/**
 * Decides how each stored operator is kept current: by the most specific rule that applies to it.
 */
final class ChooseRules
{
    private ChooseRules() {}

    static RulePlan apply(StatePlan plan)
    {
        return new RulePlan(Lists.transform(plan.operators(), stored -> new RulePlan.Entry(stored, RuleKind.applicableTo(stored.operator()).getFirst())));
    }
}
