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
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Streams;
import io.openivm.rules.analysis.Clock;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.InlineFunctions;
import io.openivm.rules.tree.NotIncrementalException;
import io.openivm.rules.tree.Plan;
import io.trino.sql.QueryUtil;
import io.trino.sql.tree.DereferenceExpression;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.FunctionCall;
import io.trino.sql.tree.Identifier;
import io.trino.sql.tree.Node;
import io.trino.sql.tree.PatternRecognitionRelation;
import io.trino.sql.tree.QueryBody;
import io.trino.sql.tree.Relation;
import io.trino.sql.tree.StringLiteral;
import io.trino.sql.tree.SubqueryExpression;
import io.trino.sql.tree.TableSubquery;
import io.trino.sql.tree.WindowOperation;
import io.trino.sql.tree.WindowSpecification;
import io.trino.sql.util.AstUtils;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.openivm.rules.tree.Plans.append;
import static io.openivm.rules.tree.Plans.assign;
import static io.openivm.rules.tree.Plans.concat;
import static io.openivm.rules.tree.Plans.copiesOf;
import static io.openivm.rules.tree.Plans.refs;
import static io.openivm.rules.tree.Plans.rename;
import static io.openivm.rules.tree.Plans.select;
import static io.openivm.rules.tree.Sql.NOWHERE;
import static io.openivm.rules.tree.Sql.argumentsOf;
import static io.openivm.rules.tree.Sql.call;
import static io.openivm.rules.tree.Sql.over;
import static io.openivm.rules.tree.Sql.sortItems;
import static io.openivm.rules.tree.Sql.string;
import static io.openivm.rules.tree.Sql.windowOf;
import static java.util.Locale.ENGLISH;

/**
 * Binds row patterns, in {@code MATCH_RECOGNIZE} and in windows. A pattern keeps the names that the user wrote, because pattern variables qualify them.
 */
final class PatternBinder
{
    private static final String MEASURE = "$measure";

    private PatternBinder() {}

    static BoundRelation bind(RelationBinder binder, PatternRecognitionRelation written, Scope scope)
    {
        BoundRelation input = binder.bind(written.getInput(), scope);
        Set<String> mentioned = namesIn(binder, written.getChildren().stream().filter(child -> !(child instanceof Relation)).collect(toImmutableList()));

        List<NamedColumn> fields = input.fields();
        if (written.getRowsPerMatch().orElse(PatternRecognitionRelation.RowsPerMatch.ONE) == PatternRecognitionRelation.RowsPerMatch.ONE) {
            List<NamedColumn> read = fields.stream().filter(field -> field.lowerCaseName().filter(mentioned::contains).isPresent()).collect(toImmutableList());
            fields = read.isEmpty() ? fields.subList(0, 1) : read;
        }
        List<String> names = Streams.mapWithIndex(fields.stream(), (field, index) -> field.name().orElse("$unnamed" + index)).collect(toImmutableList());
        List<Column> columns = fields.stream().map(NamedColumn::column).collect(toImmutableList());

        Function<Expression, NamedColumn> lookup = key -> Scope.get(input.fields(), Syntax.asName(key).orElseThrow());
        UnaryOperator<Expression> unqualified = key -> new Identifier(lookup.apply(key).name().orElseThrow(), true);
        PatternRecognitionRelation clause = new PatternRecognitionRelation(
                NOWHERE,
                TypeResolver.nullRow(names, columns),
                written.getPartitionBy().stream().map(unqualified).collect(toImmutableList()),
                Syntax.mapKeys(written.getOrderBy(), unqualified),
                written.getMeasures(),
                written.getRowsPerMatch(),
                written.getAfterMatchSkipTo(),
                written.getPatternSearchMode(),
                written.getPattern(),
                written.getSubsets(),
                written.getVariableDefinitions());
        List<NamedColumn> outputs = binder.types().describeOutputs(clause);
        List<Column> partition = written.getPartitionBy().stream().map(lookup).map(NamedColumn::column).collect(toImmutableList());
        List<Column> outputColumns = outputs.stream().map(NamedColumn::column).collect(toImmutableList());
        return new BoundRelation(new Plan.MatchRecognize(select(input.plan(), columns), clause, names, partition, outputColumns), outputs);
    }

