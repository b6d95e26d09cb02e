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
package io.openivm.rules.stage;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.openivm.rules.derive.Probe;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.FunctionCall;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

import static io.openivm.rules.tree.Plans.append;
import static io.openivm.rules.tree.Plans.assign;
import static io.openivm.rules.tree.Plans.columnsOf;
import static io.openivm.rules.tree.Plans.concat;
import static io.openivm.rules.tree.Plans.identities;
import static io.openivm.rules.tree.Plans.nulls;
import static io.openivm.rules.tree.Plans.refs;
import static io.openivm.rules.tree.Plans.select;
import static io.openivm.rules.tree.Sql.argumentsOf;
import static io.openivm.rules.tree.Sql.ifElse;
import static io.openivm.rules.tree.Sql.isNull;
import static io.openivm.rules.tree.Sql.nullOf;
import static io.openivm.rules.tree.Sql.windowOf;

/**
 * Recomputes the affected partitions of a window or a top-N with one join, where a join for the input and one for the stored rows
 * would evaluate the whole delta twice. The stored rows go through the operator too, each as a partition of its own.
 */
final class OnePass
{
    private OnePass() {}

    /**
     * Empty where the stored rows could not pass the operator unharmed, or are looked up in another way than its input.
     */
    static Optional<Plan> writes(Plan.Unary operator, Probe input, Probe stored, Plan affected, Layout layout)
    {
        List<Column> inputs = operator.input().outputs();
        Column storedRow = layout.storedRow();
        Map<Column, Column> computed = Maps.toMap(Sets.difference(ImmutableSet.copyOf(layout.columns()), ImmutableSet.copyOf(inputs)), Column::copy);
        List<Column> copies = ImmutableList.copyOf(computed.values());

        List<Assignment> ofInput = concat(identities(inputs), nulls(append(copies, storedRow)));
        List<Assignment> ofStored = ImmutableList.<Assignment>builder()
                .addAll(Lists.transform(inputs, column -> new Assignment(column, layout.columns().contains(column) ? column.ref() : nullOf(column.type()))))
                .addAll(assign(copies, refs(ImmutableList.copyOf(computed.keySet()))))
                .add(Assignment.identity(storedRow))
                .build();
        List<Assignment> values = Lists.transform(layout.values(), value -> computed.containsKey(value.column())
                ? new Assignment(value.column(), ifElse(isNull(storedRow.ref()), value.expression(), computed.get(value.column()).ref()))
                : value);
        return input.unionWith(stored, ofInput, ofStored)
                .flatMap(both -> apart(operator, select(both.join(affected), columnsOf(ofInput)), storedRow))
                .map(rows -> RowDiff.of(new Plan.Project(rows, append(values, Assignment.identity(storedRow))), layout));
    }

    private static Optional<Plan> apart(Plan operator, Plan rows, Column storedRow)
    {
        List<Column> partition = append(Operators.keysOf(operator), storedRow);
        return switch (operator) {
            case Plan.TopN topN -> Optional.of(new Plan.TopN(rows, partition, topN.order(), topN.ranking(), topN.count(), topN.rank()));
            case Plan.Window window when window.expressions().stream().allMatch(OnePass::acceptsAnyRow) -> {
                yield Optional.of(OwnRows.repartitioned(window, rows, partition));
            }
            default -> Optional.empty();
        };
    }

    // A stored row has NULL for what is not stored, which an offset or a parameter must not be
    private static boolean acceptsAnyRow(Expression function)
    {
        if (!(function instanceof FunctionCall call) || Expressions.patternFrame(call).isPresent()) {
            return false;
        }
        Stream<Expression> offsets = windowOf(call).getFrame().stream()
                .flatMap(frame -> Stream.concat(Stream.of(frame.getStart()), frame.getEnd().stream()))
                .flatMap(bound -> bound.getValue().stream());
        return Expressions.references(Stream.concat(argumentsOf(call).stream().skip(1), offsets).toList()).isEmpty();
    }
}
