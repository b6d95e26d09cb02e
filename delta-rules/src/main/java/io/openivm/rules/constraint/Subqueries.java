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

import com.google.common.collect.ImmutableBiMap;
import com.google.common.collect.Lists;
import io.openivm.rules.print.PlanPrinter;
import io.openivm.rules.spi.Field;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.Inputs;
import io.openivm.rules.spi.Version;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Plan;
import io.trino.sql.QueryUtil;
import io.trino.sql.tree.Query;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static java.util.Objects.requireNonNull;

/**
 * Lets a plan read queries that have been printed already, so that it can be put around the statement of any stage.
 */
final class Subqueries
{
    private final Inputs inputs;
    private final Map<Input, Query> queries = new HashMap<>();

    Subqueries(Inputs inputs)
    {
        this.inputs = requireNonNull(inputs, "inputs is null");
    }

    static Plan scan(Input input, Version version, Map<String, Column> columns)
    {
        return new Plan.Scan(input, version, ImmutableBiMap.copyOf(columns).inverse());
    }

    /**
     * @param columns by their names in the query
     */
    Plan read(Query query, Map<String, Column> columns)
    {
        Input input = new Input.State("$subquery_" + queries.size());
        queries.put(input, query);
        return scan(input, Version.CURRENT, columns);
    }

    Query print(Plan plan, List<String> names)
    {
        return PlanPrinter.print(plan, names, (input, version) ->
                queries.containsKey(input) ? QueryUtil.subquery(queries.get(input)) : inputs.read(input, version));
    }

    /**
     * For a plan that reads no input of a refresh.
     */
    static Query printAlone(Plan plan)
    {
        return PlanPrinter.print(plan, Lists.transform(plan.outputs(), Column::name), (input, _) -> {
            throw new IllegalArgumentException("the plan reads " + input);
        });
    }

    static Map<String, Column> columnsFor(List<Field> fields)
    {
        return fields.stream().collect(toImmutableMap(Field::name, field -> Column.create(field.name(), field.type())));
    }
}
