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

import io.openivm.rules.spi.Statistics;
import io.openivm.rules.spi.StoredPlan;
import io.openivm.rules.tree.BoundQuery;
import io.openivm.rules.tree.NotIncrementalException;

import java.util.function.Consumer;

/**
 * The passes from a normalized query to its stages. Each makes one decision, and each result is checked where assertions are on.
 */
public final class Planner
{
    private static final boolean VALIDATES = Planner.class.desiredAssertionStatus();

    private final BoundQuery query;
    private final StatePlan state;
    private final RulePlan rules;

    public Planner(BoundQuery query)
    {
        this.query = checked(query, PlanValidator::checkLogical);
        this.state = checked(ChooseState.apply(query), PlanValidator::checkState);
        this.rules = checked(ChooseRules.apply(state), PlanValidator::checkRules);
    }

    /**
     * @param earlier the choices to stay with
     * @throws NotIncrementalException if there would be too many stages
     */
    public StageGraph plan(StoredPlan earlier, Statistics statistics)
    {
        return checked(LayOutTables.apply(rules, earlier, statistics), PlanValidator::checkStages);
    }

    public StoredPlan inFormat1(String signature)
    {
        return Format1.stagesOf(rules, signature);
    }

    public String describe(StageGraph stages)
    {
        return PhasePrinter.print(query, state, rules, stages);
    }

    private static <T> T checked(T phase, Consumer<T> validator)
    {
        if (VALIDATES) {
            validator.accept(phase);
        }
        return phase;
    }
}
