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
import io.trino.sql.parser.SqlParser;
import io.trino.sql.tree.Array;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.FunctionCall;
import io.trino.sql.tree.FunctionSpecification;
import io.trino.sql.tree.Node;
import io.trino.sql.tree.QualifiedName;
import io.trino.sql.tree.Query;
import io.trino.sql.tree.StringLiteral;
import io.trino.sql.util.AstUtils;

import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.tree.Sql.NOWHERE;
import static io.openivm.rules.tree.Sql.argumentsOf;
import static io.trino.sql.SqlFormatter.formatSql;

/**
 * Calls of the functions that a query declares by {@code WITH FUNCTION}. In a plan such a call carries the declarations with it,
 * as {@code "$inline"."call"(ARRAY['FUNCTION f ...'], f(x))}, so that any part of the plan can be printed, and is known by what they say.
 */
public final class InlineFunctions
{
    // Like a function of a catalog, it may raise an error that TRY does not catch
    public static final QualifiedName CALL = QualifiedName.of("$inline", "call");

    private static final SqlParser PARSER = new SqlParser();

    private InlineFunctions() {}

    /**
     * @param declarations all those of the query, since one may call another
     */
    public static Expression call(FunctionCall call, List<FunctionSpecification> declarations)
    {
        Expression texts = Sql.array(declarations.stream().map(declaration -> Sql.string(formatSql(declaration))).collect(toImmutableList()));
        return new FunctionCall(NOWHERE, CALL, ImmutableList.of(texts, call));
    }

    /**
     * What a query with these expressions has to declare.
     */
    public static List<FunctionSpecification> declarationsFor(Collection<Expression> expressions)
    {
        return expressions.stream()
                .flatMap(AstUtils::preOrder)
                .filter(InlineFunctions::isCall)
                .findFirst()
                .map(call -> ((Array) argumentsOf((FunctionCall) call).getFirst()).getValues())
                .orElse(ImmutableList.of())
                .stream()
                .map(text -> PARSER.createFunctionSpecification(((StringLiteral) text).getValue()))
                .collect(toImmutableList());
    }

    public static boolean areCalledBy(Expression expression)
    {
        return AstUtils.preOrder(expression).anyMatch(InlineFunctions::isCall);
    }

    /**
     * The expression as it is written under its declarations.
     */
    public static Expression plain(Expression expression)
    {
        return Expressions.replace(expression, node -> isCall(node) ? Optional.of(plain(argumentsOf((FunctionCall) node).getLast())) : Optional.empty());
    }

    /**
     * A query that has another as a part. Only the outermost can declare functions, so it takes over those of the part.
     */
    public static Query around(Query part, UnaryOperator<Query> whole)
    {
        return part.getFunctions().isEmpty() ? whole.apply(part) : declaring(part.getFunctions(), whole.apply(declaring(ImmutableList.of(), part)));
    }

    /**
     * The query with these declarations in place of its own.
     */
    public static Query declaring(List<FunctionSpecification> functions, Query query)
    {
        return new Query(
                NOWHERE,
                query.getSessionProperties(),
                functions,
                query.getWith(),
                query.getQueryBody(),
                query.getOrderBy(),
                query.getOffset(),
                query.getLimit());
    }

    private static boolean isCall(Node node)
    {
        return node instanceof FunctionCall call && call.getName().equals(CALL);
    }
}
