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
import io.openivm.rules.derive.Derivation;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.FrameBound;
import io.trino.sql.tree.FunctionCall;
import io.trino.sql.tree.SortItem;
import io.trino.sql.tree.WindowFrame;
import io.trino.sql.tree.WindowSpecification;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.tree.Plans.identities;
import static io.openivm.rules.tree.Sql.argumentsOf;
import static io.openivm.rules.tree.Sql.bigint;
import static io.openivm.rules.tree.Sql.call;
import static io.openivm.rules.tree.Sql.ifElse;
import static io.openivm.rules.tree.Sql.isNull;
import static io.openivm.rules.tree.Sql.minus;
import static io.openivm.rules.tree.Sql.number;
import static io.openivm.rules.tree.Sql.over;
import static io.openivm.rules.tree.Sql.plus;
import static io.openivm.rules.tree.Sql.sortItems;
import static io.openivm.rules.tree.Sql.windowOf;

/**
 * Functions of all rows up to the current one, such as a running sum or a rank. They continue from the last stored row before
 * a partition's first change, which enters the window with its total in place of its own value:
 * <pre>
 * f(rows up to r) = f(total of the kept rows, later rows up to r)
 * </pre>
 * A total takes in all rows that tie with its own, so it does not depend on their order.
 */
final class RunningWindowRule
        implements StageRule
{
    // Going over this many rows again costs less than singling out the last
    private static final long SHORT_PARTITION_ROWS = 16;
    private static final Set<String> RANKINGS = ImmutableSet.of("row_number", "rank", "dense_rank");
    private static final Set<String> COUNTS = ImmutableSet.of("count", "count_if");
    private static final Set<String> OF_THEIR_OWN_RESULTS = ImmutableSet.of("sum", "min", "max", "bool_and", "bool_or", "every");

    private final Plan.Window window;
    private final List<SortItem> order;
    // For each function, the one that holds its total
    private final Map<Column, Column> totals = new HashMap<>();

    RunningWindowRule(Plan.Window operator)
    {
        this.order = orderOf(operator.expressions().getFirst());
        Map<Expression, Column> byCall = new HashMap<>();
        operator.functions().forEach(function -> byCall.putIfAbsent(function.expression(), function.column()));
        List<Assignment> functions = new ArrayList<>(operator.functions());
        for (int index = 0; index < functions.size(); index++) {
            Column column = functions.get(index).column();
            totals.put(column, byCall.computeIfAbsent(totalOf((FunctionCall) functions.get(index).expression()), total -> {
                functions.add(Assignment.of("total", column.type(), total));
                return functions.getLast().column();
            }));
        }
        this.window = new Plan.Window(operator.input(), operator.partition(), ImmutableList.copyOf(functions));
    }

    static boolean appliesTo(Plan.Window window)
    {
        if (!window.functions().stream().allMatch(RunningWindowRule::isRunning)) {
            return false;
        }
        List<SortItem> order = orderOf(window.expressions().getFirst());
        return !order.isEmpty()
                && window.expressions().stream().allMatch(function -> orderOf(function).equals(order))
                && window.input().outputs().stream()
                .anyMatch(column -> column.ref().equals(order.getFirst().getSortKey()) && WindowHistory.comparesAsItSorts(column.type()));
    }

    @Override
    public String name()
    {
        return "continue from the last unchanged row";
    }

    @Override
    public Plan definition()
    {
        return window;
    }

    @Override
    public List<Column> retained()
    {
        Set<String> read = Expressions.references(window.expressions());
        return window.outputs().stream().filter(column -> read.contains(column.name()) || totals.containsValue(column)).collect(toImmutableList());
    }

    @Override
    public List<Column> keys(Layout layout)
    {
        return window.partition();
    }

    @Override
    public Optional<Plan> writes(Derivation derivation, Layout layout)
    {
        boolean isShort = !window.partition().isEmpty()
                && derivation.estimates().rowsPerKey(window.input(), window.partition()).filter(rows -> rows <= SHORT_PARTITION_ROWS).isPresent();
        Optional<WindowHistory> history = Optional.of(new WindowHistory(order, Plan.TopN.Ranking.ROW_NUMBER, 1, this::continued)).filter(_ -> !isShort);
        return OwnRows.of(window, layout).orElseThrow().writes(derivation, history);
    }

    private Plan continued(Plan.Window rows, Expression isKept, Function<Column, Expression> stored)
    {
        List<Assignment> functions = new ArrayList<>();
        List<Assignment> results = new ArrayList<>(identities(rows.input().outputs()));
        for (Assignment function : rows.functions()) {
            FunctionCall call = (FunctionCall) function.expression();
            Expression total = stored.apply(totals.get(function.column()));
            Column column = function.column().copy();
            if (RANKINGS.contains(nameOf(call))) {
                // The kept row ranks first, and stands for so many more
                Expression others = ifElse(isKept, minus(total, number(1)), bigint(0));
                Assignment skipped = Assignment.of("skipped", SqlType.BIGINT, inWindowOf(call, call("max", others)));
                functions.addAll(ImmutableList.of(new Assignment(column, call), skipped));
                results.add(new Assignment(function.column(), plus(column.ref(), skipped.column().ref())));
            }
            else {
                FunctionCall aggregate = call(COUNTS.contains(nameOf(call)) ? "sum" : nameOf(call), ifElse(isKept, total, contribution(call)));
                WindowSpecification specification = windowOf(call);
                functions.add(new Assignment(column, over(aggregate, specification.getPartitionBy(), order, specification.getFrame())));
                results.add(new Assignment(function.column(), column.ref()));
            }
        }
        return new Plan.Project(new Plan.Window(rows.input(), rows.partition(), functions), results);
    }

    private static Expression contribution(FunctionCall call)
    {
        Optional<Expression> argument = argumentsOf(call).stream().findFirst();
        return switch (nameOf(call)) {
            case "count" -> argument.map(value -> ifElse(isNull(value), bigint(0), bigint(1))).orElse(bigint(1));
            case "count_if" -> ifElse(argument.orElseThrow(), bigint(1), bigint(0));
            default -> argument.orElseThrow();
        };
    }

    private static Expression totalOf(FunctionCall call)
    {
        return switch (nameOf(call)) {
            case "row_number", "rank" -> inWindowOf(call, call("count"));
            case "dense_rank" -> call;
            default -> windowOf(call).getFrame().filter(frame -> frame.getType() == WindowFrame.Type.ROWS).isPresent() ? inWindowOf(call, call) : call;
        };
    }

    // With the default frame, which ends after the row's ties
    private static FunctionCall inWindowOf(FunctionCall function, FunctionCall call)
    {
        return over(call, windowOf(function).getPartitionBy(), orderOf(function), Optional.empty());
    }

    private static boolean isRunning(Assignment function)
    {
        if (!(function.expression() instanceof FunctionCall call) || call.isDistinct() || call.getOrderBy().isPresent() || call.getFilter().isPresent()) {
            return false;
        }
        String name = nameOf(call);
        // A sum of reals is kept as a double until its end
        boolean isExact = !name.equals("sum") || function.column().type().isOneOf("bigint", "decimal", "double");
        boolean isAggregate = (COUNTS.contains(name) || OF_THEIR_OWN_RESULTS.contains(name)) && call.getArguments().size() <= 1 && isExact;
        return RANKINGS.contains(name) || (isAggregate && windowOf(call).getFrame().map(RunningWindowRule::runsFromTheStart).orElse(true));
    }

    private static boolean runsFromTheStart(WindowFrame frame)
    {
        return frame.getStart().getType() == FrameBound.Type.UNBOUNDED_PRECEDING
                && frame.getEnd().map(end -> end.getType() == FrameBound.Type.CURRENT_ROW).orElse(true);
    }

    private static List<SortItem> orderOf(Expression function)
    {
        return sortItems(windowOf((FunctionCall) function).getOrderBy());
    }

    private static String nameOf(FunctionCall call)
    {
        return call.getName().toString();
    }
}
