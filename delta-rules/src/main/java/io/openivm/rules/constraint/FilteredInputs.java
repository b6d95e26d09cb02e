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

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ListMultimap;
import io.openivm.rules.print.PlanPrinter;
import io.openivm.rules.spi.Change;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.Inputs;
import io.openivm.rules.spi.Spread;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.spi.Version;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Plan;
import io.openivm.rules.tree.Plans;
import io.trino.sql.QueryUtil;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.Relation;

import java.time.ZonedDateTime;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;

/**
 * The inputs of a stage, some with only the rows that satisfy their conditions, in every version alike.
 *
 * @param hidden the hidden columns that a statement may read of an input
 */
record FilteredInputs(Inputs inputs, Regions regions, ListMultimap<Input, Expression> conditions, Function<Input, List<String>> hidden)
        implements Inputs
{
    @Override
    public Relation read(Input input, Version version)
    {
        if (!conditions.containsKey(input)) {
            return inputs.read(input, version);
        }
        Map<String, Column> columns = new LinkedHashMap<>(regions.columnsOf(input));
        hidden.apply(input).forEach(name -> columns.put(name, Column.create(name, SqlType.BIGINT)));
        Plan rows = Plans.filter(Subqueries.scan(input, version, columns), conditions.get(input));
        return QueryUtil.subquery(PlanPrinter.print(rows, ImmutableList.copyOf(columns.keySet()), inputs::read));
    }

    @Override
    public Change change(Input input)
    {
        return inputs.change(input);
    }

    @Override
    public long rows(Input input)
    {
        return inputs.rows(input);
    }

    @Override
    public OptionalLong distinctValues(Input input, String field)
    {
        return inputs.distinctValues(input, field);
    }

    @Override
    public Optional<Spread> spread(Input input, String field)
    {
        return inputs.spread(input, field);
    }

    @Override
    public ZonedDateTime clock(Version version)
    {
        return inputs.clock(version);
    }
}
