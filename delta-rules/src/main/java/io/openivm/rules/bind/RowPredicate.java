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

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import io.openivm.rules.analysis.Clock;
import io.openivm.rules.spi.BindingException;
import io.openivm.rules.spi.FunctionTraits;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.Sql;
import io.trino.sql.parser.ParsingException;
import io.trino.sql.parser.SqlParser;
import io.trino.sql.tree.CurrentTimestamp;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.FunctionCall;
import io.trino.sql.tree.Identifier;
import io.trino.sql.tree.LambdaExpression;
import io.trino.sql.tree.Parameter;
import io.trino.sql.tree.QualifiedName;
import io.trino.sql.tree.Query;
import io.trino.sql.util.AstUtils;

import java.time.ZonedDateTime;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Locale.ENGLISH;
import static java.util.Objects.requireNonNull;

/**
 * A condition on one row of a view, which names the view's columns as its user does.
 */
public record RowPredicate(Expression expression)
{
    private static final SqlParser PARSER = new SqlParser();

    public RowPredicate
    {
        requireNonNull(expression, "expression is null");
    }

    /**
     * @throws BindingException unless the text is one expression that reads no table
     */
    public static RowPredicate parse(String text)
    {
        Expression parsed;
        try {
            parsed = PARSER.createExpression(text);
        }
        catch (ParsingException e) {
            throw new BindingException(e.getMessage());
        }
        if (AstUtils.preOrder(parsed).anyMatch(node -> node instanceof Query || node instanceof Parameter)) {
            throw new BindingException("It may read only the view's columns, and have no subquery or parameter");
        }
        Expression now = new CurrentTimestamp(Sql.NOWHERE, Optional.empty());
        return new RowPredicate(Expressions.replace(parsed, node -> Optional.of(now).filter(_ -> Volatility.isNow(node))));
    }

    public RowPredicate at(ZonedDateTime time)
    {
        return new RowPredicate(Clock.at(expression, () -> time));
    }

    /**
     * Holds where this one does and the other does not.
     */
    public RowPredicate except(RowPredicate other)
    {
        return new RowPredicate(Sql.and(expression, Sql.not(Sql.coalesce(other.expression(), Sql.FALSE))));
    }

    public Set<QualifiedName> functions()
    {
        return AstUtils.preOrder(expression)
                .filter(FunctionCall.class::isInstance)
                .map(call -> ((FunctionCall) call).getName())
                .collect(toImmutableSet());
    }

    /**
     * @throws BindingException if the same row can get another answer at the same time
     */
    public void checkRepeatable(Function<QualifiedName, FunctionTraits> functions)
    {
        AstUtils.preOrder(expression).flatMap(node -> Volatility.reason(node, functions).stream()).findFirst().ifPresent(reason -> {
            throw new BindingException(reason);
        });
    }

    /**
     * @param columns by their names in the view
     * @throws BindingException if it names another
     */
    public Expression over(Map<String, Column> columns)
    {
        return bind(expression, columns, ImmutableSet.of());
    }

    private static Expression bind(Expression expression, Map<String, Column> columns, Set<String> arguments)
    {
        return Expressions.replace(expression, node -> switch (node) {
            case LambdaExpression lambda -> {
                Set<String> own = lambda.getArguments().stream().map(argument -> nameOf(argument.getName())).collect(toImmutableSet());
                yield Optional.of(new LambdaExpression(Sql.NOWHERE, lambda.getArguments(), bind(lambda.getBody(), columns, Sets.union(arguments, own))));
            }
            case Identifier name when !arguments.contains(nameOf(name)) -> {
                if (!columns.containsKey(nameOf(name))) {
                    throw new BindingException("The view has no column '%s'. Its columns are %s".formatted(name.getValue(), columns.keySet()));
                }
                yield Optional.of(columns.get(nameOf(name)).ref());
            }
            default -> Optional.empty();
        });
    }

    private static String nameOf(Identifier identifier)
    {
        return identifier.getValue().toLowerCase(ENGLISH);
    }
}
