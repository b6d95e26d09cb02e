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
import com.google.common.hash.Hashing;
import io.openivm.rules.bind.QueryDependencies;
import io.openivm.rules.spi.ClockUse;
import io.openivm.rules.spi.Field;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.Inputs;
import io.openivm.rules.spi.MaintenancePlan;
import io.openivm.rules.spi.RightAnswers;
import io.openivm.rules.spi.Stage;
import io.openivm.rules.spi.StageStatement;
import io.openivm.rules.spi.Strategy;
import io.trino.sql.SqlFormatter;
import io.trino.sql.tree.Query;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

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
    public String signature()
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
        public List<String> lookupFields()
        {
            return ImmutableList.of();
        }

        @Override
        public Set<Input> inputs()
        {
            return ImmutableSet.<Input>builder().addAll(plan.sources().keySet()).addAll(plan.externals()).build();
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
        public boolean rereadsKeys()
        {
            return true;
        }

        @Override
        public StageStatement rebuild(Inputs inputs)
        {
            return new StageStatement(plan.recompute(inputs), Lists.transform(fields(), Field::name), ImmutableMap.of());
        }

        @Override
        public Optional<StageStatement> update(Inputs inputs)
        {
            throw new UnsupportedOperationException("a view whose strategy is full can only be rebuilt");
        }
    }
}
