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
package io.openivm.rules.normalize;

import com.google.common.collect.ImmutableList;
import io.openivm.rules.analysis.Clock;
import io.openivm.rules.analysis.FailingConstants;
import io.openivm.rules.spi.Catalog;
import io.openivm.rules.spi.ClockUse;
import io.openivm.rules.tree.NotIncrementalException;
import io.openivm.rules.tree.Plan;

import java.util.function.UnaryOperator;

import static com.google.common.base.Verify.verify;
import static io.openivm.rules.tree.Plans.rewriteBottomUp;

/**
 * The ordered passes between binding and the delta rules. Each keeps the plan's outputs and its meaning.
 */
public final class Normalizer
{
    private Normalizer() {}

    public static Plan normalize(Plan bound, Catalog catalog)
    {
        FailingConstants constants = new FailingConstants(catalog);
        UnaryOperator<Plan> pushFilters = input -> PushFilters.apply(input, constants);
        Plan plan = bound;
        for (UnaryOperator<Plan> pass : ImmutableList.<UnaryOperator<Plan>>of(
                constants::mark,
                pushFilters,
                everywhere(CountUncorrelatedExists::rewrite),
                pushFilters,
                everywhere(JoinUniqueMatches::rewrite),
                everywhere(NullSafeEqualities::rewrite),
                everywhere(FlattenJoins::rewrite),
                PruneColumns::apply,
                // Inlining makes new constants
                constants::mark)) {
            plan = pass.apply(plan);
            verify(plan.outputs().equals(bound.outputs()), "a pass changed the outputs of the plan");
        }
        if (Clock.useOutsideFilters(plan) == ClockUse.INSTANT) {
            throw new NotIncrementalException("The query uses the clock (now(), current_timestamp or localtimestamp) outside a filter, " +
                    "so any row may change as time passes. Use current_date, or compute that value when reading the view");
        }
        return plan;
    }

    private static UnaryOperator<Plan> everywhere(UnaryOperator<Plan> rewrite)
    {
        return plan -> rewriteBottomUp(plan, rewrite);
    }
}
