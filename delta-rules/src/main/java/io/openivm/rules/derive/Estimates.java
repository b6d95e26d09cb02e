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
package io.openivm.rules.derive;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Sets;
import io.openivm.rules.analysis.Origin;
import io.openivm.rules.cost.Flows;
import io.openivm.rules.cost.TimeKey;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.Inputs;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Plan;
import io.openivm.rules.tree.Plans;

import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;

import static io.openivm.rules.tree.Plans.namesOf;
import static io.openivm.rules.tree.Plans.nodesOf;
import static java.util.Objects.requireNonNull;

/**
 * Rough sizes, to order joins by.
 */
public final class Estimates
{
    private static final double FILTER_SELECTIVITY = 0.3;

    private final Inputs inputs;

    Estimates(Inputs inputs)
    {
        this.inputs = requireNonNull(inputs, "inputs is null");
    }

    /**
     * The rows of the largest table under the plan.
     */
    public long rows(Plan plan)
    {
        return inputsOf(plan).stream().mapToLong(inputs::rows).max().orElse(1);
    }

    /**
     * How many rows have the same values in the columns, if statistics tell.
     */
    public Optional<Double> rowsPerKey(Plan plan, List<Column> keys)
    {
        return new Flows(inputs, ImmutableMap.of()).distinctValues(plan, namesOf(keys)).map(values -> Math.max(1, rows(plan) / values));
    }

    public long changedRows(Plan plan)
    {
        return inputsOf(plan).stream().mapToLong(input -> inputs.change(input).rows()).sum();
    }

    /**
     * Whether a row of the plan's delta may be there with both signs. None is where old rows expire as new ones arrive.
     */
    boolean mayCancel(Plan plan)
    {
        return nodesOf(plan).stream().anyMatch(node -> node.children().size() > 1) || plan.outputs().stream()
                .flatMap(column -> Origin.of(plan, column.name()).stream())
                .noneMatch(origin -> !(origin.input() instanceof Input.External) && inputs.isChangeDisjoint(origin.input(), origin.field()));
    }

    /**
     * Whether to find out first which periods a change reaches, since reading all from the first to the last would take longer.
     */
    boolean isWorthSurveying(Period period)
    {
        return Origin.of(period.key().rows(), period.key().source().name())
                .flatMap(origin -> TimeKey.widelyChanged(origin, period.days(), inputs))
                .isPresent();
    }

    /**
     * How many rows of the plan match one row that is joined to it on these columns.
     */
    double fanOut(Plan plan, Set<String> keys)
    {
        double combinations = 1;
        for (String key : keys) {
            combinations *= Origin.of(plan, key)
                    .map(origin -> inputs.distinctValues(origin.input(), origin.field()))
                    .orElse(OptionalLong.empty())
                    .orElse((long) Math.sqrt(rows(plan)));
        }
        boolean filtered = nodesOf(plan).stream().anyMatch(Plan.Filter.class::isInstance);
        return Math.max(1, rows(plan) / Math.max(1, combinations)) * (filtered ? FILTER_SELECTIVITY : 1);
    }

    private static Set<Input> inputsOf(Plan plan)
    {
        return Sets.filter(Plans.inputsOf(plan), input -> !(input instanceof Input.External));
    }
}
