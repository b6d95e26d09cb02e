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
import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import io.openivm.rules.decorrelate.ExpressionTypes;
import io.openivm.rules.spi.Catalog;
import io.openivm.rules.spi.Field;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.InlineFunctions;
import io.openivm.rules.tree.Sql;
import io.trino.sql.ExpressionFormatter;
import io.trino.sql.QueryUtil;
import io.trino.sql.tree.AllColumns;
import io.trino.sql.tree.BooleanLiteral;
import io.trino.sql.tree.CoalesceExpression;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.FunctionCall;
import io.trino.sql.tree.Identifier;
import io.trino.sql.tree.LogicalExpression;
import io.trino.sql.tree.LongLiteral;
import io.trino.sql.tree.NotExpression;
import io.trino.sql.tree.NullLiteral;
import io.trino.sql.tree.Predicated;
import io.trino.sql.tree.Query;
import io.trino.sql.tree.Relation;
import io.trino.sql.tree.Select;
import io.trino.sql.tree.SelectItem;
import io.trino.sql.tree.SingleColumn;
import io.trino.sql.tree.TableSubquery;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.openivm.rules.tree.Plans.concat;
import static io.openivm.rules.tree.Plans.refs;
import static io.openivm.rules.tree.Plans.zip;
import static io.openivm.rules.tree.Sql.NOWHERE;
import static io.openivm.rules.tree.Sql.TRUE;
import static io.openivm.rules.tree.Sql.nullOf;
import static java.util.Objects.requireNonNull;

/**
 * Has the engine work out types, by describing a query over typed NULLs. Each question is a round trip, so none is asked twice.
 */
final class TypeResolver
        implements ExpressionTypes
{
    private static final Set<String> COUNTING_FUNCTIONS = ImmutableSet.of("count", "row_number", "rank", "dense_rank");

    private final Catalog catalog;
    private final Map<String, Column> columns = new HashMap<>();
    private final Map<String, SqlType> answers = new HashMap<>();

    TypeResolver(Catalog catalog)
    {
        this.catalog = requireNonNull(catalog, "catalog is null");
    }

    /**
     * Makes a column known to the subqueries that read it.
     */
    void declare(Column column)
    {
        columns.put(column.name(), column);
    }

    @Override
    public List<SqlType> typesOf(List<Expression> expressions, List<Column> inputs)
    {
        inputs.forEach(this::declare);
        Map<String, Expression> questions = new LinkedHashMap<>();
        for (Expression expression : expressions) {
            if (obviousType(expression).isEmpty()) {
                questions.put(shapeOf(expression), expression);
            }
        }
        questions.keySet().removeIf(answers::containsKey);
        if (!questions.isEmpty()) {
            List<Column> read = Expressions.references(questions.values()).stream().map(this::column).collect(toImmutableList());
            List<SelectItem> items = questions.values().stream()
                    .<SelectItem>map(expression -> new SingleColumn(NOWHERE, InlineFunctions.plain(expression), Optional.empty()))
                    .collect(toImmutableList());
            List<String> names = read.stream().map(Column::name).collect(toImmutableList());
            Query query = query(items, Optional.of(nullRow(names, read)));
            List<Field> fields = catalog.describe(InlineFunctions.declaring(InlineFunctions.declarationsFor(questions.values()), query));
            Streams.forEachPair(questions.keySet().stream(), fields.stream(), (shape, field) -> answers.put(shape, field.type()));
        }
        return expressions.stream()
                .map(expression -> obviousType(expression).orElseGet(() -> answers.get(shapeOf(expression))))
                .collect(toImmutableList());
    }

    SqlType typeOf(Expression expression, List<Column> inputs)
    {
        return typesOf(ImmutableList.of(expression), inputs).getFirst();
    }

    /**
     * For each position, the type that both columns are coerced to.
     */
    List<SqlType> commonTypes(List<Column> first, List<Column> second)
    {
        return typesOf(zip(refs(first), refs(second), Sql::coalesce), concat(first, second));
    }

    List<Field> describe(Relation relation)
    {
        return catalog.describe(query(ImmutableList.of(new AllColumns(NOWHERE)), Optional.of(relation)));
    }

    /**
     * A new column for each output of the relation.
     */
    List<NamedColumn> describeOutputs(Relation relation)
    {
        return describe(relation).stream()
                .map(field -> NamedColumn.unqualified(Optional.of(field.name()), Column.create(field.name(), field.type())))
                .collect(toImmutableList());
    }

    /**
     * A relation with the types of the columns, under the given names.
     */
    static Relation nullRow(List<String> names, List<Column> columns)
    {
        List<SelectItem> items = Streams.<String, Column, SelectItem>zip(
                        names.stream(),
                        columns.stream(),
                        (name, column) -> new SingleColumn(NOWHERE, nullOf(column.type()), Optional.of(new Identifier(name, true))))
                .collect(toImmutableList());
        SelectItem unit = new SingleColumn(NOWHERE, TRUE, Optional.empty());
        return new TableSubquery(NOWHERE, query(items.isEmpty() ? ImmutableList.of(unit) : items, Optional.empty()));
    }

    Optional<SqlType> obviousType(Expression expression)
    {
        return switch (expression) {
            case Identifier identifier -> Optional.of(column(identifier.getValue()).type());
            case BooleanLiteral _, Predicated _, LogicalExpression _, NotExpression _ -> Optional.of(SqlType.BOOLEAN);
            case NullLiteral _ -> Optional.of(SqlType.UNKNOWN);
            case LongLiteral literal -> Optional.of(literal.getParsedValue() == (int) literal.getParsedValue() ? SqlType.INTEGER : SqlType.BIGINT);
            case FunctionCall function when COUNTING_FUNCTIONS.contains(function.getName().toString()) -> Optional.of(SqlType.BIGINT);
            case CoalesceExpression coalesce -> {
                Set<Optional<SqlType>> operands = coalesce.getOperands().stream().map(this::obviousType).collect(toImmutableSet());
                yield operands.size() == 1 ? Iterables.getOnlyElement(operands) : Optional.empty();
            }
            default -> Optional.empty();
        };
    }

    /**
     * The same text for expressions that differ only in which columns of a type they read.
     */
    private String shapeOf(Expression expression)
    {
        return ExpressionFormatter.formatExpression(Expressions.replace(expression, node -> Expressions.asColumn(node)
                .map(name -> new Identifier("#" + column(name).type(), true))));
    }

    private Column column(String name)
    {
        return requireNonNull(columns.get(name), () -> "column is not declared: " + name);
    }

    private static Query query(List<SelectItem> items, Optional<Relation> from)
    {
        Select select = new Select(NOWHERE, false, items);
        return from.map(relation -> QueryUtil.simpleQuery(select, relation)).orElseGet(() -> QueryUtil.simpleQuery(select));
    }
}
