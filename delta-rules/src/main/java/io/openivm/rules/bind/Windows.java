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

import com.google.common.collect.ImmutableList;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.FrameBound;
import io.trino.sql.tree.FunctionCall;
import io.trino.sql.tree.WindowFrame;
import io.trino.sql.tree.WindowSpecification;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.openivm.rules.tree.Plans.refs;
import static io.openivm.rules.tree.Sql.NOWHERE;
import static io.openivm.rules.tree.Sql.over;
import static io.openivm.rules.tree.Sql.sortItems;
import static io.openivm.rules.tree.Sql.windowOf;

/**
 * Plans window functions.
 */
final class Windows
{
    private Windows() {}

    /**
     * @return the expressions, reading columns of the plan where they called window functions
     */
    static List<Expression> plan(PlanBuilder builder, List<Expression> expressions)
    {
        List<FunctionCall> calls = Syntax.find(expressions, node -> node instanceof FunctionCall function && function.getWindow().isPresent()).stream()
                .map(FunctionCall.class::cast)
                .collect(toImmutableList());
        if (calls.isEmpty()) {
            return expressions;
        }
        Map<Expression, Column> inputs = builder.evaluate(calls.stream().flatMap(function -> Operands.of(function).stream()).collect(toImmutableList()));
        List<FunctionCall> functions = calls.stream()
                .map(function -> Operands.replace(function, operand -> inputs.get(operand).ref()))
                .collect(toImmutableList());
        // Asks for all types at once
        builder.typesOf(functions.stream().filter(function -> Expressions.patternFrame(function).isEmpty()).collect(toImmutableList()));

        Map<Expression, Expression> results = new HashMap<>();
        Map<Set<Column>, List<Assignment>> byPartition = new LinkedHashMap<>();
        for (int index = 0; index < calls.size(); index++) {
            if (Expressions.patternFrame(calls.get(index)).isPresent()) {
                results.put(calls.get(index), PatternBinder.window(builder, functions.get(index)).ref());
                continue;
            }
            Set<Column> partition = windowOf(calls.get(index)).getPartitionBy().stream().map(inputs::get).collect(toImmutableSet());
            Assignment function = Assignment.of(calls.get(index).getName().getSuffix(), builder.typeOf(functions.get(index)), functions.get(index));
            byPartition.computeIfAbsent(partition, _ -> new ArrayList<>()).add(function);
            results.put(calls.get(index), function.column().ref());
        }
        byPartition.forEach((partition, assignments) -> builder.setPlan(window(builder.plan(), ImmutableList.copyOf(partition), assignments)));
        return expressions.stream()
                .map(expression -> Expressions.replace(expression, node -> Optional.ofNullable(results.get(node))))
                .collect(toImmutableList());
    }

    private static Plan window(Plan input, List<Column> partition, List<Assignment> functions)
    {
        return new Plan.Window(input, partition, functions.stream()
                .map(assignment -> {
                    FunctionCall function = (FunctionCall) assignment.expression();
                    WindowSpecification window = windowOf(function);
                    return new Assignment(assignment.column(), over(function, refs(partition), sortItems(window.getOrderBy()), window.getFrame()));
                })
                .collect(toImmutableList()));
    }

    static WindowFrame mapBounds(WindowFrame frame, UnaryOperator<Expression> mapper)
    {
        UnaryOperator<FrameBound> bounds = bound -> bound.getValue().map(value -> new FrameBound(NOWHERE, bound.getType(), mapper.apply(value))).orElse(bound);
        return new WindowFrame(
                NOWHERE,
                frame.getType(),
                bounds.apply(frame.getStart()),
                frame.getEnd().map(bounds),
                frame.getMeasures(),
                frame.getAfterMatchSkipTo(),
                frame.getPatternSearchMode(),
                frame.getPattern(),
                frame.getSubsets(),
                frame.getVariableDefinitions());
    }
}
