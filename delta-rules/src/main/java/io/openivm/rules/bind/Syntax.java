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
import io.openivm.rules.spi.BindingException;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.spi.TableName;
import io.openivm.rules.spi.ViewQuery;
import io.openivm.rules.tree.Expressions;
import io.trino.sql.parser.SqlParser;
import io.trino.sql.tree.DereferenceExpression;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.Identifier;
import io.trino.sql.tree.LongLiteral;
import io.trino.sql.tree.OrderBy;
import io.trino.sql.tree.QualifiedName;
import io.trino.sql.tree.Query;
import io.trino.sql.tree.Row;
import io.trino.sql.tree.RowDataType;
import io.trino.sql.tree.SortItem;
import io.trino.sql.tree.SubqueryExpression;
import io.trino.sql.tree.SubscriptExpression;
import io.trino.sql.util.AstUtils;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.tree.Plans.append;
import static io.openivm.rules.tree.Sql.NOWHERE;
import static io.openivm.rules.tree.Sql.number;

/**
 * Reads the text of views.
 */
public final class Syntax
{
    private static final SqlParser PARSER = new SqlParser();

    private Syntax() {}

    public static Query parse(ViewQuery view)
    {
        if (PARSER.createStatement(view.sql()) instanceof Query query) {
            return query;
        }
        throw new BindingException("The text of a view is not a query: " + view.sql());
    }

    static TableName qualify(QualifiedName name, ViewQuery view)
    {
        List<String> parts = name.getParts().reversed();
        Optional<String> schema = parts.size() > 1 ? Optional.of(parts.get(1)) : view.schema();
        Optional<String> catalog = parts.size() > 2 ? Optional.of(parts.get(2)) : view.catalog();
        if (schema.isEmpty() || catalog.isEmpty()) {
            throw new BindingException("Table '%s' needs a catalog and a schema, because the view has no default ones".formatted(name));
        }
        return new TableName(catalog.get(), schema.get(), parts.getFirst());
    }

    /**
     * The name that the expression spells, if it is a chain of identifiers.
     */
    static Optional<QualifiedName> asName(Expression expression)
    {
        return switch (expression) {
            case Identifier identifier -> Optional.of(QualifiedName.of(ImmutableList.of(identifier)));
            case DereferenceExpression dereference when dereference.getField().isPresent() -> asName(dereference.getBase())
                    .map(base -> QualifiedName.of(append(base.getOriginalParts(), dereference.getField().orElseThrow())));
            default -> Optional.empty();
        };
    }

    static List<Expression> sortKeys(List<SortItem> items)
    {
        return items.stream().map(SortItem::getSortKey).collect(toImmutableList());
    }

    static SortItem withKey(SortItem item, Expression key)
    {
        return new SortItem(NOWHERE, key, item.getOrdering(), item.getNullOrdering());
    }

    static Optional<OrderBy> mapKeys(Optional<OrderBy> orderBy, UnaryOperator<Expression> mapper)
    {
        return orderBy.map(order -> new OrderBy(NOWHERE, order.getSortItems().stream()
                .map(item -> withKey(item, mapper.apply(item.getSortKey())))
                .collect(toImmutableList())));
    }

    /**
     * The outermost subexpressions that pass the test, outside subqueries.
     */
    static List<Expression> find(List<Expression> expressions, Predicate<Expression> test)
    {
        Set<Expression> found = new LinkedHashSet<>();
        for (Expression expression : expressions) {
            Expressions.replace(expression, node -> {
                if (!test.test(node)) {
                    return Optional.empty();
                }
                found.add(node);
                return Optional.of(node);
            });
        }
        return ImmutableList.copyOf(found);
    }

    static boolean hasSubquery(Expression expression)
    {
        return !find(ImmutableList.of(expression), SubqueryExpression.class::isInstance).isEmpty();
    }

    static boolean isConstant(Expression expression)
    {
        return Expressions.references(expression).isEmpty() && !hasSubquery(expression);
    }

    /**
     * Whether Trino takes the one for the other, as it does when they differ in the case of a type's or a field's name.
     */
    private static boolean equivalent(Expression first, Expression second)
    {
        return AstUtils.treeEqual(first, second, (left, right) -> {
            if (left instanceof Identifier leftName && right instanceof Identifier rightName) {
                return leftName.getCanonicalValue().equals(rightName.getCanonicalValue());
            }
            return left.shallowEquals(right) ? null : false;
        });
    }

    static Optional<Integer> indexOf(List<Expression> expressions, Expression wanted)
    {
        return IntStream.range(0, expressions.size())
                .filter(index -> expressions.get(index).getClass() == wanted.getClass() && equivalent(expressions.get(index), wanted))
                .boxed()
                .findFirst();
    }

    static <T> T atOrdinal(List<T> outputs, LongLiteral ordinal)
    {
        if (ordinal.getParsedValue() > outputs.size()) {
            throw new BindingException("Position %s is not in the select list".formatted(ordinal.getParsedValue()));
        }
        return outputs.get((int) ordinal.getParsedValue() - 1);
    }

    static Expression subscript(Expression base, int position)
    {
        return new SubscriptExpression(NOWHERE, base, number(position));
    }

    /**
     * The name of each field of a row type.
     */
    static List<Optional<String>> fieldNames(SqlType rowType)
    {
        return ((RowDataType) rowType.syntax()).getFields().stream()
                .map(field -> field.getName().map(Identifier::getValue))
                .collect(toImmutableList());
    }

    static List<Expression> fieldsOf(Expression row, SqlType rowType)
    {
        if (row instanceof Row constructor) {
            return constructor.getFields().stream().map(Row.Field::getExpression).collect(toImmutableList());
        }
        return IntStream.rangeClosed(1, fieldNames(rowType).size()).mapToObj(position -> subscript(row, position)).collect(toImmutableList());
    }
}
