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
package io.trino.plugin.openivm.plan;

import com.google.common.collect.ImmutableMap;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.MaintenancePlan;
import io.openivm.rules.spi.Stage;
import io.openivm.state.record.StoredColumn;

import java.util.List;
import java.util.Map;
import java.util.Set;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.spi.MaintenancePlan.VIEW_STAGE;
import static java.util.Locale.ENGLISH;
import static java.util.Objects.requireNonNull;

/**
 * @param sources the fields read of each source
 * @param relations the columns that {@code *} stood for in each table that the query's own text names
 */
public record CompiledView(
        MaintenancePlan plan,
        Dependencies dependencies,
        Map<Input.Source, Set<String>> sources,
        Map<String, List<String>> relations,
        Map<String, List<StoredColumn>> stageColumns)
{
    public CompiledView
    {
        requireNonNull(plan, "plan is null");
        requireNonNull(dependencies, "dependencies is null");
        sources = ImmutableMap.copyOf(sources);
        relations = ImmutableMap.copyOf(relations);
        stageColumns = ImmutableMap.copyOf(stageColumns);
    }

    public Stage viewStage()
    {
        return plan.stages().getLast();
    }

    public List<String> lookupFields(Stage stage)
    {
        return stage.stored().lookupFields().stream().map(field -> field.toLowerCase(ENGLISH)).collect(toImmutableList());
    }

    public List<StoredColumn> viewColumns()
    {
        return stageColumns.get(VIEW_STAGE);
    }
}
