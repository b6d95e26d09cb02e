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

import io.openivm.rules.spi.ChoicePolicy;
import io.openivm.rules.spi.StateChoice;
import io.openivm.rules.spi.StateOption;
import io.openivm.rules.spi.Statistics;
import io.openivm.rules.spi.StoredPlan;
import io.openivm.rules.tree.BoundQuery;
import io.openivm.rules.tree.NotIncrementalException;

import java.util.List;
import java.util.Optional;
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
    private final StageGraph graph;
    private final List<StateChoice> choices;

    private Planner(BoundQuery normalized, StoredPlan earlier, Statistics statistics, Choices choices)
    {
        this.query = checked(RewriteByCost.apply(checked(normalized, PlanValidator::checkLogical), statistics, choices), PlanValidator::checkLogical);
        this.state = checked(ChooseState.apply(query, choices), PlanValidator::checkState);
        this.rules = checked(ChooseRules.apply(state, choices), PlanValidator::checkRules);
        this.graph = checked(LayOutTables.apply(rules, earlier, statistics), PlanValidator::checkStages);
        this.choices = choices.made();
    }

    /**
     * @param earlier the choices to stay with
     * @throws NotIncrementalException if there would be too many stages
     */
    public static Planner plan(BoundQuery query, StoredPlan earlier, Statistics statistics, ChoicePolicy policy)
    {
        try {
            return new Planner(query, earlier, statistics, new Choices(earlier, policy));
        }
        catch (NotIncrementalException _) {
            return new Planner(query, earlier, statistics, Choices.refusing("the view would have too many stages"));
        }
    }

    public static StoredPlan inFormat1(BoundQuery query, String signature)
    {
        Choices none = Choices.refusing("format 1 has no options");
        return Format1.stagesOf(ChooseRules.apply(ChooseState.apply(RewriteByCost.apply(query, Statistics.NONE, none), none), none), signature);
    }

    public StageGraph graph()
    {
        return graph;
    }

    public List<StateChoice> choices()
    {
        return choices;
    }

    /**
     * The first operator that is recomputed over its whole input, for want of a key.
     */
    public Optional<String> keylessOperator()
    {
        return KeylessOperators.first(query.plan(), choices.stream().anyMatch(choice -> choice.option() == StateOption.SKETCHES && choice.isTaken()));
    }

    public String describe()
    {
        return PhasePrinter.print(choices, query, state, rules, graph);
    }

    private static <T> T checked(T phase, Consumer<T> validator)
    {
        if (VALIDATES) {
            validator.accept(phase);
        }
        return phase;
    }
}
