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
package io.openivm.rules.decorrelate;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.FunctionCall;

import java.util.List;
import java.util.Set;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.tree.Plans.append;
import static io.openivm.rules.tree.Plans.assign;
import static io.openivm.rules.tree.Plans.concat;
import static io.openivm.rules.tree.Plans.copiesOf;
import static io.openivm.rules.tree.Plans.refs;
import static io.openivm.rules.tree.Plans.unionAll;
import static io.openivm.rules.tree.Sql.FALSE;
import static io.openivm.rules.tree.Sql.TRUE;
import static io.openivm.rules.tree.Sql.filtered;
import static io.openivm.rules.tree.Sql.nullOf;

/**
 * What aggregates give over no rows.
 */
public final class EmptyGroups
{
    private static final Set<String> ZERO = ImmutableSet.of("count", "count_if", "approx_distinct");
    private static final Set<String> NULLS = ImmutableSet.of(
            "any_value",
            "arbitrary",
            "array_agg",
            "avg",
            "bool_and",
            "bool_or",
            "corr",
            "covar_pop",
            "covar_samp",
            "every",
            "listagg",
            "max",
            "max_by",
            "min",
            "min_by",
            "stddev",
            "stddev_pop",
            "stddev_samp",
            "sum",
            "var_pop",
            "var_samp",
            "variance");

    private EmptyGroups() {}

    static boolean isKnown(Assignment aggregate)
    {
        return isZero(aggregate) || NULLS.contains(nameOf(aggregate));
    }

    static boolean isZero(Assignment aggregate)
    {
        return ZERO.contains(nameOf(aggregate));
    }

    private static String nameOf(Assignment aggregate)
    {
        return ((FunctionCall) aggregate.expression()).getName().toString();
    }

    /**
     * The aggregation, with a row for each of the given groups even if its input has none. Each group gets a row
     * of NULLs that the aggregates skip, so the engine supplies their values over no rows.
     *
     * @param groups the values of the aggregation's keys, in their order and of their types
     */
    public static Plan including(Plan.Aggregate aggregate, Plan groups)
    {
        Set<String> read = Expressions.references(aggregate.expressions());
        List<Column> arguments = aggregate.input().outputs().stream()
                .filter(column -> read.contains(column.name()))
                .collect(toImmutableList());
        List<Column> argumentCopies = copiesOf(arguments);
        Column real = Column.create("real", SqlType.BOOLEAN);
        List<Column> columns = concat(aggregate.keys(), append(argumentCopies, real));

        List<Expression> nulls = arguments.stream().map(column -> nullOf(column.type())).collect(toImmutableList());
        Plan rows = new Plan.Project(aggregate.input(), assign(columns, append(refs(concat(aggregate.keys(), arguments)), TRUE)));
        Plan padding = new Plan.Project(groups, assign(copiesOf(columns), concat(refs(groups.outputs()), append(nulls, FALSE))));

        List<Assignment> renames = assign(arguments, refs(argumentCopies));
        List<Assignment> aggregates = aggregate.aggregates().stream()
                .map(assignment -> {
                    FunctionCall function = (FunctionCall) Expressions.substitute(assignment.expression(), renames);
                    // A filter of its own is NULL in the padding
                    return new Assignment(assignment.column(), function.getFilter().isPresent() ? function : filtered(function, real.ref()));
                })
                .collect(toImmutableList());
        return new Plan.Aggregate(unionAll(ImmutableList.of(rows, padding)), aggregate.keys(), aggregates);
    }
}
