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
package io.openivm.rules.tree;

import com.google.common.collect.ImmutableList;
import io.trino.sql.tree.DataType;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.ExpressionRewriter;
import io.trino.sql.tree.ExpressionTreeRewriter;
import io.trino.sql.tree.FunctionCall;
import io.trino.sql.tree.Identifier;
import io.trino.sql.tree.LogicalExpression;
import io.trino.sql.tree.WindowFrame;
import io.trino.sql.tree.WindowSpecification;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static io.openivm.rules.tree.Sql.over;
import static io.openivm.rules.tree.Sql.sortItems;
import static io.openivm.rules.tree.Sql.windowOf;

/**
 * Inspects and rewrites scalar expressions.
 */
public final class Expressions
{
    private Expressions() {}

    public static List<Expression> conjuncts(Expression predicate)
    {
        return terms(predicate, LogicalExpression.Operator.AND).stream()
                .filter(term -> !term.equals(Sql.TRUE))
                .collect(toImmutableList());
    }

    public static List<Expression> disjuncts(Expression predicate)
    {
        return terms(predicate, LogicalExpression.Operator.OR);
    }

    private static List<Expression> terms(Expression predicate, LogicalExpression.Operator operator)
    {
        if (predicate instanceof LogicalExpression logical && logical.getOperator() == operator) {
            return logical.getTerms().stream().flatMap(term -> terms(term, operator).stream()).collect(toImmutableList());
        }
        return ImmutableList.of(predicate);
    }

    /**
     * The name of the column, if the expression is just a reference to one.
     */
    public static Optional<String> asColumn(Expression expression)
    {
        if (expression instanceof Identifier identifier && Column.isColumnName(identifier.getValue())) {
            return Optional.of(identifier.getValue());
        }
        return Optional.empty();
    }

    /**
     * The names of the columns that the expressions read.
     */
    public static Set<String> references(Collection<Expression> expressions)
    {
        Set<String> names = new LinkedHashSet<>();
        for (Expression expression : expressions) {
            replace(expression, node -> {
                asColumn(node).ifPresent(names::add);
                return Optional.empty();
            });
        }
        return names;
    }

    public static Set<String> references(Expression expression)
    {
        return references(ImmutableList.of(expression));
    }

    public static Expression substitute(Expression expression, Map<String, Expression> replacements)
    {
        return replace(expression, node -> asColumn(node).map(replacements::get));
    }

    public static Expression substitute(Expression expression, List<Assignment> replacements)
    {
        return substitute(expression, byName(replacements));
    }

    public static List<Expression> substitute(List<Expression> expressions, List<Assignment> replacements)
    {
        Map<String, Expression> byName = byName(replacements);
        return expressions.stream().map(expression -> substitute(expression, byName)).collect(toImmutableList());
    }

    public static Map<String, Expression> byName(List<Assignment> assignments)
    {
        return assignments.stream().collect(toImmutableMap(assignment -> assignment.column().name(), Assignment::expression));
    }

    /**
     * The value, coerced to the type that it has in common with another expression over these columns, which it does not read.
     */
    public static Expression inCommonType(Expression value, Expression other, List<Column> columns)
    {
        Set<String> read = references(other);
        List<Assignment> nulls = Plans.nulls(columns.stream().filter(column -> read.contains(column.name())).collect(toImmutableList()));
        return Sql.coalesce(value, Sql.onlyIf(Sql.FALSE, substitute(other, nulls)));
    }

    /**
     * Replaces the outermost subexpressions for which the function has a replacement. A row pattern stays as it is.
     */
    public static Expression replace(Expression expression, Function<Expression, Optional<Expression>> replacement)
    {
        return ExpressionTreeRewriter.rewriteWith(new ExpressionRewriter<Void>()
        {
            private final List<Expression> jsonOperands = new ArrayList<>();

            @Override
            protected Expression rewriteExpression(Expression node, Void context, ExpressionTreeRewriter<Void> treeRewriter)
            {
                // The names within a type are not references to anything
                if (node instanceof DataType) {
                    return node;
                }
                Optional<Expression> replaced = replacement.apply(node);
                if (replaced.isPresent()) {
                    boolean isJsonOperand = jsonOperands.stream().anyMatch(operand -> operand == node);
                    return isJsonOperand ? JsonOperands.inPlaceOf(node, replaced.get()) : replaced.get();
                }
                jsonOperands.addAll(JsonOperands.of(node));
                Optional<WindowFrame> pattern = patternFrame(node);
                if (pattern.isEmpty()) {
                    return null;
                }
                return withFrame(treeRewriter.defaultRewrite(withFrame((FunctionCall) node, Optional.empty()), context), pattern);
            }
        }, expression);
    }

    /**
     * The frame of a window function, if it has a row pattern.
     */
    public static Optional<WindowFrame> patternFrame(Expression expression)
    {
        if (expression instanceof FunctionCall call && call.getWindow().orElse(null) instanceof WindowSpecification window) {
            return window.getFrame().filter(frame -> frame.getPattern().isPresent());
        }
        return Optional.empty();
    }

    private static FunctionCall withFrame(FunctionCall call, Optional<WindowFrame> frame)
    {
        WindowSpecification window = windowOf(call);
        return over(call, window.getPartitionBy(), sortItems(window.getOrderBy()), frame);
    }
}
