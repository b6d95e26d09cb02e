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
package io.openivm.rules.bind;

import io.openivm.rules.tree.Expressions;
import io.trino.sql.tree.CallArgument;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.FunctionCall;
import io.trino.sql.tree.LambdaExpression;
import io.trino.sql.tree.WindowSpecification;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.tree.Sql.NOWHERE;
import static io.openivm.rules.tree.Sql.TRUE;
import static io.openivm.rules.tree.Sql.onlyIf;
import static io.openivm.rules.tree.Sql.sortItems;

/**
 * Moves the operands of aggregates and window functions into columns of their input.
 */
final class Operands
{
    private Operands() {}

    /**
     * The expressions that {@link #replace} needs columns for.
     */
    static List<Expression> of(FunctionCall function)
    {
        List<Expression> operands = new ArrayList<>();
        replace(function, operand -> {
            operands.add(operand);
            return operand;
        });
        return operands;
    }

    static FunctionCall replace(FunctionCall function, UnaryOperator<Expression> columns)
    {
        // An operand may fail for the rows that the filter leaves out
        Expression filter = function.getFilter().orElse(TRUE);
        UnaryOperator<Expression> guarded = operand -> columns.apply(Expressions.asColumn(operand).isPresent() ? operand : onlyIf(filter, operand));
        List<Expression> sortKeys = Syntax.sortKeys(sortItems(function.getOrderBy()));
        List<CallArgument> arguments = function.getArguments().stream()
                .map(argument -> {
                    Expression value = argument.getValue();
                    boolean stays = value instanceof LambdaExpression || (Syntax.isConstant(value) && !sortKeys.contains(value));
                    return stays ? argument : new CallArgument(NOWHERE, argument.getName(), guarded.apply(value));
                })
                .collect(toImmutableList());
        return new FunctionCall(
                NOWHERE,
                function.getName(),
                function.getWindow().map(window -> replace((WindowSpecification) window, columns)),
                function.getFilter().map(columns),
                Syntax.mapKeys(function.getOrderBy(), guarded),
                function.isDistinct(),
                function.getNullTreatment(),
                function.getProcessingMode(),
                arguments);
    }

    private static WindowSpecification replace(WindowSpecification window, UnaryOperator<Expression> columns)
    {
        return new WindowSpecification(
                NOWHERE,
                Optional.empty(),
                window.getPartitionBy().stream().map(columns).collect(toImmutableList()),
                Syntax.mapKeys(window.getOrderBy(), columns),
                window.getFrame().map(frame -> Windows.mapBounds(frame, bound -> Syntax.isConstant(bound) ? bound : columns.apply(bound))));
    }
}
