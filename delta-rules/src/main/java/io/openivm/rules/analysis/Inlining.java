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
package io.openivm.rules.analysis;

import com.google.common.collect.ImmutableList;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Expressions;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.Identifier;
import io.trino.sql.tree.LambdaExpression;
import io.trino.sql.tree.Node;
import io.trino.sql.tree.TryExpression;
import io.trino.sql.util.AstUtils;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

import static io.openivm.rules.tree.Plans.append;
import static io.openivm.rules.tree.Plans.assign;
import static io.openivm.rules.tree.Plans.columnsOf;
import static io.openivm.rules.tree.Plans.expressionsOf;

/**
 * Puts the expressions of a projection in place of the columns that they compute, where Trino can still run the result.
 */
public final class Inlining
{
    // Trino compiles an expression into one method, which the JVM limits to 64 kB
    private static final int MAX_NODES = 1_000;
    private static final int MAX_REPEATED_NODES = MAX_NODES / 2;
    // Its parser and its analyzer recurse, and a statement may have a million characters
    private static final int MAX_DEPTH = 200;
    private static final int MAX_ADDED_NODES = 20_000;

    private Inlining() {}

    /**
     * The outer assignments in terms of the input of the inner ones. Empty if they have to stay two steps.
     */
    public static Optional<List<Assignment>> ofAssignments(List<Assignment> outer, List<Assignment> inner)
    {
        return of(expressionsOf(outer), inner).map(inlined -> assign(columnsOf(outer), inlined));
    }

    public static Optional<List<Expression>> of(List<Expression> outer, List<Assignment> inner)
    {
        Map<String, Expression> values = Expressions.byName(inner);
        ImmutableList.Builder<Expression> results = ImmutableList.builder();
        long added = -size(values.values());
        for (Expression expression : outer) {
            Expression inlined = Expressions.substitute(expression, values);
            List<Expression> parts = Expressions.references(expression).stream().map(values::get).filter(Objects::nonNull).toList();
            added += size(ImmutableList.of(inlined)) - size(ImmutableList.of(expression));
            if (added > MAX_ADDED_NODES || !fits(inlined, append(parts, expression)) || bindsUnderLambda(expression, values)) {
                return Optional.empty();
            }
            results.add(inlined);
        }
        return Optional.of(results.build());
    }

    // What the query has written as one expression is never too much
    private static boolean fits(Expression inlined, List<Expression> parts)
    {
        long size = size(ImmutableList.of(inlined));
        if (size > MAX_NODES && size - size(parts) > MAX_REPEATED_NODES) {
            return false;
        }
        int depth = depth(inlined);
        return depth <= MAX_DEPTH || parts.stream().anyMatch(part -> depth(part) == depth);
    }

    private static boolean bindsUnderLambda(Expression expression, Map<String, Expression> values)
    {
        return AstUtils.preOrder(expression)
                .filter(node -> node instanceof TryExpression || node instanceof LambdaExpression)
                .map(Expression.class::cast)
                .filter(lambda -> Expressions.references(lambda).stream().map(values::get).anyMatch(Inlining::isComputed))
                .flatMap(lambda -> AstUtils.preOrder(Expressions.substitute(lambda, values)))
                .anyMatch(Fallibility::bindsOperand);
    }

    private static boolean isComputed(Expression value)
    {
        return value != null && !(value instanceof Identifier);
    }

    public static long size(Collection<Expression> expressions)
    {
        return expressions.stream().flatMap(AstUtils::preOrder).count();
    }

    private static int depth(Node node)
    {
        int deepest = 0;
        for (Node child : node.getChildren()) {
            deepest = Math.max(deepest, depth(child));
        }
        return deepest + 1;
    }
}
