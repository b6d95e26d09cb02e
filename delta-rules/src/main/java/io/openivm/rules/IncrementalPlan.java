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
package io.openivm.rules;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import io.openivm.rules.analysis.Ambiguity;
import io.openivm.rules.analysis.Clock;
import io.openivm.rules.analysis.Ties;
import io.openivm.rules.derive.Derivation;
import io.openivm.rules.derive.Leaves;
import io.openivm.rules.planner.Carryovers;
import io.openivm.rules.planner.Planner;
import io.openivm.rules.print.PlanPrinter;
import io.openivm.rules.spi.Carryover;
import io.openivm.rules.spi.ChoicePolicy;
import io.openivm.rules.spi.ClockUse;
import io.openivm.rules.spi.Field;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.Inputs;
import io.openivm.rules.spi.MaintenancePlan;
import io.openivm.rules.spi.RightAnswers;
import io.openivm.rules.spi.Stage;
import io.openivm.rules.spi.StateChoice;
import io.openivm.rules.spi.Statistics;
import io.openivm.rules.spi.StoredPlan;
import io.openivm.rules.spi.StoredStage;
import io.openivm.rules.spi.Strategy;
import io.openivm.rules.spi.Version;
import io.openivm.rules.stage.CompiledStage;
import io.openivm.rules.stage.LiveStages;
import io.openivm.rules.tree.BoundQuery;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Query;

import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.tree.Plans.nodesOf;
import static java.util.Objects.requireNonNull;

/**
 * A plan whose stages follow the changes of their inputs.
 */
final class IncrementalPlan
        implements MaintenancePlan
{
    private final BoundQuery query;
    private final Planner planner;
    private final List<CompiledStage> stages;
    private final Optional<String> keylessOperator;
    private final Map<Input.Source, Set<String>> sources = new LinkedHashMap<>();
    private final Set<Input.External> externals = new LinkedHashSet<>();
    private final ClockUse clockUse;

    IncrementalPlan(BoundQuery query)
    {
        this(query, StoredPlan.NONE, Statistics.NONE, ChoicePolicy.DEFAULT);
    }

    private IncrementalPlan(BoundQuery query, StoredPlan earlier, Statistics statistics, ChoicePolicy policy)
    {
        this.query = requireNonNull(query, "query is null");
        this.planner = Planner.plan(query, earlier, statistics, policy);
        this.stages = planner.graph().stages();
        this.keylessOperator = planner.keylessOperator();
        List<Plan> nodes = nodesOf(query.plan());
        for (Plan.Scan scan : nodes.stream().filter(Plan.Scan.class::isInstance).map(Plan.Scan.class::cast).toList()) {
            switch (scan.input()) {
                case Input.Source source -> {
                    Set<String> fields = ImmutableSet.copyOf(scan.fields().values());
                    sources.merge(source, fields, (some, more) -> Sets.union(some, more).immutableCopy());
                }
                case Input.External external -> externals.add(external);
                case Input.State state -> throw new IllegalArgumentException("a query reads stage " + state.stage());
            }
        }
        this.clockUse = Clock.useOf(nodes.stream().flatMap(node -> node.expressions().stream()).collect(toImmutableList()));
    }

    @Override
    public Strategy strategy()
    {
        return keylessOperator.isPresent() ? Strategy.PARTIAL : Strategy.INCREMENTAL;
    }

    @Override
    public Optional<String> reason()
    {
        return keylessOperator.map("%s has no key to restrict, and is recomputed over its whole input. Partition or group it to avoid that"::formatted);
    }

    @Override
    public List<Field> columns()
    {
        return stages.getLast().fields().subList(0, query.names().size());
    }

    @Override
    public List<Stage> stages()
    {
        return ImmutableList.copyOf(stages);
    }

    @Override
    public List<StateChoice> choices()
    {
        return planner.choices();
    }

    @Override
    public MaintenancePlan replan(StoredPlan stored, Statistics statistics, ChoicePolicy policy)
    {
        return new IncrementalPlan(query, stored, statistics, policy);
    }

    @Override
    public StoredPlan inFormat1(String signature)
    {
        return Planner.inFormat1(query, signature);
    }

    @Override
    public Map<String, Carryover> carryOver(StoredPlan stored, Predicate<StoredStage> isIntact, Predicate<Input.Source> hasPast)
    {
        return Carryovers.of(planner.graph(), stored, isIntact, hasPast);
    }

    @Override
    public String describe()
    {
        return planner.describe();
    }

    @Override
    public Map<Input.Source, Set<String>> sources()
    {
        return ImmutableMap.copyOf(sources);
    }

    @Override
    public Set<Input.External> externals()
    {
        return ImmutableSet.copyOf(externals);
    }

    @Override
    public ClockUse clockUse()
    {
        return clockUse;
    }

    @Override
    public boolean isVolatile()
    {
        return !externals.isEmpty();
    }

    @Override
    public boolean isAmbiguous()
    {
        return Ambiguity.isPossibleIn(query.plan());
    }

    @Override
    public RightAnswers rightAnswers(Inputs inputs)
    {
        List<Column> outputs = query.plan().outputs();
        return new RightAnswers(
                Ties.freeColumns(query.plan()).map(free -> IntStream.range(0, outputs.size())
                        .filter(index -> !free.contains(outputs.get(index).name()))
                        .mapToObj(columns()::get)
                        .collect(toImmutableList())),
                Ties.candidates(query.plan()).map(candidates -> print(candidates, inputs)));
    }

    @Override
    public Query recompute(Inputs inputs)
    {
        return print(query.plan(), inputs);
    }

    private Query print(Plan plan, Inputs inputs)
    {
        Plan rows = new Derivation(inputs, new Leaves.Tables(inputs)).versions().whole(plan, Version.CURRENT);
        return PlanPrinter.print(Clock.at(rows, () -> inputs.clock(Version.CURRENT)), query.names(), inputs::read);
    }

    @Override
    public Optional<Query> currentRows(Inputs inputs)
    {
        return new LiveStages(stages, inputs).currentRows();
    }

    @Override
    public Optional<Query> pendingRows(Inputs inputs)
    {
        return new LiveStages(stages, inputs).pendingRows();
    }
}
