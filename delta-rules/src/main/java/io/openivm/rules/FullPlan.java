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
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.hash.Hashing;
import io.openivm.rules.bind.QueryDependencies;
import io.openivm.rules.spi.Carryover;
import io.openivm.rules.spi.ChangeSize;
import io.openivm.rules.spi.ChangeSurvey;
import io.openivm.rules.spi.ChoicePolicy;
import io.openivm.rules.spi.ClockUse;
import io.openivm.rules.spi.Field;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.Inputs;
import io.openivm.rules.spi.MaintenancePlan;
import io.openivm.rules.spi.RightAnswers;
import io.openivm.rules.spi.Stage;
import io.openivm.rules.spi.StageEstimate;
import io.openivm.rules.spi.StageStatement;
import io.openivm.rules.spi.Statistics;
import io.openivm.rules.spi.StoredPlan;
import io.openivm.rules.spi.StoredStage;
import io.openivm.rules.spi.Strategy;
import io.openivm.rules.spi.Version;
import io.trino.sql.SqlFormatter;
import io.trino.sql.tree.Query;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Predicate;

import static io.openivm.rules.spi.MaintenancePlan.VIEW_STAGE;
import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * A plan that runs the view's own query at each refresh.
 */
record FullPlan(WrittenQuery query, List<Field> columns, QueryDependencies dependencies, String cause)
        implements MaintenancePlan
{
    @Override
    public Strategy strategy()
    {
        return Strategy.FULL;
    }

    @Override
    public Optional<String> reason()
    {
        return Optional.of(cause);
    }

    @Override
    public List<Stage> stages()
    {
        return ImmutableList.of(new WholeView(this));
    }

    @Override
    public MaintenancePlan replan(StoredPlan stored, Statistics statistics, ChoicePolicy policy)
    {
        return this;
    }

    @Override
    public StoredPlan inFormat1(String signature)
    {
        return textSignature().equals(signature) ? stored() : StoredPlan.NONE;
    }

    @Override
    public Map<String, Carryover> carryOver(StoredPlan stored, Predicate<StoredStage> isIntact, Predicate<Input.Source> hasPast)
    {
        return ImmutableMap.of(VIEW_STAGE, new Carryover.None());
    }

    @Override
    public String describe()
    {
        return "Stages\n    %s\n        rules: recompute\n".formatted(VIEW_STAGE);
    }

    // There is no plan to take a canonical form of. Nothing is carried on from these rows, so a new spelling costs nothing.
    private String textSignature()
    {
        return Hashing.sha256().hashString(columns + SqlFormatter.formatSql(query.unpinned()), UTF_8).toString();
    }

    @Override
    public Map<Input.Source, Set<String>> sources()
    {
        return dependencies.sources();
    }

    @Override
    public Set<Input.External> externals()
    {
        return dependencies.externals();
    }

    @Override
    public ClockUse clockUse()
    {
        return dependencies.readsDate() ? ClockUse.DATE : ClockUse.NONE;
    }

    @Override
    public boolean isVolatile()
    {
        return dependencies.isVolatile();
    }

    @Override
    public boolean isAmbiguous()
    {
        return true;
    }

    @Override
    public RightAnswers rightAnswers(Inputs inputs)
    {
        return RightAnswers.UNKNOWN;
    }

    @Override
    public Query recompute(Inputs inputs)
    {
        return query.over(inputs);
    }

    @Override
    public Optional<Query> currentRows(Inputs inputs)
    {
        return Optional.empty();
    }

    @Override
    public Optional<Query> pendingRows(Inputs inputs)
    {
        return Optional.empty();
    }

    private record WholeView(FullPlan plan)
            implements Stage
    {
        @Override
        public String name()
        {
            return MaintenancePlan.VIEW_STAGE;
        }

        @Override
        public List<Field> fields()
        {
            return plan.columns();
        }

        @Override
        public StoredStage stored()
        {
            String signature = plan.textSignature();
            return new StoredStage(name(), signature, signature, Maps.toMap(Lists.transform(fields(), Field::name), field -> field), ImmutableList.of());
        }

        @Override
        public Set<Input> inputs()
        {
            return ImmutableSet.<Input>builder().addAll(plan.sources().keySet()).addAll(plan.externals()).build();
        }

        @Override
        public OptionalLong distinctValues(Inputs inputs, String field)
        {
            return OptionalLong.empty();
        }

        @Override
        public List<String> operators()
        {
            return ImmutableList.of("query");
        }

        @Override
        public List<String> rules()
        {
            return ImmutableList.of("recompute");
        }

        @Override
        public StageStatement rebuild(Inputs inputs, Version version)
        {
            return new StageStatement(plan.recompute(inputs), Lists.transform(fields(), Field::name), ImmutableMap.of());
        }

        @Override
        public Optional<StageStatement> update(Inputs inputs)
        {
            throw onlyRebuilt();
        }

        @Override
        public Optional<StageStatement> streamedUpdate(Inputs inputs)
        {
            throw onlyRebuilt();
        }

        @Override
        public StageStatement convert(Inputs inputs, StoredStage origin, Version version)
        {
            throw onlyRebuilt();
        }

        @Override
        public StageStatement recompute(Inputs inputs)
        {
            throw onlyRebuilt();
        }

        @Override
        public Optional<StageEstimate> estimate(Inputs inputs, Map<Input, ChangeSize> sizes)
        {
            return Optional.empty();
        }

        @Override
        public Optional<ChangeSurvey> survey(Inputs inputs)
        {
            return Optional.empty();
        }

        private static UnsupportedOperationException onlyRebuilt()
        {
            return new UnsupportedOperationException("a view whose strategy is full can only be rebuilt");
        }
    }
}
