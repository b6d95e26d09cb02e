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
package io.openivm.rules.planner;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Sets;
import com.google.common.collect.Streams;
import io.openivm.rules.print.Names;
import io.openivm.rules.spi.Input;
import io.openivm.rules.stage.Operators;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.Plan;
import io.trino.sql.ExpressionFormatter;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.Identifier;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

import static io.openivm.rules.tree.Plans.refs;
import static io.openivm.rules.tree.Sql.and;
import static io.openivm.rules.tree.Sql.over;
import static java.util.stream.Collectors.joining;

/**
 * Plans as indented trees, a node to a line. A column has the same name in all trees of one printer.
 */
final class TreePrinter
{
    private final StringBuilder text = new StringBuilder();
    private final Names names = new Names(ImmutableList.of());
    private final Map<String, String> columnNames = new HashMap<>();
    private final Set<Plan> printed = Sets.newIdentityHashSet();

    static String nameOf(Input input)
    {
        return switch (input) {
            case Input.Source source -> source.name() + source.ref().map(ref -> "@" + ref).orElse("");
            case Input.External external -> external.name().toString();
            case Input.State state -> state.stage();
        };
    }

    void line(int depth, String line)
    {
        text.repeat("    ", depth).append(line.stripTrailing()).append('\n');
    }

    void output(int depth, List<Assignment> values, List<String> fields)
    {
        Stream<String> outputs = Streams.zip(fields.stream(), values.stream(), (field, value) -> named(field, expression(value.expression())));
        line(depth, "output " + outputs.collect(joining(", ")));
    }

    void tree(int depth, Plan plan)
    {
        if (plan instanceof Plan.Shared && !printed.add(plan)) {
            line(depth, Operators.name(plan) + ", as above");
            return;
        }
        line(depth, Operators.name(plan) + " " + details(plan));
        plan.children().forEach(child -> tree(depth + 1, child));
    }

    @Override
    public String toString()
    {
        return text.toString();
    }

    private String details(Plan plan)
    {
        return switch (plan) {
            case Plan.Scan scan -> nameOf(scan.input()) + ": " + list(scan.outputs(), column -> named(column(column), scan.fields().get(column)));
            case Plan.Values values -> "%s rows of %s".formatted(values.rows().size(), columns(values.outputs()));
            case Plan.Project project -> assignments(project.assignments());
            case Plan.Filter filter -> expression(filter.predicate());
            case Plan.InnerJoin _, Plan.OuterJoin _ -> "on " + expression(and(plan.expressions()));
            case Plan.MarkJoin join -> "%s on %s".formatted(column(join.mark()), expression(and(join.conjuncts())));
            case Plan.Unnest unnest -> "%s of %s".formatted(columns(unnest.elements()), list(unnest.expressions(), this::expression));
            case Plan.UnionAll union -> columns(union.outputs());
            case Plan.Aggregate aggregate -> "by (%s) %s".formatted(columns(aggregate.keys()), assignments(aggregate.aggregates()));
            case Plan.Window window -> assignments(window.functions());
            case Plan.TopN topN -> "%s <= %s".formatted(
                    named(column(topN.rank()), expression(over(topN.ranking().function(), refs(topN.partition()), topN.order(), Optional.empty()))),
                    topN.count());
            case Plan.MatchRecognize match -> "by (%s) %s".formatted(columns(match.partition()), columns(match.outputs()));
            case Plan.Shared _ -> "";
        };
    }

    private String assignments(List<Assignment> assignments)
    {
        return list(assignments, assignment -> named(column(assignment.column()), expression(assignment.expression())));
    }

    private String columns(List<Column> columns)
    {
        return list(columns, this::column);
    }

    private String column(Column column)
    {
        return readable(column.name());
    }

    private String expression(Expression expression)
    {
        Expression readable = Expressions.replace(expression, node -> Expressions.asColumn(node).map(name -> new Identifier(readable(name), false)));
        return ExpressionFormatter.formatExpression(readable).replaceAll("\\s*\\n\\s*", " ");
    }

    private String readable(String column)
    {
        return columnNames.computeIfAbsent(column, _ -> names.unique(Column.hintOf(column).replaceFirst("^(?=\\d)", "_")));
    }

    private static String named(String name, String value)
    {
        return name.equals(value) ? name : name + " := " + value;
    }

    private static <T> String list(List<T> elements, Function<T, String> text)
    {
        return elements.stream().map(text).collect(joining(", "));
    }
}