    /**
     * A measure of a window's pattern, in the form of the other window functions.
     */
    static FunctionCall asCall(Identifier measure, WindowSpecification window)
    {
        return over(call(MEASURE, string(measure.getCanonicalValue())), window.getPartitionBy(), sortItems(window.getOrderBy()), window.getFrame());
    }

    /**
     * Adds a function over a window with a pattern to the plan, as a column.
     *
     * @param function its operands are columns of the plan
     */
    static Column window(PlanBuilder builder, FunctionCall function)
    {
        if (Clock.isReadBy(function) || InlineFunctions.areCalledBy(function)) {
            throw notSelfContained();
        }
        WindowSpecification window = windowOf(function);
        List<Column> outputs = builder.plan().outputs();
        List<Column> partition = outputs.stream().filter(column -> window.getPartitionBy().contains(column.ref())).collect(toImmutableList());
        List<Column> passed = ImmutableSet.copyOf(concat(partition, outputs)).asList();
        List<Expression> passedNames = IntStream.range(0, passed.size())
                .<Expression>mapToObj(index -> new Identifier("$column" + index, true))
                .collect(toImmutableList());

        Map<String, Column> fields = new LinkedHashMap<>();
        Streams.forEachPair(passedNames.stream(), passed.stream(), (name, column) -> fields.put(((Identifier) name).getValue(), column));
        Set<String> mentioned = namesIn(builder.binder(), window.getFrame().orElseThrow().getChildren());
        for (NamedColumn field : builder.scope().levels().getFirst().fields()) {
            field.lowerCaseName()
                    .filter(name -> mentioned.contains(name) && outputs.contains(field.column()))
                    .ifPresent(name -> fields.put(name, field.column()));
        }
        List<String> names = ImmutableList.copyOf(fields.keySet());
        List<Column> columns = ImmutableList.copyOf(fields.values());

        FunctionCall renamed = (FunctionCall) Expressions.substitute(function, assign(passed, passedNames));
        Expression value = function.getName().getSuffix().equals(MEASURE)
                ? new WindowOperation(NOWHERE, new Identifier(((StringLiteral) argumentsOf(function).getFirst()).getValue(), true), windowOf(renamed))
                : renamed;
        QueryBody clause = QueryUtil.simpleQuery(QueryUtil.selectList(append(passedNames, value)), TypeResolver.nullRow(names, columns)).getQueryBody();
        List<NamedColumn> described = builder.binder().types().describeOutputs(new TableSubquery(NOWHERE, QueryUtil.query(clause)));
        Column result = Column.create("pattern", described.getLast().column().type());

        List<Column> copies = concat(passed, copiesOf(columns.subList(passed.size(), columns.size())));
        Plan input = new Plan.Project(builder.plan(), assign(copies, refs(columns)));
        Plan match = new Plan.MatchRecognize(input, clause, names, partition, append(copiesOf(passed), result));
        builder.setPlan(rename(match, append(passed, result)));
        return result;
    }

    // The names that may be those of columns
    private static Set<String> namesIn(RelationBinder binder, List<? extends Node> pattern)
    {
        List<Node> nodes = pattern.stream().flatMap(AstUtils::preOrder).collect(toImmutableList());
        for (Node node : nodes) {
            boolean isDeclared = node instanceof FunctionCall call && binder.declaredFunctions().declares(call.getName());
            if (node instanceof SubqueryExpression || Volatility.isClock(node) || isDeclared) {
                throw notSelfContained();
            }
            Volatility.check(node, binder::function);
        }
        return nodes.stream().flatMap(PatternBinder::namesIn).collect(toImmutableSet());
    }

    private static NotIncrementalException notSelfContained()
    {
        return new NotIncrementalException("A row pattern has a subquery, an inline function or the clock in it; compute the value in its input instead");
    }

    private static Stream<String> namesIn(Node node)
    {
        Stream<Identifier> names = switch (node) {
            case Identifier identifier -> Stream.of(identifier);
            case DereferenceExpression dereference -> dereference.getField().stream();
            case FunctionCall function -> function.getName().getOriginalParts().stream();
            default -> Stream.empty();
        };
        return names.map(name -> name.getValue().toLowerCase(ENGLISH));
    }
}
