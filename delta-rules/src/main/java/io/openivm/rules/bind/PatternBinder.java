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

import com.google.common.collect.Streams;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.NotIncrementalException;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.DereferenceExpression;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.FunctionCall;
import io.trino.sql.tree.Identifier;
import io.trino.sql.tree.Node;
import io.trino.sql.tree.PatternRecognitionRelation;
import io.trino.sql.tree.Relation;
import io.trino.sql.tree.SubqueryExpression;
import io.trino.sql.util.AstUtils;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.openivm.rules.tree.Plans.select;
import static io.openivm.rules.tree.Sql.NOWHERE;
import static java.util.Locale.ENGLISH;

/**
 * Binds {@code MATCH_RECOGNIZE}. The clause keeps the names that the user wrote, because pattern variables qualify them.
 */
final class PatternBinder
{
    private PatternBinder() {}

    static BoundRelation bind(RelationBinder binder, PatternRecognitionRelation written, Scope scope)
    {
        BoundRelation input = binder.bind(written.getInput(), scope);
        List<Node> nodes = written.getChildren().stream()
                .filter(child -> !(child instanceof Relation))
                .flatMap(AstUtils::preOrder)
                .collect(toImmutableList());
        for (Node node : nodes) {
            if (node instanceof SubqueryExpression || Volatility.isClock(node)) {
                throw new NotIncrementalException("MATCH_RECOGNIZE has a subquery or reads the clock; compute the value in its input instead");
            }
            Volatility.check(node, binder::function);
        }

        List<NamedColumn> fields = input.fields();
        if (written.getRowsPerMatch().orElse(PatternRecognitionRelation.RowsPerMatch.ONE) == PatternRecognitionRelation.RowsPerMatch.ONE) {
            Set<String> mentioned = nodes.stream().flatMap(PatternBinder::namesIn).collect(toImmutableSet());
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
        List<NamedColumn> outputs = binder.types().describe(clause).stream()
                .map(field -> NamedColumn.unqualified(Optional.of(field.name()), Column.create(field.name(), field.type())))
                .collect(toImmutableList());
        List<Column> partition = written.getPartitionBy().stream().map(lookup).map(NamedColumn::column).collect(toImmutableList());
        return new BoundRelation(
                new Plan.MatchRecognize(select(input.plan(), columns), clause, names, partition, outputs.stream().map(NamedColumn::column).collect(toImmutableList())),
                outputs);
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
