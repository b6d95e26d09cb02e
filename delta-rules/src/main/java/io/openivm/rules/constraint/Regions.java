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
package io.openivm.rules.constraint;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import io.openivm.rules.bind.RowPredicate;
import io.openivm.rules.spi.Field;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.MaintenancePlan;
import io.openivm.rules.spi.Stage;
import io.openivm.rules.stage.CompiledStage;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Plan;
import io.openivm.rules.tree.Sql;
import io.trino.sql.tree.Expression;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

import static io.openivm.rules.tree.Plans.nodesOf;
import static java.util.Objects.requireNonNull;

/**
 * Finds the rows of a plan's stages and sources that only matter to those rows of the view that match a predicate.
 */
final class Regions
{
    /**
     * @param rows the condition on the stage's own
     * @param inputs the conditions on those of its inputs that have one. Empty if the stage's rows cannot be told apart by theirs
     */
    record Region(Expression rows, Optional<Map<Input, Expression>> inputs) {}

    private final MaintenancePlan plan;
    private final Map<Input, Map<String, Column>> columns = new HashMap<>();

    Regions(MaintenancePlan plan)
    {
        this.plan = requireNonNull(plan, "plan is null");
        for (Stage stage : plan.stages()) {
            if (!(stage instanceof CompiledStage compiled)) {
                columns.put(new Input.State(stage.name()), Subqueries.columnsFor(stage.fields()));
                continue;
            }
            Map<String, Column> own = new LinkedHashMap<>();
            Streams.forEachPair(stage.fields().stream(), compiled.definition().outputs().stream(), (field, column) -> own.put(field.name(), column));
            columns.put(new Input.State(stage.name()), own);
            for (Plan node : nodesOf(compiled.definition())) {
                if (node instanceof Plan.Scan scan && scan.input() instanceof Input.Source) {
                    Map<String, Column> read = columns.computeIfAbsent(scan.input(), _ -> new LinkedHashMap<>());
                    scan.fields().forEach((column, field) -> read.computeIfAbsent(field, _ -> column.copy()));
                }
            }
        }
    }

    /**
     * The fields of a stage, or those of a source that the plan reads, under the columns that conditions name them by.
     */
    Map<String, Column> columnsOf(Input input)
    {
        return columns.get(input);
    }

    Map<String, Column> viewColumns()
    {
        Map<String, Column> fields = columnsOf(new Input.State(MaintenancePlan.VIEW_STAGE));
        return Maps.toMap(Lists.transform(plan.columns(), Field::name), fields::get);
    }

    /**
     * By the name of the stage. A state table has a region if none of its readers needs those rows, and it need not read their input either.
     */
    Map<String, Region> of(RowPredicate predicate)
    {
        Map<String, Region> regions = new HashMap<>();
        regions.put(MaintenancePlan.VIEW_STAGE, region(plan.stages().getLast(), predicate.over(viewColumns())));
        for (Stage stage : plan.stages().reversed().subList(1, plan.stages().size())) {
            Input state = new Input.State(stage.name());
            List<Optional<Expression>> unread = plan.stages().stream()
                    .filter(reader -> reader.inputs().contains(state))
                    .map(reader -> Optional.ofNullable(regions.get(reader.name())).flatMap(Region::inputs).map(inputs -> inputs.get(state)))
                    .distinct()
                    .toList();
            if (!unread.isEmpty() && unread.stream().allMatch(Optional::isPresent)) {
                Region region = region(stage, Sql.and(Lists.transform(unread, Optional::orElseThrow)));
                region.inputs().ifPresent(_ -> regions.put(stage.name(), region));
            }
        }
        return regions;
    }

    private Region region(Stage stage, Expression rows)
    {
        return new Region(rows, stage instanceof CompiledStage compiled ? Pushdown.of(compiled, rows, this::columnsOf) : Optional.empty());
    }

    Expression notTrue(Input input, Expression condition)
    {
        return new Conditions(columnsOf(input).values()).notTrue(condition);
    }
}
